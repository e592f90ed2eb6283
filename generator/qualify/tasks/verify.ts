import type { DomainCheck, DomainProfile } from '../../../runtime/contract/generated/types.ts';
import { type CheckContext, type CheckDefinition, type Defect, OracleError, STAGES } from './checks/definition.ts';
import { artifactsPresent } from './checks/files.ts';
import { getCheckDefinition } from './checks/registry.ts';
import type { CheckResult, DomainTask, FailedCheck, VerificationReport } from './types.ts';

export interface RequiredCheck extends Omit<DomainCheck, 'goalSignals' | 'params'> {
  readonly definition: CheckDefinition<unknown>;
  readonly params: unknown;
}

interface CheckExecution {
  readonly result: CheckResult;
  readonly blocked?: VerificationReport['blocked'];
}

const NEGATION_WORDS = new Set(['no', 'without']);

/** Returns the checks that acceptance requires. `goal` can enable a conditional check, but cannot disable any. */
export function listRequiredChecks({ artifacts, checks }: DomainProfile, goal: string): RequiredCheck[] {
  const declared = checks
    .filter(({ goalSignals }) => goalSignals.length === 0 || containsSignal(goal, goalSignals))
    .map((check) => ({ ...check, definition: getCheckDefinition(check.id) }))
    .filter(({ definition, params }) => definition.appliesToGoal?.(goal, params) ?? true);
  const definition = artifactsPresent as CheckDefinition<unknown>;
  return [
    { id: 'artifacts', binding: 'artifacts', phases: [], repairTargets: [], params: artifacts, definition },
    ...declared,
  ];
}

/**
 * Returns whether `goal` contains one of `signals` as whole words, in any case, and not after "no" or "without". Code
 * spans with spaces are example commands or output, and are ignored.
 */
export function containsSignal(goal: string, signals: readonly string[]): boolean {
  const words = splitWords(goal.replace(/`[^`]*`/g, (codeSpan) => (codeSpan.includes(' ') ? ' ' : codeSpan)));
  return signals
    .map(splitWords)
    .some(
      (phrase) =>
        phrase.length > 0 &&
        words.some(
          (_, start) =>
            !NEGATION_WORDS.has(words[start - 1] ?? '') &&
            phrase.every((word, offset) => words[start + offset] === word),
        ),
    );
}

/** Splits `text` into lowercase words. In scripts without spaces between words, each character is one word. */
function splitWords(text: string): string[] {
  return (
    text
      .toLowerCase()
      .match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[^\P{L}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+|\d+/gu) ?? []
  );
}

/** Runs `requiredChecks` stage by stage, and skips the stages after the first one that finds a defect. */
export async function runChecks(
  requiredChecks: readonly RequiredCheck[],
  task: DomainTask,
  context: CheckContext,
): Promise<VerificationReport> {
  const executions: CheckExecution[] = [];
  const notRun: string[] = [];
  for (const stage of STAGES) {
    const halted = executions.some(({ result }) => shouldSkipLaterStages(result));
    for (const requiredCheck of requiredChecks.filter(({ definition }) => definition.stage === stage)) {
      if (halted) notRun.push(requiredCheck.id);
      else executions.push(await runRequiredCheck(requiredCheck, task, context));
    }
  }
  const blocked = executions.find((entry) => entry.blocked)?.blocked;
  return { results: executions.map(({ result }) => result), notRun, ...(blocked && { blocked }) };
}

/** Returns the results of a report that found a defect in the agent's work. */
export function listFailedChecks({ results }: VerificationReport): FailedCheck[] {
  return results.filter((result) => result.verdict === 'artifact-failure');
}

/** If the dependency setup itself failed, later checks would attribute that failure to the work. */
function shouldSkipLaterStages({ verdict, stage }: CheckResult): boolean {
  return verdict === 'artifact-failure' || (verdict === 'oracle-error' && stage === 'dependency');
}

async function runRequiredCheck(
  requiredCheck: RequiredCheck,
  task: DomainTask,
  context: CheckContext,
): Promise<CheckExecution> {
  const { id, binding, definition, repairTargets } = requiredCheck;
  const subject = { id, binding, stage: definition.stage };
  try {
    const { defect, blocked } = await runWithAutomaticRepair(requiredCheck, task, context);
    if (defect === undefined) return { result: { ...subject, verdict: 'pass' } };
    const { kind, message, compileErrors = [] } = defect;
    const paths = [...new Set([...defect.paths, ...repairTargets])];
    return { result: { ...subject, verdict: 'artifact-failure', kind, message, paths, compileErrors }, blocked };
  } catch (error) {
    const remedy = error instanceof OracleError ? error.remedy : 'Clear the cause, then run again.';
    return { result: { ...subject, verdict: 'oracle-error', message: getErrorMessage(error), remedy } };
  }
}

/** Runs a check. If its defect has a `repair` or `setUp`, applies that once and runs the check again. */
async function runWithAutomaticRepair(
  { id: checkId, definition, params }: RequiredCheck,
  task: DomainTask,
  context: CheckContext,
): Promise<{ defect: Defect | undefined; blocked?: VerificationReport['blocked'] }> {
  const defect = await definition.run(params, context);
  if (defect?.repair) {
    task.onEvent?.({ type: 'deterministic-repair', checkId });
    defect.repair();
  } else if (defect?.setUp) {
    if (!task.allowDependencySetup) return { defect, blocked: 'dependency_setup_not_authorized' };
    if (task.offline) return { defect, blocked: 'dependency_setup_offline' };
    task.onEvent?.({ type: 'dependency-setup', checkId });
    const outcome = await defect.setUp();
    if (outcome === 'offline') return { defect, blocked: 'dependency_setup_offline' };
    if (outcome !== 'installed') return { defect: outcome };
  } else return { defect };
  return { defect: await definition.run(params, context) };
}

/** Returns the message of a thrown value. */
export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
