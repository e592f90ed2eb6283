import { createEndpointError, type EndpointFailure, type FailureKind, givesVerdict } from './failures/failure.ts';
import { getMinimumTrialCount } from './options.ts';
import { resendRequest, type SessionResult, type Trial } from './trial-environment.ts';
import { sumUsage } from './usage.ts';

/** These failures leave the agent without a reply, so a run of the agent shows no more than a resent request. */
const REJECTION_KINDS: readonly FailureKind[] = ['rejected', 'wrong-api', 'stall'];

interface ResentRequests {
  /** One result for each resent request. They have outcomes only if there is a `rejection`. */
  readonly resentResults: readonly SessionResult[];
  /** Set if the endpoint failed the request in the same way each time. */
  readonly rejection?: EndpointFailure;
}

/**
 * If a real endpoint rejected a request of `result`, the first session of the baseline, sends that request again in
 * place of each further trial, and at least twice. It stops at the first different response.
 */
export async function resendRejectedRequest(trial: Trial, result: SessionResult): Promise<ResentRequests> {
  const exchange = result.exchanges.find(({ failure }) => failure && REJECTION_KINDS.includes(failure.kind));
  const rejection = exchange?.failure;
  if (trial.script || !rejection) return { resentResults: [] };

  const resendCount = Math.max(trial.settings.trials, getMinimumTrialCount(false)) - 1;
  const resentResults: SessionResult[] = [];
  while (resentResults.length < resendCount) {
    const startTime = performance.now();
    const { reply, failure, attemptCount } = await resendRequest(trial, exchange, exchange.request);
    // The first session has already attributed an internal error to this request.
    const kind = failure?.kind === 'server-error' && failure.status === rejection.status ? 'rejected' : failure?.kind;
    if (failure && kind !== 'rejected' && !givesVerdict(failure)) {
      throw createEndpointError(failure, trial.identity.inference.endpoint.url);
    }
    const milliseconds = Math.round(performance.now() - startTime);
    resentResults.push({
      outcomes: [],
      traffic: { turns: 0, requests: 1, retries: attemptCount - 1, milliseconds },
      usage: sumUsage([{ requests: attemptCount, ...reply?.usage }]),
      exchanges: [],
      isResent: true,
    });
    if (kind !== rejection.kind || failure?.status !== rejection.status) return { resentResults };
  }
  trial.progress(`the endpoint rejected the same request ${resendCount + 1} times, so the baseline ends`);
  const outcomes = result.outcomes.filter(([, outcome]) => outcome.status === 'failed' && outcome.cause === rejection);
  return { resentResults: resentResults.map((resent) => ({ ...resent, outcomes })), rejection };
}
