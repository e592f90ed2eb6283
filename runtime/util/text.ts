/** Control characters, bidirectional marks, line separators and lone surrogates. */
const UNPRINTABLE_PATTERN = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cs}]/gu;

/** Returns `text` as one line that cannot move a terminal's cursor, change its colours or reorder its output. */
export function escapeControlCharacters(text: string): string {
  return text.replace(
    UNPRINTABLE_PATTERN,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** As `escapeControlCharacters`, but keeps the line feeds of `text`. */
export function escapeLines(text: string): string {
  return text.split('\n').map(escapeControlCharacters).join('\n');
}

/** Compares by UTF-16 code unit, so that the order does not depend on the locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** Returns `count` followed by the singular or plural form of a noun. */
export function pluralize(count: number, singular: string, plural: string = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}

/** Quotes `text`, if necessary, so that a POSIX shell reads it as one literal argument. */
export function quoteShellArgument(text: string): string {
  return /^[\w./:@+=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Formats `rows` as left-aligned columns. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, text] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, text.length);
  }
  const formatRow = (row: readonly string[]): string =>
    row
      .map((text, column) => text.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd();
  return rows.map(formatRow).join('\n');
}
