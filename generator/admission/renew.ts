import pLimit from 'p-limit';
import type {
  CatalogPolicy,
  InferenceIdentityV1,
  QualificationReceiptV1,
  SupportEntryV1,
} from '../../runtime/contract/generated/types.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import { getContext, getContextKey } from '../compile/summaries.ts';
import { approveEndpointAccess } from '../qualify/endpoint-access.ts';
import { isReplayIdentity } from '../qualify/identities.ts';
import type { QualifyOptions } from '../qualify/options.ts';
import type { Qualification } from '../qualify/qualify.ts';
import { isDefinedServerIdentity } from '../qualify/servers/contexts.ts';
import { computeRecordDigest } from '../util/json.ts';
import { type EntryEdit, editEntry, SCRIPTED_REPLIES_LIMITATION, writeEntries } from './entries.ts';

interface RepointPlan {
  readonly edits: EntryEdit[];
  /** The contexts that the receipt passed and that no active entry of its profile contains. */
  readonly unadmittedIdentities: InferenceIdentityV1[];
}

/**
 * Runs `qualify` with `options`, and approves each real endpoint that it called for later renewals. With `stale`,
 * `expiring`, `shipped` or `servers`, it also repoints active entries at each new receipt.
 */
export async function qualifyAndRenew(options: QualifyOptions): Promise<Qualification[]> {
  const { root, stale, expiring, shipped, servers } = options;
  const { qualify } = await import('../qualify/qualify.ts');
  // Concurrent jobs may renew contexts of the same entry, so entries are edited one receipt at a time.
  const runExclusively = pLimit(1);
  const onReceipt = (receipt: QualificationReceiptV1): Promise<string[]> => runExclusively(renewEntries, root, receipt);
  const results = await qualify(stale || expiring || shipped || servers ? { ...options, onReceipt } : options);
  for (const { endpoint, contexts } of results.flatMap(({ receipt }) => receipt?.spec ?? [])) {
    for (const { identity } of contexts) {
      if (isReplayIdentity(identity) || isDefinedServerIdentity(identity)) continue;
      approveEndpointAccess(identity.inference.endpoint.url, endpoint.apiKeyEnv);
    }
  }
  return results;
}

/** Repoints the entries that `receipt` renews, and returns their ids. */
async function renewEntries(root: string, receipt: QualificationReceiptV1): Promise<string[]> {
  const catalog = await SourceCatalog.open({ root });
  const { edits } = planRepointing(catalog, receipt);
  await writeEntries(catalog, edits);
  return edits.map(({ change }) => change.entryId);
}

/**
 * Proposes pointing each active entry of the receipt's profile at `receipt`, for the contexts that it passed. The entries'
 * support fields do not change.
 */
export function planRepointing(catalog: SourceCatalog, receipt: QualificationReceiptV1): RepointPlan {
  const { packageId, profile, contexts, endpoint } = receipt.spec;
  const catalogPackage = catalog.packages.find(({ id }) => id === packageId);
  const reference = { id: receipt.metadata.id, digest: computeRecordDigest(receipt) };
  const getKey = (identity: InferenceIdentityV1): string => getRenewalKey(identity, catalog.policy);
  const passedIdentities = new Map(
    contexts.filter(({ verdict }) => verdict === 'pass').map(({ identity }) => [getKey(identity), identity]),
  );
  const entries = [...(catalogPackage?.support.values() ?? [])].filter(
    (entry) =>
      entry.eligibility === 'active' &&
      entry.profile?.id === profile?.id &&
      entry.contexts.some(({ identity }) => passedIdentities.has(getKey(identity))),
  );

  const edits = entries.map((entry) =>
    editEntry(catalog, entry, 'repointed', (spec) => {
      const renewedContexts = spec.contexts.map((context) => {
        const identity = passedIdentities.get(getKey(context.identity));
        const { apiKeyEnv = context.apiKeyEnv } = endpoint;
        return identity ? { identity, receipt: { ...reference }, ...(apiKeyEnv && { apiKeyEnv }) } : context;
      });
      const isScripted = renewedContexts.some(({ receipt: { id } }) =>
        id === reference.id ? endpoint.replies === 'script' : catalogPackage?.receipts.get(id)?.scriptedReplies,
      );
      return setScriptedRepliesLimitation({ ...spec, profile, contexts: renewedContexts }, isScripted);
    }),
  );
  for (const { identity } of entries.flatMap((entry) => entry.contexts)) passedIdentities.delete(getKey(identity));
  return { edits, unadmittedIdentities: [...passedIdentities.values()] };
}

/** Returns `spec` with the limitation of scripted replies exactly if `isScripted`. */
function setScriptedRepliesLimitation(spec: SupportEntryV1['spec'], isScripted: boolean): SupportEntryV1['spec'] {
  const { limitations = [], ...otherFields } = spec;
  const otherLimitations = limitations.filter(({ kind }) => kind !== SCRIPTED_REPLIES_LIMITATION.kind);
  const hasLimitation = otherLimitations.length < limitations.length;
  if (hasLimitation === isScripted) return spec;
  if (isScripted) return { ...spec, limitations: [...limitations, SCRIPTED_REPLIES_LIMITATION] };
  return otherLimitations.length > 0 ? { ...spec, limitations: otherLimitations } : otherFields;
}

/** A replay context pins its script's digest. The key omits that pin, so a run with an edited script renews the context. */
export function getRenewalKey(identity: InferenceIdentityV1, policy: CatalogPolicy): string {
  const { route, pins } = getContext(identity, policy);
  const { servingCatalogDigest: _, ...pinsWithoutScript } = pins;
  return getContextKey({ route, pins: isReplayIdentity(identity) ? pinsWithoutScript : pins });
}
