import type { AgentProfileChoice, AgentProfileChoicesV1, ChosenSettings } from '../contract/generated/types.ts';
import type { CatalogRecords } from './records.ts';

/** An Agent Profile that the operator named, with its settings. */
export interface ExplicitChoice {
  readonly profileId: string;
  readonly source: 'agent-explicit' | 'defaults-explicit';
  readonly settings: ChosenSettings;
}

/** The path of an invalid choice, and what was expected there. It omits the actual value, which may be a secret. */
type ChoiceViolation = readonly [path: readonly (string | number)[], expected: string];

/** Returns the choice for `agent`, if any. The default settings apply only together with the default profile. */
export function findExplicitChoice(
  choices: AgentProfileChoicesV1 | undefined,
  agent: string | undefined,
): ExplicitChoice | undefined {
  const { defaults, list } = choices?.agents ?? {};
  const agentChoice = list?.find(({ id }) => id === agent);
  const profileId = getExplicitProfileId(agentChoice) ?? getExplicitProfileId(defaults);
  if (profileId === undefined) return undefined;
  const settings = {
    ...(profileId === getExplicitProfileId(defaults) && defaults?.settings),
    ...agentChoice?.settings,
  };
  return {
    profileId,
    source: getExplicitProfileId(agentChoice) ? 'agent-explicit' : 'defaults-explicit',
    settings,
  };
}

/** Checks the defaults and every agent's choice against `records`, so that an error is reported for any agent. */
export function findChoiceViolations(records: CatalogRecords, { agents }: AgentProfileChoicesV1): ChoiceViolation[] {
  const { defaults = {}, list = [] } = agents;
  const violations: ChoiceViolation[] = [];
  const checkScope = (scope: AgentProfileChoice, ...path: ChoiceViolation[0]): void => {
    const addViolation = (expected: string, ...rest: string[]): unknown =>
      violations.push([[...path, ...rest], expected]);
    // An agent that sets "auto" does not inherit the default profile, so its settings belong to no profile.
    const id = getExplicitProfileId(scope.agentProfileId === undefined ? defaults : scope);
    const declared = id === undefined ? undefined : records.findAgentProfile(id)?.document.settings;
    if (getExplicitProfileId(scope) !== undefined && !declared)
      addViolation('auto or a known profile', 'agentProfileId');
    for (const [name, value] of Object.entries(scope.settings ?? {})) {
      const allowed = declared?.[name]?.allowedValues;
      if (id === undefined) addViolation('an explicit agentProfileId beside it', 'settings', name);
      else if (declared && !allowed?.includes(value)) {
        addViolation(allowed?.join(' or ') ?? `a setting of ${id}`, 'settings', name);
      }
    }
  };
  checkScope(defaults, 'defaults');
  const seen = new Set<string>();
  list.forEach((item, index) => {
    if (seen.has(item.id)) violations.push([['list', index, 'id'], 'each agent once']);
    seen.add(item.id);
    checkScope(item, 'list', index);
  });
  return violations;
}

function getExplicitProfileId(scope: AgentProfileChoice | undefined): string | undefined {
  return scope?.agentProfileId === 'auto' ? undefined : scope?.agentProfileId;
}
