import { readIdentity } from '../../runtime/cli/catalog-options.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { DiagnosticsError, suggestName } from '../../runtime/documents/diagnostics.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { selectEndpointAccess } from './endpoint-access.ts';
import { type QualificationRoute, readHomeRoute } from './home-route.ts';
import { type QualifyOptions, readApiKey } from './options.ts';
import { selectServerReceipts } from './servers/receipts.ts';
import { findSubject, getSubjectId, type Target } from './subjects.ts';
import {
  type AdmittedReceipt,
  createIdentityTarget,
  createReplayTarget,
  isExpiring,
  listAdmittedReceipts,
  listReplayTargets,
  pinModelFile,
} from './targets.ts';

/** One target to run. */
export interface Job {
  readonly target: Target;
  /** The key that came with the route. `--api-key-env` takes precedence. */
  readonly apiKey?: string;
  /** The receipt that this run renews or checks. */
  readonly admitted?: AdmittedReceipt;
  /** Set if the job cannot run with the given options. */
  readonly blockingError?: ModelfitError;
}

/** A job that reruns the contexts of an admitted receipt. */
export type AdmittedJob = Job & { readonly admitted: AdmittedReceipt };

/** Returns the jobs that `options` asks for. Throws `usage` for options that do not go together. */
export async function selectJobs(temporaryCatalog: TemporaryCatalog, options: QualifyOptions): Promise<Job[]> {
  const { ids, modelFile, scriptedReplies } = options;
  if (options.newest && !options.check) throw new ModelfitError('usage', '--newest goes with --check');
  if (options.stale || options.expiring || options.check || options.servers)
    return selectAdmittedJobs(temporaryCatalog, options);
  if (options.endpoint) throw new ModelfitError('usage', '--endpoint goes with --stale or --expiring');
  const route = options.route ?? (await readRoute(temporaryCatalog, options));
  if (route) {
    if (ids.length > 1) throw new ModelfitError('usage', `a real route takes at most one profile, got ${ids.length}`);
    const { modelSettings, apiKey } = route;
    const identity = modelFile ? await pinModelFile(route.identity, modelFile) : route.identity;
    const target = createIdentityTarget(temporaryCatalog, identity, ids[0]);
    const apiKeyEnv = options.apiKeyEnv ?? route.apiKeyEnv;
    return [{ target: { ...target, modelSettings, scriptedReplies, apiKeyEnv }, apiKey }];
  }
  if (options.apiKeyEnv ?? modelFile ?? scriptedReplies) {
    throw new ModelfitError(
      'usage',
      '--api-key-env, --model-file and --scripted-replies apply to a real endpoint: name it with --identity or --home',
    );
  }
  if (options.shipped) {
    const targets = listReplayTargets(temporaryCatalog);
    return filterByName(targets, ids, (target) => [target.packageId, getSubjectId(target)]).map((target) => ({
      target,
    }));
  }
  if (ids.length === 0) {
    throw new ModelfitError(
      'usage',
      'name a profile, or pass --identity, --home, --shipped, --stale, --expiring or --check',
    );
  }
  return [...new Set(ids)].map((id) => ({ target: createReplayTarget(findSubject(temporaryCatalog, id)) }));
}

/** Returns the real route that `options.identity` and `options.home` name, or undefined if there is neither. */
async function readRoute(
  { catalog }: TemporaryCatalog,
  options: QualifyOptions,
): Promise<QualificationRoute | undefined> {
  const { home, package: packageId, model: modelId } = options;
  if (home === undefined && (packageId ?? modelId)) {
    throw new ModelfitError('usage', '--package and --model select a route of --home');
  }
  const identity = options.identity === undefined ? undefined : await readIdentity(options.identity);
  if (home === undefined) return identity && { identity };
  return readHomeRoute({ catalog, home, identity, packageId, modelId });
}

/** Returns a job for each admitted receipt that `options` selects. */
async function selectAdmittedJobs(temporaryCatalog: TemporaryCatalog, options: QualifyOptions): Promise<Job[]> {
  // The temporary catalog omits receipts and support entries.
  const { packages, diagnostics } = await SourceCatalog.open({ root: temporaryCatalog.root });
  const allReceipts = listAdmittedReceipts(packages, Date.now());
  const receipts = filterByName(allReceipts, options.ids, (admitted) => [
    admitted.packageId,
    admitted.serverId,
    admitted.receipt.id,
    admitted.receipt.profile?.id,
  ]);
  // An invalid entry or receipt would otherwise be skipped without an error.
  if (packages.some(({ invalidRecordKeys }) => invalidRecordKeys.size > 0)) throw new DiagnosticsError(diagnostics);
  const selected = options.servers
    ? selectServerReceipts(temporaryCatalog.tree, receipts, allReceipts, options.servers)
    : selectReceipts(receipts, options);
  const jobs = selected.map((admitted): AdmittedJob => ({ target: admitted.createTarget(temporaryCatalog), admitted }));
  if (options.check) return options.newest ? jobs.filter(isOnNewestVersion) : jobs;
  assertKeyHasOneOrigin(jobs, options);
  return Promise.all(jobs.map((job) => grantEndpointAccess(job, options)));
}

