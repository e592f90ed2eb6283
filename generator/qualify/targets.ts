import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { type ErrorCode, ModelfitError } from '../../runtime/contract/errors.ts';
import type { InferenceIdentityV1 } from '../../runtime/contract/generated/types.ts';
import {
  findUnmetSelectorFields,
  getSelectorValues,
  normalizeEndpoint,
  setServingIdentity,
} from '../../runtime/contract/identity.ts';
import { EXPIRY_NOTICE_DAYS } from '../../runtime/contract/limits.ts';
import { createFileError } from '../../runtime/documents/diagnostics.ts';
import { parseTimestamp } from '../../runtime/util/timestamp.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import { readRecordDocument } from '../compile/records.ts';
import { listChangedSources } from '../compile/rules/stale-receipts.ts';
import type { ReceiptSummary } from '../compile/summaries.ts';
import { createReplayIdentities, isReplayIdentity, updateReplayIdentity } from './identities.ts';
import { isDefinedServerIdentity } from './servers/contexts.ts';
import {
  createNoProfileSubject,
  createProfileSubject,
  findSubject,
  listSubjects,
  type Subject,
  type Target,
} from './subjects.ts';

const DAY_MS = 86_400_000;

/** Returns the target that runs `subject` on the replay endpoint. */
export function createReplayTarget(subject: Subject): Target {
  return { ...subject, identities: createReplayIdentities(subject) };
}

/** Returns a replay target for each subject whose criteria have a replay script. */
export function listReplayTargets(temporaryCatalog: TemporaryCatalog): Target[] {
  return listSubjects(temporaryCatalog)
    .filter(({ acceptance }) => acceptance.spec.replay)
    .map(createReplayTarget);
}

/**
 * Returns the target that runs the subject `id` on `identity`. Without `id`, the subject is the one profile that
 * applies to `identity`, or the no-profile subject if none applies.
 */
export function createIdentityTarget(
  temporaryCatalog: TemporaryCatalog,
  identity: InferenceIdentityV1,
  id: string | undefined,
): Target {
  const applicable = listApplicableProfiles(temporaryCatalog, identity);
  const [subjectId, otherProfileId] = id ? [id] : applicable;
  if (otherProfileId) {
    throw new ModelfitError('usage', `both ${subjectId} and ${otherProfileId} apply: name the one to qualify`);
  }

  const { packageId } = identity.agentRuntime;
  const catalogPackage = temporaryCatalog.packages.find((candidate) => candidate.id === packageId) as CatalogPackage;
  const subject = subjectId
    ? findSubject(temporaryCatalog, subjectId, packageId)
    : createNoProfileSubject(temporaryCatalog, catalogPackage);
  // A context with a serving identity holds on any route, so only a profile that selects on servers may earn one.
  const context = subject.profile?.spec.selection.servers ? identity : setServingIdentity(identity, undefined);
  return { ...subject, identities: [updateReplayIdentity(subject, context)] };
}

/** Returns `identity` with the SHA-256 of `file` as `model.artifactDigest`. Throws if it pins another digest. */
export async function pinModelFile(identity: InferenceIdentityV1, file: string): Promise<InferenceIdentityV1> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash).catch(({ code }: NodeJS.ErrnoException) => {
    throw createFileError(file, 'file-unreadable', `cannot read the model file (${code})`);
  });
  const artifactDigest = `sha256:${hash.digest('hex')}`;
  const { model } = identity.inference;
  if ((model.artifactDigest ?? artifactDigest) !== artifactDigest) {
    throw new ModelfitError(
      'not-qualifiable',
      `the identity pins ${model.artifactDigest}, but the digest of ${file} is ${artifactDigest}`,
    );
  }
  return { ...identity, inference: { ...identity.inference, model: { ...model, artifactDigest } } };
}

/** Throws `not-qualifiable`, naming the unmet fields, unless the subject's profile selects `identity`. */
export function assertProfileSelects(
  temporaryCatalog: TemporaryCatalog,
  { profile }: Subject,
  identity: InferenceIdentityV1,
): void {
  const applicable = listApplicableProfiles(temporaryCatalog, identity);
  if (!profile || applicable.includes(profile.id)) return;
  const values = getSelectorValues(identity, normalizeEndpoint(identity.inference.endpoint.url) ?? '');
  const unmetFields = findUnmetSelectorFields(profile.spec.selection, values).join(', ') || 'runtimeVersions';
  const context = isReplayIdentity(identity) ? 'a replay context' : 'this identity';
  throw new ModelfitError('not-qualifiable', `${profile.id} does not select ${context}: see its ${unmetFields}`);
}

