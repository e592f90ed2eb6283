import { readRecordDocument } from '../../compile/records.ts';
import type { SourceTree } from '../../compile/source-tree.ts';
import type { AdmittedReceipt } from '../targets.ts';

/**
 * Returns those of `receipts` that were earned on a defined server: all, or for `sample` the quickest of each server.
 * A sampled receipt gets the `serverIdentities` of `allReceipts` on its server, so that its job probes them too. The
 * build starts no server, and so cannot detect that a definition now gives another serving identity.
 */
export function selectServerReceipts(
  tree: SourceTree,
  receipts: readonly AdmittedReceipt[],
  allReceipts: readonly AdmittedReceipt[],
  scope: 'all' | 'sample',
): AdmittedReceipt[] {
  const serverReceipts = receipts.filter(({ serverId }) => serverId);
  if (scope === 'all') return serverReceipts;
  const getDuration = ({ receipt }: AdmittedReceipt): number =>
    readRecordDocument(tree, receipt).spec.contexts.reduce(
      (sum, { traffic }) => sum + (traffic?.after.milliseconds ?? 0),
      0,
    );
  return [...Map.groupBy(serverReceipts, ({ serverId }) => serverId)].map(([serverId, group]) => ({
    ...group.reduce((quickest, other) => (getDuration(other) < getDuration(quickest) ? other : quickest)),
    serverIdentities: allReceipts.flatMap((each) => (each.serverId === serverId ? each.serverIdentities : [])),
  }));
}
