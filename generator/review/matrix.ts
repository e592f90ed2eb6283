import type {
  AcceptanceCriteriaV1,
  AgentRuntimeOptimizationProfileV1,
  EvaluatedContext,
  ServerDefinitionV1,
  ServingIdentity,
} from '../../runtime/contract/generated/types.ts';
import { formatServingIdentity } from '../../runtime/contract/identity.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { compareText, quoteShellArgument } from '../../runtime/util/text.ts';
import { getContext, getContextKey } from '../compile/summaries.ts';
import { describeInput } from '../diagnose/remedies.ts';
import { type ContextTotals, type EvidenceKind, getEvidenceKind, sumTrials } from './evidence.ts';
import type { Admission, SupportStatus } from './inventory.ts';
import { describeRoute, getSupportStatus, listAdmissions, listRecords } from './inventory.ts';
import { listServerRuns, readServerDefinitions, type ServerRun } from './server-runs.ts';

/** The data that the report page embeds and displays. */
export interface SupportMatrix {
  readonly agents: readonly { readonly id: string; readonly name: string }[];
  readonly rows: readonly MatrixRow[];
  /** Keyed by `packageId/profileId`, so that a profile's text is embedded once however many cells refer to it. */
  readonly profiles: Readonly<Record<string, ProfileDescription>>;
}

export interface ProfileDescription {
  readonly objective: string;
  readonly removalCondition: string;
  readonly settings: readonly string[];
}

/** One model on one server. */
export interface MatrixRow {
  readonly model: string;
  readonly server: string;
  /** The name of the server's configuration. */
  readonly configuration?: string | undefined;
  readonly items: readonly MatrixItem[];
}

export interface Failure {
  readonly reason: string;
  /** The error text of the server, or of the replay script. */
  readonly message?: string | undefined;
}

/** An admitted context, a result of `modelfit matrix`, or a profile that has no entry for a model that it selects. */
export interface MatrixItem {
  readonly agentId: string;
  /** `works`: the agent needs no profile. `unfixed`: it fails, and no setting fixes that. */
  readonly status: SupportStatus | 'unqualified' | 'works' | 'unfixed';
  readonly failures: readonly Failure[];
  readonly variants?: readonly string[];
  readonly profileId?: string;
  /** The settings that fixed the failures, for an item without a profile. */
  readonly settings?: readonly string[];
  readonly triedSettings?: readonly string[];
  readonly command?: string;
  readonly evidence?: EvidenceKind;
  readonly totals?: ContextTotals;
  readonly receiptId?: string;
  readonly observedAt?: string;
  readonly validity?: string;
  readonly limitations?: string;
  readonly route?: string;
}

/** Rows are sorted by `rank` first, so that those from real servers precede replay and untested ones. */
interface RowHeading extends Omit<MatrixRow, 'items'> {
  readonly rank: number;
}

interface RowItem {
  readonly heading: RowHeading;
  readonly item: MatrixItem;
}

/** The records that the items are built from. */
interface MatrixSources {
  readonly catalog: VerifiedCatalog;
  readonly now: Date;
  readonly serverDefinitions: ReadonlyMap<string, ServerDefinitionV1>;
  readonly criteriaByDigest: ReadonlyMap<string, AcceptanceCriteriaV1>;
}

const REPLAY_HEADING = { rank: 1, server: 'Replay endpoint' };
const UNTESTED_HEADING = { rank: 2, server: 'Not run on any server' };
const STATUS_BY_OUTCOME = { works: 'works', fixed: 'unqualified', unfixed: 'unfixed' } as const;

