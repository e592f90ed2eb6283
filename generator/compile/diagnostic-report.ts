import {
  type Diagnostic,
  DiagnosticsError,
  type DocumentPath,
  type PathDiagnostic,
  sortDiagnostics,
} from '../../runtime/documents/diagnostics.ts';
import { locateDiagnostics } from '../../runtime/documents/parse.ts';
import type { SourceTree } from './source-tree.ts';

/** A value inside a source file. */
export interface DocumentLocation {
  readonly file: string;
  readonly path: DocumentPath;
}

/** Two definitions where at most one is allowed. */
export interface Conflict extends Pick<PathDiagnostic, 'code' | 'hint'> {
  readonly first: DocumentLocation;
  readonly second: DocumentLocation;
  /** The report appends " at FILE:LINE", the position of `first`. */
  readonly message: string;
}

/** Collects the diagnostics of one compilation, so that an invalid file does not hide the errors of the others. */
export class DiagnosticReport {
  readonly #tree: SourceTree;
  readonly #located: Diagnostic[] = [];
  readonly #unlocatedByFile = new Map<string, PathDiagnostic[]>();
  #count = 0;

  /** `tree` is read to convert document paths to lines and columns. */
  constructor(tree: SourceTree) {
    this.#tree = tree;
  }

  /** The number of diagnostics added so far. */
  get count(): number {
    return this.#count;
  }

  /** Adds diagnostics that already have a position. */
  add(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) this.#located.push(diagnostic);
    this.#count += diagnostics.length;
  }

  /** Adds a diagnostic about the whole file or directory `file`. */
  addForFile(file: string, diagnostic: Pick<Diagnostic, 'code' | 'message' | 'hint'>): void {
    this.add([{ file, line: 1, column: 1, ...diagnostic }]);
  }

  /** Adds a diagnostic about a value in `file`, which must be parsable YAML or JSON. */
  addAtPath(file: string, diagnostic: PathDiagnostic): void {
    this.#unlocatedByFile.getOrInsert(file, []).push(diagnostic);
    this.#count++;
  }

  /** Adds a diagnostic at the second location of each conflict. Parses the file of each first location once. */
  addConflicts(conflicts: readonly Conflict[]): void {
    for (const [file, group] of Map.groupBy(conflicts, ({ first }) => first.file)) {
      const firstPositions = locateDiagnostics(
        this.#tree.readSource(file),
        group.map(({ first, code }) => ({ path: first.path, code, message: '' })),
      );
      for (const [index, { second, code, message, hint }] of group.entries()) {
        const position = `${file}:${firstPositions[index]?.line}`;
        this.addAtPath(second.file, { path: second.path, code, message: `${message} at ${position}`, hint });
      }
    }
  }

  /** Returns the result of `step`. If it throws a `DiagnosticsError`, adds its diagnostics and returns undefined. */
  tryStep<Result>(step: () => Result): Result | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof DiagnosticsError)) throw error;
      this.add(error.problems);
      return undefined;
    }
  }

  /** Returns every diagnostic with its line and column, sorted by position. */
  getDiagnostics(): Diagnostic[] {
    const located = [...this.#unlocatedByFile].flatMap(([file, diagnostics]) =>
      locateDiagnostics(this.#tree.readSource(file), diagnostics),
    );
    return sortDiagnostics([...this.#located, ...located]);
  }
}
