import type { EditPath, EditPathSegment } from '../contract/generated/types.ts';
import { quote } from '../documents/secrets.ts';
import { type DataPath, getChild, isMapping } from '../util/data.ts';
import { ConfigError } from './syntax.ts';

/** A segment that selects a list item: by the value of one of its fields, or by its own value. */
export type ItemSegment = Exclude<EditPathSegment, string>;

/** For each list that has been searched: by field, then by that field's value, the indexes of the items. */
const itemIndexes = new WeakMap<readonly unknown[], Map<string | undefined, Map<unknown, number[]>>>();

/**
 * Returns the value at `path` in `data`, or undefined if there is none. A `member` that is in its list has the value
 * true. Lists are indexed on first use, so `data` must not change between calls.
 */
export function getValue(data: unknown, path: EditPath): unknown {
  const dataPath: (string | number)[] = [];
  let value = data;
  for (const segment of path) {
    const key = resolveSegment(value, segment, dataPath);
    if (key === undefined) return undefined;
    dataPath.push(key);
    value = getChild(value, key);
  }
  return isMemberPath(path) ? true : value;
}

export function isMemberPath(path: EditPath): boolean {
  const last = path.at(-1);
  return typeof last === 'object' && 'member' in last;
}

/** Returns the one of the `indexes` that match `segment` in the list at `listPath`. A member may be repeated. */
export function selectItemIndex(
  indexes: readonly number[],
  segment: ItemSegment,
  listPath: DataPath,
): number | undefined {
  const [first, second] = indexes;
  if (second === undefined || segment.where === undefined) return first;
  const message = `two items of ${formatDataPath(listPath)} have the ${quote(segment.where)} ${quote(segment.equals)}`;
  throw new ConfigError('duplicate-key', message, [...listPath, second], 'remove one');
}

/** Formats `path` for an error message. */
export function formatDataPath(path: DataPath): string {
  return path.length === 0 ? 'the top level' : quote(path.join('.'));
}

function resolveSegment(container: unknown, segment: EditPathSegment, path: DataPath): string | number | undefined {
  if (typeof segment === 'string') return isMapping(container) ? segment : undefined;
  if (!Array.isArray(container)) return undefined;
  const indexesByValue = itemIndexes
    .getOrInsertComputed(container, () => new Map())
    .getOrInsertComputed(segment.where, (field) =>
      Map.groupBy(container.keys(), (index) =>
        field === undefined ? container[index] : getChild(container[index], field),
      ),
    );
  return selectItemIndex(indexesByValue.get(segment.member ?? segment.equals) ?? [], segment, path);
}
