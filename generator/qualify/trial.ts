// One qualification turn starts here. `runConversation` composes it, trial-environment.ts runs it, and `judgeTurn`
// judges the recording.
import { findForkedConversation, findPromptIndex, listToolRoundsAfter } from './protocols/transcript.ts';
import { createUnavailableOutcome, type Observation, type Outcome, type ScenarioCheck } from './scenarios/check.ts';
import { type ConversationPlan, getNotApplicableReason } from './scenarios/plan.ts';
import { writeFiles } from './session.ts';
import {
  createFailureWithResponseFault,
  type ScenarioOutcome,
  type SessionResult,
  type Trial,
  type TurnRequest,
  type TurnResult,
  withTrialEnvironment,
} from './trial-environment.ts';

const NOT_REACHED = createUnavailableOutcome('not reached, after an earlier fault');

/** Runs the turns of `plan` in a new session and judges each. The turns after a failed one are not run. */
export function runConversation(trial: Trial, plan: ConversationPlan): Promise<SessionResult> {
  return withTrialEnvironment(trial, { restricted: plan.restricted }, async ({ session, runTurn, createResult }) => {
    writeFiles(session.workspace, Object.fromEntries(plan.nonceFiles.map(({ file, nonce }) => [file, `${nonce}\n`])));
    const canResume = !getNotApplicableReason(trial.agent.driver, 'multi-turn');
    const outcomes: ScenarioOutcome[] = [];
    let hasFailed = false;
    for (const [index, checks] of plan.listTurns(session.workspace).entries()) {
      if (hasFailed) {
        outcomes.push(...checks.map(({ id }): ScenarioOutcome => [id, NOT_REACHED]));
        continue;
      }
      const turn = await runTurn(composeTurn(checks, canResume && index > 0));
      outcomes.push(...judgeTurn(checks, turn, trial.replies === 'script'));
      hasFailed = turn.failure !== undefined;
    }
    return createResult(outcomes);
  });
}

/** Combines the prompts and the scripted replies of `checks` into one turn. */
function composeTurn(checks: readonly ScenarioCheck[], resume: boolean): TurnRequest {
  const promptMarker = getPromptMarker(checks);
  const steps = checks.flatMap((check) => check.steps ?? []);
  const answer = checks.findLast((check) => check.answer)?.answer ?? 'Done.';
  return {
    name: checks.map(({ id }) => id).join(', '),
    prompt: [...new Set(checks.flatMap(({ prompt }) => prompt ?? []))].join('\n'),
    resume,
    conversations: [{ promptMarker, steps, answer }, ...checks.flatMap(({ subagent }) => subagent ?? [])],
    failureMarker: checks.some(({ injectsFailure }) => injectsFailure) ? promptMarker : undefined,
  };
}

/** Returns the text that identifies the requests of the turn: the first prompt of `checks`. */
function getPromptMarker(checks: readonly ScenarioCheck[]): string {
  return checks.find(({ prompt }) => prompt)?.prompt ?? '';
}

/**
 * Returns the outcome of each of `checks`. A failure of the turn is attributed to the first check whose evidence is
 * missing, and later checks with missing evidence count as not reached.
 */
function judgeTurn(checks: readonly ScenarioCheck[], turn: TurnResult, scripted: boolean): ScenarioOutcome[] {
  const observation = createObservation(turn, getPromptMarker(checks));
  let failure: Outcome | undefined = turn.failure;
  let roundIndex = 0;
  return checks.map(({ id, steps = [], judge }) => {
    // A scripted model makes one round of tool calls per step, so each check sees only its own rounds.
    const rounds = scripted ? observation.rounds.slice(roundIndex, roundIndex + steps.length) : observation.rounds;
    roundIndex += steps.length;
    const verdict = judge({ ...observation, rounds });
    if (verdict.status !== 'missing') return [id, verdict];
    const outcome = failure ?? createFailureWithResponseFault(verdict.reason, turn.recording.exchanges);
    failure &&= NOT_REACHED;
    return [id, outcome];
  });
}

function createObservation({ recording, output }: TurnResult, promptMarker: string): Observation {
  const { exchanges, injectedFailure } = recording;
  // A request that offers no tools is an auxiliary one, for a title or a summary.
  const toolExchanges = exchanges.filter(({ transcript }) => transcript.offeredTools.length > 0);
  const mainExchanges = toolExchanges.filter(({ transcript }) => findPromptIndex(transcript, promptMarker) >= 0);
  const lastExchange = mainExchanges.findLast(({ reply }) => reply !== undefined);
  return {
    lastExchange,
    rounds: listToolRoundsAfter(lastExchange?.transcript, promptMarker),
    subagentExchanges: toolExchanges.flatMap((exchange) => {
      if (exchange.reply === undefined) return [];
      if (!lastExchange || !mainExchanges.includes(exchange)) return exchange;
      // The requests of a subagent that inherits its parent's conversation contain the prompt too.
      const transcript = findForkedConversation(exchange.transcript, lastExchange.transcript);
      return transcript ? { ...exchange, transcript } : [];
    }),
    retried: injectedFailure && mainExchanges.at(-1) !== injectedFailure,
    stdout: output.stdout,
  };
}
