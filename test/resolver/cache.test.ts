import { describe, expect, test } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { MAX_CACHED_RESOLUTIONS } from '../../runtime/contract/limits.ts';
import { openCatalog, openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { ResolutionCache } from '../../runtime/resolver/resolve.ts';
import { EvaluationTime } from '../../runtime/resolver/select.ts';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { admitModel, readJson, summarizeResolution } from './support.ts';

const schema = readJson(getInstalledPath('schemas/identity.schema.json'));
const builder = new CatalogBuilder(createTempDirectory());
admitModel(builder, 'one');
const { directory, trust } = await builder.build();

function listPaths({ properties = {} }) {
  return Object.entries(properties).flatMap(([key, child]) => [
    [key],
    ...listPaths(child).map((rest) => [key, ...rest]),
  ]);
}

function mutateCopy(identity, path, mutate) {
  const copy = structuredClone(identity);
  const parent = path.slice(0, -1).reduce((data, key) => data?.[key], copy);
  if (parent) mutate(parent, path.at(-1));
  return copy;
}

function openWarmCatalog(identity) {
  const catalog = openCatalog(directory, trust);
  expect(summarizeResolution(catalog.resolve(identity))).toBe('one');
  return catalog;
}

const MUTATIONS = [
  ...['other', null, 0, {}, []].map((value) => (parent, key) => Object.assign(parent, { [key]: value })),
  (parent, key) => delete parent[key],
  (parent) => Object.assign(parent, { unknown: 'value' }),
  (parent, key) => delete Object.assign(parent, { unknown: 'value' })[key],
];

describe('the resolution cache', () => {
  test('returns the same object for an equal identity', () => {
    const catalog = openWarmCatalog(createIdentity('one'));
    expect(catalog.resolve(createIdentity('one'))).toBe(catalog.resolve(createIdentity('one')));
  });

  test('gives every mutation of a cached identity the resolution that an uncached call gives', () => {
    const identity = createIdentity('one');
    const catalog = openWarmCatalog(identity);
    const mutated = listPaths(schema)
      .flatMap((path) => MUTATIONS.map((mutate) => mutateCopy(identity, path, mutate)))
      .filter((other) => JSON.stringify(other) !== JSON.stringify(identity));
    expect(mutated.length).toBeGreaterThan(100);
    for (const other of [...mutated, undefined, null, 'text', 7]) {
      expect(catalog.resolve(other)).toEqual(openCatalog(directory, trust).resolve(other));
    }
  });

  test('rejects an unknown key after caching an identity with an undefined value', () => {
    const catalog = openWarmCatalog({ ...createIdentity('one'), platform: undefined });
    expect(catalog.resolve({ ...createIdentity('one'), apiKey: 'x' }).code).toBe('invalid-identity');
  });

  test("is unaffected by the caller's later edits", () => {
    const identity = createIdentity('one');
    const catalog = openWarmCatalog(identity);
    identity.inference.api = 'other';
    expect([identity, createIdentity('one')].map((each) => summarizeResolution(catalog.resolve(each)))).toEqual([
      'unqualified',
      'one',
    ]);
  });

  test('is not poisoned by a getter that first returns an unlisted model', () => {
    const catalog = openCatalog(directory, trust);
    const identity = createIdentity('one');
    const modelIds = ['unlisted'];
    Object.defineProperty(identity.inference.model, 'id', { get: () => modelIds.pop() ?? 'one' });
    catalog.resolve(identity);
    expect(summarizeResolution(catalog.resolve(createIdentity('unlisted')))).toBe('unqualified');
  });

  test.each([1, 2, 3, 4, 6, 8, 12])('is not poisoned by a getter that changes after %i reads', (readCount) => {
    const catalog = openCatalog(directory, trust);
    const identity = createIdentity('one');
    const modelIds = Array(readCount).fill('one');
    Object.defineProperty(identity.inference.model, 'id', { get: () => modelIds.pop() ?? 'unlisted' });
    catalog.resolve(identity);
    const later = ['one', 'unlisted'].map((id) => ({
      ...identity,
      inference: { ...identity.inference, model: { id } },
    }));
    expect(later.map((each) => summarizeResolution(catalog.resolve(each)))).toEqual(['one', 'unqualified']);
  });

  const identity = createIdentity('one');
  const cyclic = createIdentity('one');
  cyclic.inference.model = cyclic;
  const selfReferencing = createIdentity('one');
  selfReferencing.self = selfReferencing;
  class IdentityOnPlatform {
    agentRuntime = identity.agentRuntime;
    inference = identity.inference;
    get platform() {
      return 7;
    }
  }
  class Model {
    get id() {
      return identity.inference.model.id;
    }
  }
  test.each([
    ['a cycle', cyclic, 'invalid-identity'],
    ['a cycle under an unknown key', selfReferencing, 'invalid-identity'],
    ['only a BigInt', { platform: 1n }, 'invalid-identity'],
    ['a BigInt', { ...identity, platform: 1n }, 'invalid-identity'],
    ['an unknown key that is undefined', { ...identity, unknown: undefined }, 'invalid-identity'],
    ['an invalid field behind a getter of its class', new IdentityOnPlatform(), 'invalid-identity'],
    ['a class instance', { ...identity, inference: { ...identity.inference, model: new Model() } }, 'one'],
    ['an own __proto__ key', { ...identity, ...JSON.parse('{"__proto__": {}}') }, 'invalid-identity'],
    ['the properties of a list', Object.assign([], identity), 'invalid-identity'],
    ['inherited properties', Object.create(identity), 'one'],
    ['no prototype', Object.assign(Object.create(null), identity), 'one'],
    ['an undefined property', { ...identity, platform: undefined }, 'one'],
    ['another key order', Object.fromEntries(Object.entries(identity).reverse()), 'one'],
  ])('gives an identity with %s the same answer as an uncached call', (_, other, expected) => {
    const resolutions = [openCatalog(directory, trust), openWarmCatalog(identity)].map((each) => each.resolve(other));
    expect(resolutions.map((each) => each.code ?? summarizeResolution(each))).toEqual([expected, expected]);
    expect(openWarmCatalog(identity).explain(other).profiles).toHaveLength(expected === 'one' ? 1 : 0);
  });

  test('does not skip the validation of options', () => {
    const identity = createIdentity('one');
    expect(openCatalog(directory, trust).resolve(identity, { agent: 5 }).code).toBe('invalid-choices');
    expect(openWarmCatalog(identity).resolve(identity, { agent: 5 }).code).toBe('invalid-choices');
  });

  test('is bounded', () => {
    const cache = new ResolutionCache();
    const store = (index) =>
      cache.set(createIdentity(`model-${index}`), { outcome: 'unqualified' }, new EvaluationTime(0));
    for (let index = 0; index < MAX_CACHED_RESOLUTIONS; index++) store(index);
    expect(cache.get(createIdentity('model-0'), 0)).toEqual({ outcome: 'unqualified' });
    store(MAX_CACHED_RESOLUTIONS);
    expect(cache.get(createIdentity('model-0'), 0)).toBeUndefined();
  });
});

test('a catalog that was open during a rebuild asks to be reopened, and then resolves', async () => {
  const source = new CatalogBuilder(createTempDirectory());
  admitModel(source, 'one');
  const first = await source.build();
  const catalog = openVerifiedCatalog(first.directory, first.trust);
  // Enough profiles to change every shard.
  for (let index = 0; index < 20; index++) source.addProfile({ models: [`unrelated-${index}`] });
  await source.build();

  expect(catalog.resolve(createIdentity('one'))).toMatchObject({
    code: 'bundle-replaced',
    message: expect.stringContaining('open the catalog again'),
  });
  expect(summarizeResolution(openCatalog(first.directory, first.trust).resolve(createIdentity('one')))).toBe('one');
});

test('the published catalog has only the documented methods', () => {
  expect(Object.keys(openCatalog(directory, trust))).toEqual(['resolve', 'explain']);
});
