import { isDeepStrictEqual } from 'node:util';
import { getValue } from '../../config-editor/edit-path.ts';
import type { EditPath, EditPathSegment } from '../../contract/generated/types.ts';
import { isMapping } from '../../util/data.ts';

/** Returns a string that is equal for equal paths. It is stored as a key of held values. */
export function serializePath(path: EditPath): string {
  return JSON.stringify(
    path.map((segment) => (typeof segment === 'string' ? segment : Object.entries(segment).toSorted())),
  );
}

/** Whether `prefix` is `path` or one of its ancestors. */
export function startsWith(path: EditPath, prefix: EditPath): boolean {
  return prefix.length <= path.length && prefix.every((segment, index) => isDeepStrictEqual(segment, path[index]));
}

/** Formats `path` for a message, such as `providers.local.models[id=tiny].name`. */
export function describeKey(path: EditPath): string {
  return path.map(describeSegment).join('').replace(/^\./, '') || '(the whole file)';
}

function describeSegment(segment: EditPathSegment): string {
  if (typeof segment === 'string') return /^[\w-]+$/.test(segment) ? `.${segment}` : `[${JSON.stringify(segment)}]`;
  return 'member' in segment ? `[has ${JSON.stringify(segment.member)}]` : `[${segment.where}=${segment.equals}]`;
}

/** Returns the longest prefix of `path` at which `data` has a value. */
function getExistingPrefix(data: unknown, path: EditPath): EditPath {
  return path.length === 0 || getValue(data, path) !== undefined ? path : getExistingPrefix(data, path.slice(0, -1));
}

/** Returns the value in `data` that an edit at `path` would overwrite: the one at `path`, or an ancestor of the wrong type. */
export function getOverwrittenValue(data: unknown, path: EditPath): unknown {
  const prefix = getExistingPrefix(data, path);
  const value = getValue(data, prefix);
  const next = path[prefix.length];
  if (next === undefined) return value;
  const isExpectedContainer = value === null || (typeof next === 'string' ? isMapping(value) : Array.isArray(value));
  return isExpectedContainer ? undefined : value;
}

export function isEmptyContainer(value: unknown): boolean {
  return isDeepStrictEqual(value, {}) || isDeepStrictEqual(value, []);
}

/** Whether `path` ends in the field that identifies its list item. */
export function isItemKeyField(path: EditPath): boolean {
  const item = path.at(-2);
  return typeof item === 'object' && 'where' in item && item.where === path.at(-1);
}

/** The segment for a list item in a path from `listLeaves`. */
const ANY_ITEM = '*';

/** Whether `path` is at or beneath one of `patterns`. */
export function isCoveredBy(patterns: readonly string[] | undefined, path: EditPath): boolean {
  return (patterns ?? []).map(splitPattern).some((parts) => parts.length <= path.length && matchesParts(parts, path));
}

/** Whether `path` is at, beneath or above one of `patterns`. */
export function overlapsPatterns(patterns: readonly string[] | undefined, path: EditPath): boolean {
  return (patterns ?? []).map(splitPattern).some((parts) => matchesParts(parts, path));
}

export function splitPattern(pattern: string): string[] {
  return pattern === '**' ? [] : pattern.split('.');
}

function matchesParts(parts: readonly string[], path: EditPath): boolean {
  return path.every((segment, index) => [undefined, '*', getSegmentName(segment)].includes(parts[index]));
}

function getSegmentName(segment: EditPathSegment): string {
  if (typeof segment === 'string') return segment;
  return segment.member ?? segment.equals;
}

/** Returns a copy of `value`, which is at `path`, with `transform` applied to each scalar. */
export function mapLeaves(
  value: unknown,
  path: EditPath,
  transform: (leaf: unknown, path: EditPath) => unknown,
): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, [...path, ANY_ITEM], transform));
  if (!isMapping(value)) return transform(value, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, mapLeaves(child, [...path, key], transform)]),
  );
}

/** Returns each scalar of `value`, which is at `path`, with its own path. */
export function listLeaves(value: unknown, path: EditPath): { leaf: unknown; path: EditPath }[] {
  const leaves: { leaf: unknown; path: EditPath }[] = [];
  mapLeaves(value, path, (leaf, leafPath) => leaves.push({ leaf, path: leafPath }));
  return leaves;
}

/** Returns `path` in the form that `listLeaves` uses, with `ANY_ITEM` for each list item. */
export function anonymizeItems(path: EditPath): EditPath {
  return path.map((segment) => (typeof segment === 'string' ? segment : ANY_ITEM));
}

/** Returns each value in `value` whose path matches the pattern `parts`. */
export function findMatches(value: unknown, parts: readonly string[], path: string[] = []): PatternMatch[] {
  const part = parts[path.length];
  if (part === undefined) return [{ value, path }];
  const children = Array.isArray(value)
    ? value.map((item): [string, unknown] => [ANY_ITEM, item])
    : Object.entries(isMapping(value) ? value : {});
  return children.flatMap(([key, child]) =>
    part === '*' || part === key ? findMatches(child, parts, [...path, key]) : [],
  );
}

interface PatternMatch {
  readonly value: unknown;
  readonly path: EditPath;
}
