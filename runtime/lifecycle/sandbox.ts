import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../contract/errors.ts';
import type { AgentState, DeploymentPlan, SandboxStateV2 } from '../contract/generated/types.ts';
import { type Catalog, getVerifiedCatalog, type VerifiedCatalog } from '../resolver/catalog.ts';
import { type Home, openHome, withHomeLock } from './home.ts';
import type { OpenShellOptions } from './openshell-cli.ts';
import { createRefusal } from './plan.ts';
import { getAgentState, isPending, listActivePackages, readState, toStoredForm, writeState } from './state.ts';

export interface SandboxOptions {
  readonly catalog: Catalog;
  /** The agent's home directory. */
  readonly home: string;
  /**
   * The variables with which the agent runs. Default: `process.env`. They can move the agent's files out of `home` only
   * if their `HOME` is that directory.
   */
  readonly environment?: Readonly<Record<string, string | undefined>>;
  /** Selects one agent of the home. Default: each agent that the command applies to. */
  readonly packageId?: string;
  /** Default: the current time. */
  readonly now?: Date;
  readonly openshell?: OpenShellOptions;
}

/** The options of a command that can run without a catalog. */
export type OptionalCatalogOptions = Omit<SandboxOptions, 'catalog'> & { readonly catalog?: Catalog };

type OpenedCatalog<Options> = Options extends SandboxOptions ? VerifiedCatalog : VerifiedCatalog | undefined;

/** A sandbox that may have no catalog. */
export type AnySandbox = Sandbox<VerifiedCatalog | undefined>;

/** The result for one agent. If a command covers several, `agents` has the result for each. */
export type WithAgents<Result> = Result & { readonly agents?: readonly Result[] };

/** A command failed for some of a home's agents. The code is that of the first failure. */
export class AgentsError extends ModelfitError {
  /** The results for the other agents. */
  readonly agents: readonly unknown[];

  constructor(errors: ReadonlyMap<string, ModelfitError>, agents: readonly unknown[]) {
    const [cause] = [...errors.values()] as [ModelfitError];
    super(cause.code, [...errors].map(([packageId, { message }]) => `${packageId}: ${message}`).join('\n'), { cause });
    this.agents = agents;
  }
}

/** One agent of a home with its state, for the duration of one command. */
export class Sandbox<SandboxCatalog extends VerifiedCatalog | undefined = VerifiedCatalog> {
  readonly catalog: SandboxCatalog;
  readonly home: Home;
  readonly packageId: string;
  readonly environment: Readonly<Record<string, string | undefined>>;
  readonly now: Date;
  readonly openshell: OpenShellOptions | undefined;
  #homeState: SandboxStateV2;

  constructor(options: OptionalCatalogOptions, home: Home, packageId: string) {
    const { catalog, environment = process.env, now = new Date(), openshell } = options;
    this.catalog = (catalog && getVerifiedCatalog(catalog)) as SandboxCatalog;
    this.home = home;
    this.packageId = packageId;
    this.environment = environment;
    this.now = now;
    this.openshell = openshell;
    this.#homeState = readState(home);
  }

  /** The state of every agent of the home. */
  get homeState(): SandboxStateV2 {
    return this.#homeState;
  }

