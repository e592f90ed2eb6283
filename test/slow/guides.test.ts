import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { quoteShellArgument } from '../../runtime/util/text.ts';
import { extractPiCatalog } from '../compatibility/fixtures.ts';
import { CLI, createTempDirectory, runModelfit } from '../support/cli.ts';
import { createRuntimesCatalog, RUNTIMES } from '../support/runtimes.ts';
import { runTranscript } from '../support/transcript.ts';

it('the authoring page works in an empty directory', async () => {
  const author = { NAME: 'Test', EMAIL: 'test@example.invalid' };
  const env = Object.fromEntries(
    ['AUTHOR', 'COMMITTER'].flatMap((role) =>
      Object.entries(author).map(([key, value]) => [`GIT_${role}_${key}`, value]),
    ),
  );
  await runTranscript('docs/authoring.md', { cwd: createTempDirectory(), env });
});

it('the maintenance page works on a catalog of version 1', async () => {
  const env = { MODELFIT: `node ${quoteShellArgument(CLI)}` };
  await runTranscript('docs/maintaining.md', { cwd: extractPiCatalog(), env });
});

it.runIf(process.platform === 'linux')(
  'the embedded directory works read-only, as a user who is not root',
  async () => {
    const { root } = await createRuntimesCatalog().build();
    const [image, workDirectory] = [
      join(createTempDirectory(), 'image'),
      createTempDirectory({ 'home/.keep': '', 'identity.json': JSON.stringify(RUNTIMES[0].identities[0]) }),
    ];
    expect(runModelfit(['embed', image, '--development', '--root', root]).status).toBe(0);
    const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
    execFileSync('chmod', ['-R', 'a+rX,a-w', dirname(image)]);
    onTestFinished(() => void execFileSync('chmod', ['-R', 'u+w', dirname(image)]));
    execFileSync('chmod', ['-R', 'a+rwX', workDirectory]);
    // Root's Node executable may be in a directory that other users cannot read.
    cpSync(process.execPath, join(workDirectory, 'node'));
    const runSandbox = (...args) =>
      spawnSync(join(workDirectory, 'node'), [join(image, 'bundle/lib/sandbox.mjs'), ...args], {
        cwd: workDirectory,
        encoding: 'utf8',
        ...user,
      });

    expect(runSandbox('verify').status).toBe(0);
    for (const command of [
      ['apply', '--identity', 'identity.json'],
      ['status'],
      ['restart'],
      ['rebuild'],
      ['unapply'],
    ]) {
      expect(runSandbox(...command, '--home', 'home'), command[0]).toMatchObject({ status: 0, stderr: '' });
    }
    expect(statSync(join(workDirectory, 'home/.modelfit/state.json')).uid).not.toBe(0);
  },
);
