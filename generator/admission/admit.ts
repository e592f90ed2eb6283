import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { stringify } from 'yaml';
import { toFileName } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  InferenceIdentityV1,
  QualificationReceiptV1,
  SupportEntryV1,
} from '../../runtime/contract/generated/types.ts';
import { parseTimestamp } from '../../runtime/util/timestamp.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import { SUPPORT_DIRECTORY } from '../compile/layout.ts';
import type { ReceiptSummary } from '../compile/summaries.ts';
import { truncateIdPrefix } from '../qualify/receipts.ts';
import { getOutdatedReason } from '../qualify/targets.ts';
import { computeRecordDigest } from '../util/json.ts';
import {
  createEntryChange,
  createNotFoundError,
  type EntryChange,
  type EntryEdit,
  SCRIPTED_REPLIES_LIMITATION,
  writeEntries,
} from './entries.ts';
import { planRepointing } from './renew.ts';

interface AdmitOptions {
  readonly root: string;
  /** A receipt's id or path, or a profile's id for its newest receipt. */
  readonly receipt: string;
  /** The new entry's id. Default: derived from the profile and the contexts. */
  readonly id?: string;
  /** The contract's safeguards that may narrow a user's value. */
  readonly safeguards?: readonly string[];
}

interface ReceiptMatch {
  readonly catalogPackage: CatalogPackage;
  readonly summary: ReceiptSummary;
  readonly receipt: QualificationReceiptV1;
}

/**
 * Admits the contexts that a receipt passed. An active entry that already contains one is repointed at the receipt; the
 * rest go into a new candidate entry. Returns one change for each entry written.
 */
export async function admitReceipt(options: AdmitOptions): Promise<EntryChange[]> {
  const catalog = await SourceCatalog.open({ root: options.root });
  const match = findReceipt(catalog, options.receipt);
  assertAdmissible(match);
  const { edits, unadmittedIdentities } = planRepointing(catalog, match.receipt);
  if (unadmittedIdentities.length > 0) edits.push(planNewEntry(match, unadmittedIdentities, options));
  await writeEntries(catalog, edits);
  return edits.map(({ change }) => change);
}

function findReceipt(catalog: SourceCatalog, name: string): ReceiptMatch {
  const receipts = catalog.packages.flatMap((catalogPackage) =>
    [...catalogPackage.receipts.values()].map((summary) => ({ catalogPackage, summary })),
  );
  const path = relative(catalog.root, resolve(name));
  const [newest] = receipts
    .filter(({ summary }) => [summary.id, summary.profile?.id, summary.file].includes(name) || summary.file === path)
    .map((match) => ({ ...match, receipt: catalog.getDocument(match.summary) }))
    .sort((a, b) => parseTimestamp(b.receipt.spec.observedAt) - parseTimestamp(a.receipt.spec.observedAt));
  if (newest) return newest;
  const knownReceipts = receipts.map(({ summary }) => summary);
  throw createNotFoundError(catalog, 'receipt for', name, knownReceipts);
}

function assertAdmissible({ catalogPackage, summary }: ReceiptMatch): void {
  const reason = getInadmissibleReason(summary, catalogPackage, Date.now());
  if (reason) throw new ModelfitError('not-admissible', `the receipt ${summary.id} ${reason}: qualify its route again`);
}

/** Returns why `receipt` cannot be admitted to `catalogPackage` at `nowMs`, or undefined if it can. */
export function getInadmissibleReason(
  receipt: ReceiptSummary,
  catalogPackage: CatalogPackage,
  nowMs: number,
): string | undefined {
  const verdicts = [...new Set(Object.values(receipt.verdicts))];
  if (!verdicts.includes('pass')) return `has the verdict ${verdicts.join(' and ')}`;
  if (receipt.scriptedReplies && !receipt.profile) return 'has scripted replies, which never admit a no-profile entry';
  const retiredEntry = [...catalogPackage.support.values()].find(
    ({ eligibility, contexts }) =>
      eligibility !== 'active' && contexts.some((context) => context.receipt.id === receipt.id),
  );
  return retiredEntry ? `was retired with ${retiredEntry.id}` : getOutdatedReason(receipt, catalogPackage, nowMs);
}

function planNewEntry(
  match: ReceiptMatch,
  identities: readonly InferenceIdentityV1[],
  options: AdmitOptions,
): EntryEdit {
  const id = options.id ?? generateEntryId(match, identities);
  const file = `${SUPPORT_DIRECTORY}/${match.catalogPackage.id}/${id}.yaml`;
  if (existsSync(join(options.root, file)))
    throw new ModelfitError('target-exists', `${file} exists: choose another --id`);
  const entry = createCandidateEntry(id, match, identities, options.safeguards);
  return {
    change: createEntryChange('admitted', { id, file }, entry.spec),
    text: stringify(entry, { aliasDuplicateObjects: false, lineWidth: 0 }),
  };
}

/** Derives the id from the admitted contexts, so that two branches that admit different contexts write different files. */
function generateEntryId(
  { catalogPackage, summary }: ReceiptMatch,
  identities: readonly InferenceIdentityV1[],
): string {
  const model = toFileName(identities[0]?.inference.model.id ?? '').replace(/-?\w+$/, '');
  const subject = truncateIdPrefix(summary.profile?.id ?? `${catalogPackage.id}.no-profile.${model}`);
  const stem = `${subject}.${summary.endpointKind}`;
  const contextSpecificId = `${stem}-${computeRecordDigest(identities).slice(-6)}`;
  const ids = [...(summary.endpointKind === 'replay' ? [stem] : []), contextSpecificId];
  return ids.find((id) => !catalogPackage.support.has(id)) ?? `${stem}-${summary.digest.slice(-8)}`;
}

function createCandidateEntry(
  id: string,
  { catalogPackage, summary, receipt }: ReceiptMatch,
  identities: readonly InferenceIdentityV1[],
  safeguards: readonly string[] = [],
): SupportEntryV1 {
  const { apiKeyEnv } = receipt.spec.endpoint;
  const replayLimitation =
    'a scripted endpoint earned the receipt, so it shows wire behaviour and nothing of the model';
  return {
    apiVersion: 'modelfit/v1',
    kind: 'SupportEntry',
    metadata: { id },
    spec: {
      packageId: catalogPackage.id,
      profile: summary.profile,
      productStatus: 'candidate',
      selectionMode: 'qualification-only',
      eligibility: 'active',
      ...(safeguards.length > 0 && { safeguards: [...new Set(safeguards)] }),
      ...(summary.endpointKind === 'replay' && { limitations: [{ kind: 'other', description: replayLimitation }] }),
      ...(summary.scriptedReplies && { limitations: [SCRIPTED_REPLIES_LIMITATION] }),
      contexts: identities.map((identity) => ({
        identity,
        receipt: { id: summary.id, digest: summary.digest },
        ...(apiKeyEnv && { apiKeyEnv }),
      })),
    },
  };
}
