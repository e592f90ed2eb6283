import { escapeLines, formatTable } from '../util/text.ts';
import { completeCommands } from './printed-commands.ts';

/** A labelled line of a section. A row without a value is omitted. */
export type Row = [label: string, value: string | false | null | undefined];

/**
 * Prints a command's `result` on stdout: as JSON under `--json`, else through `formatText`. Control characters are
 * escaped, so the text cannot carry colour.
 */
export function printResult<Result>(
  options: { json?: boolean },
  result: Result,
  formatText: (result: Result) => string,
): void {
  const text = options.json ? JSON.stringify(result, null, 2) : completeCommands(formatText(result));
  if (text) process.stdout.write(`${escapeLines(text)}\n`);
}

/** Prints progress, a warning or an error on stderr. */
export function printNotice(text: string): void {
  process.stderr.write(`${escapeLines(completeCommands(text))}\n`);
}

/** Makes the process exit with code 1 once its output is written. */
export function setFailureExitCode(): void {
  process.exitCode = 1;
}

/** Formats `heading` above `rows`, indented and aligned, one line each. */
export function formatSection(heading: string, rows: readonly Row[]): string {
  const lines = rows.flatMap(([label, value]) => (value ? [['', label, value.replace(/\s*\n\s*/g, ' ')]] : []));
  return `${heading}\n${formatTable(lines)}`.trimEnd();
}
