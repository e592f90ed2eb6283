import { findContract, hasSameInterface } from '../../../runtime/contract/contracts.ts';
import { type CatalogPackage, findNonDraftProfile } from '../catalog-package.ts';
import type { ReceiptSummary } from '../summaries.ts';
import type { LinkDiagnostic } from './rule.ts';

/** Returns a description of each source that `receipt` exercised and that has changed since. */
export function listChangedSources(receipt: ReceiptSummary, catalogPackage: CatalogPackage): string[] {
  const { record, acceptance, invalidRecordKeys } = catalogPackage;
  const stale: string[] = [];
  const profile = findNonDraftProfile(catalogPackage, receipt.profile);
  if (profile && profile.digest !== receipt.profile?.digest) stale.push(`the profile ${profile.id}`);
  if (receipt.contract) {
    const contract = findContract(record.contracts, receipt.contract);
    const isCurrent = receipt.helpers
      ? hasSameInterface(contract, receipt.contract)
      : contract?.digest === receipt.contract.digest;
    const parts = receipt.helpers ? 'declaration, schema' : 'declaration, schema, helper';
    if (!isCurrent) stale.push(`the ${parts} or artifacts of ${receipt.contract.id}`);
  }
  const { ref, digest } = receipt.acceptance;
  if (acceptance.get(ref)?.digest !== digest && !invalidRecordKeys.has(`acceptance/${ref}`)) stale.push(ref);
  const helperChange = catalogPackage.helperChanges.get(receipt.id);
  return helperChange ? [...stale, helperChange] : stale;
}

/** Reports each receipt of an active entry whose sources have changed. */
export function* checkReceiptsAreCurrent(catalogPackage: CatalogPackage): Generator<LinkDiagnostic> {
  for (const { file, eligibility, contexts } of catalogPackage.support.values()) {
    if (eligibility !== 'active') continue;
    const seen = new Set<ReceiptSummary>();
    for (const [index, context] of contexts.entries()) {
      const receipt = catalogPackage.receipts.get(context.receipt.id);
      if (!receipt || seen.has(receipt)) continue;
      seen.add(receipt);
      const stale = listChangedSources(receipt, catalogPackage);
      if (stale.length === 0) continue;
      yield {
        file,
        path: ['spec', 'contexts', index, 'receipt', 'id'],
        code: 'stale-receipt',
        message: `the receipt ${receipt.id} must be renewed after a change to ${stale.join(' and ')}`,
        hint: 'run `modelfit qualify --stale`, or undo the change',
      };
    }
  }
}