  /** The state of this agent. */
  get state(): AgentState {
    return getAgentState(this.#homeState, this.packageId);
  }

  /** Merges `changes` into the agent's state and stores it durably. An unchanged state is not written. */
  saveState(changes: Partial<AgentState>): void {
    this.#saveHomeState({ agents: { ...this.#homeState.agents, [this.packageId]: { ...this.state, ...changes } } });
  }

  /** Records that the home has seen the release `sequence`, so that older releases are refused. */
  recordSequence(sequence: number): void {
    if (sequence > this.#homeState.highestSequence) this.#saveHomeState({ highestSequence: sequence });
  }

  /** Refuses a release older than `highestSequence`, which could bring back a profile that a newer one revoked. */
  assertNoRollback(highestSequence: number = this.#homeState.highestSequence): void {
    const { catalog } = this;
    if (!catalog || catalog.development || catalog.sequence >= highestSequence) return;
    const message = `expected release ${highestSequence} or later, got release ${catalog.sequence}`;
    throw createRefusal(catalog, 'rollback', message);
  }

  assertNotPending(): void {
    const { state } = this;
    if (!isPending(state)) return;
    const { operation, lastCompletedPhase } = state.journal;
    throw new ModelfitError(
      'transition-pending',
      `${operation} stopped after the phase ${lastCompletedPhase}; run \`modelfit recover\``,
    );
  }

  getRecordedDeployment(): DeploymentPlan {
    if (this.state.deployment) return this.state.deployment;
    throw new ModelfitError('not-applied', 'the home has no recorded plan; run `modelfit apply`');
  }

  #saveHomeState(changes: Partial<SandboxStateV2>): void {
    const next = toStoredForm({ ...this.#homeState, ...changes });
    if (!isDeepStrictEqual(next, this.#homeState)) writeState(this.home, next);
    this.#homeState = next;
  }
}

/** Opens the agent `packageId` for a command that writes nothing, not even a lock file. */
export function openReadOnlySandbox(options: SandboxOptions, packageId: string): Sandbox {
  return new Sandbox(options, openHome(options.home), packageId);
}

/**
 * Returns the agents that a command on recorded deployments covers: `options.packageId`, else the active ones, else those
 * that were unapplied. A home without any gives one empty id, whose state is empty.
 */
export function selectRecordedPackages(options: Pick<SandboxOptions, 'home' | 'packageId'>): string[] {
  if (options.packageId) return [options.packageId];
  const state = readState(openHome(options.home));
  return [listActivePackages(state), Object.keys(state.agents)].find((packageIds) => packageIds.length > 0) ?? [''];
}

/**
 * Locks the home, and runs `work` for each agent that `selectPackages` returns, in turn. The catalog's release sequence is
 * recorded first, so that older releases are refused afterwards even if `work` fails.
 */
export async function withSandboxes<Options extends OptionalCatalogOptions, Result>(
  options: Options,
  selectPackages: (options: Options) => readonly string[] | Promise<readonly string[]>,
  work: (sandbox: Sandbox<OpenedCatalog<Options>>) => Promise<Result>,
): Promise<NonNullable<Result>[]> {
  const home = openHome(options.home);
  return withHomeLock(home, async () =>
    runForAgents(await selectPackages(options), (packageId) => {
      const sandbox = new Sandbox<OpenedCatalog<Options>>(options, home, packageId);
      sandbox.assertNoRollback();
      if (sandbox.catalog && !sandbox.catalog.development) sandbox.recordSequence(sandbox.catalog.sequence);
      return work(sandbox);
    }),
  );
}

/**
 * Runs `work` for each of `packageIds` in turn, and returns the results that are not null. Of several agents, one's error
 * does not stop the others: an `AgentsError` is thrown at the end.
 */
export async function runForAgents<Result>(
  packageIds: readonly string[],
  work: (packageId: string) => Promise<Result>,
): Promise<NonNullable<Result>[]> {
  const results: NonNullable<Result>[] = [];
  const errors = new Map<string, ModelfitError>();
  for (const packageId of packageIds) {
    try {
      const result = await work(packageId);
      if (result) results.push(result);
    } catch (error) {
      if (packageIds.length === 1 || !(error instanceof ModelfitError)) throw error;
      errors.set(packageId, error);
    }
  }
  if (errors.size > 0) throw new AgentsError(errors, results);
  return results;
}

/** Returns `primary`, with all `results` under `agents` if there are several. `results` must not be empty. */
export function combineResults<Result>(
  results: readonly Result[],
  primary: Result = results[0] as Result,
): WithAgents<Result> {
  return { ...primary, ...(results.length > 1 && { agents: results }) };
}
