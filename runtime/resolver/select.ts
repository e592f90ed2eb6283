import {
  type ContractSchemaDigests,
  findContract,
  hasRecordedSchemas,
  hasSameInterface,
} from '../contract/contracts.ts';
import { ModelfitError } from '../contract/errors.ts';
import type {
  IndexedContext,
  QualificationAuthorizationV1,
  RecordReference,
  RematerializationPolicy,
  ResolutionV1,
} from '../contract/generated/types.ts';
import { findUnmetPins } from '../contract/identity.ts';
import { MAX_AUTHORIZATION_MS } from '../contract/limits.ts';
import { findApplicableProfiles, type Match, type NormalizedIdentity, normalizeIdentity } from './match.ts';
import {
  createAdmittedResolution,
  createRefusal,
  createRetirementRefusal,
  createSelectedResolution,
  createUnqualifiedResolution,
  findSelectedContract,
} from './resolutions.ts';

/** A request for a recorded selection. */
export interface Rematerialization {
  readonly operation: RematerializationPolicy['operations'][number];
  readonly entryId: string;
  /** The recorded contract's digest. If the bundle has another, only the entry's replacement can be selected. */
  readonly contractDigest?: string;
  /** The recorded contract's `interfaceDigest`. With it, a contract that differs only in its helper counts as the same. */
  readonly contractInterfaceDigest?: string;
  /** The recorded digests of the contract's result and postcondition schemas, which the bundle must still have. */
  readonly contractSchemas?: ContractSchemaDigests;
}

type SupportStatus = Pick<IndexedContext, 'productStatus' | 'selectionMode' | 'eligibility'>;

/** The time of one resolution. It records the interval in which every comparison so far has the same result. */
export class EvaluationTime {
  readonly #now: number;
  validFrom: number = -Infinity;
  validUntil: number = Infinity;

  /** `now` is in milliseconds since the epoch. */
  constructor(now: number) {
    this.#now = now;
  }

