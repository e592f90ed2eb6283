// Decides which sessions the trials of one identity need, and in which order they run.
import { join } from 'node:path';
import type { LimitFunction } from 'p-limit';
import type { DomainProfile } from '../../runtime/contract/generated/types.ts';
import { replaceFile } from '../../runtime/util/atomic-write.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { resendRejectedRequest } from './baseline.ts';
import { getMinimumTrialCount } from './options.ts';
import { prefixProgress } from './progress.ts';
import { getNotApplicableReason, MODEL_INDEPENDENT_SCENARIOS, planConversations } from './scenarios/plan.ts';
import { getSubjectId, type Target } from './subjects.ts';
import { runTask } from './tasks/task-session.ts';
import { runConversation } from './trial.ts';
import { CLEAN_TURNS_SCENARIO, type SessionResult, type Trial } from './trial-environment.ts';
import type { ContextResults, TrialResults } from './verdict.ts';

/** Runs `runSession` when the concurrency limit allows it, and returns its result. */
export type SessionQueue = <Result>(runSession: () => Promise<Result>) => Promise<Result>;

interface TrialPlan {
  readonly trial: Trial;
  /** Each scenario id that the receipt reports, mapped to the reason if the scenario is not applicable. */
  readonly scenarios: ReadonlyMap<string, string | undefined>;
  /** The sessions share no state, so they may run in any order or concurrently. */
  readonly sessions: readonly (() => Promise<SessionResult>)[];
}

/** Runs the trials of one identity with the profile of `target` and, if it has one, without it. */
export async function runTrials(
  enqueue: SessionQueue,
  target: Target,
  baseTrial: Omit<Trial, 'profile'>,
): Promise<ContextResults> {
  const { identity, replies, script } = baseTrial;
  const afterPlans = planSide(
    target,
    { ...baseTrial, profile: target.profile },
    target.profile ? 'after' : 'no profile',
  );
  const results = target.profile
    ? await runBothSides(enqueue, planSide(target, { ...baseTrial, profile: null }, 'before'), afterPlans)
    : { after: await waitForAll(afterPlans.map((plan) => runSessions(enqueue, plan))) };
  return {
    ...results,
    identity,
    scenarios: afterPlans[0]?.scenarios ?? new Map(),
    minimumTrialCount: getMinimumTrialCount(replies === 'script'),
    requiresRejection: replies === 'script' && !script,
  };
}

/**
 * Runs the first session of the baseline beside the first trial with the profile. If the endpoint rejects that session
 * deterministically, no other baseline session runs. Otherwise the sides alternate, so that a change of the endpoint
 * affects both equally.
 */
async function runBothSides(
  enqueue: SessionQueue,
  beforePlans: readonly TrialPlan[],
  afterPlans: readonly TrialPlan[],
): Promise<Pick<ContextResults, 'before' | 'after' | 'baselineRejection'>> {
  const [firstPlan, firstAfterPlan] = [beforePlans[0], afterPlans[0]] as [TrialPlan, TrialPlan];
  const [runFirstSession, ...otherSessions] = firstPlan.sessions;
  const opening = enqueue(async () => {
    const result = await (runFirstSession as TrialPlan['sessions'][number])();
    return { result, ...(await resendRejectedRequest(firstPlan.trial, result)) };
  });
  const before: Promise<SessionResult[]>[] = [];
  const after = [runSessions(enqueue, firstAfterPlan)];
  const scheduling = opening.then(({ rejection }) => {
    if (!rejection) before.push(waitForAll(otherSessions.map(enqueue)));
    for (const [index, afterPlan] of afterPlans.entries().drop(1)) {
      if (!rejection) before.push(runSessions(enqueue, beforePlans[index] as TrialPlan));
      after.push(runSessions(enqueue, afterPlan));
    }
    return waitForAll([...before, ...after]);
  });
  await waitForAll<unknown>([scheduling, ...after]);

  const { result, resentResults, rejection } = await opening;
  const [firstTrial = [], ...laterTrials] = await Promise.all(before);
  const beforeResults: TrialResults = rejection
    ? [[result], ...resentResults.map((resent) => [resent])]
    : [[result, ...resentResults, ...firstTrial], ...laterTrials];
  return { before: beforeResults, after: await Promise.all(after), baselineRejection: rejection };
}

