import { join } from 'node:path';
import { findContract } from '../../runtime/contract/contracts.ts';
import type {
  BundlePackageV1,
  EndpointKind,
  EvaluatedContext,
  ModelSettings,
  QualificationMethod,
  QualificationReceiptV1,
  QualifiedHelpers,
  SuppliedProvenanceField,
  TrialCounts,
} from '../../runtime/contract/generated/types.ts';
import { selectAgentProfile } from '../../runtime/resolver/agent-profile.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { replaceFile } from '../../runtime/util/atomic-write.ts';
import { formatTimestamp } from '../../runtime/util/timestamp.ts';
import { getAgentProfileHelperDigest, getRouteHelperDigest } from '../compile/helper-changes.ts';
import { computeEditsDigests, type QualifiedContexts } from '../compile/helper-edits.ts';
import { computeRecordDigest, formatCompactJsonFile, toCanonicalJson } from '../util/json.ts';
import { getReplayCriteria } from './identities.ts';
import { type SuppliedProvenance, VARIABLE_NAME_PATTERN } from './options.ts';
import { getSubjectId, type Target } from './subjects.ts';
import type { ReplySource } from './trial-environment.ts';
import type { Usage } from './usage.ts';
import type { ObservedCause } from './verdict.ts';

const DAY_MS = 86_400_000;
const NOT_APPLICABLE = 'not-applicable';

/** Increment the version whenever the prompt or the pass condition of a scenario changes. */
const SCENARIO_SUITE = 'modelfit-scenarios/1';

/** The results of all trials of one target, and the method that produced them. */
export interface TargetRun {
  readonly commit: string | undefined;
  readonly endpointKind: EndpointKind;
  readonly replies: ReplySource;
  readonly modelSettings?: ModelSettings;
  readonly startedAt: number;
  readonly validDays: number;
  readonly method: QualificationMethod;
  readonly provenance: SuppliedProvenance;
  readonly contexts: readonly EvaluatedContext[];
  readonly causes: readonly ObservedCause[];
  readonly usage: Usage;
}

/** Returns the receipt that binds the results in `run` to the sources of `target`, whose helpers `catalog` has. */
export async function createReceipt(
  catalog: VerifiedCatalog,
  target: Target,
  run: TargetRun,
): Promise<QualificationReceiptV1> {
  const { packageId, profile, acceptance, record, apiKeyEnv } = target;
  const { endpointKind: kind, replies, modelSettings = {}, startedAt, method } = run;
  const supplied = Object.keys(run.provenance).sort() as SuppliedProvenanceField[];
  const application = profile?.spec.application;
  const contract =
    application && findContract(record.contracts, { id: application.contractId, version: application.contractVersion });
  const settingsField = Object.keys(modelSettings).length > 0 ? { modelSettings } : {};
  const identities = run.contexts.map(({ identity }) => identity);
  const spec: QualificationReceiptV1['spec'] = {
    packageId,
    profile: profile && { id: profile.id, digest: profile.digest },
    contract: contract
      ? {
          id: contract.id,
          version: contract.version,
          digest: contract.digest,
          interfaceDigest: contract.interfaceDigest,
          inputSchemaDigest: contract.inputSchemaDigest,
        }
      : null,
    helpers: await describeHelpers(catalog, record, { identities, application, ...settingsField }),
    acceptance: { ref: acceptance.ref, digest: acceptance.digest },
    observedAt: formatTimestamp(startedAt),
    ...(kind === 'hosted' && { validUntil: formatTimestamp(startedAt + run.validDays * DAY_MS) }),
    endpoint: {
      kind,
      proxied: true,
      ...(kind === 'replay' ? { scriptDigest: computeRecordDigest(getReplayCriteria(target).script) } : { replies }),
      ...(kind !== 'replay' && apiKeyEnv && VARIABLE_NAME_PATTERN.test(apiKeyEnv) && { apiKeyEnv }),
    },
    ...settingsField,
    provenance: {
      commit: run.commit ?? NOT_APPLICABLE,
      packageRelease: record.manifest.metadata.release,
      image: NOT_APPLICABLE,
      sandboxRelease: NOT_APPLICABLE,
      computeDriver: NOT_APPLICABLE,
      platform: `${process.platform}-${process.arch}`,
      scenarioSuite: SCENARIO_SUITE,
      ...run.provenance,
      ...(supplied.length > 0 && { supplied }),
    },
    method,
    contexts: [...run.contexts],
  };
  // The id contains a digest of the content, so that two runs never write the same file, even on different branches.
  const id = `${truncateIdPrefix(getSubjectId(target))}.${kind}-${computeRecordDigest(spec).slice(-8)}`;
  return { apiVersion: 'modelfit/v1', kind: 'QualificationReceipt', metadata: { id }, spec };
}

