/** Determines which model an agent runs, and where OpenClaw sends that model's requests. */

import type { EditPath } from 'modelfit/package';
import { getValue } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS, type BuiltInProvider, normalizeModelId } from './built-in-providers.ts';
import {
  type AgentConfig,
  type AgentScope,
  getDefaultsScope,
  listAgents,
  type ModelEntry,
  type ModelOverrides,
  memoize,
  normalizeId,
  type OpenClawConfig,
  type ProviderConfig,
} from './config.ts';
import type { LoadedConfig } from './loader.ts';

export interface ModelReference {
  /** In lower case. */
  readonly providerKey: string;
  readonly modelId: string;
}

/** A provider's block, combined with what OpenClaw assumes where the block is silent. */
export interface ResolvedProvider {
  /** In lower case. */
  readonly key: string;
  readonly path: readonly string[];
  readonly config: ProviderConfig | undefined;
  readonly builtIn: BuiltInProvider | undefined;
  readonly entries: readonly ModelEntry[];
  readonly baseUrl: string | undefined;
  readonly api: string | undefined;
}

export interface ResolvedModel {
  readonly provider: ResolvedProvider;
  /** Undefined if the provider's block does not list the model. */
  readonly entry: ModelEntry | undefined;
  /** The position that the entry has, or would have. */
  readonly path: EditPath;
  readonly baseUrl: string | undefined;
  readonly api: string | undefined;
}

/** The key that selects an agent's model, and the model that it selects. */
export interface ModelSelection {
  readonly path: EditPath;
  /** The agent that has the key, or `agents.defaults`. */
  readonly scope: AgentScope;
  /** The key's value, or undefined if the key is absent. */
  readonly text: string | undefined;
  readonly model: ModelReference | undefined;
}

/** One key of an agent's `models` map. */
interface OverridesEntry {
  readonly key: string;
  readonly overrides: ModelOverrides | undefined;
  readonly model: ModelReference;
}

type OverridesIndex = Readonly<Record<'byModelId' | 'byAlias', ReadonlyMap<string, OverridesEntry[]>>>;

/** OpenClaw reads `model@name` as a model and an auth profile, unless the suffix is a date or a quantization. */
export const AUTH_PROFILE_SUFFIX: RegExp = /@(?!\d{8}(?:@|$)|i?q\d\w*(?:@|$)|\d+bit(?:@|$))[^/]+$/i;

/** The provider of a model id that names none and that no single provider lists. */
const FALLBACK_PROVIDER_KEY = 'openai';

/** The aliases that these models have when `agents.defaults.models` lists them without one. */
const IMPLIED_ALIASES: ReadonlyMap<string, string> = new Map([
  ['anthropic/claude-opus-5', 'opus'],
  ['anthropic/claude-sonnet-5', 'sonnet'],
  ['openai/gpt-5.4', 'gpt'],
  ['openai/gpt-5.4-mini', 'gpt-mini'],
  ['openai/gpt-5.4-nano', 'gpt-nano'],
  ['google/gemini-3.1-pro-preview', 'gemini'],
  ['google/gemini-3-flash-preview', 'gemini-flash'],
  ['google/gemini-3.1-flash-lite', 'gemini-flash-lite'],
]);

/** Returns the agent that runs when a command names none, or `agents.defaults` if there is no such agent. */
export const getDefaultAgent: (config: OpenClawConfig) => AgentScope = memoize((config) => {
  const agents = listAgents(config);
  const findById = (id: unknown): AgentScope | undefined =>
    agents.find((agent) => normalizeId(agent.id) === normalizeId(id));
  const designated =
    config.agents?.ownership === 'explicit'
      ? findById(config.agents.defaults?.systemAgent?.agentId)
      : agents.find((agent) => agent.config?.default);
  return designated ?? (agents.length === 1 ? agents[0] : findById('main')) ?? getDefaultsScope(config);
});

/** Lists the entries of all provider blocks, in the order of the file. */
export const listModelEntries: (config: OpenClawConfig) => ModelReference[] = memoize(({ models }) =>
  Object.entries(models?.providers ?? {}).flatMap(([key, provider]) =>
    getEntries(provider).flatMap(({ id }) => (id ? [parseReference(`${key}/${id}`)] : [])),
  ),
);

const indexEntriesByModelId: (config: OpenClawConfig) => Map<string, ModelReference[]> = memoize((config) =>
  Map.groupBy(listModelEntries(config), ({ modelId }) => modelId),
);

const indexOverrides: (agent: AgentConfig) => OverridesIndex = memoize(({ models = {} }) => {
  const entries = Object.entries(models).map(([key, overrides]) => ({ key, overrides, model: parseReference(key) }));
  return {
    byModelId: Map.groupBy(entries, ({ model }) => model.modelId),
    byAlias: Map.groupBy(entries, ({ key, overrides }) => normalizeId(overrides?.alias ?? IMPLIED_ALIASES.get(key))),
  };
});

/** Maps each effective model id of a provider to the index of its first entry. */
const indexProviderEntries: (provider: ResolvedProvider) => Map<string, number> = memoize(({ key, entries }) => {
  const pairs = entries.map(({ id }, index) => [normalizeModelId(key, String(id)), index] as const);
  return new Map(pairs.reverse());
});

const getProviderCache: (loaded: LoadedConfig) => Map<string, ResolvedProvider> = memoize(() => new Map());

