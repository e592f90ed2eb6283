import { appendFileSync, existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { retireEntry } from '../../generator/admission/retire.ts';
import { checkCatalogHealth } from '../../generator/authoring/doctor.ts';
import { initCatalog } from '../../generator/authoring/init.ts';
import { mergeDocument } from '../../generator/authoring/update/merge-document.ts';
import { isUpdateDue } from '../../generator/authoring/update/plan.ts';
import { updateCatalog } from '../../generator/authoring/update/update.ts';
import { SourceCatalog } from '../../generator/catalog/source-catalog.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { rejectWithoutMaxTokens, startFakeHost } from '../qualify/fixtures.ts';
import { createTempDirectory, readFilesRecursively, runModelfit } from '../support/cli.ts';
import { createIdentity, createReceiptDocument } from '../support/documents.ts';
import { extractFixture, extractPiCatalog } from './fixtures.ts';

const FAKE_PI = join(import.meta.dirname, 'fake-pi.mjs');
const ROUTE_HELPER = 'agents/pi/helper/route.ts';

const readSource = (root, file) => readFileSync(join(root, file), 'utf8');
const readSources = (root) => readFilesRecursively(join(root, 'agents'));
const listDiagnostics = async (root) => (await SourceCatalog.open({ root })).diagnostics;
const runUpdate = (root, options = {}) => updateCatalog({ root, renew: true, progress: () => {}, ...options });

function replaceText(root, file, pattern, replacement) {
  const text = readSource(root, file);
  expect(text).toMatch(pattern);
  writeFileSync(join(root, file), text.replace(pattern, replacement));
}

/** Admits the user's profile at `url`, with a receipt that has the fields of version 1. */
async function admitOwnProfile(root, url) {
  replaceText(root, 'agents/pi/optimizations/acceptance/odd-7b.v1.yaml', / {4}- tool-calls\n( {4}- .*\n)+/, '');
  const [{ profiles, acceptance, record }] = (await SourceCatalog.open({ root })).packages;
  const { id, digest, acceptanceRef: ref } = profiles.get('pi.odd-7b.v1');
  const [contract] = record.contracts;
  const route = { packageId: 'pi', runtimeVersion: '1.12.0', operatorProviderId: 'own', endpoint: { url } };
  const receipt = createReceiptDocument('own', [createIdentity('acme/odd-7b', route)], {
    packageId: 'pi',
    profile: { id, digest },
    contract: { id: contract.id, version: contract.version, digest: contract.digest },
    acceptance: { ref, digest: acceptance.get(ref).digest },
  });
  writeFileSync(join(root, 'agents/pi/optimizations/qualifications/own.json'), JSON.stringify(receipt));
  await admitReceipt({ root, receipt: 'own', id: 'own' });
}

describe('a catalog made by version 1', { timeout: 600_000 }, () => {
  it("gets the installed release's files, and keeps the user's profile, versions, settings and decisions", async () => {
    const root = extractFixture('catalog');
    replaceText(root, 'agents/pi/manifest.yaml', /versions: \[/, '# Ours.\n    versions: [1.9.0, ');
    replaceText(root, 'agents/_catalog/catalog.yaml', /the maintainers of this catalog/, 'our team');
    await retireEntry({ root, entry: 'pi.glm-5.1.v1', reason: 'we do not use it' });
    for (const file of globSync('agents/**/*gemini-3*', { cwd: root })) rmSync(join(root, file));
    const ownProfile = readSource(root, 'agents/pi/optimizations/profiles/odd-7b.v1.yaml');
    expect((await checkCatalogHealth({ root })).advice).toContainEqual(expect.objectContaining({ kind: 'update' }));

    expect(runModelfit(['update', '--root', root])).toMatchObject({ status: 0, stderr: '' });
    expect(runModelfit(['build', '--root', root])).toMatchObject({ status: 0, stderr: '' });
    expect(isUpdateDue(root)).toBe(false);
    expect(readSource(root, ROUTE_HELPER)).toBe(readSource(getInstalledPath(), ROUTE_HELPER));
    expect(existsSync(join(root, 'agents/hermes/helper/documents.ts'))).toBe(false);
    expect(globSync('agents/**/*gemini-3*', { cwd: root })).toEqual([]);
    expect(readSource(root, 'agents/pi/optimizations/profiles/odd-7b.v1.yaml')).toBe(ownProfile);
    expect(readSource(root, 'agents/_catalog/catalog.yaml')).toContain('our team');
    expect(readSource(root, 'agents/_catalog/support/pi/pi.glm-5.1.v1.replay.yaml')).toContain('revoked');

    const manifest = readSource(root, 'agents/pi/manifest.yaml');
    const expected = parse(readSource(getInstalledPath(), 'agents/pi/manifest.yaml'));
    expected.spec.runtime.versions = expect.arrayContaining(['1.9.0', ...expected.spec.runtime.versions]);
    expect(parse(manifest)).toEqual(expected);
    expect(manifest).toContain('# Ours.');
  });

  it("renews the user's receipt, whose contract has changed, or else writes nothing", async () => {
    const host = await startFakeHost(rejectWithoutMaxTokens);
    const root = extractPiCatalog();
    await admitOwnProfile(root, host.url);
    expect(await listDiagnostics(root)).toEqual([]);
    const sources = readSources(root);
    const options = { agentBin: FAKE_PI, alreadySandboxed: true };

    expect(await runUpdate(root, options)).toMatchObject({
      outcome: 'unrenewed',
      staleReceipts: ['own'],
      renewals: [{ error: { code: 'needs-endpoint' } }],
    });
    expect([readSources(root), host.requests]).toEqual([sources, []]);

    const endpoint = [{ origin: new URL(host.url).origin }];
    expect(await runUpdate(root, { ...options, endpoint })).toMatchObject({
      outcome: 'updated',
      staleReceipts: [],
      renewals: [{ ok: true, repointed: ['own'] }],
    });
    expect(await listDiagnostics(root)).toEqual([]);
    expect(readSources(root)['pi/optimizations/qualifications/own.json']).toBeDefined();
  });

  it('leaves that receipt stale on request', async () => {
    const root = extractPiCatalog();
    await admitOwnProfile(root, 'http://127.0.0.1/v1');
    expect(await runUpdate(root, { renew: false })).toMatchObject({ outcome: 'updated', staleReceipts: ['own'] });
    expect(await listDiagnostics(root)).toMatchObject([{ code: 'stale-receipt' }]);
  });

  it('reports a conflict and writes nothing, until a side is chosen', async () => {
    const root = extractPiCatalog();
    const [driver, helper] = ['agents/pi/qualification/driver.ts', ROUTE_HELPER];
    for (const file of [driver, helper]) appendFileSync(join(root, file), '// Ours.\n');
    const sources = readSources(root);
    const { outcome, conflicts } = await runUpdate(root);
    expect([outcome, conflicts.map(({ file }) => file)]).toEqual(['conflicted', [helper, driver]]);
    await expect(runUpdate(root, { keep: ['agents/typo.ts'] })).rejects.toMatchObject({ code: 'usage' });
    const sides = { keep: [driver], overwrite: [helper] };
    expect(await runUpdate(root, { ...sides, dryRun: true })).toMatchObject({ outcome: 'planned' });
    expect(readSources(root)).toEqual(sources);

    await runUpdate(root, sides);
    expect([driver, helper].map((file) => readSource(root, file).includes('// Ours.'))).toEqual([true, false]);
    expect(await runUpdate(root)).toMatchObject({ outcome: 'current' });
  });

  it('is not in conflict for its line endings', async () => {
    const root = extractPiCatalog();
    replaceText(root, ROUTE_HELPER, /\n/, '\r\n');
    expect(await runUpdate(root, { dryRun: true })).toMatchObject({ outcome: 'planned' });
  });
});

it('a new catalog is current whatever the user edits, and gains a package only if it was made with all', async () => {
  const root = createTempDirectory();
  await initCatalog(root, ['pi']);
  appendFileSync(join(root, ROUTE_HELPER), '// Ours.\n');
  expect(isUpdateDue(root)).toBe(false);
  replaceText(root, 'agents/_catalog/origin.json', /"allPackages": false/, '"allPackages": true');
  expect(isUpdateDue(root)).toBe(true);
  replaceText(root, 'agents/_catalog/origin.json', /"release": "[^"]+"/, '"release": "999.0.0"');
  expect(isUpdateDue(root)).toBe(false);
});

it.each([
  ['different keys', 'a: 1\nb: 1\n', 'a: 2 # Ours.\nb: 1\n', 'a: 1\nc: 3\n', 'a: 2 # Ours.\nc: 3\n', []],
  ['list members', 'a: [1, 2]\n', 'a: [1, 3]\n', 'a: [1, 2, 4]\n', 'a: [1, 4, 3]\n', []],
  ['items by id', 'a: [{ id: x, m: 1 }]\n', 'a: [{ id: x, m: 2 }]\n', 'a: [{ id: x, m: 3 }]\n', undefined, ['a.x.m']],
  ['a changed key that is removed', 'a: 1\nb: 1\n', 'a: 2\nb: 1\n', 'b: 1\n', undefined, ['a']],
])('merges %s', (_, base, local, shipped, text, conflictPaths) => {
  expect(mergeDocument('file.yaml', { base, local, shipped }, 'local')).toEqual({ text: text ?? local, conflictPaths });
});
