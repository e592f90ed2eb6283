import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { issueAuthorization } from '../../generator/bundle/authorization.ts';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import validateIdentity from '../../runtime/contract/generated/validators/identity.js';
import validateResolution from '../../runtime/contract/generated/validators/selection.js';
import { parseValidDocument } from '../../runtime/documents/read-document.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { verifyBundle } from '../../runtime/resolver/sealed-files.ts';
import { admitModel } from '../resolver/support.ts';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';

const RUNS = { seed: 8, numRuns: 10_000 };
const MODELS = ['supported', 'revoked', 'bare', 'applicable', 'unknown'];

const builder = new CatalogBuilder(createTempDirectory());
admitModel(builder, 'supported');
admitModel(builder, 'revoked', { eligibility: 'revoked', reason: 'it leaks' });
builder.admit(null, { id: 'bare', identities: [createIdentity('bare')] });
builder.addProfile({ id: 'applicable', models: ['applicable'] });
const { directory, trust, catalog, signing } = await builder.build({ signing: createEphemeralSigning() });
const resolveAll = (opened) => MODELS.map((model) => opened.resolve(createIdentity(model)));
const original = resolveAll(catalog);

/** Returns undefined for a `ModelfitError`. Any other error fails the test. */
function ignoreRefusal(action) {
  try {
    return action();
  } catch (error) {
    if (error instanceof ModelfitError) return undefined;
    throw error;
  }
}

const position = fc.noBias(fc.nat());
const junk = fc.uint8Array({ maxLength: 12 });
const byteMutation = fc.oneof(
  fc.tuple(position, fc.nat(7)).map(
    ([at, bit]) =>
      (bytes) =>
        bytes.map((byte, n) => (n === at % bytes.length ? byte ^ (1 << bit) : byte)),
  ),
  position.map((at) => (bytes) => bytes.subarray(0, at % bytes.length)),
  fc.tuple(position, fc.nat(12), junk).map(
    ([at, cut, added]) =>
      (bytes) =>
        Buffer.concat([bytes.subarray(0, at % bytes.length), added, bytes.subarray((at % bytes.length) + cut)]),
  ),
);

const listValuePaths = (data) =>
  Object.entries(data).flatMap(([key, value]) => [
    [data, key],
    ...(value && typeof value === 'object' ? listValuePaths(value) : []),
  ]);
const anyKey = fc.oneof(
  fc.string(),
  fc.constantFrom('__proto__', 'constructor', 'toString', 'platform', 'serving', 'keyid'),
);
/** Replaces, removes or adds one value anywhere, and stays well-formed. */
const valueMutation = fc
  .tuple(position, fc.option(anyKey, { freq: 2 }), fc.option(fc.jsonValue(), { nil: undefined }))
  .map(([at, newKey, value]) => (data) => {
    const copy = structuredClone(data);
    const paths = listValuePaths(copy);
    const [parent, key] = paths[at % paths.length];
    if (!Array.isArray(parent) || newKey === null)
      Object.defineProperty(parent, newKey ?? key, { value, enumerable: true });
    return JSON.parse(JSON.stringify(copy));
  });

/** Opens the bundle with one file changed, and returns the outcome. Throws unless it is the original answer or a refusal. */
function checkMutation(path, content) {
  const file = join(directory, path);
  const saved = readFileSync(file);
  if (content) writeFileSync(file, content);
  else rmSync(file);
  try {
    const opened = ignoreRefusal(() => openVerifiedCatalog(directory, trust));
    if (!opened) return 'not opened';
    const changed = resolveAll(opened).filter((answer, n) => JSON.stringify(answer) !== JSON.stringify(original[n]));
    for (const answer of changed) expect(answer).toMatchObject({ outcome: 'refused', code: 'bundle-damaged' });
    if (path !== 'seal.json' && !content?.equals(saved))
      expect(Object.values(verifyBundle(opened)).flat()).toEqual([path]);
    return changed.length > 0 ? 'refused' : 'same';
  } finally {
    writeFileSync(file, saved);
  }
}

test('10,000 mutations of a bundle give the original answer or a refusal, and verify names the file', async () => {
  const paths = [
    'seal.json',
    ...catalog.shards,
    ...catalog.listPaths().filter((path) => path.startsWith('catalog/')),
    'lib/resolver.mjs',
  ];
  const anyPath = fc.noBias(fc.constantFrom(...paths));
  const swap = anyPath.map((other) => () => readFileSync(join(directory, other)));
  const mutation = fc.oneof(
    { arbitrary: byteMutation, weight: 8 },
    swap,
    fc.constant(() => undefined),
  );
  const seen = new Set();
  await fc.assert(
    fc.property(anyPath, mutation, (path, mutate) => {
      const content = mutate(readFileSync(join(directory, path)));
      seen.add(checkMutation(path, content && Buffer.from(content)));
    }),
    RUNS,
  );
  expect([...seen].sort()).toEqual(['not opened', 'refused', 'same']);
});

test('a well-formed seal with any one value changed opens the same bundle or none', async () => {
  const seen = new Set();
  await fc.assert(
    fc.property(valueMutation, (mutate) => {
      seen.add(checkMutation('seal.json', Buffer.from(JSON.stringify(mutate(catalog.envelope)))));
    }),
    RUNS,
  );
  expect([...seen].sort()).toEqual(['not opened', 'same']);
});

test('a changed trust file or authorization is refused or changes nothing', async () => {
  const identity = createIdentity('applicable');
  const authorization = issueAuthorization({ identity, profile: null }, signing.key);
  const granted = catalog.resolve(identity, { authorization });
  await fc.assert(
    fc.property(valueMutation, (mutate) => {
      const opened = ignoreRefusal(() => openVerifiedCatalog(directory, mutate(trust)));
      if (opened) expect(opened.resolve(createIdentity('supported'))).toEqual(original[0]);
      const answer = catalog.resolve(identity, { authorization: mutate(authorization) });
      if (answer.code !== 'unauthorized') expect(answer).toEqual(granted);
    }),
    RUNS,
  );
});

test('any data gets an answer, and a cached valid identity lets no invalid one through', async () => {
  const nearMiss = fc
    .tuple(fc.constantFrom(...MODELS), valueMutation)
    .map(([model, mutate]) => mutate(createIdentity(model)));
  await fc.assert(
    fc.property(fc.oneof({ arbitrary: nearMiss, weight: 5 }, fc.anything()), (identity) => {
      const { resolution } = catalog.explain(identity);
      expect(validateResolution(resolution)).toBe(true);
      expect(resolution.code === 'invalid-identity').toBe(!validateIdentity(identity));
    }),
    RUNS,
  );
});

test('a damaged identity file is read, or refused with diagnostics', async () => {
  const bytes = Buffer.from(JSON.stringify(createIdentity('supported'), null, 1));
  const seen = new Set();
  await fc.assert(
    fc.property(byteMutation, fc.constantFrom('identity.json', 'identity.yaml'), (mutate, file) => {
      const identity = ignoreRefusal(() =>
        parseValidDocument({ file, text: Buffer.from(mutate(bytes)).toString() }, validateIdentity),
      );
      seen.add(identity !== undefined && validateResolution(catalog.resolve(identity)) ? 'answered' : identity);
    }),
    RUNS,
  );
  expect(seen).toEqual(new Set(['answered', undefined]));
});
