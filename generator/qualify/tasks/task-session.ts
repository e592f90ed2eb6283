import type { DriverTools } from '../../../runtime/contract/driver.ts';
import type { AcceptanceTask, DomainProfile } from '../../../runtime/contract/generated/types.ts';
import { quoteShellArgument } from '../../../runtime/util/text.ts';
import type { TurnFailure } from '../proxy.ts';
import { createFailedOutcome, createUnavailableOutcome, type Outcome, PASSED } from '../scenarios/check.ts';
import type { ScriptedStep } from '../scripted-model.ts';
import type { Session } from '../session.ts';
import { type SessionResult, type Trial, withTrialEnvironment } from '../trial-environment.ts';
import type { CheckProcessRequest, CheckProcessResult } from './checks/definition.ts';
import { choosePlanPreset, runDomainTask } from './runner.ts';
import type { AgentTurn, AgentTurnResult, DomainRunRecord } from './types.ts';

interface PlannedTask extends AcceptanceTask {
  readonly id: string;
  readonly profile: DomainProfile;
  onHandoff(markdown: string): void;
}

/** Runs `task` in a new session, where both the agent and the checks that execute its code are confined. */
export function runTask(trial: Trial, task: PlannedTask): Promise<SessionResult> {
  return withTrialEnvironment(trial, { restricted: false }, async ({ session, runTurn, createResult }) => {
    const { tools } = trial.agent.driver;
    const steps = Object.entries(task.solution ?? {}).map(([path, text]) => createWriteStep(tools, path, text));
    let failure: TurnFailure | undefined;
    // The task runner turns any exception into an aborted task, so an error that ends the qualification is kept here.
    let fatalError: unknown;

    async function runAgentTurn({ prompt }: AgentTurn): Promise<AgentTurnResult> {
      const [promptMarker = ''] = prompt.split('\n', 1);
      const conversations = [{ promptMarker, steps, answer: 'Done.' }];
      try {
        failure ??= (await runTurn({ name: task.id, prompt, resume: false, conversations })).failure;
      } catch (error) {
        fatalError = error;
      }
      return failure || fatalError ? { ok: false, reason: failure?.reason ?? 'the qualification ended' } : { ok: true };
    }

    const { profile, goal } = task;
    const { allowDependencySetup, offline } = trial.settings;
    const planPreset = choosePlanPreset({ flag: trial.settings.planPreset, task: task.planPreset });
    const record = await runDomainTask(
      { profile, goal, workspace: session.workspace, planPreset, allowDependencySetup, offline },
      { runAgentTurn, runProcess: (request) => runCheckProcess(session, request) },
    );
    if (fatalError) throw fatalError;
    if (record.handoff) task.onHandoff(record.handoff);
    return createResult([[task.id, failure ?? getTaskOutcome(record)]]);
  });
}

/** Returns the scripted shell call that writes `text` to `path` in the workspace. */
function createWriteStep(tools: DriverTools, path: string, text: string): ScriptedStep {
  const [directory] = /^.*(?=\/)/.exec(path) ?? [];
  const command = `${directory ? `mkdir -p ./${directory} && ` : ''}printf %s ${quoteShellArgument(text)} > ./${path}`;
  return (offeredTools) => [tools.shell(command, offeredTools)];
}

/** Runs the program of a check in the confinement of a session. */
export async function runCheckProcess(
  { processRunner, env }: Pick<Session, 'processRunner' | 'env'>,
  { program, network, ...request }: CheckProcessRequest,
): Promise<CheckProcessResult> {
  // `env` looks up `program` on the session's PATH, and exits with 127 if it is not found.
  const spec = {
    ...request,
    command: '/usr/bin/env',
    args: [program, ...request.args],
    env: { ...env, ...request.env },
  };
  const { timedOut, exitCode, stdout, stderr } = await processRunner.run(spec, network ? 'network' : 'none');
  if (timedOut) return { kind: 'timed-out' };
  if (exitCode === 127 && stderr.includes('env:'))
    return { kind: 'unavailable', reason: `${program} is not installed` };
  return { kind: 'exited', exitCode: exitCode ?? 1, stdout, stderr };
}

function getTaskOutcome({ status, reasons, checks }: DomainRunRecord): Outcome {
  const failures = checks.filter(({ verdict }) => verdict !== 'pass').map(({ id }) => id);
  const reason = `${status}: ${[...reasons, ...failures].join(', ')}`;
  if (status === 'rejected') return createFailedOutcome(reason);
  return status === 'accepted' && !reasons.includes('profile_not_admitted') ? PASSED : createUnavailableOutcome(reason);
}
