import type { NativeConfig } from '../../config-editor/config.ts';
import type { AgentRuntimePackageV1, ConfigEdit, EditLayer, OwnedKey } from '../../contract/generated/types.ts';
import type { HeldValues } from '../held-values.ts';
import { serializePath } from './key-paths.ts';

export type Manifest = AgentRuntimePackageV1['spec'];

/** One editable file of an agent, as it is on disk and as it would be without modelfit's edits. */
export interface ConfigFileSnapshot {
  /** The file's name in the manifest. */
  readonly name: string;
  /** Relative to the home, or absolute. */
  readonly path: string;
  /** The key patterns of its base URLs. */
  readonly endpoints: readonly string[];
  /** The key patterns of its credentials. */
  readonly credentials: readonly string[];
  /** Undefined if the file does not exist. */
  readonly bytes: Uint8Array | undefined;
  readonly digest: string;
  readonly held: HeldValues;
  /** The content on disk. */
  readonly current: NativeConfig;
  /** The content with modelfit's edits reverted. */
  readonly user: NativeConfig;
  /** The keys that modelfit wrote to this file. */
  readonly recorded: readonly OwnedKey[];
  /** The recorded keys that still have the value that modelfit wrote. Any other value is the user's. */
  readonly intact: readonly OwnedKey[];
  readonly superseded: readonly SupersededValue[];
  /** Set once a backup is merged into `user`: the snapshots of the home's file and of the backup's. */
  readonly mergedFrom?: readonly ConfigFileSnapshot[];
}

/** A value that modelfit overwrote and cannot restore, because the user has edited the key since. */
export interface SupersededValue {
  readonly key: OwnedKey;
  /** Undefined if the held-values file is missing. */
  readonly value: unknown;
}

/** An edit with the layer that proposed it. */
export interface LayeredEdit extends ConfigEdit {
  readonly layer: EditLayer;
  /** The route that needs the edit, as PROVIDER/MODEL. */
  readonly route?: string;
}

/** Returns the value that `key` overwrote, from `held` if it may be a secret. Undefined means that the key was absent. */
export function getPriorValue(key: OwnedKey, held: HeldValues): unknown {
  return key.held ? held[serializePath(key.path)] : key.prior;
}
