import { findContract } from '../contract/contracts.ts';
import { type ErrorCode, ModelfitError } from '../contract/errors.ts';
import type {
  AgentProfileOptionsV1,
  AgentRuntimePackageV1,
  AgentRuntimeStartupPlanV1,
  ApplicationContract,
  DeploymentPlan,
  InferenceIdentityV1,
  ModelSettings,
  PlannedRoute,
  ReconstructionOperation,
  RefusedResolution,
  ResolutionV1,
  RouteAdapter,
} from '../contract/generated/types.ts';
import { containsSecret } from '../documents/secrets.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import type { Rematerialization } from '../resolver/select.ts';
import { isEqualWhenStored } from './state.ts';

type Plan = AgentRuntimeStartupPlanV1;
type AcceptedResolution = Exclude<ResolutionV1, RefusedResolution>;

/** Without `choices`, the recorded ones apply. So do the recorded `capabilities`, while the route stays the same. */
export interface PlanOptions extends RouteOptions, Readonly<AgentProfileOptionsV1> {
  readonly identity: InferenceIdentityV1;
  /** The envelope of a qualification authorization. The plan is then for evidence only. */
  readonly authorization?: unknown;
  /** Continues without a profile that applies to the route but that no supported entry admits, and past an expired no-profile entry. */
  readonly allowUnqualified?: boolean;
}

interface PlanRequest extends PlanOptions {
  readonly catalog: VerifiedCatalog;
  readonly now: Date;
  /** Returns the command that `profile-required` suggests, given the resolver's, which has a placeholder for the identity. */
  readonly getQualifyCommand?: (resolverCommand: string) => string;
}

export interface RevalidationRequest extends Pick<PlanRequest, 'catalog' | 'now' | 'authorization'> {
  readonly operation: Rematerialization['operation'];
}

/** Resolves `request.identity` to a new plan. Options that `request` omits default to those of the `prior` plan. */
export function createPlan(request: PlanRequest, prior: Plan | null): Plan {
  const { catalog, identity, now, authorization, allowUnqualified } = request;
  const agentProfileOptions = getAgentProfileOptions(request, prior);
  const resolved = getAcceptedResolution(
    identity,
    catalog.resolve(identity, { now, authorization, allowUnqualified, ...agentProfileOptions }),
  );
  const route = createPlannedRoute(request, identity, prior);
  if (!allowUnqualified) {
    assertNoMissingProfile(catalog, resolved, [], (resolverCommand) => {
      const command = resolverCommand.replace(
        /(?<=--api-key-env )\S+/,
        (placeholder) => route.apiKeyEnv ?? placeholder,
      );
      return request.getQualifyCommand?.(command) ?? command;
    });
    assertUpgradeQualified(catalog, resolved, identity, prior);
    assertNoProfileOnOtherVersions(catalog, resolved, identity, [], request.getQualifyCommand);
  }
  return {
    identity,
    route,
    agentProfileOptions,
    ...getSelection(resolved),
  };
}

/** Returns the `recorded` plan with the selection that the catalog allows now: the same, or its authorized replacement. */
export function revalidatePlan({ catalog, now, authorization, operation }: RevalidationRequest, recorded: Plan): Plan {
  if (recorded.evidenceOnly && authorization === undefined) {
    throw new ModelfitError('evidence-only', `the plan was made for qualification only, so it allows no ${operation}`);
  }
  const { supportEntryId: entryId, contract, profile } = recorded.optimization ?? {};
  const digests = { contractDigest: contract?.digest, contractInterfaceDigest: contract?.interfaceDigest };
  const rematerialize = entryId
    ? { operation, entryId, ...digests, contractSchemas: contract ?? undefined }
    : undefined;
  const resolved = getAcceptedResolution(
    recorded.identity,
    catalog.resolve(recorded.identity, {
      now,
      authorization,
      rematerialize,
      allowUnqualified: !entryId,
      ...recorded.agentProfileOptions,
    }),
  );
  assertNoMissingProfile(catalog, resolved, recorded.skippedProfiles);
  assertNoProfileOnOtherVersions(catalog, resolved, recorded.identity, recorded.skippedProfiles);
  const plan = { ...recorded, ...getSelection(resolved) };
  if (
    entryId &&
    plan.optimization?.supportEntryId === entryId &&
    !isEqualWhenStored(plan.optimization.profile, profile)
  ) {
    throw createRefusal(
      catalog,
      'selection-unavailable',
      `${entryId} no longer admits the recorded form of the profile`,
    );
  }
  return plan;
}

/** Throws `selection-unavailable` if the contract of a route of `deployment` does not allow `operation`. */
export function assertReconstructible(
  catalog: VerifiedCatalog,
  deployment: DeploymentPlan,
  operation: ReconstructionOperation,
): void {
  for (const { plan } of deployment.routes) {
    const contract = getPlanContract(catalog, plan);
    if (!contract?.reconstruction || contract.reconstruction.includes(operation)) continue;
    const message = `the contract ${contract.id} does not list ${operation} under reconstruction; \`apply\` makes a new selection`;
    throw createRefusal(catalog, 'selection-unavailable', message);
  }
}

