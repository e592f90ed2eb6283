import { isDeepStrictEqual } from 'node:util';
import type { AgentRuntimeOperationResultV1, ConfigEdit, EditPath, RouteInput } from 'modelfit/package';
import { isMapping, isSameUrl, type Mapping } from '../../_shared/config-values.ts';
import { QUALIFICATION_MARKER } from './built-in-providers.ts';
import { type HermesConfig, isUnresolved, type NamedProvider, normalizeName, toList, toMapping } from './config.ts';
import {
  type Endpoint,
  getPoolName,
  INLINE_PROVIDER,
  listPooledKeys,
  resolveEndpoint,
  resolveNamedEndpoint,
  toProviderKey,
} from './endpoints.ts';
import { API_MODE_BY_API, getApi, identifyRoute, resolveMainEndpoint } from './identify.ts';

/** Spread into the `model` block's new values, it removes the block's own endpoint. */
const NO_INLINE_ENDPOINT: Mapping = {
  base_url: undefined,
  api_base: undefined,
  api_mode: undefined,
  api_key: undefined,
  api: undefined,
};

const OTHER_PROVIDER_KEY = 'choose another inSandbox.providerKey';

export interface Route extends RouteInput {
  readonly providerKey: string;
  readonly modelId: string;
  readonly api: string;
  readonly baseUrl: string;
}

type Proposal = Pick<AgentRuntimeOperationResultV1, 'edits' | 'refusal'>;

/**
 * Returns the edits that make `config` select `route`, or a refusal. It prefers the selected provider, then one that
 * the config names, then a built-in one, and creates a provider only if none of those matches.
 */
export function proposeEdits(config: HermesConfig, route: Route): Proposal {
  const { providerKey, modelId, api } = route;
  const current = resolveMainEndpoint(config, { ...config.modelBlock, default: modelId });
  if (current && matchesRoute(current, route)) {
    return { edits: identifyRoute(config).modelId === modelId ? [] : editModelBlock(config, { default: modelId }) };
  }
  const apiMode = API_MODE_BY_API.get(api);
  const namedProvider = findProvider(config, providerKey);
  const builtInEdits = namedProvider ? undefined : selectBuiltInProvider(config, route, apiMode);
  if (builtInEdits) return { edits: builtInEdits };

  if (!apiMode) return refuse(`expected one of the APIs ${[...API_MODE_BY_API.keys()].join(', ')}, got ${api}`);
  const refusal = current && isSameProvider(current.providerKey, providerKey) && describeUnknownEndpoint(current);
  if (refusal) return refuse(refusal);
  return providerKey === INLINE_PROVIDER && !namedProvider
    ? proposeInlineProvider(config, route, apiMode)
    : proposeNamedProvider(config, route, apiMode, namedProvider);
}

/** Returns the edits that declare the provider of `route`, and make the route a fallback if its `roles` say so. */
export function proposeSecondaryEdits(config: HermesConfig, route: Route): Proposal {
  const { providerKey, modelId, api, baseUrl, roles = [] } = route;
  const apiMode = API_MODE_BY_API.get(api);
  if (!apiMode) return refuse(`expected one of the APIs ${[...API_MODE_BY_API.keys()].join(', ')}, got ${api}`);
  if (providerKey === INLINE_PROVIDER)
    return refuse(`only the default model can use the provider "custom": ${OTHER_PROVIDER_KEY}`);
  const provider = findProvider(config, providerKey);
  const { key = providerKey, name = key, path = ['providers', key], entry = {} } = provider ?? {};
  const refusal = validateNamedProvider(config, { path, entry, key, name, baseUrl }, route);
  if (refusal) return refuse(refusal);

  const builtIn = provider ? undefined : resolveEndpoint(config, { provider: providerKey, default: modelId });
  const isBuiltIn = builtIn?.isBuiltIn && matchesRoute(builtIn, route);
  const current = provider && resolveNamedEndpoint(config, provider);
  const item = toMapping(toList(config.root.fallback_providers).find((other) => toMapping(other).model === modelId));
  const itemPath: EditPath = ['fallback_providers', { where: 'model', equals: modelId }];
  const selection = { provider: isBuiltIn ? providerKey : getPoolName(key), base_url: undefined, api_key: undefined };
  return {
    edits: [
      ...(isBuiltIn ? [] : editProviderEntry(entry, getEntryPath({ path, entry, key }), current, route, apiMode)),
      ...(roles.includes('fallback') ? editMapping(item, itemPath, selection) : []),
    ],
  };
}

