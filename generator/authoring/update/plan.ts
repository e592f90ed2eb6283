import { posix } from 'node:path';
import type { CatalogOriginV1 } from '../../../runtime/contract/generated/types.ts';
import { computeDigest } from '../../../runtime/contract/integrity.ts';
import { SUPPORT_DIRECTORY } from '../../compile/layout.ts';
import { type SourceEdits, SourceTree } from '../../compile/source-tree.ts';
import { getInstalledPath, readToolVersion } from '../../util/installation.ts';
import {
  createOrigin,
  hasPackage,
  listPackageIds,
  readOrigin,
  readShippedFiles,
  selectPackageFiles,
} from '../origin.ts';
import { type MergeSide, mergeDocument } from './merge-document.ts';

const RECEIPT_FILE_PATTERN = /\/optimizations\/qualifications\//;

/** A file that both the user and the installed release have changed. */
export interface UpdateConflict {
  readonly file: string;
  readonly reason: string;
}

interface UpdatePlan {
  /** The changes to the catalog's sources. They omit the files that have a conflict. */
  readonly edits: SourceEdits;
  readonly conflicts: readonly UpdateConflict[];
  /** The origin of the catalog after `edits`. */
  readonly origin: CatalogOriginV1;
}

/** What to do with one file: write `text`, delete it (null), report `conflict`, or nothing. */
interface FileUpdate {
  readonly text?: string | null;
  readonly conflict?: string;
}

/**
 * Compares the first-party files of the catalog at `root` with their origin and with the installed release. `winners`
 * resolves conflicts, by file. Returns undefined if the catalog has no origin, or one from a later release.
 */
export function planUpdate(root: string, winners: ReadonlyMap<string, MergeSide> = new Map()): UpdatePlan | undefined {
  const origin = readOrigin(root);
  if (!origin || origin.release.localeCompare(readToolVersion(), 'en', { numeric: true }) > 0) return undefined;
  const allShippedFiles = readShippedFiles();
  const receivedIds = listPackageIds(Object.keys(origin.digests));
  // A package that the user has deleted stays deleted, and the user's own package never gets a shipped one's files.
  const packageIds = listPackageIds(allShippedFiles.keys()).filter((id) =>
    receivedIds.includes(id) ? hasPackage(root, id) : origin.allPackages && !hasPackage(root, id),
  );
  const shippedFiles = selectPackageFiles(allShippedFiles, packageIds);
  const receivedFiles = selectPackageFiles(new Map(Object.entries(origin.digests)), packageIds);

  const tree = new SourceTree(root);
  const edits = new Map<string, string | null>();
  const conflicts: UpdateConflict[] = [];
  for (const file of [...new Set([...shippedFiles.keys(), ...receivedFiles.keys()])].sort()) {
    const { text, conflict } = planFileUpdate(tree, origin, file, shippedFiles.get(file), winners.get(file));
    if (conflict) conflicts.push({ file, reason: conflict });
    else if (text !== undefined) edits.set(file, text);
  }

  const nextOrigin = createOrigin(shippedFiles, origin.allPackages);
  // The digests of a deleted package remain, so that the next update does not take it for a new one.
  const deletedPackageDigests = Object.entries(origin.digests).filter(
    ([file]) => origin.allPackages && !receivedFiles.has(file),
  );
  const digests = { ...Object.fromEntries(deletedPackageDigests), ...nextOrigin.digests };
  return { edits: reconcileReceiptEdits(root, edits), conflicts, origin: { ...nextOrigin, digests } };
}

/** Whether `modelfit update` would change a source of the catalog at `root`, or report a conflict. */
export function isUpdateDue(root: string): boolean {
  const plan = planUpdate(root);
  return plan !== undefined && plan.edits.size + plan.conflicts.length > 0;
}

function planFileUpdate(
  tree: SourceTree,
  origin: CatalogOriginV1,
  file: string,
  shipped: string | undefined,
  winner: MergeSide | undefined,
): FileUpdate {
  const baseDigest = origin.digests[file];
  if (baseDigest === getOptionalDigest(shipped)) return {};
  const local = tree.exists(file) ? tree.readSource(file).text : undefined;
  if (local === shipped) return {};
  if (baseDigest === getOptionalDigest(local)) return { text: shipped ?? null };
  if (local === undefined) return {};

  const base = origin.texts[file];
  if (base !== undefined && shipped !== undefined) {
    const { text, conflictPaths } = mergeDocument(file, { base, local, shipped }, winner ?? 'local');
    if (conflictPaths.length === 0 || winner) return text === local ? {} : { text };
    return { conflict: `you and the release both changed ${conflictPaths.join(', ')}; see ${getInstalledPath(file)}` };
  }
  if (winner) return winner === 'local' ? {} : { text: shipped ?? null };
  if (shipped === undefined) return { conflict: 'you changed it, and the release removes it' };
  return { conflict: `you and the release both ${baseDigest ? 'changed' : 'added'} it; see ${getInstalledPath(file)}` };
}

function getOptionalDigest(text: string | undefined): string | undefined {
  return text === undefined ? undefined : computeDigest(text);
}

/** Returns `edits` without deleting a receipt that an entry still names, and without adding one that none names. */
function reconcileReceiptEdits(root: string, edits: SourceEdits): SourceEdits {
  const tree = new SourceTree(root, edits);
  if (!edits.keys().some((file) => RECEIPT_FILE_PATTERN.test(file))) return edits;
  const entryFiles = tree.exists(SUPPORT_DIRECTORY) ? tree.listFiles(SUPPORT_DIRECTORY).files : [];
  const entryTexts = entryFiles.map((path) => tree.readSource(`${SUPPORT_DIRECTORY}/${path}`).text);
  const isPinned = (file: string): boolean => entryTexts.some((text) => text.includes(posix.parse(file).name));
  return new Map(
    edits.entries().filter(([file, text]) => !RECEIPT_FILE_PATTERN.test(file) || isPinned(file) === (text !== null)),
  );
}
