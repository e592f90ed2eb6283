import { isDeepStrictEqual } from 'node:util';
import type { InputFragment, Remedy, RequestBody } from '../../runtime/contract/remedies.ts';
import { getChild, isMapping } from '../../runtime/util/data.ts';

/** Returns the contract input that enables all of `fragments`. Of two values for one key, the later wins. */
export function mergeInputs(fragments: readonly InputFragment[]): InputFragment {
  return fragments.reduce<unknown>(mergeValues, {}) as InputFragment;
}

function mergeValues(base: unknown, addition: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(addition)) return [...new Set([...base, ...addition])];
  if (!isMapping(base) || !isMapping(addition)) return addition;
  const merged = Object.entries(addition).map(([key, value]) => [key, mergeValues(getChild(base, key), value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** Whether `input` already has every setting of `fragment`. */
export function includesInput(input: InputFragment, fragment: InputFragment): boolean {
  return isDeepStrictEqual(mergeInputs([input, fragment]), input);
}

/** Whether two remedies give one key different values, so that at most one of them can be chosen. */
export function areAlternatives(left: Remedy, right: Remedy): boolean {
  return hasConflict(left.input, right.input);
}

function hasConflict(left: unknown, right: unknown): boolean {
  if (left === undefined || right === undefined || (Array.isArray(left) && Array.isArray(right))) return false;
  if (!isMapping(left) || !isMapping(right)) return left !== right;
  return Object.keys(left).some((key) => hasConflict(left[key], getChild(right, key)));
}

/** Returns `request` as the agent would send it with `remedies`, which must be in the order of their table. */
export function applyRemedies(request: RequestBody, remedies: readonly Remedy[]): RequestBody {
  return remedies.reduce((body, remedy) => remedy.transformRequest?.(body) ?? body, request);
}

/** Returns one `PATH = VALUE` text for each setting of `input`. */
export function describeInput(input: InputFragment, prefix: string = ''): string[] {
  return Object.entries(input).flatMap(([key, value]) =>
    isMapping(value) ? describeInput(value, `${prefix}${key}.`) : `${prefix}${key} = ${JSON.stringify(value)}`,
  );
}
