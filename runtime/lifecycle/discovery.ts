import { ModelfitError } from '../contract/errors.ts';
import isDeploymentFacts from '../contract/generated/guards/deployment-facts.js';
import isIdentity from '../contract/generated/guards/identity.js';
import type {
  CredentialSource,
  DeploymentFactsV1,
  DeploymentPlan,
  InferenceIdentityV1,
  ModelSettings,
  RouteFacts,
  RoutePlan,
  ServingIdentity,
} from '../contract/generated/types.ts';
import { normalizeEndpoint, setServingIdentity } from '../contract/identity.ts';
import { describeSchemaViolation } from '../contract/validator.ts';
import { isSafeToEcho } from '../documents/secrets.ts';
import { getVerifiedCatalog } from '../resolver/catalog.ts';
import { getDataAt } from '../util/data.ts';
import {
  type AgentConfig,
  createAgentContext,
  createHelperView,
  getRecordedFiles,
  listDocuments,
  readAgentConfig,
  revertProfileEdits,
} from './agent-config.ts';
import { queryHelper } from './helpers.ts';
import { readHomeFile } from './home.ts';
import { findInstalledAgent, type InstalledAgent } from './installed-agent.ts';
import { locateFiles } from './locate.ts';
import { getCalledUrl, getPrimaryPlan, getRouteName } from './plan.ts';
import { isEmptyContainer } from './reconcile/key-paths.ts';
import { REDACTED } from './reconcile/redaction.ts';
import { openReadOnlySandbox, type Sandbox, type SandboxOptions } from './sandbox.ts';
import { toStoredForm } from './state.ts';

/** The operator provider of a URL that the catalog does not list. */
const DEFAULT_PROVIDER_ID = 'compatible-endpoint';

export interface DiscoveryOptions {
  /** Default: the installed agent's version, else the one that its files record. */
  readonly runtimeVersion?: string;
  /** The operator provider of the default route. Default: the one that the catalog has for its URL. */
  readonly operatorProviderId?: string;
}

export interface ListAgentsOptions
  extends DiscoveryOptions,
    Pick<SandboxOptions, 'catalog' | 'home' | 'environment' | 'packageId'> {
  /** Sets `apiKey` on each route whose key is in a variable or a file, and is not for a gateway. */
  readonly includeKeys?: boolean;
}

export interface DiscoveredAgent {
  readonly packageId: string;
  readonly installed?: InstalledAgent;
  readonly runtimeVersion?: string;
  readonly routes: readonly DiscoveredRoute[];
  /** Why the agent's config cannot be read. `routes` is then empty. */
  readonly error?: { readonly code: string; readonly message: string };
}

/** One model that a config uses. It has either an `identity` or a `reason`. */
export interface DiscoveredRoute {
  readonly roles: readonly string[];
  readonly providerKey?: string;
  readonly modelId?: string;
  readonly identity?: InferenceIdentityV1;
  readonly reason?: string;
  readonly credential?: CredentialSource;
  /** The user's own settings, without those of a profile. */
  readonly modelSettings?: ModelSettings;
  /** The profile that modelfit applied to the route, if the config still has its keys. */
  readonly appliedProfileId?: string;
  readonly apiKey?: string;
}

/** An identity in which each value that could not be determined is null. */
export interface IdentityDraft {
  readonly identity: {
    readonly agentRuntime: object;
    readonly inference: {
      readonly model: { readonly id: string | null };
      readonly endpoint: { readonly url: string | null };
      readonly server?: ServingIdentity;
    };
  };
  readonly unknown: readonly { readonly field: string; readonly hint: string }[];
}

/** Lists the agents that have files in `options.home`, each with the routes that its config uses. It writes nothing. */
export async function listAgents(options: ListAgentsOptions): Promise<DiscoveredAgent[]> {
  const packageIds = options.packageId ? [options.packageId] : getVerifiedCatalog(options.catalog).listPackageIds();
  const agents = await Promise.all(
    packageIds.map((packageId) => discoverAgent(openReadOnlySandbox(options, packageId), options)),
  );
  return agents.filter((agent) => agent !== undefined);
}

/** Whether the sandbox's agent has a file in the home. Other programs use dotenv files too, so those do not count. */
export async function hasAgentFiles(sandbox: Sandbox): Promise<boolean> {
  const agent = createAgentContext(sandbox);
  const { layout, inputs } = await locateFiles(agent, getRecordedFiles(agent, sandbox.state).layout.variables);
  return Object.values({ ...layout.files, ...inputs })
    .filter(({ format }) => format !== 'dotenv' && format !== 'presence')
    .some(({ path }) => readHomeFile(sandbox.home, path));
}

