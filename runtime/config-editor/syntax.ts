import { type ErrorCode, ModelfitError } from '../contract/errors.ts';
import type { DataPath } from '../util/data.ts';
import type { Entry } from './source-value.ts';

/** Gives the existing entry at `path` another value. */
export interface Replacement {
  readonly path: DataPath;
  readonly value: unknown;
}

/** Appends `entries` to the mapping or list at `path`. */
export interface Addition {
  readonly path: DataPath;
  readonly entries: readonly Entry[];
}

/** Removes the entries with these `keys` from the mapping or list at `path`. */
export interface Removal {
  readonly path: DataPath;
  readonly keys: DataPath;
}

/**
 * A parsed text in one format. The text has no BOM, and is empty or ends with a line break.
 * Each editing method takes inner collections before outer ones, and returns the new text in time linear in the text
 * and its argument. The caller parses the result and compares the data, so a format may skip what it cannot express.
 */
export interface Syntax {
  /** The document, with a `SourceLiteral` for each scalar. */
  readonly source: unknown;
  /** Returns the offset of the entry at `path`, or undefined if the text has none there. */
  findOffset(path: DataPath): number | undefined;
  /** Returns whether the collection at `path` is a reference to text elsewhere, so that it can only be replaced whole. */
  isReference?(path: DataPath): boolean;
  replaceValues(replacements: readonly Replacement[]): string;
  addEntries(additions: readonly Addition[]): string;
  removeEntries(removals: readonly Removal[]): string;
}

/** An error whose file is not known yet. `location` is an offset in the text or a path in the data. */
export class ConfigError extends ModelfitError {
  readonly location: number | DataPath;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, location: number | DataPath, hint?: string) {
    super(code, message);
    this.location = location;
    this.hint = hint;
  }
}
