import { BINDING_LEVELS, FALLBACK_LEVEL } from '../contract/bundle-paths.ts';
import { ModelfitError } from '../contract/errors.ts';
import isOptions from '../contract/generated/guards/agent-profile-options.js';
import type {
  AgentProfileBinding,
  AgentProfileOptionsV1,
  AgentProfileSelectionV1,
  AgentProfileSelector,
  AgentProfileSource,
  BundlePackageV1,
  DriverCapabilitiesV1,
  DriverFallback,
  FlatAgentProfile,
  InferenceIdentityV1,
  ModelSizeClass,
  SectionDeclaration,
  ThinkingLevel,
} from '../contract/generated/types.ts';
import { describeSchemaViolation } from '../contract/validator.ts';
import { type ExplicitChoice, findChoiceViolations, findExplicitChoice } from './agent-profile-choices.ts';
import type { CatalogRecords } from './records.ts';

/** A valid identity and its package. */
interface AgentProfileTarget {
  readonly records: CatalogRecords;
  readonly identity: InferenceIdentityV1;
  readonly package: BundlePackageV1;
}

/** Selects the Agent Profile for `target`: the operator's choice, else a binding, else the fallback, else undefined. */
export function selectAgentProfile(
  target: AgentProfileTarget,
  { choices, agent, capabilities }: AgentProfileOptionsV1,
): AgentProfileSelectionV1 | undefined {
  const { records, identity } = target;
  const binding: (LeveledBinding & Partial<Pick<ExplicitChoice, 'settings'>>) | undefined =
    findExplicitChoice(choices, agent) ?? findBindingByPrecedence(records, identity.inference);
  const record = binding && records.findAgentProfile(binding.profileId);
  if (!record) return undefined;

  const { id, ancestry, prompt, settings } = record.document;
  const support = target.package.manifest.spec.agentProfiles;
  const defaults = Object.entries(settings).map(([name, setting]) => [name, setting.default]);
  return {
    id,
    source: binding.source,
    ...(binding.selector && { selector: binding.selector }),
    digest: record.digest,
    ancestry,
    applies: support !== undefined,
    model: describeModel(identity.inference.model),
    ...(prompt && { promptDigest: prompt.digest }),
    settings: { ...Object.fromEntries(defaults), ...binding.settings },
    ...applyDriverCapabilities(record.document, support?.section, capabilities),
  };
}

/** Throws `invalid-choices` if the options fail their schema, or name an unknown profile, setting or value. */
export function assertValidOptions(
  records: CatalogRecords,
  { choices, agent, capabilities }: AgentProfileOptionsV1,
): void {
  if (!isOptions({ choices, agent, capabilities })) {
    throw new ModelfitError('invalid-choices', describeSchemaViolation('options', isOptions));
  }
  const [violation] = choices ? findChoiceViolations(records, choices) : [];
  if (violation)
    throw new ModelfitError(
      'invalid-choices',
      `agents.${violation[0].slice(0, 3).join('.')}: expected ${violation[1]}`,
    );
}

type Inference = InferenceIdentityV1['inference'];

interface LeveledBinding extends Partial<AgentProfileBinding> {
  readonly profileId: string;
  readonly source: AgentProfileSource;
}

/** Returns the model's binding at the level of highest precedence. The compiler allows only one per level. */
function findBindingByPrecedence(
  records: CatalogRecords,
  { operatorProviderId, model }: Inference,
): LeveledBinding | undefined {
  const { parameters } = model;
  const values: AgentProfileSelector = {
    artifactDigest: model.artifactDigest,
    canonicalModelId: model.id,
    canonicalModelFamilyId: model.familyId,
    // A model's name can state any size, so a size parsed from it selects no binding.
    modelSizeClass: parameters && parameters.source !== 'name' ? getSizeClass(parameters.count) : undefined,
  };
  for (const [source, field] of BINDING_LEVELS) {
    const value = values[field];
    const binding = (value ? records.findBindingIndex(source, value) : undefined)?.bindings.find(
      ({ selector }) => selector[field] === value && (selector.providerId ?? operatorProviderId) === operatorProviderId,
    );
    if (binding) return { ...binding, source };
  }
  const profileId = records.findBindingIndex(FALLBACK_LEVEL, FALLBACK_LEVEL)?.bindings[0]?.profileId;
  return profileId === undefined ? undefined : { profileId, source: FALLBACK_LEVEL };
}

