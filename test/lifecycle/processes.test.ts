import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findAgentProcesses } from '../../runtime/lifecycle/processes.ts';
import { getProcessIdentity } from '../../runtime/util/process-identity.ts';
import { createTempDirectory } from '../support/cli.ts';

const NODE_PROGRAM = 'if (process.env.TITLE) process.title = process.env.TITLE; console.log(); process.stdin.resume();';
const PYTHON_PROGRAM = 'import sys\nprint(flush=True)\nsys.stdin.read()\n';
const SITE_PACKAGES = 'venv/lib/python3.15/site-packages';
const NODE_AGENT = { registry: 'npm', name: '@acme/coder', executable: 'acmecoder' };
const PYTHON_AGENT = { registry: 'pypi', name: 'acme-coder', executable: 'acmecoder' };
const NODE = process.execPath;
const ENTRY_SCRIPT = 'node_modules/@acme/coder/dist/cli.js';

const root = realpathSync(
  createTempDirectory({
    'node_modules/@acme/coder/package.json': '{"name": "@acme/coder"}',
    'node_modules/@acme/coder/dist/package.json': '{"type": "commonjs"}',
    [ENTRY_SCRIPT]: NODE_PROGRAM,
    'other.js': NODE_PROGRAM,
    'preload.js': '',
    'shims/acmecoder': 'echo; read line',
    [`${SITE_PACKAGES}/acme_coder-1.0.dist-info/entry_points.txt`]: '[console_scripts]\nacme-acp = acme_cli.main:run\n',
    [`${SITE_PACKAGES}/acme_cli/main.py`]: PYTHON_PROGRAM,
    'venv/bin/acme-acp': PYTHON_PROGRAM,
    'other.py': PYTHON_PROGRAM,
  }),
);
const PYTHON = join(root, 'venv/bin/python3');
symlinkSync(join(root, ENTRY_SCRIPT), join(root, 'link'));
symlinkSync(spawnSync('python3', ['-c', 'import sys; print(sys.executable, end="")']).stdout.toString(), PYTHON);

/** Starts `argv`, and returns whether it is reported as the agent of a new home. */
async function isDetected(runtime, [program, ...args], getEnvironment = (_home) => ({})) {
  const directory = realpathSync(createTempDirectory());
  mkdirSync(join(directory, '.acme'));
  const env = { HOME: directory, PYTHONPATH: join(root, SITE_PACKAGES), ...getEnvironment(directory) };
  const child = spawn(program, args, { cwd: root, env });
  onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  const layout = { runtime, variables: {}, files: { config: { path: '.acme/config.json' } } };
  return findAgentProcesses({ directory }, layout)?.includes(getProcessIdentity(child.pid));
}

describe.runIf(process.platform === 'linux')('process detection', () => {
  test.each([
    ['its entry script, after options', NODE_AGENT, [NODE, '--no-warnings', '-r', './preload.js', ENTRY_SCRIPT]],
    ['a symbolic link of another name', NODE_AGENT, [NODE, 'link']],
    ['a shell shim', NODE_AGENT, ['/bin/sh', 'shims/acmecoder']],
    ['a title with its name', NODE_AGENT, [NODE, 'other.js'], () => ({ TITLE: 'acmecoder-gateway' })],
    ['any title, from a shell', NODE_AGENT, [NODE, 'link'], () => ({ TITLE: 'worker', _: join(root, 'link') })],
    ['a relocated directory', NODE_AGENT, [NODE, 'link'], (home) => ({ HOME: root, ACME_DIR: join(home, '.acme') })],
    ['python -m, after options', PYTHON_AGENT, [PYTHON, '-u', '-X', 'utf8', '-m', 'acme_cli.main', 'gateway']],
    ['python -c', PYTHON_AGENT, [PYTHON, '-c', 'import acme_cli.main']],
    ['a file of its module', PYTHON_AGENT, [PYTHON, `${SITE_PACKAGES}/acme_cli/main.py`]],
    ['another console script of its package', PYTHON_AGENT, [PYTHON, 'venv/bin/acme-acp']],
  ])('finds an agent started through %s', async (_name, runtime, argv, getEnvironment) => {
    expect(await isDetected(runtime, argv, getEnvironment)).toBe(true);
  });

  test.each([
    ['the agent of another home', NODE_AGENT, [NODE, 'link'], (home) => ({ HOME: root, PWD: join(home, '.acme') })],
    ['a script that is passed its name', NODE_AGENT, [NODE, 'other.js', 'acmecoder']],
    ['a program that reads its shim', NODE_AGENT, ['/bin/cat', 'shims/acmecoder', '-']],
    ['another module', PYTHON_AGENT, [PYTHON, '-m', 'other', 'acme_cli']],
  ])('ignores %s', async (_name, runtime, argv, getEnvironment) => {
    expect(await isDetected(runtime, argv, getEnvironment)).toBe(false);
  });
});
