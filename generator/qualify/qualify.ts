import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { QualificationReceiptV1 } from '../../runtime/contract/generated/types.ts';
import { openTemporaryCatalog, type TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { readRecordDocument } from '../compile/records.ts';
import { applyAuthorization } from './authorized-run.ts';
import { isReplayIdentity } from './identities.ts';
import { type Job, selectJobs } from './jobs.ts';
import { type QualifyOptions, readApiKey } from './options.ts';
import { compareReceipts, createBaselineReceipt, createReceipt, saveReceipt } from './receipts.ts';
import { type JobContext, runTarget } from './run-target.ts';
import { createSessionQueue, waitForAll } from './schedule.ts';
import { connectToDefinedServer } from './servers/contexts.ts';
import { ServerPool } from './servers/server-pool.ts';
import { getSubjectId } from './subjects.ts';
import type { Usage } from './usage.ts';
import type { ObservedCause } from './verdict.ts';

const MAX_DEFAULT_REPLAY_JOBS = 4;
/** More concurrent sessions would mostly wait in the queue of a local server, or meet a host's rate limit. */
const MAX_DEFAULT_ENDPOINT_JOBS = 2;

/** The result of one job, as `qualify --json` prints it. */
export interface Qualification {
  /** The id of the profile, or of the acceptance criteria for a no-profile context. */
  readonly subject: string;
  /** True if every context passed and, with `check`, the rerun equals the receipt. */
  readonly ok: boolean;
  readonly receipt?: QualificationReceiptV1;
  /** The distinct failures of requests, with the server's messages, which the receipt omits. */
  readonly causes?: readonly ObservedCause[];
  readonly usage?: Usage;
  /** The path of the saved receipt, relative to the catalog root. */
  readonly file?: string;
  /** The id of a second receipt, for the contexts that also passed without the profile. */
  readonly noProfileReceipt?: string;
  /** The ids of the support entries that now pin the receipt, as `onReceipt` returned them. */
  readonly repointed?: readonly string[];
  /** With `check`, the outcomes that differ between the receipt and the rerun. */
  readonly differences?: readonly string[];
  /** The error that prevented a receipt. */
  readonly error?: Pick<ModelfitError, 'code' | 'message'>;
}

/**
 * Runs the jobs that `requested` selects and returns one result for each. A single job throws its error. With several
 * jobs the error goes into that job's result, so that one unreachable endpoint does not discard the other results.
 */
export async function qualify(requested: QualifyOptions): Promise<Qualification[]> {
  const apiKey = readApiKey(requested.apiKeyEnv);
  const temporaryCatalog = await openTemporaryCatalog(requested.root, { keep: requested.keep });
  try {
    const options = applyAuthorization(temporaryCatalog, requested);
    const jobs = await selectJobs(temporaryCatalog, options);
    const keyedJobs = jobs.map((job) => ({ ...job, apiKey: apiKey ?? job.apiKey }));
    return await runJobs(temporaryCatalog, keyedJobs, options, jobs.length === 1);
  } finally {
    temporaryCatalog.close();
  }
}

/** Runs `jobs` and returns their results in order. A job's error goes into its result, unless `throwsErrors` is set. */
export async function runJobs(
  temporaryCatalog: TemporaryCatalog,
  jobs: readonly Job[],
  options: QualifyOptions,
  throwsErrors: boolean = false,
): Promise<Qualification[]> {
  await using serverPool = new ServerPool(options.root, options.progress);
  const limit = pLimit(options.jobs ?? getDefaultConcurrency(jobs));
  return await waitForAll(
    jobs.map((job) => {
      const enqueue = createSessionQueue(limit);
      const result = runJob({ temporaryCatalog, options, apiKey: job.apiKey, enqueue, serverPool }, job);
      return throwsErrors ? result : result.catch((error: unknown) => createErrorResult(job, error));
    }),
  );
}

function getDefaultConcurrency(jobs: readonly Job[]): number {
  const isReplayOnly = jobs.every(({ target }) => target.identities.every(isReplayIdentity));
  return Math.min(availableParallelism(), isReplayOnly ? MAX_DEFAULT_REPLAY_JOBS : MAX_DEFAULT_ENDPOINT_JOBS);
}

/** Runs the target of `job`, then saves the receipt or, with `check`, compares it with the admitted one. */
export async function runJob(jobContext: JobContext, job: Job): Promise<Qualification> {
  const { root, check, onReceipt } = jobContext.options;
  const { target, admitted, blockingError } = job;
  if (blockingError) throw blockingError;
  if (check && admitted?.outdatedReason) {
    throw new ModelfitError('stale-receipt', `the receipt ${admitted.receipt.id} ${admitted.outdatedReason}`);
  }

  const { catalog } = jobContext.temporaryCatalog;
  for (const identity of admitted?.serverIdentities ?? []) {
    await jobContext.enqueue(() => connectToDefinedServer(jobContext.serverPool, catalog, identity));
  }
  const run = await runTarget(jobContext, target);
  const receipt = await createReceipt(catalog, target, run);
  const ok = run.contexts.every(({ verdict }) => verdict === 'pass');
  const result = { subject: getSubjectId(target), ok, receipt, causes: run.causes, usage: run.usage };

  if (check && admitted) {
    const admittedReceipt = readRecordDocument(jobContext.temporaryCatalog.tree, admitted.receipt);
    const differences = compareReceipts(admittedReceipt, receipt);
    return { ...result, ok: ok && differences.length === 0, differences };
  }

  const baselineReceipt = await createBaselineReceipt(catalog, target, run);
  if (baselineReceipt) saveReceipt(root, target, baselineReceipt);
  const file = saveReceipt(root, target, receipt);
  return {
    ...result,
    file,
    ...(baselineReceipt && { noProfileReceipt: baselineReceipt.metadata.id }),
    ...(onReceipt && { repointed: await onReceipt(receipt) }),
  };
}

function createErrorResult({ target }: Job, error: unknown): Qualification {
  if (!(error instanceof ModelfitError)) throw error;
  return { subject: getSubjectId(target), ok: false, error: { code: error.code, message: error.message } };
}
