import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../contract/errors.ts';
import type { AgentState, OwnedKey } from '../contract/generated/types.ts';
import { assertReplaceable } from '../util/atomic-write.ts';
import { saveSupersededValue, writeHeldValues } from './held-values.ts';
import {
  createDirectories,
  findMissingDirectories,
  type Home,
  readHomeFile,
  removeEmptyDirectories,
  removeStagedHomeFiles,
  resolveHomePath,
  writeHomeFile,
} from './home.ts';
import type { ConfigFileSnapshot } from './reconcile/config-file.ts';
import { describeKey } from './reconcile/key-paths.ts';
import type { FileOutcome } from './reconcile/reconcile.ts';
import type { AnySandbox } from './sandbox.ts';

/** Replaces an agent's files in an order that lets the stored state revert each of them after any interruption. */
export class FileWriter {
  readonly #sandbox: AnySandbox;
  readonly #outcomes: readonly FileOutcome[];
  /** The previous keys and the new ones, because a file may hold either while the transition is pending. */
  readonly #recordedKeys: OwnedKey[];
  #unwritten: readonly FileOutcome[];

  constructor(sandbox: AnySandbox, outcomes: readonly FileOutcome[]) {
    this.#sandbox = sandbox;
    this.#outcomes = outcomes;
    this.#recordedKeys = outcomes.flatMap(({ file }) => file.recorded);
    this.#unwritten = outcomes.filter(({ changed }) => changed);
    for (const { file } of outcomes) {
      removeStagedHomeFiles(sandbox.home, file.path);
      for (const { key, value } of file.superseded) {
        if (value !== undefined) saveSupersededValue(sandbox.home, file.path, describeKey(key.path), value);
      }
    }
  }

  /** Writes the files whose route keys change. Their profile keys are in the same write, so the two change together. */
  writeRouteFiles(): void {
    this.#writeFiles(this.#unwritten.filter(({ changedLayers }) => changedLayers.includes('route')));
  }

  /** Writes the other files. Returns the record of the new keys alone, which the caller must save. */
  writeRemainingFiles(): Pick<AgentState, 'owned'> {
    this.#writeFiles(this.#unwritten);
    for (const { file, held } of this.#outcomes)
      writeHeldValues(this.#sandbox.home, file.path, { ...file.held, ...held });
    return { owned: this.#outcomes.flatMap(({ owned }) => owned) };
  }

  /** Removes the held values and directories that only the previous keys needed. Call it once those keys are unrecorded. */
  removeObsoleteData(): Pick<AgentState, 'createdFolders'> {
    const { home, state } = this.#sandbox;
    for (const { file, held } of this.#outcomes) writeHeldValues(home, file.path, held);
    return { createdFolders: removeEmptyDirectories(home, state.createdFolders) };
  }

  #writeFiles(outcomes: readonly FileOutcome[]): void {
    const { home, state } = this.#sandbox;
    for (const { file, owned } of outcomes) {
      for (const key of owned) this.#recordedKeys.push({ ...key, replaces: file.digest });
    }
    const directories = outcomes.flatMap(({ file }) => findMissingDirectories(home, file.path));
    const createdFolders = [...new Set([...state.createdFolders, ...directories])];
    this.#sandbox.saveState({ owned: this.#recordedKeys, createdFolders });
    createDirectories(home, createdFolders);
    for (const outcome of outcomes) this.#writeFile(outcome);
    this.#unwritten = this.#unwritten.filter((outcome) => !outcomes.includes(outcome));
  }

  #writeFile({ file, target, held }: FileOutcome): void {
    const { home, state } = this.#sandbox;
    const copyPath = `${file.path}.before-${state.journal?.operation}-${state.journal?.id}`;
    if (file.mergedFrom && file.bytes && !readHomeFile(home, copyPath)) writeHomeFile(home, copyPath, file.bytes);
    writeHeldValues(home, file.path, { ...file.held, ...held });
    replaceUnlessChanged(home, file, target.text);
  }
}

/** Throws `file-unwritable` if writing any of `outcomes` would change a file's owner or group, or break a hard link. */
export function assertFilesReplaceable(home: Home, outcomes: readonly FileOutcome[]): void {
  for (const { file, changed } of outcomes) {
    if (changed) assertReplaceable(resolveHomePath(home, file.path), file.path);
  }
}

/** Replaces the file of a snapshot with `text`. Throws `file-changed` if it has changed since the snapshot was read. */
export function replaceUnlessChanged(home: Home, { path, bytes }: ConfigFileSnapshot, text: string | undefined): void {
  const assertUnchanged = (): void => {
    if (isDeepStrictEqual(readHomeFile(home, path), bytes)) return;
    throw new ModelfitError('file-changed', `${path} changed while modelfit was running, and was not replaced`);
  };
  assertReplaceable(resolveHomePath(home, path), path);
  writeHomeFile(home, path, text, { recheck: assertUnchanged });
}
