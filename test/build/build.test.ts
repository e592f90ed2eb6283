import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { Project } from 'ts-morph';
import { afterEach, expect, test, vi } from 'vitest';
import { checkCatalog } from '../../generator/bundle/build.ts';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { verifyBundle } from '../../runtime/resolver/sealed-files.ts';
import { CatalogBuilder, createIdentity, createProfileDocument } from '../support/catalog-builder.ts';
import { createTempDirectory, readFilesRecursively } from '../support/cli.ts';

const INTACT = { altered: [], missing: [], extra: [] };

function createDemoBuilder() {
  const builder = new CatalogBuilder(createTempDirectory());
  builder.admit(builder.addProfile({ id: 'alpha' }), { id: 'alpha' });
  builder.admit(null, { identities: [createIdentity('acme/plain')] });
  return builder;
}

/** The cache ignores files that changed a moment ago. */
const advancePastCacheDelay = () => vi.setSystemTime(Date.now() + 60_000);
afterEach(() => vi.useRealTimers());

test('a built bundle verifies and resolves, and every committed file fits its published schema', async () => {
  const { catalog } = await createDemoBuilder().build();
  expect(verifyBundle(catalog)).toEqual(INTACT);
  expect(catalog.resolve(createIdentity())).toMatchObject({ outcome: 'profile', profileId: 'alpha' });
  expect(catalog.resolve(createIdentity('acme/plain')).outcome).toBe('no-profile');

  const ajv = new Ajv2020({ strict: false });
  for (const [name, text] of Object.entries(readFilesRecursively(getInstalledPath('schemas'))))
    ajv.addSchema(JSON.parse(text), name);
  const schemas = {
    'catalog.json': 'catalog',
    'manifest.json': 'package',
    profiles: 'profile',
    support: 'support-entry',
    receipts: 'receipt-pack',
    acceptance: 'acceptance',
    models: 'model-index',
  };
  for (const path of catalog.listPaths().filter((path) => path.startsWith('catalog/'))) {
    const [, first, second] = path.split('/');
    ajv.validate(`bundle-${schemas[second ?? first]}.schema.json`, catalog.readJson(path));
    expect(ajv.errors, path).toBeNull();
  }
});

test('the typed catalog accepts real ids and input, and refuses others', async () => {
  const { catalog } = await createDemoBuilder().build();
  const project = new Project({
    useInMemoryFileSystem: true,
    compilerOptions: { strict: true, lib: ['lib.es5.d.ts'] },
  });
  project.createSourceFile('catalog.d.ts', catalog.readBytes('lib/catalog.d.ts').toString());
  const use = project.createSourceFile(
    'use.ts',
    `import type { ContractInput, PackageId, ProfileId } from './catalog';
    export const good: [PackageId, ProfileId<'demo'>, ContractInput<'demo', 'demo.settings', 1>] = ['demo', 'alpha', { settings: {} }];
    export const badPackage: PackageId = 'other';
    export const badProfile: ProfileId = 'beta';
    export const badInput: ContractInput<'demo', 'demo.settings', 1> = { setings: {} };`,
  );
  expect(use.getPreEmitDiagnostics().map((diagnostic) => diagnostic.getLineNumber())).toEqual([3, 4, 5]);
});

test('a cached rebuild follows edits, removals and damage, and equals a cold build', async () => {
  const builder = createDemoBuilder();
  const beta = builder.addProfile({ id: 'beta', models: ['acme/beta'] });
  builder.addProfile({ id: 'gamma', models: ['acme/gamma'] });
  const delta = builder.addProfile({ id: 'delta', models: ['acme/delta'] });
  const { root, directory } = await builder.build();
  advancePastCacheDelay();
  expect((await builder.build()).changed).toEqual([]);
  expect(readdirSync(join(root, '.modelfit/cache/catalog'))).toEqual([
    'bundle',
    'indices',
    'packages',
    'receipt-packs',
    'records',
  ]);

  beta.spec.selection.modelIds = ['acme/zeta'];
  delta.spec.selection.operatorProviderIds = ['other'];
  builder.files.delete('agents/demo/optimizations/profiles/gamma.yaml');
  writeFileSync(join(directory, 'catalog/demo/profiles/alpha.json'), 'damaged');
  writeFileSync(join(directory, 'lib/stray.txt'), '');
  await builder.build();
  const cold = await builder.build({ outDir: createTempDirectory() });
  expect(readFilesRecursively(directory)).toEqual(readFilesRecursively(cold.directory));
});

