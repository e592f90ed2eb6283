import type {
  AcceptanceCriteriaV1,
  AgentRuntimeOptimizationProfileV1,
  CatalogPolicy,
  ContextPins,
  InferenceIdentityV1,
  ProfileSelector,
  QualificationReceiptV1,
  RecordReference,
  SupportEntryV1,
  Verdict,
} from '../../runtime/contract/generated/types.ts';
import { buildRouteKey, getContextPins, normalizeEndpoint, toServerContext } from '../../runtime/contract/identity.ts';
import type { Diagnostic } from '../../runtime/documents/diagnostics.ts';

/** Linking and indexing read only summaries, so a build does not keep the documents in memory. */
export interface RecordSummary extends RecordReference {
  readonly file: string;
  readonly draft?: true;
}

export interface ProfileSummary
  extends RecordSummary,
    Omit<AgentRuntimeOptimizationProfileV1['spec']['application'], 'input'> {
  readonly runtimeVersions: string[];
  readonly selection: ProfileSelector;
  readonly acceptanceRef: string;
}

export interface AcceptanceSummary extends RecordSummary {
  readonly ref: string;
  readonly domains: readonly string[];
}

/** The route key and the pins of an identity. */
export interface RouteContext {
  readonly route: string;
  readonly pins: ContextPins;
}

export interface ReceiptSummary
  extends RecordSummary,
    Pick<QualificationReceiptV1['spec'], 'profile' | 'contract' | 'helpers' | 'acceptance' | 'validUntil'> {
  readonly endpointKind: QualificationReceiptV1['spec']['endpoint']['kind'];
  /** A real endpoint judged the requests, and the agent received scripted replies. */
  readonly scriptedReplies?: true;
  /** The verdict of each context, by `getContextKey`. */
  readonly verdicts: Readonly<Record<string, Verdict>>;
}

export interface EntryContext extends RouteContext {
  readonly identity: InferenceIdentityV1;
  readonly receipt: RecordReference;
  readonly apiKeyEnv?: string;
}

export interface EntrySummary extends RecordSummary, Omit<SupportEntryV1['spec'], 'packageId' | 'contexts'> {
  readonly contexts: readonly EntryContext[];
}

export interface SummaryByDirectory {
  readonly profiles: ProfileSummary;
  readonly acceptance: AcceptanceSummary;
  readonly receipts: ReceiptSummary;
  readonly support: EntrySummary;
}

/** The result of compiling one record file. */
export interface CompiledRecord {
  /** For an invalid file, the id that it appears to have, so that references to it are not reported too. */
  readonly id: string;
  /** Absent if the document does not match its schema. */
  readonly summary?: RecordSummary;
  readonly diagnostics?: readonly Diagnostic[];
  /** The record in the bundle. Absent in a cached result, and without `keepTexts` if there is a `fileDigest`. */
  readonly text?: string | undefined;
  /** The SHA-256 of the record's file, in hex. A receipt has no file of its own. */
  readonly fileDigest?: string;
}

/** The type of the document that a `Summary` describes. */
export type DocumentOf<Summary extends RecordSummary> = Summary extends ProfileSummary
  ? AgentRuntimeOptimizationProfileV1
  : Summary extends AcceptanceSummary
    ? AcceptanceCriteriaV1
    : Summary extends ReceiptSummary
      ? QualificationReceiptV1
      : Summary extends EntrySummary
        ? SupportEntryV1
        : unknown;

/** Returns the route key and the pins of a context with `contextIdentity` under `policy`. */
export function getContext(contextIdentity: InferenceIdentityV1, policy: CatalogPolicy): RouteContext {
  const identity = toServerContext(contextIdentity) ?? contextIdentity;
  const endpoint = normalizeEndpoint(identity.inference.endpoint.url) ?? '';
  return { route: buildRouteKey(identity, endpoint, policy), pins: getContextPins(identity, endpoint) };
}

/** Returns a key that is equal for contexts that a receipt cannot distinguish. Pins always have the same order. */
export function getContextKey({ route, pins }: RouteContext): string {
  return `${route} ${Object.entries(pins).join(' ')}`;
}
