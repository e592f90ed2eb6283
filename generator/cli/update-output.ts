import { pluralize, quoteShellArgument } from '../../runtime/util/text.ts';
import type { UpdateReport } from '../authoring/update/update.ts';
import { formatQualifications } from './qualify-output.ts';

/** Formats what `update` did or would do, and the command to run next. */
export function formatUpdateReport(report: UpdateReport): string {
  return listLines(report).join('\n');
}

function listLines({ outcome, changes, conflicts, staleReceipts, renewals }: UpdateReport): string[] {
  const fileCount = pluralize(changes.length, 'file');
  const staleLines = staleReceipts.map((id) => `stale with the new packages: ${id}`);
  switch (outcome) {
    case 'current':
      return ['There is nothing to update.'];
    case 'planned':
      return [...changes.map(({ action, file }) => `${action} ${file}`), ...staleLines, `Would update ${fileCount}.`];
    case 'conflicted': {
      const files = conflicts.map(({ file }) => quoteShellArgument(file)).join(' ');
      return [
        ...conflicts.map(({ file, reason }) => `conflict: ${file}: ${reason}`),
        'Nothing was changed.',
        `To keep your version, after any merge by hand: \`modelfit update --keep ${files}\``,
        `To take the release's: \`modelfit update --overwrite ${files}\``,
      ];
    }
    case 'unrenewed':
      return [
        `${formatQualifications(renewals.filter(({ ok }) => !ok))}\n`,
        ...staleLines,
        'Nothing was changed. To update now and renew or retire those later: `modelfit update --no-renew`',
      ];
    case 'updated':
      return [
        ...renewals.flatMap(({ repointed = [] }) => repointed).map((id) => `renewed ${id}`),
        ...staleLines,
        `Updated ${fileCount}. Next: \`modelfit ${staleReceipts.length > 0 ? 'qualify --stale' : 'build'}\``,
      ];
  }
}
