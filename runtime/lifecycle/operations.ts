import { ModelfitError } from '../contract/errors.ts';
import type {
  AgentRuntimePackageV1,
  AgentRuntimeStartupPlanV1,
  DeploymentPlan,
  InferenceIdentityV1,
  LifecycleOperation,
  ReconstructionOperation,
  TransitionJournal,
} from '../contract/generated/types.ts';
import { listApplyNotices } from './apply-notices.ts';
import { type Backup, openBackup, selectBackupPackages } from './backup.ts';
import { observeDeployment } from './convergence.ts';
import { createDeploymentPlan, type DeploymentOptions, renewDeploymentPlan, revalidateRoute } from './deployment.ts';
import { detectPackages } from './identify.ts';
import { createLayout } from './locate.ts';
import { describeDrift, describeDriftRemedy } from './observation.ts';
import { assertReconstructible, createRefusal, getPrimaryPlan, getRouteName, hasSameSelection } from './plan.ts';
import { projectDeployment, projectRemoval, readProjectionSource } from './projection.ts';
import {
  combineResults,
  type OptionalCatalogOptions,
  openReadOnlySandbox,
  runForAgents,
  type Sandbox,
  type SandboxOptions,
  selectRecordedPackages,
  type WithAgents,
  withSandboxes,
} from './sandbox.ts';
import { isEqualWhenStored, isPending } from './state.ts';
import { createResult, resumeTransition, runTransition, type TransitionResult } from './transition.ts';

export interface ApplyOptions extends SandboxOptions, DeploymentOptions {
  /** Computes the change, and writes nothing. */
  readonly dryRun?: boolean;
}

export interface UnapplyOptions extends OptionalCatalogOptions {
  /** Gives the default paths of the agent's files for a version 1 state, if there is no `catalog`. */
  readonly manifest?: AgentRuntimePackageV1;
}

export interface RestoreOptions extends SandboxOptions {
  /** A copy of a home directory. */
  readonly from: string;
}

export interface CloneOptions extends RestoreOptions {
  /** The default route that the clone is to run. Default: that of its source. */
  readonly identity?: InferenceIdentityV1;
}

/** Writes the routes of `options.identity` or `options.deployment`, if any, and gives every route its profile. */
export async function apply(options: ApplyOptions): Promise<WithAgents<TransitionResult>> {
  const applyAgent = (sandbox: Sandbox): Promise<TransitionResult> => applyDeployment(sandbox, options);
  if (!options.dryRun) return combineResults(await withSandboxes(options, selectAppliedPackages, applyAgent));
  const packageIds = await selectAppliedPackages(options);
  return combineResults(await runForAgents(packageIds, (id) => applyAgent(openReadOnlySandbox(options, id))));
}

/** Reverts modelfit's edits. It needs no catalog, and also ends a transition that cannot be recovered. */
export async function unapply(options: UnapplyOptions): Promise<WithAgents<TransitionResult>> {
  const results = await withSandboxes(options, selectRecordedPackages, async (sandbox) => {
    const projection = projectRemoval(sandbox, options.manifest && createLayout(options.manifest.spec));
    return runTransition(sandbox, { operation: 'unapply', projection });
  });
  return combineResults(results);
}

/**
 * Throws unless each agent may start on its recorded deployment. Returns the plan of each agent's default route. It
 * changes none of the agents' files.
 */
export async function restart(options: SandboxOptions): Promise<WithAgents<AgentRuntimeStartupPlanV1> | null> {
  const plans = await withSandboxes(options, selectRecordedPackages, async (sandbox) => {
    sandbox.assertNotPending();
    const { catalog, now } = sandbox;
    const recorded = sandbox.getRecordedDeployment();
    for (const route of recorded.routes) {
      const allowed = revalidateRoute({ catalog, now, operation: 'restart' }, recorded, route);
      if (allowed.plan.optimization?.profile?.digest === route.plan.optimization?.profile?.digest) continue;
      const message = `the catalog now selects another profile for route ${getRouteName(route.plan.identity)}; run \`modelfit rebuild\``;
      throw createRefusal(catalog, 'selection-changed', message);
    }
    const observed = await observeDeployment(sandbox);
    const drift = describeDrift(observed);
    if (drift) {
      throw createRefusal(catalog, 'not-converged', `not as recorded: ${drift}; ${describeDriftRemedy(observed)}`);
    }
    return getPrimaryPlan(recorded);
  });
  return plans.length > 0 ? combineResults(plans) : null;
}

