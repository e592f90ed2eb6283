/** Computes Pi's model list from its built-in catalog, its downloaded catalogs and models.json, as Pi does. */
import { matchesGlob } from 'node:path/posix';
import { BUILT_IN_PROVIDERS, CATALOG_GENERATED_AT } from './built-in-providers.ts';
import { isChatModel, listModelEntries, type ModelEntry, type PiDocuments } from './documents.ts';

export interface Model {
  readonly providerKey: string;
  readonly modelId: string;
  readonly api?: string;
  readonly baseUrl?: string;
}

export type Environment = Readonly<Record<string, string>>;

const THINKING_SUFFIX = /:(?:off|minimal|low|medium|high|xhigh|max)$/;
const DATE_SUFFIX = /-\d{8}$/;

/** Core calls a helper once for each route, with the same documents. */
const modelListCache = new WeakMap<PiDocuments, Map<string, Model[]>>();

/** Returns the keys of the built-in providers and of those in models.json, in Pi's order. */
export function listProviderKeys({ models }: PiDocuments): string[] {
  return [...new Set([...Object.keys(BUILT_IN_PROVIDERS), ...Object.keys(models?.providers ?? {})])];
}

/** Returns the variables from which the built-in provider `providerKey` reads its key, in order of precedence. */
export function listKeyVariables(providerKey: string): readonly string[] {
  return BUILT_IN_PROVIDERS[providerKey]?.keyVariables ?? [];
}

/** Returns the chat models that `providerKey` has before models.json is applied. */
export function listCatalogModels(documents: PiDocuments, providerKey: string): Model[] {
  const endpoints = BUILT_IN_PROVIDERS[providerKey]?.endpoints;
  if (!endpoints) return [];
  const builtInModels = endpoints.flatMap(({ api, baseUrl, modelIds }) =>
    (modelIds.match(/\S+/g) ?? []).map((modelId) => ({ providerKey, modelId, api, baseUrl })),
  );
  const downloadedModels = listDownloadedEntries(documents, providerKey).map(({ id, api, baseUrl }) => ({
    providerKey,
    modelId: id,
    api,
    baseUrl,
  }));
  return keepLastDefinitions([...builtInModels, ...downloadedModels]);
}

/** Returns the definition of `modelId` in the catalog that Pi has downloaded for `providerKey`. */
export function findDownloadedEntry(
  documents: PiDocuments,
  providerKey: string,
  modelId: string,
): ModelEntry | undefined {
  return listDownloadedEntries(documents, providerKey).findLast(({ id }) => id === modelId);
}

function listDownloadedEntries({ catalogs }: PiDocuments, providerKey: string): ModelEntry[] {
  const catalog = catalogs?.[providerKey];
  const isNewer = (catalog?.lastModified ?? 0) > Date.parse(CATALOG_GENERATED_AT);
  return isNewer ? listModelEntries(catalog).filter(isChatModel) : [];
}

/** Returns the chat models of `providerKey`, each with its effective API and URL. */
export function listModels(documents: PiDocuments, providerKey: string): readonly Model[] {
  return modelListCache
    .getOrInsert(documents, new Map())
    .getOrInsertComputed(providerKey, () => composeModels(documents, providerKey));
}

function composeModels(documents: PiDocuments, providerKey: string): Model[] {
  const provider = documents.models?.providers?.[providerKey];
  // The provider's baseUrl applies to catalog models. Its api does not.
  const catalogModels = listCatalogModels(documents, providerKey).map((model) => ({
    ...model,
    baseUrl: provider?.baseUrl ?? model.baseUrl,
  }));
  const definedModels: Model[] = [];
  for (const entry of listModelEntries(provider).filter(isChatModel)) {
    const api = entry.api ?? provider?.api;
    const defaults = findDefaults(catalogModels.length > 0 ? catalogModels : definedModels, entry.id, api);
    const baseUrl = entry.baseUrl ?? provider?.baseUrl ?? defaults?.baseUrl;
    definedModels.push({ providerKey, modelId: entry.id, api: api ?? defaults?.api, baseUrl });
  }
  return keepLastDefinitions([...catalogModels, ...definedModels]);
}

/**
 * Returns the model `modelId` of `providerKey`. An unlisted model gets the API that a new entry would inherit, and the
 * URL that it would inherit with `entryApi`.
 */
