import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { loadDomainProfiles } from '../../generator/compile/domain-profiles/load.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { findReferenceData } from '../support/reference-data.ts';
import { loadDomainProfile } from './support.ts';

const data = findReferenceData('commandagent') ?? '';
const load = (name: string) => loadDomainProfiles({ root: getInstalledPath(), extensionRoot: join(data, name) });

beforeEach(({ skip }) => skip(data === '', "CommandAgent's sample profiles are absent: set MODELFIT_REFERENCE_DATA"));

it.each([
  ['draft-v2', '7b3141f0b96d34bf20f85ebf642430b52824f6238c262050a6299da5daaa4ebe', 0],
  ['draft-v1', '75310fd529a14044b2a211ca48c1018cb7bb44206e44a2149a4c3dec23285da3', 1],
])("loads CommandAgent's %s as a draft", (name, hash, warnings) => {
  const { profiles, diagnostics } = load(name);
  expect(diagnostics).toEqual([]);
  expect(profiles.at(-1)).toMatchObject({ id: 'static-site', status: 'draft', hash: `sha256:${hash}` });
  expect(profiles.at(-1)?.warnings).toHaveLength(warnings);
});

it("refuses CommandAgent's overlay for its missing base, and loads it on one of ours", () => {
  expect(load('overlay').diagnostics).toMatchObject([{ code: 'overlay-base', line: 8 }]);
  const text = readFileSync(join(data, 'overlay/profiles/nextjs/overlay.toml'), 'utf8');
  const files = { 'node-cli/overlay.toml': text.replace('"nextjs"', '"node-cli"') };
  expect(loadDomainProfile('nextjs-extra', files).artifacts.required).toEqual(['cli.js', 'SECURITY.md']);
});
