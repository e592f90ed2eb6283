import type {
  EvaluatedContext,
  QualificationReceiptV1,
  ScenarioResult,
  TrialCounts,
} from '../../runtime/contract/generated/types.ts';
import { formatTable } from '../../runtime/util/text.ts';
import { explainFailure } from '../qualify/failures/failure.ts';
import { getMinimumTrialCount } from '../qualify/options.ts';
import type { Qualification } from '../qualify/qualify.ts';
import { formatUsage, sumUsage } from '../qualify/usage.ts';

/** Formats `results` for a terminal: one table per context, what each receipt allows next, and what the run spent. */
export function formatQualifications(results: readonly Qualification[]): string {
  if (results.length === 0) return 'There is nothing to run.';
  const summary = `${results.filter(({ ok }) => ok).length} of ${results.length} passed`;
  const usage = `Spent: ${formatUsage(sumUsage(results.flatMap((result) => result.usage ?? [])))}`;
  return [...results.map(formatQualification), results.length > 1 ? `${summary}\n${usage}` : usage].join('\n\n');
}

function formatQualification(result: Qualification): string {
  const { subject, receipt, error } = result;
  if (!receipt) return `${subject}: no receipt: ${error?.message} [${error?.code}]`;
  const tables = receipt.spec.contexts.map(
    (context) => `${subject} on ${formatContextHeading(context, receipt)}\n${formatScenarioTable(context)}`,
  );
  const sections = [listCauseLines(result, receipt), listNextSteps(result, receipt)].map((lines) => lines.join('\n'));
  return [...tables, ...sections].filter(Boolean).join('\n\n');
}

function listCauseLines({ causes = [] }: Qualification, { spec }: QualificationReceiptV1): string[] {
  return causes.map(({ modelId, side, scenario, ...failure }) => {
    const labels = [spec.contexts.length > 1 && modelId, spec.profile && side, scenario].filter(Boolean);
    return `${labels.join(', ')}: ${explainFailure(failure)}`;
  });
}

function formatContextHeading({ identity, verdict }: EvaluatedContext, { spec }: QualificationReceiptV1): string {
  const { agentRuntime, inference } = identity;
  const endpoint = spec.endpoint.kind === 'replay' ? 'replay endpoint' : inference.endpoint.url;
  const replies = spec.endpoint.replies === 'script' ? ', scripted replies' : '';
  return `${inference.model.id} (${agentRuntime.packageId} ${agentRuntime.runtimeVersion}, ${endpoint}${replies}): ${verdict}`;
}

/** One row per scenario: passed trials out of all trials, and the reason for any trial that did not pass. */
function formatScenarioTable({ scenarios }: EvaluatedContext): string {
  const hasBaseline = scenarios.some(({ before }) => before);
  return formatTable([
    ['scenario', ...(hasBaseline ? ['before', 'after'] : ['passed'])],
    ...scenarios.map((scenario) => [
      scenario.id,
      ...(scenario.before ? [formatTrialCounts(scenario.before)] : []),
      formatTrialCounts(scenario.after),
      formatReasons(scenario),
    ]),
  ]);
}

function formatTrialCounts({ passed, failed, unavailable, resent, reasons }: TrialCounts): string {
  const trialCount = passed + failed + unavailable;
  if (trialCount === 0) return reasons ? '-' : 'n/a';
  return `${passed}/${trialCount}${resent ? ` (${resent} resent)` : ''}`;
}

function formatReasons({ notApplicable, before, after }: ScenarioResult): string {
  const [label, reasons] = after.reasons ? [before ? 'after: ' : '', after.reasons] : ['before: ', before?.reasons];
  return notApplicable ?? (reasons ? label + reasons.join('; ') : '');
}

function listNextSteps(result: Qualification, { metadata, spec }: QualificationReceiptV1): string[] {
  const { file, noProfileReceipt, repointed = [], differences } = result;
  if (differences) {
    return differences.length > 0
      ? ['The rerun differs from the receipt:', ...differences]
      : ['The rerun agrees with the receipt.'];
  }
  const hasScriptedReplies = spec.endpoint.replies === 'script';
  const minimumTrialCount = getMinimumTrialCount(hasScriptedReplies || spec.endpoint.kind === 'replay');
  const hasPassed = spec.contexts.some(({ verdict }) => verdict === 'pass');
  const isAdmissible = hasPassed && !(hasScriptedReplies && !spec.profile);
  return [
    `Receipt: ${file}${spec.validUntil ? `, valid until ${spec.validUntil}` : ''}`,
    (spec.method?.trials ?? minimumTrialCount) < minimumTrialCount &&
      `A pass takes at least ${minimumTrialCount} trials a side.`,
    hasScriptedReplies &&
      'Scripted replies show which requests the endpoint accepts, and nothing of the model. They admit only a profile whose baseline the endpoint rejected.',
    !hasPassed && 'It admits nothing. To see what the agent printed, run again with --keep.',
    noProfileReceipt && 'The baseline passed every trial too, so the removal condition is met.',
    noProfileReceipt && `To admit the context with no profile: modelfit admit ${noProfileReceipt}`,
    repointed.length > 0 && `Repointed: ${repointed.join(', ')}`,
    isAdmissible && !noProfileReceipt && repointed.length === 0 && `Next: modelfit admit ${metadata.id}`,
  ].filter((line) => typeof line === 'string');
}
