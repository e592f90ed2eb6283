import {
  createDeletion,
  createInsertion,
  createLineDeletion,
  getIndent,
  groupConsecutive,
  isFirstOnLine,
  isLastOnLine,
  type Span,
  type Splice,
  skipPattern,
} from './splice.ts';

/** Comma-separated items inside `{}` or `[]`: all of JSON, YAML's flow style, and TOML's inline values. */
export interface Brackets extends Span {
  readonly items: readonly Span[];
}

/** Renders the new items, each on one line, or on several if `indent`, the indentation of its first line, is given. */
type ItemRenderer = (indent: string | undefined) => string[];

// Only white space, comments and a comma can follow an item, so one pattern serves every format.
const COMMENT_OR_COMMA = /\/\*.*?\*\/|(?:\/\/|#)[^\r\n]*|,/gs;
const REST_OF_LINE = /(?:[ \t]+|\/\*.*?\*\/|(?:\/\/|#)[^\r\n]*)*/sy;

/** Appends items in the layout of the last one. With an `indentUnit`, empty brackets expand to several lines. */
export function appendItems(text: string, brackets: Brackets, render: ItemRenderer, indentUnit?: string): Splice[] {
  const last = brackets.items.at(-1);
  if (!last) return [fillEmptyBrackets(text, brackets, render, indentUnit)];
  if (!isFirstOnLine(text, last.start)) return [createInsertion(last.end, `, ${render(undefined).join(', ')}`)];
  const comma = findCommaAfter(text, brackets, brackets.items.length - 1);
  const lines = `\n${renderLines(render, getIndent(text, last.start))}`;
  const commentEnd = skipPattern(text, comma === undefined ? last.end : comma + 1, REST_OF_LINE);
  if (!isLastOnLine(text, commentEnd)) return [createInsertion(last.end, `,${lines}`)];
  // With mixed line endings, the previous line keeps its own.
  const lineEnd = text[commentEnd] === '\r' ? commentEnd + 1 : commentEnd;
  return comma === undefined
    ? [createInsertion(last.end, ','), createInsertion(lineEnd, lines)]
    : [createInsertion(lineEnd, `${lines},`)];
}

/** Removes the items at `indexes`. It is the exact inverse of `appendItems`, and keeps the comments around the items. */
export function removeItems(text: string, brackets: Brackets, indexes: readonly number[]): Splice[] {
  return groupConsecutive(indexes).flatMap(({ first, last }) => removeRange(text, brackets, first, last));
}

function fillEmptyBrackets(text: string, { start, end }: Brackets, render: ItemRenderer, indentUnit?: string): Splice {
  const outerIndent = getIndent(text, start);
  const content = text.slice(start + 1, end - 1);
  const indent = outerIndent + (indentUnit ?? '  ');
  if (content.includes('\n') && isFirstOnLine(text, end - 1)) {
    return createInsertion(text.lastIndexOf('\n', end - 1) + 1, `${renderLines(render, indent)}\n`);
  }
  if (content === '' && indentUnit !== undefined) {
    return createInsertion(end - 1, `\n${renderLines(render, indent)}\n${outerIndent}`);
  }
  return createInsertion(end - 1, render(undefined).join(', ') + (content.endsWith(' ') ? ' ' : ''));
}

function renderLines(render: ItemRenderer, indent: string): string {
  return indent + render(indent).join(`,\n${indent}`);
}

function removeRange(text: string, brackets: Brackets, first: number, last: number): Splice[] {
  const [start, itemEnd] = [brackets.items[first]?.start, brackets.items[last]?.end];
  if (start === undefined || itemEnd === undefined) return [];
  const commaAfter = findCommaAfter(text, brackets, last);
  const commaBefore = findCommaAfter(text, brackets, first - 1);
  const isCommaAdjacent = commaAfter !== undefined && isBlank(text, itemEnd, commaAfter);
  const end = isCommaAdjacent ? commaAfter + 1 : itemEnd;
  const hasOwnLines = isFirstOnLine(text, start) && isLastOnLine(text, skipPattern(text, end, REST_OF_LINE));
  if (!hasOwnLines && commaBefore !== undefined && isBlank(text, commaBefore + 1, start)) {
    return [createDeletion(commaBefore, itemEnd)];
  }
  if (hasOwnLines && isBlank(text, brackets.start + 1, start) && isBlank(text, end, brackets.end - 1)) {
    return [createDeletion(brackets.start + 1, brackets.end - 1)];
  }
  const extraComma = isCommaAdjacent ? undefined : (commaAfter ?? commaBefore);
  return [
    createLineDeletion(text, { start, end }),
    ...(extraComma === undefined ? [] : [createDeletion(extraComma, extraComma + 1)]),
  ];
}

function findCommaAfter(text: string, { items, end }: Brackets, index: number): number | undefined {
  const item = items[index];
  if (!item) return undefined;
  const gap = text.slice(item.end, items[index + 1]?.start ?? end);
  const comma = gap.matchAll(COMMENT_OR_COMMA).find(([token]) => token === ',');
  return comma && item.end + comma.index;
}

function isBlank(text: string, start: number, end: number): boolean {
  return skipPattern(text, start, /\s*/y) >= end;
}
