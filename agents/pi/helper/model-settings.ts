/** Reads and writes the user's settings that shape one model's requests. */

import type { ConfigEdit, RouteFacts } from 'modelfit/package';
import { getValue, isMapping, listChangedLeaves, type Mapping, REDACTED } from '../../_shared/config-values.ts';
import { findModelEntry, type PiDocuments } from './documents.ts';
import { findDownloadedEntry, listCatalogModels, type Model } from './models.ts';

/** The keys that a model's entry and its override have in common, without those that can hold a secret. */
const DEFINITION_KEYS = [
  'reasoning',
  'input',
  'contextWindow',
  'maxTokens',
  'thinkingLevelMap',
  'samplingParams',
  'samplingParamsByThinkingLevel',
  'compat',
];

/**
 * Returns the settings of `model`: the `DEFINITION_KEYS` that its definitions give it, the `thinkingLevel` and
 * `thinkingBudgets` of settings.json, and `replacesCatalogModel` if an entry hides Pi's own definition.
 */
export function readModelSettings(documents: PiDocuments, model: Model): Mapping {
  const { providerKey, modelId } = model;
  const { settings, models } = documents;
  const hasEntry = findModelEntry(models?.providers?.[providerKey], modelId) !== undefined;
  const isInCatalog = listCatalogModels(documents, providerKey).some((other) => other.modelId === modelId);
  const downloadedEntry = hasEntry ? undefined : findDownloadedEntry(documents, providerKey, modelId);
  return mergeDefinitions([
    pickDefinitionKeys(downloadedEntry),
    readConfiguredDefinition(documents, model),
    {
      thinkingLevel: settings?.modelThinkingLevels?.[`${providerKey}/${modelId}`] ?? settings?.defaultThinkingLevel,
      thinkingBudgets: settings?.thinkingBudgets,
      replacesCatalogModel: (hasEntry && isInCatalog) || undefined,
    },
  ]);
}

/** Returns the capabilities that models.json states for `model`, or undefined if it states none. */
export function readCapabilities(documents: PiDocuments, model: Model): RouteFacts['capabilities'] {
  const { contextWindow, maxTokens, reasoning } = readConfiguredDefinition(documents, model);
  const capabilities = mergeDefinitions([{ contextWindow, maxOutputTokens: maxTokens, reasoning }]);
  return Object.keys(capabilities).length > 0 ? capabilities : undefined;
}

/** Returns the edits that give `model` the `capabilities` and `modelSettings` that it does not have yet. */
export function createSettingEdits(
  documents: PiDocuments,
  model: Model,
  capabilities: RouteFacts['capabilities'] = {},
  modelSettings: Mapping = {},
): ConfigEdit[] {
  const { providerKey, modelId } = model;
  const { contextWindow, maxOutputTokens: maxTokens, reasoning } = capabilities;
  const { replacesCatalogModel: _, ...expected } = mergeDefinitions([
    modelSettings,
    { contextWindow, maxTokens, reasoning },
  ]);
  const actual = readModelSettings(documents, model);
  // A profile's edit replaces the route's edit of the same key, so each value is written on its own.
  return listChangedLeaves(expected, actual).map(({ path, value }) => {
    if (path[0] === 'thinkingBudgets') return { file: 'settings', path: [...path], value };
    if (path[0] === 'thinkingLevel') {
      return { file: 'settings', path: ['modelThinkingLevels', `${providerKey}/${modelId}`], value };
    }
    return { file: 'models', path: ['providers', providerKey, 'modelOverrides', modelId, ...path], value };
  });
}

function readConfiguredDefinition({ models }: PiDocuments, { providerKey, modelId }: Model): Mapping {
  const provider = models?.providers?.[providerKey];
  const layers = [{ compat: provider?.compat }, findModelEntry(provider, modelId), provider?.modelOverrides?.[modelId]];
  return mergeDefinitions(layers.map(pickDefinitionKeys));
}

function pickDefinitionKeys(definition: object | undefined): Mapping {
  return Object.fromEntries(DEFINITION_KEYS.map((key) => [key, getValue(definition, [key])]));
}

/** Merges `layers` key by key, the last one winning. It drops undefined and redacted values, and a profile's transforms. */
function mergeDefinitions(layers: readonly Mapping[]): Mapping {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap(Object.entries)) {
    if (value === undefined || String(value).endsWith(REDACTED) || key === 'modelfitRequest') continue;
    merged.set(key, isMapping(value) ? mergeDefinitions([Object(merged.get(key)), value]) : value);
  }
  return Object.fromEntries(merged);
}
