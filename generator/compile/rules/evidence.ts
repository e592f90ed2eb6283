import type { CatalogPackage } from '../catalog-package.ts';
import type { EntryContext, EntrySummary, ReceiptSummary } from '../summaries.ts';
import { getContextKey } from '../summaries.ts';
import type { LinkDiagnostic } from './rule.ts';

/** Checks that each context of an entry pins a receipt in which the entry's profile passed that context. */
export function* checkReceiptsCoverContexts({ support, receipts }: CatalogPackage): Generator<LinkDiagnostic> {
  for (const entry of support.values()) {
    for (const [index, context] of entry.contexts.entries()) {
      const receipt = receipts.get(context.receipt.id);
      const reason = receipt && getMismatchReason(entry, context, receipt);
      if (!reason) continue;
      yield {
        file: entry.file,
        path: ['spec', 'contexts', index, 'receipt'],
        code: 'receipt-mismatch',
        message: `the receipt ${receipt.id} ${reason}`,
        hint: 'receipts are immutable: undo the edit, or qualify the route again and admit the new receipt',
      };
    }
  }
}

function getMismatchReason(
  { profile, limitations = [] }: EntrySummary,
  context: EntryContext,
  receipt: ReceiptSummary,
): string | undefined {
  if (receipt.digest !== context.receipt.digest)
    return 'is not the one that this entry pinned: its content has changed';
  if (receipt.profile?.id !== profile?.id) return `is for ${receipt.profile?.id ?? 'no profile'}`;
  if (receipt.profile?.digest !== profile?.digest) return 'is for other content of this profile';
  if (receipt.scriptedReplies && !profile) return 'has scripted replies, which never admit a no-profile entry';
  if (receipt.scriptedReplies && !limitations.some(({ kind }) => kind === 'scripted-replies'))
    return 'has scripted replies, but the entry has no limitation of kind scripted-replies';
  const verdict = receipt.verdicts[getContextKey(context)];
  if (verdict === undefined) return 'does not name this context';
  return verdict === 'pass' ? undefined : `did not pass this context: its verdict is ${verdict}`;
}