/** Returns the primary model of `agent`: its own, else that of `agents.defaults`, else the first model entry. */
export function getModelSelection(config: OpenClawConfig, agent: AgentScope = getDefaultAgent(config)): ModelSelection {
  const own = readPrimary(agent);
  const primary = own.text ? own : readPrimary(getDefaultsScope(config));
  return {
    ...primary,
    model: primary.text ? resolveReference(config, agent, primary.text) : listModelEntries(config)[0],
  };
}

/** Resolves `text`, which is an alias, a bare model id, `provider/alias` or `provider/model`, for `agent`. */
export function resolveReference(config: OpenClawConfig, agent: AgentScope, text: string): ModelReference {
  const name = text.trim().replace(AUTH_PROFILE_SUFFIX, '');
  const parsed = parseReference(name);
  const lookUp = (index: keyof OverridesIndex, key: string): ModelReference[] =>
    [config.agents?.defaults, agent.config]
      .flatMap((scope) => (scope && indexOverrides(scope)[index].get(key)) ?? [])
      .map(({ model }) => model);
  const findEntries = (modelId: string): ModelReference[] => indexEntriesByModelId(config).get(modelId) ?? [];
  const aliased = lookUp('byAlias', normalizeId(name)).at(-1);

  if (name.includes('/')) {
    if (findEntries(parsed.modelId).some((model) => isSameModel(model, parsed))) return parsed;
    const suffixAliased = lookUp('byAlias', normalizeId(name.slice(name.indexOf('/') + 1)));
    return aliased ?? suffixAliased.findLast((model) => model.providerKey === parsed.providerKey) ?? parsed;
  }
  const listed = [...lookUp('byModelId', name), ...findEntries(name)];
  const [providerKey, ...otherKeys] = new Set(listed.map((model) => model.providerKey));
  return aliased ?? (providerKey && otherKeys.length === 0 ? { providerKey, modelId: name } : parsed);
}

export function parseReference(text: string): ModelReference {
  const [, provider = FALLBACK_PROVIDER_KEY, modelId = ''] = /^(?:([^/]+)\/)?(.*)$/s.exec(text) ?? [];
  const providerKey = normalizeId(provider);
  return { providerKey, modelId: normalizeModelId(providerKey, modelId) };
}

export function formatReference({ providerKey, modelId }: ModelReference): string {
  return `${providerKey}/${modelId}`;
}

export function isSameModel(left: ModelReference | undefined, right: ModelReference): boolean {
  return left?.providerKey === right.providerKey && left.modelId === right.modelId;
}

/** Returns the entry for `model` in the `models` map of `scope`. */
export function findModelOverrides({ config }: AgentScope, model: ModelReference): OverridesEntry | undefined {
  // OpenClaw does not repeat the provider key before a model id that starts with it.
  const modelIds = [model.modelId, model.modelId.replace(new RegExp(`^${RegExp.escape(model.providerKey)}/`), '')];
  return modelIds
    .flatMap((modelId) => (config && indexOverrides(config).byModelId.get(modelId)) ?? [])
    .find((entry) => entry.model.providerKey === model.providerKey);
}

/** Resolves the provider with the lower-case key `providerKey`, whether or not the config has a block for it. */
export function resolveProvider(loaded: LoadedConfig, providerKey: string): ResolvedProvider {
  const cached = getProviderCache(loaded).get(providerKey);
  if (cached) return cached;
  const blocks = loaded.effective.models?.providers ?? {};
  const blockKey = Object.hasOwn(blocks, providerKey)
    ? providerKey
    : Object.keys(blocks).find((candidate) => normalizeId(candidate) === providerKey);
  const config = blockKey === undefined ? undefined : blocks[blockKey];
  const builtIn = BUILT_IN_PROVIDERS.get(providerKey);
  const baseUrl = config?.baseUrl || loaded.variables.get(builtIn?.baseUrlVariable ?? '') || builtIn?.baseUrl;
  const api = config?.api ?? builtIn?.api ?? (baseUrl && 'openai-completions');
  const path = ['models', 'providers', blockKey ?? providerKey];
  const provider = { key: providerKey, path, config, builtIn, entries: getEntries(config), baseUrl, api };
  getProviderCache(loaded).set(providerKey, provider);
  return provider;
}

export function resolveModel(loaded: LoadedConfig, { providerKey, modelId }: ModelReference): ResolvedModel {
  const provider = resolveProvider(loaded, providerKey);
  const index = indexProviderEntries(provider).get(modelId) ?? -1;
  const entry = provider.entries[index];
  // In the file, the id may be a variable reference or a short form.
  const sourceId = getValue(loaded.source, [...provider.path, 'models', index, 'id']);
  return {
    provider,
    entry,
    path: [...provider.path, 'models', { where: 'id', equals: String(sourceId ?? modelId) }],
    baseUrl: entry?.baseUrl || provider.baseUrl,
    api: entry?.api ?? provider.api,
  };
}

function getEntries(provider: ProviderConfig | undefined): ModelEntry[] {
  return Array.isArray(provider?.models) ? provider.models.map((entry) => entry ?? {}) : [];
}

/** Returns the `model` key of `scope` itself, without inheritance. */
export function readPrimary(scope: AgentScope): Omit<ModelSelection, 'model'> {
  const model = scope.config?.model;
  if (typeof model === 'string') return { scope, path: [...scope.path, 'model'], text: model.trim() || undefined };
  const text = typeof model?.primary === 'string' ? model.primary.trim() : '';
  return { scope, path: [...scope.path, 'model', 'primary'], text: text || undefined };
}