function describeModel({ id, familyId, parameters }: Inference['model']): AgentProfileSelectionV1['model'] {
  const size = parameters && { class: getSizeClass(parameters.count), ...parameters };
  return { id, ...(familyId && { familyId }), ...(size && { size }) };
}

function getSizeClass(count: number): ModelSizeClass {
  if (count > 20e9) return count > 50e9 ? 'large' : 'medium';
  return count > 1e9 ? 'small' : 'tiny';
}

type AgentProfileSettings = Pick<AgentProfileSelectionV1, 'thinkingLevel' | 'section' | 'fallbacks'>;

/** In ascending order. `adaptive` is listed so that it can fall back, but no level falls back to it. */
const THINKING_LEVELS: readonly ThinkingLevel[] = [
  'off',
  'minimal',
  'low',
  'medium',
  'adaptive',
  'high',
  'xhigh',
  'max',
];

/** Returns the settings of `profile` for one package's section, with a fallback for each that `capabilities` lacks. */
function applyDriverCapabilities(
  profile: FlatAgentProfile,
  declaration: SectionDeclaration | undefined,
  capabilities: DriverCapabilitiesV1 = {},
): AgentProfileSettings {
  const section: AgentProfileSettings['section'] = {};
  const fallbacks: DriverFallback[] = [];
  let thinkingLevel: ThinkingLevel | undefined = profile.thinkingLevel;
  for (const [field, requested] of Object.entries(profile.sections[declaration?.name ?? ''] ?? {})) {
    const rule = declaration?.fields?.[field];
    if (rule?.overrides) thinkingLevel = requested as ThinkingLevel;
    else if (rule?.needs && capabilities[rule.needs] === false) {
      fallbacks.push({ name: 'no-tool-use', field, requested: requested as DriverFallback['requested'] });
    } else section[field] = requested;
  }
  const supported = capabilities.supportedThinkingLevels;
  if (thinkingLevel && supported && !supported.includes(thinkingLevel)) {
    const fallback = findThinkingFallback(thinkingLevel, supported);
    fallbacks.push({ ...fallback, field: 'thinkingLevel', requested: thinkingLevel });
    thinkingLevel = fallback.applied;
  }
  return { ...(thinkingLevel && { thinkingLevel }), section, fallbacks };
}

function findThinkingFallback(
  requested: ThinkingLevel,
  supported: readonly ThinkingLevel[],
): Pick<DriverFallback, 'name' | 'applied'> {
  const isUsable = (level: ThinkingLevel): boolean => level !== 'adaptive' && supported.includes(level);
  const lower = THINKING_LEVELS.slice(0, THINKING_LEVELS.indexOf(requested)).findLast(isUsable);
  const applied = lower ?? THINKING_LEVELS.find(isUsable);
  return applied ? { name: lower ? 'next-lower-level' : 'lowest-level', applied } : { name: 'driver-default' };
}

const SIZE_UNITS: Readonly<Record<string, number>> = { K: 1e3, M: 1e6, B: 1e9, T: 1e12 };

/** Reads a size such as `8.0B`, `494.03M` or `1.0T`, as a model server reports it. Undefined for anything else. */
export function parseParameterSize(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,4}(?:\.\d{1,6})?) ?([KMBT])$/.exec(text.trim().toUpperCase()) ?? [];
  return Math.round(Number(amount) * (SIZE_UNITS[unit] ?? 0)) || undefined;
}
