import { closest, distance } from 'fastest-levenshtein';
import { type ErrorCode, ModelfitError } from '../contract/errors.ts';
import { compareText, escapeControlCharacters } from '../util/text.ts';
import { isSafeToEcho } from './secrets.ts';

/** An error in a file that a user wrote, at a position in its text unless `Location` says otherwise. */
export type Diagnostic<Location = SourcePosition> = Location & {
  readonly code: ErrorCode;
  readonly message: string;
  readonly hint?: string;
};

/** A diagnostic at a path in parsed data. `locateDiagnostics` finds its position, which requires another parse. */
export type PathDiagnostic = Diagnostic<DataLocation>;

/** A position in a text file. Lines and columns count from 1. */
export interface SourcePosition {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The text of the line. Omitted when it may contain a credential. */
  readonly source?: string;
}

export type DocumentPath = readonly (string | number)[];

interface DataLocation {
  readonly path: DocumentPath;
  /** Points at the key instead of its value. */
  readonly atKey?: boolean;
  /** Omits the source line, because the value may be a credential. */
  readonly conceal?: boolean;
}

/** Without a limit, each of thousands of diagnostics in a minified file would carry the whole file. */
const MAX_EXCERPT_LINE_LENGTH = 1000;
const EXCERPT_WIDTH = 140;
const MAX_LISTED_NAMES = 12;

/** Carries every diagnostic of an operation, sorted. Its code is that of the first. */
export class DiagnosticsError extends ModelfitError {
  /** Named as in the CLI's JSON output. */
  readonly problems: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    const sorted = sortDiagnostics(diagnostics);
    super(sorted[0]?.code ?? 'schema', formatDiagnostics(sorted));
    this.problems = sorted;
  }
}

/** Creates an error about `file` as a whole. */
export function createFileError(file: string, code: ErrorCode, message: string, hint?: string): DiagnosticsError {
  return new DiagnosticsError([{ file, line: 1, column: 1, code, message, ...(hint && { hint }) }]);
}

/** Returns `diagnostics` sorted by file, position and message. */
export function sortDiagnostics(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.toSorted(
    (a, b) =>
      compareText(a.file, b.file) || a.line - b.line || a.column - b.column || compareText(a.message, b.message),
  );
}

/** Formats `diagnostics` for a terminal, each with a source excerpt and its hint. */
function formatDiagnostics(diagnostics: readonly Diagnostic[]): string {
  return diagnostics.map(formatDiagnostic).join('\n\n');
}

function formatDiagnostic({ file, line, column, code, message, hint, source }: Diagnostic): string {
  const lines = [`${file}:${line}:${column}: ${message} [${code}]`];
  if (source?.trim()) {
    const start = Math.max(0, Math.min(column - 1, source.length) - EXCERPT_WIDTH / 2 - 20);
    const excerpt = source.slice(start, start + EXCERPT_WIDTH).replaceAll('\t', ' ');
    const indent = escapeControlCharacters(excerpt.slice(0, column - 1 - start)).length;
    lines.push(`  ${line} | ${excerpt}`, `  ${' '.repeat(String(line).length)} | ${' '.repeat(indent)}^`);
  }
  if (hint) lines.push(`  hint: ${hint}`);
  return lines.map(escapeControlCharacters).join('\n');
}

/** Returns a function that converts an offset in `text`, the content of `file`, to a position. */
export function createPositionFinder(file: string, text: string): (offset: number) => SourcePosition {
  const lines = text.split('\n');
  let length = 0;
  const lineEnds = lines.map((line) => {
    length += line.length + 1;
    return length;
  });
  return (offset) => {
    let low = 0;
    for (let high = lineEnds.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if ((lineEnds[middle] ?? 0) > offset) high = middle;
      else low = middle + 1;
    }
    const source = lines[low] ?? '';
    const position = { file, line: low + 1, column: offset - (lineEnds[low - 1] ?? 0) + 1 };
    const isDisplayable =
      source.length <= MAX_EXCERPT_LINE_LENGTH && isSafeToEcho(source) && !endsWithSecretKey(lines[low - 1]);
    return isDisplayable ? { ...position, source } : position;
  };
}

/** Whether `line` ends with a secret's key, whose value is then on the next line. */
function endsWithSecretKey(line: string | undefined): boolean {
  return line !== undefined && /[:|>-]$/.test(line.trimEnd()) && !isSafeToEcho(line);
}

/** Returns the candidate of which `name` is probably a misspelling, or undefined. */
export function findClosestName(name: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const lowercaseCandidates = candidates.map((candidate) => candidate.toLowerCase());
  const best = closest(name.toLowerCase(), lowercaseCandidates);
  const isClose = distance(name.toLowerCase(), best) <= Math.max(2, Math.floor(best.length / 4));
  return isClose ? candidates[lowercaseCandidates.indexOf(best)] : undefined;
}

/** Returns a hint for a `name` that is not among `candidates`: the closest one, or else a list of them. */
export function suggestName(name: string, candidates: readonly string[]): string {
  const intended = findClosestName(name, candidates);
  if (intended !== undefined) return `did you mean "${intended}"?`;
  if (candidates.length === 0) return 'there are none';
  const ellipsis = candidates.length > MAX_LISTED_NAMES ? ', …' : '';
  return `known: ${candidates.slice(0, MAX_LISTED_NAMES).join(', ')}${ellipsis}`;
}
