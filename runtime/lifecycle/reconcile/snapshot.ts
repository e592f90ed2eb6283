import { isDeepStrictEqual } from 'node:util';
import { type NativeConfig, parseConfig } from '../../config-editor/config.ts';
import { getValue } from '../../config-editor/edit-path.ts';
import type { AgentLayout, ManagedFile, OwnedKey, PrecedenceDecision } from '../../contract/generated/types.ts';
import { computeDigest } from '../../contract/integrity.ts';
import { DiagnosticsError } from '../../documents/diagnostics.ts';
import { type HeldValues, readHeldValues, SUPERSEDED_SUFFIX } from '../held-values.ts';
import { type Home, readHomeFile } from '../home.ts';
import type { ConfigFileSnapshot, SupersededValue } from './config-file.ts';
import { findUnrevertibleKeys } from './credentials.ts';
import { revertEdits } from './edits.ts';
import { describeKey, serializePath } from './key-paths.ts';

/** A home or a backup, with its own record of modelfit's edits. */
interface SnapshotSource {
  readonly home: Home;
  readonly layout: AgentLayout;
  readonly owned: readonly OwnedKey[];
  /** Precedes the file's path in a diagnostic. */
  readonly displayPrefix?: string;
  /** The names of files that count as missing if they do not parse, because their content is not needed. */
  readonly replaceable?: readonly string[];
}

/** Reads every file of the source's layout. */
export function readSnapshots(source: SnapshotSource): ConfigFileSnapshot[] {
  return Object.entries(source.layout.files).map(([name, file]) => readSnapshot(source, name, file));
}

/** Reads `file`, and reverts the source's owned keys for `name` in memory to obtain the user's own content. */
export function readSnapshot(source: SnapshotSource, name: string, file: ManagedFile): ConfigFileSnapshot {
  const { home, displayPrefix = '' } = source;
  const { path, endpoints, credentials, ...syntax } = file;
  const bytes = readHomeFile(home, path);
  const held = readHeldValues(home, path);
  const current = parseConfigFile(
    { ...syntax, file: displayPrefix + path, text: bytes },
    source.replaceable?.includes(name),
  );
  const digest = computeDigest(bytes ?? '');
  const recorded = source.owned.filter((key) => key.file === name && key.replaces !== digest);
  const base = { name, path, endpoints, credentials, bytes, digest, held, current, recorded };

  const fullyReverted = revertEdits(current, recorded, held);
  const unrevertibleKeys = findUnrevertibleKeys({ ...base, ...fullyReverted });
  const revertibleKeys = recorded.filter((key) => !unrevertibleKeys.includes(key));
  const reverted = unrevertibleKeys.length === 0 ? fullyReverted : revertEdits(current, revertibleKeys, held);
  return { ...base, ...reverted, superseded: findSupersededSecrets(recorded, held, reverted.user.data) };
}

/** Returns one decision for each overwritten secret of the snapshot that cannot be restored. */
export function getSupersededDecisions({ path, superseded }: ConfigFileSnapshot): PrecedenceDecision[] {
  return superseded.map(({ key, value }) => ({
    layer: key.layer,
    file: path,
    key: describeKey(key.path),
    outcome: 'yielded',
    reason:
      value === undefined
        ? 'your earlier value cannot be restored: the file that held it is missing'
        : `your later edit is kept; the value from before modelfit is in ${path}${SUPERSEDED_SUFFIX}`,
  }));
}

function parseConfigFile(source: Parameters<typeof parseConfig>[0], isReplaceable: boolean = false): NativeConfig {
  try {
    return parseConfig(source);
  } catch (error) {
    if (isReplaceable && error instanceof DiagnosticsError) return parseConfig({ ...source, text: undefined });
    throw error;
  }
}

function findSupersededSecrets(recorded: readonly OwnedKey[], held: HeldValues, userData: unknown): SupersededValue[] {
  return recorded
    .filter((key) => key.held)
    .map((key) => ({ key, value: held[serializePath(key.path)] }))
    .filter(({ key, value }) => value === undefined || !isDeepStrictEqual(value, getValue(userData, key.path)));
}
