import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { getPathWithoutShims } from '../../generator/qualify/isolation/agent-installation.ts';
import { describeNamespaceRestriction } from '../../generator/qualify/isolation/bubblewrap.ts';
import { createProcessRunner, requireBubblewrap } from '../../generator/qualify/isolation/process-runner.ts';
import { resolveShim } from '../../generator/qualify/isolation/shims.ts';
import { findInstalledAgent } from '../../runtime/lifecycle/installed-agent.ts';
import { CLI, createTempDirectory } from '../support/cli.ts';
import { createFakeCatalog, FAKE_AGENT } from './fixtures.ts';

afterEach(() => void vi.unstubAllEnvs());

/** Writes executable `files` to a new directory, and returns its path. */
function createPrograms(files) {
  const directory = realpathSync(createTempDirectory(files));
  for (const path of Object.keys(files)) chmodSync(join(directory, path), 0o755);
  return directory;
}

describe('a shim', () => {
  const MANAGER = `#!/bin/sh\n[ "$*" = "which agent" ] && echo '${FAKE_AGENT}'\n`;
  const createManagerShim = (manager) => `#!/usr/bin/env bash\nprogram=agent\nexec ${manager} exec "$program" "$@"\n`;

  it.each(['pyenv', 'asdf'])('of %s resolves to the program that the manager selects', (name) => {
    const managerDirectory = createPrograms({ [name]: MANAGER });
    vi.stubEnv('PATH', `${managerDirectory}${delimiter}${process.env.PATH}`);
    const shim = createManagerShim(name === 'asdf' ? name : `"${managerDirectory}/${name}"`);
    expect(resolveShim(join(createPrograms({ agent: shim }), 'agent'))).toBe(FAKE_AGENT);
  });

  it.each([
    ['mise', 'mise'],
    ['volta', 'volta-shim'],
  ])('of %s, which is a link, resolves too', (manager, linkTarget) => {
    const directory = createPrograms({ [linkTarget]: '', [manager]: MANAGER });
    symlinkSync(linkTarget, join(directory, 'agent'));
    expect(resolveShim(join(directory, 'agent'))).toBe(FAKE_AGENT);
  });

  it('does not hide the version of the installed agent', () => {
    const prefix = createPrograms({
      'bin/agent': '',
      'lib/python3.15/site-packages/demo-4.2.dist-info/METADATA': 'Version: 4.2\n',
      pyenv: '#!/bin/sh\n[ "$2" = agent ] && echo "$(dirname "$0")/bin/agent"\n',
    });
    const shim = createManagerShim(`${prefix}/pyenv`);
    vi.stubEnv('PATH', `${createPrograms({ agent: shim, unselected: shim })}${delimiter}${process.env.PATH}`);
    const PATH = getPathWithoutShims(['agent', 'unselected', 'absent-agent']);
    expect(findInstalledAgent({ registry: 'pypi', name: 'demo', executable: 'agent' }, { PATH }).version).toBe('4.2');
  });

  it('names the cause if the selected version lacks the agent', () => {
    const managerDirectory = createPrograms({ pyenv: '#!/bin/sh\necho "agent: command not found" >&2\nexit 127\n' });
    const shim = join(createPrograms({ agent: createManagerShim(`${managerDirectory}/pyenv`) }), 'agent');
    expect(() => resolveShim(shim)).toThrow('is a shim, and `pyenv which agent` failed (agent: command not found)');
  });

  it.each(['"$basedir/../my apps/node_modules/demo/cli.js"', `"$basedir_abs"/'../my apps/node_modules/demo/cli.js'`])(
    'of pnpm that starts %s qualifies, and has the version of its package',
    async (target) => {
      const directory = createPrograms({
        'bin/agent': `#!/bin/sh\nif [ -x "$basedir/node" ]; then\n  exec "$basedir/node"  ${target} "$@"\nelse\n  exec node  ${target} "$@"\nfi\n`,
        'my apps/node_modules/demo/cli.js': readFileSync(FAKE_AGENT, 'utf8'),
        'my apps/node_modules/demo/package.json': JSON.stringify({ version: '1.0.0', type: 'module' }),
      });
      const runtime = { registry: 'npm', name: 'demo', executable: 'agent' };
      expect(findInstalledAgent(runtime, { PATH: join(directory, 'bin') }).version).toBe('1.0.0');
      expect(await createFakeCatalog().qualify({ agentBin: join(directory, 'bin/agent') })).toMatchObject([
        { ok: true },
      ]);
    },
  );

  it('that passes further arguments is left as it is', () => {
    const wrapper = join(createPrograms({ agent: `#!/bin/sh\nexec "${FAKE_AGENT}" --quiet "$@"\n` }), 'agent');
    expect(resolveShim(wrapper)).toBe(wrapper);
  });
});