/** Writes each recorded selection, or its one authorized replacement, again, and plans the routes that the user has added. */
export async function rebuild(options: SandboxOptions): Promise<WithAgents<TransitionResult>> {
  const results = await withSandboxes(options, selectRecordedPackages, async (sandbox) => {
    sandbox.assertNotPending();
    return renewDeployment(sandbox, 'rebuild', sandbox.getRecordedDeployment());
  });
  return combineResults(results);
}

/** Merges the user-owned values of the backup `options.from` into the home. The home's plan wins over the backup's. */
export function restore(options: RestoreOptions): Promise<WithAgents<TransitionResult>> {
  return mergeFromBackup(options, 'restore', ({ state }, backup) => state.deployment ?? getBackupDeployment(backup));
}

/** Gives the home the selections and the user-owned values of the home `options.from`. */
export function clone({ identity, ...options }: CloneOptions): Promise<WithAgents<TransitionResult>> {
  return mergeFromBackup(options, 'clone', ({ catalog }, source) => {
    const deployment = getBackupDeployment(source);
    const sourceIdentity = getPrimaryPlan(deployment)?.identity;
    const fields = ['agentRuntime', 'platform', 'inference'] as const;
    const differing = fields.filter(
      (field) => identity && !isEqualWhenStored(identity[field], sourceIdentity?.[field]),
    );
    if (differing.length === 0) return deployment;
    const message = `the clone differs from its source in ${differing.join(' and ')}. Run apply with the new identity, then restore`;
    throw createRefusal(catalog, 'clone-incompatible', message);
  });
}

/** Completes each interrupted transition. Returns undefined if there is none. */
export async function recover(options: SandboxOptions): Promise<WithAgents<TransitionResult> | undefined> {
  const results = await withSandboxes(options, selectRecordedPackages, async (sandbox) => {
    const { state } = sandbox;
    if (!isPending(state)) return null;
    const candidate = revalidateCandidate(sandbox, state.journal);
    const backup = await openJournaledBackup(sandbox, state.journal);
    const projection = candidate
      ? await projectDeployment(await readProjectionSource(sandbox, backup), candidate)
      : projectRemoval(sandbox);
    return resumeTransition(sandbox, { ...state.journal, candidate }, projection);
  });
  return results.length > 0 ? combineResults(results) : undefined;
}

/** A document names its agent. Without one, `apply` covers each agent that has files in the home. */
async function selectAppliedPackages(options: ApplyOptions): Promise<string[]> {
  const { identity, deployment, packageId } = options;
  if (identity !== undefined && deployment !== undefined)
    throw new ModelfitError('usage', 'pass --identity or --deployment, not both');
  if (identity === undefined && deployment === undefined) {
    const routeOptions = [options.apiKeyEnv, options.authorization, options.route, options.gateway];
    if (routeOptions.every((value) => value === undefined)) return packageId ? [packageId] : detectPackages(options);
    throw new ModelfitError(
      'usage',
      '--api-key-env, --authorization, --route and --gateway need --identity or --deployment',
    );
  }
  const documentPackageId = (identity ?? deployment?.routes?.[0]?.identity)?.agentRuntime?.packageId;
  if (typeof documentPackageId !== 'string') {
    throw new ModelfitError(
      identity === undefined ? 'invalid-deployment' : 'invalid-identity',
      'the document has no agentRuntime.packageId',
    );
  }
  if (documentPackageId === (packageId ?? documentPackageId)) return [documentPackageId];
  throw new ModelfitError('usage', `--package is ${packageId}, but the document is for ${documentPackageId}`);
}

