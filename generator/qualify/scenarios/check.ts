import type { ToolRound } from '../protocols/transcript.ts';
import type { Exchange, TurnFailure } from '../proxy.ts';
import type { ScriptedConversation, ScriptedStep } from '../scripted-model.ts';

/** One scenario's part of a turn: its prompt, the replies of a scripted model, and its pass condition. */
export interface ScenarioCheck {
  readonly id: string;
  readonly prompt?: string;
  readonly steps?: readonly ScriptedStep[];
  readonly answer?: string;
  /** The scripted replies to the subagent that one of `steps` starts. */
  readonly subagent?: ScriptedConversation;
  /** Makes the proxy answer the first request of the turn with HTTP 503. */
  readonly injectsFailure?: boolean;
  judge(observation: Observation): CheckVerdict;
}

/** What the proxy recorded in one turn, and what the agent printed. No check relies on the agent's own report. */
export interface Observation {
  /** The last answered request of the main conversation. It contains the message history. */
  readonly lastExchange: Exchange | undefined;
  /** The tool rounds that belong to the check. */
  readonly rounds: readonly ToolRound[];
  /** The answered requests outside the main conversation. */
  readonly subagentExchanges: readonly Exchange[];
  /** Whether the agent sent another request after the injected failure; undefined if none was injected. */
  readonly retried: boolean | undefined;
  readonly stdout: string;
}

/** The result of one scenario in one session. `reason` is recorded in the receipt. */
export type Outcome = { readonly status: 'passed' } | TurnFailure;

/** An outcome, or `missing` if the expected evidence is absent, which a failure of the whole turn may explain. */
export type CheckVerdict = Outcome | { readonly status: 'missing'; readonly reason: string };

export const PASSED: Outcome = { status: 'passed' };
export const createFailedOutcome = (reason: string): Outcome => ({ status: 'failed', reason });
export const createUnavailableOutcome = (reason: string): Outcome => ({ status: 'unavailable', reason });
export const createMissingEvidence = (reason: string): CheckVerdict => ({ status: 'missing', reason });
