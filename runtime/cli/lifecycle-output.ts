import { Document, type Scalar, stringify } from 'yaml';
import type { AgentRuntimeStartupPlanV1, PrecedenceDecision, SkippedRoute } from '../contract/generated/types.ts';
import { describeRoles } from '../lifecycle/deployment.ts';
import type { IdentityDraft } from '../lifecycle/discovery.ts';
import type { DeploymentDraft } from '../lifecycle/identify.ts';
import type { Migration } from '../lifecycle/migrate.ts';
import { describeDriftRemedy } from '../lifecycle/observation.ts';
import { getRouteName } from '../lifecycle/plan.ts';
import type { Status } from '../lifecycle/status.ts';
import type { TransitionResult } from '../lifecycle/transition.ts';
import { escapeControlCharacters } from '../util/text.ts';
import { formatSection, type Row } from './output.ts';
import { getAgentProfileRows, getSelectionRows } from './resolver-output.ts';

export function describeTransition(result: TransitionResult): string {
  const { operation, changedFiles, restartNeeded } = result;
  return formatSection(
    `${operation}: ${changedFiles.length > 0 ? `changed ${changedFiles.join(', ')}` : 'no file changed'}`,
    [...createTransitionRows(result), ['restart', restartNeeded && 'needed: the running agent has the old settings']],
  );
}

export function describePreview(result: TransitionResult): string {
  const heading = formatSection(`${result.operation} (dry run)`, createTransitionRows(result));
  return `${heading}\n\n${result.diff || 'No file would change.'}`;
}

export function describeRestart(plan: AgentRuntimeStartupPlanV1 | null): string {
  return formatSection('restart: the agent may start', createPlanRows(plan));
}

export function describeStatus(status: Status): string {
  const { summary, plan, eligibility, transition, restartNeeded, observed, claims, decisions } = status;
  const stoppedAfter =
    summary === 'pending' && `; last completed: ${transition?.lastCompletedPhase}; run \`modelfit recover\``;
  return formatSection(summary, [
    ...createPlanRows(plan),
    ['eligibility', eligibility && [eligibility.verdict, eligibility.refusal?.message].filter(Boolean).join(': ')],
    ['requalified by', eligibility?.requalifiedBy?.id],
    ...createRouteRows(status),
    ['transition', transition && `${transition.operation} ${transition.id}, ${transition.phase}${stoppedAfter || ''}`],
    ['failure', transition?.failure?.message],
    ['restart', plan && (restartNeeded ? 'needed' : 'not needed')],
    ...decisions.map(createDecisionRow),
    ...observed.map(
      ({ observer, subject, verdict, detail }): Row => ['observed', `${verdict}: ${observer} ${subject} (${detail})`],
    ),
    ...claims.map((claim): Row => ['claimed only', claim]),
    ['remedy', summary === 'drifted' && describeDriftRemedy(observed)],
  ]);
}

/** Formats one YAML document for each of `drafts`, with the routes that it omits as comments. */
export function describeDeployments(drafts: readonly DeploymentDraft[]): string {
  const documents = drafts.map(({ packageId, deployment, skippedRoutes, error }) => {
    const omissions = [
      ...skippedRoutes.map((route) => `left out: ${describeSkippedRoute(route)}`),
      ...(error ? [error.message] : []),
    ];
    const comments = (deployment ? omissions : [`${packageId} has no route that can be identified`, ...omissions]).map(
      (text) => `# ${escapeControlCharacters(text)}\n`,
    );
    return `${comments.join('')}${deployment ? stringify(deployment, { lineWidth: 0, aliasDuplicateObjects: false }) : ''}`;
  });
  return documents.join('---\n').trimEnd();
}

export function describeDraft({ identity, unknown }: IdentityDraft): string {
  const document = new Document(identity);
  document.commentBefore =
    ' Behind a gateway, move this URL to inference.inSandbox.baseUrl, and give the upstream as the endpoint.';
  for (const { field, hint } of unknown)
    (document.getIn(field.split('.'), true) as Scalar).comment = ` unknown: ${hint}`;
  return document.toString({ lineWidth: 0 }).trimEnd();
}

export function describeMigration({ movedKeys, notes }: Migration): string {
  const heading = movedKeys.length > 0 ? 'Migrated. Now run apply with --choices.' : 'Nothing to migrate.';
  return formatSection(heading, [
    ...movedKeys.map((key): Row => ['moved', key]),
    ...notes.map((note): Row => ['note', note]),
  ]);
}

function createPlanRows(plan: AgentRuntimeStartupPlanV1 | null): Row[] {
  if (!plan) return [];
  const { identity, optimization, skippedProfiles, evidenceOnly, agentProfile } = plan;
  const { operatorProviderId, model, api, serving } = identity.inference;
  const selected = optimization?.profile?.id ?? 'none: qualified without model-specific behaviour';
  return [
    ['runtime', `${identity.agentRuntime.packageId} ${identity.agentRuntime.runtimeVersion}`],
    ['route', `${model.id} from ${operatorProviderId}, ${api}`],
    ['serving', serving?.presetId],
    [
      'optimization',
      optimization ? `${selected}${evidenceOnly ? ' (evidence only)' : ''}` : 'no qualified optimization was selected',
    ],
    ['running without', skippedProfiles.length > 0 && `${skippedProfiles.join(', ')} (--allow-unqualified)`],
    ...(optimization ? getSelectionRows(optimization) : []),
    ...getAgentProfileRows(agentProfile),
  ];
}

function createTransitionRows(result: TransitionResult): Row[] {
  return [
    ...createPlanRows(result.plan),
    ...createRouteRows(result),
    ...result.decisions.map(createDecisionRow),
    ...result.notices.map((notice): Row => ['notice', notice]),
  ];
}

/** `createPlanRows` describes the first route in full, so a single route needs no row here. */
function createRouteRows({ packageId, routes, skippedRoutes }: Status | TransitionResult): Row[] {
  const plannedRows = routes.map((route): Row => {
    const { optimization, skippedProfiles, identity } = route.plan;
    const details = [
      optimization?.profile ? `profile ${optimization.profile.id}` : 'no profile',
      optimization?.safeguards.length && `safeguard ${optimization.safeguards.join(', ')}`,
      skippedProfiles.length > 0 && `without the unqualified ${skippedProfiles.join(', ')}`,
      'eligibility' in route && route.eligibility.refusal && `ineligible: ${route.eligibility.refusal.message}`,
    ];
    return [
      'model',
      `${getRouteName(identity)} (${describeRoles(route.roles)}): ${details.filter(Boolean).join('; ')}`,
    ];
  });
  return [
    ['runtime', routes.length === 0 && packageId],
    ...(routes.length > 1 ? plannedRows : []),
    ...skippedRoutes.map((route): Row => ['left alone', describeSkippedRoute(route)]),
  ];
}

function describeSkippedRoute({ providerKey = '?', modelId = '?', roles, reason }: SkippedRoute): string {
  return `${providerKey}/${modelId} (${describeRoles(roles)}): ${reason}`;
}

function createDecisionRow({ file, key, outcome, reason }: PrecedenceDecision): Row {
  return [outcome, `${key} in ${file}: ${reason}`];
}
