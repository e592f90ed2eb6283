import type {
  Assurance,
  DomainPhase,
  DomainProfile,
  DomainRunSummary,
  PlanPreset,
} from '../../../runtime/contract/generated/types.ts';
import { Workspace } from './checks/definition.ts';
import { formatHandoff } from './handoff.ts';
import { buildPhasePrompt, buildRepairPrompt } from './prompts.ts';
import { createSnapshot, listRegressions } from './rollback.ts';
import type {
  DomainPorts,
  DomainRunRecord,
  DomainTask,
  FailedCheck,
  PlanPresetChoice,
  VerificationReport,
} from './types.ts';
import { getErrorMessage, listFailedChecks, listRequiredChecks, type RequiredCheck, runChecks } from './verify.ts';

const DEFAULT_MAX_REPAIRS = 2;
const SINGLE_PHASE: DomainPhase = { id: 'work', prompt: '{goal}' };

interface RunState {
  readonly task: DomainTask;
  readonly ports: DomainPorts;
  turns: number;
  repairs: number;
  rollbacks: number;
  report: VerificationReport;
}

/** Runs the agent on `task` through `ports` and verifies its work. Returns a record even if a turn throws. */
export async function runDomainTask(task: DomainTask, ports: DomainPorts): Promise<DomainRunRecord> {
  const requiredChecks = listRequiredChecks(task.profile, task.goal);
  const run: RunState = {
    task,
    ports,
    turns: 0,
    repairs: 0,
    rollbacks: 0,
    report: { results: [], notRun: requiredChecks.map(({ id }) => id) },
  };
  const abortReason = await runPhases(run, requiredChecks).then(() => undefined, getErrorMessage);
  const record = createRunRecord(run, abortReason);
  task.onEvent?.({ type: 'finished', record });
  return record;
}

/** Returns the command-line `flag`, else the preset of the `task`, else `none`, which ignores the profile's phases. */
export function choosePlanPreset({ flag, task }: { flag?: PlanPreset; task?: PlanPreset }): PlanPresetChoice {
  if (flag) return { preset: flag, source: 'flag' };
  return task ? { preset: task, source: 'task' } : { preset: 'none', source: 'default' };
}

/** Returns the fields of a record that quote no prompt, goal or output. */
export function summarizeRun({ report: _report, handoff: _handoff, ...summary }: DomainRunRecord): DomainRunSummary {
  return summary;
}

async function runPhases(run: RunState, requiredChecks: readonly RequiredCheck[]): Promise<void> {
  const phases = run.task.planPreset?.preset === 'profile' ? run.task.profile.plan.phases : [SINGLE_PHASE];
  for (const phase of phases) {
    await runTurn(run, phase.id, buildPhasePrompt(run.task, phase));
    // The checks of a phase only detect defects early. The final verification repeats them and decides the status.
    const phaseChecks = requiredChecks.filter(({ phases: phaseIds }) => phaseIds.includes(phase.id));
    if (phaseChecks.length > 0 && phase !== phases.at(-1)) await verifyAndRepair(run, phaseChecks);
  }
  await verifyAndRepair(run, requiredChecks);
}

async function verifyAndRepair(run: RunState, requiredChecks: readonly RequiredCheck[]): Promise<void> {
  const { task, ports } = run;
  const context = { goal: task.goal, workspace: new Workspace(task.workspace), runProcess: ports.runProcess };
  async function verifyWork(): Promise<VerificationReport> {
    const report = await runChecks(requiredChecks, task, context);
    task.onEvent?.({ type: 'verified', report });
    return report;
  }

  run.report = await verifyWork();
  let regressions: FailedCheck[] = [];
  while (canRepair(run)) {
    const step = `repair-${++run.repairs}`;
    using snapshot = createSnapshot(context.workspace.root);
    await runTurn(run, step, buildRepairPrompt(task, step, listFailedChecks(run.report), regressions));
    const report = await verifyWork();
    regressions = listRegressions(run.report, report);
    if (regressions.length === 0) run.report = report;
    else {
      snapshot.restore();
      run.rollbacks++;
      task.onEvent?.({ type: 'rolled-back', step });
    }
  }
}

function canRepair({ task, repairs, report }: RunState): boolean {
  return listFailedChecks(report).length > 0 && !report.blocked && repairs < (task.maxRepairs ?? DEFAULT_MAX_REPAIRS);
}

async function runTurn(run: RunState, step: string, prompt: string): Promise<void> {
  run.turns++;
  run.task.onEvent?.({ type: 'turn', step });
  const result = await run.ports.runAgentTurn({ prompt, workspace: run.task.workspace, step });
  if (!result.ok) throw new Error(result.reason);
}

function createRunRecord(
  { task, turns, repairs, rollbacks, report }: RunState,
  abortReason: string | undefined,
): DomainRunRecord {
  const { preset, source } = task.planPreset ?? choosePlanPreset({});
  const summary: DomainRunSummary = {
    formatVersion: 1,
    profile: { id: task.profile.id, hash: task.profile.hash },
    planPreset: preset,
    planPresetSource: source,
    ...judgeRun(task.profile, report, abortReason),
    turns,
    repairs,
    rollbacks,
    checks: report.results.map(({ id, verdict }) => ({ id, verdict })),
    notRun: [...report.notRun],
  };
  const handoff = summary.status === 'accepted' ? null : formatHandoff(summary, task.goal, report, abortReason);
  return { ...summary, report, handoff };
}

type RunVerdict = Pick<DomainRunSummary, 'status' | 'assurance' | 'reasons'>;

/**
 * Returns the status and the assurance of a run; no other code accepts work. `abortReason` is set if the run stopped
 * before the final verification.
 */
function judgeRun(profile: DomainProfile, report: VerificationReport, abortReason: string | undefined): RunVerdict {
  const { status, assurance, reasons } = judgeWithoutCeiling(report, abortReason);
  if (profile.assuranceCeiling === 'full') return { status, assurance, reasons };
  return {
    status,
    assurance: assurance === 'failed' ? 'failed' : 'static',
    reasons: [...reasons, 'profile_not_admitted'],
  };
}

function judgeWithoutCeiling(report: VerificationReport, abortReason: string | undefined): RunVerdict {
  if (abortReason !== undefined) return { status: 'aborted', assurance: 'failed', reasons: ['agent_turn_failed'] };
  if (report.blocked) return { status: 'blocked', assurance: 'failed', reasons: [report.blocked] };
  if (listFailedChecks(report).length > 0)
    return { status: 'rejected', assurance: 'failed', reasons: ['repairs_exhausted'] };

  const passed = new Set(report.results.filter(({ verdict }) => verdict === 'pass').map(({ stage }) => stage));
  const reducedAssurance: Assurance = passed.has('build') || passed.has('probe') ? 'partial' : 'static';
  if (report.results.some(({ verdict }) => verdict === 'oracle-error')) {
    return { status: 'inconclusive', assurance: reducedAssurance, reasons: ['oracle_error'] };
  }
  if (!passed.has('probe')) return { status: 'accepted', assurance: reducedAssurance, reasons: ['no_behaviour_probe'] };
  return { status: 'accepted', assurance: 'full', reasons: [] };
}