/** Builds the matrix of models, servers and agents for `catalog`, with each context's status at the time `now`. */
export function buildSupportMatrix(catalog: VerifiedCatalog, now: Date): SupportMatrix {
  const paths = catalog.listPaths();
  const profiles = listRecords(paths, 'profiles').map(
    ({ packageId, id }) => catalog.getProfile(packageId, id).document,
  );
  const criteria = listRecords(paths, 'acceptance').map(({ packageId, id }) =>
    catalog.getAcceptanceCriteria(packageId, id),
  );
  const sources: MatrixSources = {
    catalog,
    now,
    serverDefinitions: readServerDefinitions(catalog),
    criteriaByDigest: new Map(criteria.map(({ digest, document }) => [digest, document])),
  };
  const admissions = listAdmissions(catalog);
  return {
    agents: catalog
      .listPackageIds()
      .sort(compareText)
      .map((id) => ({ id, name: catalog.findPackage(id)?.manifest.metadata.displayName ?? id })),
    rows: groupIntoRows([...listTestedItems(sources, admissions), ...listUntestedItems(profiles, admissions)]),
    profiles: Object.fromEntries(
      profiles.map(({ metadata, spec: { agentRuntime, objective, application } }) => [
        `${agentRuntime.packageId}/${metadata.id}`,
        {
          objective: objective.observedInvalidState,
          removalCondition: objective.removalCondition,
          settings: describeInput(application.input),
        },
      ]),
    ),
  };
}

function groupIntoRows(rowItems: readonly RowItem[]): MatrixRow[] {
  const getSortKey = ({ heading: { rank, server, model, configuration } }: RowItem): string =>
    [rank, server.toLowerCase(), server, model, configuration].join('\0');
  return [...Map.groupBy(rowItems, getSortKey)]
    .sort(([left], [right]) => compareText(left, right))
    .map(([, group]) => {
      const { rank: _, ...heading } = (group[0] as RowItem).heading;
      return { ...heading, items: group.map(({ item }) => item) };
    });
}

/** A fixed run and the context that was admitted for it make one item, since only the run has the server's text. */
function listTestedItems(sources: MatrixSources, admissions: readonly Admission[]): RowItem[] {
  const getKey = (agent: Pick<ServerRun, 'packageId' | 'runtimeVersion'>, server: ServingIdentity): string =>
    `${agent.packageId}@${agent.runtimeVersion} ${formatServingIdentity(server)}`;
  const runs = listServerRuns(sources.catalog);
  const fixedRuns = new Map(
    runs.filter(({ outcome }) => outcome === 'fixed').map((run) => [getKey(run, run.server), run]),
  );
  const unmatchedRuns = new Set(runs);
  const admitted = admissions.map((admission): RowItem => {
    const { agentRuntime, inference } = admission.identity;
    const rowItem = createAdmittedItem(sources, admission);
    const run =
      admission.entry.spec.profile && inference.server && fixedRuns.get(getKey(agentRuntime, inference.server));
    if (!run) return rowItem;
    unmatchedRuns.delete(run);
    return { ...rowItem, item: { ...rowItem.item, failures: run.failures, variants: run.variants } };
  });
  return [...admitted, ...[...unmatchedRuns].map((run) => createRunItem(sources, run))];
}

function createAdmittedItem(sources: MatrixSources, admission: Admission): RowItem {
  const { catalog, now, criteriaByDigest } = sources;
  const { identity, entry, receipt } = admission;
  const { packageId, profile, limitations } = entry.spec;
  const { server, model, operatorProviderId } = identity.inference;
  const { endpoint, observedAt, validUntil, contexts, acceptance } = catalog.getReceipt(packageId, receipt.id).document
    .spec;
  const computeKey = (each: Pick<Admission, 'identity'>): string =>
    getContextKey(getContext(each.identity, catalog.policy));
  const contextKey = computeKey(admission);
  const context = contexts.find(
    (each) => each.identity.inference.model.id === model.id && computeKey(each) === contextKey,
  );
  const status = getSupportStatus(catalog, admission, now);
  const evidence = getEvidenceKind(endpoint);
  const routeHeading = evidence === 'replay' ? REPLAY_HEADING : { rank: 0, server: operatorProviderId };
  return {
    heading: server ? createServerHeading(sources, server, model.id) : { ...routeHeading, model: model.id },
    item: {
      agentId: packageId,
      status: status === 'supported' && !profile ? 'works' : status,
      failures: profile && context ? listBaselineFailures(context, criteriaByDigest.get(acceptance.digest)) : [],
      ...(profile && { profileId: profile.id, command: formatFixCommand(packageId) }),
      evidence,
      totals: context && sumTrials(context),
      receiptId: receipt.id,
      observedAt,
      validity: validUntil ? `until ${validUntil}` : 'until the entry is retired',
      limitations: limitations?.map(({ description }) => description).join('; '),
      route: describeRoute(identity),
    },
  };
}