/** Runs the package's `identify` operation on the current content of `config`. The result always has `routes`. */
export async function readFacts(config: AgentConfig): Promise<DeploymentFactsV1 & { routes: RouteFacts[] }> {
  const { catalog, packageId, manifest } = config;
  const request = { operation: 'identify', input: {}, ...createHelperView(config, 'current') } as const;
  const facts = await queryHelper({ catalog, packageId, helper: manifest.route.helper, request }, isDeploymentFacts);
  const { routes, runtimeVersion: _, ...defaultRoute } = facts;
  return { ...facts, routes: routes ?? (defaultRoute.modelId ? [{ roles: ['default'], ...defaultRoute }] : []) };
}

/** Drafts the identity of `route`. It guesses no value. */
export function draftIdentity(config: AgentConfig, route: RouteFacts, options: DiscoveryOptions): IdentityDraft {
  const { catalog, packageId, manifest } = config;
  const { hints = {}, unsupportedApi, familyId, parameterCount, capabilities } = route;
  const unknown: IdentityDraft['unknown'][number][] = [];
  const readField = (field: string, value: string | undefined, hint: string): string | null => {
    if (isPrintable(value)) return value;
    unknown.push({ field, hint });
    return null;
  };
  const versionHint = `the agent's version (--runtime-version); this catalog pins ${manifest.runtime.versions.join(', ')}`;
  const providerKeyHint = hints.providerKey ?? "a name for the agent's provider block";
  const apiHint = unsupportedApi ? `unsupported API: ${unsupportedApi}` : (hints.api ?? 'the API family');
  const endpoint = normalizeEndpoint(route.baseUrl ?? '');
  const fixedProviderId = Object.entries(catalog.policy.fixedEndpoints).find(([, url]) => url === endpoint)?.[0];
  const namedProviderId = route.roles.includes('default') ? options.operatorProviderId : undefined;

  const runtimeVersion = readField('agentRuntime.runtimeVersion', options.runtimeVersion, versionHint);
  const inference = {
    operatorProviderId: namedProviderId ?? fixedProviderId ?? DEFAULT_PROVIDER_ID,
    inSandbox: { providerKey: readField('inference.inSandbox.providerKey', route.providerKey, providerKeyHint) },
    model: {
      id: readField('inference.model.id', route.modelId, hints.modelId ?? "the model's id at the endpoint"),
      familyId,
      parameters: parameterCount && { count: parameterCount, source: 'name' },
      capabilities,
    },
    api: readField('inference.api', unsupportedApi ? undefined : route.api, apiHint),
    endpoint: {
      url: readField(
        'inference.endpoint.url',
        endpoint && route.baseUrl,
        hints.baseUrl ?? 'the base URL, without credentials or a query',
      ),
    },
  };
  return { identity: toStoredForm({ agentRuntime: { packageId, runtimeVersion }, inference }), unknown };
}

/**
 * Returns `route` with its identity, or with the reason why it has none. A route that modelfit wrote keeps its identity
 * from `recordedRoutes`, which may state more than a config can, such as a gateway or a serving preset.
 */
export function describeRoute(
  config: AgentConfig,
  route: RouteFacts,
  options: DiscoveryOptions,
  recordedRoutes?: ReadonlyMap<string, RoutePlan>,
): DiscoveredRoute {
  const { roles, credential, modelSettings } = route;
  const [providerKey, modelId] = [route.providerKey, route.modelId].map((name) =>
    isPrintable(name) ? name : undefined,
  );
  const described = { roles, providerKey, modelId, credential, modelSettings };
  if (route.unsupportedApi) return { ...described, reason: `unsupported API: ${route.unsupportedApi}` };
  const { identity, unknown } = draftIdentity(config, route, options);
  if (unknown.length > 0) {
    return { ...described, reason: unknown.map(({ field, hint }) => `${field} is unknown: ${hint}`).join('; ') };
  }
  if (!isIdentity(identity)) return { ...described, reason: describeSchemaViolation('identity', isIdentity) };
  const recorded = recordedRoutes?.get(getRouteName(identity));
  if (!recorded?.writtenRoles || !hasSameEndpoint(route, recorded.plan.identity))
    return { ...described, identity: setServingIdentity(identity, getRecordedServer(route, recorded)) };
  return { ...described, identity: { ...recorded.plan.identity, agentRuntime: identity.agentRuntime } };
}

