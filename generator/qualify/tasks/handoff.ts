import type { DomainRunReason, DomainRunSummary } from '../../../runtime/contract/generated/types.ts';
import { escapeControlCharacters } from '../../../runtime/util/text.ts';
import type { CheckResult, VerificationReport } from './types.ts';

const NEXT_STEPS: Partial<Record<DomainRunReason, string>> = {
  repairs_exhausted: 'Fix the failures above, or run again with a stronger model.',
  dependency_setup_not_authorized: 'Run again with --allow-dependency-setup, or ask for work that needs no dependency.',
  dependency_setup_offline: 'Run again where the package registry can be reached, without --offline.',
  agent_turn_failed: 'Check the agent and its endpoint, then run again.',
};

/** Returns a Markdown report of a run that was not accepted, from which a person or another model can continue. */
export function formatHandoff(
  summary: DomainRunSummary,
  goal: string,
  report: VerificationReport,
  abortReason?: string,
): string {
  const remedies = report.results.flatMap((result) => (result.verdict === 'oracle-error' ? [result.remedy] : []));
  const nextSteps = new Set([...summary.reasons.flatMap((reason) => NEXT_STEPS[reason] ?? []), ...remedies]);
  const sections = [
    `# Handoff: ${summary.profile.id} ${summary.status}`,
    `Assurance: ${summary.assurance} (${summary.reasons.join(', ')}). Turns: ${summary.turns}, of which repairs: ${summary.repairs}, of which rolled back: ${summary.rollbacks}.`,
    `Plan preset: ${summary.planPreset} (source: ${summary.planPresetSource}).`,
    `## Goal\n\n${formatQuoted(goal)}`,
    ...(abortReason === undefined ? [] : [`## The agent stopped\n\n${formatQuoted(abortReason)}`]),
    ...report.results.flatMap(formatCheckResult),
    ...(report.notRun.length === 0 ? [] : [`Not run: ${report.notRun.join(', ')}.`]),
    `## Next\n\n${[...nextSteps].map((step) => `- ${step}`).join('\n')}`,
  ];
  return `${sections.join('\n\n')}\n`;
}

function formatCheckResult(result: CheckResult): string[] {
  if (result.verdict === 'pass') return [];
  const heading = result.verdict === 'oracle-error' ? 'could not judge the work' : `failed (${result.kind})`;
  return [`## ${result.id} ${heading}\n\n${formatQuoted(result.message)}`];
}

/** Formats `text` as an indented code block, which has no closing delimiter that `text` could contain. */
function formatQuoted(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => `    ${escapeControlCharacters(line)}`)
    .join('\n');
}
