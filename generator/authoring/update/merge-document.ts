import { isDeepStrictEqual } from 'node:util';
import { parseConfig } from '../../../runtime/config-editor/config.ts';
import { ConfigDraft } from '../../../runtime/config-editor/edit.ts';
import { diffValues, getChild, isMapping } from '../../../runtime/util/data.ts';
import { toCanonicalJson } from '../../util/json.ts';

/** The three versions of a merge: as first shipped, as the catalog has it now, and as the installed release ships it. */
interface Versions<Value> {
  readonly base: Value;
  readonly local: Value;
  readonly shipped: Value;
}

/** The version that wins where both have changed. */
export type MergeSide = 'local' | 'shipped';

interface MergedDocument {
  readonly text: string;
  /** The dotted path of each value that both sides changed differently. */
  readonly conflictPaths: readonly string[];
}

/** Returns the value to use at `path`, where both sides have changed it. */
type ConflictResolver = (versions: Versions<unknown>, path: readonly string[]) => unknown;

/** Merges the YAML `texts` of `file` value by value. The result keeps the comments and the layout of the local text. */
export function mergeDocument(file: string, texts: Versions<string>, winner: MergeSide): MergedDocument {
  const configs = mapVersions(texts, (text) => parseConfig({ file, format: 'yaml', text }));
  const conflictPaths: string[] = [];
  const merged = mergeValues(
    mapVersions(configs, ({ data }) => data),
    [],
    (versions, path) => {
      // Both sides renewed a shipped entry. Only the shipped receipt has exercised the new helpers.
      if (path.at(-1) === 'receipt') return versions.shipped;
      conflictPaths.push(path.join('.'));
      return versions[winner];
    },
  );
  const draft = new ConfigDraft(configs.local);
  for (const { path, after } of diffValues(configs.local.data, merged, (...pair) => pair.every(isMapping))) {
    if (after === undefined) draft.remove(path.map(String));
    else draft.set(path.map(String), after);
  }
  return { text: draft.commit().text ?? '', conflictPaths };
}

/** An absent value is undefined, in `versions` and in the result. */
function mergeValues(versions: Versions<unknown>, path: readonly string[], resolveConflict: ConflictResolver): unknown {
  const { base, local, shipped } = versions;
  if (isDeepStrictEqual(base, local)) return shipped;
  if (isDeepStrictEqual(base, shipped) || isDeepStrictEqual(local, shipped)) return local;

  const isList = Array.isArray(local) && Array.isArray(shipped);
  // The id and the digest of a reference change together.
  const isMergeableMapping = isMapping(local) && isMapping(shipped) && !('digest' in shipped);
  if (!isList && !isMergeableMapping) return resolveConflict(versions, path);

  const children = mapVersions(versions, indexChildren);
  const entries = [...new Set([...children.shipped.keys(), ...children.local.keys()])].flatMap((key) => {
    const childVersions = mapVersions(children, (index) => index.get(key));
    const value = mergeValues(childVersions, [...path, key], resolveConflict);
    return value === undefined ? [] : [[key, value] as const];
  });
  return isList ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

function indexChildren(value: unknown): Map<string, unknown> {
  if (Array.isArray(value)) return new Map(value.map((item) => [getItemKey(item), item]));
  return new Map(isMapping(value) ? Object.entries(value) : []);
}

/** A list item is identified by its id and version, by its identity, or else by its whole value. */
function getItemKey(item: unknown): string {
  const id = getChild(item, 'id');
  if (typeof id === 'string') return [id, getChild(item, 'version')].filter(Boolean).join('@');
  return toCanonicalJson(getChild(item, 'identity') ?? item);
}

function mapVersions<Input, Output>(versions: Versions<Input>, transform: (value: Input) => Output): Versions<Output> {
  return { base: transform(versions.base), local: transform(versions.local), shipped: transform(versions.shipped) };
}