it.each([
  ['a missing interpreter', '#!/absent/python\n', /the interpreter in its first line/],
  ['a missing module', '#!/bin/sh\necho "no module in demo-1.0.0/lib" >&2\nexit 1\n', /--version` fails.*no module/],
  [
    'a crash on every turn',
    '#!/bin/sh\n[ "$1" = --version ] && echo 1.0.0 && exit\necho crashed >&2\nexit 1\n',
    /request.*crashed/s,
  ],
])('an installation with %s gives its cause and no receipt', async (_, agent, message) => {
  const { qualify, readReceiptFiles } = createFakeCatalog();
  const qualification = qualify({ agentBin: join(createPrograms({ agent }), 'agent') });
  await expect(qualification).rejects.toMatchObject({ code: 'agent-failed', message: expect.stringMatching(message) });
  expect(readReceiptFiles).toThrow('ENOENT');
});

describe.runIf(process.platform === 'linux')('a server that an agent starts in its own session', () => {
  /** Returns shell commands that start an orphaned server with a worker that has no environment, and their PIDs. */
  function createServerScript() {
    const pidFile = join(createTempDirectory(), 'pids');
    const readPids = () => (existsSync(pidFile) ? readFileSync(pidFile, 'utf8').match(/\d+/g) : null) ?? [];
    const listRunningPids = () => readPids().filter(isRunning);
    onTestFinished(() => {
      for (const pid of listRunningPids()) process.kill(Number(pid), 'SIGKILL');
    });
    const script = `(setsid sh -c 'env -i sleep 300 & echo $$ $! > ${pidFile}; wait' >/dev/null 2>&1 &)
      until [ -s ${pidFile} ]; do sleep 0.05; done`;
    return { script, readPids, listRunningPids };
  }

  function isRunning(pid) {
    try {
      return !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
    } catch {
      return false;
    }
  }

  it("ends with the agent's turn, and another session's does not", async () => {
    const [own, other] = [createServerScript(), createServerScript()];
    const { run } = await createProcessRunner({ kind: 'none' }, {});
    const spec = {
      command: '/bin/sh',
      cwd: '/',
      env: { PATH: process.env.PATH },
      timeoutMs: 60_000,
      maxOutputBytes: 100,
    };
    const abortController = new AbortController();
    const otherTurn = run({ ...spec, args: ['-c', `${other.script}; sleep 300`], signal: abortController.signal });
    await vi.waitUntil(() => other.readPids().length === 2, { timeout: 20_000 });

    await run({ ...spec, args: ['-c', own.script] });
    expect(own.readPids()).toHaveLength(2);
    await expect.poll(own.listRunningPids).toEqual([]);
    expect(other.listRunningPids()).toHaveLength(2);
    abortController.abort();
    await otherTurn;
    await expect.poll(other.listRunningPids).toEqual([]);
  });

  it('ends when qualification receives SIGINT', async () => {
    const { script, readPids, listRunningPids } = createServerScript();
    const agent = `#!/bin/sh\n[ "$1" = --version ] && echo 1.0.0 && exit\n${script}\nsleep 300\n`;
    const { builder, root } = createFakeCatalog();
    await builder.write();
    const args = [
      'qualify',
      'cure',
      '--root',
      root,
      '--jobs',
      '1',
      '--agent-bin',
      join(createPrograms({ agent }), 'agent'),
    ];
    const child = spawn(process.execPath, [CLI, ...args], { stdio: 'ignore' });
    onTestFinished(() => void child.kill());
    await vi.waitUntil(() => readPids().length === 2, { timeout: 20_000 });
    child.kill('SIGINT');
    await once(child, 'exit');
    await expect.poll(listRunningPids).toEqual([]);
  });
});

describe('blocked bubblewrap', () => {
  it.each([
    ['kernel/apparmor_restrict_unprivileged_userns', '1\n', '0\n'],
    ['kernel/unprivileged_userns_clone', '0\n', '1\n'],
    ['user/max_user_namespaces', '0\n', '1000\n'],
  ])('is explained by the sysctl %s', (path, blocking, permitting) => {
    expect(describeNamespaceRestriction(createTempDirectory({ [path]: blocking }))).toContain(path.replace('/', '.'));
    expect(describeNamespaceRestriction(createTempDirectory({ [path]: permitting }))).toBeUndefined();
  });

  it('is reported with its own message, and not as missing', () => {
    vi.stubEnv('PATH', createPrograms({ bwrap: '#!/bin/sh\necho "uid map: Permission denied" >&2\nexit 1\n' }));
    expect(requireBubblewrap).toThrow(
      /bwrap failed \(uid map: Permission denied\)\. (The sysctl|Allow user namespaces)/,
    );
  });
});
