import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { getUserCatalogRoot, hasCatalog } from '../../../runtime/cli/catalog-root.ts';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import { listAgents } from '../../../runtime/lifecycle/discovery.ts';
import { apply } from '../../../runtime/lifecycle/operations.ts';
import type { TransitionResult } from '../../../runtime/lifecycle/transition.ts';
import { openVerifiedCatalog, type VerifiedCatalog } from '../../../runtime/resolver/catalog.ts';
import { replaceFile } from '../../../runtime/util/atomic-write.ts';
import { quoteShellArgument } from '../../../runtime/util/text.ts';
import { buildCatalog } from '../../bundle/build.ts';
import { type StagedCatalog, stageCatalog } from '../../catalog/staged-catalog.ts';
import { openTemporaryCatalog } from '../../catalog/temporary-catalog.ts';
import { PROCESS_CACHE } from '../../compile/cache.ts';
import type { Replies } from '../../diagnose/diagnose.ts';
import { approveEndpointAccess } from '../../qualify/endpoint-access.ts';
import { getKeyVariable } from '../../qualify/home-route.ts';
import { getPathWithoutShims } from '../../qualify/isolation/agent-installation.ts';
import { requireBubblewrap } from '../../qualify/isolation/process-runner.ts';
import type { QualifyOptions } from '../../qualify/options.ts';
import { findProtocol } from '../../qualify/protocols/registry.ts';
import { initCatalog } from '../init.ts';
import { isUpdateDue } from '../update/plan.ts';
import { type CheckContext, checkRoute, type RouteCheck } from './check-route.ts';
import { type AgentRoute, assignApiKey, describeMissingKey, selectRoutes } from './routes.ts';

/** Exists while `fix` creates a catalog, which takes many writes. */
const CREATION_MARKER = '.modelfit/creating';
const UNKNOWN_KEY_MESSAGE =
  "The endpoint needs a key, and the catalog's package does not say where the agent has it. If the package is from an " +
  'earlier release, run `modelfit update`. Otherwise name a variable that has the key with --api-key-env';

export interface FixOptions {
  /** The catalog. It is created from the first-party packages if it does not exist. */
  readonly root: string;
  readonly home: string;
  readonly packageId?: string;
  readonly modelId?: string;
  /** The variable with the key of a route whose own key cannot be read. */
  readonly apiKeyEnv?: string;
  /** The most requests that the diagnosis of one route may send. */
  readonly maxRequests: number;
  readonly stallSeconds: number;
  readonly alreadySandboxed?: boolean;
  readonly progress: QualifyOptions['progress'];
  /** Receives what was found and what would change. The fixes are applied if it returns true. */
  confirm(report: FixReport): Promise<boolean>;
}

/** One route of the home, and either its check, the error that ended the check, or the reason why it was skipped. */
export interface RouteReport extends Partial<RouteCheck> {
  readonly packageId: string;
  readonly agentName: string;
  readonly runtimeVersion?: string;
  readonly providerKey?: string;
  readonly modelId?: string;
  readonly url?: string;
  /** The variable that the route's key was read from. */
  readonly apiKeyEnv?: string;
  readonly error?: Pick<ModelfitError, 'message'> & { readonly code: string };
  readonly skipped?: string;
}

export interface FixReport {
  /** Whether at least one route was checked, and every checked route works now. */
  readonly ok: boolean;
  readonly root: string;
  readonly routes: readonly RouteReport[];
  /** For each agent with a fix, the change to its config. */
  readonly changes: readonly TransitionResult[];
  readonly applied: boolean;
  /** The catalog's source files that were written. */
  readonly sourceFiles: readonly string[];
  /** Whether the installed modelfit has newer first-party packages than the catalog. */
  readonly updateDue: boolean;
}

/**
 * Checks every route that the agents in `options.home` use, and finds and proves a fix for each that fails. Until
 * `options.confirm` accepts them, it changes neither the agents' config nor the catalog's sources.
 */
