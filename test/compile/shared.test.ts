import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { computeReleaseDigest } from '../../generator/compile/release-digest.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { getCodes } from '../support/problems.ts';

const SHARED_MODULE = 'agents/_shared/limit.ts';
const SHARED_SCHEMA = 'agents/_shared/settings.schema.json';
const HELPER = 'agents/demo/helper/settings.ts';
const SCHEMA_REFERENCE = '../../../_shared/settings.schema.json';

/** The demo package, with a contract whose helper and input schema use shared files. */
function createBuilder(settingsSchema = { $ref: SCHEMA_REFERENCE, description: 'Own description.' }) {
  const builder = new CatalogBuilder(createTempDirectory());
  const { files } = builder;
  files.set(SHARED_MODULE, 'export const limit: number = 1;\n');
  files.set('agents/_shared/unused.ts', 'export {};\n');
  files.set(SHARED_SCHEMA, {
    type: 'object',
    description: 'Shared description.',
    properties: { tokenField: { $ref: '#/$defs/field' } },
    $defs: { field: { enum: ['max_tokens'] }, cycle: { not: { $ref: '#/$defs/cycle' } } },
  });
  files.set(HELPER, `export { limit } from '../../_shared/limit.ts';\n${files.get(HELPER)}`);
  files.get('agents/demo/optimizations/schemas/settings.schema.json').properties.settings = settingsSchema;
  return builder;
}

afterEach(() => vi.useRealTimers());

test('a shared module is bundled, and editing it invalidates the cache and the receipts that cover it', async () => {
  const builder = createBuilder();
  builder.admit(builder.addProfile());
  // The cache ignores files that changed in the last two seconds.
  vi.setSystemTime(Date.now() + 60_000);
  const { catalog } = await builder.build();
  expect(catalog.readBytes('lib/packages/demo/helper/settings.mjs').toString()).toContain('limit = 1');

  builder.files.set('agents/_shared/unused.ts', 'export const edited = true;\n');
  expect((await builder.build()).changed).toEqual([]);
  builder.files.set(SHARED_MODULE, 'export const limit: number = 22;\n');
  await expect(builder.build()).rejects.toMatchObject({ code: 'stale-receipt' });
});

test('an error in a shared module is reported at its own line', async () => {
  const builder = createBuilder();
  builder.files.set(SHARED_MODULE, 'export const limit = 1;\nconst = 2;\n');
  expect(await builder.getProblems()).toMatchObject([{ code: 'module-error', file: SHARED_MODULE, line: 2 }]);
});

test('a shared schema is inlined, validates profile input and is part of the typed catalog', async () => {
  const builder = createBuilder();
  const { packages, catalog } = await builder.build();
  expect(packages[0].record.contracts[0].inputSchema.properties.settings).toEqual({
    type: 'object',
    description: 'Own description.',
    properties: { tokenField: { enum: ['max_tokens'] } },
  });
  expect(catalog.readBytes('lib/catalog.d.ts').toString()).toContain('tokenField?: "max_tokens"');
  builder.addProfile({ input: { settings: { tokenField: 'other' } } });
  expect(getCodes(await builder.getProblems())).toEqual(['schema']);
});

test('a constraint beside a reference applies in addition to the shared schema', async () => {
  const builder = createBuilder({ $ref: SCHEMA_REFERENCE, type: 'object', properties: { extra: { type: 'number' } } });
  for (const settings of [{ tokenField: 'other' }, { extra: 'text' }, { extra: 1 }])
    builder.addProfile({ input: { settings } });
  expect(getCodes(await builder.getProblems())).toEqual(['schema', 'schema']);
});

test.each([
  ['a missing file', '../../../_shared/typo.json', 'does not exist'],
  ['a missing definition', `${SCHEMA_REFERENCE}#/$defs/typo`, 'to name a schema object'],
  ['a recursive definition', `${SCHEMA_REFERENCE}#/$defs/cycle`, 'is recursive'],
  ['another package', '../../../other/schema.json', "can't resolve reference"],
])('a reference to %s is an error', async (_name, $ref, message) => {
  expect(await createBuilder({ $ref }).getProblems()).toMatchObject([
    { code: 'invalid-contract-schema', message: expect.stringContaining(message) },
  ]);
});

test("an external package's release digest covers the shared files that it uses", async () => {
  const builder = createBuilder();
  const { root, packages } = await builder.build();
  const releaseDigest = computeReleaseDigest(root, 'agents/demo', packages[0]);
  mkdirSync(join(root, 'agents/_external'));
  renameSync(join(root, 'agents/demo'), join(root, 'agents/_external/demo'));
  builder.settings.spec.externalPackages = { demo: releaseDigest };
  builder.files.set('agents/_shared/unused.ts', 'export const edited = true;\n');
  expect(await builder.getProblems()).toEqual([]);
  builder.files.set(SHARED_MODULE, 'export const limit: number = 2;\n');
  expect(getCodes(await builder.getProblems())).toEqual(['unpinned-package']);
});

test("a package's remedies module is bundled, and does not invalidate its receipts", async () => {
  const builder = createBuilder();
  builder.admit(builder.addProfile());
  await builder.write();
  const qualification = { driver: 'qualification/driver.ts', remedies: 'qualification/remedies.ts' };
  builder.files.get('agents/demo/manifest.yaml').spec.qualification = qualification;
  builder.files.set('agents/demo/qualification/driver.ts', 'export default {};\n');
  expect(getCodes(await builder.getProblems())).toEqual(['dangling-reference']);
  builder.files.set(
    'agents/demo/qualification/remedies.ts',
    "export { limit as default } from '../../_shared/limit.ts';",
  );
  const { catalog } = await builder.build();
  expect(catalog.readBytes('lib/packages/demo/qualification/remedies.mjs').toString()).toContain('limit = 1');
});
