import { isDeepStrictEqual } from 'node:util';
import { CATALOG_PATH, MATRIX_RESULTS_DIRECTORY } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import isAcceptance from '../../runtime/contract/generated/guards/bundle-acceptance.js';
import isCatalog from '../../runtime/contract/generated/guards/bundle-catalog.js';
import isPackage from '../../runtime/contract/generated/guards/bundle-package.js';
import isProfile from '../../runtime/contract/generated/guards/bundle-profile.js';
import isReceipt from '../../runtime/contract/generated/guards/bundle-receipt.js';
import isEntry from '../../runtime/contract/generated/guards/bundle-support-entry.js';
import isMatrixResults from '../../runtime/contract/generated/guards/matrix-results.js';
import { MAX_NESTING } from '../../runtime/contract/limits.ts';
import { createFileError } from '../../runtime/documents/diagnostics.ts';
import { type CatalogRecords, createCatalogRecords } from '../../runtime/resolver/records.ts';
import { createResolver } from '../../runtime/resolver/resolve.ts';
import { exceedsDepth, isMapping } from '../../runtime/util/data.ts';
import { compareText } from '../../runtime/util/text.ts';
import type { PackageCode } from '../compile/helper-edits.ts';
import { parsePackagePath, parseRecordPath } from './inventory.ts';

const RECORD_GUARDS = { profiles: isProfile, receipts: isReceipt, support: isEntry, acceptance: isAcceptance };

/** Returns the helpers and artifacts of the package `packageId`, without running them. */
export type CodeLoader = (packageId: string) => Promise<PackageCode>;

/**
 * The files of one catalog in a comparison. They are unsigned and untrusted, so each file is validated when it is read.
 */
export class CatalogSnapshot {
  readonly name: string;
  readonly files: ReadonlyMap<string, Buffer>;
  /** `records` and `resolve` are undefined if the snapshot has no files. */
  readonly records: CatalogRecords | undefined;
  readonly resolve: ReturnType<typeof createResolver> | undefined;
  readonly loadCode: CodeLoader;
  readonly #parsed: Map<string, unknown> = new Map();

  constructor(name: string, files: ReadonlyMap<string, Buffer>, loadCode: CodeLoader) {
    this.loadCode = loadCode;
    this.name = name;
    this.files = files;
    const readJson = <Document>(path: string): Document => {
      if (files.has(path)) return this.readJson(path) as Document;
      throw new ModelfitError('bundle-damaged', `the catalog ${name} has no file ${path}`);
    };
    this.records = files.size > 0 ? createCatalogRecords({ has: (path) => files.has(path), readJson }) : undefined;
    this.resolve = this.records && createResolver(this.records);
  }

  /** Returns the validated content of the file at `path`, or undefined if the snapshot has no such file. */
  readJson<Document>(path: string): Document | undefined {
    const bytes = this.files.get(path);
    return (
      bytes &&
      (this.#parsed.getOrInsertComputed(path, () =>
        parseBundleFile(this.name, path, bytes, getTypeGuard(path)),
      ) as Document)
    );
  }
}

/** Returns the content of the file `path` of a snapshot. Throws a `DiagnosticsError` unless it satisfies `isValid`. */
export function parseBundleFile(
  snapshotName: string,
  path: string,
  bytes: Buffer,
  isValid: (value: unknown) => boolean,
): unknown {
  try {
    const value: unknown = JSON.parse(new TextDecoder().decode(bytes));
    if (!exceedsDepth(value, 2 * MAX_NESTING) && isValid(value)) return value;
  } catch {
    // A syntax error is reported below, like a schema violation.
  }
  throw createFileError(
    `${snapshotName}: ${path}`,
    'bundle-damaged',
    'expected a bundle file as the compiler writes it',
    'build the catalog again',
  );
}

export interface SnapshotComparison {
  readonly before: CatalogSnapshot;
  readonly after: CatalogSnapshot;
  /** The paths whose JSON content differs; formatting is ignored. */
  readonly changed: ReadonlySet<string>;
}

/** Finds the files that were added, removed or changed between `before` and `after`. */
export function compareSnapshots(before: CatalogSnapshot, after: CatalogSnapshot): SnapshotComparison {
  const hasChanged = (path: string): boolean => {
    const [oldBytes, newBytes] = [before.files.get(path), after.files.get(path)];
    return (
      !oldBytes ||
      !newBytes ||
      (!oldBytes.equals(newBytes) && !isDeepStrictEqual(before.readJson(path), after.readJson(path)))
    );
  };
  const paths = [...new Set([...before.files.keys(), ...after.files.keys()])];
  return { before, after, changed: new Set(paths.filter(hasChanged).sort(compareText)) };
}

function getTypeGuard(path: string): (value: unknown) => boolean {
  const directory = parseRecordPath(path)?.directory;
  if (directory) return RECORD_GUARDS[directory];
  if (path === CATALOG_PATH) return isCatalog;
  if (path.startsWith(MATRIX_RESULTS_DIRECTORY)) return isMatrixResults;
  return parsePackagePath(path) ? isPackage : isMapping;
}