/** A temporary catalog has no support entries, so it resolves every identity as refused or unqualified. */
function listApplicableProfiles({ catalog }: TemporaryCatalog, identity: InferenceIdentityV1): readonly string[] {
  const resolution = catalog.resolve(identity);
  if (resolution.outcome === 'refused') throw new ModelfitError(resolution.code as ErrorCode, resolution.message);
  return resolution.outcome === 'unqualified' ? resolution.applicable : [];
}

/** A receipt that an active support entry pins. */
export interface AdmittedReceipt {
  readonly packageId: string;
  readonly receipt: ReceiptSummary;
  /** The defined server on which the receipt was earned, and which a rerun starts. */
  readonly serverId?: string;
  /** The identities on that server whose serving identity a rerun probes first. */
  readonly serverIdentities: readonly InferenceIdentityV1[];
  /** The variable that an entry names for the endpoint's key. */
  readonly apiKeyEnv?: string;
  /** Why the receipt must be renewed. Absent if it is current. */
  readonly outdatedReason?: string;
  /** Returns the target that renews the receipt from the current sources, with its model settings and kind of replies. */
  createTarget(temporaryCatalog: TemporaryCatalog): Target;
}

/** Returns the receipts that the active entries of `packages` pin. `now` is in epoch milliseconds. */
export function listAdmittedReceipts(packages: readonly CatalogPackage[], now: number): AdmittedReceipt[] {
  return packages.flatMap((catalogPackage) => {
    const activeEntries = [...catalogPackage.support.values()].filter(({ eligibility }) => eligibility === 'active');
    const contextsByReceipt = Map.groupBy(
      activeEntries.flatMap(({ contexts }) => contexts),
      (context) => catalogPackage.receipts.get(context.receipt.id),
    );
    return [...contextsByReceipt].flatMap(([receipt, contexts]) => {
      if (!receipt) return [];
      const createTarget = (temporaryCatalog: TemporaryCatalog): Target => {
        const subject = receipt.profile
          ? createProfileSubject(temporaryCatalog, catalogPackage, receipt.profile.id)
          : createNoProfileSubject(temporaryCatalog, catalogPackage, receipt.acceptance.ref);
        return {
          ...subject,
          identities: contexts.map(({ identity }) => updateReplayIdentity(subject, identity)),
          modelSettings: readRecordDocument(temporaryCatalog.tree, receipt).spec.modelSettings,
          scriptedReplies: receipt.scriptedReplies,
        };
      };
      const serverIdentities = contexts.map(({ identity }) => identity).filter(isDefinedServerIdentity);
      return {
        packageId: catalogPackage.id,
        receipt,
        serverId: serverIdentities[0]?.inference.server?.id,
        serverIdentities,
        apiKeyEnv: contexts.find(({ apiKeyEnv }) => apiKeyEnv)?.apiKeyEnv,
        outdatedReason: getOutdatedReason(receipt, catalogPackage, now),
        createTarget,
      };
    });
  });
}

/** Whether `receipt` has expired at `now`, or will within the notice period. A release would soon refuse it. */
export function isExpiring({ validUntil }: ReceiptSummary, now: number): boolean {
  return validUntil !== undefined && parseTimestamp(validUntil) <= now + EXPIRY_NOTICE_DAYS * DAY_MS;
}

/** Returns why `receipt` is stale or has expired at `now`, as a predicate for a message, or undefined. */
export function getOutdatedReason(
  receipt: ReceiptSummary,
  catalogPackage: CatalogPackage,
  now: number,
): string | undefined {
  const changedSources = listChangedSources(receipt, catalogPackage);
  if (changedSources.length > 0) return `predates a change to ${changedSources.join(' and ')}`;
  return receipt.validUntil && parseTimestamp(receipt.validUntil) <= now
    ? `expired at ${receipt.validUntil}`
    : undefined;
}
