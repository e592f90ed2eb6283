import type { RecordDirectory } from '../../runtime/contract/bundle-paths.ts';
import type { AdmittedContext, InferenceIdentityV1, SupportEntryV1 } from '../../runtime/contract/generated/types.ts';
import { formatServingIdentity } from '../../runtime/contract/identity.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { EvaluationTime } from '../../runtime/resolver/select.ts';

/** One context of one support entry. */
export interface Admission extends AdmittedContext {
  readonly entry: SupportEntryV1;
}

/** A summary of an entry's three support fields and its receipt's validity. */
export type SupportStatus = 'supported' | 'candidate' | 'qualification-only' | 'expired' | 'superseded' | 'revoked';

/** Lists every admitted context of `catalog`, ordered by package and then by entry. */
export function listAdmissions(catalog: VerifiedCatalog): Admission[] {
  return listRecords(catalog.listPaths(), 'support').flatMap(({ packageId, id }) => {
    const entry = catalog.getSupportEntry(packageId, id).document;
    return entry.spec.contexts.map((context) => ({ ...context, entry }));
  });
}

/** Returns the status of an admitted context of `catalog` at the time `now`. */
export function getSupportStatus(
  catalog: VerifiedCatalog,
  { entry: { spec }, receipt }: Admission,
  now: Date,
): SupportStatus {
  if (spec.eligibility !== 'active') return spec.eligibility;
  const { validUntil } = catalog.getReceipt(spec.packageId, receipt.id).document.spec;
  if (!new EvaluationTime(now.getTime()).isBefore(validUntil)) return 'expired';
  if (spec.productStatus === 'candidate') return 'candidate';
  return spec.selectionMode === 'automatic' ? 'supported' : spec.selectionMode;
}

const RECORD_PATH = /^catalog\/([^_/][^/]*)\/(profiles|support|receipts|acceptance)\/([^/]+)\.json$/;

interface RecordLocation {
  readonly packageId: string;
  readonly directory: RecordDirectory;
  readonly id: string;
}

/** The inverse of `getRecordPath`. Returns undefined if `path` is not the bundle path of a record. */
export function parseRecordPath(path: string): RecordLocation | undefined {
  const [, packageId, directory, id] = RECORD_PATH.exec(path) ?? [];
  return packageId && id ? { packageId, directory: directory as RecordDirectory, id } : undefined;
}

/** The inverse of `getPackagePath`. Returns the package id, or undefined if `path` is not a package record's path. */
export function parsePackagePath(path: string): string | undefined {
  return /^catalog\/([^_/][^/]*)\/manifest\.json$/.exec(path)?.[1];
}

/** Lists the records among the bundle `paths` that are in `directory`, for all packages. */
export function listRecords(paths: Iterable<string>, directory: RecordDirectory): RecordLocation[] {
  return [...paths].flatMap((path) => {
    const location = parseRecordPath(path);
    return location?.directory === directory ? location : [];
  });
}

const SHORT_DIGEST = /(sha256:[0-9a-f]{12})[0-9a-f]{52}/g;

/** Formats `identity` as one line: its package, its model and its route. */
export function describeContext(identity: InferenceIdentityV1): string {
  return `${identity.agentRuntime.packageId}: ${identity.inference.model.id} from ${describeRoute(identity)}`;
}

/** Formats, as one line, the fields of an identity that distinguish two contexts of the same model. */
export function describeRoute({ agentRuntime, inference, platform }: InferenceIdentityV1): string {
  const { operatorProviderId, gateway, inSandbox, model, api, endpoint, serving, server } = inference;
  const valuesByLabel = {
    server: server && formatServingIdentity(server),
    key: inSandbox.providerKey,
    'route profile': inSandbox.routeProfileId,
    gateway: gateway && `${gateway.providerId} ${gateway.modelId}`,
    preset: serving?.presetId,
    recipe: serving?.recipeId,
    revision: model.revision ?? serving?.modelRevision,
    weights: model.artifactDigest,
    image: serving?.imageDigest,
    runtime: agentRuntime.runtimeVersion,
    on: platform,
  };
  const details = Object.entries(valuesByLabel).flatMap(([label, value]) => (value ? `${label} ${value}` : []));
  return `${operatorProviderId} at ${endpoint.url} (${[api, ...details].join(', ')})`.replace(SHORT_DIGEST, '$1');
}

/** One record of `modelfit list --json`. */
interface AdmissionSummary extends Pick<SupportEntryV1['spec'], 'productStatus' | 'selectionMode' | 'eligibility'> {
  readonly identity: InferenceIdentityV1;
  /** Null for a context that was qualified with no profile. */
  readonly profileId: string | null;
  /** Present if a real endpoint judged the requests, and the agent received scripted replies. */
  readonly scriptedReplies?: true;
}

/** Returns the identity of an admitted context with its entry's profile id and three support fields. */
export function summarizeAdmission({ identity, entry }: Admission): AdmissionSummary {
  const { profile, productStatus, selectionMode, eligibility } = entry.spec;
  const evidence = hasScriptedReplies(entry) && { scriptedReplies: true as const };
  return { identity, profileId: profile?.id ?? null, productStatus, selectionMode, eligibility, ...evidence };
}

/** Whether `entry` has the limitation of scripted replies, which the compiler requires of such evidence. */
export function hasScriptedReplies({ spec }: SupportEntryV1): boolean {
  return spec.limitations?.some(({ kind }) => kind === 'scripted-replies') ?? false;
}
