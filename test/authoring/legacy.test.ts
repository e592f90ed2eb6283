import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { importLegacyRegistry } from '../../generator/authoring/legacy-import.ts';
import { matchesModel, readLegacyRegistry } from '../../generator/authoring/legacy-registry.ts';
import { issueAuthorization } from '../../generator/bundle/authorization.ts';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { apply } from '../../runtime/lifecycle/operations.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { findReferenceData } from '../support/reference-data.ts';
import { buildTestCatalog, readConfigData } from '../support/sandbox.ts';

const ROUTE = { providerKey: 'inference', inferenceApi: 'openai-completions', baseUrl: 'https://inference.local/v1/' };
const createRecord = (id, match, effects, agent = 'openclaw') => [
  `${id}.json`,
  JSON.stringify({ id, agent, description: `About ${id}.`, match: { ...ROUTE, ...match }, effects }),
];

/** Imports a registry, and returns the result with a function that applies a model's profile and reads its settings. */
async function importRegistry(directory, modelList) {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  builder.addShippedPackage('openclaw');
  const root = await builder.write();
  rmSync(join(root, 'agents/openclaw/optimizations/profiles'), { recursive: true });
  const models = join(createTempDirectory({ 'models.txt': modelList }), 'models.txt');
  const result = await importLegacyRegistry({ root, directory, models });
  const signing = createEphemeralSigning();
  const catalog = await buildTestCatalog(builder, { signing });

  async function getSettings(model) {
    const inSandbox = { providerKey: 'inference', routeProfileId: 'inference-local' };
    const identity = createIdentity(model, { packageId: 'openclaw', runtimeVersion: '2026.9.6', inSandbox });
    const [id, secondId] = catalog.resolve(identity).applicable;
    expect(secondId).toBeUndefined();
    if (!id) return undefined;
    const home = createTempDirectory();
    const profile = { id, digest: catalog.getProfile('openclaw', id).digest };
    await apply({ catalog, home, identity, authorization: issueAuthorization({ identity, profile }, signing.key) });
    const {
      models: { providers },
      tools,
      plugins,
    } = readConfigData(home, '.openclaw/openclaw.json');
    return {
      compat: providers.inference.models[0].compat,
      toolSearch: tools?.toolSearch,
      hasPlugin: plugins !== undefined,
    };
  }
  return { ...result, getSettings };
}

it.each([
  [
    'gpt-5',
    ['gpt-5', 'GPT-5.4', 'gpt-5-mini', 'a/b/gpt-5.6'],
    ['gpt-50', 'gpt-5:free', 'gpt-5_x', 'my-gpt-5', 'gpt-5/x'],
  ],
  [' O1 ', ['o1', 'vendor/o1-x'], ['o10', 'o1pro']],
])('expands the prefix %s by the legacy rule', (prefix, hits, misses) => {
  expect([...hits, ...misses].filter((id) => matchesModel({ modelIdPrefixes: [prefix] }, id))).toEqual(hits);
});

it('merges the records that match the same model, and lists everything that it omits', async () => {
  const registry = Object.fromEntries([
    createRecord(
      'family',
      { modelIdPrefixes: ['m1', 'unused'] },
      { openclawCompat: { supportsStore: false, madeUp: 1 } },
    ),
    createRecord(
      'exact',
      { modelIds: ['acme/m1-big'], providerKey: undefined },
      { openclawTools: { toolSearch: false }, openclawPlugins: [{ id: 'theirs' }] },
    ),
    createRecord('conflicting', { modelIds: ['m1-odd'] }, { openclawCompat: { supportsStore: true } }),
    createRecord('foreign', { modelIds: ['m2'] }, { someCompat: {} }, 'other'),
  ]);
  const { notCarried, getSettings, files } = await importRegistry(
    createTempDirectory(registry),
    '\uFEFF# ours\r\nm1-small \r\n\r\nm10\r\n',
  );
  expect(await getSettings('m1-small')).toEqual({ compat: { supportsStore: false }, hasPlugin: false });
  expect([await getSettings('m10'), await getSettings('m1-odd')]).toEqual([undefined, undefined]);
  expect(files.filter((file) => file.includes('/profiles/')).map((file) => basename(file))).toEqual([
    'exact.v1.yaml',
    'exact-family.v1.yaml',
    'family.v1.yaml',
  ]);
  for (const expected of [
    'madeUp',
    'plugin theirs',
    'prefix "unused", for which',
    'disagree on supportsStore',
    'foreign: all of it',
  ]) {
    expect(notCarried.join('\n')).toContain(expected);
  }
});

it('exits 1 if two records contradict each other, and 0 if they agree', async () => {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  builder.addShippedPackage('openclaw');
  const root = await builder.write();
  const importWith = (supportsStore) => {
    const registry = Object.fromEntries([
      createRecord('first', { modelIds: ['m1'] }, { openclawCompat: { supportsStore: false } }),
      createRecord('second', { modelIds: ['m1'] }, { openclawCompat: { supportsStore } }),
    ]);
    const result = runModelfit(['import', 'legacy', createTempDirectory(registry), '--root', root, '--json']);
    return { status: result.status, ...result.json() };
  };
  expect(importWith(true)).toMatchObject({ status: 1, files: [], refused: ['first + second'] });
  expect(importWith(false)).toMatchObject({ status: 0, files: { length: 2 }, refused: [] });
});

it('reports the diagnostics of all records together', () => {
  const registry = Object.fromEntries([
    createRecord('a', { modelIds: [] }, { x: 1 }),
    createRecord('b', { modelIds: ['m'], modelIdPrefixes: ['m'] }, { x: 1 }),
  ]);
  expect(() => readLegacyRegistry(createTempDirectory(registry))).toThrow(
    /a\.json:1:\d+: .*b\.json:1:\d+: expected modelIds or/s,
  );
});

it.runIf(findReferenceData('legacy'))(
  "gives each record of NemoClaw's registry the settings that its effects name",
  async () => {
    const { records } = readLegacyRegistry(findReferenceData('legacy'));
    const getModelIds = ({ match }) => match.modelIds ?? match.modelIdPrefixes.map((prefix) => `vendor/${prefix}-x`);
    const { getSettings } = await importRegistry(findReferenceData('legacy'), records.flatMap(getModelIds).join('\n'));
    for (const { effects, ...rest } of records) {
      const expected = {
        compat: effects.openclawCompat,
        toolSearch: effects.openclawTools?.toolSearch,
        hasPlugin: 'openclawPlugins' in effects,
      };
      for (const settings of await Promise.all(getModelIds(rest).map(getSettings))) expect(settings).toEqual(expected);
    }
  },
);
