import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CatalogBuilder, createIdentity, FIXED_ENDPOINT } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { summarizeResolution } from './support.ts';

const VERSIONS = ['1.0.0', '2.0.0'];
const URLS = [FIXED_ENDPOINT, 'https://gpu.example/v1'];
const VALUES = {
  modelIds: ['a/one', 'A/One', 'a/one:8b'],
  operatorProviderIds: ['hosted', 'local'],
  gatewayProviderIds: ['edge', undefined],
  endpointUrls: URLS,
  modelRevisions: ['r1', 'r2', undefined],
  servingPresetIds: ['big', undefined],
};
const TIMES = ['2028-01-01T00:00:00Z', '2030-01-01T00:00:00Z', '2032-01-01T00:00:00Z'];

/** A context as flat facts, named after the selector fields. */
const facts = fc.record({
  ...Object.fromEntries(Object.entries(VALUES).map(([field, values]) => [field, fc.constantFrom(...values)])),
  version: fc.constantFrom(...VERSIONS),
  platform: fc.constantFrom(undefined, undefined, 'linux-x64'),
});
const createSubsetArbitrary = (values) => fc.subarray(values.filter(Boolean), { minLength: 1 });
const profiles = fc.record({
  runtimeVersions: createSubsetArbitrary(VERSIONS),
  selection: fc.record(
    Object.fromEntries(Object.entries(VALUES).map(([field, values]) => [field, createSubsetArbitrary(values)])),
    {
      requiredKeys: ['modelIds'],
    },
  ),
});
const entries = fc.record({
  context: facts,
  pick: fc.nat(5),
  isNormal: fc.constantFrom(true, true, true, false),
  eligibility: fc.constantFrom('active', 'active', 'superseded', 'revoked'),
  validUntil: fc.constantFrom(TIMES[1], '2099-01-01T00:00:00Z'),
});

function toIdentity(fact) {
  const identity = createIdentity(fact.modelIds, {
    runtimeVersion: fact.version,
    operatorProviderId: fact.operatorProviderIds,
    gateway: fact.gatewayProviderIds && { providerId: fact.gatewayProviderIds, modelId: fact.modelIds },
    model: { id: fact.modelIds, revision: fact.modelRevisions },
    endpoint: { url: fact.endpointUrls },
    serving: fact.servingPresetIds && { presetId: fact.servingPresetIds },
  });
  return JSON.parse(JSON.stringify({ ...identity, platform: fact.platform }));
}

// The rules of docs/resolving.md over plain lists, sharing no code with the compiler or the resolver.
const isApplicable = ({ runtimeVersions, selection }, fact) =>
  runtimeVersions.includes(fact.version) &&
  Object.entries(selection).every(([field, values]) => values.includes(fact[field]));
const isSameRoute = (a, b) =>
  ['modelIds', 'operatorProviderIds', 'gatewayProviderIds', 'servingPresetIds'].every(
    (field) => a[field] === b[field],
  ) &&
  (a.operatorProviderIds === 'hosted' || a.endpointUrls === b.endpointUrls);
const PINS = ['version', 'endpointUrls', 'modelRevisions', 'platform'];
const satisfiesPins = (context, fact, pins = PINS) =>
  pins.every((pin) => context[pin] === undefined || context[pin] === fact[pin]);
const isLive = ({ isNormal, eligibility }) => isNormal && eligibility === 'active';

function scan(catalog, fact, time) {
  const onRoute = catalog.entries.filter(
    ({ context }) => isSameRoute(context, fact) && satisfiesPins(context, fact, ['platform']),
  );
  const covering = onRoute.filter(({ context }) => satisfiesPins(context, fact));
  const live = covering.find(isLive);
  if (live) return time < live.validUntil ? `${live.id} ${live.profile?.id}` : 'expired';
  if (covering.some(({ eligibility }) => eligibility === 'revoked')) return 'revoked';
  if (covering.some(({ isNormal }) => isNormal)) return 'superseded';
  if (onRoute.some((entry) => isLive(entry) && entry.profile)) return 'drifted';
  if (!onRoute.some(isLive) && onRoute.some(({ eligibility }) => eligibility === 'revoked')) return 'revoked';
  return `unqualified ${catalog.profiles
    .filter((profile) => isApplicable(profile, fact))
    .map(({ id }) => id)
    .sort()}`;
}

/** Drops the entries that the compiler would refuse. */
async function generateCatalog(seed) {
  const catalog = {
    profiles: (await fc.sample(profiles, { seed, numRuns: 25 })).map((each, n) => ({ ...each, id: `p${n}` })),
    entries: [],
  };
  for (const [n, entry] of (await fc.sample(entries, { seed, numRuns: 70 })).entries()) {
    const { context } = entry;
    const overlaps = (other) =>
      isLive(other) &&
      isSameRoute(other.context, context) &&
      PINS.every((pin) => !context[pin] || satisfiesPins(other.context, context, [pin]));
    if (context.operatorProviderIds === 'hosted' && context.endpointUrls !== FIXED_ENDPOINT) continue;
    if (isLive(entry) && catalog.entries.some(overlaps)) continue;
    catalog.entries.push({
      ...entry,
      id: `e${n}`,
      profile: catalog.profiles.filter((each) => isApplicable(each, context))[entry.pick % 3],
    });
  }
  return catalog;
}

async function compileRandomCatalog(source) {
  const builder = new CatalogBuilder(createTempDirectory());
  const documents = new Map(source.profiles.map((profile) => [profile, builder.addProfile(profile)]));
  for (const { id, profile, context, isNormal, eligibility, validUntil } of source.entries) {
    builder.admit(documents.get(profile) ?? null, {
      id,
      identities: [toIdentity(context)],
      receipt: { validUntil },
      eligibility,
      ...(eligibility !== 'active' && { reason: 'retired' }),
      ...(!isNormal && { productStatus: 'candidate', selectionMode: 'qualification-only' }),
    });
  }
  return (await builder.build()).catalog;
}

function summarizeAnswer(resolution) {
  if (resolution.outcome === 'refused') return resolution.code;
  return `${summarizeResolution(resolution)} ${resolution.applicable ?? resolution.profileId}`;
}

test.each([1, 2, 3])('the indexed resolver agrees with a plain scan of random catalog %i', async (seed) => {
  const source = await generateCatalog(seed);
  const catalog = await compileRandomCatalog(source);
  const seen = new Set();
  // The clock moves rarely, so that most answers come from the cache and some from after a deadline.
  for (const time of [...TIMES, TIMES[0]]) {
    await fc.assert(
      fc.property(facts, (fact) => {
        const resolution = catalog.resolve(toIdentity(fact), { now: new Date(time) });
        seen.add(resolution.code ?? resolution.outcome);
        return summarizeAnswer(resolution) === scan(source, fact, time);
      }),
      { seed, numRuns: 1000 },
    );
  }
  expect([...seen].sort()).toEqual([
    'drifted',
    'expired',
    'no-profile',
    'profile',
    'revoked',
    'superseded',
    'unqualified',
  ]);
});
