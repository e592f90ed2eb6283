import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempDisposableSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { getPackagePath, getRecordPath } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import isReceiptPack from '../../runtime/contract/generated/guards/bundle-receipt-pack.js';
import type { BundlePackageV1, BundleReceiptPackV1 } from '../../runtime/contract/generated/types.ts';
import { DiagnosticsError } from '../../runtime/documents/diagnostics.ts';
import { decodeSourceText, parseValidDocument } from '../../runtime/documents/read-document.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import { RECORD_KINDS } from '../compile/record-kinds.ts';
import { serializeBundleRecord } from '../compile/records.ts';
import { SourceTree } from '../compile/source-tree.ts';
import { compilePackageCode, createPackageCode } from './package-code.ts';
import { CatalogSnapshot, type CodeLoader, parseBundleFile } from './snapshot.ts';

const COMMITTED_DIRECTORY = 'dist-catalog/catalog';

/** Matches the source of a receipt, and captures its package id. Hidden files are not sources. */
const RECEIPT_SOURCE_PATTERN =
  /^agents\/(?:_external\/)?([^_./][^/]*)\/optimizations\/qualifications\/(?:[^.#/][^/]*\/)*[^.#/][^/]*\.(?:ya?ml|json)$/i;
const RECEIPT_PACK_PATTERN = /catalog\/([^_/][^/]*)\/receipts\/_\d+\.json$/;
const RECORD_SOURCE_PATTERN = /^agents\/_catalog\/|\/optimizations\/(?:profiles|acceptance|qualifications)\//;

type FileEntry = readonly [path: string, bytes: Buffer];

/** Reads the files under `directory` whose paths satisfy `isIncluded`. Every path is relative to one root. */
type FileReader = (directory: string, isIncluded?: (path: string) => boolean) => FileEntry[];

/** Reads the catalog that `name` refers to: a bundle directory, or else a revision of the git repository at `root`. */
export function readSnapshot(root: string, name: string): CatalogSnapshot {
  const catalogDirectory = [join(name, 'catalog'), join(name, COMMITTED_DIRECTORY), name].find((path) =>
    existsSync(join(path, 'catalog.json')),
  );
  if (!catalogDirectory) return readRepository(name, (...args) => readRevision(root, name, ...args));
  const workingTree = resolve(catalogDirectory, '../..');
  const isInWorkingTree =
    resolve(catalogDirectory) === join(workingTree, COMMITTED_DIRECTORY) && existsSync(join(workingTree, 'agents'));
  return isInWorkingTree
    ? readRepository(name, (...args) => readDirectory(workingTree, ...args))
    : readBundle(name, catalogDirectory);
}

/** A bundle has its receipts in `catalogDirectory`, and its compiled helpers beside it. */
function readBundle(name: string, catalogDirectory: string): CatalogSnapshot {
  const files = readDirectory(catalogDirectory, '.').map(([path, bytes]): FileEntry => [`catalog/${path}`, bytes]);
  const snapshot: CatalogSnapshot = new CatalogSnapshot(
    name,
    new Map(files.flatMap((file) => unpackReceipts(name, file))),
    async (packageId) => {
      const record = snapshot.readJson(getPackagePath(packageId)) as BundlePackageV1;
      const codeFiles = readDirectory(resolve(catalogDirectory, '..'), `lib/packages/${packageId}`);
      return createPackageCode(name, record, new Map(codeFiles));
    },
  );
  return snapshot;
}

/** Returns one file for each receipt if `file` is a receipt pack, and otherwise `file`. */
function unpackReceipts(snapshotName: string, file: FileEntry): FileEntry[] {
  const [, packageId] = RECEIPT_PACK_PATTERN.exec(file[0]) ?? [];
  if (packageId === undefined) return [file];
  const { receipts } = parseBundleFile(snapshotName, ...file, isReceiptPack) as BundleReceiptPackV1;
  return receipts.map((receipt) => [
    getRecordPath(packageId, 'receipts', receipt.document.metadata.id),
    Buffer.from(JSON.stringify(receipt)),
  ]);
}

/** A repository commits receipts and helpers only as sources, so they are compiled from there. */
function readRepository(name: string, readFiles: FileReader): CatalogSnapshot {
  const committedFiles = readFiles(COMMITTED_DIRECTORY, (path) => !RECEIPT_PACK_PATTERN.test(path)).map(
    ([path, bytes]): FileEntry => [path.replace(/^dist-catalog\//, ''), bytes],
  );
  // A revision from before the catalog was first built yields no files.
  const receiptSources =
    committedFiles.length > 0 ? readFiles('agents', (path) => RECEIPT_SOURCE_PATTERN.test(path)) : [];
  const loadCode: CodeLoader = async (packageId) => {
    const sources = readFiles('agents', (path) => !RECORD_SOURCE_PATTERN.test(path));
    using emptyRoot = mkdtempDisposableSync(join(tmpdir(), 'modelfit-diff-'));
    const overlay = new Map(sources.map(([path, bytes]) => [path, bytes.toString()]));
    return await compilePackageCode(name, new SourceTree(emptyRoot.path, overlay), packageId);
  };
  const receipts = receiptSources.map((source) => compileReceipt(name, source));
  return new CatalogSnapshot(name, new Map([...committedFiles, ...receipts]), loadCode);
}

/** Returns the bundle file for the receipt source at `path` in the snapshot `snapshotName`. */
function compileReceipt(snapshotName: string, [path, bytes]: FileEntry): FileEntry {
  const file = `${snapshotName}: ${path}`;
  const [, packageId = ''] = RECEIPT_SOURCE_PATTERN.exec(path) ?? [];
  const document = parseValidDocument({ file, text: decodeSourceText(bytes, file) }, RECORD_KINDS.receipts.validate);
  RECORD_KINDS.receipts.normalize?.(document);
  const { text } = serializeBundleRecord('receipts', document);
  return [getRecordPath(packageId, 'receipts', document.metadata.id), Buffer.from(text)];
}

/** A `FileReader` for the disk under `root`. A missing directory has no files, and a symbolic link is an error. */
function readDirectory(root: string, directory: string, isIncluded = (_path: string): boolean => true): FileEntry[] {
  const tree = new SourceTree(root);
  if (!tree.exists(directory)) return [];
  const { files, diagnostics } = tree.listFiles(directory);
  if (diagnostics.length > 0) throw new DiagnosticsError(diagnostics);
  const paths = files.map((path) => (directory === '.' ? path : `${directory}/${path}`));
  return paths.filter(isIncluded).map((path) => [path, readFileSync(join(root, path))]);
}

/** A `FileReader` for `revision` of the git repository at `root`. */
function readRevision(
  root: string,
  revision: string,
  directory: string,
  isIncluded = (_path: string): boolean => true,
): FileEntry[] {
  const runGit = (args: string[], input?: string): Buffer => {
    const { status, stdout } = spawnSync('git', ['-C', root, ...args], { input, maxBuffer: Number.POSITIVE_INFINITY });
    if (status === 0) return stdout;
    throw new ModelfitError('file-unreadable', `${quote(revision)} is neither a bundle directory nor a git revision`);
  };
  const tree = runGit(['rev-parse', '--verify', '--end-of-options', `${revision}^{tree}`])
    .toString()
    .trim();
  const listing = runGit(['ls-tree', '-r', '-z', '--long', tree, '--', directory]).toString();
  const blobs = [...listing.matchAll(/\d+ blob (\w+) +(\d+)\t([^\0]+)\0/g)].filter(([, , , path = '']) =>
    isIncluded(path),
  );
  const contents = runGit(['cat-file', '--batch=', '--buffer'], blobs.map(([, id]) => `${id}\n`).join(''));

  // With an empty header format, git writes a newline before and after each blob.
  let offset = 1;
  return blobs.map(([, , size, path = '']) => {
    const start = offset;
    offset += Number(size) + 2;
    return [path, contents.subarray(start, start + Number(size))];
  });
}
