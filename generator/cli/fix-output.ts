import { homedir } from 'node:os';
import { createInterface } from 'node:readline/promises';
import { getDefaultRoot } from '../../runtime/cli/catalog-root.ts';
import type { TrialCounts } from '../../runtime/contract/generated/types.ts';
import type { TransitionResult } from '../../runtime/lifecycle/transition.ts';
import { pluralize, quoteShellArgument } from '../../runtime/util/text.ts';
import type { ReportedFailure } from '../authoring/fix/check-route.ts';
import type { FixReport, RouteReport } from '../authoring/fix/fix.ts';
import { explainFailure } from '../qualify/failures/failure.ts';

const UNPROVEN = 'The endpoint accepts every request of the agent. That the model can complete a task is not shown.';

/** Formats each route's result, and the change to each agent's config. */
export function formatFindings({ routes, changes, updateDue }: FixReport): string {
  const notices = updateDue ? ['This modelfit has newer agent packages than the catalog: run `modelfit update`.'] : [];
  return [...routes.map(formatRoute), ...changes.map(formatChange), ...notices].join('\n');
}

/** Formats what was applied and how to undo it, or else how to apply it. */
export function formatOutcome({ root, changes, applied }: FixReport, home: string): string {
  if (changes.length === 0) return '';
  if (!applied) return 'Nothing was changed. To apply this, run the same command with --yes and without --dry-run.';
  const flags = [
    ...(home === homedir() ? [] : ['--home', home]),
    ...(root === getDefaultRoot() ? [] : ['--root', root]),
  ];
  return [
    `Applied. The profile and its receipt are in ${root}.`,
    ...changes
      .filter(({ restartNeeded }) => restartNeeded)
      .map(({ packageId }) => `Restart ${packageId}: it is running with the old settings.`),
    ...changes.map(
      ({ packageId }) =>
        `To undo: modelfit unapply ${['--package', packageId, ...flags].map(quoteShellArgument).join(' ')}`,
    ),
  ].join('\n');
}

/** The end of the input, as from Ctrl-D or Ctrl-C, counts as no. */
export async function promptToApply(): Promise<boolean> {
  using terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question('Apply? [Y/n] ').catch(() => 'no');
  return /^(y|yes|)$/i.test(answer.trim());
}

function formatRoute(route: RouteReport): string {
  const {
    agentName,
    runtimeVersion,
    providerKey,
    modelId,
    url,
    outcome,
    error,
    skipped,
    failures = [],
    scriptedBecause,
  } = route;
  const agent = [agentName, runtimeVersion].filter(Boolean).join(' ');
  const model = [providerKey, modelId].filter(Boolean).join('/');
  const problem = route.fix?.renewal ? 'needs a new receipt' : 'fails';
  const state = skipped ? `not checked: ${skipped}` : outcome === 'works' ? 'works' : problem;
  const details = [
    ...new Set(failures.map(formatFailure)),
    ...formatFix(route),
    ...(error?.message.split('\n') ?? []),
    ...(scriptedBecause ? [`Replies were scripted, because ${scriptedBecause}.`, UNPROVEN] : []),
    ...formatBugReport(route),
  ];
  const heading = `${[agent, model].filter(Boolean).join(', ')}${url ? ` at ${url}` : ''}: ${state}`;
  return [heading, ...details.map((line) => `  ${line}`)].join('\n');
}

function formatFailure({ reason, cause }: ReportedFailure): string {
  if (!cause) return reason;
  return cause.kind === 'rejected' && cause.message ? `HTTP ${cause.status}: ${cause.message}` : explainFailure(cause);
}

function formatFix({ fix, usage }: RouteReport): string[] {
  if (!fix || !usage) return [];
  const formatCounts = ({ passed, failed, unavailable }: TrialCounts): string =>
    `${passed}/${passed + failed + unavailable}`;
  const { evidence, profileId, settings, server } = fix;
  const proof = evidence
    ? `without it ${formatCounts(evidence.before)}, with it ${formatCounts(evidence.after)}`
    : `profile ${profileId}${server ? `, proven on ${server.id} ${server.version}` : ''}`;
  const requests = pluralize(usage.diagnosis.requests + (usage.qualification?.requests ?? 0), 'request');
  if (settings.length === 0)
    return [`fix: remove the profile ${profileId}    (every trial passes without it; ${requests})`];
  return [`fix: ${settings.join(', ')}    (${proof}; ${requests})`];
}

function formatBugReport({ report }: RouteReport): string[] {
  if (!report) return [];
  return [
    'No setting fixes this. The route was not changed.',
    ...(report.request === undefined
      ? []
      : ['The smallest failing request, without its text:', `  ${JSON.stringify(report.request)}`]),
    `Tried: ${report.triedSettings.join('; ') || 'nothing'}`,
  ];
}

function formatChange({ diff, decisions, notices }: TransitionResult): string {
  const overrides = decisions
    .filter(({ outcome }) => outcome === 'narrowed')
    .map(({ key, reason }) => `Your own ${key} is part of the cause: ${reason}.`);
  return [diff, ...overrides, ...notices].filter(Boolean).join('\n');
}