  /** Whether `deadline` is absent or in the future. An invalid time on either side counts as expired. */
  isBefore(deadline: string | undefined): boolean {
    if (deadline === undefined) return true;
    const end = Date.parse(deadline);
    if (this.#now < end) this.validUntil = Math.min(this.validUntil, end);
    else this.validFrom = Math.max(this.validFrom, end);
    return this.#now < end;
  }
}

/** Makes a new selection from the supported entries: steps 6 to 9 of the RFC's selection. */
export function selectSupported(match: Match, time: EvaluationTime, allowUnqualified?: boolean): ResolutionV1 {
  const supported = match.coveringContexts.filter(isSelectable);
  const isWaived = ({ profile, receipt }: IndexedContext): boolean => !profile && !time.isBefore(receipt.validUntil);
  if (allowUnqualified && supported.length > 0 && supported.every(isWaived)) return createUnqualifiedResolution(match);
  const context = selectValidContext(supported, time);
  if (!context) return findIneligibility(match) ?? createUnqualifiedResolution(match);
  const condition = context.profile ? 'with this profile' : 'without model-specific behaviour';
  return createAdmittedResolution(
    match,
    context,
    `${context.entryId} supports this context, which was qualified ${condition}`,
  );
}

/** Selects the entry that `request` names while it is allowed, else that entry's replacement, and no other entry. */
export function selectRecorded(match: Match, request: Rematerialization, time: EvaluationTime): ResolutionV1 {
  const { records, packageId, coveringContexts } = match;
  const { entryId, operation } = request;
  const refuseUnavailable = (subject: string): ResolutionV1 =>
    createRefusal(records, 'selection-unavailable', `the bundle no longer has ${subject}`);
  const recorded = coveringContexts.filter((context) => context.entryId === entryId);
  const [first] = recorded;
  if (!first) {
    const ineligibility = coveringContexts.some(isSelectable) ? undefined : findIneligibility(match);
    return ineligibility ?? refuseUnavailable(`${entryId} for this context`);
  }

  const { rematerializationPolicy: policy, replacement } = records.getSupportEntry(packageId, entryId).document.spec;
  const isInGracePeriod =
    first.eligibility === 'superseded' && policy?.operations.includes(operation) && time.isBefore(policy.until);
  const isAllowed = isForNormalUse(first) && (first.eligibility === 'active' || isInGracePeriod);
  const reusable = isAllowed ? recorded.filter((context) => hasQualifiedContract(match, context, request)) : [];
  const unexpired = reusable.filter(({ receipt }) => time.isBefore(receipt.validUntil));
  const successors = coveringContexts.filter((context) => context.entryId === replacement && isSelectable(context));

  // A restart changes nothing in the deployment, so an expired receipt does not prevent it.
  const restartable = operation === 'restart' ? (unexpired[0] ?? reusable[0]) : undefined;
  const context =
    restartable ?? selectValidContext([unexpired, successors].find(({ length }) => length > 0) ?? reusable, time);
  if (context) {
    const role = context.entryId === entryId ? 'is the recorded entry' : `replaces ${entryId}`;
    return createAdmittedResolution(match, context, `${context.entryId} ${role} for this ${operation}`);
  }
  if (isAllowed) return refuseUnavailable(`the recorded contract of ${entryId}`);
  if (first.eligibility === 'active') return refuseUnavailable(`${entryId} as a supported entry`);
  return createRetirementRefusal(match, first);
}

/** Makes the evidence-only selection that `authorization` allows. It needs no entry, and overrides no retirement. */
export function selectAuthorized(
  match: Match,
  authorization: QualificationAuthorizationV1,
  time: EvaluationTime,
): ResolutionV1 {
  const violation = findAuthorizationViolation(match, authorization, time);
  if (violation) throw new ModelfitError('unauthorized', `the authorization ${violation}`);

  const { profile, expiresAt } = authorization;
  const contexts = match.coveringContexts.filter((context) => context.profile?.id === profile?.id);
  if (contexts[0] && contexts.every(({ eligibility }) => eligibility !== 'active')) {
    return createRetirementRefusal(match, contexts[0]);
  }
  return createSelectedResolution(match, profile, {
    supportEntryId: null,
    receipt: null,
    // A qualification must show the profile's whole effect, so every safeguard of its contract is enabled.
    safeguards: profile ? getSafeguardIds(match, profile) : [],
    limitations: [],
    reason: 'a qualification authorization allows this context, for evidence only',
    evidenceOnly: true,
    authorizedUntil: expiresAt,
  });
}

/** Whether an entry is supported, automatic and active. */
export function isSelectable(status: SupportStatus): boolean {
  return isForNormalUse(status) && status.eligibility === 'active';
}

/** Whether an entry is supported and automatic, whatever its eligibility. */
export function isForNormalUse({ productStatus, selectionMode }: SupportStatus): boolean {
  return productStatus === 'supported' && selectionMode === 'automatic';
}

function isRevoked({ eligibility }: SupportStatus): boolean {
  return eligibility === 'revoked';
}

/** Returns a context with a valid receipt. Throws if `contexts` belong to several entries, or have all expired. */
function selectValidContext(contexts: readonly IndexedContext[], time: EvaluationTime): IndexedContext | undefined {
  const [first] = contexts;
  if (!first) return undefined;
  const other = contexts.find(({ entryId }) => entryId !== first.entryId);
  if (other) throw new ModelfitError('ambiguous', `both ${first.entryId} and ${other.entryId} cover this context`);
  const valid = contexts.find(({ receipt }) => time.isBefore(receipt.validUntil));
  if (!valid) throw new ModelfitError('expired', `receipt ${first.receipt.id} expired at ${first.receipt.validUntil}`);
  return valid;
}

/** Returns the refusal for a retired or drifted context, which must not run as if it were only unqualified. */
function findIneligibility(match: Match): ResolutionV1 | undefined {
  const { coveringContexts, routeContexts, pins } = match;
  const retired = coveringContexts.find(isRevoked) ?? coveringContexts.find(isForNormalUse);
  if (retired) return createRetirementRefusal(match, retired);

  const platformContexts = routeContexts.filter(
    (context) => (context.pins.platform ?? pins.platform) === pins.platform,
  );
  const supported = platformContexts.filter(isSelectable);
  const [closest] = supported
    .filter(({ profile }) => profile)
    .map((context) => ({ context, unmetPins: findUnmetPins(context.pins, pins) }))
    .sort((a, b) => a.unmetPins.length - b.unmetPins.length);
  if (closest) {
    const { context, unmetPins } = closest;
    const differences = unmetPins.map((name) => `${name} ${context.pins[name]}, got ${pins[name] ?? 'none'}`);
    return createRefusal(
      match.records,
      'drifted',
      `this route needs ${context.profile?.id}: expected ${differences.join('; ')}`,
    );
  }
  // A revocation also covers other revisions and versions on the route.
  const revoked = supported.length === 0 && platformContexts.find(isRevoked);
  return revoked ? createRetirementRefusal(match, revoked) : undefined;
}

/** The build checks only an active entry's receipt against the sources, so a superseded entry's is checked here. */
function hasQualifiedContract(match: Match, context: IndexedContext, request: Rematerialization): boolean {
  const { profile, receipt, editsChanged } = context;
  if (editsChanged) return false;
  if (!profile) return true;
  const current = findSelectedContract(match, profile);
  const qualified = match.records.getReceipt(match.packageId, receipt.id).document.spec.contract;
  if (!qualified || !hasSameInterface(current, qualified)) return false;
  if (!hasRecordedSchemas(current, request.contractSchemas)) return false;
  const { contractDigest: digest = qualified.digest, contractInterfaceDigest: interfaceDigest } = request;
  return digest === qualified.digest || hasSameInterface(current, { digest, interfaceDigest });
}

/** Returns the end of a sentence that starts with "the authorization", or undefined if it covers `match` now. */
function findAuthorizationViolation(
  match: Match,
  { identity, profile, issuedAt, expiresAt }: QualificationAuthorizationV1,
  time: EvaluationTime,
): string | undefined {
  if (!(Date.parse(expiresAt) - Date.parse(issuedAt) <= MAX_AUTHORIZATION_MS)) return 'lasts longer than a day';
  if (time.isBefore(issuedAt) || !time.isBefore(expiresAt)) return `is valid from ${issuedAt} until ${expiresAt}`;
  if (buildContextKey(normalizeIdentity(match.records, identity)) !== buildContextKey(match))
    return 'is for another context';
  if (!profile) return undefined;
  const actual = findApplicableProfiles(match.records, match).find(({ id }) => id === profile.id);
  if (!actual) return `names ${profile.id}, which does not apply to this context`;
  if (actual.digest === profile.digest) return undefined;
  return `pins digest ${profile.digest} of profile ${profile.id}; the catalog has ${actual.digest}`;
}

function getSafeguardIds(match: Match, profile: RecordReference): string[] {
  const contract = findContract(match.package.manifest.spec.contracts, findSelectedContract(match, profile));
  return contract?.safeguards?.map(({ id }) => id) ?? [];
}

function buildContextKey({ packageId, routeKey, pins }: NormalizedIdentity): string {
  return JSON.stringify([packageId, routeKey, pins]);
}
