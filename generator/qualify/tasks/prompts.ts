import type { DomainPhase, DomainProfile, GuidanceTrigger } from '../../../runtime/contract/generated/types.ts';
import type { DomainTask, FailedCheck } from './types.ts';
import { containsSignal } from './verify.ts';

const DEFAULT_PORT = '3000';
const QUOTED_FAILURE_LENGTH = 4000;

/** Returns the prompt of a phase of `task`, with `{goal}` and `{port}` substituted. */
export function buildPhasePrompt(task: DomainTask, { id, prompt }: DomainPhase): string {
  const port = /\bport\s+(\d{2,5})\b/i.exec(task.goal)?.[1] ?? DEFAULT_PORT;
  const instruction = prompt.replace(/\{goal\}|\{port\}/g, (name) => (name === '{goal}' ? task.goal : port));
  return composePrompt(task, id, prompt.includes('{goal}') ? [instruction] : [`Goal: ${task.goal}`, instruction], []);
}

/** Returns the prompt that asks the agent to fix `failures`. `regressions` caused the previous repair's rollback. */
export function buildRepairPrompt(
  task: DomainTask,
  step: string,
  failures: readonly FailedCheck[],
  regressions: readonly FailedCheck[],
): string {
  const targets = new Set(failures.flatMap(({ paths }) => paths));
  const findings = `The work in the current folder failed these checks:\n${formatFailures(failures)}`;
  const rollback = `The previous repair was rolled back, because it broke these checks:\n${formatFailures(regressions)}`;
  return composePrompt(
    task,
    step,
    [
      `Goal: ${task.goal}`,
      findings,
      ...(regressions.length > 0 ? [rollback] : []),
      `Fix it by editing ${[...targets].join(', ')}.`,
    ],
    failures,
  );
}

function formatFailures(failures: readonly FailedCheck[]): string {
  return [...new Set(failures.map(({ message }) => `- ${message.slice(0, QUOTED_FAILURE_LENGTH)}`))].join('\n');
}

/** The first line names the task and `step`, and is the prompt marker of a scripted conversation. */
function composePrompt(
  task: DomainTask,
  step: string,
  body: readonly string[],
  failures: readonly FailedCheck[],
): string {
  const guidance = task.profile.guidance
    .filter(({ triggers }) => triggers.some((trigger) => isTriggered(trigger, task.goal, failures)))
    .flatMap(({ messages }) => messages);
  const canInstall = task.allowDependencySetup && !task.offline;
  const rules = [
    ...describeArtifactRules(task.profile),
    ...guidance,
    canInstall
      ? 'Install nothing yourself: listed dependencies are installed for you.'
      : 'No dependency can be installed.',
  ];
  return [`Task ${task.profile.id}, step ${step}.`, ...body, rules.map((rule) => `- ${rule}`).join('\n')].join('\n\n');
}

function describeArtifactRules({ artifacts }: DomainProfile): string[] {
  return [
    ...artifacts.required.map((path) => `The current folder must end up holding ${path}.`),
    ...artifacts.groups.map(({ cardinality, paths, preferred }) => {
      const amount = cardinality === 'either_of' ? 'at least' : 'exactly';
      return `The current folder must end up holding ${amount} one of ${paths.join(', ')}; prefer ${preferred}.`;
    }),
  ];
}

function isTriggered(
  { condition, values = [] }: GuidanceTrigger,
  goal: string,
  failures: readonly FailedCheck[],
): boolean {
  const startsWithValue = (text: string): boolean => values.some((value) => text.startsWith(value));
  switch (condition) {
    case 'always':
      return true;
    case 'goal_signal':
      return containsSignal(goal, values);
    case 'check_failure':
      return failures.some(({ id }) => values.includes(id));
    case 'evidence_key':
      return failures.some(({ id, binding }) => values.includes(id) || values.includes(binding));
    case 'failure_kind_prefix':
      return failures.some(({ kind }) => startsWithValue(kind));
    case 'hidden_path':
      return failures.some(({ paths }) => paths.some(startsWithValue));
  }
}
