import { getModulePath } from '../../runtime/contract/bundle-paths.ts';
import { findContract } from '../../runtime/contract/contracts.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { BundlePackageV1 } from '../../runtime/contract/generated/types.ts';
import { type CatalogPackage, findNonDraftProfile } from './catalog-package.ts';
import type { Compilation } from './compilation.ts';
import type { QualifiedContexts } from './helper-edits.ts';
import { readRecordDocument } from './records.ts';
import { listChangedSources } from './rules/stale-receipts.ts';
import type { SourceTree } from './source-tree.ts';
import type { ReceiptSummary } from './summaries.ts';

/** A bundle depends only on the receipts of unrevoked entries. Admission also needs to know about the others. */
export type ReceiptScope = 'pinned' | 'all';

/** Returns the source digest of the route helper of `record`, with all that it imports. Empty if it did not compile. */
export function getRouteHelperDigest({ modules, manifest }: BundlePackageV1): string {
  return modules[manifest.spec.route.helper] ?? '';
}

/** Returns the source digest of the Agent Profile helper of `record`. Empty if it has none that compiled. */
export function getAgentProfileHelperDigest({ modules, manifest }: BundlePackageV1): string {
  return modules[manifest.spec.agentProfiles?.helper ?? ''] ?? '';
}

/**
 * Fills in `catalogPackage.helperChanges` for the receipts in `scope`. Helpers run only for a receipt that was made
 * with other helper sources and is otherwise current, and the build cache keeps their results.
 */
export async function findHelperChanges(
  { tree, files, cache }: Compilation,
  catalogPackage: CatalogPackage,
  scope: ReceiptScope,
): Promise<void> {
  const { id, record, helperChanges } = catalogPackage;
  const { route, contracts, agentProfiles = route } = record.manifest.spec;
  const receipts = listReceipts(catalogPackage, scope).filter((each) => hasOnlyHelperChanges(each, catalogPackage));
  // A helper that does not compile has its own diagnostic.
  const isCompiled = [route, ...contracts, agentProfiles].every(({ helper }) => files.has(getModulePath(id, helper)));
  if (receipts.length === 0 || !isCompiled) return;

  const editsCache = cache.openSection(`edits.${id}`);
  const getFingerprint = (receipt: ReceiptSummary): string =>
    [receipt.digest, ...listHelperDigests(record, receipt)].join();
  const compareEdits = (receipt: ReceiptSummary, editsDigest: string | undefined): void => {
    if (editsDigest !== receipt.helpers?.editsDigest)
      helperChanges.set(receipt.id, 'the edits that the helpers propose');
  };
  const uncached = receipts.filter((receipt) => {
    const editsDigest = editsCache.get<string>(receipt.id, getFingerprint(receipt));
    if (editsDigest) compareEdits(receipt, editsDigest);
    return !editsDigest;
  });
  if (uncached.length === 0) return;

  const { computeEditsDigests } = await import('./helper-edits.ts');
  const catalog = { readBytes: (path: string): Buffer => Buffer.from(files.get(path)?.getText() ?? '') };
  const subjects = uncached.map((receipt) => readQualifiedContexts(tree, catalogPackage, receipt));
  try {
    const editsDigests = await computeEditsDigests({ catalog, record }, subjects);
    for (const [index, receipt] of uncached.entries())
      compareEdits(receipt, editsCache.set(receipt.id, getFingerprint(receipt), editsDigests[index]));
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    for (const receipt of uncached) helperChanges.set(receipt.id, `a helper (${error.message})`);
  }
}

function listReceipts({ receipts, support }: CatalogPackage, scope: ReceiptScope): ReceiptSummary[] {
  if (scope === 'all') return [...receipts.values()];
  const entries = [...support.values()].filter(({ eligibility }) => eligibility !== 'revoked');
  return [
    ...new Set(entries.flatMap(({ contexts }) => contexts.flatMap(({ receipt }) => receipts.get(receipt.id) ?? []))),
  ];
}

/** Whether the sources of the helpers, and no other source, have changed since `receipt` recorded their edits. */
function hasOnlyHelperChanges(receipt: ReceiptSummary, catalogPackage: CatalogPackage): boolean {
  const { record } = catalogPackage;
  const { helpers, contract, profile } = receipt;
  if (!helpers) return false;
  const recordedDigests = [helpers.routeDigest, contract?.digest, helpers.agentProfiles?.helperDigest];
  const hasSameSources = listHelperDigests(record, receipt).every((digest, index) => digest === recordedDigests[index]);
  if (hasSameSources || (profile && !findNonDraftProfile(catalogPackage, profile))) return false;
  return listChangedSources(receipt, catalogPackage).length === 0;
}

/** Returns the digests in `record` of the route helper, the contract and the Agent Profile helper that `receipt` used. */
function listHelperDigests(record: BundlePackageV1, { contract, helpers }: ReceiptSummary): (string | undefined)[] {
  return [
    getRouteHelperDigest(record),
    findContract(record.contracts, contract)?.digest,
    helpers?.agentProfiles && getAgentProfileHelperDigest(record),
  ];
}

function readQualifiedContexts(
  tree: SourceTree,
  catalogPackage: CatalogPackage,
  receipt: ReceiptSummary,
): QualifiedContexts {
  const { contexts, modelSettings } = readRecordDocument(tree, receipt).spec;
  const profile = findNonDraftProfile(catalogPackage, receipt.profile);
  const application = profile && readRecordDocument(tree, profile).spec.application;
  const agentProfileSelections = receipt.helpers?.agentProfiles?.selections;
  return { identities: contexts.map(({ identity }) => identity), application, modelSettings, agentProfileSelections };
}
