import type { DataPath } from '../util/data.ts';
import { appendItems, type Brackets, removeItems } from './brackets.ts';
import { type FormatStyle, quoteString, renderValue } from './render.ts';
import { type Entry, isSourceMapping, listEntries } from './source-value.ts';
import {
  applySplices,
  createInsertion,
  createLineDeletion,
  findLineStart,
  findNextLine,
  getIndent,
  indentLines,
  type Splice,
} from './splice.ts';
import { type Addition, ConfigError, type Replacement, type Syntax } from './syntax.ts';
import { buildSource, parseOutline, type Statement, type TomlOutline, type TomlVersion } from './toml-outline.ts';

/**
 * Parses `text` as TOML. A table that only its entries imply disappears with the last of them, and a table under a
 * header is replaced by removing it. The caller adds what is missing afterwards.
 */
export function readToml(text: string, version: TomlVersion): Syntax {
  const toml = parseOutline(text, version);
  return {
    source: buildSource(toml),
    findOffset: (path) => toml.listUnder(path)[0]?.start,
    replaceValues: (replacements) => applySplices(toml, replaceValues(toml, replacements)),
    addEntries: (additions) => applySplices(toml, addEntries(toml, additions)),
    removeEntries: (removals) => {
      const paths = removals.flatMap(({ path, keys }) => keys.map((key) => [...path, key]));
      return applySplices(toml, removePaths(toml, paths));
    },
  };
}

function replaceValues(toml: TomlOutline, replacements: readonly Replacement[]): Splice[] {
  const tablePaths: DataPath[] = [];
  const splices: Splice[] = [];
  for (const { path, value } of replacements) {
    const [start, end] = toml.findAt(path)?.value?.range ?? [];
    if (start === undefined || end === undefined) tablePaths.push(path);
    else splices.push({ start, end, text: renderValue(value, createStyle(path, toml.text[start])) });
  }
  return [...splices, ...removePaths(toml, tablePaths)];
}

function removePaths(toml: TomlOutline, paths: readonly DataPath[]): Splice[] {
  const { text } = toml;
  const removed = new Set(paths.flatMap((path) => toml.listUnder(path)));
  const statementsByOwner = Map.groupBy(removed, ({ owner }) => owner);
  return [...statementsByOwner].flatMap(([owner, statements]) => {
    if (owner?.value) {
      if (removed.has(owner)) return [];
      const indexes = owner.children.flatMap((child, index) => (removed.has(child) ? [index] : []));
      return removeItems(text, getBrackets(owner), indexes);
    }
    // A header that follows its own sub-tables exists only to hold pairs, so it is removed with the last of them.
    const isHeaderUnused =
      owner &&
      !removed.has(owner) &&
      statements.length === owner.children.length &&
      toml.listUnder(owner.path)[0] !== owner;
    return [...statements, ...(isHeaderUnused ? [owner] : [])].map((statement) => removeLines(text, statement));
  });
}

/** A header takes the blank line above it along. */
function removeLines(text: string, statement: Statement): Splice {
  const deletion = createLineDeletion(text, statement);
  const hasBlankLine = !statement.value && text.endsWith('\n\n', deletion.start) && text[deletion.end - 1] === '\n';
  return hasBlankLine ? { ...deletion, start: deletion.start - 1 } : deletion;
}

/** At one offset, pairs must precede new sections, or they would fall under the wrong header. */
function addEntries(toml: TomlOutline, additions: readonly Addition[]): Splice[] {
  const pairs: Splice[][] = [];
  const sections: Splice[] = [];
  const findSectionOffset = createSectionOffsetFinder(toml);
  const sortedAdditions = additions.toSorted((left, right) => right.path.length - left.path.length);
  for (const { path, entries } of sortedAdditions) {
    const inlineOwner = findInlineOwner(toml, path);
    if (inlineOwner) {
      const render = (): string[] => entries.map((entry) => renderPair(path, entry, inlineOwner.path.length));
      pairs.push(appendItems(toml.text, getBrackets(inlineOwner), render));
      continue;
    }
    const { pairInsertion, sectionLines } = addToTable(toml, path, entries);
    if (pairInsertion) pairs.push([pairInsertion]);
    const isFirstInFile = toml.text === '' && !pairInsertion;
    const lines = isFirstInFile ? sectionLines.slice(1) : sectionLines;
    if (lines.length > 0) sections.push(createInsertion(findSectionOffset(path), indentLines(lines, '')));
  }
  return [...pairs.flat(), ...sections];
}

/** Returns the innermost inline table or array that contains the collection at `path`, or is it. */
function findInlineOwner(toml: TomlOutline, path: DataPath): Statement | undefined {
  if (path.length === 0) return undefined;
  const statement = toml.findAt(path);
  return statement?.value ? statement : findInlineOwner(toml, path.slice(0, -1));
}