/** Returns an error with `code` whose message ends with the catalog's remediation owner. */
export function createRefusal(catalog: VerifiedCatalog, code: ErrorCode, message: string): ModelfitError {
  return new ModelfitError(code, `${message}. Remediation owner: ${catalog.policy.remediationOwner}`);
}

/** Returns `resolution`, the result for `identity`. Throws if it is a refusal. */
function getAcceptedResolution(identity: InferenceIdentityV1, resolution: ResolutionV1): AcceptedResolution {
  if (resolution.outcome !== 'refused') return resolution;
  const { code, message, remediationOwner } = resolution;
  const remedy = describeRefusalRemedy(code, identity);
  throw new ModelfitError(code as ErrorCode, `${message}${remedy}. Remediation owner: ${remediationOwner}`);
}

function describeRefusalRemedy(code: string, identity: InferenceIdentityV1): string {
  if (code === 'selection-unavailable') return '; `apply` makes a new selection';
  if (code !== 'drifted') return '';
  const { packageId, runtimeVersion } = identity.agentRuntime;
  return `; run \`modelfit upgrade ${packageId}@${runtimeVersion}\` for a new version of the agent, else qualify the route again`;
}

function getAgentProfileOptions(
  { identity, choices, agent, capabilities }: PlanRequest,
  prior: Plan | null,
): AgentProfileOptionsV1 {
  const recorded = prior?.agentProfileOptions;
  const isSameRoute = isEqualWhenStored(identity?.inference, prior?.identity.inference);
  return {
    choices: choices ?? recorded?.choices,
    agent: agent ?? recorded?.agent,
    capabilities: capabilities ?? (isSameRoute ? recorded?.capabilities : undefined),
  };
}

function getSelection(
  resolved: AcceptedResolution,
): Pick<Plan, 'optimization' | 'skippedProfiles' | 'evidenceOnly' | 'agentProfile'> {
  const { agentProfile } = resolved;
  if (resolved.outcome === 'unqualified') {
    const skippedProfiles = resolved.applicableOnOtherVersions ?? resolved.applicable;
    return { optimization: null, skippedProfiles, evidenceOnly: false, agentProfile };
  }
  return { optimization: resolved.selection, skippedProfiles: [], evidenceOnly: resolved.evidenceOnly, agentProfile };
}

function assertNoMissingProfile(
  catalog: VerifiedCatalog,
  resolved: AcceptedResolution,
  waived: readonly string[],
  getQualifyCommand: (resolverCommand: string) => string = (command) => command,
): void {
  if (resolved.outcome !== 'unqualified') return;
  const missing = resolved.applicable.filter((id) => !waived.includes(id));
  if (missing.length === 0) return;
  throw createRefusal(
    catalog,
    'profile-required',
    `${missing.join(', ')} applies to this route, but no supported entry admits it here. ` +
      `Qualify it (${getQualifyCommand(resolved.qualifyCommand ?? '')}), or apply with --allow-unqualified to run without it`,
  );
}

/** A profile is assumed to be needed on every pinned version, until a no-profile entry shows that it is not. */
function assertNoProfileOnOtherVersions(
  catalog: VerifiedCatalog,
  resolved: AcceptedResolution,
  { agentRuntime: { packageId, runtimeVersion } }: InferenceIdentityV1,
  waived: readonly string[],
  getQualifyCommand: (resolverCommand: string) => string = (command) => command,
): void {
  if (resolved.outcome !== 'unqualified') return;
  const missing = (resolved.applicableOnOtherVersions ?? []).filter((id) => !waived.includes(id));
  if (missing.length === 0) return;
  throw createRefusal(
    catalog,
    'profile-required',
    `${missing.join(', ')} applies to this route on another version, and no entry covers it on ${runtimeVersion}. ` +
      `Run \`modelfit upgrade ${packageId}@${runtimeVersion}\`, qualify the route (${getQualifyCommand(resolved.qualifyCommand ?? '')}), ` +
      'or apply with --allow-unqualified to run without it',
  );
}

function assertUpgradeQualified(
  catalog: VerifiedCatalog,
  resolved: AcceptedResolution,
  identity: InferenceIdentityV1,
  prior: Plan | null,
): void {
  if (resolved.outcome !== 'unqualified' || !prior?.optimization?.supportEntryId) return;
  const { runtimeVersion } = identity.agentRuntime;
  if (runtimeVersion === prior.identity.agentRuntime.runtimeVersion) return;
  if (!isEqualWhenStored(identity.inference, prior.identity.inference)) return;
  throw createRefusal(
    catalog,
    'upgrade-unqualified',
    `no supported entry covers this route on version ${runtimeVersion}. Qualify it, or pass --allow-unqualified`,
  );
}

