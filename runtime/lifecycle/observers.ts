import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { resolve } from 'node:path';
import { getValue } from '../config-editor/edit-path.ts';
import { ModelfitError } from '../contract/errors.ts';
import type { AgentLayout, DeploymentPlan, ObserverDeclaration, OwnedKey } from '../contract/generated/types.ts';
import { isLoopback } from '../contract/identity.ts';
import { MAX_CONNECT_MS } from '../contract/limits.ts';
import { pluralize } from '../util/text.ts';
import { type ArtifactFile, findAlteredFiles, listDeployedArtifacts } from './artifacts.ts';
import { checkPostconditions } from './contract-schemas.ts';
import type { Observation } from './observation.ts';
import { getPlanContract } from './plan.ts';
import { findAgentProcesses } from './processes.ts';
import type { ConfigFileSnapshot } from './reconcile/config-file.ts';
import { describeKey, startsWith } from './reconcile/key-paths.ts';
import { readSnapshot } from './reconcile/snapshot.ts';
import type { AnySandbox } from './sandbox.ts';

type ReadFile = (name: string, file: AgentLayout['files'][string]) => ConfigFileSnapshot;

/** Compares what modelfit wrote, and the agent's processes, with the sandbox's state. It writes nothing. */
export function observeFilesAndProcess(sandbox: AnySandbox, layout: AgentLayout): Observation[] {
  const { catalog, packageId, home, state } = sandbox;
  const snapshots = new Map<string, ConfigFileSnapshot>();
  const readFile: ReadFile = (name, file) =>
    snapshots.getOrInsertComputed(name, () => readSnapshot({ home, layout, owned: state.owned }, name, file));
  const readFileData = (name: string): unknown => layout.files[name] && readFile(name, layout.files[name]).current.data;
  return [
    ...observeOwnedKeys(sandbox, layout, readFile),
    ...(catalog ? checkPostconditions({ catalog, packageId }, state.deployment, readFileData) : []),
    ...observeDeclaredFiles(sandbox, layout),
    ...observeArtifacts(sandbox),
    observeProcess(sandbox, layout),
  ];
}

/** Returns the observers that the contracts of the routes of `deployment` declare, each once. */
export function getDeclaredObservers(
  { catalog }: AnySandbox,
  deployment: DeploymentPlan | null,
): ObserverDeclaration[] {
  const routes = deployment?.routes ?? [];
  return [...new Set(routes.flatMap(({ plan }) => (catalog && getPlanContract(catalog, plan)?.observers) ?? []))];
}

/** Compares the bytes in `directory` with the sealed digests of `files`. */
export function verifyArtifactFiles(
  directory: string,
  files: readonly ArtifactFile[],
): Pick<Observation, 'verdict' | 'detail'> {
  if (files.length === 0) return { verdict: 'contradicted', detail: 'the catalog does not have this artifact' };
  const altered = findAlteredFiles(directory, files).map(({ path }) => path);
  if (altered.length === 0) return { verdict: 'confirmed', detail: `${pluralize(files.length, 'file')} as sealed` };
  return { verdict: 'contradicted', detail: `missing or not as sealed in ${directory}: ${altered.join(', ')}` };
}

/** Opens a connection to `url` and sends nothing. A host that is not on loopback is never contacted. */
export function observeLocalEndpoint(url: string): Promise<Observation> {
  const { protocol, host, hostname, port } = new URL(url);
  const observed = { observer: 'local-endpoint', subject: host } as const;
  if (!isLoopback(url)) return Promise.resolve({ ...observed, verdict: 'unavailable', detail: 'not on loopback' });
  return new Promise((resolveObservation) => {
    const socket = connect({
      host: hostname.replace(/^\[|\]$/g, ''),
      port: Number(port || (protocol === 'https:' ? 443 : 80)),
      timeout: MAX_CONNECT_MS,
    });
    const createListener = (verdict: Observation['verdict'], detail: string) => (): void => {
      socket.destroy();
      resolveObservation({ ...observed, verdict, detail });
    };
    socket.on('connect', createListener('confirmed', 'accepts connections'));
    socket.on('error', createListener('contradicted', 'accepts no connection'));
    socket.on('timeout', createListener('unavailable', `timed out after ${MAX_CONNECT_MS} ms`));
  });
}

/** Reads every file that has an owned key, whether or not the contract declares an observer for it. */
function observeOwnedKeys({ state: { owned } }: AnySandbox, layout: AgentLayout, readFile: ReadFile): Observation[] {
  return Object.entries(layout.files).flatMap(([name, file]): Observation[] => {
    const keys = owned.filter((key) => key.file === name);
    if (keys.length === 0) return [];
    const observed = { observer: file.format === 'text' ? 'file' : 'config-projection', subject: file.path } as const;
    try {
      const snapshot = readFile(name, file);
      const intact = new Set(snapshot.intact);
      const drifted = keys
        .filter((key) => !intact.has(key) && isKeyDrifted(snapshot, key))
        .map(({ path }) => describeKey(path));
      if (drifted.length > 0)
        return [{ ...observed, verdict: 'contradicted', detail: `changed: ${drifted.join(', ')}` }];
      return [{ ...observed, verdict: 'confirmed', detail: `${pluralize(snapshot.intact.length, 'key')} as written` }];
    } catch (error) {
      if (!(error instanceof ModelfitError)) throw error;
      return [{ ...observed, verdict: 'unavailable', detail: error.message }];
    }
  });
}

/** `key` is not intact. A default that the user has changed is not drift, nor is a container that the user has added to. */
function isKeyDrifted({ intact, current }: ConfigFileSnapshot, key: OwnedKey): boolean {
  const isMissing = getValue(current.data, key.path) === undefined;
  if (key.default) return isMissing && key.layer === 'optimization';
  return isMissing || !intact.some(({ path }) => path.length > key.path.length && startsWith(path, key.path));
}

function observeDeclaredFiles(sandbox: AnySandbox, { files }: AgentLayout): Observation[] {
  const paths = getDeclaredObservers(sandbox, sandbox.state.deployment).flatMap(
    ({ kind, file }) => (kind === 'file' && file && files[file]?.path) || [],
  );
  return paths.map((path) =>
    existsSync(resolve(sandbox.home.directory, path))
      ? { observer: 'file', subject: path, verdict: 'confirmed', detail: 'present' }
      : { observer: 'file', subject: path, verdict: 'contradicted', detail: 'missing' },
  );
}

function observeArtifacts({ catalog, packageId, home, state: { application } }: AnySandbox): Observation[] {
  if (!catalog) return [];
  return listDeployedArtifacts({ catalog, packageId, home }, application).map(({ name, directory, files }) => ({
    observer: 'file',
    subject: name,
    ...verifyArtifactFiles(directory, files),
  }));
}

/** A process that was running when its files last changed still uses their old content. */
function observeProcess({ home, state }: AnySandbox, layout: AgentLayout): Observation {
  const observed = { observer: 'process', subject: layout.runtime.executable } as const;
  const running = findAgentProcesses(home, layout);
  if (!running) return { ...observed, verdict: 'unavailable', detail: 'its processes cannot be seen from here' };
  const stale = running.filter((identity) => state.staleProcesses.includes(identity));
  if (stale.length === 0) {
    const detail = running.length > 0 ? 'running, and no older than its last change' : 'not running';
    return { ...observed, verdict: 'confirmed', detail };
  }
  const pids = stale.map((identity) => Number.parseInt(identity, 10)).join(', ');
  return { ...observed, verdict: 'contradicted', detail: `process ${pids} started before its files changed` };
}