/** Plain `check` needs no installed server: it reruns a server's receipt only if `ids` names that receipt. */
function selectReceipts(receipts: readonly AdmittedReceipt[], options: QualifyOptions): AdmittedReceipt[] {
  const { check, ids } = options;
  if (!check) return receipts.filter((admitted) => isDueForRenewal(admitted, options));
  return receipts.filter(
    ({ receipt, serverId }) => receipt.endpointKind === 'replay' || (serverId && ids.includes(receipt.id)),
  );
}

function isOnNewestVersion({ target: { record, identities } }: Job): boolean {
  const newestVersion = record.manifest.spec.runtime.versions.at(-1);
  return identities.some(({ agentRuntime }) => agentRuntime.runtimeVersion === newestVersion);
}

/** An outdated receipt is due. So is one that expires soon, with `expiring` or if `ids` names it. */
function isDueForRenewal({ receipt, outdatedReason }: AdmittedReceipt, { ids, expiring }: QualifyOptions): boolean {
  if (outdatedReason) return true;
  return (expiring || ids.includes(receipt.id)) && isExpiring(receipt, Date.now());
}

/** Returns `job` with the key of its real endpoint, or with the error that keeps it from calling that endpoint. */
export async function grantEndpointAccess(job: AdmittedJob, options: QualifyOptions): Promise<Job> {
  const { target, admitted } = job;
  if (!callsRealEndpoint(job)) return job;
  const { modelFile } = options;
  if (admitted.receipt.endpointKind === 'local' && modelFile)
    await Promise.all(target.identities.map((identity) => pinModelFile(identity, modelFile)));
  try {
    const apiKeyEnv = selectKeyVariable(job, options);
    const isRecorded = apiKeyEnv === admitted.apiKeyEnv;
    const apiKey = readApiKey(
      apiKeyEnv,
      isRecorded ? `the entry's apiKeyEnv, ${apiKeyEnv},` : 'the --endpoint variable',
    );
    return { target: { ...target, apiKeyEnv }, admitted, apiKey };
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    return { ...job, blockingError: error };
  }
}

/**
 * Returns the variable whose key the job's endpoint receives, if any. Throws `needs-endpoint` unless `options` or an
 * earlier run approve that: a URL in a repository file alone must not cause a request.
 */
function selectKeyVariable(job: AdmittedJob, options: QualifyOptions): string | undefined {
  const { receipt, apiKeyEnv } = job.admitted;
  const isLocal = receipt.endpointKind === 'local';
  const isNamed = options.ids.includes(receipt.id) || (isLocal && options.modelFile !== undefined);
  const origins = listOrigins(job);
  if (isLocal && !isNamed) {
    const cause = `the receipt ${receipt.id} pins the model file that ${origins[0]} serves`;
    throw new ModelfitError('needs-endpoint', `${cause}: repeat the command with --model-file and that file's path`);
  }
  if (options.apiKeyEnv) return options.apiKeyEnv;

  const keylessAccess = isNamed && !apiKeyEnv ? origins.map((origin) => ({ origin })) : [];
  const requested = [...(options.endpoint ?? []), ...keylessAccess];
  const variables = new Set(origins.map((origin) => selectEndpointAccess({ origin, apiKeyEnv }, requested).apiKeyEnv));
  if (variables.size === 1) return [...variables][0];
  throw new ModelfitError('not-qualifiable', `one run has one key, but ${receipt.id} covers ${origins.join(' and ')}`);
}

function callsRealEndpoint({ admitted }: AdmittedJob): boolean {
  return admitted.receipt.endpointKind !== 'replay' && !admitted.serverId;
}

function listOrigins({ target }: Job): string[] {
  return [...new Set(target.identities.map(({ inference }) => new URL(inference.endpoint.url).origin))];
}

/** Throws `usage` if the key of `apiKeyEnv` would be sent to more than one origin. */
function assertKeyHasOneOrigin(jobs: readonly AdmittedJob[], { apiKeyEnv }: QualifyOptions): void {
  const realEndpointJobs = jobs.filter(callsRealEndpoint);
  const origins = new Set(realEndpointJobs.flatMap(listOrigins));
  if (!apiKeyEnv || origins.size < 2) return;
  const receipts = realEndpointJobs.map(({ admitted }) => admitted.receipt.id).join(', ');
  throw new ModelfitError('usage', `one key must not go to ${[...origins].join(' and ')}: name some of ${receipts}`);
}

/** Returns the `items` that have a name in `ids`, or all of them if `ids` is empty. Throws for an unknown id. */
function filterByName<Item>(
  items: readonly Item[],
  ids: readonly string[],
  getNames: (item: Item) => (string | undefined)[],
): Item[] {
  const knownNames = [...new Set(items.flatMap(getNames))].filter((name) => name !== undefined);
  const unknownId = ids.find((id) => !knownNames.includes(id));
  if (unknownId !== undefined) {
    throw new ModelfitError(
      'unknown-record',
      `nothing to run is named ${quote(unknownId)}: ${suggestName(unknownId, knownNames)}`,
    );
  }
  return items.filter((item) => ids.length === 0 || ids.some((id) => getNames(item).includes(id)));
}
