import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../contract/errors.ts';
import type {
  AgentRuntimeStartupPlanV1,
  AgentState,
  BackupReference,
  GatewayRoute,
  LifecycleOperation,
  PrecedenceDecision,
  RoutePlan,
  SkippedRoute,
  TransitionJournal,
  TransitionPhase,
} from '../contract/generated/types.ts';
import { installArtifacts, removeUnusedArtifacts } from './artifacts.ts';
import { assertFilesReplaceable, FileWriter } from './file-writer.ts';
import { createRoutePort, describeRoute, type RoutePort } from './gateway.ts';
import { describeDrift, needsRestart, type Observation } from './observation.ts';
import { observeFilesAndProcess } from './observers.ts';
import { createRefusal, getPrimaryPlan } from './plan.ts';
import { findAgentProcesses } from './processes.ts';
import { type Projection, requiresRestart } from './projection.ts';
import { formatDiff } from './reconcile/diff.ts';
import type { AnySandbox, Sandbox } from './sandbox.ts';
import { isEqualWhenStored, isPending } from './state.ts';

export const PHASES: readonly TransitionPhase[] = [
  'prepared',
  'route-mutated',
  'registry-persisted',
  'application-completed',
  'process-converged',
  'observed',
  'complete',
];

export interface TransitionRequest {
  readonly operation: LifecycleOperation;
  readonly projection: Projection;
  readonly authorization?: unknown;
  readonly backup?: BackupReference;
}

export interface TransitionResult {
  readonly operation: LifecycleOperation;
  readonly packageId: string;
  /** The plan of the first route, which is the default one if the agent has a default. */
  readonly plan: AgentRuntimeStartupPlanV1 | null;
  readonly routes: readonly RoutePlan[];
  readonly skippedRoutes: readonly SkippedRoute[];
  /** Relative to the home, or absolute for a file outside it. */
  readonly changedFiles: readonly string[];
  readonly diff: string;
  readonly decisions: readonly PrecedenceDecision[];
  /** What the user should know about the change, such as that saved conversations keep the previous model. */
  readonly notices: readonly string[];
  readonly restartNeeded: boolean;
}

interface TransitionRun {
  readonly journal: TransitionJournal;
  readonly projection: Projection;
  readonly route: RoutePort;
  /** The gateway's route before the first phase. */
  readonly live: GatewayRoute | null | undefined;
  readonly isRetry: boolean;
}

/** Journals `request`, then executes it. If the home is already as requested, nothing is written. */
export async function runTransition(sandbox: AnySandbox, request: TransitionRequest): Promise<TransitionResult> {
  const { operation, projection, authorization, backup } = request;
  const { deployment: candidate } = projection;
  const { state } = sandbox;
  assertFilesReplaceable(sandbox.home, projection.outcomes);
  const route = createRoutePort(getPrimaryPlan(candidate), sandbox.openshell);
  const live = await route.read();
  const hasNewArtifacts = installProjectedArtifacts(sandbox, projection);
  if (!hasNewArtifacts && isUpToDate(state, request) && route.isPlanned(live)) {
    return createResult(request, observeFilesAndProcess(sandbox, projection.layout));
  }

  const journal: TransitionJournal = {
    id: (state.journal?.id ?? 0) + 1,
    operation,
    phase: 'prepared',
    lastCompletedPhase: 'prepared',
    prior: state.deployment,
    candidate,
    needsRestart: hasNewArtifacts || requiresRestart(projection),
    priorGatewayRoute: live,
    authorization,
    backup,
  };
  return createResult(request, await runPhases(sandbox, { journal, projection, route, live, isRetry: false }));
}

/** Completes the transition of the journal `pending`, unless the gateway's route contradicts that journal. */
export async function resumeTransition(
  sandbox: Sandbox,
  pending: TransitionJournal,
  projection: Projection,
): Promise<TransitionResult> {
  const route = createRoutePort(getPrimaryPlan(pending.candidate), sandbox.openshell);
  const live = await route.read();
  const isCommitted = PHASES.indexOf(pending.lastCompletedPhase) >= PHASES.indexOf('registry-persisted');
  if (!route.isPlanned(live) && (isCommitted || !isDeepStrictEqual(live, pending.priorGatewayRoute))) {
    const message = `the gateway ${describeRoute(live)}, against the journal. Set the route back, or run \`modelfit unapply\` and then apply`;
    throw createRefusal(sandbox.catalog, 'route-drift', message);
  }
  const hasNewArtifacts = installProjectedArtifacts(sandbox, projection);
  const journal = { ...pending, needsRestart: pending.needsRestart || hasNewArtifacts || requiresRestart(projection) };
  const observations = await runPhases(sandbox, { journal, projection, route, live, isRetry: true });
  return createResult({ ...journal, projection }, observations);
}

