import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { getShardIndex, getShardPath, SEAL_PATH, UNDO_DIRECTORY } from '../contract/bundle-paths.ts';
import { ModelfitError } from '../contract/errors.ts';
import type { BundleShardV1, SealV1 } from '../contract/generated/types.ts';
import { computeSha256Hex } from '../contract/integrity.ts';
import { MAX_BUNDLE_FILE_BYTES } from '../contract/limits.ts';
import { tryReadLimitedFile } from '../util/read-file.ts';

/** The files that a seal binds, by their path in the bundle. No byte is returned before its digest is checked. */
export interface SealedFiles {
  readonly directory: string;
  readonly sequence: number;
  readonly development: boolean;
  /** The paths of the shards, which list the other files and are sealed too. */
  readonly shards: readonly string[];
  has(path: string): boolean;
  /** Returns the sealed SHA-256 of `path` in hex, or undefined if the seal does not bind it. */
  getDigest(path: string): string | undefined;
  /** Reads the file on every call, because a buffer cannot be frozen. After a killed build it reads the undo copy. */
  readBytes(path: string): Buffer;
  /** Whether another program that opens `path` reads the sealed bytes. */
  isIntactOnDisk(path: string): boolean;
  /** Returns the parsed file, cached and deeply frozen. */
  readJson<Document>(path: string): Document;
  /** Returns every path that the shards list, sorted. */
  listPaths(): readonly string[];
}

/** Sorted paths. A bundle is intact when all three lists are empty. */
interface BundleDifferences {
  readonly altered: readonly string[];
  readonly missing: readonly string[];
  readonly extra: readonly string[];
}

/**
 * Gives access to the files in `directory` that the verified `seal` binds. When a file fails its digest check,
 * `wasRebuilt` distinguishes a newer build from damage.
 */
export function openSealedFiles(directory: string, seal: SealV1, wasRebuilt: () => boolean): SealedFiles {
  const shardDigests = new Map(seal.shards.map((digest, shardIndex) => [getShardPath(shardIndex), digest]));
  const shardCache: BundleShardV1['files'][] = [];
  const documentCache = new Map<string, unknown>();

  function readShard(shardIndex: number): BundleShardV1['files'] {
    const path = getShardPath(shardIndex);
    shardCache[shardIndex] ??= parseVerified<BundleShardV1>(readBytes(path), path).files;
    return shardCache[shardIndex];
  }

  // A shard binds each path to its digest. That prevents a swap of two signed files, and proves that a file is absent.
  function getDigest(path: string): string | undefined {
    if (shardDigests.has(path)) return shardDigests.get(path);
    const digests = readShard(getShardIndex(path, seal.shards.length));
    return Object.hasOwn(digests, path) ? digests[path] : undefined;
  }

  function readVerified(path: string, expectedDigest: string | undefined): Buffer | undefined {
    // The paths are already normalized, and `join` would add about 5% to the time of the first answer.
    const content = tryReadLimitedFile(`${directory}/${path}`, { maxBytes: MAX_BUNDLE_FILE_BYTES });
    return content && computeSha256Hex(content) === expectedDigest ? content : undefined;
  }

  function readBytes(path: string): Buffer {
    const digest = getDigest(path);
    if (!digest) throw new ModelfitError('not-sealed', `the bundle holds no ${path}`);
    const content = readVerified(path, digest) ?? readVerified(join(UNDO_DIRECTORY, digest), digest);
    if (content) return content;
    if (wasRebuilt()) {
      throw new ModelfitError('bundle-replaced', `a newer build has replaced ${path}; open the catalog again`);
    }
    throw new ModelfitError('bundle-damaged', `${path} is missing, or is not the file that was sealed`);
  }

  return {
    directory,
    sequence: seal.sequence,
    development: seal.development,
    shards: Object.freeze([...shardDigests.keys()]),
    has: (path) => getDigest(path) !== undefined,
    getDigest,
    readBytes,
    isIntactOnDisk: (path) => getDigest(path) !== undefined && readVerified(path, getDigest(path)) !== undefined,
    readJson: <Document>(path: string) =>
      documentCache.getOrInsertComputed(path, () => freezeDeep(parseVerified(readBytes(path), path))) as Document,
    listPaths: () => Object.freeze(seal.shards.flatMap((_, shardIndex) => Object.keys(readShard(shardIndex))).sort()),
  };
}

/** Reads every file, and returns how the directory differs from the sealed set of paths and bytes. */
export function verifyBundle(files: SealedFiles): BundleDifferences {
  const present = new Set(listFiles(files.directory, ''));
  const isDamaged = (path: string): boolean => !(present.has(path) && files.isIntactOnDisk(path));
  const damagedShards = files.shards.filter(isDamaged);
  // The set of sealed files is known only when every shard is intact.
  const hasAllShards = damagedShards.length === 0;
  const damaged = hasAllShards ? files.listPaths().filter(isDamaged) : damagedShards;
  const isUndoCopy = (path: string): boolean => files.development && path.startsWith(`${UNDO_DIRECTORY}/`);
  return freezeDeep({
    altered: damaged.filter((path) => present.has(path)),
    missing: damaged.filter((path) => !present.has(path)),
    extra: [...present]
      .filter((path) => hasAllShards && path !== SEAL_PATH && !files.has(path) && !isUndoCopy(path))
      .sort(),
  });
}

/** Returns one line for each path in `differences`. */
export function describeBundleDifferences(differences: BundleDifferences): string[] {
  return Object.entries(differences).flatMap(([kind, paths]: [string, string[]]) =>
    paths.map((path) => `${kind}: ${path}`),
  );
}

/** Throws `bundle-damaged`, listing each difference, unless the directory holds exactly the sealed files. */
export function assertBundleIntact(files: SealedFiles): void {
  const lines = describeBundleDifferences(verifyBundle(files));
  if (lines.length > 0) {
    throw new ModelfitError('bundle-damaged', ['the bundle is not as it was sealed', ...lines].join('\n  '));
  }
}

/** Parses JSON `bytes` whose signature or digest has been verified, and checks only their format version. */
export function parseVerified<Document>(bytes: Buffer, name: string): Document {
  const document = JSON.parse(bytes.toString()) as Document & { formatVersion?: unknown };
  if ((document.formatVersion ?? 1) !== 1) {
    throw new ModelfitError('unsupported-format', `${name}: expected format version 1, got ${document.formatVersion}`);
  }
  return document;
}

/** Freezes `value` and everything that it contains, and returns it. */
export function freezeDeep<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value)) {
    for (const child of Object.values(Object.freeze(value))) freezeDeep(child);
  }
  return value;
}

/** A symbolic link to a directory is listed and not followed, so the files behind it count as missing. */
function listFiles(directory: string, prefix: string): string[] {
  return readdirSync(join(directory, prefix), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? listFiles(directory, `${prefix}${entry.name}/`) : prefix + entry.name,
  );
}
