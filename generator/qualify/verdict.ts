import type {
  EvaluatedContext,
  FailureCause,
  InferenceIdentityV1,
  ScenarioResult,
  TrafficCounts,
  TrialCounts,
  Verdict,
} from '../../runtime/contract/generated/types.ts';
import type { EndpointFailure } from './failures/failure.ts';
import type { Outcome } from './scenarios/check.ts';
import type { SessionResult } from './trial-environment.ts';

/** The results of one side: for each trial, the results of its sessions. */
export type TrialResults = readonly (readonly SessionResult[])[];

/** All trials of one identity. */
export interface ContextResults {
  readonly identity: InferenceIdentityV1;
  readonly scenarios: ReadonlyMap<string, string | undefined>;
  /** The trials without the profile. Absent if the subject has no profile. */
  readonly before?: TrialResults;
  readonly after: TrialResults;
  /** Set if the endpoint rejected a request of the baseline each time that it was sent. */
  readonly baselineRejection?: EndpointFailure;
  /** With fewer trials, the verdict cannot be `pass` and the removal condition is not met. */
  readonly minimumTrialCount: number;
  /** Scripted replies show only which requests an endpoint accepts, so only a rejection justifies a profile. */
  readonly requiresRejection?: boolean;
}

/** A failure of a request, with the side and the first scenario in which it occurred. */
export interface ObservedCause extends EndpointFailure {
  readonly modelId: string;
  readonly side: 'before' | 'after';
  readonly scenario: string;
}

/** The limit for each of the reasons and the causes of one scenario on one side. */
const MAX_RECORDED_FAILURES = 8;
const NO_TRIALS: TrialCounts = { passed: 0, failed: 0, unavailable: 0 };
const SKIPPED: TrialCounts = { ...NO_TRIALS, reasons: ['not run, because the endpoint rejected the baseline'] };
const UNSUPPORTED: TrialCounts = {
  ...NO_TRIALS,
  unavailable: 1,
  reasons: ["the package's driver neither runs this scenario nor says why it does not apply"],
};

/**
 * Returns the verdict and the counts of one context. `pass` requires that every scenario passes in every trial that
 * runs it and, with a profile, that the baseline either has a failure or passes throughout.
 */
export function evaluateContext(results: ContextResults): EvaluatedContext {
  const { identity, before, after, baselineRejection, minimumTrialCount, requiresRejection } = results;
  const scenarios = [...results.scenarios].map(([id, notApplicable]): ScenarioResult => {
    if (notApplicable) return { id, ...(before && { before: NO_TRIALS }), after: NO_TRIALS, notApplicable };
    return {
      id,
      ...(before && { before: countOutcomes(id, before) ?? (baselineRejection ? SKIPPED : UNSUPPORTED) }),
      after: countOutcomes(id, after) ?? UNSUPPORTED,
    };
  });
  const hasEnoughTrials = after.length >= minimumTrialCount;
  const baseline = scenarios.flatMap((scenario) => scenario.before ?? []);
  const removalConditionMet = hasEnoughTrials && !requiresRejection && baseline.every(hasOnlyPasses);
  const isBaselineConclusive =
    before && requiresRejection
      ? baselineRejection !== undefined
      : baseline.every(hasOnlyPasses) || baseline.some(({ failed }) => failed > 0);
  const { gateway, serving } = identity.inference;
  return {
    identity,
    notApplicable: [...(gateway ? [] : ['gateway' as const]), ...(serving ? [] : ['serving' as const])],
    // The proxy sends each request to `endpoint.url` itself.
    ...(gateway && { notExercised: ['gateway' as const] }),
    verdict: computeVerdict(scenarios, hasEnoughTrials && isBaselineConclusive),
    scenarios,
    ...(before && { removalConditionMet }),
    ...(baselineRejection && { baselineRejection: toFailureCause(baselineRejection) }),
    traffic: { ...(before && { before: sumTraffic(before) }), after: sumTraffic(after) },
  };
}

