import { basename } from 'node:path';
import { ModelfitError } from '../contract/errors.ts';
import type {
  AgentRuntimeOperationResultV1,
  ApplicationRecord,
  DeploymentPlan,
  OperationArtifact,
  RoutePlan,
} from '../contract/generated/types.ts';
import type { RouteInput } from '../contract/helper-request.ts';
import { type AgentConfig, createHelperView } from './agent-config.ts';
import { buildAgentProfileInput } from './agent-profiles.ts';
import { getPromptFile, readArtifact } from './artifacts.ts';
import { assertValidResults } from './contract-schemas.ts';
import { awaitInOrder, runHelper, runHelperBatch, validateEdits } from './helpers.ts';
import { getCalledUrl, getPlanContract, getPrimaryPlan, getRouteName } from './plan.ts';
import { isCoveredBy } from './reconcile/key-paths.ts';
import { mergeRouteEdits } from './reconcile/merge-routes.ts';
import type { DesiredEdits, ProposedEdit } from './reconcile/precedence.ts';
import type { RedactedView } from './reconcile/redaction.ts';

/** The combined results of a deployment's helpers. */
export interface Proposal extends DesiredEdits, Omit<ApplicationRecord, 'decisions'> {
  readonly notices: readonly string[];
}

export interface ProposalContext {
  readonly config: AgentConfig;
  readonly deployment: DeploymentPlan;
  /** The deployment that the files hold now. */
  readonly applied: DeploymentPlan | null;
  /** Directories to give to the helpers in place of each artifact's usual one, to check an existing deployment. */
  readonly artifactDirectories?: readonly string[];
}

/** The result of one helper call, with validated edits. */
interface LayerResult extends Pick<AgentRuntimeOperationResultV1, 'claims' | 'notices'> {
  readonly edits: readonly ProposedEdit[];
  readonly artifactFolders?: readonly string[];
  readonly promptFiles?: Record<string, string>;
}

/** Runs the helper of each layer for each route of the deployment, on the user's own config, and merges the edits. */
export async function collectProposal(context: ProposalContext): Promise<Proposal> {
  const { config, deployment } = context;
  const view = createHelperView(config, 'user');
  const layers = [
    runRouteHelper(context, view),
    runContractHelpers(context, view),
    runAgentProfileHelper(context, view),
  ];
  const results = (await awaitInOrder(layers)).flat();
  const listUnique = (select: (result: LayerResult) => readonly string[] | undefined): string[] => [
    ...new Set(results.flatMap((result) => select(result) ?? [])),
  ];
  const needsRestart = deployment.routes.some(
    ({ plan }) => getPlanContract(config.catalog, plan)?.restart === 'required',
  );
  return {
    edits: mergeRouteEdits(results.flatMap(({ edits }) => edits)),
    isAgentProfileExplicit: getPrimaryPlan(deployment)?.agentProfile?.source.endsWith('-explicit') ?? false,
    restart: needsRestart ? 'required' : 'not-required',
    claims: listUnique(({ claims }) => claims),
    notices: listUnique(({ notices }) => notices),
    artifactFolders: listUnique(({ artifactFolders }) => artifactFolders),
    promptFiles: results.find(({ promptFiles }) => promptFiles)?.promptFiles,
  };
}

/** Returns the edits of the route helper alone. */
export async function collectRouteEdits(context: ProposalContext): Promise<DesiredEdits> {
  const results = await runRouteHelper(context, createHelperView(context.config, 'user'));
  return { edits: mergeRouteEdits(results.flatMap(({ edits }) => edits)), isAgentProfileExplicit: false };
}

/** A route from the user's config is not written, but its profile may need the model to have an entry. */
async function runRouteHelper(
  { config, deployment, applied }: ProposalContext,
  view: RedactedView,
): Promise<LayerResult[]> {
  const { catalog, packageId, manifest } = config;
  const { helper, owns, roles: writableRoles } = manifest.route;
  const routes = deployment.routes.filter(
    ({ writtenRoles, plan }) => writtenRoles ?? (writableRoles && plan.optimization?.profile),
  );
  const variants = routes.map((route) => ({ identity: route.plan.identity, input: createRouteInput(route, applied) }));
  const [first] = variants;
  if (!first) return [];
  const request = { operation: 'route', ...first, routes: summarizeRoutes(deployment), ...view } as const;
  const results = await runHelperBatch({ catalog, packageId, helper, request }, variants);
  return matchResults(deployment, routes, results).map(({ name, result }) => ({
    ...result,
    edits: validateEdits(manifest, 'route', owns, result.edits).map((edit) => ({
      ...edit,
      route: name,
      source: 'the route',
    })),
  }));
}

function createRouteInput({ writtenRoles = [], plan }: RoutePlan, applied: DeploymentPlan | null): RouteInput {
  const appliedIdentity = getPrimaryPlan(applied)?.identity;
  return {
    roles: writtenRoles,
    hasProfile: !!plan.optimization?.profile,
    apiKeyEnv: plan.route.apiKeyEnv,
    modelSettings: plan.route.modelSettings,
    applied: appliedIdentity && {
      providerKey: appliedIdentity.inference.inSandbox.providerKey,
      modelId: appliedIdentity.inference.model.id,
      baseUrl: getCalledUrl(appliedIdentity),
    },
  };
}

