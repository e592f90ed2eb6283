// Runs the admitted contexts on the new version, and classifies each result.
import type { ErrorCode } from '../../../runtime/contract/errors.ts';
import type { QualificationReceiptV1 } from '../../../runtime/contract/generated/types.ts';
import type { SourceCatalog } from '../../catalog/source-catalog.ts';
import { openTemporaryCatalog, type TemporaryCatalog } from '../../catalog/temporary-catalog.ts';
import { type AdmittedJob, grantEndpointAccess, type Job } from '../../qualify/jobs.ts';
import type { QualifyOptions } from '../../qualify/options.ts';
import { type Qualification, runJobs } from '../../qualify/qualify.ts';
import { createProfileSubject } from '../../qualify/subjects.ts';
import { type AdmittedReceipt, listAdmittedReceipts } from '../../qualify/targets.ts';
import { listFailureReasons } from '../fix/fix-profile.ts';
import { getPackage } from '../scaffold-profile.ts';
import { type Proposal, searchForProposal } from './search.ts';
import type { Rerun, Successor } from './successors.ts';

export interface RerunOptions
  extends Pick<QualifyOptions, 'endpoint' | 'modelFile' | 'agentBin' | 'alreadySandboxed' | 'jobs' | 'progress'> {
  /** The most requests that the search for one broken context may send. */
  readonly maxRequests: number;
  readonly stallSeconds: number;
}

/** `works` is the outcome of a no-profile entry that passes. `inconclusive` also covers a run that ended in an error. */
export type RerunOutcome = 'still-needed' | 'no-longer-needed' | 'works' | 'broken' | 'inconclusive' | 'not-rerun';

export interface RerunResult extends Rerun {
  readonly outcome: RerunOutcome;
  /** Why the rerun did not pass, or did not take place. */
  readonly reason?: string;
  /** The code of the error that prevented a receipt. */
  readonly errorCode?: ErrorCode;
  readonly proposal?: Proposal;
  /** The new receipt to admit. Of a broken rerun, it is present if some contexts passed. */
  readonly newReceiptId?: string;
  /** The receipt of the earlier version. */
  readonly admitted: AdmittedReceipt;
}

/** The errors that mean that the endpoint is not at hand, and that say nothing about the new version. */
const UNAVAILABLE_CODES = ['server-unavailable', 'endpoint-unreachable', 'endpoint-unauthorized'];

/** Qualifies each of `reruns` in `catalog`, which has the `successors`, and saves the receipts there. */
export async function runReruns(
  catalog: SourceCatalog,
  reruns: readonly Rerun[],
  successors: ReadonlyMap<string, Successor>,
  options: RerunOptions,
): Promise<RerunResult[]> {
  const { root } = catalog;
  using temporaryCatalog = await openTemporaryCatalog(root);
  const qualifyOptions = { ...options, root, ids: [] };
  const admittedReceipts = listAdmittedReceipts(catalog.packages, Date.now());
  const plannedJobs = reruns.map((rerun) => {
    const admitted = admittedReceipts.find(({ receipt }) => receipt.id === rerun.receiptId) as AdmittedReceipt;
    return createJob(temporaryCatalog, admitted, rerun, successors.get(rerun.entry.profile?.id ?? ''));
  });
  const jobs = await Promise.all(plannedJobs.map((job) => grantEndpointAccess(job, qualifyOptions)));
  const qualifications = await runJobs(temporaryCatalog, jobs, qualifyOptions);

  const results: RerunResult[] = [];
  for (const [index, rerun] of reruns.entries()) {
    const [job, qualification] = [jobs[index] as Job, qualifications[index] as Qualification];
    const failed = qualification.receipt?.spec.contexts.find(({ verdict }) => verdict === 'fail');
    const task = `searching for ${rerun.entry.id}`;
    const searchOptions = { ...options, progress: (text: string): void => options.progress(text, { task }) };
    const proposal = failed && (await searchForProposal(temporaryCatalog, job, failed.identity, searchOptions));
    if (proposal) options.progress('finished', { task, done: true });
    results.push({
      ...rerun,
      ...classifyQualification(job, qualification),
      proposal,
      admitted: (plannedJobs[index] as AdmittedJob).admitted,
    });
  }
  return results;
}

function createJob(
  temporaryCatalog: TemporaryCatalog,
  admitted: AdmittedReceipt,
  { identities }: Rerun,
  successor: Successor | undefined,
): AdmittedJob {
  const catalogPackage = getPackage(temporaryCatalog.packages, admitted.packageId);
  const subject = successor && createProfileSubject(temporaryCatalog, catalogPackage, successor.id);
  return { admitted, target: { ...admitted.createTarget(temporaryCatalog), ...subject, identities } };
}

function classifyQualification(
  { blockingError }: Job,
  { ok, receipt, noProfileReceipt, error }: Qualification,
): Pick<RerunResult, 'outcome' | 'reason' | 'errorCode' | 'newReceiptId'> {
  if (!receipt) {
    const isUnavailable = blockingError || UNAVAILABLE_CODES.includes(error?.code ?? '');
    return { outcome: isUnavailable ? 'not-rerun' : 'inconclusive', reason: error?.message, errorCode: error?.code };
  }
  const { profile, contexts } = receipt.spec;
  if (contexts.every(({ removalConditionMet }) => removalConditionMet)) {
    return { outcome: 'no-longer-needed', newReceiptId: noProfileReceipt };
  }
  if (ok) return { outcome: profile ? 'still-needed' : 'works', newReceiptId: receipt.metadata.id };
  return {
    outcome: contexts.some(({ verdict }) => verdict === 'fail') ? 'broken' : 'inconclusive',
    reason: describeUnpassedRun(receipt),
    newReceiptId: contexts.some(({ verdict }) => verdict === 'pass') ? receipt.metadata.id : undefined,
  };
}

function describeUnpassedRun(receipt: QualificationReceiptV1): string {
  const reasons = [...new Set(listFailureReasons(receipt))];
  if (reasons.length > 0) return reasons.join('; ');
  return receipt.spec.endpoint.replies === 'script'
    ? 'the endpoint did not reject the agent without the profile, but scripted replies never admit a no-profile entry'
    : 'some trials gave no verdict';
}