/** Returns the result of `request`. A dry run passes no `observations`. */
export function createResult(
  { operation, projection }: TransitionRequest,
  observations: readonly Observation[] = [],
): TransitionResult {
  const { packageId, deployment, outcomes, application, notices } = projection;
  return {
    operation,
    packageId,
    plan: getPrimaryPlan(deployment),
    routes: deployment?.routes ?? [],
    skippedRoutes: deployment?.skippedRoutes ?? [],
    changedFiles: outcomes.flatMap(({ file, changed }) => (changed ? [file.path] : [])),
    diff: formatDiff(outcomes),
    decisions: application.decisions,
    notices,
    restartNeeded: needsRestart(observations),
  };
}

/** An artifact's directory is named by digest, so installing it needs no journal. */
function installProjectedArtifacts({ catalog, home }: AnySandbox, { packageId, application }: Projection): boolean {
  return catalog !== undefined && installArtifacts({ catalog, packageId, home }, application);
}

function isUpToDate(state: AgentState, { projection }: TransitionRequest): boolean {
  const { deployment, outcomes, application, layout } = projection;
  const expected = [deployment, outcomes.flatMap(({ owned }) => owned), application, layout];
  return (
    !isPending(state) &&
    !outcomes.some(({ changed }) => changed) &&
    isEqualWhenStored(expected, [state.deployment, state.owned, state.application, state.layout])
  );
}

/** Stores the journal and executes its phases. Each phase can be repeated, so recovery runs all of them again. */
async function runPhases(sandbox: AnySandbox, run: TransitionRun): Promise<Observation[]> {
  const { tracked } = run.projection;
  sandbox.saveState({ journal: run.journal, layout: tracked.layout, owned: [...tracked.owned] });
  try {
    return await executePhases(sandbox, run);
  } catch (error) {
    recordFailure(sandbox, error);
    throw error;
  }
}

async function executePhases(sandbox: AnySandbox, run: TransitionRun): Promise<Observation[]> {
  const { journal, projection, route, live, isRetry } = run;
  const { application, layout } = projection;
  const completePhase = (phase: TransitionPhase, changes: Partial<AgentState> = {}): void =>
    sandbox.saveState({ ...changes, journal: advanceJournal(journal, phase) });
  const writer = new FileWriter(sandbox, projection.outcomes);

  await route.mutate({ live, isRetry, writeRouteFiles: () => writer.writeRouteFiles() });
  completePhase('route-mutated');
  completePhase('registry-persisted', { deployment: journal.candidate });
  completePhase('application-completed', { ...writer.writeRemainingFiles(), application });
  removeUnusedArtifacts(
    sandbox.home,
    Object.values(sandbox.homeState.agents).map((agent) => agent.application),
  );
  const staleProcesses = findStaleProcesses(sandbox, run);
  completePhase('process-converged', { ...writer.removeObsoleteData(), layout, staleProcesses });

  const observations = [...(await route.observe()), ...observeFilesAndProcess(sandbox, layout)];
  const drift = describeDrift(observations);
  if (drift) throw new ModelfitError('not-converged', `not as written: ${drift}; run \`modelfit recover\``);
  completePhase('observed');
  completePhase('complete');
  return observations;
}

/** Returns `journal` at `phase`. A repeated phase does not move it backwards. */
function advanceJournal(journal: TransitionJournal, phase: TransitionPhase): TransitionJournal {
  const { lastCompletedPhase } = journal;
  const latest = PHASES.indexOf(phase) > PHASES.indexOf(lastCompletedPhase) ? phase : lastCompletedPhase;
  const authorization = phase === 'complete' ? undefined : journal.authorization;
  return { ...journal, phase: latest, lastCompletedPhase: latest, failure: undefined, authorization };
}

/** Returns the running processes that need a restart. Restarting them is their supervisor's job. */
function findStaleProcesses({ home, state }: AnySandbox, { journal, projection }: TransitionRun): string[] {
  const running = findAgentProcesses(home, projection.layout) ?? [];
  return running.filter((identity) => journal.needsRestart || state.staleProcesses.includes(identity));
}

function recordFailure(sandbox: AnySandbox, error: unknown): void {
  const { journal } = sandbox.state;
  if (!(error instanceof ModelfitError) || !journal) return;
  const { code, message } = error;
  // A write that reported an error may still have succeeded, so the stored journal is left pending as it is.
  if (code === 'file-unwritable') return;
  const changedNothing = code === 'route-rejected' && journal.lastCompletedPhase === 'prepared';
  sandbox.saveState({
    journal: changedNothing ? null : { ...journal, phase: 'recovery-required', failure: { code, message } },
  });
}