function addToTable(
  toml: TomlOutline,
  path: DataPath,
  entries: readonly Entry[],
): { pairInsertion?: Splice; sectionLines: string[] } {
  const { text } = toml;
  const lastPair = toml
    .listUnder(path)
    .findLast(({ value, owner }) => value && !owner?.value && (owner?.path.length ?? 0) <= path.length);
  const previous = lastPair ?? toml.findAt(path);
  const headerDepth = lastPair ? (lastPair.owner?.path.length ?? 0) : path.length;
  // A table that dotted keys define cannot have a header, so its new entries are dotted keys too.
  const isSection = ([, value]: Entry): boolean => isSourceMapping(value) && headerDepth === path.length;
  const pairLines = entries.filter((entry) => !isSection(entry)).map((entry) => renderPair(path, entry, headerDepth));
  const sectionLines = entries.filter(isSection).flatMap(([key, table]) => renderSections([...path, key], table));
  if (pairLines.length === 0) return { sectionLines };
  if (previous) {
    const lines = indentLines(pairLines, getIndent(text, previous.start));
    return { pairInsertion: createInsertion(findNextLine(text, previous.end), lines), sectionLines };
  }
  if (path.length > 0) return { sectionLines: ['', renderHeader(path), ...pairLines, ...sectionLines] };
  return { pairInsertion: createInsertion(findTopLevelEnd(toml), indentLines(pairLines, '')), sectionLines };
}

/** New sections follow the last section under their parent, which also keeps them in the right array item. */
function createSectionOffsetFinder(toml: TomlOutline): (path: DataPath) => number {
  const offsets = new Map<string, number>();
  const findOffset = (path: DataPath): number =>
    offsets.getOrInsertComputed(JSON.stringify(path), () => {
      if (path.length === 0) return toml.text.length;
      const header = toml.listUnder(path).findLast(({ value }) => !value);
      return header ? findNextLine(toml.text, (header.children.at(-1) ?? header).end) : findOffset(path.slice(0, -1));
    });
  return findOffset;
}

/** Returns the offset above the first header and the comment lines that directly precede it. */
function findTopLevelEnd({ text, statements: [header] }: TomlOutline): number {
  if (!header) return text.length;
  let offset = findLineStart(text, header.start);
  while (offset > 0 && text[findLineStart(text, offset - 1)] === '#') offset = findLineStart(text, offset - 1);
  return offset;
}

function getBrackets({ value, start, end, children }: Statement): Brackets {
  return { start: value?.range[0] ?? start, end, items: children };
}

/** Renders `table` under its header, then the tables inside it. A header with only sub-tables is omitted. */
function renderSections(path: DataPath, table: unknown): string[] {
  const { tables = [], others = [] } = Object.groupBy(listEntries(table), ([, value]) =>
    isSourceMapping(value) ? 'tables' : 'others',
  );
  const innerLines = tables.flatMap(([key, value]) => renderSections([...path, key], value));
  if (others.length === 0 && tables.length > 0 && typeof path.at(-1) === 'string') return innerLines;
  return ['', renderHeader(path), ...others.map((entry) => renderPair(path, entry, path.length)), ...innerLines];
}

function renderHeader(path: DataPath): string {
  return typeof path.at(-1) === 'number' ? `[[${renderDottedKey(path)}]]` : `[${renderDottedKey(path)}]`;
}

/** Renders an entry of the collection at `parentPath` on one line, inside the owner whose path has `ownerDepth` keys. */
function renderPair(parentPath: DataPath, [key, value]: Entry, ownerDepth: number): string {
  const path = [...parentPath, key];
  const prefix = typeof path[ownerDepth] === 'string' ? `${renderDottedKey(path.slice(ownerDepth))} = ` : '';
  return prefix + renderValue(value, createStyle(path));
}

function renderDottedKey(path: DataPath): string {
  const names = path.filter((key) => typeof key === 'string');
  return names.map((name) => (/^[\w-]+$/.test(name) ? name : quoteString(name))).join('.');
}

/** `path` locates an error. */
function createStyle(path: DataPath, stringQuote?: string): FormatStyle {
  return {
    renderKey: (name) => `${renderDottedKey([name])} = `,
    renderScalar: (value) => {
      if (value === null) throw new ConfigError('config-shape', 'TOML cannot represent null', path);
      if (typeof value === 'string') return quoteString(value, stringQuote);
      if (Number.isInteger(value) && !Number.isSafeInteger(value)) return Number(value).toExponential();
      return String(value).replace('Infinity', 'inf').replace('NaN', 'nan');
    },
  };
}
