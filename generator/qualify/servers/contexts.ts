// The contexts that are earned on a server which modelfit starts itself.
import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { InferenceIdentityV1 } from '../../../runtime/contract/generated/types.ts';
import { formatServingIdentity } from '../../../runtime/contract/identity.ts';
import type { VerifiedCatalog } from '../../../runtime/resolver/catalog.ts';
import { listServerDefinitions } from './definitions.ts';
import type { ServerPool } from './server-pool.ts';

/** The operator provider of such a context. */
export const DEFINED_SERVER_PROVIDER_ID: string = 'modelfit-server';

/** Whether `identity` is on a server that modelfit starts from its definition. */
export function isDefinedServerIdentity({ inference }: InferenceIdentityV1): boolean {
  return inference.operatorProviderId === DEFINED_SERVER_PROVIDER_ID && inference.server !== undefined;
}

/**
 * Starts the server of `identity`, which must satisfy `isDefinedServerIdentity`. Returns the identity at that server's
 * URL, and its key. Throws `server-unavailable` if the definition now gives another serving identity.
 */
export async function connectToDefinedServer(
  pool: ServerPool,
  catalog: VerifiedCatalog,
  identity: InferenceIdentityV1,
): Promise<{ identity: InferenceIdentityV1; apiKey: string }> {
  const { server: expected, model } = identity.inference;
  const definition = listServerDefinitions(catalog).find(({ metadata }) => metadata.id === expected?.id);
  const configuration = definition?.spec.configurations.find((candidate) => candidate.model === model.id);
  const running = definition && configuration && (await pool.start(definition, configuration));
  if (running && isDeepStrictEqual(running.server, expected)) {
    const inference = { ...identity.inference, endpoint: { url: running.url } };
    return { identity: { ...identity, inference }, apiKey: running.apiKey };
  }
  const [expectedText, actualText = 'no configuration'] = [expected, running?.server].map(
    (server) => server && formatServingIdentity(server),
  );
  throw new ModelfitError(
    'server-unavailable',
    `expected ${expectedText} for the model ${model.id}, got ${actualText}: retire its entry, and run \`modelfit matrix\``,
  );
}