/** A run makes no choice of Agent Profile, so each context has the one that the bindings in `catalog` give it. */
async function describeHelpers(
  catalog: VerifiedCatalog,
  record: BundlePackageV1,
  contexts: QualifiedContexts,
): Promise<QualifiedHelpers> {
  const selections = contexts.identities.map(
    (identity) => selectAgentProfile({ records: catalog, identity, package: record }, {}) ?? null,
  );
  const [editsDigest] = await computeEditsDigests({ catalog, record }, [
    { ...contexts, agentProfileSelections: selections },
  ]);
  const agentProfiles = { helperDigest: getAgentProfileHelperDigest(record), selections };
  return {
    routeDigest: getRouteHelperDigest(record),
    editsDigest: editsDigest as string,
    ...(selections.some((selection) => selection?.applies) && { agentProfiles }),
  };
}

/** Truncates `id` so that it stays within the maximum id length after a suffix is appended. */
export function truncateIdPrefix(id: string): string {
  return id.slice(0, 96).replace(/[._-]$/, '');
}

/** Returns a no-profile receipt for the contexts of `run` that also passed without the profile, if there are any. */
export async function createBaselineReceipt(
  catalog: VerifiedCatalog,
  target: Target,
  run: TargetRun,
): Promise<QualificationReceiptV1 | undefined> {
  const contexts = run.contexts
    .filter(({ removalConditionMet }) => removalConditionMet)
    .map(
      ({ removalConditionMet: _, scenarios, traffic, ...context }): EvaluatedContext => ({
        ...context,
        verdict: 'pass',
        scenarios: scenarios.map(({ before, after, ...scenario }) => ({ ...scenario, after: before ?? after })),
        ...(traffic?.before && { traffic: { after: traffic.before } }),
      }),
    );
  return contexts.length > 0 ? createReceipt(catalog, { ...target, profile: null }, { ...run, contexts }) : undefined;
}

/** Writes `receipt`, and the criteria of its target if they are unsaved. Returns its path relative to `root`. */
export function saveReceipt(root: string, { directory, acceptance }: Target, receipt: QualificationReceiptV1): string {
  const saveFile = (path: string, text: string): string => {
    const file = `${directory}/optimizations/${path}`;
    replaceFile(join(root, file), text, { displayPath: file });
    return file;
  };
  if (acceptance.unsavedText) saveFile(acceptance.ref, acceptance.unsavedText);
  return saveFile(`qualifications/${receipt.metadata.id}.json`, formatCompactJsonFile(receipt));
}

/** Describes each verdict or outcome that differs in `rerun`. Times, request counts and provenance are ignored. */
export function compareReceipts(recorded: QualificationReceiptV1, rerun: QualificationReceiptV1): string[] {
  const recordedByIdentity = new Map(
    recorded.spec.contexts.map((context) => [toCanonicalJson(context.identity), context]),
  );
  return rerun.spec.contexts.flatMap((context) => {
    const model = context.identity.inference.model.id;
    const [expected, actual] = [
      summarizeOutcomes(recordedByIdentity.get(toCanonicalJson(context.identity))),
      summarizeOutcomes(context),
    ];
    return [...new Set([...expected.keys(), ...actual.keys()])]
      .filter((name) => expected.get(name) !== actual.get(name))
      .map(
        (name) =>
          `${model}, ${name}: expected ${expected.get(name) ?? 'nothing'}, got ${actual.get(name) ?? 'nothing'}`,
      );
  });
}

function summarizeOutcomes(context: EvaluatedContext | undefined): Map<string, string> {
  if (!context) return new Map();
  return new Map([
    ['verdict', context.verdict],
    ...context.scenarios.flatMap(({ id, before, after }): [string, string][] => [
      [`${id} before`, describeOutcomeKinds(before)],
      [`${id} after`, describeOutcomeKinds(after)],
    ]),
  ]);
}

/** Names the outcomes that occurred. A script is deterministic, so their counts are not compared. */
function describeOutcomeKinds(counts: TrialCounts | undefined): string {
  return (['passed', 'failed', 'unavailable'] as const).filter((kind) => counts?.[kind]).join(' and ') || 'no trial';
}
