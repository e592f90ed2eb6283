import { CatalogBuilder } from './catalog-builder.ts';
import { createTempDirectory } from './cli.ts';
import { createIdentity } from './documents.ts';
import { buildTestCatalog } from './sandbox.ts';

export const OPENCLAW_RUNTIME = { packageId: 'openclaw', runtimeVersion: '2026.9.6' };

/** Returns the identity of `modelId` under the provider key `lab`, at `url`. */
export function createLabIdentity(modelId: string, url: string) {
  const inference = { operatorProviderId: 'compatible-endpoint', inSandbox: { providerKey: 'lab' }, endpoint: { url } };
  return createIdentity(modelId, { ...OPENCLAW_RUNTIME, ...inference });
}

/** Builds the OpenClaw package with one profile for each of `inputsByModel`, admitted at `url` on a synthetic receipt. */
export function buildLabCatalog(inputsByModel: Record<string, object>, url: string) {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  const shippedProfile = Object.values(builder.addShippedPackage('openclaw')).find(
    ({ metadata }) => metadata.id === 'openclaw.kimi-k2.6.v1',
  );
  for (const [modelId, input] of Object.entries(inputsByModel)) {
    const profile = structuredClone(shippedProfile);
    profile.metadata.id = `openclaw.${modelId}.v1`;
    Object.assign(profile.spec.selection, { modelIds: [modelId], operatorProviderIds: ['compatible-endpoint'] });
    profile.spec.application.input = input;
    builder.files.set(`agents/openclaw/optimizations/profiles/${modelId}.yaml`, profile);
    builder.admit(profile, { identities: [createLabIdentity(modelId, url)], safeguards: ['output-limit'] });
  }
  return buildTestCatalog(builder);
}