/** Returns the serving identity of `recorded` for as long as `route` calls the endpoint at which it was read. */
export function getRecordedServer(route: RouteFacts, recorded: RoutePlan | undefined): ServingIdentity | undefined {
  const identity = recorded?.plan.identity;
  return identity && hasSameEndpoint(route, identity) ? identity.inference.server : undefined;
}

/** Returns the routes of `deployment` by `getRouteName`. */
export function indexRoutes(deployment: DeploymentPlan | null): Map<string, RoutePlan> {
  return new Map(deployment?.routes.map((route) => [getRouteName(route.plan.identity), route]));
}

/** Whether the agent calls `route` with the API and the URL of `identity`. */
export function hasSameEndpoint({ api, baseUrl = '' }: RouteFacts, identity: InferenceIdentityV1): boolean {
  const normalizeUrl = (url: string): string | undefined => URL.parse(url)?.href.replace(/\/$/, '');
  return api === identity.inference.api && normalizeUrl(baseUrl) === normalizeUrl(getCalledUrl(identity));
}

/** Whether the agent calls the origin of the endpoint of `identity`. Otherwise its key is for a gateway only. */
export function callsEndpointOrigin(identity: InferenceIdentityV1): boolean {
  return new URL(getCalledUrl(identity)).origin === new URL(identity.inference.endpoint.url).origin;
}

/** Returns the installed agent's version, else that of the recorded plan, else the one that its files record. */
export function getRuntimeVersion(sandbox: Sandbox, facts: DeploymentFactsV1): string | undefined {
  const { manifest, environment } = createAgentContext(sandbox);
  const recordedVersion = getPrimaryPlan(sandbox.state.deployment)?.identity.agentRuntime.runtimeVersion;
  return findInstalledAgent(manifest.runtime, environment)?.version ?? recordedVersion ?? facts.runtimeVersion;
}

async function discoverAgent(sandbox: Sandbox, options: ListAgentsOptions): Promise<DiscoveredAgent | undefined> {
  const { packageId, manifest, environment } = createAgentContext(sandbox);
  const installed = findInstalledAgent(manifest.runtime, environment);
  try {
    if (!(await hasAgentFiles(sandbox))) return undefined;
    const config = await readAgentConfig(sandbox);
    const facts = await readFacts(revertProfileEdits(config));
    const runtimeVersion = options.runtimeVersion ?? getRuntimeVersion(sandbox, facts);
    const recordedRoutes = indexRoutes(sandbox.state.deployment);
    const appliedProfileIds = getAppliedProfileIds(config, recordedRoutes);
    const routes = facts.routes.map((route) => {
      const described = describeRoute(config, route, { ...options, runtimeVersion }, recordedRoutes);
      const includesKey = options.includeKeys && (!described.identity || callsEndpointOrigin(described.identity));
      return {
        ...described,
        appliedProfileId: appliedProfileIds.get(`${route.providerKey}/${route.modelId}`),
        ...(includesKey && { apiKey: readApiKey(config, route.credential) }),
      };
    });
    return { packageId, installed, runtimeVersion, routes };
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    return { packageId, installed, routes: [], error: { code: error.code, message: error.message } };
  }
}

/** Returns the profile id of each of `recordedRoutes` whose profile keys are intact, by route name. */
function getAppliedProfileIds(
  { files }: AgentConfig,
  recordedRoutes: ReadonlyMap<string, RoutePlan>,
): Map<string, string | undefined> {
  const changedKeys = files
    .flatMap(({ recorded, intact }) => [...new Set(recorded).difference(new Set(intact))])
    .filter(({ layer, value }) => layer === 'optimization' && !isEmptyContainer(value));
  // A key of a version 1 state names no route.
  const changedRoutes = new Set(changedKeys.map(({ route }) => route));
  const intactRoutes = [...recordedRoutes].filter(
    ([name]) => !changedRoutes.has(name) && !changedRoutes.has(undefined),
  );
  return new Map(intactRoutes.map(([name, { plan }]) => [name, plan.optimization?.profile?.id]));
}

/** Returns the key that `credential` names, if it is in a variable or in a file of `config`. */
export function readApiKey(config: AgentConfig, credential: CredentialSource | undefined): string | undefined {
  if (credential?.kind === 'variable') return config.environment[credential.name]?.trim();
  if (credential?.kind !== 'file') return undefined;
  const document = listDocuments(config, 'current').find(({ name }) => name === credential.file);
  const value = getDataAt(document?.data, credential.path);
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : undefined;
}

function isPrintable(value: string | undefined): value is string {
  return !!value && !value.includes(REDACTED) && isSafeToEcho(value);
}