/** Returns the entry of `providers` or `custom_providers` that an identity calls `providerKey`. */
export function findProvider({ namedProviders }: HermesConfig, providerKey: string): NamedProvider | undefined {
  return namedProviders.find(({ key }) => isSameProvider(toProviderKey(key), providerKey));
}

/** Returns the path with which an edit addresses the entry of a named provider. */
export function getEntryPath({ path, entry, key }: Pick<NamedProvider, 'path' | 'entry' | 'key'>): EditPath {
  if (path[0] === 'providers') return ['providers', key];
  return ['custom_providers', { where: 'name', equals: String(entry.name) }];
}

/** A new provider must not replace a selected one whose endpoint cannot be compared with the route's. */
function describeUnknownEndpoint(endpoint: Endpoint): string | undefined {
  const { providerKey, apiMode, baseUrl, urlVariable } = endpoint;
  if (!getApi(endpoint))
    return `unsupported API: Hermes calls "${providerKey}" through ${apiMode}. To replace it, ${OTHER_PROVIDER_KEY}`;
  if (baseUrl && !(urlVariable && isUnresolved(baseUrl))) return undefined;
  return `the URL of "${providerKey}" is unknown. Set ${urlVariable} to a literal URL, or ${OTHER_PROVIDER_KEY}`;
}

/** Whether `endpoint` has the provider, URL, API and key variable of `route`. */
function matchesRoute(endpoint: Endpoint, { providerKey, baseUrl, api, apiKeyEnv }: Route): boolean {
  return (
    isSameProvider(endpoint.providerKey, providerKey) &&
    isSameUrl(endpoint.baseUrl, baseUrl) &&
    getApi(endpoint) === api &&
    (!apiKeyEnv || isDeepStrictEqual(endpoint.keys[0], { variable: apiKeyEnv }))
  );
}

/** Returns the edits that select a built-in provider, or undefined if none matches `route` at its own URL. */
function selectBuiltInProvider(
  config: HermesConfig,
  route: Route,
  apiMode: string | undefined,
): ConfigEdit[] | undefined {
  const selection = { provider: route.providerKey.toLowerCase(), default: route.modelId };
  const block = [selection, { ...selection, api_mode: apiMode }].find((candidate) => {
    const endpoint = resolveEndpoint(config, candidate);
    const hasDriverKey = config.findDotenvFile(QUALIFICATION_MARKER) !== undefined;
    return endpoint?.isBuiltIn && matchesRoute(endpoint, hasDriverKey ? { ...route, apiKeyEnv: undefined } : route);
  });
  if (!block) return undefined;
  return [
    ...editModelBlock(config, { ...NO_INLINE_ENDPOINT, ...block }),
    // Hermes would use a root-level URL in place of the removed one.
    ...editMapping(config.root, [], { base_url: undefined, api_base: undefined }),
  ];
}

function proposeInlineProvider(config: HermesConfig, route: Route, apiMode: string): Proposal {
  const { modelId, baseUrl, apiKeyEnv } = route;
  const values = {
    provider: INLINE_PROVIDER,
    default: modelId,
    ...(!isSameUrl(config.getText(config.modelBlock, 'base_url'), baseUrl) && { base_url: baseUrl }),
    api_mode: apiMode,
    ...(apiKeyEnv && { api_key: `\${${apiKeyEnv}}`, api: undefined }),
  };
  const endpoint = resolveEndpoint(config, { ...config.modelBlock, ...values });
  if (!isSameUrl(endpoint?.baseUrl, baseUrl)) {
    return refuse(
      `${endpoint?.urlVariable} takes precedence over model.base_url for the provider "custom". Remove it from .env and the environment, or ${OTHER_PROVIDER_KEY}`,
    );
  }
  if (endpoint?.apiMode !== apiMode) {
    return refuse(`Hermes ignores ${route.api} for the provider "custom" at this URL: ${OTHER_PROVIDER_KEY}`);
  }
  if (!matchesRoute(endpoint, route)) {
    return refuse(
      `for the provider "custom" at this URL, Hermes would send another key than ${apiKeyEnv}: ${OTHER_PROVIDER_KEY}`,
    );
  }
  return { edits: editModelBlock(config, values) };
}