test('a corrupt cache is ignored', async () => {
  const builder = createDemoBuilder();
  advancePastCacheDelay();
  const { root, catalog } = await builder.build();
  const cache = join(root, '.modelfit/cache/catalog');
  const digest = catalog.getProfile('demo', 'alpha').digest;
  writeFileSync(
    join(cache, 'records'),
    readFileSync(join(cache, 'records'), 'utf8').replaceAll(digest, `sha256:${'0'.repeat(64)}`),
  );
  writeFileSync(join(cache, 'packages'), '[');
  expect((await builder.build()).changed).toEqual([]);
});

test('a failed build leaves the previous bundle untouched', async () => {
  const builder = createDemoBuilder();
  const { directory } = await builder.build();
  const before = readFilesRecursively(directory);
  builder.addProfile({ models: ['acme/beta'] });
  builder.addProfile({ models: ['acme/*'] });
  await expect(builder.build()).rejects.toMatchObject({ code: 'schema' });
  expect(readFilesRecursively(directory)).toEqual(before);
});

test('--check names stale, missing and stray files, and writes nothing', async () => {
  const { root, directory } = await createDemoBuilder().build();
  await expect(checkCatalog(root)).resolves.toBeGreaterThan(0);
  writeFileSync(join(directory, 'catalog/demo/profiles/alpha.json'), '{}');
  writeFileSync(join(directory, 'catalog/demo/profiles/stray.json'), '{}');
  rmSync(join(directory, 'catalog/demo/support/alpha.json'));
  const before = readFilesRecursively(root);
  await expect(checkCatalog(root)).rejects.toMatchObject({
    problems: [
      { file: 'dist-catalog/catalog/demo/profiles/alpha.json', message: 'the file is stale' },
      { file: 'dist-catalog/catalog/demo/profiles/stray.json', message: expect.stringContaining('stray') },
      { file: 'dist-catalog/catalog/demo/support/alpha.json', message: 'the file is missing' },
    ],
  });
  expect(readFilesRecursively(root)).toEqual(before);
});

test('a release refuses evidence that soon expires', async () => {
  const builder = createDemoBuilder();
  const signing = createEphemeralSigning({ sequence: 3 });
  await expect(builder.build({ signing, releasedAt: new Date('2098-12-30') })).rejects.toMatchObject({
    code: 'not-releasable',
  });
  expect((await builder.build({ signing, releasedAt: new Date('2098-01-01') })).catalog).toMatchObject({
    sequence: 3,
    development: false,
  });
});

test('drafts go to a bundle of their own, and admit nothing whatever their directory claims', async () => {
  const outside = createDemoBuilder();
  outside.files.delete('agents/demo/optimizations/acceptance/basic.yaml');
  const builder = new CatalogBuilder(createTempDirectory());
  const { root, directory, trust } = await builder.build({ extensionRoot: await outside.write() });
  expect(existsSync(join(root, 'dist-catalog'))).toBe(false);
  const catalog = openVerifiedCatalog(directory, trust);
  expect(catalog.holdsDrafts).toBe(true);
  expect(catalog.getProfile('demo', 'alpha').document).toEqual(createProfileDocument({ id: 'alpha' }));
  expect(catalog.resolve(createIdentity()).outcome).toBe('unqualified');
});

test('an entry cannot admit a draft', async () => {
  const builder = createDemoBuilder();
  await builder.write();
  const path = 'agents/demo/optimizations/profiles/alpha.yaml';
  const extensionRoot = createTempDirectory({ [path]: JSON.stringify(builder.files.get(path)) });
  builder.files.delete(path);
  expect(await builder.getProblems({ extensionRoot })).toMatchObject([{ code: 'dangling-reference' }]);
});
