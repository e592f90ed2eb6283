import {
  type ElementNode,
  evaluate,
  type MemberNode,
  type Node,
  parse,
  type Token,
  tokenize,
  type ValueNode,
} from '@humanwhocodes/momoa';
import type { DataPath } from '../util/data.ts';
import { appendItems, type Brackets, removeItems } from './brackets.ts';
import { type FormatStyle, quoteString, renderEntry, renderValue } from './render.ts';
import { isSourceCollection, SourceLiteral } from './source-value.ts';
import { applySplices, getIndent, isFirstOnLine, type Span, type Splice } from './splice.ts';
import { type Addition, ConfigError, type Removal, type Replacement, type Syntax } from './syntax.ts';

/** `jsonc` accepts both kinds of comment and trailing commas; `line-comment-json` excludes block comments. */
export type JsonDialect = 'strict-json' | 'line-comment-json' | 'jsonc' | 'json5';

type EntryNode = MemberNode | ElementNode;

const RESERVED_WORD = /^(?:true|false|null|NaN|Infinity)$/;
const memberIndexes = new WeakMap<ValueNode, Map<unknown, number>>();

/** Parses `text` as `dialect`. Of two equal keys the last one counts, as in JavaScript's and Python's parsers. */
export function readJson(text: string, dialect: JsonDialect): Syntax {
  const { root, comments } = parseJson(text, dialect);
  if (!root) return readJson(`${text}{}\n`, dialect);
  const style = detectStyle(text, root);
  const toText = (splices: Splice[]): string => applySplices({ text, comments }, splices);
  return {
    source: buildSource(text, root),
    findOffset: (path) => findValueNode(root, path)?.loc.start.offset,
    replaceValues: (replacements) => toText(replacements.flatMap((change) => replaceValue(text, root, change))),
    addEntries: (additions) => toText(additions.flatMap((change) => addEntries(text, root, style, change))),
    removeEntries: (removals) => toText(removals.flatMap((change) => removeEntries(text, root, change))),
  };
}

