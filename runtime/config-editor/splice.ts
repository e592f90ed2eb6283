export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Replaces a span by `text`. */
export interface Splice extends Span {
  readonly text: string;
}

export interface CommentedText {
  readonly text: string;
  /** In text order. */
  readonly comments: readonly Span[];
}

/** Bounds the search for the start of a line, which would take quadratic time over a minified file. */
const MAX_INDENT_LOOKBEHIND = 1000;

export function createInsertion(offset: number, text: string): Splice {
  return { start: offset, end: offset, text };
}

export function createDeletion(start: number, end: number): Splice {
  return { start, end, text: '' };
}

/** Deletes the lines of an entry, or only the entry if it shares them, for example with a trailing comment. */
export function createLineDeletion(text: string, { start, end }: Span): Splice {
  return isFirstOnLine(text, start) && isLastOnLine(text, end)
    ? createDeletion(findLineStart(text, start), findNextLine(text, end))
    : createDeletion(start, skipPattern(text, end, /[ \t]*/y));
}

/**
 * Returns the text after `splices`. Splices at one offset apply in the given order.
 * A comment inside a replaced span moves to a line of its own above that span.
 */
export function applySplices({ text, comments }: CommentedText, splices: readonly Splice[]): string {
  let completeLines = '';
  let currentLine = '';
  const append = (chunk: string): void => {
    const lineStart = chunk.lastIndexOf('\n') + 1;
    if (lineStart > 0) completeLines += currentLine + chunk.slice(0, lineStart);
    currentLine = lineStart > 0 ? chunk.slice(lineStart) : currentLine + chunk;
  };
  const pendingComments = comments.toReversed();
  let offset = 0;
  for (const { start, end, text: replacement } of splices.toSorted((left, right) => left.start - right.start)) {
    append(text.slice(offset, start));
    for (let comment = pendingComments.at(-1); comment && comment.start < end; comment = pendingComments.at(-1)) {
      pendingComments.pop();
      if (comment.start < start) continue;
      completeLines += indentLines([text.slice(comment.start, comment.end).trimEnd()], getIndent(text, start));
    }
    append(replacement);
    offset = Math.max(offset, end);
  }
  return completeLines + currentLine + text.slice(offset);
}

/** Groups the `indexes` of a list into ranges of consecutive indexes, in ascending order. */
export function groupConsecutive(indexes: readonly number[]): { first: number; last: number }[] {
  const ranges: { first: number; last: number }[] = [];
  for (const index of indexes.toSorted((left, right) => left - right)) {
    const range = ranges.at(-1);
    if (range?.last === index - 1) range.last = index;
    else ranges.push({ first: index, last: index });
  }
  return ranges;
}

export function findLineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

export function findNextLine(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

/** Returns the end of the match of the sticky `pattern` at `offset`, or `offset` if there is no match. */
export function skipPattern(text: string, offset: number, pattern: RegExp): number {
  pattern.lastIndex = offset;
  return offset + (pattern.exec(text)?.[0].length ?? 0);
}

/** Returns the leading white space of the line that contains `offset`. */
export function getIndent(text: string, offset: number): string {
  const windowStart = Math.max(0, offset - MAX_INDENT_LOOKBEHIND);
  const start = windowStart + text.slice(windowStart, offset).lastIndexOf('\n') + 1;
  return text.slice(start, skipPattern(text, start, /[ \t]*/y));
}

export function isFirstOnLine(text: string, offset: number): boolean {
  let index = offset - 1;
  while (text[index] === ' ' || text[index] === '\t') index--;
  return index < 0 || text[index] === '\n';
}

export function isLastOnLine(text: string, offset: number): boolean {
  return (text[skipPattern(text, offset, /[ \t\r]*/y)] ?? '\n') === '\n';
}

/** Joins `lines`, each with `indent` unless it is empty, and each with a line break. */
export function indentLines(lines: readonly string[], indent: string): string {
  return lines.map((line) => `${line && indent}${line}\n`).join('');
}
