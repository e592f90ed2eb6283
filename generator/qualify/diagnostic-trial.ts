import { addCandidateProfile, type ProfileApplication } from '../catalog/candidate-profile.ts';
import type { EndpointFailure } from './failures/failure.ts';
import { getTrialSettings, selectConfinement } from './options.ts';
import type { Exchange } from './proxy.ts';
import { type ConversationPlan, getNotApplicableReason, planConversations } from './scenarios/plan.ts';
import { assertAgentVersion, loadAgent } from './session.ts';
import { runConversation } from './trial.ts';
import type { SessionResult, Trial, TrialSettings } from './trial-environment.ts';
import type { Usage } from './usage.ts';

export interface DiagnosticTrialOptions
  extends Pick<Trial, 'temporaryCatalog' | 'identity' | 'modelSettings' | 'apiKey' | 'replies'> {
  /** The installed agent. Default: the cached one of the identity's version, else the one on the PATH. */
  readonly executable?: string;
  /** The profile input to try. Without it, the trial runs the baseline. */
  readonly application?: ProfileApplication;
  readonly alreadySandboxed?: boolean;
  /** Starts the agent again to continue the conversation, if the first turn passed and the agent can do so. */
  readonly secondTurn?: boolean;
  readonly limits?: Partial<Pick<TrialSettings, 'turnSeconds' | 'stallSeconds' | 'requestsPerTurn'>>;
  readonly progress?: Trial['progress'];
}

/** The first scenario that did not pass. */
export interface TrialFailure {
  readonly scenario: string;
  /** It contains no text of the server or the prompt. */
  readonly reason: string;
  /** Absent if no request to the endpoint failed. */
  readonly cause?: EndpointFailure;
  /** The request that failed, or else the last one. */
  readonly exchange?: Exchange;
}

export interface DiagnosticTrialResult {
  readonly failure?: TrialFailure;
  readonly exchanges: readonly Exchange[];
  readonly usage: Usage;
}

/**
 * Runs the real agent on `options.identity` through one tool call, with `options.application` applied as a deployment
 * would apply it. It builds no bundle and writes no receipt. Throws a `ModelfitError` for a failure that gives no
 * verdict, such as a bad key, an outage or a broken installation.
 */
export async function runDiagnosticTrial(options: DiagnosticTrialOptions): Promise<DiagnosticTrialResult> {
  const { identity, modelSettings, apiKey, replies, progress = (): void => {} } = options;
  const { temporaryCatalog, record, profile } = addCandidateProfile(
    options.temporaryCatalog,
    identity,
    options.application,
  );
  const settings = getTrialSettings({ ...options.limits, trials: 1 }, replies === 'script');
  const agent = await loadAgent(temporaryCatalog, record, identity.agentRuntime.runtimeVersion, {
    agentBin: options.executable,
    confinement: selectConfinement(replies, options.alreadySandboxed),
    turnSeconds: settings.turnSeconds,
  });
  await assertAgentVersion(options.temporaryCatalog, agent, identity);

  const trial = { temporaryCatalog, agent, identity, profile, modelSettings, apiKey, replies, settings, progress };
  const result = await runConversation(trial, planToolConversation(trial, options.secondTurn));
  return { failure: findFirstFailure(result), exchanges: result.exchanges, usage: result.usage };
}

function planToolConversation(trial: Trial, secondTurn: boolean = false): ConversationPlan {
  const { driver } = trial.agent;
  const continuation = secondTurn && !getNotApplicableReason(driver, 'multi-turn') ? ['multi-turn' as const] : [];
  return planConversations(driver, ['tool-calls', 'final-answer', ...continuation], trial)[0] as ConversationPlan;
}

/** Key disclosure is left to qualification: no profile input causes or fixes it. */
function findFirstFailure({ outcomes, exchanges }: SessionResult): TrialFailure | undefined {
  for (const [scenario, outcome] of outcomes) {
    if (outcome.status === 'passed' || scenario === 'credential-non-disclosure') continue;
    // A faulty response that did not fail the turn by itself is the likely cause of a failed check.
    const exchange = exchanges.find(({ failure }) => failure && failure === (outcome.cause ?? failure));
    return {
      scenario,
      reason: outcome.reason,
      cause: outcome.cause ?? exchange?.failure,
      exchange: exchange ?? exchanges.at(-1),
    };
  }
  return undefined;
}
