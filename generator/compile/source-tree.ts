import { type Dirent, existsSync, lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, posix, relative, resolve, sep } from 'node:path';
import { MAX_NESTING, MAX_SOURCE_BYTES, MAX_SOURCE_FILES } from '../../runtime/contract/limits.ts';
import { createFileError, type Diagnostic } from '../../runtime/documents/diagnostics.ts';
import type { SourceText } from '../../runtime/documents/parse.ts';
import { decodeSourceText, readSourceBytes } from '../../runtime/documents/read-document.ts';

/** Proposed edits: the new text of each file, or null to delete it. Paths are relative to the catalog root. */
export type SourceEdits = ReadonlyMap<string, string | null>;

type EntryType = 'file' | 'directory' | 'symbolic link' | 'special file';

interface FileListing {
  /** The regular files, relative to the listed directory and sorted. */
  readonly files: string[];
  /** One diagnostic for each symbolic link or special file. */
  readonly diagnostics: Diagnostic[];
}

/** Files that editors, file managers, merges and interpreters create. */
const IGNORED_FILE_PATTERN =
  /^[.#]|~$|\.(?:bak|orig|rej|swp|tmp|pyc)$|^(?:node_modules|__pycache__|Thumbs\.db|desktop\.ini)$/i;

/**
 * A read-only view of the files under `root`, as they would be after the edits in `overlay`. The compiler reads every
 * source through it. A path is absolute or relative to `root`.
 */
export class SourceTree {
  readonly root: string;
  /** The edits, keyed by normalized path. */
  readonly overlay: SourceEdits;
  /** For each directory, the entries that the overlay creates in it. A deleted file maps to undefined. */
  readonly #overlayEntries = new Map<string, Map<string, EntryType | undefined>>();

  constructor(root: string, overlay: SourceEdits = new Map()) {
    this.root = root;
    this.overlay = new Map([...overlay].map(([file, text]) => [this.normalizePath(file), text]));
    for (const [file, text] of this.overlay) {
      this.#addOverlayEntry(file, text === null ? undefined : 'file');
      if (text === null) continue;
      for (let path = posix.dirname(file); path !== '.'; path = posix.dirname(path)) {
        this.#addOverlayEntry(path, 'directory');
      }
    }
  }

  /** Returns `path` relative to the root, with `/` as the separator. The root itself is `.`. */
  normalizePath(path: string): string {
    return relative(this.root, resolve(this.root, path)).replaceAll(sep, '/') || '.';
  }

  /** Returns the normalized paths of the edited files, and of the directories that contain them. */
  listEditedPaths(): Set<string> {
    return new Set([...this.overlay.keys(), ...this.#overlayEntries.keys()]);
  }

  /** Whether `path` exists. Follows symbolic links. */
  exists(path: string): boolean {
    const text = this.#getEdit(path);
    if (text !== undefined) return text !== null;
    return this.#isOverlayDirectory(path) || existsSync(this.#getDiskPath(path));
  }

  /** Returns the type of `path`, or undefined if it does not exist. Does not follow a symbolic link. */
  getType(path: string): EntryType | undefined {
    const text = this.#getEdit(path);
    if (text !== undefined) return text === null ? undefined : 'file';
    const stats = lstatSync(resolve(this.root, path), { throwIfNoEntry: false });
    if (stats) return getEntryType(stats);
    return this.#isOverlayDirectory(path) ? 'directory' : undefined;
  }

  /** Returns the exact bytes of `file`. Throws a `DiagnosticsError` if it is unreadable or larger than `maxBytes`. */
  readBytes(file: string, maxBytes: number = MAX_SOURCE_BYTES): Buffer {
    const text = this.#getEdit(file);
    if (text === undefined) return readSourceBytes(this.#getDiskPath(file), file, { maxBytes });
    if (text === null) throw createFileError(file, 'file-unreadable', 'cannot read the file: the edit deletes it');
    const bytes = Buffer.from(text);
    if (bytes.length <= maxBytes) return bytes;
    throw createFileError(file, 'limit-exceeded', `the file is larger than the limit of ${maxBytes} bytes`);
  }

  /** Returns the text of `file`, without a BOM and with LF line ends. Throws a `DiagnosticsError`. */
  readSource(file: string): SourceText {
    return { file, text: decodeSourceText(this.readBytes(file), file) };
  }

  /** Returns the metadata of `file`, or undefined if it is missing or the overlay edits it. */
  getDiskStats(file: string): Stats | undefined {
    return this.#getEdit(file) === undefined ? statSync(this.#getDiskPath(file), { throwIfNoEntry: false }) : undefined;
  }

  /** Returns the type of each entry of `directory` by name, in no particular order. */
  listDirectory(directory: string): Map<string, EntryType> {
    const overlayEntries = this.#overlayEntries.get(this.normalizePath(directory));
    const diskPath = this.#getDiskPath(directory);
    const diskEntries = overlayEntries && !existsSync(diskPath) ? [] : readdirSync(diskPath, { withFileTypes: true });
    const entries = new Map(diskEntries.map((entry) => [entry.name, getEntryType(entry)]));
    for (const [name, type] of overlayEntries ?? []) {
      if (type === undefined) entries.delete(name);
      // A symbolic link stays one when an edit writes beneath it, so that it is still reported.
      else if (type === 'file' || !entries.has(name)) entries.set(name, type);
    }
    return entries;
  }

  /** Lists `directory` recursively, without ignored files. Throws a `DiagnosticsError` past a depth or size limit. */
  listFiles(directory: string): FileListing {
    const files: string[] = [];
    const diagnostics: Diagnostic[] = [];
    const visit = (prefix: string, depth: number): void => {
      if (depth > MAX_NESTING) {
        const message = `directories nest deeper than the limit of ${MAX_NESTING} levels`;
        throw createFileError(`${directory}/${prefix}`, 'limit-exceeded', message);
      }
      for (const [name, type] of this.listDirectory(`${directory}/${prefix}`)) {
        if (IGNORED_FILE_PATTERN.test(name)) continue;
        if (type === 'file') files.push(prefix + name);
        else if (type === 'directory') visit(`${prefix}${name}/`, depth + 1);
        else diagnostics.push(describeIrregularFile(`${directory}/${prefix}${name}`, type));
      }
      if (files.length > MAX_SOURCE_FILES) {
        const message = `the directory contains more than the limit of ${MAX_SOURCE_FILES} files`;
        throw createFileError(directory, 'limit-exceeded', message);
      }
    };
    visit('', 0);
    return { files: files.sort(), diagnostics };
  }

  #addOverlayEntry(path: string, type: EntryType | undefined): void {
    this.#overlayEntries.getOrInsert(posix.dirname(path), new Map()).set(posix.basename(path), type);
  }

  #getEdit(file: string): string | null | undefined {
    return this.overlay.size === 0 ? undefined : this.overlay.get(this.normalizePath(file));
  }

  #isOverlayDirectory(path: string): boolean {
    const entries = this.#overlayEntries.get(this.normalizePath(path));
    return entries?.values().some((type) => type !== undefined) ?? false;
  }

  /** Concatenates instead of calling `resolve`, whose cost is measurable at 30,000 files. */
  #getDiskPath(path: string): string {
    return isAbsolute(path) ? path : `${this.root}/${path}`;
  }
}

function getEntryType(entry: Dirent | Stats): EntryType {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'directory';
  return entry.isSymbolicLink() ? 'symbolic link' : 'special file';
}

function describeIrregularFile(file: string, type: EntryType): Diagnostic {
  const message = `expected a regular file or directory, got a ${type}`;
  const hint = 'replace it with the content itself: a reviewer cannot see the target of a link';
  return { file, line: 1, column: 1, code: 'symlink', message, hint };
}