interface RouteOptions {
  /** The name of the variable in which the agent finds its key. Default: the recorded one, on the same origin. */
  readonly apiKeyEnv?: string;
  /** Settings to write for the model, in the form that `listAgents` returns. */
  readonly modelSettings?: ModelSettings;
  /** Default: the recorded adapter, else `config`. */
  readonly route?: RouteAdapter;
  /** The OpenShell gateway. Default: the recorded one, else OpenShell's own default. */
  readonly gateway?: string;
  /** Its OPENSHELL_WORKSPACE names the gateway's workspace. Default: the recorded one, else `default`. */
  readonly environment?: Readonly<Record<string, string | undefined>>;
}

const VARIABLE_NAME = /^[A-Z_][A-Z0-9_]{0,127}$/;
const GATEWAY_NAME = /^\w[\w.-]{0,127}$/;

function createPlannedRoute(
  options: RouteOptions,
  identity: InferenceIdentityV1,
  prior: AgentRuntimeStartupPlanV1 | null,
): PlannedRoute {
  const { modelSettings } = options;
  const adapter = options.route ?? prior?.route.adapter ?? 'config';
  const gateway = options.gateway ?? (adapter === 'openshell' ? prior?.route.gateway : undefined);
  // The recorded variable is kept for another model of the same provider and origin, and never for another origin.
  const apiKeyEnv =
    options.apiKeyEnv ?? (prior && hasSameOrigin(prior.identity, identity) ? prior.route.apiKeyEnv : undefined);
  if (apiKeyEnv !== undefined && (!VARIABLE_NAME.test(apiKeyEnv) || containsSecret(apiKeyEnv))) {
    throw new ModelfitError('usage', '--api-key-env takes the name of a variable, such as API_KEY, and never the key');
  }
  if (gateway !== undefined && (adapter !== 'openshell' || !GATEWAY_NAME.test(gateway))) {
    throw new ModelfitError('usage', '--gateway takes the name of a gateway, and goes with --route openshell');
  }
  const { environment = process.env } = options;
  const workspace = adapter === 'openshell' && (environment.OPENSHELL_WORKSPACE || prior?.route.workspace || 'default');
  if (workspace && !GATEWAY_NAME.test(workspace)) {
    throw new ModelfitError('usage', `OPENSHELL_WORKSPACE must be a name that matches ${GATEWAY_NAME}`);
  }
  return {
    adapter,
    ...(gateway && { gateway }),
    ...(workspace && { workspace }),
    ...(apiKeyEnv && { apiKeyEnv }),
    ...(modelSettings && { modelSettings }),
  };
}

/** Whether two identities have the same provider key and origin, so that they may share a key. */
export function hasSameOrigin(left: InferenceIdentityV1, right: InferenceIdentityV1): boolean {
  const isSameProvider = left.inference.inSandbox.providerKey === right.inference.inSandbox.providerKey;
  return isSameProvider && new URL(getCalledUrl(left)).origin === new URL(getCalledUrl(right)).origin;
}

/** Returns the `spec` of the manifest of `packageId`. Throws `unknown-package` if `catalog` has no such package. */
export function getManifest(catalog: VerifiedCatalog, packageId: string): AgentRuntimePackageV1['spec'] {
  const bundlePackage = catalog.findPackage(packageId);
  if (!bundlePackage) throw new ModelfitError('unknown-package', `the bundle has no package ${packageId}`);
  return bundlePackage.manifest.spec;
}

/** Returns the contract of the plan's profile, or undefined if `plan` has no profile. */
export function getPlanContract(
  catalog: VerifiedCatalog,
  plan: AgentRuntimeStartupPlanV1,
): ApplicationContract | undefined {
  const { contracts } = getManifest(catalog, plan.identity.agentRuntime.packageId);
  return findContract(contracts, plan.optimization?.contract);
}

/** Returns the plan of the first route of `deployment`, which is the default route if there is one. */
export function getPrimaryPlan(deployment: DeploymentPlan | null): AgentRuntimeStartupPlanV1 | null {
  return deployment?.routes[0]?.plan ?? null;
}

/** Returns PROVIDER/MODEL, which is unique among the routes of one agent. */
export function getRouteName({ inference }: InferenceIdentityV1): string {
  return `${inference.inSandbox.providerKey}/${inference.model.id}`;
}

/** Returns the URL that the agent calls, which behind a gateway is not the endpoint's. */
export function getCalledUrl({ inference }: InferenceIdentityV1): string {
  return inference.inSandbox.baseUrl ?? inference.endpoint.url;
}

/** Whether two plans have the same support entry and profile. Their receipts may differ. */
export function hasSameSelection(
  { optimization: left }: AgentRuntimeStartupPlanV1,
  { optimization: right }: AgentRuntimeStartupPlanV1,
): boolean {
  return left?.supportEntryId === right?.supportEntryId && left?.profile?.digest === right?.profile?.digest;
}
