import { ModelfitError } from '../contract/errors.ts';
import type {
  AgentRuntimeStartupPlanV1,
  PrecedenceDecision,
  ReceiptSummary,
  RoutePlan,
  SkippedRoute,
  TransitionJournal,
} from '../contract/generated/types.ts';
import { getVerifiedCatalog } from '../resolver/catalog.ts';
import { EvaluationTime } from '../resolver/select.ts';
import { observeDeployment } from './convergence.ts';
import { revalidateRoute } from './deployment.ts';
import { describeDrift, needsRestart, type Observation } from './observation.ts';
import { createRefusal, getManifest, getPrimaryPlan } from './plan.ts';
import {
  combineResults,
  openReadOnlySandbox,
  runForAgents,
  type Sandbox,
  type SandboxOptions,
  selectRecordedPackages,
  type WithAgents,
} from './sandbox.ts';
import { isPending } from './state.ts';

/** `no-routes` is last, so that an agent with nothing to converge does not decide the summary of a home with others. */
const SUMMARIES = [
  'pending',
  'not-applied',
  'ineligible',
  'drifted',
  'restart-needed',
  'converged',
  'no-routes',
] as const;

export interface Status {
  /** The first of `SUMMARIES` that applies. */
  readonly summary: (typeof SUMMARIES)[number];
  /** Absent if modelfit has done nothing in the home. */
  readonly packageId?: string;
  /** The plan of the first route, which is the default one if the agent has a default. */
  readonly plan: AgentRuntimeStartupPlanV1 | null;
  /** The eligibility of `plan`. */
  readonly eligibility?: Eligibility;
  readonly routes: readonly (RoutePlan & { readonly eligibility: Eligibility })[];
  readonly skippedRoutes: readonly SkippedRoute[];
  readonly transition?: Pick<TransitionJournal, 'id' | 'operation' | 'phase' | 'lastCompletedPhase' | 'failure'>;
  readonly restartNeeded: boolean;
  /** The facts that core checked itself. */
  readonly observed: readonly Observation[];
  /** The statements of the package's helpers, which nothing has checked. */
  readonly claims: readonly string[];
  readonly decisions: readonly PrecedenceDecision[];
}

interface Eligibility {
  readonly verdict: 'active' | 'superseded' | 'unqualified' | 'evidence-only' | 'ineligible';
  /** The reason for the verdict `ineligible`. */
  readonly refusal?: { readonly code: string; readonly message: string };
  /** The receipt that now qualifies this route, if it is not the recorded one. */
  readonly requalifiedBy?: ReceiptSummary;
}

/**
 * Compares the state of `options.home` with the catalog and with each agent's files, installation and processes. It writes
 * nothing. Of several agents, the result describes the one that is furthest from `converged`.
 */
export async function status(options: SandboxOptions): Promise<WithAgents<Status>> {
  // A misspelled id has no state, and would be reported as `not-applied`.
  if (options.packageId) getManifest(getVerifiedCatalog(options.catalog), options.packageId);
  const statuses = await runForAgents(selectRecordedPackages(options), (packageId) =>
    getAgentStatus(openReadOnlySandbox(options, packageId)),
  );
  const [worst] = statuses.toSorted(
    (left, right) => SUMMARIES.indexOf(left.summary) - SUMMARIES.indexOf(right.summary),
  );
  return combineResults(statuses, worst);
}

async function getAgentStatus(sandbox: Sandbox): Promise<Status> {
  const { deployment, journal, application } = sandbox.state;
  const observed = await observeDeployment(sandbox);
  const routes = deployment?.routes.map((route) => ({ ...route, eligibility: getEligibility(sandbox, route) })) ?? [];
  const restartNeeded = needsRestart(observed);
  const conditions: Record<Status['summary'], boolean> = {
    pending: isPending(sandbox.state),
    'not-applied': !deployment,
    ineligible: routes.some(({ eligibility }) => eligibility.verdict === 'ineligible'),
    drifted: describeDrift(observed) !== '',
    'restart-needed': restartNeeded,
    converged: routes.length > 0,
    'no-routes': true,
  };
  return {
    summary: SUMMARIES.find((summary) => conditions[summary]) ?? 'no-routes',
    packageId: sandbox.packageId || undefined,
    plan: getPrimaryPlan(deployment),
    eligibility: routes[0]?.eligibility,
    routes,
    skippedRoutes: deployment?.skippedRoutes ?? [],
    transition: journal ? summarizeJournal(journal) : undefined,
    restartNeeded,
    observed,
    claims: application.claims,
    decisions: application.decisions,
  };
}

function summarizeJournal({
  id,
  operation,
  phase,
  lastCompletedPhase,
  failure,
}: TransitionJournal): Status['transition'] {
  return { id, operation, phase, lastCompletedPhase, failure };
}

function getEligibility(sandbox: Sandbox, route: RoutePlan): Eligibility {
  const { plan } = route;
  if (plan.evidenceOnly) return { verdict: 'evidence-only' };
  const { catalog, now } = sandbox;
  try {
    sandbox.assertNoRollback();
    const { receipt } =
      revalidateRoute({ catalog, now, operation: 'restart' }, { routes: [route] }, route).plan.optimization ?? {};
    const requalifiedBy = receipt && receipt.id !== plan.optimization?.receipt?.id ? receipt : undefined;
    const entryId = plan.optimization?.supportEntryId;
    if (!entryId) return { verdict: 'unqualified', requalifiedBy };
    const { eligibility, replacement } = catalog.getSupportEntry(plan.identity.agentRuntime.packageId, entryId).document
      .spec;
    if (eligibility === 'revoked')
      throw createRefusal(catalog, 'revoked', `${entryId} is revoked; rebuild moves to ${replacement}`);
    if (new EvaluationTime(now.getTime()).isBefore(receipt?.validUntil)) return { verdict: eligibility, requalifiedBy };
    const message = `receipt ${receipt?.id} expired at ${receipt?.validUntil}; restart still works, but rebuild does not`;
    throw createRefusal(catalog, 'expired', message);
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    return { verdict: 'ineligible', refusal: { code: error.code, message: error.message } };
  }
}
