import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../../contract/errors.ts';
import { describeKey, serializePath } from './key-paths.ts';
import { getPermissiveness, type ProposedEdit } from './precedence.ts';

/**
 * Returns `edits` with one edit for each key that several routes set in the same layer, at the position of the first.
 * Throws `route-conflict` if two routes require different values.
 */
export function mergeRouteEdits(edits: readonly ProposedEdit[]): ProposedEdit[] {
  const merged: ProposedEdit[] = [];
  const indexByKey = new Map<string, number>();
  for (const edit of edits) {
    const key = `${edit.layer} ${edit.file} ${serializePath(edit.path)}`;
    const index = indexByKey.get(key) ?? -1;
    const earlier = merged[index];
    if (earlier && earlier.route !== edit.route) merged[index] = selectEdit(earlier, edit);
    else indexByKey.set(key, merged.push(edit) - 1);
  }
  return merged;
}

/** A required value wins over a default, and a safeguard takes its most restrictive value. */
function selectEdit(earlier: ProposedEdit, later: ProposedEdit): ProposedEdit {
  if (later.default) return earlier;
  if (earlier.default) return later;
  if (isDeepStrictEqual(earlier.value, later.value))
    return later.safeguard?.isDeclared && !earlier.safeguard?.isDeclared ? later : earlier;
  const difference = getPermissiveness(earlier, earlier.value) - getPermissiveness(earlier, later.value);
  if (difference < 0) return earlier;
  if (difference > 0) return later;
  const describeNeed = ({ route, value }: ProposedEdit): string =>
    `route ${route} needs ${JSON.stringify(value) ?? 'no value'}`;
  throw new ModelfitError(
    'route-conflict',
    `${describeKey(later.path)} in ${later.file} has one value for the whole agent, but ${describeNeed(earlier)} and ` +
      `${describeNeed(later)}. Remove one of the two models`,
  );
}
