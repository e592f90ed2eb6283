import type { EvaluatedContext, QualificationReceiptV1, TrialCounts } from '../../runtime/contract/generated/types.ts';

/** What a receipt shows, from weakest to strongest. */
export type EvidenceKind = 'replay' | 'scripted-replies' | 'real-model';

/** The numbers of trials of all scenarios of one context. */
export type TrialTotals = Pick<TrialCounts, 'passed' | 'failed' | 'unavailable'>;

export interface ContextTotals {
  /** The trials without the profile. Absent if the context was qualified with no profile. */
  readonly before?: TrialTotals | undefined;
  readonly after: TrialTotals;
}

/** Classifies a receipt by the `endpoint` that judged its requests and by the source of its replies. */
export function getEvidenceKind({ kind, replies }: QualificationReceiptV1['spec']['endpoint']): EvidenceKind {
  if (kind === 'replay') return 'replay';
  return replies === 'script' ? 'scripted-replies' : 'real-model';
}

/** Sums the trials of `scenarios`, without and with the profile. */
export function sumTrials({ scenarios }: EvaluatedContext): ContextTotals {
  const baselineCounts = scenarios.flatMap(({ before }) => before ?? []);
  return {
    before: baselineCounts.length > 0 ? sumCounts(baselineCounts) : undefined,
    after: sumCounts(scenarios.map(({ after }) => after)),
  };
}

function sumCounts(counts: readonly TrialTotals[]): TrialTotals {
  const sumField = (field: keyof TrialTotals): number => counts.reduce((total, each) => total + each[field], 0);
  return { passed: sumField('passed'), failed: sumField('failed'), unavailable: sumField('unavailable') };
}
