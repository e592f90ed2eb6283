/** Reads and compares the values of a parsed config. */
import { isDeepStrictEqual } from 'node:util';

export type Mapping = Readonly<Record<string, unknown>>;

/** A value other than a mapping, and its path. */
export interface Leaf {
  readonly path: readonly string[];
  readonly value: unknown;
}

/** What a helper receives in place of a secret. */
export const REDACTED: string = '[redacted]';

/** Returns the value at `path` in `root`, or undefined. */
export function getValue(root: unknown, path: readonly (string | number)[]): unknown {
  return path.reduce<unknown>((parent, key) => Object(parent)[key], root);
}

/** Merges the mappings in `layers` at every depth. A later layer takes precedence, and its lists replace earlier ones. */
export function mergeMappings(layers: readonly unknown[]): Mapping {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.filter(isMapping).flatMap(Object.entries)) {
    if (value !== undefined) merged.set(key, isMapping(value) ? mergeMappings([merged.get(key), value]) : value);
  }
  return Object.fromEntries(merged);
}

/** Returns the `keys` that `parent` has, without the redacted values at any depth. */
export function pickSettings(parent: unknown, keys: readonly string[] = Object.keys(Object(parent))): Mapping {
  const entries = keys.map((key) => [key, getValue(parent, [key])] as const);
  return Object.fromEntries(
    entries
      .filter(([, value]) => value !== undefined && !JSON.stringify(isMapping(value) || value).includes(REDACTED))
      .map(([key, value]) => [key, isMapping(value) ? pickSettings(value) : value]),
  );
}

/** Returns each defined value of `mapping` that is not itself a mapping. */
export function listLeaves(mapping: Mapping, parentPath: readonly string[] = []): Leaf[] {
  return Object.entries(mapping).flatMap(([key, value]) => {
    const path = [...parentPath, key];
    if (isMapping(value)) return listLeaves(value, path);
    return value === undefined ? [] : [{ path, value }];
  });
}

/** Returns the leaves of `expected` that `actual` lacks or gives another value. */
export function listChangedLeaves(expected: Mapping, actual: unknown): Leaf[] {
  return listLeaves(expected).filter(({ path, value }) => !isDeepStrictEqual(getValue(actual, path), value));
}

/** Whether `left` and `right` are the same URL, apart from trailing slashes. An invalid URL equals no other. */
export function isSameUrl(left: string | undefined, right: string | undefined): boolean {
  const [leftUrl, rightUrl] = [left, right].map((text) => URL.parse(text ?? '')?.href.replace(/\/+$/, ''));
  return leftUrl !== undefined && leftUrl === rightUrl;
}

/** Whether `value` is an object other than an array: a JSON object, a YAML mapping or a TOML table. */
export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