/** A receipt has no text of the server, so the error messages come from the replay script of `criteria`. */
function listBaselineFailures({ scenarios }: EvaluatedContext, criteria: AcceptanceCriteriaV1 | undefined): Failure[] {
  const reasons = new Set(scenarios.flatMap(({ before }) => (before?.failed ? (before.reasons ?? []) : [])));
  const messages = new Set(criteria?.spec.replay?.script.rules?.flatMap(({ message }) => message ?? []));
  return [
    ...[...reasons].map((reason) => ({ reason })),
    ...[...messages].map((message) => ({ reason: 'the replay script answers with this error', message })),
  ];
}

function createRunItem(sources: MatrixSources, run: ServerRun): RowItem {
  const { packageId, runtimeVersion, server, outcome, failures, variants, settings, triedSettings, observedAt } = run;
  const configurations = sources.serverDefinitions.get(server.id)?.spec.configurations;
  const model = configurations?.find(({ id }) => id === run.configurationId)?.model ?? run.configurationId;
  return {
    heading: createServerHeading(sources, server, model),
    item: {
      agentId: packageId,
      status: STATUS_BY_OUTCOME[outcome],
      failures,
      variants,
      settings,
      triedSettings,
      ...(outcome === 'fixed' && { command: formatFixCommand(packageId) }),
      evidence: 'scripted-replies',
      observedAt,
      route: `${formatServingIdentity(server)} (runtime ${runtimeVersion})`,
    },
  };
}

function createServerHeading({ serverDefinitions }: MatrixSources, server: ServingIdentity, model: string): RowHeading {
  const definition = serverDefinitions.get(server.id);
  return {
    rank: 0,
    model,
    server: `${definition?.metadata.displayName ?? server.id} ${server.version}`,
    configuration: definition?.spec.configurations.find((each) => each.model === model)?.displayName,
  };
}

/** Lists an item for each model or serving identity that one of `profiles` selects, and that has no admission of it. */
function listUntestedItems(
  profiles: readonly AgentRuntimeOptimizationProfileV1[],
  admissions: readonly Admission[],
): RowItem[] {
  const admittedKeys = new Set(
    admissions.flatMap(({ entry: { spec }, identity: { inference } }) =>
      [inference.model.id, inference.server && formatServingIdentity(inference.server)].map(
        (subject) => `${spec.packageId} ${spec.profile?.id} ${subject}`,
      ),
    ),
  );
  return profiles.flatMap(({ metadata: { id: profileId }, spec: { agentRuntime, selection } }) => {
    const { packageId: agentId } = agentRuntime;
    return (selection.modelIds ?? selection.servers ?? [])
      .filter((subject) => !admittedKeys.has(`${agentId} ${profileId} ${subject}`))
      .map((model): RowItem => {
        const command = formatFixCommand(agentId);
        const item: MatrixItem = { agentId, status: 'unqualified', failures: [], profileId, command };
        return { heading: { ...UNTESTED_HEADING, model }, item };
      });
  });
}

/** The command names no model, because a reader with the same error may use another model or alias. */
function formatFixCommand(packageId: string): string {
  return `modelfit fix --package ${quoteShellArgument(packageId)}`;
}
