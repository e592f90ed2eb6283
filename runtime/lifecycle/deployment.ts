import { ModelfitError } from '../contract/errors.ts';
import type {
  AgentRuntimeStartupPlanV1,
  DeploymentPlan,
  DeploymentV1,
  InferenceIdentityV1,
  RoutePlan,
  ServingIdentity,
  SkippedRoute,
} from '../contract/generated/types.ts';
import { setServingIdentity } from '../contract/identity.ts';
import { quoteShellArgument } from '../util/text.ts';
import { applyOutcomes, revertProfileEdits } from './agent-config.ts';
import { listDocumentRoutes, type RequestedRoute } from './deployment-document.ts';
import {
  type DiscoveredRoute,
  describeRoute,
  getRecordedServer,
  getRuntimeVersion,
  indexRoutes,
  readFacts,
} from './discovery.ts';
import {
  createPlan,
  getPrimaryPlan,
  getRouteName,
  hasSameOrigin,
  type PlanOptions,
  type RevalidationRequest,
  revalidatePlan,
} from './plan.ts';
import type { ProjectionSource } from './projection.ts';
import { collectRouteEdits } from './proposal.ts';
import { reconcileFiles } from './reconcile/reconcile.ts';
import type { Sandbox } from './sandbox.ts';
import { isEqualWhenStored } from './state.ts';

/** With neither `identity` nor `deployment`, the routes are those of the agent's config, and none is written. */
export interface DeploymentOptions extends Omit<PlanOptions, 'identity'> {
  /** The default route to write. The config's other routes are kept, and get their profiles too. */
  readonly identity?: InferenceIdentityV1;
  /** The file that `identity` was read from, for the command that a refusal suggests. */
  readonly identityFile?: string;
  /** The routes to write, each with its roles. */
  readonly deployment?: DeploymentV1;
  /** The agent's version, if there is no document. Default: that of the installed agent. */
  readonly runtimeVersion?: string;
  /** Serving identities that replace the recorded ones, by PROVIDER/MODEL. An undefined value removes the recorded one. */
  readonly servers?: ReadonlyMap<string, ServingIdentity | undefined>;
}

type IdentifiedRoute = DiscoveredRoute & { readonly identity: InferenceIdentityV1 };

/** How to complete a deployment with the routes that the config has besides the `written` ones. */
interface CompletionRequest extends Pick<DeploymentOptions, 'servers'> {
  readonly recordedRoutes: ReadonlyMap<string, RoutePlan>;
  readonly written: readonly RoutePlan[];
  readonly runtimeVersion?: string;
  planRoute(route: IdentifiedRoute): AgentRuntimeStartupPlanV1;
}

/** A route that these refuse has no single model to which a profile could apply. */
const SKIPPED_CODES: readonly string[] = ['model-router', 'invalid-identity'];

/** Resolves each route that `options` gives, and each other route of the config in `source`. */
export async function createDeploymentPlan(
  sandbox: Sandbox,
  source: ProjectionSource,
  options: DeploymentOptions,
): Promise<DeploymentPlan> {
  const { catalog, now, environment, state } = sandbox;
  const { allowUnqualified, choices, agent, capabilities } = options;
  const recordedRoutes = indexRoutes(state.deployment);
  const primaryPlan = getPrimaryPlan(state.deployment);
  const getPriorPlan = (identity: InferenceIdentityV1, roles: readonly string[]): AgentRuntimeStartupPlanV1 | null =>
    roles.includes('default') ? primaryPlan : (recordedRoutes.get(getRouteName(identity))?.plan ?? null);

  const insertIdentityFile = (command: string): string =>
    command.replace(/(?<=--identity )\S+/, (placeholder) => quoteShellArgument(options.identityFile ?? placeholder));
  // `fix` reads the config, which does not have the routes of a document yet.
  const fixPrecondition = options.deployment ? 'apply with --allow-unqualified, then run ' : '';

  const requested = await listRequestedRoutes(sandbox, source, options);
  const written = requested.map(({ roles, writtenRoles = roles, identity, apiKeyEnv, modelSettings }): RoutePlan => {
    const routeOptions = roles.includes('default')
      ? options
      : { allowUnqualified: allowUnqualified || !isInUse({ roles }) };
    const request = {
      ...routeOptions,
      catalog,
      now,
      environment,
      identity,
      apiKeyEnv,
      modelSettings,
      getQualifyCommand: options.identity
        ? insertIdentityFile
        : () => `${fixPrecondition}${formatFixCommand(sandbox, identity)}`,
    };
    const planRoute = (): AgentRuntimeStartupPlanV1 => createPlan(request, getPriorPlan(identity, roles));
    return {
      roles,
      writtenRoles,
      plan: options.identity ? planRoute() : withRouteName({ roles, identity }, planRoute),
    };
  });
  return completeDeployment(sandbox, source, {
    written,
    recordedRoutes,
    servers: options.servers,
    runtimeVersion: options.runtimeVersion,
    planRoute({ identity, roles }) {
      const agentProfileOptions = roles.includes('default') && { choices, agent, capabilities };
      const request = {
        catalog,
        now,
        identity,
        ...agentProfileOptions,
        getQualifyCommand: () => formatFixCommand(sandbox, identity),
        allowUnqualified: allowUnqualified || !isInUse({ roles }),
      };
      return { ...createPlan(request, getPriorPlan(identity, roles)), route: { adapter: 'config' } };
    },
  });
}

