import * as fc from 'fast-check';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';

const SEED = 20270104;
const VENDORS = ['acme', 'borealis', 'cinder', 'dunlin', 'ember-ai', 'fjord', 'gale-labs', 'heron'];
const FAMILIES = ['chat', 'coder', 'reasoner', 'instruct', 'ultra', 'mini'];
const IN_SANDBOX = { providerKey: 'inference', routeProfileId: 'inference-local' };

async function generateModelIds(count) {
  const model = fc.tuple(fc.constantFrom(...VENDORS), fc.constantFrom(...FAMILIES), fc.integer({ min: 1, max: 700 }));
  const picks = await fc.sample(model, { seed: SEED, numRuns: count });
  return picks.map(([vendor, family, size], n) => `${vendor}/${family}-${n}-${size}b`);
}

export function createBenchIdentity(model, overrides = {}) {
  return createIdentity(model, {
    gateway: { providerId: 'hosted', modelId: model },
    inSandbox: IN_SANDBOX,
    ...overrides,
  });
}

/** A profile the size and shape of the RFC's example: two spellings of one model, three providers. */
function addProfile(builder, n, models) {
  const profile = builder.addProfile({
    id: `demo.model-${n}.managed.v1`,
    models,
    selection: {
      operatorProviderIds: ['hosted', 'aggregator', 'compatible-endpoint'],
      inSandboxProviderKeys: [IN_SANDBOX.providerKey],
      inSandboxRouteProfileIds: [IN_SANDBOX.routeProfileId],
      inferenceApis: ['openai-completions'],
    },
    input: {
      settings: {
        nativeProfileKey: `native:${models[0]}`,
        managedAliasKeys: ['aggregator', 'compatible'].flatMap((key) => models.slice(0, 2).map((id) => `${key}:${id}`)),
        forceNonemptyContent: true,
        rejectedExecutePlaceholder: '[content]',
      },
    },
  });
  profile.spec.objective.observedInvalidState =
    'a reasoning turn ends with no content, or calls a tool with a placeholder';
  return profile;
}

/** Each shape gives the `[profile, identities]` to admit. */
const SHAPES = {
  spread: async (builder, size) =>
    (await generateModelIds(size)).map((model, n) => [
      addProfile(builder, n, [model, `mirror/${model}`]),
      [createBenchIdentity(model)],
    ]),
  'one model': (builder, size) =>
    Array.from({ length: size }, (_, n) => [
      addProfile(builder, n, ['acme/shared']),
      [
        createBenchIdentity('acme/shared', {
          operatorProviderId: 'compatible-endpoint',
          endpoint: { url: `https://host-${n}.example/v1` },
        }),
      ],
    ]),
  'one profile': async (builder, size) => {
    const models = await generateModelIds(size);
    return [[addProfile(builder, 0, models), models.map((model) => createBenchIdentity(model))]];
  },
};

/** Writes a seeded catalog in which every profile has its support entry and receipt. */
export async function writeWorkload(root, size, shape = 'spread') {
  const builder = new CatalogBuilder(root);
  const admitted = (await SHAPES[shape](builder, size)).map(([profile, identities]) => ({
    profile,
    identities,
    ...builder.admit(profile, { id: profile.metadata.id, identities }),
  }));
  await builder.write();
  return { root, size, shape, builder, admitted };
}
