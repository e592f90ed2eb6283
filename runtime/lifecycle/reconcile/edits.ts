import { isDeepStrictEqual } from 'node:util';
import { type NativeConfig, parseConfig } from '../../config-editor/config.ts';
import { ConfigDraft } from '../../config-editor/edit.ts';
import { toPlainValue } from '../../config-editor/source-value.ts';
import type { EditPath, OwnedKey } from '../../contract/generated/types.ts';
import type { HeldValues } from '../held-values.ts';
import { type ConfigFileSnapshot, getPriorValue, type LayeredEdit } from './config-file.ts';
import { isItemKeyField, serializePath } from './key-paths.ts';
import {
  applyTextPatch,
  applyVersion1Lines,
  createSourceEntry,
  createTextPatchEntry,
  getHeldSource,
  listVersion1Paths,
} from './original-text.ts';
import { mayBeSecret } from './redaction.ts';
import { shouldKeepWithParent } from './retained-edits.ts';

/** An edited config, with the undo log and the private values that `revertEdits` needs. */
export interface AppliedEdits {
  readonly target: NativeConfig;
  readonly owned: readonly OwnedKey[];
  readonly held: HeldValues;
}

/** One step of the undo log. `priorSource` is the overwritten value with its source text. */
interface UndoStep {
  readonly key: OwnedKey;
  readonly priorSource: unknown;
}

/** Applies `edits` in order to the user's own content of `file`, in time linear in the file and the edits. */
export function applyEdits(file: ConfigFileSnapshot, edits: readonly LayeredEdit[]): AppliedEdits {
  const draft = new ConfigDraft(file.user);
  const steps: UndoStep[] = [];
  let fileExists = file.user.text !== undefined;
  for (const edit of edits) {
    if (edit.default && (edit.value === undefined || isPathOccupied(draft, edit.path))) continue;
    for (const step of [...createSectionEdits(draft, edit), edit]) {
      steps.push(applyEdit(file, draft, step, fileExists));
      fileExists ||= step.value !== undefined;
    }
  }
  const target = draft.commit();
  return { target, owned: steps.map(({ key }) => key), held: collectHeldValues(file.user, target, steps) };
}

/**
 * Reverts the undo log `owned` on `current`, last key first. A key that no longer has the value that modelfit wrote
 * belongs to the user, and is kept. Returns the user's own content and the keys that were reverted.
 */
export function revertEdits(
  current: NativeConfig,
  owned: readonly OwnedKey[],
  held: HeldValues,
): { user: NativeConfig; intact: OwnedKey[] } {
  if (owned.length === 0) return { user: current, intact: [] };
  const version1Paths = listVersion1Paths(held);
  const intact: OwnedKey[] = [];
  let draft = new ConfigDraft(current);
  for (const key of owned.toReversed()) {
    if (isDeepStrictEqual(draft.get(key.path), key.value)) {
      intact.push(key);
      const edited = version1Paths.has(serializePath(key.path)) ? draft.commit() : undefined;
      restorePriorValue(draft, key, getHeldSource(held, key) ?? getPriorValue(key, held));
      if (edited) draft = new ConfigDraft(applyVersion1Lines(edited, draft.commit(), key.path, held));
    }
    removeCreatedContainers(draft, key.path.slice(0, -1), key.existed);
  }
  const reverted = draft.commit();
  const isCreatedAndEmpty =
    reverted.format !== 'text' && owned.some(({ existed }) => existed === 0) && /^[\s{}]*$/.test(reverted.text ?? '');
  const user = isCreatedAndEmpty ? parseConfig({ ...reverted, text: undefined }) : applyTextPatch(reverted, held);
  return { user, intact: intact.toReversed() };
}

function applyEdit(file: ConfigFileSnapshot, draft: ConfigDraft, edit: LayeredEdit, fileExists: boolean): UndoStep {
  const { layer, path, value } = edit;
  const priorSource = draft.getSource(path);
  const prior = toPlainValue(priorSource);
  const isChange = !isDeepStrictEqual(prior, value);
  const isHeld = prior !== undefined && isChange && mayBeSecret(file, prior, path);
  const key: OwnedKey = {
    layer,
    file: edit.file,
    path,
    ...(value !== undefined && { value }),
    ...(edit.route && { route: edit.route }),
    ...(edit.default && { default: true }),
    ...(shouldKeepWithParent(file, edit) && { keepWithParent: true }),
    ...(isHeld ? { held: true } : prior !== undefined && { prior }),
    existed: fileExists ? getExistingPrefix(draft, path.slice(0, -1)).length + 1 : 0,
  };
  if (value === undefined) draft.remove(path);
  else if (isChange) draft.set(path, value);
  return { key, priorSource: isChange ? priorSource : undefined };
}