function parseJson(text: string, dialect: JsonDialect): { root?: ValueNode; comments: Span[] } {
  const mode = dialect === 'json5' ? 'json5' : 'jsonc';
  try {
    if (!/^\s*\{/.test(text) && tokenize(text, { mode }).every(isComment)) return { comments: [] };
    const { body, tokens = [] } = parse(text, { mode, allowTrailingCommas: true, tokens: true });
    assertDialect(tokens, dialect);
    return { root: body, comments: tokens.filter(isComment).map(getSpan) };
  } catch (error) {
    if (!(error instanceof Error && 'offset' in error)) throw error;
    // The rest of the message quotes the file, which may contain a secret.
    const cause = /^Unexpected token \w+|^Unexpected end of input|^[A-Za-z ]*[a-z]/.exec(error.message)?.[0];
    throw new ConfigError('syntax', `not valid ${mode === 'json5' ? 'JSON5' : 'JSON'}: ${cause}`, Number(error.offset));
  }
}

/** Rejects the first of `tokens` that the lenient parser accepted and the agent's parser does not. */
function assertDialect(tokens: readonly Token[], dialect: JsonDialect): void {
  if (dialect === 'jsonc' || dialect === 'json5') return;
  const isStrict = dialect === 'strict-json';
  for (const [index, token] of tokens.entries()) {
    const { start } = getSpan(token);
    const reject = (construct: string): never => {
      const message = `the agent cannot load this file, because it contains ${construct}`;
      throw new ConfigError('syntax', message, start, `remove it: the agent reads the file as ${dialect}`);
    };
    if (token.type === 'BlockComment') reject('a block comment');
    if (isStrict && token.type === 'LineComment') reject('a comment');
    if (isStrict && token.type === 'Comma' && /^RBra/.test(tokens[index + 1]?.type ?? '')) reject('a trailing comma');
  }
}

function isComment({ type }: Node): boolean {
  return type.endsWith('Comment');
}

function buildSource(text: string, node: ValueNode): unknown {
  if (node.type === 'Array') return node.elements.map(({ value }) => buildSource(text, value));
  if (node.type === 'Object') {
    return Object.fromEntries(node.members.map((member) => [getKeyName(member), buildSource(text, member.value)]));
  }
  return new SourceLiteral(evaluate(node), text.slice(node.loc.start.offset, node.loc.end.offset));
}

function replaceValue(text: string, root: ValueNode, { path, value }: Replacement): Splice[] {
  const entry = findEntry(findValueNode(root, path.slice(0, -1)), path.at(-1));
  if (!entry) return [];
  const span = getSpan(entry.value);
  const indent = isFirstOnLine(text, getSpan(entry).start) ? getIndent(text, span.start) : undefined;
  const style = detectStyle(text, root, entry.value.type === 'String' ? text[span.start] : undefined);
  return [{ ...span, text: renderValue(value, style, indent) }];
}

function addEntries(text: string, root: ValueNode, style: FormatStyle, { path, entries }: Addition): Splice[] {
  const parent = findValueNode(root, path);
  if (!parent) return [];
  const isMultiline = parent.type === 'Object' || entries.some(([, value]) => isSourceCollection(value));
  const render = (indent: string | undefined): string[] => entries.map((entry) => renderEntry(entry, style, indent));
  return appendItems(text, getBrackets(parent), render, isMultiline ? style.indentUnit : undefined);
}

/** Removes every occurrence of a repeated key, since an earlier one would otherwise take effect. */
function removeEntries(text: string, root: ValueNode, { path, keys }: Removal): Splice[] {
  const parent = findValueNode(root, path);
  if (!parent) return [];
  const removedKeys = new Set(keys);
  const indexes = listEntryNodes(parent).flatMap((entry, index) =>
    removedKeys.has(entry.type === 'Member' ? getKeyName(entry) : index) ? [index] : [],
  );
  return removeItems(text, getBrackets(parent), indexes);
}

/** New text follows the indentation and quoting of the file's first key, unless `stringQuote` is given. */
function detectStyle(text: string, root: ValueNode, stringQuote?: string): FormatStyle {
  const [first] = root.type === 'Object' ? root.members : [];
  const start = first && getSpan(first).start;
  const keyQuote = start === undefined ? undefined : text[start];
  const isBare = (name: string): boolean =>
    first?.name.type === 'Identifier' && /^[A-Za-z_$][\w$]*$/.test(name) && !RESERVED_WORD.test(name);
  return {
    renderKey: (name) => `${isBare(name) ? name : quoteString(name, keyQuote)}: `,
    renderScalar: (value) => (typeof value === 'string' ? quoteString(value, stringQuote ?? keyQuote) : String(value)),
    indentUnit: (start !== undefined && isFirstOnLine(text, start) && getIndent(text, start)) || '  ',
  };
}

function findValueNode(root: ValueNode, path: DataPath): ValueNode | undefined {
  return path.reduce<ValueNode | undefined>((node, key) => findEntry(node, key)?.value, root);
}

function findEntry(node: ValueNode | undefined, key: unknown): EntryNode | undefined {
  if (node?.type === 'Array') return node.elements[Number(key)];
  if (node?.type !== 'Object') return undefined;
  const indexes = memberIndexes.getOrInsertComputed(
    node,
    () => new Map(node.members.map((member, index) => [getKeyName(member), index])),
  );
  return node.members[indexes.get(key) ?? -1];
}

function listEntryNodes(node: ValueNode): readonly EntryNode[] {
  if (node.type === 'Object') return node.members;
  return node.type === 'Array' ? node.elements : [];
}

function getBrackets(node: ValueNode): Brackets {
  return { ...getSpan(node), items: listEntryNodes(node).map(getSpan) };
}

function getKeyName({ name }: MemberNode): string {
  return name.type === 'String' ? name.value : name.name;
}

function getSpan({ loc }: Node): Span {
  return { start: loc.start.offset, end: loc.end.offset };
}