/** Edits `provider`, or creates it under `providers` if it is undefined. */
function proposeNamedProvider(config: HermesConfig, route: Route, apiMode: string, provider?: NamedProvider): Proposal {
  const { providerKey, modelId, baseUrl } = route;
  const { key = providerKey, name = key, path = ['providers', key] } = provider ?? {};
  const entry = provider?.entry ?? toMapping(toMapping(config.root.providers)[key]);
  const refusal = validateNamedProvider(config, { path, entry, key, name, baseUrl }, route);
  if (refusal) return refuse(refusal);

  const current = provider && resolveNamedEndpoint(config, provider);
  const isSelected = provider && resolveMainEndpoint(config)?.namedProvider === provider;
  // The prefix of a pool name keeps Hermes from resolving the name to a built-in provider.
  const selection = isSelected ? {} : { provider: getPoolName(key) };
  const keepsEndpoint = isSelected && isSameUrl(current?.baseUrl, baseUrl);
  return {
    edits: [
      ...editModelBlock(config, { ...selection, default: modelId, ...(!keepsEndpoint && NO_INLINE_ENDPOINT) }),
      ...editProviderEntry(entry, getEntryPath({ path, entry, key }), current, route, apiMode),
    ],
  };
}

/** Returns why Hermes would not use `provider` with the key of `route`, or undefined. */
function validateNamedProvider(
  config: HermesConfig,
  provider: NamedProvider,
  { apiKeyEnv }: Route,
): string | undefined {
  if (/^(?:false|0|no|off)$/i.test(String(provider.entry.enabled))) {
    return `providers.${provider.key}.enabled is false in config.yaml. Enable it, or ${OTHER_PROVIDER_KEY}`;
  }
  if (!apiKeyEnv || !hasCompetingKey(config, provider)) return undefined;
  return `a key in the pool of "${provider.name}", or of a provider with the same URL, takes precedence over ${apiKeyEnv}. Remove it with "hermes auth remove" or from config.yaml, or omit --api-key-env`;
}

/** Returns the edits that change the `entry` at `path`, which resolves to `current`, to the endpoint of `route`. */
function editProviderEntry(
  entry: Mapping,
  path: EditPath,
  current: Endpoint | undefined,
  { baseUrl, apiKeyEnv }: Route,
  apiMode: string,
): ConfigEdit[] {
  const changesUrl = !isSameUrl(current?.baseUrl, baseUrl);
  const changesKey = apiKeyEnv && !isDeepStrictEqual(current?.keys[0], { variable: apiKeyEnv });
  const endpointEdits = editMapping(entry, path, {
    ...(changesUrl && { base_url: baseUrl }),
    ...((changesUrl || current?.apiMode !== apiMode) && { api_mode: apiMode }),
  });
  return [
    ...endpointEdits.map((edit) => ({ ...edit, keepWithParent: true })),
    ...editMapping(entry, path, {
      ...(changesUrl && { api: undefined, url: undefined, baseUrl: undefined, default_model: undefined }),
      ...(changesKey && { key_env: apiKeyEnv, api_key: undefined, apiKey: undefined }),
    }),
  ];
}

/** Whether a stored key, or another provider's key, would take precedence over the keys in the entry of `provider`. */
function hasCompetingKey(config: HermesConfig, { entry, path, name, baseUrl }: NamedProvider): boolean {
  const ownKeys = config.listKeys(entry, path);
  return (
    config.listStoredKeys(getPoolName(name)).length > 0 ||
    listPooledKeys(config, baseUrl, name).some((pooled) => !ownKeys.some((own) => isDeepStrictEqual(own, pooled)))
  );
}

/** Returns the edits that give the `model` block `values`. Hermes also accepts a model id in place of the block. */
function editModelBlock(config: HermesConfig, values: Mapping): ConfigEdit[] {
  const { model } = config.root;
  if (!isMapping(model)) {
    const blockEdits = model === undefined ? [] : [{ file: 'config', path: ['model'], value: {} }];
    return [...blockEdits, ...editMapping({}, ['model'], values)];
  }
  // A variable reference or another key that already yields the model id stays as it is.
  const keepsModelId = config.getText(config.modelBlock, 'default') === values.default;
  return editMapping(model, ['model'], keepsModelId ? { ...values, default: model.default } : values);
}

/** Returns an edit for each of `values` that differs from the `mapping` at `path`. An undefined value removes its key. */
function editMapping(mapping: Mapping, path: EditPath, values: Mapping): ConfigEdit[] {
  return Object.entries(values)
    .filter(([key, value]) => mapping[key] !== value)
    .map(([key, value]) => ({ file: 'config', path: [...path, key], value }));
}

function isSameProvider(a: string, b: string): boolean {
  return normalizeName(a) === normalizeName(b);
}

function refuse(refusal: string): Proposal {
  return { edits: [], refusal };
}
