import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { CONFORMANCE_CHECKS } from '../../generator/authoring/conformance-checks.ts';
import { SETTINGS_FILE } from '../../generator/compile/layout.ts';
import { CLI, createTempDirectory, readFilesRecursively, runModelfit } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { commitAll, runGit } from '../support/git.ts';

function initRepository(...packageIds) {
  const root = createTempDirectory({ '.gitignore': 'mine' });
  const runCommand = (...args) => runModelfit(args, { cwd: root });
  expect(runCommand('init', ...packageIds)).toMatchObject({ status: 0 });
  return { root, runCommand };
}

it('starts a catalog in which each kind of scaffold builds unedited and points at its schema', () => {
  const { root, runCommand } = initRepository('pi');
  const files = [
    ['profile', '--model', 'acme/Odd:free'],
    ['agent-profile', 'terse', '--model', 'acme/odd'],
    ['domain', 'notes'],
  ].flatMap((args) => runCommand('new', ...args, '--json').json().files);
  expect(runCommand('build', '--json')).toMatchObject({ status: 0 });
  expect(readdirSync(join(root, 'agents')).sort()).toEqual(['_catalog', '_shared', 'pi', 'tsconfig.json']);
  expect(readFileSync(join(root, '.gitignore'), 'utf8')).toMatch(/^mine\n\/\.modelfit\//);
  const schemas = files
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => join(root, dirname(file), /\$schema=(.*)/.exec(readFileSync(join(root, file), 'utf8'))[1]));
  expect(schemas.filter(existsSync)).toHaveLength(4);

  const { advice } = runCommand('doctor', '--json').json();
  expect(advice).toMatchObject([
    { kind: 'no-evidence', remedy: 'modelfit qualify pi.odd-free.v1' },
    { kind: 'draft', subject: 'notes', hash: expect.stringMatching(/^sha256:/) },
  ]);
});

it('starts a repository that ignores installations and keys, and whose `make diff` compares with main', () => {
  const { root, runCommand } = initRepository('pi');
  const runMake = (target) =>
    execFileSync('make', ['-C', root, target, `MODELFIT=${process.execPath} ${CLI}`], { encoding: 'utf8' });
  runMake('catalog');
  commitAll(root);
  const untrackedPaths = ['.cache/agents/pi', '.cache/servers/litellm', '.modelfit/trust.json', 'release-key.pem'];
  expect(
    runGit(root, 'check-ignore', ...untrackedPaths)
      .trim()
      .split('\n'),
  ).toEqual(untrackedPaths);

  runCommand('new', 'profile', '--model', 'acme/odd');
  expect(runMake('diff')).toContain('pi.odd.v1');
});

it('derives a profile for a similar route, and writes nothing on a conflict or an invalid scaffold', () => {
  const { root, runCommand } = initRepository('pi');
  const identity = createIdentity('Z-AI/GLM-5.1', { packageId: 'pi', runtimeVersion: '1.12.0' });
  writeFileSync(join(root, 'identity.json'), JSON.stringify(identity));
  const [file] = runCommand('new', '--from', 'pi.glm-5.1.v1', '--identity', 'identity.json', '--json').json().files;
  runCommand('build');
  expect(runCommand('resolve', '--identity', 'identity.json', '--json').json().applicable).toEqual([
    'pi.glm-5.1.hosted.v1',
  ]);
  expect(readFileSync(join(root, file), 'utf8')).toContain('maxTokensField: max_tokens');

  const before = readFilesRecursively(join(root, 'agents'));
  expect(runCommand('new', 'glm-5.1', '--model', 'other').stderr).toContain('target-exists');
  expect(runCommand('new', 'wild', '--model', 'acme/*').status).toBe(1);
  expect(runCommand('new', 'agent-profile', 'orphan', '--extends', 'no/parent').stderr).toContain('dangling-reference');
  expect(readFilesRecursively(join(root, 'agents'))).toEqual(before);
});

it('scaffolds a package that conforms, and accepts it as an external package only with its pinned digest', () => {
  const { root, runCommand } = initRepository('hermes');
  runCommand('new', 'package', 'fifth');
  runCommand('new', 'profile', '--package', 'fifth', '--model', 'acme/odd');
  mkdirSync(join(root, 'agents/_external'));
  renameSync(join(root, 'agents/fifth'), join(root, 'agents/_external/fifth'));
  const {
    passed,
    results,
    releaseDigest: digest,
  } = runCommand('conformance', 'agents/_external/fifth', '--json').json();
  expect([passed, results.length]).toEqual([true, 2 * Object.keys(CONFORMANCE_CHECKS).length]);

  expect(runCommand('build').stderr).toContain('unpinned-package');
  appendFileSync(join(root, SETTINGS_FILE), `  externalPackages:\n    fifth: ${digest}\n`);
  expect(runCommand('build').status).toBe(0);
});
