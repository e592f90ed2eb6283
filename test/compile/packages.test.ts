import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compileCatalog } from '../../generator/compile/compile.ts';
import { computeReleaseDigest } from '../../generator/compile/release-digest.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { collectProblems, getCodes } from '../support/problems.ts';

const HELPER = 'agents/demo/helper/settings.ts';
const SCHEMA = 'agents/demo/optimizations/schemas/settings.schema.json';
const setFile =
  (path, content) =>
  ({ files }) =>
    files.set(path, content);
const editManifest =
  (edit) =>
  ({ files }) =>
    edit(files.get('agents/demo/manifest.yaml'));

test.each([
  ['a helper that is missing', ({ files }) => files.delete(HELPER), 'dangling-reference'],
  [
    'an artifact that is missing',
    editManifest(({ spec }) => Object.assign(spec.contracts[0], { artifacts: ['plugin'] })),
    'dangling-reference',
  ],
  [
    'keys of an undeclared file',
    editManifest(({ spec }) => Object.assign(spec.protected, { other: ['a'] })),
    'dangling-reference',
  ],
  ['a contract declared twice', editManifest(({ spec }) => spec.contracts.push(spec.contracts[0])), 'duplicate-id'],
  [
    "an id that is not the directory's",
    editManifest(({ metadata }) => Object.assign(metadata, { id: 'other' })),
    'layout',
  ],
  [
    'an import from another package',
    setFile(HELPER, "export { default } from '../../other/helper.ts';"),
    'module-error',
  ],
  ['an import from a registry', setFile(HELPER, "export { default } from 'yaml';"), 'module-error'],
  [
    'an import from the network',
    setFile(HELPER, "export { default } from 'https://example.com/x.js';"),
    'module-error',
  ],
  [
    'a schema that refers to a URL',
    setFile(SCHEMA, { type: 'object', $ref: 'https://example.com/s.json' }),
    'invalid-contract-schema',
  ],
  [
    'a schema that breaks the meta-schema',
    setFile(SCHEMA, { type: 'object', minProperties: -1 }),
    'invalid-contract-schema',
  ],
  [
    'a subschema that breaks the meta-schema',
    setFile(SCHEMA, { type: 'object', properties: { a: { maxLength: -1 } } }),
    'invalid-contract-schema',
  ],
  [
    'a schema of another draft',
    setFile(SCHEMA, { type: 'object', $schema: 'http://json-schema.org/draft-07/schema#' }),
    'invalid-contract-schema',
  ],
  ['a schema with a misspelled keyword', setFile(SCHEMA, { type: 'object', propertys: {} }), 'invalid-contract-schema'],
  ['a misspelled directory', setFile('agents/demo/optimizations/profile/a.yaml', {}), 'layout'],
  ['a profile saved as .txt', setFile('agents/demo/optimizations/profiles/a.yaml.txt', ''), 'layout'],
  ['an entry for no package', setFile('agents/_catalog/support/dmeo/a.yaml', {}), 'layout'],
  ['no catalog settings', ({ files }) => files.delete('agents/_catalog/catalog.yaml'), 'file-unreadable'],
])('refuses %s', async (_name, arrange, code) => {
  expect(getCodes(await collectProblems(arrange))).toEqual([code]);
});

test('a syntax error in a helper has its line', async () => {
  const problems = await collectProblems(setFile(HELPER, 'export default 1;\nconst = 2;\n'));
  expect(problems).toMatchObject([{ file: HELPER, line: 2, column: 7, source: 'const = 2;' }]);
});

test("an error in one helper does not make another helper's receipts stale", async () => {
  const problems = await collectProblems(async (builder) => {
    builder.admit(builder.addProfile());
    await builder.write();
    builder.files.set('agents/demo/helper/route.ts', 'const = 2;\n');
  });
  expect(getCodes(problems)).toEqual(['module-error']);
});

test("a package's bundled code does not depend on the packages that are built with it", async () => {
  const builder = new CatalogBuilder(createTempDirectory());
  const getHelperDigest = async () =>
    (await compileCatalog({ root: await builder.write() })).files.get('lib/packages/demo/helper/settings.mjs').digest;
  const digestAlone = await getHelperDigest();
  builder.addPackage('another', { 'helper/settings.ts': 'export default function settings() {}\n' });
  expect(await getHelperDigest()).toBe(digestAlone);
});

test('a link is refused, and editor backup files are ignored', async () => {
  const problems = await collectProblems(async (builder) => {
    const profiles = 'agents/demo/optimizations/profiles';
    for (const name of ['.DS_Store', 'a.yaml~', 'a.yaml.orig', 'Thumbs.db', 'README.md'])
      builder.files.set(`${profiles}/${name}`, ':');
    symlinkSync(
      join(createTempDirectory({ outside: '' }), 'outside'),
      join(await builder.write(), profiles, 'link.yaml'),
    );
  });
  expect(problems).toMatchObject([{ code: 'symlink', file: 'agents/demo/optimizations/profiles/link.yaml' }]);
});

test("an artifact's TypeScript is bundled, its other files are copied, and both are pinned", async () => {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  const directory = 'optimizations/artifacts/plugin';
  builder.addPackage('demo', {
    [`${directory}/index.ts`]: "export { shared } from '../../../shared.ts';\n",
    [`${directory}/plugin.json`]: '\ufeff{}\r\n',
    'shared.ts': 'export const shared: number = 1;\n',
  }).spec.contracts[0].artifacts = ['plugin'];
  builder.admit(builder.addProfile());
  const { files } = await compileCatalog({ root: await builder.write() });
  expect(files.get('lib/packages/demo/artifacts/plugin/index.js').getText()).toContain('shared = 1');
  expect(files.get('lib/packages/demo/artifacts/plugin/plugin.json').getText()).toBe('{}\n');

  builder.files.set('agents/demo/shared.ts', 'export const shared: number = 2;\n');
  expect(getCodes(await builder.getProblems())).toEqual(['stale-receipt']);
});

test('an external package builds only at its pinned release', async () => {
  const builder = new CatalogBuilder(createTempDirectory());
  const root = await builder.write();
  mkdirSync(join(root, 'agents/_external'));
  renameSync(join(root, 'agents/demo'), join(root, 'agents/_external/demo'));
  expect(getCodes(await builder.getProblems())).toEqual(['unpinned-package']);

  builder.settings.spec.externalPackages = { demo: computeReleaseDigest(root, 'agents/_external/demo') };
  expect(await builder.getProblems()).toEqual([]);

  writeFileSync(join(root, 'agents/_external/demo/helper/route.ts'), 'export default () => 1;\n');
  expect(getCodes(await builder.getProblems())).toEqual(['unpinned-package']);
});
