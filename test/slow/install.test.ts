import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory } from '../support/cli.ts';
import { commitAll, runGit } from '../support/git.ts';
import { runTranscript } from '../support/transcript.ts';

const runProgram = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

// A repository with the current state of the working tree, including uncommitted files.
const origin = createTempDirectory();
for (const path of runGit(getInstalledPath(), 'ls-files', '--cached', '--others', '--exclude-standard')
  .trim()
  .split('\n')) {
  if (existsSync(getInstalledPath(path))) cpSync(getInstalledPath(path), join(origin, path));
}
commitAll(origin);
const clone = createTempDirectory();
runGit(clone, 'clone', origin, '.');

it("builds in a fresh clone by the README's commands, and leaves it clean", async () => {
  for (const page of ['README.md', 'docs/resolving.md', 'docs/embedding.md']) await runTranscript(page, { cwd: clone });
  rmSync(join(clone, 'modelfit'), { recursive: true });
  expect(runGit(clone, 'status', '--porcelain')).toBe('');
});

const CONSUMER = `import { type InferenceIdentityV1, openCatalog } from 'modelfit/resolver';
import { status } from 'modelfit/sandbox';
export function use(identity: InferenceIdentityV1): Promise<{ summary: string }> | string {
  const catalog = openCatalog('image/bundle', 'image/trust.json');
  const answer = catalog.resolve(identity);
  // @ts-expect-error: only some outcomes have a profile
  answer.profileId;
  return answer.outcome === 'profile' ? answer.profileId : status({ catalog, home: '.' });
}`;

it.each([
  [
    'a tarball',
    () => join(clone, JSON.parse(runProgram(clone, 'npm', 'pack', '--json', '--ignore-scripts'))[0].filename),
  ],
  ['a git URL', () => `git+${pathToFileURL(origin)}`],
])('installs from %s, and works and type-checks outside the checkout', (_, getSource) => {
  const cwd = createTempDirectory({ 'package.json': '{ "type": "module" }', 'consumer.ts': CONSUMER });
  runProgram(cwd, 'npm', 'install', '--no-audit', '--no-fund', getSource());
  const runInstalledCli = (...args) => runProgram(cwd, 'node_modules/.bin/modelfit', ...args);
  runInstalledCli('init');
  runInstalledCli('new', 'package', 'fifth');
  runInstalledCli('build');
  runInstalledCli('embed', 'image', '--development');
  runInstalledCli('report');
  const identity = 'node_modules/modelfit/docs/examples/pi-on-replay.yaml';
  expect(runProgram(cwd, 'node', 'image/bundle/lib/sandbox.mjs', 'resolve', '--identity', identity)).toMatch(
    /^profile: /,
  );
  const runTsc = (...args) => spawnSync(getInstalledPath('node_modules/.bin/tsc'), args, { cwd, encoding: 'utf8' });
  expect(runTsc('--strict', '--noEmit', '--module', 'nodenext', 'consumer.ts')).toMatchObject({
    status: 0,
    stdout: '',
  });
  expect(runTsc('--project', 'agents')).toMatchObject({ status: 0, stdout: '' });
});
