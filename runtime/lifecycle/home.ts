import {
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { ModelfitError } from '../contract/errors.ts';
import { MAX_SOURCE_BYTES } from '../contract/limits.ts';
import { createFileError } from '../documents/diagnostics.ts';
import { type Owner, removeStagedFiles, replaceFile, syncDirectory, wrapWriteErrors } from '../util/atomic-write.ts';
import { withLock } from '../util/lock.ts';
import { describeSystemError, readLimitedFile } from '../util/read-file.ts';

export const STATE_DIRECTORY: string = '.modelfit';

/** An agent's home directory, or a copy of one. A `path` parameter in this module is relative to it, or absolute. */
export interface Home extends Owner {
  /** Absolute, with every link resolved. */
  readonly directory: string;
}

interface HomeWriteOptions {
  /** The mode of a new file. Default: 0o600, because a config may come to hold keys. */
  readonly mode?: number;
  /** Runs immediately before the file is replaced, and may throw. */
  readonly recheck?: () => void;
}

/** Returns the home at `directory`. Throws a `ModelfitError` with `code` if that is not a directory. */
export function openHome(directory: string, code: 'home-invalid' | 'backup-invalid' = 'home-invalid'): Home {
  const stats = statSync(directory, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) throw new ModelfitError(code, `expected a directory at ${directory}`);
  return { directory: realpathSync(directory), uid: stats.uid, gid: stats.gid };
}

/** Whether `path` is under the home, without resolving links. */
export function isInsideHome(home: Home, path: string): boolean {
  return resolve(home.directory, path).startsWith(join(home.directory, sep));
}

/**
 * Returns `path` relative to the home if it is the home or is under it, also by way of a link to the home. Otherwise
 * returns it as an absolute path.
 */
export function toHomePath(home: Home, path: string): string {
  const absolute = resolve(home.directory, path);
  for (let ancestor = absolute; ; ancestor = dirname(ancestor)) {
    if (existsSync(ancestor) && realpathSync(ancestor) === home.directory) return relative(ancestor, absolute) || '.';
    if (ancestor === dirname(ancestor)) return absolute;
  }
}

/**
 * Returns the real path of `path`, which need not exist. Only the home's owner may follow a link or an absolute path
 * out of the home: otherwise that user could redirect the reads and writes of root.
 */
export function resolveHomePath(home: Home, path: string): string {
  const realPath = resolveRealPath(resolve(home.directory, path));
  if (!realPath) throw new ModelfitError('home-invalid', `${path} is behind a broken link`);
  const callerUid = process.getuid?.() ?? home.uid;
  if (callerUid === home.uid || isInsideHome(home, realPath)) return realPath;
  throw new ModelfitError(
    'home-invalid',
    `${path} ${isAbsolute(path) ? 'is outside' : 'is behind a link that leaves'} the home, which belongs to uid ` +
      `${home.uid}, not to uid ${callerUid}. Run the command as the home's owner`,
  );
}

/** Returns the bytes of the file at `path`, or undefined if it does not exist. */
export function readHomeFile(home: Home, path: string, maxBytes: number = MAX_SOURCE_BYTES): Buffer | undefined {
  try {
    const file = resolveHomePath(home, path);
    return existsSync(file) ? readLimitedFile(file, { maxBytes }) : undefined;
  } catch (error) {
    if (!(error instanceof ModelfitError)) {
      throw createFileError(path, 'file-unreadable', `cannot read the file: ${describeSystemError(error)}`);
    }
    throw error.code === 'home-invalid' ? error : createFileError(path, error.code, error.message);
  }
}

/** Returns the names in the directory at `path`, or undefined if there is no readable directory there. */
export function listHomeDirectory(home: Home, path: string): string[] | undefined {
  try {
    return readdirSync(resolveHomePath(home, path));
  } catch {
    return undefined;
  }
}

/** Atomically replaces the file at `path` with `content`, or deletes it if `content` is undefined. */
export function writeHomeFile(
  home: Home,
  path: string,
  content?: string | Uint8Array,
  { mode = 0o600, recheck }: HomeWriteOptions = {},
): void {
  replaceFile(resolveHomePath(home, path), content, { mode, owner: home, displayPath: path, recheck });
}

/** Runs `work` while this process holds the home's lock. */
export function withHomeLock<Result>(home: Home, work: () => Promise<Result>): Promise<Result> {
  return withLock(resolveHomePath(home, STATE_DIRECTORY), () => {
    createDirectories(home, [STATE_DIRECTORY]);
    removeStagedHomeFiles(home, `${STATE_DIRECTORY}/state`);
    return work();
  });
}

/** Removes the temporary files that interrupted writes left for `path` and for the files whose name starts with it. */
export function removeStagedHomeFiles(home: Home, path: string): void {
  // A linked config is staged beside the link's target, and its held values beside the link.
  for (const file of [resolveHomePath(home, path), resolve(home.directory, path)]) {
    wrapWriteErrors(path, () => removeStagedFiles(file));
  }
}

/** Returns the directories that writing `path` would create, outermost first. */
export function findMissingDirectories(home: Home, path: string): string[] {
  const directory = dirname(path);
  return existsSync(resolve(home.directory, directory)) ? [] : [...findMissingDirectories(home, directory), directory];
}

/** Creates `directories`. Under root, as in an image build, they are given to the home's owner. */
export function createDirectories(home: Home, directories: readonly string[]): void {
  for (const path of directories) {
    const directory = resolveHomePath(home, path);
    wrapWriteErrors(path, () => {
      mkdirSync(directory, { recursive: true });
      if (process.getuid?.() === 0) chownSync(directory, home.uid, home.gid);
      syncDirectory(dirname(directory));
    });
  }
}

/** Removes those of `directories` that are empty, innermost first. Returns the ones that remain. */
export function removeEmptyDirectories(home: Home, directories: readonly string[]): string[] {
  for (const path of directories.toSorted().toReversed()) {
    const directory = resolveHomePath(home, path);
    if (existsSync(directory) && readdirSync(directory).length === 0) wrapWriteErrors(path, () => rmdirSync(directory));
  }
  return directories.filter((path) => existsSync(resolve(home.directory, path)));
}

/** Removes the directory at `path` with its content. If `path` is a link, only the link is removed. */
export function removeDirectoryTree(home: Home, path: string): void {
  const directory = join(resolveHomePath(home, dirname(path)), basename(path));
  wrapWriteErrors(path, () => rmSync(directory, { recursive: true, force: true }));
}

/** Returns undefined if `file` or one of its ancestors is a broken link. */
function resolveRealPath(file: string): string | undefined {
  if (existsSync(file)) return realpathSync(file);
  if (lstatSync(file, { throwIfNoEntry: false })) return undefined;
  const directory = resolveRealPath(dirname(file));
  return directory && join(directory, basename(file));
}
