// Binds a receipt to the edits that its helpers propose, so that it outlives a change that only affects their text.
import { getArtifactPath } from '../../runtime/contract/bundle-paths.ts';
import { findContract } from '../../runtime/contract/contracts.ts';
import type {
  AgentProfileInputV1,
  AgentProfileSelectionV1,
  AgentRuntimeOptimizationProfileV1,
  BundlePackageV1,
  ConfigEdit,
  InferenceIdentityV1,
  ModelSettings,
  OperationArtifact,
  RouteSummary,
} from '../../runtime/contract/generated/types.ts';
import type { RouteInput } from '../../runtime/contract/helper-request.ts';
import { type HelperCall, runHelperBatch } from '../../runtime/lifecycle/helpers.ts';
import { computeRecordDigest } from '../util/json.ts';

/** The part of a receipt that determines the requests to the helpers. */
export interface QualifiedContexts {
  readonly identities: readonly InferenceIdentityV1[];
  /** The profile's application, or undefined without a profile. */
  readonly application: AgentRuntimeOptimizationProfileV1['spec']['application'] | undefined;
  readonly modelSettings?: ModelSettings | undefined;
  /** The Agent Profile that each of `identities` had, if any had one. */
  readonly agentProfileSelections?: readonly (AgentProfileSelectionV1 | null)[] | undefined;
}

/** A package's record, and the bundle that has its helpers and artifacts. */
export interface PackageCode extends Pick<HelperCall, 'catalog'> {
  readonly record: BundlePackageV1;
}

/** The result of one helper for one context. */
export type HelperOutcome = readonly ConfigEdit[] | 'refused';

interface HelperVariant {
  readonly identity: InferenceIdentityV1;
  readonly routes?: readonly RouteSummary[];
  readonly input: object;
}

/** Keeps one helper process far below its timeout and its output limit. */
const MAX_VARIANTS_PER_PROCESS = 250;

// Every stored digest depends on these values and on the shape of the requests below.
const ROLES = ['default'];
const API_KEY_VARIABLE = 'MODELFIT_API_KEY';
const ARTIFACTS_DIRECTORY = '/artifacts';
const PROMPT_FILE = '/prompt.md';

/** Returns, for each of `subjects`, the digest of its result from `proposeEdits`. */
export async function computeEditsDigests(
  code: PackageCode,
  subjects: readonly QualifiedContexts[],
): Promise<string[]> {
  return (await proposeEdits(code, subjects)).map(computeRecordDigest);
}

/**
 * Returns, for each of `subjects`, the edits that the helpers of its route, its contract and its Agent Profiles propose
 * for an empty home. The helpers run isolated, as in `apply`. Throws `helper-failed` if one of them fails.
 */
export async function proposeEdits(
  code: PackageCode,
  subjects: readonly QualifiedContexts[],
): Promise<HelperOutcome[][]> {
  const { route, contracts, agentProfiles } = code.record.manifest.spec;
  const routeVariants = subjects.map(({ identities, application, modelSettings }) => {
    const input: RouteInput = { roles: ROLES, hasProfile: !!application, apiKeyEnv: API_KEY_VARIABLE, modelSettings };
    return createVariants(identities, input);
  });
  const contractEdits = contracts.map((contract) => {
    const variants = subjects.map(({ identities, application }) =>
      application && findContract([contract], { id: application.contractId, version: application.contractVersion })
        ? createVariants(identities, application.input)
        : [],
    );
    const request = { operation: 'optimize', contract: { id: contract.id, version: contract.version } };
    return collectEdits(code, contract, request, variants);
  });
  const layers = await Promise.all([
    collectEdits(code, route, { operation: 'route' }, routeVariants),
    ...contractEdits,
    agentProfiles
      ? collectEdits(code, agentProfiles, { operation: 'agent-profile' }, subjects.map(createAgentProfileVariants))
      : [],
  ]);
  return subjects.map((_, index) => layers.flatMap((layer) => layer[index] ?? []));
}

function createVariants(identities: readonly InferenceIdentityV1[], input: object): HelperVariant[] {
  return identities.map((identity) => {
    const { inSandbox, model } = identity.inference;
    return { identity, routes: [{ roles: ROLES, providerKey: inSandbox.providerKey, modelId: model.id }], input };
  });
}

/** A receipt has no prompt text, so the prompt's digest stands in for it. */
function createAgentProfileVariants({ identities, agentProfileSelections }: QualifiedContexts): HelperVariant[] {
  return identities.flatMap((identity, index) => {
    const profile = agentProfileSelections?.[index];
    if (!profile) return [];
    const prompt = profile.promptDigest ? { text: profile.promptDigest, file: PROMPT_FILE } : undefined;
    const scope = { profile, chosen: false, prompt };
    const input: AgentProfileInputV1 = { selected: scope, defaults: scope, agents: {} };
    return { identity, input };
  });
}

/** Calls `helper` for every variant, and returns its edits or its refusals in the groups of `variantGroups`. */
async function collectEdits(
  code: PackageCode,
  { helper, artifacts = [] }: { readonly helper: string; readonly artifacts?: readonly string[] },
  request: object,
  variantGroups: readonly (readonly HelperVariant[])[],
): Promise<HelperOutcome[][]> {
  const { metadata, spec } = code.record.manifest;
  const variants = variantGroups.flat();
  const outcomes: HelperOutcome[] = [];
  for (let offset = 0; offset < variants.length; offset += MAX_VARIANTS_PER_PROCESS) {
    const call: HelperCall = {
      catalog: code.catalog,
      packageId: metadata.id,
      helper,
      // Each variant supplies the remaining fields.
      request: { ...request, documents: {}, ...(spec.environment && { environment: {} }) } as HelperCall['request'],
      artifacts: Object.fromEntries(artifacts.map((name) => [name, readArtifact(code, name)])),
    };
    const results = await runHelperBatch(call, variants.slice(offset, offset + MAX_VARIANTS_PER_PROCESS));
    outcomes.push(...results.map(({ edits, refusal }): HelperOutcome => (refusal === undefined ? edits : 'refused')));
  }
  const outcomeIterator = outcomes.values();
  return variantGroups.map((group) => group.map(() => outcomeIterator.next().value as HelperOutcome));
}

function readArtifact({ catalog, record }: PackageCode, name: string): OperationArtifact {
  const bundleDirectory = getArtifactPath(record.manifest.metadata.id, name);
  const paths = record.artifacts[name]?.files ?? [];
  return {
    directory: `${ARTIFACTS_DIRECTORY}/${name}`,
    files: Object.fromEntries(paths.map((path) => [path, catalog.readBytes(`${bundleDirectory}/${path}`).toString()])),
  };
}
