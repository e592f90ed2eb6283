import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { ModelfitError } from '../contract/errors.ts';
import type { AgentLayout, AgentState, ManagedFile, OwnedKey } from '../contract/generated/types.ts';
import { type Home, isInsideHome, resolveHomePath } from './home.ts';
import {
  type AgentContext,
  type AgentLocation,
  createLayout,
  isHomeOfEnvironment,
  locateFiles,
  readAgentDocument,
} from './locate.ts';
import { getManifest } from './plan.ts';
import type { ConfigFileSnapshot } from './reconcile/config-file.ts';
import { revertEdits } from './reconcile/edits.ts';
import type { FileOutcome } from './reconcile/reconcile.ts';
import { type AgentDocument, type Environment, type RedactedView, redactView } from './reconcile/redaction.ts';
import { readSnapshots } from './reconcile/snapshot.ts';
import type { Sandbox } from './sandbox.ts';

/** The editable files of an agent, and modelfit's record of its edits to them. */
export interface TrackedFiles {
  readonly layout: AgentLayout;
  readonly owned: readonly OwnedKey[];
}

/** Everything that an agent reads to configure itself. */
export interface AgentConfig extends AgentContext {
  /** The editable files, and any file that the agent no longer reads but that still has modelfit's edits. */
  readonly files: readonly ConfigFileSnapshot[];
  readonly inputs: readonly AgentDocument[];
}

export function createAgentContext({ catalog, packageId, home, environment }: Sandbox): AgentContext {
  return { catalog, packageId, manifest: getManifest(catalog, packageId), home, environment };
}

/**
 * Locates and reads the configuration of the sandbox's agent. A file named in `replaceable` counts as missing if it
 * does not parse.
 */
export async function readAgentConfig(
  sandbox: Sandbox,
  replaceable?: readonly string[],
): Promise<AgentConfig & TrackedFiles> {
  const { home, state, environment } = sandbox;
  const agent = createAgentContext(sandbox);
  const recorded = getRecordedFiles(agent, state);
  const location = await locateFiles(agent, recorded.layout.variables);
  const tracked = trackMovedFiles(home, recorded, location.layout);
  assertEditable(home, environment, tracked.layout);
  const files = readSnapshots({ home, ...tracked, replaceable });
  return { ...agent, ...tracked, files, inputs: readInputs(home, location) };
}

/** Returns what `state` records for the agent. A version 1 state has no layout: its files are at their default paths. */
export function getRecordedFiles({ manifest }: AgentContext, state: AgentState): TrackedFiles {
  return { layout: state.layout ?? createLayout(manifest), owned: state.owned };
}

export function readInputs(home: Home, { inputs }: AgentLocation): AgentDocument[] {
  return Object.entries(inputs).flatMap(([name, file]) => readAgentDocument(home, name, file));
}

/** Returns the documents that the agent reads: as they are on disk (`current`) or without modelfit's edits (`user`). */
export function listDocuments({ manifest, files, inputs }: AgentConfig, version: 'current' | 'user'): AgentDocument[] {
  const existing = files.filter((file) => Object.hasOwn(manifest.files, file.name) && file[version].text !== undefined);
  return [...existing.map((file) => ({ name: file.name, data: file[version].data })), ...inputs];
}

/** Returns `config` as it will be once `outcomes` are written. */
export function applyOutcomes(config: AgentConfig, outcomes: readonly FileOutcome[]): AgentConfig {
  return { ...config, files: outcomes.map(({ file, target }) => ({ ...file, current: target })) };
}

/** Returns `config` as it would be with the route's edits alone, so that a profile's settings are not taken for the user's. */
export function revertProfileEdits(config: AgentConfig): AgentConfig {
  const files = config.files.map((file) => {
    const profileKeys = file.intact.filter(({ layer }) => layer !== 'route');
    return { ...file, current: revertEdits(file.current, profileKeys, file.held).user };
  });
  return { ...config, files };
}

/** Returns the `documents` and `environment` of a helper request. */
export function createHelperView(config: AgentConfig, version: 'current' | 'user'): RedactedView {
  return redactView(config.manifest, listDocuments(config, version), config.environment);
}

/** Refuses to edit a file outside the home on behalf of another home, such as a copy whose state or `.env` names it. */
export function assertEditable(home: Home, environment: Environment, { files }: AgentLayout): void {
  const external = Object.values(files).find(({ path }) => !isInsideHome(home, path));
  if (!external || isHomeOfEnvironment(home, environment)) return;
  throw new ModelfitError(
    'home-invalid',
    `the agent's file ${external.path} is outside ${home.directory}. To use it, run the command with HOME=${home.directory}`,
  );
}

/**
 * Combines the recorded files with those that the agent reads now. A recorded file that the agent no longer reads stays
 * tracked under another name until its edits are reverted. If it is missing, it was moved, and its record follows it.
 */
function trackMovedFiles(home: Home, recorded: TrackedFiles, located: AgentLayout): TrackedFiles {
  const files: Record<string, ManagedFile> = { ...located.files };
  const trackedNames = new Map<string, string>();
  for (const [name, file] of Object.entries(recorded.layout.files)) {
    const current = located.files[name];
    if (file.path === current?.path || !recorded.owned.some((key) => key.file === name)) continue;
    if (current && !existsSync(resolve(home.directory, file.path))) continue;
    if (current && resolveHomePath(home, file.path) === resolveHomePath(home, current.path)) {
      files[name] = { ...current, path: file.path };
      continue;
    }
    let trackedName = name;
    for (let index = 1; Object.hasOwn(files, trackedName); index++) trackedName = `previous-${index}-${name}`;
    files[trackedName] = file;
    trackedNames.set(name, trackedName);
  }
  const owned = recorded.owned.map((key) => ({ ...key, file: trackedNames.get(key.file) ?? key.file }));
  return { layout: { ...located, files }, owned };
}
