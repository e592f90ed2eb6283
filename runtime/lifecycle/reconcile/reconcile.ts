import { isDeepStrictEqual } from 'node:util';
import type { NativeConfig } from '../../config-editor/config.ts';
import type { EditLayer, OwnedKey, PrecedenceDecision } from '../../contract/generated/types.ts';
import type { ConfigFileSnapshot } from './config-file.ts';
import { type AppliedEdits, applyEdits } from './edits.ts';
import { serializePath } from './key-paths.ts';
import { type DesiredEdits, resolveEditPrecedence } from './precedence.ts';
import { adoptEndpoints, getRetainedRouteEdits } from './retained-edits.ts';
import { getSupersededDecisions } from './snapshot.ts';

/** The content that one file is to have, with the record that reverts it. */
export interface FileOutcome extends AppliedEdits {
  readonly file: ConfigFileSnapshot;
  readonly changed: boolean;
  readonly changedLayers: readonly EditLayer[];
  readonly decisions: readonly PrecedenceDecision[];
}

/**
 * Computes the content of each of `files` by applying `desired` to the user's own config, so that no key of a previous
 * plan remains. It does no I/O, and throws `user-conflict` if a required edit contradicts a user's value.
 */
export function reconcileFiles(desired: DesiredEdits, files: readonly ConfigFileSnapshot[]): FileOutcome[] {
  return files.map((snapshot) => {
    const { edits, decisions } = resolveEditPrecedence(desired, snapshot);
    const file = adoptEndpoints(snapshot, edits);
    const applied = applyEdits(file, [...edits, ...getRetainedRouteEdits(file, edits)]);
    const changedLayers = getChangedLayers(file.intact, applied.owned);
    // A difference in key order alone does not rewrite the file, which would require a restart.
    const hasNewData = !hasSameContent(file.current, applied.target) && (changedLayers.length > 0 || !!file.mergedFrom);
    // A backup's value may differ in its source text alone, as two integers that parse to one double do.
    const hasRestoredText = !!file.mergedFrom && file.user.text !== file.mergedFrom[0]?.user.text;
    const changed = hasNewData || (hasRestoredText && applied.target.text !== file.current.text);
    return { ...applied, file, changed, changedLayers, decisions: [...decisions, ...getSupersededDecisions(file)] };
  });
}

function hasSameContent(left: NativeConfig, right: NativeConfig): boolean {
  return (left.text === undefined) === (right.text === undefined) && isDeepStrictEqual(left.data, right.data);
}

function getChangedLayers(before: readonly OwnedKey[], after: readonly OwnedKey[]): EditLayer[] {
  const getDifference = (keys: readonly OwnedKey[], others: readonly OwnedKey[]): OwnedKey[] => {
    const values = new Map(others.map(({ path, value }) => [serializePath(path), value]));
    return keys.filter(
      ({ path, value }) =>
        !values.has(serializePath(path)) || !isDeepStrictEqual(values.get(serializePath(path)), value),
    );
  };
  return [...getDifference(before, after), ...getDifference(after, before)].map(({ layer }) => layer);
}
