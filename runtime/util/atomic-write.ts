import { randomUUID } from 'node:crypto';
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ModelfitError } from '../contract/errors.ts';
import { describeSystemError } from './read-file.ts';

const STAGED_SUFFIX = '.modelfit-new';
const SET_GROUP_ID = 0o2000;

export interface Owner {
  readonly uid: number;
  readonly gid: number;
}

interface WriteOptions {
  /** The mode of a new file. */
  readonly mode?: number;
  /** The owner of a new file, if root creates it. */
  readonly owner?: Owner;
  /** The file's name in an error. */
  readonly displayPath?: string;
  /** Runs immediately before the file is replaced or deleted, and may throw. */
  readonly recheck?: () => void;
}

/**
 * Replaces `file` in one step that survives a power failure, or deletes it if `content` is undefined. A symbolic link
 * is followed. An existing file keeps its mode, and as much of its owner and group as this process may assign.
 */
export function replaceFile(file: string, content: string | Uint8Array | undefined, options: WriteOptions = {}): void {
  const { mode = 0o644, owner, displayPath = file, recheck } = options;
  wrapWriteErrors(displayPath, () => {
    const existing = statSync(file, { throwIfNoEntry: false });
    if (content !== undefined) {
      const target = existing ? realpathSync(file) : file;
      withStagedFile(target, content, existing?.mode ?? mode, existing ?? (isRoot() ? owner : undefined), (staged) => {
        recheck?.();
        renameSync(staged, target);
      });
    } else if (existing) {
      recheck?.();
      rmSync(file);
      syncDirectory(dirname(file));
    }
  });
}

/**
 * Throws `file-unwritable` unless `replaceFile` would keep the owner, group and hard links of `file`. Writing in place
 * would keep them too, but a crash could then leave half a file.
 */
export function assertReplaceable(file: string, displayPath: string): void {
  wrapWriteErrors(displayPath, () => {
    if (!existsSync(file)) return;
    const { uid, gid, nlink } = statSync(file);
    const directory = dirname(realpathSync(file));
    if (nlink > 1) {
      throw createWriteError(
        displayPath,
        `it has ${nlink} hard links, which replacing it would break; use a symbolic link`,
      );
    }
    accessSync(directory, constants.W_OK);
    if (isRoot() || !process.geteuid) return;
    if (uid !== process.geteuid()) {
      throw createWriteError(
        displayPath,
        `its owner would change from uid ${uid} to ${process.geteuid()}; run as its owner`,
      );
    }
    const directoryStats = statSync(directory);
    const inheritsGroup = (directoryStats.mode & SET_GROUP_ID) !== 0 && directoryStats.gid === gid;
    if (!inheritsGroup && !isGroupMember(gid)) {
      throw createWriteError(displayPath, `its group would change, because uid ${uid} is not a member of gid ${gid}`);
    }
  });
}

/** Creates `file` atomically. Returns false if it exists, so of two racing processes exactly one succeeds. */
export function createFile(file: string, content: string | Uint8Array, mode: number): boolean {
  return wrapWriteErrors(file, () => {
    try {
      withStagedFile(file, content, mode, undefined, (staged) => linkSync(staged, file));
      return true;
    } catch (error) {
      const { code, syscall } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST' && syscall === 'link') return false;
      throw error;
    }
  });
}

/** Removes the temporary files of interrupted writes to paths that start with `file`. The caller must hold a lock. */
export function removeStagedFiles(file: string): void {
  const directory = dirname(file);
  for (const name of existsSync(directory) ? readdirSync(directory) : []) {
    if (name.startsWith(basename(file)) && name.endsWith(STAGED_SUFFIX)) rmSync(join(directory, name));
  }
}

/** Runs `action`, and reports a file system error from it as `file-unwritable` for `displayPath`. */
export function wrapWriteErrors<Result>(displayPath: string, action: () => Result): Result {
  try {
    return action();
  } catch (cause) {
    if (cause instanceof ModelfitError) throw cause;
    throw createWriteError(displayPath, describeSystemError(cause), { cause });
  }
}

/** Makes a change to the entries of `directory` durable. */
export function syncDirectory(directory: string): void {
  // Windows cannot open a directory.
  if (process.platform !== 'win32') withOpenFile(directory, 'r', fsyncSync);
}

/** Writes `content` to a temporary file beside `file`, and passes that file's path to `commit`. */
function withStagedFile(
  file: string,
  content: string | Uint8Array,
  mode: number,
  owner: Owner | undefined,
  commit: (staged: string) => void,
): void {
  const staged = `${file}.${randomUUID()}${STAGED_SUFFIX}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o755 });
  try {
    withOpenFile(staged, 'wx', (descriptor) => {
      writeFileSync(descriptor, content);
      if (owner) assignOwner(descriptor, owner);
      fchmodSync(descriptor, mode);
      fsyncSync(descriptor);
    });
    commit(staged);
  } finally {
    if (existsSync(staged)) rmSync(staged);
  }
  syncDirectory(dirname(file));
}

function assignOwner(descriptor: number, { uid, gid }: Owner): void {
  if (isRoot()) fchownSync(descriptor, uid, gid);
  else if (fstatSync(descriptor).gid !== gid && isGroupMember(gid)) fchownSync(descriptor, -1, gid);
}

function isRoot(): boolean {
  return process.geteuid?.() === 0;
}

function isGroupMember(gid: number): boolean {
  return process.getgroups?.().includes(gid) ?? false;
}

/** Returns the `file-unwritable` error for `displayPath`. */
export function createWriteError(displayPath: string, reason: string, options?: ErrorOptions): ModelfitError {
  return new ModelfitError('file-unwritable', `cannot write ${displayPath}: ${reason}`, options);
}

function withOpenFile(path: string, flags: string, action: (descriptor: number) => void): void {
  const descriptor = openSync(path, flags, 0o600);
  try {
    action(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
