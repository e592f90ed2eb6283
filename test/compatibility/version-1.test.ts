import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory, readFilesRecursively, runModelfit } from '../support/cli.ts';
import { extractFixture } from './fixtures.ts';

const PROFILE_IDS = {
  openclaw: 'openclaw.kimi-k2.6.v1',
  pi: 'pi.glm-5.1.v1',
  hermes: null,
  'langchain-deepagents-code': 'langchain-deepagents-code.nemotron-3-ultra.managed.v1',
};
const HELD_SECRET = 'held-fixture-secret';

function runSuccessfully(args) {
  const result = runModelfit(args);
  expect(result.status, result.stdout + result.stderr).toBe(0);
  return result;
}

function readAgentFiles(home) {
  return Object.fromEntries(
    Object.entries(readFilesRecursively(home)).filter(([path]) => !path.startsWith('.modelfit/')),
  );
}

describe('data stored by version 1', () => {
  const catalogFlags = {};

  beforeAll(() => {
    const root = extractFixture('catalog');
    runSuccessfully(['build', '--root', root]);
    const release = extractFixture('release');
    catalogFlags['its rebuilt catalog'] = ['--root', root];
    catalogFlags['its signed bundle'] = ['--bundle', join(release, 'bundle'), '--trust', join(release, 'trust.json')];
  });

  it("builds a catalog made by init, with the user's own profile and every receipt", () => {
    const { stdout } = runSuccessfully(['build', ...catalogFlags['its rebuilt catalog']]);
    expect(stdout).toContain('4 packages, 8 profiles, 9 support entries, 9 receipts');
  });

  it('compares its signed bundle with its rebuilt catalog, and finds no record changed', () => {
    const [[, bundle], [, root]] = [catalogFlags['its signed bundle'], catalogFlags['its rebuilt catalog']];
    const { changes } = runSuccessfully(['diff', bundle, root, '--json']).json();
    expect(changes.filter(({ summary }) => /changed|loses/.test(summary))).toEqual([]);
  });

  describe.each(['its rebuilt catalog', 'its signed bundle'])('with %s', (source) => {
    it('verifies and resolves', () => {
      runSuccessfully(['verify', ...catalogFlags[source]]);
      const identity = getInstalledPath('docs/examples/pi-on-replay.yaml');
      const { stdout } = runSuccessfully(['resolve', '--identity', identity, ...catalogFlags[source]]);
      expect(stdout).toContain('profile: pi.glm-5.1.v1');
    });

    it.each(Object.entries(PROFILE_IDS))('rebuilds and unapplies a home of %s', (packageId, profileId) => {
      const homes = extractFixture('homes');
      const home = join(homes, 'applied', packageId);
      const flags = ['--home', home, '--json', ...catalogFlags[source]];

      const { plan } = runSuccessfully(['rebuild', ...flags]).json();
      expect(plan.optimization.profile?.id ?? null).toBe(profileId);
      expect(runSuccessfully(['status', ...flags]).json().summary).toBe('converged');
      expect(readFileSync(join(home, '.modelfit/state.json'), 'utf8')).not.toContain(HELD_SECRET);

      runSuccessfully(['unapply', ...flags]);
      expect(readAgentFiles(home)).toEqual(readAgentFiles(join(homes, 'original', packageId)));
    });
  });

  it.each(Object.keys(PROFILE_IDS))('unapplies a home of %s as it was stored, held secret included', (packageId) => {
    const homes = extractFixture('homes');
    const home = join(homes, 'applied', packageId);
    runSuccessfully(['unapply', '--home', home, ...catalogFlags['its rebuilt catalog']]);
    expect(readAgentFiles(home)).toEqual(readAgentFiles(join(homes, 'original', packageId)));
  });

  it.each(Object.keys(PROFILE_IDS))('migrates the state of %s and unapplies it with no catalog', (packageId) => {
    const homes = extractFixture('homes');
    const home = join(homes, 'applied', packageId);
    const readFormatVersion = () => JSON.parse(readFileSync(join(home, '.modelfit/state.json'), 'utf8')).formatVersion;
    expect(readFormatVersion()).toBe(1);
    runSuccessfully(['unapply', '--home', home, '--root', createTempDirectory()]);
    expect(readAgentFiles(home)).toEqual(readAgentFiles(join(homes, 'original', packageId)));
    expect(readFormatVersion()).toBe(2);
  });
});