async function runContractHelpers(context: ProposalContext, view: RedactedView): Promise<LayerResult[]> {
  const { config, deployment } = context;
  const { catalog, packageId, manifest } = config;
  const routesByContract = Map.groupBy(deployment.routes, ({ plan }) => getPlanContract(catalog, plan));
  const calls = [...routesByContract].map(async ([contract, routes]): Promise<LayerResult[]> => {
    const variants = routes.flatMap(({ plan: { identity, optimization } }) =>
      optimization?.profile
        ? [{ identity, input: catalog.getProfile(packageId, optimization.profile.id).document.spec.application.input }]
        : [],
    );
    const [first] = variants;
    if (!contract || !first) return [];
    const { id, version, helper, owns, safeguards = [] } = contract;
    const artifacts = readArtifacts(context, contract.artifacts);
    const request = {
      operation: 'optimize',
      ...first,
      contract: { id, version },
      routes: summarizeRoutes(deployment),
      ...view,
    } as const;
    const results = await runHelperBatch({ catalog, packageId, helper, request, artifacts }, variants);
    assertValidResults(config, contract, results);
    return matchResults(deployment, routes, results).map(({ name, route: { plan }, result }) => {
      const source = `profile ${plan.optimization?.profile?.id}${deployment.routes.length > 1 ? ` of route ${name}` : ''}`;
      const edits = validateEdits(manifest, 'optimization', owns, result.edits).map((edit): ProposedEdit => {
        const guard = safeguards.find(({ file, key }) => file === edit.file && isCoveredBy([key], edit.path));
        const isDeclared = !!guard && !!plan.optimization?.safeguards.includes(guard.id);
        return { ...edit, route: name, source, safeguard: guard && { ...guard, isDeclared } };
      });
      return { ...result, edits, artifactFolders: findReferencedDirectories(result, artifacts) };
    });
  });
  return (await awaitInOrder(calls)).flat();
}

/** An Agent Profile is selected for the default route. */
async function runAgentProfileHelper(context: ProposalContext, view: RedactedView): Promise<LayerResult[]> {
  const { config, deployment } = context;
  const { catalog, packageId, manifest } = config;
  const support = manifest.agentProfiles;
  const plan = deployment.routes.find(({ roles }) => roles.includes('default'))?.plan;
  if (!support || !plan) return [];
  const offeredPrompts = new Map<string, string>();
  const input = buildAgentProfileInput(catalog, plan.identity, plan.agentProfileOptions, (id) =>
    offeredPrompts.getOrInsert(id, getPromptFile(config, id)),
  );
  if (!input) return [];
  const artifacts = readArtifacts(context, support.artifacts);
  const request = { operation: 'agent-profile', identity: plan.identity, input, ...view } as const;
  const result = await runHelper({ catalog, packageId, helper: support.helper, request, artifacts });
  const source = `Agent Profile ${plan.agentProfile?.id}`;
  const edits = validateEdits(manifest, 'agent-profile', support.owns, result.edits).map((edit) => ({
    ...edit,
    source,
  }));
  const prompts = [...offeredPrompts].filter(([, file]) => isReferenced(result, file));
  const promptFiles = prompts.length > 0 ? Object.fromEntries(prompts) : undefined;
  return [{ ...result, edits, artifactFolders: findReferencedDirectories(result, artifacts), promptFiles }];
}

/** Pairs each of `routes` with its result, and throws the first refusal. It names the route if there are several. */
function matchResults(
  deployment: DeploymentPlan,
  routes: readonly RoutePlan[],
  results: readonly AgentRuntimeOperationResultV1[],
): { name: string; route: RoutePlan; result: AgentRuntimeOperationResultV1 }[] {
  return routes.map((route, index) => {
    const name = getRouteName(route.plan.identity);
    const result = results[index] as AgentRuntimeOperationResultV1;
    if (result.refusal === undefined) return { name, route, result };
    throw new ModelfitError(
      'helper-refused',
      `${deployment.routes.length > 1 ? `route ${name}: ` : ''}${result.refusal}`,
    );
  });
}

function summarizeRoutes({ routes }: DeploymentPlan): { roles: string[]; providerKey: string; modelId: string }[] {
  return routes.map(({ roles, plan: { identity } }) => ({
    roles,
    providerKey: identity.inference.inSandbox.providerKey,
    modelId: identity.inference.model.id,
  }));
}

function readArtifacts(
  { config, artifactDirectories = [] }: ProposalContext,
  names: readonly string[] = [],
): Record<string, OperationArtifact> {
  const entries = names.map((name) => {
    const { directory, files } = readArtifact(config, name);
    return [name, { directory: artifactDirectories.find((path) => basename(path) === name) ?? directory, files }];
  });
  return Object.fromEntries(entries);
}

function findReferencedDirectories(
  result: AgentRuntimeOperationResultV1,
  artifacts: Record<string, OperationArtifact>,
): string[] {
  return Object.values(artifacts).flatMap(({ directory }) => (isReferenced(result, directory) ? [directory] : []));
}

function isReferenced(result: AgentRuntimeOperationResultV1, path: string): boolean {
  return JSON.stringify(result).includes(JSON.stringify(path).slice(1, -1));
}