/**
 * Returns the `recorded` deployment as the catalog allows it now. The routes that modelfit wrote are kept. The others are
 * those of the config in `source`: a recorded one keeps its selection, and a new one is resolved.
 */
export function renewDeploymentPlan(
  sandbox: Sandbox,
  source: ProjectionSource,
  recorded: DeploymentPlan,
  operation: RevalidationRequest['operation'],
): Promise<DeploymentPlan> {
  const { catalog, now } = sandbox;
  const recordedRoutes = indexRoutes(recorded);
  const primaryPlan = getPrimaryPlan(recorded);
  const written = recorded.routes.filter(({ writtenRoles }) => writtenRoles);
  return completeDeployment(sandbox, source, {
    written: written.map((route) => revalidateRoute({ catalog, now, operation }, recorded, route)),
    recordedRoutes,
    runtimeVersion: primaryPlan?.identity.agentRuntime.runtimeVersion,
    planRoute({ identity, roles }) {
      const route = recordedRoutes.get(getRouteName(identity));
      const isUnchanged =
        route && getUsage(route) === getUsage({ roles }) && isEqualWhenStored(route.plan.identity, identity);
      if (isUnchanged && isInUse(route)) return revalidatePlan({ catalog, now, operation }, route.plan);
      const request = {
        catalog,
        now,
        identity,
        allowUnqualified: !isInUse({ roles }),
        getQualifyCommand: () => formatFixCommand(sandbox, identity),
      };
      return { ...createPlan(request, roles.includes('default') ? primaryPlan : null), route: { adapter: 'config' } };
    },
  });
}

/** Returns `route` of `deployment` with the selection that the catalog allows now, or throws. See `revalidatePlan`. */
export function revalidateRoute(request: RevalidationRequest, deployment: DeploymentPlan, route: RoutePlan): RoutePlan {
  const { roles, plan } = route;
  if (!isInUse(route) && !plan.optimization?.profile) return route;
  const revalidate = (): AgentRuntimeStartupPlanV1 => revalidatePlan(request, plan);
  return {
    ...route,
    plan: deployment.routes.length > 1 ? withRouteName({ roles, identity: plan.identity }, revalidate) : revalidate(),
  };
}

/** Classifies a route by its roles. A change of class is drift, and a change of roles within one is not. */
export function getUsage({ roles }: { readonly roles: readonly string[] }): 'default' | 'used' | 'available' {
  if (roles.includes('default')) return 'default';
  return roles.some((role) => role !== 'available') ? 'used' : 'available';
}

/** A route of a config has no identity file to pass to `qualify`, but `fix` finds the route by itself. */
function formatFixCommand({ home, packageId }: Sandbox, { inference }: InferenceIdentityV1): string {
  const args = ['--home', home.directory, '--package', packageId, '--model', inference.model.id];
  return `modelfit fix ${args.map(quoteShellArgument).join(' ')}`;
}

/** A route that is merely available gets its profile if that is qualified, and never blocks the others. */
function isInUse(route: { readonly roles: readonly string[] }): boolean {
  return getUsage(route) !== 'available';
}

async function listRequestedRoutes(
  sandbox: Sandbox,
  source: ProjectionSource,
  options: DeploymentOptions,
): Promise<RequestedRoute[]> {
  const { identity, deployment, apiKeyEnv, modelSettings } = options;
  if (identity) return [{ roles: ['default'], identity, apiKeyEnv, modelSettings }];
  if (!deployment) return listPreviouslyWrittenRoutes(sandbox, source, options);
  return listDocumentRoutes(source.config, deployment, apiKeyEnv);
}

/**
 * Without a document, the route keys of an earlier `apply` must stay as they are. So each route of the current config that
 * depends on them is written again, with the roles that it has now.
 */
