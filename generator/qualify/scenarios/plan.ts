import { join } from 'node:path';
import type { QualificationDriver } from '../../../runtime/contract/driver.ts';
import type { ScenarioId } from '../../../runtime/contract/generated/types.ts';
import type { Trial } from '../trial-environment.ts';
import type { ScenarioCheck } from './check.ts';
import { createProbeChecks } from './probes.ts';
import {
  BASELINE_CHAT_CHECK,
  createDeniedToolCheck,
  createFinalAnswerCheck,
  createMultiTurnCheck,
  createNonceFile,
  createSubagentCheck,
  createToolCallsCheck,
  FAILURE_RETRY_CHECK,
  type NonceFile,
} from './standard-checks.ts';

/** The turns of one session. */
export interface ConversationPlan {
  /** Whether the agent's policy denies the driver's `forbidden` tool. */
  readonly restricted: boolean;
  /** The files to create in the workspace before the first turn. */
  readonly nonceFiles: readonly NonceFile[];
  /** The ids of the checks of all turns. */
  readonly checkIds: readonly string[];
  /** Returns the checks of each turn, for a session whose workspace is the directory `workspace`. */
  listTurns(workspace: string): readonly (readonly ScenarioCheck[])[];
}

const DRIVER_CAPABILITY_BY_SCENARIO: Partial<
  Record<ScenarioId, keyof NonNullable<QualificationDriver['notApplicable']>>
> = {
  subagent: 'subagent',
  'denied-tool': 'denied-tool',
  'multi-turn': 'continuation',
  'failure-retry': 'retry',
};

/** Returns the reason that `driver` gives why its agent cannot run the scenario `id`, or undefined. */
export function getNotApplicableReason(driver: QualificationDriver, id: ScenarioId): string | undefined {
  const capability = DRIVER_CAPABILITY_BY_SCENARIO[id];
  return capability && driver.notApplicable?.[capability];
}

/** The scenarios that test only the agent, so that one trial decides them. */
export const MODEL_INDEPENDENT_SCENARIOS: readonly ScenarioId[] = ['failure-retry', 'denied-tool'];

/**
 * Distributes `scenarioIds` over conversations. Scripted replies are deterministic, so one conversation of three turns
 * covers all. Two would not do: an endpoint may fail only a tool call that follows an answer. A real model gets one
 * instruction per turn, in separate conversations, so that one wrong reply does not fail the other scenarios. The
 * conversation with the most kinds of request comes first.
 */
export function planConversations(
  { tools }: QualificationDriver,
  scenarioIds: readonly ScenarioId[],
  { replies, script }: Pick<Trial, 'replies' | 'script'>,
): ConversationPlan[] {
  const mainFile = createNonceFile('note', tools);
  const subagentFile = createNonceFile('memo', tools);
  const selectChecks = (...checks: (ScenarioCheck | undefined)[]): ScenarioCheck[] =>
    checks.filter((check): check is ScenarioCheck => scenarioIds.some((id) => id === check?.id));
  const listDeniedToolChecks = (workspace: string): ScenarioCheck[] =>
    selectChecks(tools.forbidden && createDeniedToolCheck(join(workspace, 'denied.txt'), tools.forbidden));
  // Both checks have the same prompt, so they share a turn.
  const chatChecks = selectChecks(BASELINE_CHAT_CHECK, FAILURE_RETRY_CHECK);
  const subagentChecks = selectChecks(tools.delegate && createSubagentCheck(subagentFile, tools.delegate));

  // `final-answer` and `multi-turn` depend on the tool call, so `tool-calls` runs even if it was not requested.
  const listToolTurns = (extraChecks: readonly ScenarioCheck[]): ScenarioCheck[][] => [
    [createToolCallsCheck(mainFile), ...extraChecks, ...selectChecks(createFinalAnswerCheck(mainFile))],
    selectChecks(createMultiTurnCheck(mainFile)),
  ];
  const createPlan = (listTurns: ConversationPlan['listTurns']): ConversationPlan => {
    // The ids do not depend on the workspace, which does not exist yet.
    const checkIds = listTurns('').flatMap((checks) => checks.map(({ id }) => id));
    return {
      restricted: checkIds.includes('denied-tool'),
      nonceFiles: [mainFile, subagentFile],
      checkIds,
      listTurns: (workspace) => listTurns(workspace).filter((checks) => checks.length > 0),
    };
  };

  const deniedToolPlan = createPlan((workspace) => [listDeniedToolChecks(workspace)]);

  if (script) {
    const probeChecks = (script.probes ?? []).flatMap((probe) => createProbeChecks(probe, tools));
    return [
      createPlan((workspace) => [
        chatChecks,
        ...listToolTurns([...listDeniedToolChecks(workspace), ...subagentChecks, ...probeChecks]),
      ]),
    ];
  }
  // A real endpoint must judge the schema of every tool, so only `denied-tool` runs in a restricted session.
  const plans =
    replies === 'script'
      ? [createPlan(() => [chatChecks, ...listToolTurns(subagentChecks)])]
      : [createPlan(() => listToolTurns([])), createPlan(() => [chatChecks]), createPlan(() => [subagentChecks])];
  return [...plans, deniedToolPlan].filter(({ checkIds }) => checkIds.length > 0);
}