/** Returns each distinct failure of a request in `results`, for each side. */
export function listCauses({ identity, before = [], after }: ContextResults): ObservedCause[] {
  const modelId = identity.inference.model.id;
  const listSideCauses = (side: ObservedCause['side'], trials: TrialResults): ObservedCause[] => {
    const causes = trials
      .flat()
      .flatMap(({ outcomes }) => outcomes)
      .flatMap(([scenario, outcome]) =>
        outcome.status !== 'passed' && outcome.cause ? { modelId, side, scenario, ...outcome.cause } : [],
      );
    return selectDistinctCauses(causes);
  };
  return [...listSideCauses('before', before), ...listSideCauses('after', after)];
}

function computeVerdict(scenarios: readonly ScenarioResult[], conclusive: boolean): Verdict {
  if (scenarios.some(({ after }) => after.failed > 0 && after.passed === 0)) return 'fail';
  return conclusive && scenarios.every(({ after }) => hasOnlyPasses(after)) ? 'pass' : 'inconclusive';
}

function hasOnlyPasses({ failed, unavailable }: TrialCounts): boolean {
  return failed + unavailable === 0;
}

/** Counts the outcomes of the scenario `id` in the `trials` that ran it. Returns undefined if none did. */
function countOutcomes(id: string, trials: TrialResults): TrialCounts | undefined {
  const outcomes = trials.flatMap((sessions) => findWorstOutcome(id, sessions) ?? []);
  if (outcomes.length === 0) return undefined;
  const failures = outcomes.filter((outcome) => outcome.status !== 'passed');
  const failed = failures.filter(({ status }) => status === 'failed').length;
  const resentSessions = trials.flat().filter(({ isResent }) => isResent);
  const resent = resentSessions.filter((session) => findWorstOutcome(id, [session])).length;
  const reasons = [...new Set(failures.map(({ reason }) => reason))].slice(0, MAX_RECORDED_FAILURES);
  const causes = selectDistinctCauses(failures.flatMap(({ cause }) => cause ?? [])).map(toFailureCause);
  return {
    passed: outcomes.length - failures.length,
    failed,
    unavailable: failures.length - failed,
    ...(resent > 0 && { resent }),
    ...(reasons.length > 0 && { reasons }),
    ...(causes.length > 0 && { causes }),
  };
}

/** Returns the worst outcome of the scenario `id` in `sessions`. Some scenarios are judged in every session. */
function findWorstOutcome(id: string, sessions: readonly SessionResult[]): Outcome | undefined {
  const outcomes = sessions.flatMap((session) =>
    session.outcomes.flatMap(([name, outcome]) => (name === id ? outcome : [])),
  );
  const findStatus = (status: Outcome['status']): Outcome | undefined =>
    outcomes.find((each) => each.status === status);
  return findStatus('failed') ?? findStatus('unavailable') ?? findStatus('passed');
}

/** Returns the first of each group of `causes` that differ only in their message. */
function selectDistinctCauses<Cause extends EndpointFailure>(causes: readonly Cause[]): Cause[] {
  const groups = Map.groupBy(causes, (cause) => JSON.stringify(toFailureCause(cause)));
  return [...groups.values()].flatMap((group) => group.slice(0, 1)).slice(0, MAX_RECORDED_FAILURES);
}

/** Omits the server's message, which a receipt must not contain. */
function toFailureCause({ kind, status, fields }: EndpointFailure): FailureCause {
  return { kind, ...(status !== undefined && { status }), fields: [...fields] };
}

function sumTraffic(trials: TrialResults): TrafficCounts {
  const sumCounter = (name: keyof TrafficCounts): number =>
    trials.flat().reduce((sum, { traffic }) => sum + traffic[name], 0);
  return {
    turns: sumCounter('turns'),
    requests: sumCounter('requests'),
    retries: sumCounter('retries'),
    milliseconds: sumCounter('milliseconds'),
  };
}