async function listPreviouslyWrittenRoutes(
  sandbox: Sandbox,
  { config, applied }: ProjectionSource,
  options: DeploymentOptions,
): Promise<RequestedRoute[]> {
  const written = applied?.routes.filter(({ writtenRoles }) => writtenRoles) ?? [];
  if (written.length === 0) return [];
  const facts = await readFacts(revertProfileEdits(config));
  const runtimeVersion = options.runtimeVersion ?? getRuntimeVersion(sandbox, facts);
  const recordedRoutes = indexRoutes(applied);
  const allWrittenRoles = new Set(written.flatMap((route) => route.writtenRoles ?? []));
  const writtenByProvider = new Map(
    written.map((route) => [route.plan.identity.inference.inSandbox.providerKey, route]),
  );
  return facts.routes.flatMap((route) => {
    const { identity, providerKey = '' } = describeRoute(config, route, { runtimeVersion }, recordedRoutes);
    const providerPlan = writtenByProvider.get(providerKey)?.plan;
    if (!identity || !providerPlan) return [];
    const recorded = recordedRoutes.get(getRouteName(identity));
    const writtenRoles = route.roles.filter((role) => allWrittenRoles.has(role));
    if (!recorded?.writtenRoles && writtenRoles.length === 0) return [];
    const apiKeyEnv = hasSameOrigin(providerPlan.identity, identity) ? providerPlan.route.apiKeyEnv : undefined;
    return [
      {
        roles: route.roles,
        writtenRoles,
        identity: selectServer(identity, identity.inference.server, options),
        apiKeyEnv,
        modelSettings: recorded?.plan.route.modelSettings,
      },
    ];
  });
}

/** Lists the config's routes as they will be once the written ones are in it, and plans those that are not written. */
async function completeDeployment(
  sandbox: Sandbox,
  { merged, applied }: ProjectionSource,
  request: CompletionRequest,
): Promise<DeploymentPlan> {
  const { written } = request;
  const [first] = written;
  if (first && (first.plan.evidenceOnly || !merged.manifest.route.roles)) return { routes: [...written] };

  const routeEdits = await collectRouteEdits({ config: merged, deployment: { routes: [...written] }, applied });
  const config = applyOutcomes(merged, reconcileFiles(routeEdits, merged.files));
  const facts = await readFacts(config);
  const runtimeVersion =
    first?.plan.identity.agentRuntime.runtimeVersion ?? request.runtimeVersion ?? getRuntimeVersion(sandbox, facts);
  const writtenRoutes = indexRoutes({ routes: [...written] });
  // A route without a written role stays in the deployment only while the config lists it.
  const routes = new Map(writtenRoutes.entries().filter(([, { writtenRoles }]) => writtenRoles?.length));
  const skippedRoutes: SkippedRoute[] = [];
  for (const routeFacts of facts.routes) {
    const { roles } = routeFacts;
    const name = `${routeFacts.providerKey}/${routeFacts.modelId}`;
    const writtenRoute = writtenRoutes.get(name);
    const route = describeRoute(config, routeFacts, { runtimeVersion });
    const recordedServer = getRecordedServer(routeFacts, request.recordedRoutes.get(name));
    const identity = route.identity && selectServer(route.identity, recordedServer, request);
    const planned = writtenRoute?.plan ?? tryPlanRoute(request, { ...route, identity });
    if (typeof planned !== 'string') routes.set(name, { ...writtenRoute, roles, plan: planned });
    else skippedRoutes.push({ roles, providerKey: route.providerKey, modelId: route.modelId, reason: planned });
  }
  const isDefault = (route: RoutePlan): number => Number(getUsage(route) === 'default');
  return { routes: [...routes.values()].sort((left, right) => isDefault(right) - isDefault(left)), skippedRoutes };
}

/** Returns `identity` with the serving identity that `servers` gives its route, else with `recordedServer`. */
function selectServer(
  identity: InferenceIdentityV1,
  recordedServer: ServingIdentity | undefined,
  { servers }: Pick<DeploymentOptions, 'servers'>,
): InferenceIdentityV1 {
  const name = getRouteName(identity);
  return setServingIdentity(identity, servers?.has(name) ? servers.get(name) : recordedServer);
}

/** Returns the plan of `route`, or the reason why it is left alone. */
function tryPlanRoute(request: CompletionRequest, route: DiscoveredRoute): AgentRuntimeStartupPlanV1 | string {
  const { identity, roles, reason = '' } = route;
  if (!identity) return reason;
  try {
    return withRouteName({ identity, roles }, () => request.planRoute({ ...route, identity }));
  } catch (error) {
    if (error instanceof ModelfitError && (SKIPPED_CODES.includes(error.code) || !isInUse(route)))
      return (error.cause as Error).message;
    throw error;
  }
}

/** Runs `work`, and names `route` in the message of a `ModelfitError` that it throws. */
function withRouteName<Result>(
  { identity, roles }: Pick<IdentifiedRoute, 'identity' | 'roles'>,
  work: () => Result,
): Result {
  try {
    return work();
  } catch (cause) {
    if (!(cause instanceof ModelfitError)) throw cause;
    throw new ModelfitError(cause.code, `route ${getRouteName(identity)} (${describeRoles(roles)}): ${cause.message}`, {
      cause,
    });
  }
}

/** Lists the first few of `roles`, of which a large config has thousands. */
export function describeRoles(roles: readonly string[]): string {
  const maxRoleCount = 4;
  return [
    ...roles.slice(0, maxRoleCount),
    ...(roles.length > maxRoleCount ? [`${roles.length - maxRoleCount} more`] : []),
  ].join(', ');
}
