import { formatSection } from '../../runtime/cli/output.ts';
import { pluralize } from '../../runtime/util/text.ts';
import type { RerunOutcome } from '../authoring/upgrade/rerun.ts';
import type { ContextsReport, UpgradeReport } from '../authoring/upgrade/upgrade.ts';

const OUTCOME_LABELS: Readonly<Record<RerunOutcome, string>> = {
  'still-needed': 'still needed',
  'no-longer-needed': 'no longer needed',
  works: 'works without a profile',
  broken: 'broken',
  inconclusive: 'inconclusive',
  'not-rerun': 'not rerun',
};

/** Formats the result of each rerun, and the files that the upgrade writes. */
export function formatUpgradeFindings({ contexts, sourceFiles }: UpgradeReport): string {
  const files = sourceFiles.map((file) => `  ${file}`);
  // One missing server leaves many entries not rerun, for the same cause.
  const groups = Map.groupBy(contexts, (report) => (report.command ? `${report.command}\n${report.reason}` : report));
  return [...groups.values().map(formatContexts), ...(files.length > 0 ? ['Files', ...files] : [])].join('\n');
}

/** Formats what was written, or else how to write it. */
export function formatUpgradeOutcome({ packageId, runtimeVersion, sourceFiles, applied }: UpgradeReport): string {
  if (sourceFiles.length === 0) return `${packageId} ${runtimeVersion} is pinned, and there is nothing new to write.`;
  if (!applied) return 'Nothing was changed. To write this, run the same command with --yes.';
  return `Wrote ${pluralize(sourceFiles.length, 'file')} for ${packageId} ${runtimeVersion}, and built the catalog.`;
}

/** Formats one or more `reports` that differ only in their subjects and models. */
function formatContexts(reports: readonly ContextsReport[]): string {
  const report = reports[0] as ContextsReport;
  const { outcome, serverId, endpointKind, proposal } = report;
  const subjectIds = [...new Set(reports.map(({ profileId, entryId }) => profileId ?? entryId))];
  const modelIds = [...new Set(reports.flatMap((each) => each.modelIds))];
  return formatSection(`${subjectIds.join(', ')}: ${OUTCOME_LABELS[outcome]}`, [
    ['contexts', `${modelIds.join(', ')} (${serverId ?? endpointKind})`],
    ['cause', report.reason],
    ['hint', report.lockfile && `if a dependency is the cause, pin another version of it in ${report.lockfile}`],
    ['proposal', proposal && (proposal.settings?.join(', ') ?? `none: ${proposal.reason}`)],
    ['successor', report.successorProfileId],
    ['new entry', report.successorEntryId],
    ['to rerun', report.command],
  ]);
}
