import { isDeepStrictEqual } from 'node:util';

export type Mapping = Readonly<Record<string, unknown>>;

/** The location of a value in parsed data. A string is a mapping key, and a number is a list index. */
export type DataPath = readonly (string | number)[];

/** One value that differs between two documents. `before` or `after` is undefined where that document lacks it. */
export interface Difference {
  readonly path: DataPath;
  readonly before: unknown;
  readonly after: unknown;
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Returns the own property `key` of `container`, so `__proto__` and `constructor` are ordinary keys. */
export function getChild(container: unknown, key: string | number): unknown {
  const hasKey = typeof container === 'object' && container !== null && Object.hasOwn(container, key);
  return hasKey ? (container as Mapping)[key] : undefined;
}

/** Returns the value at `path` in `data`, or undefined if there is none. */
export function getDataAt(data: unknown, path: DataPath): unknown {
  return path.reduce(getChild, data);
}

/** Returns whether `value` has more than `maxDepth` levels of lists and mappings. */
export function exceedsDepth(value: unknown, maxDepth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return maxDepth === 0 || Object.values(value).some((child) => exceedsDepth(child, maxDepth - 1));
}

/**
 * Lists the differences between `before` and `after`, ignoring key order. It descends into a pair of values while
 * `shouldDescend` returns true, by default where both are mappings or both are lists, and reports any other pair whole.
 */
export function diffValues(
  before: unknown,
  after: unknown,
  shouldDescend: (before: unknown, after: unknown) => boolean = isSameCollectionType,
): Difference[] {
  const compare = (left: unknown, right: unknown, path: DataPath): Difference[] => {
    if (isDeepStrictEqual(left, right)) return [];
    if (!shouldDescend(left, right)) return [{ path, before: left, after: right }];
    const keys = new Set([...listKeys(left), ...listKeys(right)]);
    return [...keys].flatMap((key) => compare(getChild(left, key), getChild(right, key), [...path, key]));
  };
  return compare(before, after, []);
}

function isSameCollectionType(left: unknown, right: unknown): boolean {
  return (isMapping(left) && isMapping(right)) || (Array.isArray(left) && Array.isArray(right));
}

function listKeys(value: unknown): DataPath {
  if (Array.isArray(value)) return [...value.keys()];
  return isMapping(value) ? Object.keys(value) : [];
}
