import type { QualificationReceiptV1 } from '../../runtime/contract/generated/types.ts';
import { DiagnosticsError } from '../../runtime/documents/diagnostics.ts';
import { parseTimestamp } from '../../runtime/util/timestamp.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import { getRenewalKey } from './renew.ts';

interface PruneOptions {
  readonly root: string;
  readonly dryRun?: boolean;
}

/**
 * Deletes each receipt that no entry pins and that is superseded: for each of its contexts, an entry pins a receipt of
 * the same profile that is no older. Returns the paths of those receipts, relative to `root`.
 */
export async function pruneReceipts({ root, dryRun }: PruneOptions): Promise<string[]> {
  const catalog = await SourceCatalog.open({ root });
  const { packages, diagnostics } = catalog;
  // The compiler omits an invalid entry, whose receipts would then look unpinned.
  const omitsRecords = packages.some(({ invalidRecordKeys }) => invalidRecordKeys.size > 0);
  if (omitsRecords || diagnostics.some(({ code }) => code === 'layout')) throw new DiagnosticsError(diagnostics);
  const files = packages.flatMap((catalogPackage) => listSupersededReceiptFiles(catalog, catalogPackage)).sort();
  if (!dryRun) await catalog.writeEdits(new Map(files.map((file) => [file, null])), { blockOn: 'new' });
  return files;
}

function listSupersededReceiptFiles(catalog: SourceCatalog, { support, receipts }: CatalogPackage): string[] {
  const pinnedIds = new Set(support.values().flatMap(({ contexts }) => contexts.map(({ receipt }) => receipt.id)));
  const listContextKeys = ({ profile, contexts }: QualificationReceiptV1['spec']): string[] =>
    contexts.map(({ identity }) => `${profile?.id} ${getRenewalKey(identity, catalog.policy)}`);

  const newestPinnedMs = new Map<string, number>();
  for (const receipt of receipts.values().filter(({ id }) => pinnedIds.has(id))) {
    const { spec } = catalog.getDocument(receipt);
    for (const key of listContextKeys(spec))
      newestPinnedMs.set(key, Math.max(newestPinnedMs.get(key) ?? -Infinity, parseTimestamp(spec.observedAt)));
  }
  return [...receipts.values()].flatMap((receipt) => {
    if (pinnedIds.has(receipt.id)) return [];
    const { spec } = catalog.getDocument(receipt);
    const observedMs = parseTimestamp(spec.observedAt);
    return listContextKeys(spec).every((key) => (newestPinnedMs.get(key) ?? -Infinity) >= observedMs)
      ? receipt.file
      : [];
  });
}
