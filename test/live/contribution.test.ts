import { globSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';

/** Creates a repository with `init`, with a new profile for Pi and a replay endpoint that refuses `store`. */
function createCatalogWithProfile(compat) {
  const root = createTempDirectory();
  symlinkSync(getInstalledPath('.cache'), join(root, '.cache'));
  const runCommand = (...args) => runModelfit([...args, '--root', root]);
  const replaceInFile = (path, from, to) =>
    writeFileSync(join(root, path), readFileSync(join(root, path), 'utf8').replace(from, to));
  expect(runCommand('init', 'pi').status).toBe(0);
  // Renewing these would start the real servers.
  for (const file of globSync(join(root, 'agents/_catalog/support/pi/*.local-*'))) rmSync(file);
  const [profile, acceptance] = runCommand('new', 'profile', 'fix', '--model', 'acme/odd', '--json').json().files;
  replaceInFile(profile, 'maxTokensField: max_tokens', compat.join('\n        '));
  replaceInFile(profile, /TODO what.*/, 'The endpoint rejects the field store.');
  replaceInFile(profile, /TODO when.*/, 'The endpoint accepts the field store.');
  replaceInFile(acceptance, 'rules: []', 'rules: [{ must: lack, field: store }, { must: lack, field: max_tokens }]');
  return { root, runCommand, replaceInFile, acceptance };
}

it('goes from a new profile to a supported answer, and from an edit to a renewed receipt', () => {
  const { root, runCommand, replaceInFile, acceptance } = createCatalogWithProfile(['supportsStore: false']);
  for (const command of ['qualify', 'admit', 'promote'])
    expect(runCommand(command, 'pi.fix.v1')).toMatchObject({ status: 0 });
  expect(runCommand('build').status).toBe(0);
  const { identity } = runCommand('list', '--json')
    .json()
    .find(({ profileId }) => profileId === 'pi.fix.v1');
  writeFileSync(join(root, 'identity.json'), JSON.stringify(identity));
  expect(runCommand('resolve', '--identity', join(root, 'identity.json'), '--json').json()).toMatchObject({
    outcome: 'profile',
    profileId: 'pi.fix.v1',
  });

  replaceInFile('agents/pi/helper/model-compat.ts', /$/, '// A comment changes no behaviour.\n');
  expect(runCommand('build').status).toBe(0);
  replaceInFile(acceptance, '    - subagent\n    - failure-retry\n', '    - failure-retry\n    - subagent\n');
  expect(runCommand('build')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/pi\.fix\.v1\.replay-\w+.*stale-receipt/),
  });
  expect(runCommand('qualify', '--stale')).toMatchObject({ status: 0 });
  expect(runCommand('build').status).toBe(0);
});

it.each([
  ['does not fix the failure', ['supportsUsageInStreaming: false']],
  ['makes requests that the endpoint refuses', ['supportsStore: false', 'maxTokensField: max_tokens']],
])('admits no profile that %s', (_, compat) => {
  const { runCommand } = createCatalogWithProfile(compat);
  const qualification = runCommand('qualify', 'pi.fix.v1', '--json');
  expect([qualification.status, qualification.json()[0].receipt.spec.contexts[0].verdict]).toEqual([1, 'fail']);
  expect(runCommand('admit', 'pi.fix.v1')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not-admissible'),
  });
});