export async function fixHome(options: FixOptions): Promise<FixReport> {
  const { root } = options;
  const catalog = await openOrCreateCatalog(root);

  // Each stage is a copy of the previous one, so that a route without a proven fix leaves no source behind.
  using cleanup = new DisposableStack();
  const stages: StagedCatalog[] = [];
  const checked = await checkHome(catalog, options, async (work) => {
    const stage = cleanup.use(stageCatalog(stages.at(-1)?.root ?? root));
    const result = await work(stage.root);
    if (result.fix) stages.push(stage);
    return result;
  });

  const stagedRoot = stages.at(-1)?.root;
  const preview = await applyFixes(stagedRoot ? await buildAndOpen(stagedRoot) : catalog, options, checked, true);
  const proposal = {
    ok: isWorking(preview.routes, false),
    root,
    ...preview,
    applied: false,
    sourceFiles: [],
    updateDue: isUpdateDue(root),
  };
  if (preview.changes.length === 0 || !(await options.confirm(proposal))) return proposal;

  let sourceFiles: string[] = [];
  for (const stage of stages.toReversed()) sourceFiles = await stage.commit();
  const { routes, changes } = await applyFixes(await buildAndOpen(root), options, preview.routes, false);
  for (const { fix, url, apiKeyEnv } of routes) if (fix && url) approveEndpointAccess(url, apiKeyEnv);
  return { ...proposal, ok: isWorking(routes, true), routes, changes, applied: true, sourceFiles };
}

/** Builds the catalog at `root`. If there is none, or its creation was interrupted, creates it first. */
async function openOrCreateCatalog(root: string): Promise<VerifiedCatalog> {
  const marker = join(root, CREATION_MARKER);
  if (existsSync(join(root, 'agents')) && !existsSync(marker)) return buildAndOpen(root);
  if (!existsSync(marker) && hasCatalog(root)) {
    const alternative = `pass --root ${quoteShellArgument(getUserCatalogRoot())}`;
    throw new ModelfitError(
      'usage',
      `${root} has a bundle without its sources, so it cannot take a fix: ${alternative}`,
    );
  }
  replaceFile(marker, '', { displayPath: marker });
  await initCatalog(root, []);
  const catalog = await buildAndOpen(root);
  rmSync(marker, { force: true });
  return catalog;
}

async function checkHome(
  catalog: VerifiedCatalog,
  options: FixOptions,
  stageFix: CheckContext['stageFix'],
): Promise<RouteReport[]> {
  const { root, home, packageId, modelId, apiKeyEnv } = options;
  const commands = catalog
    .listPackageIds()
    .flatMap((id) => catalog.findPackage(id)?.manifest.spec.runtime.executable ?? []);
  const environment = { ...process.env, PATH: getPathWithoutShims(commands) };
  const agents = await listAgents({ catalog, home, environment, packageId, includeKeys: true });
  if (agents.length === 0) {
    const known = packageId ?? catalog.listPackageIds().join(', ');
    throw new ModelfitError(
      'nothing-to-identify',
      `${home} has no config of ${known}; name the agent's home with --home`,
    );
  }
  const getAgentName = (id: string): string => catalog.findPackage(id)?.manifest.metadata.displayName ?? id;
  const reports: RouteReport[] = agents
    .filter(({ routes }) => routes.length === 0)
    .map(({ packageId, error }) => ({
      packageId,
      agentName: getAgentName(packageId),
      ...(error ? { error } : { skipped: 'its config names no model' }),
    }));

  using temporaryCatalog = await openTemporaryCatalog(root);
  const replies = chooseReplies(options);
  for (const selected of assignApiKey(selectRoutes(agents, modelId), apiKeyEnv)) {
    const { packageId, runtimeVersion } = selected.agent;
    const { providerKey, modelId, identity } = selected.route;
    const task = `${getAgentName(packageId)}, ${providerKey}/${modelId}`;
    const context = {
      ...options,
      catalog,
      temporaryCatalog,
      replies,
      stageFix,
      progress: (text: string): void => options.progress(text, { task }),
      qualifyProgress: options.progress,
    };
    const subject = { packageId, agentName: getAgentName(packageId), runtimeVersion, providerKey, modelId };
    const endpoint = { url: identity?.inference.endpoint.url, apiKeyEnv: getKeyVariable(selected.route) };
    reports.push({ ...subject, ...endpoint, ...(await tryCheckRoute(context, selected)) });
    options.progress('checked', { task, done: true });
  }
  return reports;
}