async function applyDeployment(sandbox: Sandbox, options: ApplyOptions): Promise<TransitionResult> {
  sandbox.assertNoRollback();
  sandbox.assertNotPending();
  const source = await readProjectionSource(sandbox);
  const deployment = await createDeploymentPlan(sandbox, source, options);
  const projection = await projectDeployment(source, deployment);
  const request = {
    operation: classifyOperation(source.applied, deployment),
    projection,
    authorization: options.authorization,
  };
  const result = options.dryRun ? createResult(request) : await runTransition(sandbox, request);
  const notices = await listApplyNotices(sandbox, source, deployment, options);
  return { ...result, notices: [...result.notices, ...notices] };
}

function classifyOperation(prior: DeploymentPlan | null, next: DeploymentPlan): LifecycleOperation {
  if (!prior) return 'onboard';
  const [priorIdentity, nextIdentity] = [prior, next].map((deployment) => getPrimaryPlan(deployment)?.identity);
  if (!isEqualWhenStored(priorIdentity?.inference, nextIdentity?.inference)) return 'switch';
  return isEqualWhenStored(priorIdentity?.agentRuntime, nextIdentity?.agentRuntime) ? 'reapply' : 'upgrade';
}

async function renewDeployment(
  sandbox: Sandbox,
  operation: ReconstructionOperation,
  recorded: DeploymentPlan,
  backup?: Backup,
): Promise<TransitionResult> {
  const source = await readProjectionSource(sandbox, backup);
  const deployment = await renewDeploymentPlan(sandbox, source, recorded, operation);
  assertReconstructible(sandbox.catalog, deployment, operation);
  const projection = await projectDeployment(source, deployment);
  sandbox.recordSequence(backup?.highestSequence ?? 0);
  return runTransition(sandbox, { operation, projection, backup: backup?.reference });
}

async function mergeFromBackup(
  options: RestoreOptions,
  operation: 'restore' | 'clone',
  selectDeployment: (sandbox: Sandbox, backup: Backup) => DeploymentPlan,
): Promise<WithAgents<TransitionResult>> {
  const results = await withSandboxes(options, selectBackupPackages, async (sandbox) => {
    sandbox.assertNotPending();
    const backup = await openBackup(sandbox, options.from);
    sandbox.assertNoRollback(backup.highestSequence);
    return renewDeployment(sandbox, operation, selectDeployment(sandbox, backup), backup);
  });
  return combineResults(results);
}

function getBackupDeployment({ deployment, reference }: Backup): DeploymentPlan {
  if (deployment) return deployment;
  throw new ModelfitError('backup-invalid', `${reference.directory} has no recorded plan; run apply, then restore`);
}

/** The catalog may have changed since `journal` was written, and a transition to a revoked profile must not complete. */
function revalidateCandidate({ catalog, now }: Sandbox, journal: TransitionJournal): DeploymentPlan | null {
  const { candidate, operation, authorization } = journal;
  if (!candidate) return null;
  const reuseOperation = operation === 'restore' || operation === 'clone' ? operation : 'rebuild';
  try {
    const routes = candidate.routes.map((route) => {
      const request = {
        catalog,
        now,
        operation: reuseOperation,
        authorization: route.plan.evidenceOnly ? authorization : undefined,
      } as const;
      const { plan } = revalidateRoute(request, candidate, route);
      return {
        ...route,
        plan: hasSameSelection(plan, route.plan) ? { ...plan, optimization: route.plan.optimization } : plan,
      };
    });
    return { ...candidate, routes };
  } catch (cause) {
    if (!(cause instanceof ModelfitError)) throw cause;
    throw new ModelfitError(cause.code, `${cause.message}. To cancel the ${operation}, run \`modelfit unapply\``, {
      cause,
    });
  }
}

async function openJournaledBackup(sandbox: Sandbox, journal: TransitionJournal): Promise<Backup | undefined> {
  if (!journal.backup) return undefined;
  const { directory, digest } = journal.backup;
  const backup = await openBackup(sandbox, directory);
  if (backup.reference.digest === digest) return backup;
  const message = `${directory} changed after the ${journal.operation} began; revert that change, or run \`modelfit unapply\``;
  throw new ModelfitError('backup-invalid', message);
}
