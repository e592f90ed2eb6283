import type { CatalogPackage } from './catalog-package.ts';
import type { DiagnosticReport } from './diagnostic-report.ts';
import { checkReceiptsCoverContexts } from './rules/evidence.ts';
import { checkClaimsAreObserved } from './rules/observed-claims.ts';
import { checkEntryOverlap } from './rules/overlap.ts';
import { checkVersionsArePinned } from './rules/pinned-versions.ts';
import { checkReferences } from './rules/references.ts';
import { checkReplacements } from './rules/replacement.ts';
import type { LinkContext, LinkRule } from './rules/rule.ts';
import { checkProfilesSelectContexts } from './rules/selected-contexts.ts';
import { checkReceiptsAreCurrent } from './rules/stale-receipts.ts';

const LINK_RULES: readonly LinkRule[] = [
  checkReferences,
  checkVersionsArePinned,
  checkProfilesSelectContexts,
  checkReceiptsCoverContexts,
  checkReceiptsAreCurrent,
  checkClaimsAreObserved,
  checkReplacements,
  checkEntryOverlap,
];

/** Runs the rules that compare several records of `catalogPackage`, and adds their diagnostics to `report`. */
export function linkPackage(catalogPackage: CatalogPackage, context: LinkContext, report: DiagnosticReport): void {
  for (const rule of LINK_RULES) {
    for (const { file, ...diagnostic } of rule(catalogPackage, context)) report.addAtPath(file, diagnostic);
  }
}