/** An error on one route does not end the checks of the others. */
async function tryCheckRoute(context: CheckContext, { agent, route }: AgentRoute): Promise<Partial<RouteReport>> {
  const { identity, modelSettings, apiKey, appliedProfileId } = route;
  if (!agent.installed) return { skipped: 'the agent is not on the PATH' };
  if (!identity) return { skipped: route.reason };
  if (!findProtocol(identity.inference.api)) return { skipped: `modelfit does not speak ${identity.inference.api}` };
  const missingKey = describeMissingKey(route);
  if (missingKey) {
    return {
      error: {
        code: 'endpoint-unauthorized',
        message: `${missingKey}. Name a variable that has the key with --api-key-env`,
      },
    };
  }
  try {
    return await checkRoute(
      context,
      { identity, modelSettings, apiKey, apiKeyEnv: getKeyVariable(route), executable: agent.installed.executable },
      appliedProfileId,
    );
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    const isKeyUnknown = error.code === 'endpoint-unauthorized' && !route.credential && !apiKey;
    return { error: { code: error.code, message: isKeyUnknown ? UNKNOWN_KEY_MESSAGE : error.message } };
  }
}

/** A model's replies can run commands, so they are used only where the agent can be confined. */
function chooseReplies({ alreadySandboxed }: FixOptions): Replies {
  try {
    if (!alreadySandboxed) requireBubblewrap();
    return 'model';
  } catch (error) {
    if (error instanceof ModelfitError && error.code === 'confinement-unavailable') return 'script';
    throw error;
  }
}

/**
 * Applies the profiles of each agent that has a fixable route. If that is refused, those routes get the error. A route
 * that this run did not fix stays as it is, even if an unqualified profile applies to it.
 */
async function applyFixes(
  catalog: VerifiedCatalog,
  { home }: FixOptions,
  checked: readonly RouteReport[],
  dryRun: boolean,
): Promise<Pick<FixReport, 'routes' | 'changes'>> {
  const fixable = checked.filter(({ outcome, error }) => outcome === 'fixable' && !error);
  const changes: TransitionResult[] = [];
  const errors = new Map<RouteReport, RouteReport['error']>();
  for (const [packageId, routes] of Map.groupBy(fixable, (route) => route.packageId)) {
    const servers = new Map(routes.map(({ providerKey, modelId, fix }) => [`${providerKey}/${modelId}`, fix?.server]));
    try {
      changes.push(await apply({ catalog, home, packageId, servers, dryRun, allowUnqualified: true }));
    } catch (error) {
      if (!(error instanceof ModelfitError)) throw error;
      const message = `The fix cannot be applied: ${error.message}`;
      for (const route of routes) errors.set(route, { code: error.code, message });
    }
  }
  return { routes: checked.map((route) => ({ ...route, error: errors.get(route) ?? route.error })), changes };
}

async function buildAndOpen(root: string): Promise<VerifiedCatalog> {
  const { directory, trust } = await buildCatalog({ root, cache: PROCESS_CACHE });
  return openVerifiedCatalog(directory, trust);
}

function isWorking(routes: readonly RouteReport[], isApplied: boolean): boolean {
  const checked = routes.filter(({ skipped }) => skipped === undefined);
  const isRouteWorking = ({ outcome, error }: RouteReport): boolean =>
    outcome === 'works' || (outcome === 'fixable' && isApplied && !error);
  return checked.length > 0 && checked.every(isRouteWorking);
}
