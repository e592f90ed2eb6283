import { type Document, isCollection } from 'yaml';
import { appendItems, type Brackets, removeItems } from './brackets.ts';
import { renderEntry, renderValue } from './render.ts';
import { listEntries, SourceLiteral, toPlainValue } from './source-value.ts';
import {
  applySplices,
  createDeletion,
  createInsertion,
  createLineDeletion,
  findLineStart,
  findNextLine,
  groupConsecutive,
  indentLines,
  isFirstOnLine,
  type Splice,
  skipPattern,
} from './splice.ts';
import type { Addition, Removal, Replacement, Syntax } from './syntax.ts';
import { isBlockCollection, type YamlCollection, type YamlEntry, YamlOutline } from './yaml-outline.ts';
import { parseYaml, type YamlVersion } from './yaml-parse.ts';
import { FLOW_STYLE, renderBlockEntries, renderBlockValue, renderInStyleOf } from './yaml-render.ts';
import { YamlSourceBuilder } from './yaml-source.ts';

/** Parses `text` as YAML `version`. A key that only a merge key supplies is edited by adding an explicit one. */
export function readYaml(text: string, version: YamlVersion): Syntax {
  const { document, comments } = parseYaml(text, version);
  const outline = new YamlOutline(text, document.contents);
  const source = new YamlSourceBuilder(text, version).buildValue(document.contents);
  const toText = (splices: Splice[]): string => applySplices({ text, comments }, splices);
  return {
    source: source instanceof SourceLiteral && toPlainValue(source) === null ? {} : source,
    findOffset: (path) => outline.findEntry(path)?.start,
    isReference: (path) => path.length > 0 && !isCollection(outline.findEntry(path)?.value),
    replaceValues: (replacements) => toText(replacements.flatMap((change) => replaceValue(outline, change))),
    addEntries: (additions) => toText(additions.flatMap((change) => addEntries(outline, document, change))),
    removeEntries: (removals) => toText(removals.flatMap((change) => removeEntries(outline, change))),
  };
}

function replaceValue(outline: YamlOutline, { path, value }: Replacement): Splice[] {
  const entry = outline.findEntry(path);
  if (entry) return replaceEntryValue(outline.text, entry, value);
  const collection = outline.getCollection(path.slice(0, -1));
  return appendEntries(outline.text, collection, [[path.at(-1) ?? '', value]]);
}

function replaceEntryValue(text: string, entry: YamlEntry, value: unknown): Splice[] {
  const { afterIndicator, end, value: previous } = entry;
  // A tag would change the type of the new value, so it is replaced too.
  const start = previous && end > afterIndicator && !previous.tag ? previous.range[0] : afterIndicator;
  const gap = start === afterIndicator ? ' ' : '';
  if (!entry.isInBlock) return [{ start, end, text: gap + renderValue(value, FLOW_STYLE) }];
  const scalarText = listEntries(value).length > 0 ? undefined : renderInStyleOf(previous, value);
  if (!scalarText || scalarText.includes('\n')) {
    const [firstLine = '', ...body] = renderBlockValue(typeof entry.key === 'string' ? ':' : '-', value);
    return [
      { start: afterIndicator, end, text: firstLine.slice(1) },
      createInsertion(findNextLine(text, end), indentLines(body, getColumnIndent(text, entry))),
    ];
  }
  if (!isBlockCollection(previous) || !isFirstOnLine(text, start)) return [{ start, end, text: gap + scalarText }];
  return [createInsertion(afterIndicator, ` ${scalarText}`), createLineDeletion(text, { start, end })];
}

function addEntries(outline: YamlOutline, { range }: Document.Parsed, { path, entries }: Addition): Splice[] {
  const { text } = outline;
  const collection = outline.getCollection(path);
  const { node } = collection;
  if (path.length > 0 || isCollection(node)) return appendEntries(text, collection, entries);
  // The document is empty, or a null scalar whose line the entries replace.
  const start = node?.source ? node.range[0] : Math.min(range[2], text.length);
  const end = node?.source ? findNextLine(text, start) : start;
  return [{ start, end, text: indentLines(renderBlockEntries(entries), '') }];
}

function appendEntries(text: string, collection: YamlCollection, entries: Addition['entries']): Splice[] {
  const { holder } = collection;
  const last = collection.entries.at(-1);
  if (last?.isInBlock) {
    const lines = indentLines(renderBlockEntries(entries), getColumnIndent(text, last));
    return [createInsertion(findNextLine(text, last.end), lines)];
  }
  const brackets = getBrackets(collection);
  if (holder?.isInBlock && !holder.value?.anchor && brackets.end - brackets.start === 2) {
    const isList = text[brackets.start] === '[';
    return replaceEntryValue(text, holder, isList ? entries.map(([, value]) => value) : Object.fromEntries(entries));
  }
  return appendItems(text, brackets, () => entries.map((entry) => renderEntry(entry, FLOW_STYLE)));
}

/** Removes every occurrence of a repeated key, since an earlier one would otherwise take effect. */
function removeEntries(outline: YamlOutline, { path, keys }: Removal): Splice[] {
  const { text } = outline;
  const collection = outline.getCollection(path);
  const { entries, holder, node } = collection;
  const removedKeys = new Set(keys);
  const indexes = entries.flatMap(({ key }, index) => (removedKeys.has(key) ? [index] : []));
  if (!isBlockCollection(node)) return removeItems(text, getBrackets(collection), indexes);
  return groupConsecutive(indexes).flatMap(({ first, last }) => {
    const span = { start: entries[first]?.start ?? 0, end: entries[last]?.end ?? 0 };
    const hasOwnLine = isFirstOnLine(text, span.start);
    if (indexes.length === entries.length && holder) {
      // With no entries under it, the holder would read as null.
      const empty = typeof keys[0] === 'string' ? '{}' : '[]';
      if (!hasOwnLine) return [{ ...span, text: empty }];
      return [createInsertion(holder.afterIndicator, ` ${empty}`), createLineDeletion(text, span)];
    }
    // The first key of a list item shares its line with the dash, and the next key moves up to it.
    return [
      hasOwnLine ? createLineDeletion(text, span) : createDeletion(span.start, skipPattern(text, span.end, /\s*/y)),
    ];
  });
}

function getBrackets({ node, entries }: YamlCollection): Brackets {
  return { start: node?.range[0] ?? 0, end: node?.range[1] ?? 0, items: entries };
}

function getColumnIndent(text: string, { start }: YamlEntry): string {
  return ' '.repeat(start - findLineStart(text, start));
}
