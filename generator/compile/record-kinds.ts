import type { RecordDirectory } from '../../runtime/contract/bundle-paths.ts';
import type {
  AcceptanceCriteriaV1,
  AgentRuntimeOptimizationProfileV1,
  QualificationReceiptV1,
  SupportEntryV1,
} from '../../runtime/contract/generated/types.ts';
import validateAcceptance from '../../runtime/contract/generated/validators/acceptance-criteria.js';
import validateProfile from '../../runtime/contract/generated/validators/optimization-profile.js';
import validateReceipt from '../../runtime/contract/generated/validators/qualification-receipt.js';
import validateEntry from '../../runtime/contract/generated/validators/support-entry.js';
import { normalizeEndpoint } from '../../runtime/contract/identity.ts';
import type { Validator } from '../../runtime/contract/validator.ts';
import { formatTimestamp, parseTimestamp } from '../../runtime/util/timestamp.ts';
import type { RecordSource } from './layout.ts';
import { checkContractInput } from './rules/contract-input.ts';
import { checkInputIsDeclarative } from './rules/declarative-input.ts';
import { checkSelectorsAreExact } from './rules/exact-selectors.ts';
import { checkPackageIds, checkProfilePackageId } from './rules/own-package.ts';
import { checkReceiptClaims } from './rules/receipt-claims.ts';
import { checkReplayPatterns } from './rules/replay-patterns.ts';
import { checkRetirementFields } from './rules/retirement-fields.ts';
import { checkContextRoutes, checkProfileRoutes } from './rules/routes.ts';
import type { RecordRule, RecordScope } from './rules/rule.ts';
import { checkSelectorScope } from './rules/selector-scope.ts';
import { checkEntryTimestamps, checkReceiptTimestamps } from './rules/timestamps.ts';
import type { AcceptanceSummary, EntrySummary, ProfileSummary, ReceiptSummary, RecordSummary } from './summaries.ts';
import { getContext, getContextKey } from './summaries.ts';

/** The part that the documents of all record kinds have in common. */
export interface RecordDocument {
  readonly metadata: { readonly id: string };
}

/** How one kind of record is validated, normalized and summarized. */
interface RecordKind<Document, Summary extends RecordSummary> {
  readonly validate: Validator<Document>;
  /** Rules that also run on an invalid document, so that a schema error does not hide their diagnostics. */
  readonly preValidationRules?: readonly RecordRule<unknown>[];
  readonly rules: readonly RecordRule<Document>[];
  /** Rewrites values that have several spellings, before the digest is taken. */
  normalize?(document: Document): void;
  summarize(document: Document, source: RecordSource, scope: RecordScope): Omit<Summary, keyof RecordSummary>;
}

const PROFILE_KIND: RecordKind<AgentRuntimeOptimizationProfileV1, ProfileSummary> = {
  validate: validateProfile,
  preValidationRules: [checkInputIsDeclarative, checkContractInput],
  rules: [checkProfilePackageId, checkSelectorScope, checkSelectorsAreExact, checkProfileRoutes],
  summarize: ({ spec: { agentRuntime, selection, application, objective } }) => ({
    runtimeVersions: agentRuntime.runtimeVersions,
    selection: selection.endpointUrls
      ? {
          ...selection,
          endpointUrls: [...new Set(selection.endpointUrls.map((url) => normalizeEndpoint(url) ?? url))],
        }
      : selection,
    contractId: application.contractId,
    contractVersion: application.contractVersion,
    acceptanceRef: objective.acceptanceCriteriaRef,
  }),
};

const ACCEPTANCE_KIND: RecordKind<AcceptanceCriteriaV1, AcceptanceSummary> = {
  validate: validateAcceptance,
  rules: [checkReplayPatterns],
  summarize: ({ spec }, { ref }) => ({ ref, domains: (spec.tasks ?? []).map(({ domain }) => domain) }),
};

const RECEIPT_KIND: RecordKind<QualificationReceiptV1, ReceiptSummary> = {
  validate: validateReceipt,
  rules: [checkPackageIds, checkContextRoutes, checkReceiptTimestamps, checkReceiptClaims],
  /** Rewrites values that have several spellings. It runs before the digest is computed. */
  normalize({ spec }): void {
    spec.observedAt = normalizeTimestamp(spec.observedAt);
    spec.validUntil &&= normalizeTimestamp(spec.validUntil);
  },
  summarize: (
    { spec: { profile, contract, helpers, acceptance, validUntil, endpoint, contexts } },
    _source,
    { policy },
  ) => ({
    profile,
    contract,
    ...(helpers && { helpers }),
    acceptance,
    ...(validUntil && { validUntil }),
    endpointKind: endpoint.kind,
    ...(endpoint.replies === 'script' && { scriptedReplies: true as const }),
    verdicts: Object.fromEntries(
      contexts.map(({ identity, verdict }) => [getContextKey(getContext(identity, policy)), verdict]),
    ),
  }),
};

const SUPPORT_ENTRY_KIND: RecordKind<SupportEntryV1, EntrySummary> = {
  validate: validateEntry,
  rules: [checkPackageIds, checkContextRoutes, checkEntryTimestamps, checkRetirementFields],
  normalize({ spec: { rematerializationPolicy: policy } }): void {
    if (policy) policy.until = normalizeTimestamp(policy.until);
  },
  summarize: ({ spec: { packageId: _, contexts, ...decision } }, _source, { policy }) => ({
    ...decision,
    contexts: contexts.map((context) => ({ ...context, ...getContext(context.identity, policy) })),
  }),
};

/** The cast erases each kind's document type. `compileRecord` calls a kind's functions only after its `validate`. */
export const RECORD_KINDS = {
  profiles: PROFILE_KIND,
  acceptance: ACCEPTANCE_KIND,
  receipts: RECEIPT_KIND,
  support: SUPPORT_ENTRY_KIND,
} as unknown as Record<RecordDirectory, RecordKind<RecordDocument, RecordSummary>>;

function normalizeTimestamp(text: string): string {
  const epochMs = parseTimestamp(text);
  return Number.isNaN(epochMs) ? text : formatTimestamp(epochMs);
}
