import { findContract } from '../contract/contracts.ts';
import { type ErrorCode, ModelfitError } from '../contract/errors.ts';
import type {
  AgentRuntimeOptimizationSelectionV1,
  IndexedContext,
  RecordReference,
  RefusedResolution,
  ResolutionV1,
  SelectedContract,
} from '../contract/generated/types.ts';
import { REPLAY_PRESET_ID } from '../contract/identity.ts';
import { findApplicableProfiles, type Match } from './match.ts';
import type { CatalogRecords } from './records.ts';

type SelectionDetails = Omit<AgentRuntimeOptimizationSelectionV1, 'packageId' | 'profile' | 'objective' | 'contract'>;

/** Creates a refusal that names the catalog's remediation owner. */
export function createRefusal({ policy }: CatalogRecords, code: ErrorCode, message: string): RefusedResolution {
  return { outcome: 'refused', code, message, remediationOwner: policy.remediationOwner };
}

/** Creates the refusal for a context whose entry is revoked or superseded, with the entry's replacement. */
export function createRetirementRefusal(
  { records, packageId }: Match,
  { entryId, eligibility }: IndexedContext,
): ResolutionV1 {
  const { reason, replacement } = records.getSupportEntry(packageId, entryId).document.spec;
  const code = eligibility === 'revoked' ? 'revoked' : 'superseded';
  return {
    ...createRefusal(records, code, `${entryId} is ${code}${reason ? `: ${reason}` : ''}`),
    ...(replacement && { replacement }),
  };
}

/** Creates the resolution for an identity that no supported entry covers, with the profiles that apply to it. */
export function createUnqualifiedResolution(match: Match): ResolutionV1 {
  const listProfileIds = (versions?: readonly string[]): string[] =>
    findApplicableProfiles(match.records, match, versions)
      .flatMap(({ id, draft }) => (draft ? [] : id))
      .sort();
  const applicable = listProfileIds();
  const { versions } = match.package.manifest.spec.runtime;
  const applicableOnOtherVersions = applicable.length === 0 && versions.length > 1 ? listProfileIds(versions) : [];
  const keyFlag = match.identity.inference.serving?.presetId === REPLAY_PRESET_ID ? '' : ' --api-key-env API_KEY';
  return {
    outcome: 'unqualified',
    reason: 'no supported entry covers this context, so no qualified optimization was selected',
    applicable,
    ...(applicableOnOtherVersions.length > 0 && { applicableOnOtherVersions }),
    qualifyCommand: `modelfit qualify ${applicable[0] ? `${applicable[0]} ` : ''}--identity identity.yaml${keyFlag}`,
  };
}

/** Creates the resolution for a context that a support entry admits. */
export function createAdmittedResolution(
  match: Match,
  { entryId, profile, receipt }: IndexedContext,
  reason: string,
): ResolutionV1 {
  const { safeguards = [], limitations = [] } = match.records.getSupportEntry(match.packageId, entryId).document.spec;
  return createSelectedResolution(match, profile, {
    supportEntryId: entryId,
    receipt,
    safeguards,
    limitations,
    reason,
    evidenceOnly: false,
  });
}

/** Creates a `profile` resolution, or a `no-profile` one if `profile` is null. */
export function createSelectedResolution(
  match: Match,
  profile: RecordReference | null,
  details: SelectionDetails,
): ResolutionV1 {
  const { records, packageId } = match;
  const { evidenceOnly } = details;
  if (!profile)
    return { outcome: 'no-profile', evidenceOnly, selection: { packageId, profile, contract: null, ...details } };
  const { objective } = records.getProfile(packageId, profile.id).document.spec;
  const contract = findSelectedContract(match, profile);
  if (!contract) {
    throw new ModelfitError(
      'selection-unavailable',
      `the bundle lacks profile ${profile.id} with digest ${profile.digest}, or its contract`,
    );
  }
  return {
    outcome: 'profile',
    profileId: profile.id,
    evidenceOnly,
    selection: { packageId, profile, objective, contract, ...details },
  };
}

/** Returns the contract of `profile`, or undefined if the bundle lacks it or has the profile under another digest. */
export function findSelectedContract(match: Match, profile: RecordReference): SelectedContract | undefined {
  const record = match.records.getProfile(match.packageId, profile.id);
  const { contractId, contractVersion } = record.document.spec.application;
  const contract = findContract(match.package.contracts, { id: contractId, version: contractVersion });
  if (!contract || record.digest !== profile.digest) return undefined;
  const { inputSchema: _, ...selected } = contract;
  return selected;
}