export function resolveModel(
  documents: PiDocuments,
  providerKey: string,
  modelId: string,
  entryApi?: string,
): Model & { isListed: boolean } {
  const models = listModels(documents, providerKey);
  const listed = models.find((model) => model.modelId === modelId);
  if (listed) return { ...listed, isListed: true };
  const provider = documents.models?.providers?.[providerKey];
  const api = provider?.api ?? findDefaults(models, modelId, undefined)?.api;
  const baseUrl = provider?.baseUrl ?? findDefaults(models, modelId, entryApi ?? api)?.baseUrl;
  return { providerKey, modelId, api, baseUrl, isListed: false };
}

/** Returns the model of a new conversation: the default, unless `enabledModels` matches only other models. */
export function findStartupModel(documents: PiDocuments, environment: Environment): Model | undefined {
  const { defaultProvider, defaultModel } = documents.settings ?? {};
  const configured =
    defaultProvider && defaultModel ? resolveModel(documents, defaultProvider, defaultModel) : undefined;
  const enabledModels = listEnabledModels(documents, environment, configured);
  return enabledModels.some((model) => isSameModel(model, configured)) ? configured : (enabledModels[0] ?? configured);
}

/** Returns the models that `enabledModels` matches among those that have a key. `selected` is assumed to have one. */
export function listEnabledModels(documents: PiDocuments, environment: Environment, selected?: Model): Model[] {
  const patterns = documents.settings?.enabledModels;
  if (!Array.isArray(patterns) || patterns.length === 0) return [];
  const hasKey = (providerKey: string): boolean =>
    providerKey === selected?.providerKey ||
    Boolean(documents.auth?.[providerKey] ?? documents.models?.providers?.[providerKey]?.apiKey) ||
    listKeyVariables(providerKey).some((name) => environment[name]);
  const models = listProviderKeys(documents)
    .filter(hasKey)
    .flatMap((providerKey) => listModels(documents, providerKey));
  if (selected && !models.some((model) => isSameModel(model, selected))) models.push(selected);
  return patterns.flatMap((pattern) => matchModels(String(pattern).trim().toLowerCase(), models));
}

/** Whether `a` and `b` have the same provider key and model id. */
export function isSameModel(a: Model, b: Model | undefined): boolean {
  return a.providerKey === b?.providerKey && a.modelId === b.modelId;
}

/** Matches a lower-case `enabledModels` pattern as an exact name, else as a glob, else as a substring of one id. */
function matchModels(pattern: string, models: readonly Model[]): Model[] {
  const filterByName = (predicate: (name: string) => boolean): Model[] =>
    models.filter(({ providerKey, modelId }) =>
      [`${providerKey}/${modelId}`, modelId].some((name) => predicate(name.toLowerCase())),
    );
  const exactMatches = filterByName((name) => name === pattern);
  const prefixedMatch = exactMatches.find(({ modelId }) => modelId.toLowerCase() !== pattern);
  if (exactMatches.length > 0) return prefixedMatch ? [prefixedMatch] : exactMatches;
  if (THINKING_SUFFIX.test(pattern)) return matchModels(pattern.replace(THINKING_SUFFIX, ''), models);
  if (/[*?[]/.test(pattern)) return filterByName((name) => matchesGlob(name, pattern));

  const partialMatches = models.filter(({ providerKey, modelId }) => {
    const prefix = `${providerKey.toLowerCase()}/`;
    return modelId.toLowerCase().includes(pattern.startsWith(prefix) ? pattern.slice(prefix.length) : pattern);
  });
  // Pi prefers an undated id, and then the id that sorts last.
  const undatedMatches = partialMatches.filter(({ modelId }) => !DATE_SUFFIX.test(modelId));
  return (undatedMatches.length > 0 ? undatedMatches : partialMatches)
    .toSorted((a, b) => b.modelId.localeCompare(a.modelId))
    .slice(0, 1);
}

/** Returns the model from which an entry inherits a missing API or URL. */
function findDefaults(models: readonly Model[], modelId: string, api: string | undefined): Model | undefined {
  return (
    models.find((model) => model.modelId === modelId) ??
    models.find((model) => api !== undefined && model.api === api) ??
    models.find((model) => model.api === 'openai-completions') ??
    models[0]
  );
}

function keepLastDefinitions(models: readonly Model[]): Model[] {
  return [...new Map(models.map((model) => [model.modelId, model])).values()];
}
