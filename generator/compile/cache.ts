import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import type { SourceTree } from './source-tree.ts';

export interface CacheLocation {
  readonly directory: string;
  /** Identifies the code that computed the results. A cache of another version is ignored. */
  readonly version: string;
}

type CacheEntry = [key: string, fingerprint: string, value: unknown];

const CHECKSUM_LENGTH = 64;

/** Recomputing one result in this many is cheaper than rewriting the cache file. */
const ENTRIES_PER_MISS = 100;

/** The coarsest file systems store times in steps of two seconds, so two edits within a step get the same time. */
const TIMESTAMP_RESOLUTION_MS = 2000;

/** The results of earlier compilations, each valid while its fingerprint is unchanged. Losing one only costs time. */
export interface BuildCache {
  /** Returns a value that changes whenever `file` does, or undefined if its results must not be cached. */
  getFingerprint(tree: SourceTree, file: string): string | undefined;
  /** Returns the value stored under `key` with the same `fingerprint`, or undefined. */
  get<Value>(key: string, fingerprint: string | undefined): Value | undefined;
  /** Stores `value` under `key`, unless `fingerprint` is undefined. Returns `value`, which must not be changed. */
  set<Value>(key: string, fingerprint: string | undefined, value: Value): Value;
  /** Returns the separate cache `name`, for many results of similar cost. `save` saves it too. */
  openSection(name: string): BuildCache;
  save(): void;
}

export const NO_CACHE: BuildCache = {
  getFingerprint: () => undefined,
  get: () => undefined,
  set: (_key, _fingerprint, value) => value,
  openSection: () => NO_CACHE,
  save: () => {},
};

/** Its fingerprint is the content, so it also serves a copy of the catalog, a proposed edit and a file just written. */
class MemoryCache implements BuildCache {
  readonly #entries = new Map<string, CacheEntry>();
  readonly #sections = new Map<string, MemoryCache>();

  getFingerprint(tree: SourceTree, file: string): string | undefined {
    try {
      return computeSha256Hex(tree.readBytes(file));
    } catch {
      // The step that needs the file reports the error.
      return undefined;
    }
  }

  get<Value>(key: string, fingerprint: string | undefined): Value | undefined {
    const entry = this.#entries.get(key);
    return entry?.[1] === fingerprint ? (entry?.[2] as Value) : undefined;
  }

  set<Value>(key: string, fingerprint: string | undefined, value: Value): Value {
    if (fingerprint !== undefined) this.#entries.set(key, [key, fingerprint, value]);
    return value;
  }

  openSection(name: string): BuildCache {
    return this.#sections.getOrInsertComputed(name, () => new MemoryCache());
  }

  save(): void {}
}

/** The cache of this process, for a command that compiles the catalog again after each edit. */
export const PROCESS_CACHE: BuildCache = new MemoryCache();

/** The cache between builds. Its fingerprint is the file's metadata, so an unchanged file is not read. */
export class DiskCache implements BuildCache {
  readonly #location: CacheLocation;
  readonly #name: string;
  readonly #loadedEntries = new Map<string, CacheEntry>();
  readonly #usedEntries: CacheEntry[] = [];
  readonly #sections: BuildCache[] = [];
  #missCount = 0;

  /** Loads the cache file `name` at `location`. */
  constructor(location: CacheLocation, name: string = 'packages') {
    this.#location = location;
    this.#name = name;
    for (const entry of this.#load()) this.#loadedEntries.set(entry[0], entry);
  }

  getFingerprint(tree: SourceTree, file: string): string | undefined {
    const stats = tree.getDiskStats(file);
    if (stats === undefined || Date.now() - stats.ctimeMs < TIMESTAMP_RESOLUTION_MS) return undefined;
    return `${stats.ino} ${stats.size} ${Math.trunc(stats.ctimeMs)}`;
  }

  openSection(name: string): BuildCache {
    const section = new DiskCache(this.#location, name);
    this.#sections.push(section);
    return section;
  }

  get<Value>(key: string, fingerprint: string | undefined): Value | undefined {
    const entry = this.#loadedEntries.get(key);
    if (entry === undefined || entry[1] !== fingerprint) return undefined;
    this.#usedEntries.push(entry);
    return entry[2] as Value;
  }

  set<Value>(key: string, fingerprint: string | undefined, value: Value): Value {
    if (fingerprint !== undefined) {
      this.#usedEntries.push([key, fingerprint, value]);
      this.#missCount++;
    }
    return value;
  }

  /** Writes the entries that this build used. The write is not atomic: a partial file fails the checksum. */
  save(): void {
    for (const section of this.#sections) section.save();
    if (this.#missCount * ENTRIES_PER_MISS <= this.#usedEntries.length) return;
    const body = Buffer.from(JSON.stringify([this.#location.version, this.#usedEntries]));
    const file = join(this.#location.directory, this.#name);
    try {
      mkdirSync(this.#location.directory, { recursive: true });
      writeFileSync(file, computeSha256Hex(body));
      writeFileSync(file, body, { flag: 'a' });
    } catch {
      // The cache is optional. If the disk is full, writing the bundle reports it.
    }
  }

  #load(): CacheEntry[] {
    try {
      const bytes = readFileSync(join(this.#location.directory, this.#name));
      const body = bytes.subarray(CHECKSUM_LENGTH);
      if (bytes.toString('latin1', 0, CHECKSUM_LENGTH) !== computeSha256Hex(body)) return [];
      const [version, entries] = JSON.parse(body.toString()) as [string, CacheEntry[]];
      return version === this.#location.version ? entries : [];
    } catch {
      return [];
    }
  }
}

/** Returns one fingerprint for the names and contents of `files`, or undefined if `cache` has none for one of them. */
export function combineFingerprints(cache: BuildCache, tree: SourceTree, files: readonly string[]): string | undefined {
  const fingerprints = files.map((file) => cache.getFingerprint(tree, file));
  return fingerprints.includes(undefined) ? undefined : computeSha256Hex([...files, ...fingerprints].join('\n'));
}
