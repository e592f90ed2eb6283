import { type ErrorCode, ModelfitError } from '../../runtime/contract/errors.ts';
import type { InferenceIdentityV1, ModelSettings } from '../../runtime/contract/generated/types.ts';
import { normalizeEndpoint } from '../../runtime/contract/identity.ts';
import { type DiscoveredAgent, type DiscoveredRoute, listAgents } from '../../runtime/lifecycle/discovery.ts';
import { getManifest } from '../../runtime/lifecycle/plan.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';

/** A real route to qualify. */
export interface QualificationRoute {
  readonly identity: InferenceIdentityV1;
  readonly modelSettings?: ModelSettings;
  /** The key for the endpoint of `identity`. */
  readonly apiKey?: string;
  /** The variable that `apiKey` came from, if any. */
  readonly apiKeyEnv?: string;
}

interface HomeRouteOptions {
  readonly catalog: VerifiedCatalog;
  readonly home: string;
  /** The route to read the settings of. Without it, the home also supplies the identity. */
  readonly identity?: InferenceIdentityV1;
  readonly packageId?: string;
  /** Default: the model of the default route. */
  readonly modelId?: string;
}

/**
 * Reads one route from the agent config in `options.home`: its model settings, its capabilities and its key. Nothing
 * else of that config reaches a qualification, so the user's channels, MCP servers, hooks and plugins never run.
 */
export async function readHomeRoute(options: HomeRouteOptions): Promise<QualificationRoute> {
  const route = selectRoute(await discoverAgent(options), options);
  const { modelSettings, apiKey, identity: configured } = route;
  const key = { apiKey, apiKeyEnv: getKeyVariable(route) };
  const requested = options.identity;
  if (!requested && configured) return { identity: configured, modelSettings, ...key };
  if (!requested)
    throw new ModelfitError('not-qualifiable', `${describeRoute(route)} has no identity: ${route.reason}`);

  const { inference } = requested;
  const capabilities = inference.model.capabilities ?? configured?.inference.model.capabilities;
  const model = { ...inference.model, ...(capabilities && { capabilities }) };
  // The home's key is for the home's endpoint only.
  const isSameEndpoint =
    normalizeEndpoint(inference.endpoint.url) === normalizeEndpoint(configured?.inference.endpoint.url ?? '');
  return {
    identity: { ...requested, inference: { ...inference, model } },
    modelSettings,
    ...(isSameEndpoint && key),
  };
}

/** Returns the name of the variable from which the key of `route` was read, if it was. */
export function getKeyVariable({ credential, apiKey }: DiscoveredRoute): string | undefined {
  return apiKey && credential?.kind === 'variable' ? credential.name : undefined;
}

async function discoverAgent({ catalog, home, identity, ...options }: HomeRouteOptions): Promise<DiscoveredAgent> {
  const { packageId = options.packageId, runtimeVersion } = identity?.agentRuntime ?? {};
  const agents = await listAgents({ catalog, home, packageId, runtimeVersion, includeKeys: true });
  const [agent, otherAgent] = agents;
  if (!agent) throw new ModelfitError('usage', `${home} has no config of ${packageId ?? 'a known agent'}`);
  if (otherAgent) {
    const packageIds = agents.map((each) => each.packageId).join(', ');
    throw new ModelfitError('usage', `${home} has several agents: pass --package with one of ${packageIds}`);
  }
  if (agent.error) throw new ModelfitError(agent.error.code as ErrorCode, agent.error.message);
  if (agent.runtimeVersion) return agent;
  // The agent is not on the PATH, so the run uses the one that `install-agents` installs.
  const pinnedVersion = getManifest(catalog, agent.packageId).runtime.versions.at(-1);
  const pinnedOptions = { catalog, home, packageId: agent.packageId, runtimeVersion: pinnedVersion, includeKeys: true };
  return (await listAgents(pinnedOptions))[0] ?? agent;
}

function selectRoute({ routes }: DiscoveredAgent, { home, identity, ...options }: HomeRouteOptions): DiscoveredRoute {
  const modelId = identity?.inference.model.id ?? options.modelId;
  const matches = routes.filter((route) =>
    modelId ? [route.modelId, describeRoute(route)].includes(modelId) : route.roles.includes('default'),
  );
  const providerMatch = matches.find(({ providerKey }) => providerKey === identity?.inference.inSandbox.providerKey);
  const route = providerMatch ?? (matches.length === 1 ? matches[0] : undefined);
  if (route) return route;
  const subject = modelId ? `route for the model ${modelId}` : 'default route';
  const knownRoutes = routes.map(describeRoute).join(', ') || 'none';
  const hint = identity ? 'its routes are' : 'pass --model with one of its routes';
  throw new ModelfitError(
    'usage',
    `expected one ${subject} in ${home}, got ${matches.length}; ${hint}: ${knownRoutes}`,
  );
}

function describeRoute({ providerKey, modelId }: DiscoveredRoute): string {
  return [providerKey, modelId].filter(Boolean).join('/');
}
