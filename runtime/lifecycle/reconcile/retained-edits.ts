import { setValue } from '../../config-editor/edit.ts';
import { getValue } from '../../config-editor/edit-path.ts';
import type { EditPath, OwnedKey } from '../../contract/generated/types.ts';
import type { ConfigFileSnapshot, LayeredEdit } from './config-file.ts';
import { findExposedCredentials, isEndpointOfCredential } from './credentials.ts';
import { anonymizeItems, serializePath, startsWith } from './key-paths.ts';

/** The serialized paths of each snapshot's `keepWithParent` keys. */
const keptPathsCache = new WeakMap<ConfigFileSnapshot, Set<string>>();

/**
 * Returns the keys of the previous route that `desiredEdits` lack but that the user's additions depend on: a key without
 * which its parent is invalid, and an endpoint for which the user has entered a credential.
 */
export function getRetainedRouteEdits(file: ConfigFileSnapshot, desiredEdits: readonly LayeredEdit[]): LayeredEdit[] {
  const exposed = findExposedCredentials(file, file.user, []).map(({ path }) => path);
  const desiredPaths = new Set(desiredEdits.map(({ path }) => serializePath(path)));
  return getPreviousKeys(file)
    .filter((key) => key.layer === 'route' && key.value !== undefined && !desiredPaths.has(serializePath(key.path)))
    .flatMap(({ layer, file: name, path, value, keepWithParent }): LayeredEdit[] => {
      const edit = { layer, file: name, path, value, keepWithParent };
      if (exposed.some((credential) => isEndpointOfCredential(file, path, credential))) return [edit];
      return keepWithParent && isParentUserOwned(file, edit) ? [{ ...edit, default: true }] : [];
    });
}

/** Whether to record `edit` as `keepWithParent`. A parent that predates modelfit's edits was valid without the key. */
export function shouldKeepWithParent(file: ConfigFileSnapshot, edit: LayeredEdit): boolean {
  if (!edit.keepWithParent || edit.layer !== 'route') return false;
  const listKeptPaths = (): Set<string> =>
    new Set(getPreviousKeys(file).flatMap((key) => (key.keepWithParent ? [serializePath(key.path)] : [])));
  return (
    !isParentUserOwned(file, edit) ||
    keptPathsCache.getOrInsertComputed(file, listKeptPaths).has(serializePath(edit.path))
  );
}

function isParentUserOwned({ user }: ConfigFileSnapshot, { path }: LayeredEdit): boolean {
  return user.text !== undefined && getValue(user.data, path.slice(0, -1)) !== undefined;
}

function getPreviousKeys(file: ConfigFileSnapshot): OwnedKey[] {
  return (file.mergedFrom ?? [file]).flatMap(({ intact }) => intact);
}

/**
 * If `edits` overwrite a credential that the user entered for modelfit's endpoint, returns `file` with that endpoint as
 * the user's own value. Otherwise reverting would pair the credential with the user's earlier endpoint.
 */
export function adoptEndpoints(file: ConfigFileSnapshot, edits: readonly LayeredEdit[]): ConfigFileSnapshot {
  const findOverwrittenExposures = ({ user }: ConfigFileSnapshot): EditPath[] =>
    findExposedCredentials(file, user, [])
      .map(({ path }) => path)
      .filter((credential) => edits.some((edit) => !edit.default && startsWith(credential, anonymizeItems(edit.path))));
  const previousKeys = getPreviousKeys(file).filter(({ value }) => value !== undefined);
  if (previousKeys.length === 0 || findOverwrittenExposures(file).length === 0) return file;
  return previousKeys.reduce((snapshot, key) => {
    const hasExposure = (candidate: ConfigFileSnapshot): boolean =>
      findOverwrittenExposures(candidate).some((credential) => isEndpointOfCredential(file, key.path, credential));
    if (!hasExposure(snapshot)) return snapshot;
    const adopted = adoptKey(snapshot, key);
    return hasExposure(adopted) ? snapshot : adopted;
  }, file);
}

function adoptKey(file: ConfigFileSnapshot, key: OwnedKey): ConfigFileSnapshot {
  const priorValue = getValue(file.user.data, key.path);
  return {
    ...file,
    user: setValue(file.user, key.path, key.value),
    recorded: file.recorded.filter((other) => other !== key),
    superseded: [...file.superseded, ...(priorValue === undefined ? [] : [{ key, value: priorValue }])],
  };
}
