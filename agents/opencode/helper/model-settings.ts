/** Reads and writes the user's settings that shape one model's requests. */
import type { ConfigEdit, RouteFacts } from 'modelfit/package';
import { listChangedLeaves, type Mapping, mergeMappings, pickSettings } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import type { ModelEntry, Setup } from './config.ts';
import { findDefaultClient, type Model } from './models.ts';

const ENTRY_KEYS = [
  'family',
  'release_date',
  'attachment',
  'reasoning',
  'reasoning_options',
  'temperature',
  'tool_call',
  'interleaved',
  'limit',
  'modalities',
  'options',
  'variants',
];
const PROVIDER_OPTION_KEYS = ['includeUsage', 'setCacheKey'];

/**
 * Returns the `ENTRY_KEYS` of the entry of `model`, the `PROVIDER_OPTION_KEYS` of its provider, and `npm` if its client
 * library is not the default one for its API.
 */
export function readModelSettings({ config }: Setup, { providerKey, entry, npm, api }: Model): Mapping {
  return {
    ...pickSettings(entry, ENTRY_KEYS),
    ...pickSettings(config.provider?.[providerKey]?.options, PROVIDER_OPTION_KEYS),
    ...(npm !== findDefaultClient(api) && { npm }),
  };
}

/** Returns the capabilities that `entry` states, or undefined if it states none. A limit of 0 is unknown. */
export function readCapabilities({ limit, reasoning }: ModelEntry = {}): RouteFacts['capabilities'] {
  const capabilities = pickSettings({
    contextWindow: limit?.context || undefined,
    maxOutputTokens: limit?.output || undefined,
    reasoning,
  });
  return Object.keys(capabilities).length > 0 ? capabilities : undefined;
}

/** Returns the edits that give `model` the `capabilities` and `modelSettings` that it does not have yet, except `npm`. */
export function createSettingEdits(
  setup: Setup,
  model: Model,
  { contextWindow: context, maxOutputTokens: output, reasoning }: RouteFacts['capabilities'] = {},
  modelSettings: Mapping = {},
): ConfigEdit[] {
  const { limit, ...others } = mergeMappings([modelSettings, { reasoning, limit: { context, output } }]);
  const expected = pickSettings(others, [...ENTRY_KEYS, ...PROVIDER_OPTION_KEYS]);
  const edits = listChangedLeaves(expected, readModelSettings(setup, model)).map(({ path, value }) => {
    const parentPath = PROVIDER_OPTION_KEYS.includes(String(path[0])) ? ['options'] : ['models', model.modelKey];
    return { file: 'config', path: ['provider', model.providerKey, ...parentPath, ...path], value };
  });
  return [...edits, ...(createLimitEdits(model, Object(limit)) ?? [])];
}

/**
 * Returns the edits that give `model` the values in `limit`. opencode requires `context` and `output` together in each
 * file, and takes 0 as unknown. Returns undefined if that 0 would hide the value of a built-in provider's catalog.
 */
export function createLimitEdits({ providerKey, modelKey, entry }: Model, limit: Mapping): ConfigEdit[] | undefined {
  const changes = listChangedLeaves(limit, entry?.limit);
  if (changes.length === 0) return [];
  const unchangedKeys = (['context', 'output'] as const).filter((key) => !changes.some(({ path }) => path[0] === key));
  if (unchangedKeys.length > 0 && !entry?.limit && providerKey in BUILT_IN_PROVIDERS) return undefined;
  const limitPath = ['provider', providerKey, 'models', modelKey, 'limit'];
  return [
    ...changes.map(({ path, value }) => ({ file: 'config', path: [...limitPath, ...path], value })),
    ...unchangedKeys.map((key) => ({
      file: 'config',
      path: [...limitPath, key],
      value: entry?.limit?.[key] ?? 0,
      default: true,
    })),
  ];
}
