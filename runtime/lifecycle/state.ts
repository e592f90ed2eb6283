import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../contract/errors.ts';
import isState from '../contract/generated/guards/sandbox-state.js';
import type { AgentState, SandboxStateV2, TransitionJournal } from '../contract/generated/types.ts';
import { MAX_NESTING, MAX_STATE_BYTES } from '../contract/limits.ts';
import type { Validator } from '../contract/validator.ts';
import { exceedsDepth, isMapping, type Mapping } from '../util/data.ts';
import { type Home, readHomeFile, STATE_DIRECTORY, writeHomeFile } from './home.ts';

const STATE_PATH = `${STATE_DIRECTORY}/state.json`;

/** Converts a record of one format version to the next. The item at index 0 takes version 1. */
type RecordMigration = (record: Mapping) => Mapping;

const STATE_MIGRATIONS: readonly RecordMigration[] = [migrateVersion1State];

/** The state of an agent for which modelfit has done nothing. */
export const EMPTY_AGENT_STATE: AgentState = {
  layout: null,
  deployment: null,
  owned: [],
  createdFolders: [],
  application: { restart: 'not-required', claims: [], decisions: [], artifactFolders: [] },
  staleProcesses: [],
  journal: null,
};

/** Returns the state of `home` in the current format, or an empty state if it has none. */
export function readState(home: Home): SandboxStateV2 {
  return (
    readRecord(home, STATE_PATH, isState, STATE_MIGRATIONS) ?? { formatVersion: 2, highestSequence: 0, agents: {} }
  );
}

/** Returns the part of `state` for the agent `packageId`. */
export function getAgentState({ agents }: SandboxStateV2, packageId: string): AgentState {
  return (Object.hasOwn(agents, packageId) && agents[packageId]) || EMPTY_AGENT_STATE;
}

/** Returns the package ids of the agents in `state` that have a deployment or a pending transition. */
export function listActivePackages({ agents }: SandboxStateV2): string[] {
  return Object.entries(agents).flatMap(([packageId, agent]) =>
    agent.deployment || isPending(agent) ? [packageId] : [],
  );
}

export function writeState(home: Home, state: SandboxStateV2): void {
  writeHomeFile(home, STATE_PATH, serializeRecord(STATE_PATH, state));
}

/** Whether `state` has a transition that did not complete. */
export function isPending(state: AgentState): state is AgentState & { journal: TransitionJournal } {
  return state.journal !== null && state.journal.phase !== 'complete';
}

/** Returns `value` as it will be read back from JSON, without the properties that are undefined. */
export function toStoredForm<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}

/** Whether `left` and `right` are deeply equal, apart from undefined properties and prototypes. */
export function isEqualWhenStored(left: unknown, right: unknown): boolean {
  return isDeepStrictEqual(toStoredForm([left]), toStoredForm([right]));
}

/**
 * Reads one of modelfit's own JSON files and applies `migrations`. Returns undefined if `path` does not exist. An error
 * never quotes the content, which may hold a secret.
 */
export function readRecord<Document>(
  home: Home,
  path: string,
  isValid: Validator<Document>,
  migrations: readonly RecordMigration[] = [],
): Document | undefined {
  const bytes = readHomeFile(home, path, MAX_STATE_BYTES);
  if (!bytes) return undefined;
  const createStateError = (cause: string): ModelfitError =>
    new ModelfitError('state-invalid', `${path} in ${home.directory} ${cause}; restore it from a backup`);
  let parsed: unknown;
  try {
    parsed = JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw createStateError('is not JSON');
  }
  // A record wraps the values of a native config in a few levels of its own.
  if (exceedsDepth(parsed, 2 * MAX_NESTING)) throw createStateError(`is nested deeper than ${2 * MAX_NESTING} levels`);
  const record = migrations.reduce<Mapping>(
    (migrated, migrateRecord, index) => (migrated.formatVersion === index + 1 ? migrateRecord(migrated) : migrated),
    isMapping(parsed) ? parsed : {},
  );
  const { formatVersion } = record;
  if (isValid(record)) return record;
  const isNewer = typeof formatVersion === 'number' && formatVersion > migrations.length + 1;
  throw createStateError(isNewer ? `has format version ${formatVersion}, from a newer modelfit` : 'is damaged');
}

/** Returns the text to store at `path`. Throws if it would be too large to read back. */
export function serializeRecord(path: string, record: object): string {
  const text = `${JSON.stringify(record, null, 2)}\n`;
  if (Buffer.byteLength(text) <= MAX_STATE_BYTES) return text;
  throw new ModelfitError('limit-exceeded', `${path} would be larger than the limit of ${MAX_STATE_BYTES} bytes`);
}

/** Version 1 held one agent with one plan, which was a default route that modelfit wrote. */
function migrateVersion1State({
  formatVersion: _,
  highestSequence,
  packageId,
  plan,
  journal,
  ...agent
}: Mapping): Mapping {
  const toDeployment = (routePlan: unknown): unknown =>
    routePlan && { routes: [{ roles: ['default'], writtenRoles: ['default'], plan: routePlan }] };
  const migratedJournal = isMapping(journal)
    ? { ...journal, prior: toDeployment(journal.prior), candidate: toDeployment(journal.candidate) }
    : journal;
  const migrated = { ...agent, layout: null, deployment: toDeployment(plan), journal: migratedJournal };
  return { formatVersion: 2, highestSequence, agents: packageId === null ? {} : { [String(packageId)]: migrated } };
}