/** A section that the user left empty is null. Turning it into a container is an edit to revert as well. */
function createSectionEdits(draft: ConfigDraft, { layer, file, path, value }: LayeredEdit): LayeredEdit[] {
  const parentPath = getExistingPrefix(draft, path.slice(0, -1));
  if (value === undefined || draft.inspect(parentPath)?.type !== 'null') return [];
  return [{ layer, file, path: parentPath, value: typeof path[parentPath.length] === 'string' ? {} : [] }];
}

/** Returns whether there is a value at `path`, or a value of the wrong type on the way to it. */
function isPathOccupied(draft: ConfigDraft, path: EditPath): boolean {
  if (path.length === 0) return draft.get(path) !== undefined;
  const prefix = getExistingPrefix(draft, path);
  const nextSegment = path[prefix.length];
  const type = draft.inspect(prefix)?.type;
  return (
    nextSegment === undefined || (type !== 'null' && type !== (typeof nextSegment === 'string' ? 'mapping' : 'list'))
  );
}

function getExistingPrefix(draft: ConfigDraft, path: EditPath): EditPath {
  return path.length === 0 || draft.inspect(path) ? path : getExistingPrefix(draft, path.slice(0, -1));
}

/**
 * Returns the overwritten secrets, and as much of the original text as a trial revert shows to be necessary: none, the
 * source text of the overwritten values, or also a patch for what still differs, such as the position of a key.
 */
function collectHeldValues(original: NativeConfig, target: NativeConfig, steps: readonly UndoStep[]): HeldValues {
  const owned = steps.map(({ key }) => key);
  const overwrites = steps.filter(({ priorSource }) => priorSource !== undefined);
  const secrets = Object.fromEntries(
    overwrites.flatMap(({ key, priorSource }) =>
      key.held ? [[serializePath(key.path), toPlainValue(priorSource)]] : [],
    ),
  );
  const revertWith = (held: HeldValues): string | undefined => revertEdits(target, owned, held).user.text;
  const priors = overwrites.map(({ priorSource }) => toPlainValue(priorSource));
  const survivesJson = isDeepStrictEqual(JSON.parse(JSON.stringify(priors)), priors);
  if (target === original || (survivesJson && revertWith(secrets) === original.text)) return secrets;

  const sources = overwrites.map(({ key, priorSource }) => createSourceEntry(key.path, priorSource));
  const held = { ...secrets, ...Object.fromEntries(sources) };
  return { ...held, ...createTextPatchEntry(revertWith(held), original.text) };
}

function restorePriorValue(draft: ConfigDraft, { path, value }: OwnedKey, prior: unknown): void {
  // Without the field that names it, an item to which the user has added keys would be invalid.
  if (isItemKeyField(path) || isDeepStrictEqual(prior, value)) return;
  if (prior === undefined) draft.remove(path);
  else if (value !== undefined || path.length === 0 || isContainer(draft, path.slice(0, -1))) draft.set(path, prior);
}

function isContainer(draft: ConfigDraft, path: EditPath): boolean {
  const type = draft.inspect(path)?.type;
  return type === 'mapping' || type === 'list';
}

/** Removes the empty containers on `path`, innermost first, except the first `existedCount`, of which the file is one. */
function removeCreatedContainers(draft: ConfigDraft, path: EditPath, existedCount: number): void {
  if (path.length === 0 || path.length < existedCount) return;
  const last = path.at(-1);
  // An item that has only the field that names it counts as empty.
  const emptyCount = typeof last === 'object' ? 1 : 0;
  if (isContainer(draft, path) && draft.inspect(path)?.entryCount === emptyCount) draft.remove(path);
  removeCreatedContainers(draft, path.slice(0, -1), existedCount);
}
