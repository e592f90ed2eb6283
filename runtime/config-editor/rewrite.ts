import { isDeepStrictEqual } from 'node:util';
import { DiagnosticsError } from '../documents/diagnostics.ts';
import { type DataPath, diffValues, getChild, getDataAt, type Mapping } from '../util/data.ts';
import { getSyntax, type NativeConfig, parseConfig, restoreBomAndLineEndings } from './config.ts';
import { listOrigins } from './draft-node.ts';
import { formatDataPath } from './edit-path.ts';
import { type Entry, isSourceCollection, isSourceMapping, SourceLiteral, toPlainValue } from './source-value.ts';
import { type Addition, ConfigError, type Removal, type Replacement, type Syntax } from './syntax.ts';

/** All paths refer to the original document: replacing and appending move no entry, and removals come last. */
interface ChangeSet {
  readonly replacements: Replacement[];
  readonly additions: Addition[];
  readonly removals: Removal[];
}

/**
 * Returns `config` with its text edited to contain the source value `target`. The text is parsed a fixed number of
 * times, whatever the number of changes, and the result is compared with `target`.
 */
export function rewriteConfig(config: NativeConfig, target: unknown): NativeConfig {
  const changes = computeChanges(getSyntax(config), target);
  const changedPaths = listChangedPaths(changes);
  if (changedPaths.length === 0) return config;
  const expectedData = toPlainValue(target);
  const edited = applyChanges(config, changes, target, expectedData);
  if (edited && isDeepStrictEqual(edited.data, expectedData)) return edited;

  const wrongPath = edited && changedPaths.length > 1 ? diffValues(edited.data, expectedData)[0]?.path : undefined;
  const path = wrongPath ?? changedPaths[0] ?? [];
  const hint = 'write the value out in plain form, with no anchor, alias or merge key';
  throw new ConfigError(
    'config-uneditable',
    `cannot edit ${formatDataPath(path)} independently of other values`,
    path,
    hint,
  );
}

/** Changes go entry by entry, which keeps the comments between entries. */
function computeChanges(syntax: Syntax, target: unknown): ChangeSet {
  const changes: ChangeSet = { replacements: [], additions: [], removals: [] };
  const compare = (before: unknown, after: unknown, path: DataPath): void => {
    if (before === after) return;
    const match = matchEntries(before, after);
    if (!match || syntax.isReference?.(path)) {
      if (!isUnchanged(before, after)) changes.replacements.push({ path, value: after });
      return;
    }
    for (const [key, value] of match.kept) compare(getChild(before, key), value, [...path, key]);
    if (match.added.length > 0) changes.additions.push({ path, entries: match.added });
    if (match.removedKeys.length > 0) changes.removals.push({ path, keys: match.removedKeys });
  };
  compare(syntax.source, target, []);
  return changes;
}

/** A literal counts as a change if its text differs, even where both texts parse to the same double. */
function isUnchanged(before: unknown, after: unknown): boolean {
  const isCollectionPair = (left: unknown, right: unknown): boolean =>
    isSourceCollection(left) && isSourceCollection(right) && Array.isArray(left) === Array.isArray(right);
  return diffValues(before, after, isCollectionPair).every(
    ({ before: left, after: right }) =>
      !(right instanceof SourceLiteral) && isDeepStrictEqual(toPlainValue(left), toPlainValue(right)),
  );
}

/** `kept` has the keys of `before` with the values of `after`. */
interface EntryMatch {
  readonly kept: readonly Entry[];
  readonly added: readonly Entry[];
  readonly removedKeys: DataPath;
}

function matchEntries(before: unknown, after: unknown): EntryMatch | undefined {
  if (isSourceMapping(before) && isSourceMapping(after)) return matchKeys(before, after);
  return Array.isArray(before) && Array.isArray(after) ? matchItems(before, after) : undefined;
}

function matchKeys(before: Mapping, after: Mapping): EntryMatch {
  const entries = Object.entries(after).filter(([, value]) => value !== undefined);
  return {
    kept: entries.filter(([key]) => Object.hasOwn(before, key)),
    added: entries.filter(([key]) => !Object.hasOwn(before, key)),
    removedKeys: Object.keys(before).filter((key) => getChild(after, key) === undefined),
  };
}

function matchItems(before: readonly unknown[], after: readonly unknown[]): EntryMatch {
  const origin = listOrigins.get(after);
  const indexes = origin?.list === before ? origin.indexes : selectKeptIndexes(before, after);
  const keptIndexes = indexes.filter((index) => index < before.length);
  const keptIndexSet = new Set(keptIndexes);
  return {
    kept: keptIndexes.map((index, position) => [index, after[position]]),
    added: after.slice(keptIndexes.length).map((item, position) => [before.length + position, item]),
    removedKeys: [...before.keys()].filter((index) => !keptIndexSet.has(index)),
  };
}

/** Returns the indexes of `before` that become the items of `after`, dropping unequal ones while there is a surplus. */
function selectKeptIndexes(before: readonly unknown[], after: readonly unknown[]): number[] {
  const plainAfter = after.map(toPlainValue);
  const indexes: number[] = [];
  for (const [index, item] of before.entries()) {
    const hasSurplus = before.length - index > after.length - indexes.length;
    if (!hasSurplus || isDeepStrictEqual(toPlainValue(item), plainAfter[indexes.length])) indexes.push(index);
  }
  return indexes;
}

function listChangedPaths({ replacements, additions, removals }: ChangeSet): DataPath[] {
  return [
    ...replacements.map(({ path }) => path),
    ...additions.flatMap(({ path, entries }) => entries.map(([key]) => [...path, key])),
    ...removals.flatMap(({ path, keys }) => keys.map((key) => [...path, key])),
  ];
}

/** Returns undefined if an intermediate text does not parse. */
function applyChanges(
  config: NativeConfig,
  { replacements, additions, removals }: ChangeSet,
  target: unknown,
  expectedData: unknown,
): NativeConfig | undefined {
  let current = config;
  const runPass = (changeCount: number, edit: (syntax: Syntax) => string): void => {
    if (changeCount === 0) return;
    current = parseConfig({ ...config, text: restoreBomAndLineEndings(config.text, edit(getSyntax(current))) });
  };
  try {
    runPass(replacements.length, (syntax) => syntax.replaceValues(replacements));
    runPass(additions.length, (syntax) => syntax.addEntries(additions));
    runPass(removals.length, (syntax) => syntax.removeEntries(removals));
    const missing = findMissingEntries(current.data, expectedData, target);
    runPass(missing.length, (syntax) => syntax.addEntries(missing));
    return current;
  } catch (error) {
    // Such a diagnostic refers to a line of a text that the user never saw.
    if (error instanceof DiagnosticsError && error.code !== 'limit-exceeded') return undefined;
    throw error;
  }
}

/** Returns the entries of `target` that an earlier pass dropped, such as a TOML table that only its entries implied. */
function findMissingEntries(actualData: unknown, expectedData: unknown, target: unknown): Addition[] {
  const paths = diffValues(actualData, expectedData).flatMap(({ path, before }) =>
    before === undefined ? [path] : [],
  );
  const pathsByParent = Map.groupBy(paths, (path) => JSON.stringify(path.slice(0, -1)));
  return [...pathsByParent].map(([parent, childPaths]) => ({
    path: JSON.parse(parent) as DataPath,
    entries: childPaths.map((path) => [path.at(-1) ?? '', getDataAt(target, path)]),
  }));
}