function runSessions(enqueue: SessionQueue, { sessions }: TrialPlan): Promise<SessionResult[]> {
  return waitForAll(sessions.map(enqueue));
}

function planSide(target: Target, trial: Trial, side: string): TrialPlan[] {
  const { trials } = trial.settings;
  return Array.from({ length: trials }, (_, index) => {
    const label = `${getSubjectId(target)} on ${trial.identity.inference.model.id}, ${side}, trial ${index + 1}/${trials}`;
    return planTrial({ ...trial, progress: prefixProgress(trial.progress, label) }, target, label, index > 0);
  });
}

/**
 * Returns the sessions of one trial: the conversations of the scenarios, then one session per task. With `isRepetition`
 * it omits the scenarios that do not depend on the model.
 */
function planTrial(trial: Trial, { acceptance }: Target, label: string, isRepetition: boolean): TrialPlan {
  const { driver } = trial.agent;
  const { scenarios: scenarioIds, tasks = [] } = acceptance.spec;
  const plannedIds = scenarioIds.filter(
    (id) => !getNotApplicableReason(driver, id) && !(isRepetition && MODEL_INDEPENDENT_SCENARIOS.includes(id)),
  );
  const conversations = planConversations(driver, plannedIds, trial);
  const scenarios = new Map<string, string | undefined>([
    ...scenarioIds.map((id) => [id, getNotApplicableReason(driver, id)] as const),
    ...conversations.flatMap(({ checkIds }) => checkIds).map((id) => [id, undefined] as const),
  ]);
  const sessions = conversations.map((plan) => () => runConversation(trial, plan));

  for (const [index, task] of tasks.entries()) {
    const id = `task-${index + 1}`;
    const lacksSolution = trial.replies === 'script' && !task.solution;
    scenarios.set(id, lacksSolution ? 'the task has no solution for a scripted model to write' : undefined);
    if (lacksSolution) continue;
    const profile = getDomainProfile(trial.temporaryCatalog, task.domain);
    const onHandoff = (markdown: string): void =>
      trial.progress(`${id} was not accepted: ${saveHandoff(trial.temporaryCatalog.root, `${label} ${id}`, markdown)}`);
    sessions.push(() => runTask(trial, { ...task, id, profile, onHandoff }));
  }
  return { trial, scenarios: scenarios.set(CLEAN_TURNS_SCENARIO, undefined), sessions };
}

/** The compiler has checked that the Domain Profile of each task exists. */
export function getDomainProfile({ domainProfiles }: TemporaryCatalog, id: string): DomainProfile {
  return domainProfiles.find((profile) => profile.id === id) as DomainProfile;
}

/** Writes `markdown` to a handoff file named after `label`, and returns its path relative to `root`. */
function saveHandoff(root: string, label: string, markdown: string): string {
  const file = `.modelfit/handoffs/${label.replace(/[^\w.]+/g, '-').slice(-160)}.md`;
  replaceFile(join(root, file), markdown, { displayPath: file });
  return file;
}

/** Creates the queue of one job under `limit`. After a session throws, the queued ones throw that error unstarted. */
export function createSessionQueue(limit: LimitFunction): SessionQueue {
  const abortController = new AbortController();
  return (runSession) =>
    limit(async () => {
      abortController.signal.throwIfAborted();
      return runSession().catch((error: unknown) => {
        abortController.abort(error);
        throw error;
      });
    });
}

/** Like `Promise.all`, but rejects only after all `promises` settle, so that no agent outlives its directory. */
export async function waitForAll<Result>(promises: readonly Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
