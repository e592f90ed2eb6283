/** Resolves a model's definition, API and URL from settings.yaml and the built-in catalog, as the harness does. */
import type { EditPath } from 'modelfit/package';
import { REDACTED } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import type { ModelEntry, ProviderBlock, Setup } from './documents.ts';

export interface Model {
  readonly providerKey: string;
  readonly modelId: string;
  readonly provider?: ProviderBlock;
  /** The model's item of `models`, else its override. */
  readonly entry?: Partial<ModelEntry>;
  readonly api?: string;
  readonly baseUrl?: string;
}

type ModelReference = Pick<Model, 'providerKey' | 'modelId'>;

/** The provider of the harness's own DeepSeek adapter. The pi-ai library serves every other one. */
export const NATIVE_PROVIDER: string = 'deepseek-official';
export const CHAT_API: string = 'openai-completions';
export const SUPPORTED_APIS: readonly string[] = [CHAT_API, 'openai-responses', 'anthropic-messages'];

/** Returns the keys of the providers that the harness has. A built-in one needs a block, unless it is the native one. */
export function listProviderKeys({ settings }: Setup): string[] {
  return [...new Set([NATIVE_PROVIDER, ...Object.keys(settings?.['llm-pi-ai']?.providers ?? {})])];
}

/** Returns the path of the block of `providerKey` in settings.yaml. */
export function getProviderPath(providerKey: string): string[] {
  return providerKey === NATIVE_PROVIDER ? ['llm-deepseek'] : ['llm-pi-ai', 'providers', providerKey];
}

/** Returns the model on which a new conversation starts. */
export function findDefaultModel(setup: Setup): Model {
  const { provider, model } = setup.settings?.['agent-default-model'] ?? {};
  return resolveModel(setup, provider ?? NATIVE_PROVIDER, model ?? 'deepseek-v4-flash');
}

/** Returns the model `modelId` of `providerKey`. An unlisted model gets what a new item of `models` would inherit. */
export function resolveModel(setup: Setup, providerKey: string, modelId: string): Model {
  const provider = findProvider(setup, providerKey);
  const entry = listEntries(provider).find(({ id }) => id === modelId) ?? provider?.modelOverrides?.[modelId];
  const model = { providerKey, modelId, provider, entry };
  if (providerKey === NATIVE_PROVIDER) {
    const baseUrl = provider?.baseURL ?? setup.environment.DEEPSEEK_BASE_URL ?? 'https://api.deepseek.com';
    return { ...model, api: CHAT_API, baseUrl: baseUrl === REDACTED ? undefined : baseUrl };
  }
  const ownEndpoint = findCatalogEndpoint(model);
  const endpoints = ownEndpoint ? [ownEndpoint] : (BUILT_IN_PROVIDERS[providerKey]?.endpoints ?? []);
  const findSharedValue = (field: 'api' | 'baseUrl'): string | undefined =>
    endpoints.every((endpoint) => endpoint[field] === endpoints[0]?.[field]) ? endpoints[0]?.[field] : undefined;
  return {
    ...model,
    api: provider?.api ?? findSharedValue('api'),
    baseUrl: provider?.baseURL ?? (findSharedValue('baseUrl') || undefined),
  };
}

/** Returns the models of `providerKey` that settings.yaml lists or overrides. */
export function listConfiguredModels(setup: Setup, providerKey: string): Model[] {
  const provider = findProvider(setup, providerKey);
  const modelIds = [...listEntries(provider).map(({ id }) => id), ...Object.keys(provider?.modelOverrides ?? {})];
  return modelIds.map((modelId) => resolveModel(setup, providerKey, modelId));
}

/**
 * Whether the provider of `model` defines its models under `models`, once all of `routes` are written. That list
 * replaces the built-in catalog, and excludes `modelOverrides`.
 */
export function usesModelList(model: Model, routes: readonly ModelReference[] = []): boolean {
  const siblings = [model, ...routes.filter(({ providerKey }) => providerKey === model.providerKey)];
  return listEntries(model.provider).length > 0 || siblings.some((sibling) => !findCatalogEndpoint(sibling));
}

/** Returns the path of the settings of `model`, once all of `routes` are written. */
export function getEntryPath(model: Model, routes?: readonly ModelReference[]): EditPath {
  const { providerKey, modelId } = model;
  const path = usesModelList(model, routes)
    ? ['models', { where: 'id', equals: modelId }]
    : ['modelOverrides', modelId];
  return [...getProviderPath(providerKey), ...path];
}

/** Returns the items of the `models` list of `provider` that have an id. */
export function listEntries(provider: ProviderBlock | undefined): readonly ModelEntry[] {
  return Array.isArray(provider?.models) ? provider.models.filter((entry) => typeof entry?.id === 'string') : [];
}

/** Whether `a` and `b` have the same provider key and model id. */
export function isSameModel(a: ModelReference, b: ModelReference): boolean {
  return a.providerKey === b.providerKey && a.modelId === b.modelId;
}

function findProvider({ settings }: Setup, providerKey: string): ProviderBlock | undefined {
  return providerKey === NATIVE_PROVIDER
    ? settings?.['llm-deepseek']
    : settings?.['llm-pi-ai']?.providers?.[providerKey];
}

function findCatalogEndpoint({ providerKey, modelId }: ModelReference): { api: string; baseUrl: string } | undefined {
  return BUILT_IN_PROVIDERS[providerKey]?.endpoints.find(({ modelIds }) => modelIds.split(/\s+/).includes(modelId));
}
