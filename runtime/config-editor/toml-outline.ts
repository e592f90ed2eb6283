import { type AST, ParseError, parseTOML } from 'toml-eslint-parser';
import { MAX_NESTING, MAX_TOML_CONFIG_BYTES } from '../contract/limits.ts';
import { type DataPath, getChild } from '../util/data.ts';
import { SourceLiteral } from './source-value.ts';
import type { CommentedText, Span } from './splice.ts';
import { ConfigError } from './syntax.ts';

export type TomlVersion = '1.0' | '1.1';

/** A `[header]`, a `key = value` pair or an array's item. The span of a header excludes the pairs below it. */
export interface Statement extends Span {
  readonly path: DataPath;
  /** Undefined for a header. */
  readonly value?: AST.TOMLContentNode;
  /** The header above the statement, or the array or inline table around it. */
  readonly owner?: Statement | undefined;
  /** The statements whose `owner` this is. */
  readonly children: Statement[];
}

export interface TomlOutline extends CommentedText {
  /** In text order. Many statements may contribute to one table. */
  readonly statements: readonly Statement[];
  /** Returns the statements at or beneath `path`, in text order. */
  listUnder(path: DataPath): readonly Statement[];
  /** Returns the statement whose path is exactly `path`. */
  findAt(path: DataPath): Statement | undefined;
}

export interface TomlLocation {
  readonly at: DataPath;
  /** The offset of the statement. */
  readonly start: number;
  /** The offset of its value, if that is a scalar. */
  readonly valueStart: number | undefined;
}

/** A trie of statements by path. */
interface PathNode {
  readonly children: Map<string | number, PathNode>;
  readonly statements: Statement[];
  exact?: Statement;
}

/** Parses `text` into statements that can be looked up by path. */
export function parseOutline(text: string, version: TomlVersion): TomlOutline {
  const { body, comments } = parseToml(text, version);
  const statements = listStatements(text, body[0]);
  let root: PathNode | undefined;
  const findNode = (path: DataPath): PathNode | undefined => {
    root ??= buildPathIndex(statements);
    return path.reduce<PathNode | undefined>((node, key) => node?.children.get(key), root);
  };
  return {
    text,
    statements,
    comments: comments.map(({ range: [start, end] }) => ({ start, end })),
    listUnder: (path) => findNode(path)?.statements ?? [],
    findAt: (path) => findNode(path)?.exact,
  };
}

/** Returns the location of each statement of the TOML `text`, in text order. */
export function listTomlLocations(text: string): TomlLocation[] {
  return parseOutline(text, '1.1').statements.map(({ path, start, value }) => ({
    at: path,
    start,
    valueStart: value?.type === 'TOMLValue' ? value.range[0] : undefined,
  }));
}

/**
 * Returns the document as a source value, in which the value of a date is its text.
 * The library's own conversion assigns to `__proto__`, which would pollute every object.
 */
export function buildSource({ text, statements }: TomlOutline): unknown {
  const root = {};
  for (const { path, value } of statements) {
    path.reduce<unknown>((container, key, depth) => {
      const existing = getChild(container, key);
      if (existing !== undefined) return existing;
      const isLast = depth === path.length - 1;
      const child = isLast ? createInitialValue(text, value) : typeof path[depth + 1] === 'number' ? [] : {};
      Object.defineProperty(container, key, { value: child, enumerable: true, writable: true, configurable: true });
      return child;
    }, root);
  }
  return root;
}

function createInitialValue(text: string, node: AST.TOMLContentNode | undefined): unknown {
  if (node?.type !== 'TOMLValue') return node?.type === 'TOMLArray' ? [] : {};
  return new SourceLiteral('datetime' in node ? node.datetime : node.value, text.slice(...node.range));
}

function parseToml(text: string, tomlVersion: TomlVersion): AST.TOMLProgram {
  // The parser needs hundreds of bytes of memory per byte of input.
  if (Buffer.byteLength(text) > MAX_TOML_CONFIG_BYTES) {
    throw new ConfigError('limit-exceeded', `the file is larger than the limit of ${MAX_TOML_CONFIG_BYTES} bytes`, 0);
  }
  try {
    return parseTOML(text, { tomlVersion });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    const code = error.message.includes('multiple times') ? 'duplicate-key' : 'syntax';
    throw new ConfigError(code, `not valid TOML${tomlVersion === '1.0' ? ' 1.0' : ''}: ${error.message}`, error.index);
  }
}

function listStatements(text: string, document: AST.TOMLTopLevelTable): Statement[] {
  const statements: Statement[] = [];
  const addNode = (node: AST.TOMLKeyValue | AST.TOMLContentNode, index: number, owner?: Statement): void => {
    const [keys, value] = node.type === 'TOMLKeyValue' ? [node.key.keys.map(getKeyName), node.value] : [[index], node];
    const path = [...(owner?.path ?? []), ...keys];
    // Each statement stores its whole path, so unbounded nesting would take quadratic memory.
    if (path.length > MAX_NESTING) throw new RangeError();
    const statement = { path, start: node.range[0], end: node.range[1], value, owner, children: [] };
    statements.push(statement);
    owner?.children.push(statement);
    if (value.type === 'TOMLValue') return;
    const children = value.type === 'TOMLArray' ? value.elements : value.body;
    for (const [childIndex, child] of children.entries()) addNode(child, childIndex, statement);
  };
  for (const node of document.body) {
    if (node.type === 'TOMLKeyValue') addNode(node, 0);
    else {
      const end = text.indexOf(']', node.key.range[1]) + (node.kind === 'array' ? 2 : 1);
      const header = { path: node.resolvedKey, start: node.range[0], end, children: [] };
      statements.push(header);
      for (const pair of node.body) addNode(pair, 0, header);
    }
  }
  return statements;
}

function buildPathIndex(statements: readonly Statement[]): PathNode {
  const root: PathNode = { children: new Map(), statements: [...statements] };
  for (const statement of statements) {
    let node = root;
    for (const key of statement.path) {
      node = node.children.getOrInsertComputed(key, () => ({ children: new Map(), statements: [] }));
      node.statements.push(statement);
    }
    node.exact = statement;
  }
  return root;
}

function getKeyName(key: AST.TOMLBare | AST.TOMLQuoted): string {
  return key.type === 'TOMLBare' ? key.name : key.value;
}
