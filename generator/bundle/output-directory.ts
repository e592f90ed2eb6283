import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { SEAL_PATH, UNDO_DIRECTORY } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import { type CacheLocation, DiskCache, NO_CACHE } from '../compile/cache.ts';
import type { BundleFiles } from '../compile/compilation.ts';
import { SourceTree } from '../compile/source-tree.ts';
import { FILES_PER_THREAD, runInWorker } from '../util/threads.ts';

/** The files in a bundle's directory before a build. */
interface OutputDirectoryScan {
  readonly paths: readonly string[];
  /** The hex digest of each path. Empty for a link or a special file. */
  readonly digests: Promise<string[]> | string[];
}

/**
 * A file on disk that differs from the build. A missing file has no `actualDigest`, a stray one no `expectedDigest`.
 */
export interface FileDifference {
  readonly path: string;
  readonly actualDigest?: string | undefined;
  readonly expectedDigest?: string | undefined;
}

interface DigestRequest {
  readonly directory: string;
  readonly paths: readonly string[];
  readonly irregularPaths: ReadonlySet<string>;
  readonly cacheLocation: CacheLocation | undefined;
}

/**
 * Lists and hashes the files in `subdirectories` of `directory`. A large bundle is hashed in a worker while the caller
 * compiles.
 */
export function scanOutputDirectory(
  directory: string,
  subdirectories: readonly string[],
  cacheLocation?: CacheLocation,
): OutputDirectoryScan {
  const paths: string[] = [];
  const irregularPaths = new Set<string>();
  const visit = (prefix: string): void => {
    for (const entry of readdirSync(`${directory}/${prefix}`, { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (prefix === '' && !subdirectories.includes(path)) continue;
      if (entry.isDirectory()) visit(`${path}/`);
      else paths.push(path);
      if (!entry.isFile()) irregularPaths.add(path);
    }
  };
  if (existsSync(directory)) visit('');
  const request: DigestRequest = { directory, paths, irregularPaths, cacheLocation };
  return {
    paths,
    digests: paths.length > FILES_PER_THREAD ? runInWorker('digest-worker', request) : computeFileDigests(request),
  };
}

/** Returns the hex digest of each of `paths`, or an empty string for one that is not a regular file. */
export function computeFileDigests({ directory, paths, irregularPaths, cacheLocation }: DigestRequest): string[] {
  const cache = cacheLocation ? new DiskCache(cacheLocation, 'bundle') : NO_CACHE;
  const tree = new SourceTree(directory);
  const digests = paths.map((path) => {
    if (irregularPaths.has(path)) return '';
    const file = `${directory}/${path}`;
    const fingerprint = cache.getFingerprint(tree, path);
    return cache.get<string>(path, fingerprint) ?? cache.set(path, fingerprint, computeSha256Hex(readFileSync(file)));
  });
  cache.save();
  return digests;
}

/** Returns each path at which the scanned directory differs from `files`. */
export async function findDifferences(
  { paths, digests }: OutputDirectoryScan,
  files: BundleFiles,
): Promise<FileDifference[]> {
  const differences: FileDifference[] = [];
  let presentCount = 0;
  for (const [index, actualDigest] of (await digests).entries()) {
    const path = paths[index] as string;
    const expectedDigest = files.get(path)?.digest;
    if (expectedDigest !== undefined) presentCount++;
    if (expectedDigest !== actualDigest) differences.push({ path, actualDigest, expectedDigest });
  }
  if (presentCount === files.size) return differences;
  const diskPaths = new Set(paths);
  for (const [path, { digest }] of files) if (!diskPaths.has(path)) differences.push({ path, expectedDigest: digest });
  return differences;
}

/**
 * Applies `differences` to `directory`, then replaces its seal with `seal`. New files are staged first, so a full disk
 * changes nothing. Old files move to the undo directory, where a reader of the old seal finds them, so a killed build
 * leaves the old bundle usable. Renaming the seal commits the change.
 */
export function publishBundle(
  directory: string,
  differences: readonly FileDifference[],
  files: BundleFiles,
  seal: string,
): void {
  const undoDirectory = join(directory, UNDO_DIRECTORY);
  const stagingDirectory = join(undoDirectory, 'staged');
  const writes = differences.filter(({ expectedDigest }) => expectedDigest !== undefined);
  try {
    mkdirSync(stagingDirectory, { recursive: true });
    for (const [index, difference] of writes.entries())
      writeFileSync(`${stagingDirectory}/${index}`, getVerifiedText(difference, files));
    writeFileSync(join(stagingDirectory, SEAL_PATH), seal);

    for (const { path, actualDigest, expectedDigest } of differences) {
      if (actualDigest === undefined) continue;
      renameSync(join(directory, path), join(undoDirectory, actualDigest || 'special'));
      if (expectedDigest === undefined) removeEmptyDirectories(directory, dirname(path));
    }
    for (const subdirectory of new Set(writes.map(({ path }) => dirname(path))))
      mkdirSync(join(directory, subdirectory), { recursive: true });
    for (const [index, { path }] of writes.entries())
      renameSync(`${stagingDirectory}/${index}`, `${directory}/${path}`);
    renameSync(join(stagingDirectory, SEAL_PATH), join(directory, SEAL_PATH));
  } catch (cause) {
    rmSync(stagingDirectory, { recursive: true, force: true });
    if (cause instanceof ModelfitError) throw cause;
    throw new ModelfitError('file-unwritable', `cannot write the bundle: ${(cause as Error).message}`, { cause });
  }
  rmSync(undoDirectory, { recursive: true });
}

function getVerifiedText({ path, expectedDigest }: FileDifference, files: BundleFiles): string {
  const text = files.get(path)?.getText() ?? '';
  if (computeSha256Hex(text) === expectedDigest) return text;
  throw new ModelfitError('source-changed', `the source of ${path} changed during the build; build again`);
}

function removeEmptyDirectories(directory: string, subdirectory: string): void {
  for (let path = subdirectory; path !== '.' && readdirSync(join(directory, path)).length === 0; path = dirname(path)) {
    rmdirSync(join(directory, path));
  }
}
