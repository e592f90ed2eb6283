import type {
  AgentProfileSelectionV1,
  AgentRuntimeOptimizationSelectionV1,
  ExplanationV1,
  FieldComparison,
  ResolutionV1,
} from '../contract/generated/types.ts';
import { formatSection, type Row } from './output.ts';

export function describeSeal({ development, sequence }: { development: boolean; sequence: number }): string {
  return development ? 'development seal' : `release ${sequence}`;
}

export function describeResolution(resolution: ResolutionV1, nearMisses: readonly string[] = []): string {
  switch (resolution.outcome) {
    case 'refused':
      return formatSection(`refused: ${resolution.message} [${resolution.code}]`, [
        ['replacement', resolution.replacement],
        ['contact', resolution.remediationOwner],
      ]);
    case 'unqualified':
      return formatSection(`unqualified: ${resolution.reason}`, [
        ['applicable', resolution.applicable.join(', ') || 'none'],
        ['on other versions', resolution.applicableOnOtherVersions?.join(', ')],
        ...nearMisses.map((nearMiss): Row => ['near miss', nearMiss]),
        ['to qualify', resolution.qualifyCommand],
        ...getAgentProfileRows(resolution.agentProfile),
      ]);
    case 'profile':
      return formatSection(`profile: ${resolution.profileId}`, [
        ...getSelectionRows(resolution.selection),
        ...getAgentProfileRows(resolution.agentProfile),
      ]);
    case 'no-profile':
      return formatSection('no-profile', [
        ...getSelectionRows(resolution.selection),
        ...getAgentProfileRows(resolution.agentProfile),
      ]);
  }
}

export function describeExplanation({ profiles, contexts }: Omit<ExplanationV1, 'resolution'>): string {
  const sections = [
    ...profiles.map(({ id, applies, draft, fields }) =>
      formatSection(
        `${draft ? 'Draft profile' : 'Profile'} ${id} ${applies ? 'applies' : 'does not apply'}`,
        fields.map(getFieldRow),
      ),
    ),
    ...contexts.map(({ entryId, productStatus, selectionMode, eligibility, covers, fields }) =>
      formatSection(
        `Entry ${entryId} (${productStatus}, ${selectionMode}, ${eligibility}) ${covers ? 'covers' : 'does not cover'} it`,
        fields.map(getFieldRow),
      ),
    ),
  ];
  return sections.join('\n\n') || 'No profile or support entry of this package names this model.';
}

export function getSelectionRows(selection: AgentRuntimeOptimizationSelectionV1): Row[] {
  const { reason, objective, contract, receipt, safeguards, limitations, authorizedUntil } = selection;
  const validity = receipt?.validUntil ? `valid until ${receipt.validUntil}` : 'valid until retired';
  return [
    ['reason', reason],
    ['prevents', objective?.observedInvalidState.trim()],
    ['contract', contract && `${contract.id} v${contract.version}`],
    ['receipt', receipt && `${receipt.id} (${receipt.endpointKind}, ${validity})`],
    ['authorized until', authorizedUntil],
    ['safeguards', safeguards.join(', ')],
    ...(limitations ?? []).map(({ description }): Row => ['limitation', description.trim()]),
  ];
}

export function getAgentProfileRows(profile: AgentProfileSelectionV1 | undefined): Row[] {
  if (!profile?.applies) return [];
  const { id, source, selector = {}, model, settings, fallbacks } = profile;
  const formatPairs = (values: object): string[] => Object.entries(values).map(([name, value]) => `${name} ${value}`);
  return [
    ['agent profile', `${id} (${[source, ...formatPairs(selector)].join(', ')})`],
    ['model size', model.size && `${model.size.class}: ${model.size.count} parameters (${model.size.source})`],
    ['settings', formatPairs(settings).join(', ')],
    ...fallbacks.map(
      ({ name, field, requested, applied }): Row => [
        'fallback',
        `${field} ${requested} becomes ${applied ?? 'unset'} (${name})`,
      ],
    ),
  ];
}

function getFieldRow({ field, expected, actual, verdict }: FieldComparison): Row {
  if (verdict === 'match') return [`yes  ${field}`, actual];
  const hint = verdict === 'case-only' ? ' (differs only in case, and ids are compared exactly)' : '';
  return [`NO   ${field}`, `expected ${expected.join(' or ') || 'none'}, got ${actual ?? 'none'}${hint}`];
}
