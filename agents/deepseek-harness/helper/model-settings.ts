/** Reads and writes the user's settings that shape one model's requests. */
import type { ConfigEdit, EditPath, RouteFacts } from 'modelfit/package';
import { listChangedLeaves, type Mapping, mergeMappings, pickSettings } from '../../_shared/config-values.ts';
import type { Setup } from './documents.ts';
import { findDefaultModel, getProviderPath, isSameModel, type Model, NATIVE_PROVIDER } from './models.ts';

const ENTRY_KEYS = ['contextWindow', 'maxTokens', 'input', 'inputModalities', 'reasoningEfforts', 'compat'];
const PROVIDER_KEYS = [
  'cacheRetention',
  'compat',
  'defaultContextWindow',
  'defaultInput',
  'defaultMaxTokens',
  'maxTokens',
  'reasoning',
  'reasoningEffort',
  'thinking',
  'thinkingBudgets',
];
const STANDARD_EFFORTS = { low: 'low', medium: 'medium', high: 'high' };

/**
 * Returns the `ENTRY_KEYS` of `model`, the `PROVIDER_KEYS` of its block as `provider`, and for the default model the
 * selected `reasoningEffort`.
 */
export function readModelSettings(setup: Setup, model: Model): Mapping {
  const provider = pickSettings(model.provider, PROVIDER_KEYS);
  const selection = isSameModel(model, findDefaultModel(setup)) ? setup.settings?.['agent-default-model'] : {};
  return {
    ...pickSettings(model.entry, ENTRY_KEYS),
    ...pickSettings(selection, ['reasoningEffort']),
    ...(Object.keys(provider).length > 0 && { provider }),
  };
}

/** Returns the capabilities that settings.yaml states for `model`, or undefined if it states none. */
export function readCapabilities({ entry }: Model): RouteFacts['capabilities'] {
  const { contextWindow, maxTokens: maxOutputTokens, reasoningEfforts } = entry ?? {};
  const reasoning = reasoningEfforts === undefined ? undefined : Boolean(reasoningEfforts);
  const capabilities = pickSettings({ contextWindow, maxOutputTokens, reasoning });
  return Object.keys(capabilities).length > 0 ? capabilities : undefined;
}

/** Returns the edits that give `model`, whose entry is at `entryPath`, the settings that it does not have yet. */
export function createSettingEdits(
  model: Model,
  entryPath: EditPath,
  { contextWindow, maxOutputTokens: maxTokens, reasoning }: RouteFacts['capabilities'] = {},
  modelSettings: Mapping = {},
): ConfigEdit[] {
  const hasEfforts = Boolean(modelSettings.reasoningEfforts ?? model.entry?.reasoningEfforts);
  // The native provider's models always reason.
  const needsEfforts = model.providerKey !== NATIVE_PROVIDER && reasoning !== undefined && reasoning !== hasEfforts;
  const reasoningEfforts = needsEfforts ? reasoning && STANDARD_EFFORTS : undefined;
  const expected = mergeMappings([modelSettings, { contextWindow, maxTokens, reasoningEfforts }]);
  const createEdits = (parentPath: EditPath, values: Mapping, actual: unknown): ConfigEdit[] =>
    listChangedLeaves(values, actual).map(({ path, value }) => ({
      file: 'settings',
      path: [...parentPath, ...path],
      value,
    }));
  return [
    ...createEdits(entryPath, pickSettings(expected, ENTRY_KEYS), model.entry),
    ...createEdits(getProviderPath(model.providerKey), pickSettings(expected.provider, PROVIDER_KEYS), model.provider),
  ];
}
