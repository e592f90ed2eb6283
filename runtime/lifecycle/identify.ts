import { ModelfitError } from '../contract/errors.ts';
import type { DeploymentV1, ServingIdentity, SkippedRoute } from '../contract/generated/types.ts';
import { setServingIdentity } from '../contract/identity.ts';
import { getVerifiedCatalog, type VerifiedCatalog } from '../resolver/catalog.ts';
import { readAgentConfig, revertProfileEdits } from './agent-config.ts';
import {
  type DiscoveredAgent,
  type DiscoveredRoute,
  type DiscoveryOptions,
  draftIdentity,
  getRuntimeVersion,
  hasAgentFiles,
  type IdentityDraft,
  listAgents,
  readApiKey,
  readFacts,
} from './discovery.ts';
import { openReadOnlySandbox, type SandboxOptions } from './sandbox.ts';

type HomeOptions = Pick<SandboxOptions, 'catalog' | 'home' | 'environment' | 'packageId'>;

/** A model at an endpoint, with the route's key. */
export interface ProbedRoute {
  readonly url: string;
  readonly modelId: string;
  readonly apiKey?: string;
}

/** Returns the serving identity of the server of `route`, if `catalog` defines that server. */
export type ServerProbe = (catalog: VerifiedCatalog, route: ProbedRoute) => Promise<ServingIdentity | undefined>;

export interface IdentifyOptions extends DiscoveryOptions, HomeOptions {
  /** Without it, no request is sent. */
  readonly probeServer?: ServerProbe;
}

/** The routes of one agent's config. */
export interface DeploymentDraft extends Pick<DiscoveredAgent, 'packageId' | 'error'> {
  /** The routes that have an identity, or null if none has. */
  readonly deployment: DeploymentV1 | null;
  readonly skippedRoutes: readonly SkippedRoute[];
}

/** Drafts the identity of the default route from the config and the installation of the agent in `options.home`. */
export async function identify(options: IdentifyOptions): Promise<IdentityDraft> {
  const sandbox = openReadOnlySandbox(options, await detectPackage(options));
  const config = await readAgentConfig(sandbox);
  const facts = await readFacts(revertProfileEdits(config));
  const available = facts.routes.map(({ providerKey, modelId }) => `${providerKey}/${modelId}`).join(', ');
  const hints = {
    ...facts.hints,
    ...(available && { modelId: `the config has no default model; it has ${available}` }),
  };
  const route = facts.routes.find(({ roles }) => roles.includes('default')) ?? { ...facts, roles: ['default'], hints };
  const draft = draftIdentity(config, route, {
    ...options,
    runtimeVersion: options.runtimeVersion ?? getRuntimeVersion(sandbox, facts),
  });
  const { inference } = draft.identity;
  const [url, modelId] = [inference.endpoint.url, inference.model.id];
  if (!options.probeServer || !url || !modelId) return draft;
  const apiKey = readApiKey(config, route.credential);
  const server = await options.probeServer(sandbox.catalog, { url, modelId, apiKey });
  return server ? { ...draft, identity: { ...draft.identity, inference: { ...inference, server } } } : draft;
}

/** Returns the Deployment that the config of each agent in `options.home` describes. */
export async function identifyAll(options: IdentifyOptions): Promise<DeploymentDraft[]> {
  const agents = await listAgents({ ...options, includeKeys: options.probeServer !== undefined });
  if (agents.length === 0) throw createNoAgentError();
  return Array.fromAsync(agents, async ({ packageId, error, routes: configuredRoutes }) => {
    const routes = await Array.fromAsync(configuredRoutes, (route) => addServingIdentity(route, options));
    const [first, ...others] = routes.flatMap(({ roles, identity, modelSettings }) =>
      identity ? [{ roles: [...roles], identity, modelSettings }] : [],
    );
    const skippedRoutes = routes.flatMap(({ roles, providerKey, modelId, reason }) =>
      reason ? [{ roles: [...roles], providerKey, modelId, reason }] : [],
    );
    const deployment: DeploymentV1 | null = first
      ? { apiVersion: 'modelfit/v1', kind: 'Deployment', routes: [first, ...others] }
      : null;
    return { packageId, deployment, skippedRoutes, error };
  });
}

/** A config may list hundreds of available models, so only a route in use is probed. */
async function addServingIdentity(route: DiscoveredRoute, options: IdentifyOptions): Promise<DiscoveredRoute> {
  const { identity, apiKey, roles } = route;
  if (!options.probeServer || !identity || roles.every((role) => role === 'available')) return route;
  const { endpoint, model } = identity.inference;
  const probed = { url: endpoint.url, modelId: model.id, apiKey };
  const server = await options.probeServer(getVerifiedCatalog(options.catalog), probed);
  return { ...route, identity: setServingIdentity(identity, server) };
}

/** Returns `options.packageId`, else the id of the one package whose agent has files in the home. */
export async function detectPackage(options: HomeOptions): Promise<string> {
  const detected = options.packageId ? [options.packageId] : await detectPackages(options);
  if (detected.length === 1) return detected[0] as string;
  throw new ModelfitError(
    'nothing-to-identify',
    `the home holds the files of ${detected.join(' and ')}; choose one with --package`,
  );
}

/**
 * Returns the ids of the packages whose agents have files in the home, and throws if there is none. An agent whose files
 * cannot be read is reported only if there is no other.
 */
export async function detectPackages(options: HomeOptions): Promise<string[]> {
  const packageIds = getVerifiedCatalog(options.catalog).listPackageIds();
  const results = await Promise.allSettled(
    packageIds.map(async (packageId) => hasAgentFiles(openReadOnlySandbox(options, packageId))),
  );
  const detected = packageIds.filter((_, index) => results[index]?.status === 'fulfilled' && results[index].value);
  if (detected.length > 0) return detected;
  throw results.find((result) => result.status === 'rejected')?.reason ?? createNoAgentError();
}

function createNoAgentError(): ModelfitError {
  return new ModelfitError('nothing-to-identify', 'the home holds the files of no known agent');
}
