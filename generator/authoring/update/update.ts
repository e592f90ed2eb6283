import { ModelfitError } from '../../../runtime/contract/errors.ts';
import { DiagnosticsError } from '../../../runtime/documents/diagnostics.ts';
import { qualifyAndRenew } from '../../admission/renew.ts';
import { SourceCatalog, type SourceEdits } from '../../catalog/source-catalog.ts';
import { stageCatalog } from '../../catalog/staged-catalog.ts';
import { writeAllOrNone } from '../../catalog/write-edits.ts';
import { assertCatalogExists } from '../../compile/layout.ts';
import type { QualifyOptions } from '../../qualify/options.ts';
import type { Qualification } from '../../qualify/qualify.ts';
import { type AdmittedReceipt, listAdmittedReceipts } from '../../qualify/targets.ts';
import { serializeRecord } from '../../util/json.ts';
import { ORIGIN_FILE } from '../origin.ts';
import { writeEditorSchemas } from '../templates.ts';
import type { MergeSide } from './merge-document.ts';
import { planUpdate, type UpdateConflict } from './plan.ts';

type RenewalOptions = Pick<
  QualifyOptions,
  'root' | 'endpoint' | 'modelFile' | 'agentBin' | 'alreadySandboxed' | 'progress'
>;

interface UpdateOptions extends RenewalOptions {
  /** The files whose conflicts the user's version wins, relative to `root`. */
  readonly keep?: readonly string[];
  /** The files whose conflicts the release's version wins. */
  readonly overwrite?: readonly string[];
  /** Whether to rerun the receipts that the update makes stale. If false, they are left stale. */
  readonly renew: boolean;
  readonly dryRun?: boolean;
}

/** The result of `modelfit update`. Nothing is written unless `outcome` is `updated`. */
export interface UpdateReport {
  readonly outcome: 'current' | 'planned' | 'updated' | 'conflicted' | 'unrenewed';
  readonly changes: readonly { readonly action: 'add' | 'change' | 'delete'; readonly file: string }[];
  readonly conflicts: readonly UpdateConflict[];
  /** The ids of the receipts that are stale with the new packages and have not been renewed. */
  readonly staleReceipts: readonly string[];
  readonly renewals: readonly Qualification[];
}

const EMPTY_REPORT: UpdateReport = { outcome: 'current', changes: [], conflicts: [], staleReceipts: [], renewals: [] };

/**
 * Brings the first-party packages of the catalog at `options.root` up to the installed release, and renews the user's
 * receipts that they make stale. It writes all of that or nothing.
 */
export async function updateCatalog(options: UpdateOptions): Promise<UpdateReport> {
  const { root } = options;
  assertCatalogExists(root);
  const plan = planUpdate(root, getWinners(options));
  if (!plan) return EMPTY_REPORT;
  if (plan.conflicts.length > 0) return { ...EMPTY_REPORT, outcome: 'conflicted', conflicts: plan.conflicts };
  // A conflict that the user's version wins changes only the origin.
  if (plan.edits.size === 0 && !options.keep) return EMPTY_REPORT;

  const original = await SourceCatalog.open({ root });
  const proposed = await original.withEdits(new Map([...plan.edits, [ORIGIN_FILE, serializeRecord(plan.origin)]]));
  const listNewlyStale = (catalog: SourceCatalog): AdmittedReceipt[] => listNewlyStaleReceipts(original, catalog);
  const dueReceipts = options.renew && !options.dryRun ? listNewlyStale(proposed) : [];
  const { renewals, edits } = await renewInCopy(proposed.tree.overlay, dueReceipts, options);
  const renewed = await proposed.withEdits(edits);

  const staleReceipts = listNewlyStale(renewed).map(({ receipt }) => receipt.id);
  const report = { changes: listChanges(original, renewed.tree.overlay), conflicts: [], staleReceipts, renewals };
  if (options.dryRun) return { outcome: 'planned', ...report };
  if (options.renew && staleReceipts.length > 0) return { outcome: 'unrenewed', ...report };
  await renewed.writeEdits(new Map(), { blockOn: 'new', isTolerated: ({ code }) => code === 'stale-receipt' });
  writeEditorSchemas(root);
  return { outcome: 'updated', ...report };
}

/** Throws `usage` for a file without a conflict, so that a misspelled path is not ignored. */
function getWinners({ root, keep = [], overwrite = [] }: UpdateOptions): Map<string, MergeSide> {
  const winners = new Map<string, MergeSide>();
  for (const [index, file] of [...keep, ...overwrite].entries()) {
    if (winners.has(file) || !planUpdate(root)?.conflicts.some((conflict) => conflict.file === file))
      throw new ModelfitError('usage', `--keep and --overwrite take each conflicting file once, got ${file}`);
    winners.set(file, index < keep.length ? 'local' : 'shipped');
  }
  return winners;
}

/** Returns the admitted receipts that are stale in `updated`, and were not in `original`. Expiry does not count. */
function listNewlyStaleReceipts(original: SourceCatalog, updated: SourceCatalog): AdmittedReceipt[] {
  const listStale = ({ packages }: SourceCatalog): AdmittedReceipt[] =>
    listAdmittedReceipts(packages, -Infinity).filter(({ outdatedReason }) => outdatedReason);
  const originalIds = new Set(listStale(original).map(({ receipt }) => receipt.id));
  return listStale(updated).filter(({ receipt }) => !originalIds.has(receipt.id));
}

/** Renews `receipts` in a copy of the catalog that has `updateEdits`. Returns the results and the sources they changed. */
async function renewInCopy(
  updateEdits: SourceEdits,
  receipts: readonly AdmittedReceipt[],
  { root, endpoint, modelFile, agentBin, alreadySandboxed, progress }: RenewalOptions,
): Promise<{ renewals: Qualification[]; edits: SourceEdits }> {
  if (receipts.length === 0) return { renewals: [], edits: new Map() };
  using staged = stageCatalog(root);
  await writeAllOrNone(staged.root, updateEdits);
  const ids = [...new Set(receipts.map(({ packageId }) => packageId))];
  const runOptions = { endpoint, modelFile, agentBin, alreadySandboxed, progress };
  const renewals = await qualifyAndRenew({ ...runOptions, root: staged.root, ids, stale: true }).catch(
    (error: unknown): Qualification[] => {
      // With a single job, `qualify` throws the error that it would otherwise return.
      if (!(error instanceof ModelfitError) || error instanceof DiagnosticsError) throw error;
      return [{ subject: ids.join(', '), ok: false, error: { code: error.code, message: error.message } }];
    },
  );
  const edits = staged.listEdits();
  staged.assertNoConcurrentEdits(edits);
  return { renewals, edits };
}

function listChanges({ tree }: SourceCatalog, edits: SourceEdits): UpdateReport['changes'] {
  return [...edits].map(([file, text]) => {
    if (text === null) return { action: 'delete', file };
    return { action: tree.exists(file) ? 'change' : 'add', file };
  });
}
