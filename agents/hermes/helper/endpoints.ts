/** Resolves a provider name to the URL, API and keys that Hermes uses for it, following hermes_cli/runtime_provider.py. */

import type { CredentialReference } from 'modelfit/package';
import { isSameUrl, type Mapping } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS, type BuiltInProvider, PROVIDER_ID_BY_ALIAS } from './built-in-providers.ts';
import { type HermesConfig, type NamedProvider, normalizeName } from './config.ts';

/** The provider whose URL and key are in the `model` block itself. */
export const INLINE_PROVIDER: string = 'custom';

export interface Endpoint {
  /** The name of the provider in an identity. */
  readonly providerKey: string;
  readonly namedProvider?: NamedProvider;
  /** Undefined if only a running Hermes can determine it. */
  readonly baseUrl?: string;
  /** The variable that sets `baseUrl`, or that would set an undefined one. */
  readonly urlVariable?: string;
  /** Hermes' name for the API. */
  readonly apiMode: string;
  /** The keys that Hermes can send to `baseUrl`, in order of precedence. */
  readonly keys: readonly CredentialReference[];
  /** Whether `baseUrl` is the one that the provider's keys are meant for, and not an override in config.yaml. */
  readonly isBuiltIn: boolean;
}

const OPENROUTER_URL = 'https://openrouter.ai/api/v1';
const API_MODES = ['chat_completions', 'codex_responses', 'anthropic_messages', 'bedrock_converse', 'codex_app_server'];

/** The providers that ignore `api_mode`. A value that is not in `API_MODES` describes an API with no fixed endpoint. */
const FIXED_API_MODES: ReadonlyMap<string, string> = new Map([
  ['anthropic', 'anthropic_messages'],
  ['bedrock', 'the AWS SDK'],
  ['copilot', 'an endpoint that its login selects'],
  ['copilot-acp', 'a subprocess'],
  ['minimax-oauth', 'anthropic_messages'],
  ['moa', 'a mixture of several models'],
  ['nous', 'chat_completions'],
  ['openai-codex', 'codex_responses'],
  ['qwen-oauth', 'chat_completions'],
  ['vertex', 'an endpoint that its login selects'],
  ['xai', 'codex_responses'],
  ['xai-oauth', 'codex_responses'],
]);

/** Providers whose default URL depends on the value of the key. */
const KEY_DEPENDENT_PROVIDERS = ['zai', 'kimi-coding'];

/**
 * Returns the endpoint of the provider that `block` selects, or undefined if Hermes has no such provider.
 * `block` has the keys of the `model` block: `provider`, `default`, `base_url` and `api_mode`.
 */
export function resolveEndpoint(config: HermesConfig, block: Mapping): Endpoint | undefined {
  const requestedName = normalizeName(config.getText(block, 'provider') ?? 'auto');
  if (requestedName === 'auto') return detectEndpoint(config, block);
  const isReserved = ['openrouter', 'moa', 'vertex'].includes(requestedName) || BUILT_IN_PROVIDERS.has(requestedName);
  const namedProvider = isReserved ? undefined : findNamedProvider(config, requestedName);
  if (namedProvider) return resolveNamedEndpoint(config, namedProvider);

  const providerId = PROVIDER_ID_BY_ALIAS.get(requestedName) ?? requestedName;
  if (providerId === INLINE_PROVIDER) return resolveInlineEndpoint(config, block);
  if (providerId === 'openrouter') return resolveOpenRouterEndpoint(config, block);
  const provider = BUILT_IN_PROVIDERS.get(providerId);
  if (provider) return resolveBuiltInEndpoint(config, provider, block);
  const apiMode = FIXED_API_MODES.get(providerId);
  return apiMode ? { providerKey: providerId, apiMode, keys: [], isBuiltIn: true } : undefined;
}

/** Returns the endpoint of an entry of `providers` or `custom_providers`. The `model` block does not affect it. */
export function resolveNamedEndpoint(config: HermesConfig, namedProvider: NamedProvider): Endpoint {
  const { entry, path, key, name, baseUrl } = namedProvider;
  const keys = [...listPooledKeys(config, baseUrl, name), ...config.listKeys(entry, path)];
  return {
    providerKey: toProviderKey(key),
    namedProvider,
    baseUrl,
    apiMode: getApiMode(config, entry, 'api_mode', 'apiMode', 'transport') ?? detectApiMode(baseUrl),
    keys: keys.length > 0 ? keys : listHostKeys(config, baseUrl),
    isBuiltIn: false,
  };
}

/**
 * Returns the keys that take precedence over those of a custom endpoint: the stored keys and the `api_key` of the
 * provider `name`, or else of the first provider with the same `baseUrl`.
 */
export function listPooledKeys(config: HermesConfig, baseUrl: string, name: string = ''): CredentialReference[] {
  const section = Array.isArray(config.root.custom_providers) ? 'custom_providers' : 'providers';
  const candidates = config.namedProviders.filter(({ path }) => path[0] === section);
  const owner =
    candidates.find((candidate) => normalizeName(candidate.name) === normalizeName(name)) ??
    candidates.find((candidate) => isSameUrl(candidate.baseUrl, baseUrl));
  if (!owner) return [];
  return [
    ...config.listStoredKeys(getPoolName(owner.name)).map(({ credential }) => credential),
    ...config.getCredential(owner.entry, owner.path, 'api_key', 'apiKey'),
  ];
}

/** Returns the name of the pool in auth.json, and the value of `model.provider`, for the named provider `name`. */
export function getPoolName(name: string): string {
  return `custom:${normalizeName(name)}`;
}

/** Returns a provider's `name` without the characters that an identity does not allow. */
export function toProviderKey(name: string): string {
  return /^[\w.:/@+=-]+$/.test(name) ? name : normalizeName(name).replace(/[^\w.:/@+=-]/g, '') || 'unnamed';
}

/** Returns the API that Hermes assumes for `baseUrl` when no `api_mode` is set. */
export function detectApiMode(baseUrl: string): string {
  const { hostname = '', pathname = '' } = URL.parse(baseUrl.toLowerCase()) ?? {};
  if (['api.openai.com', 'api.x.ai'].includes(hostname)) return 'codex_responses';
  const isAnthropic =
    hostname === 'api.anthropic.com' ||
    /\/anthropic(?:\/v1)?\/*$/.test(pathname) ||
    (hostname === 'api.kimi.com' && pathname.includes('/coding'));
  return isAnthropic ? 'anthropic_messages' : 'chat_completions';
}

function findNamedProvider(config: HermesConfig, requestedName: string): NamedProvider | undefined {
  return config.namedProviders.find(({ key, name }) =>
    [key, name].some((candidate) => [normalizeName(candidate), getPoolName(candidate)].includes(requestedName)),
  );
}

/** Resolves the provider `auto`: a URL in `block`, else the first provider that has a key, else the last login. */
function detectEndpoint(config: HermesConfig, block: Mapping): Endpoint | undefined {
  const baseUrl = config.getText(block, 'base_url');
  if (baseUrl && !isInDomain(baseUrl, 'openrouter.ai', 'anthropic.com', 'openai.com')) {
    return resolveInlineEndpoint(config, block);
  }
  const hasKey = (variables: readonly string[]): boolean => variables.some((name) => config.getVariable(name));
  if (hasKey(['OPENAI_API_KEY', 'OPENROUTER_API_KEY']) || config.listStoredKeys('openrouter').length > 0) {
    return baseUrl && !isInDomain(baseUrl, 'openrouter.ai')
      ? resolveInlineEndpoint(config, block)
      : resolveOpenRouterEndpoint(config, block);
  }
  const provider =
    BUILT_IN_PROVIDERS.values().find(
      ({ id, keyVariables }) => !['copilot', 'lmstudio'].includes(id) && hasKey(keyVariables),
    ) ?? BUILT_IN_PROVIDERS.get(config.activeLogin ?? '');
  return provider && resolveBuiltInEndpoint(config, provider, { default: block.default });
}

function resolveInlineEndpoint(config: HermesConfig, block: Mapping): Endpoint {
  const configuredUrl = config.getText(block, 'base_url');
  const urlVariable = ['CUSTOM_BASE_URL', ...(configuredUrl ? [] : ['OPENROUTER_BASE_URL'])].find((name) =>
    config.getVariable(name),
  );
  const baseUrl = config.getVariable(urlVariable) ?? configuredUrl ?? OPENROUTER_URL;
  const usesOwnKey = configuredUrl !== undefined && !isInDomain(baseUrl, 'openrouter.ai');
  const ownKeys = usesOwnKey ? config.getCredential(block, ['model'], 'api_key', 'api') : [];
  const keys = [...listPooledKeys(config, baseUrl), ...ownKeys];
  const configuredMode = getApiMode(config, block, 'api_mode');
  // Hermes accepts the Responses API here only for the hosts on which it would assume it.
  const isIgnored = configuredMode === 'codex_responses' && config.getText(block, 'provider') === INLINE_PROVIDER;
  return {
    providerKey: INLINE_PROVIDER,
    baseUrl,
    urlVariable,
    apiMode: (isIgnored ? undefined : configuredMode) ?? detectApiMode(baseUrl),
    keys: keys.length > 0 ? keys : listHostKeys(config, baseUrl),
    isBuiltIn: false,
  };
}

function resolveOpenRouterEndpoint(config: HermesConfig, block: Mapping): Endpoint {
  const storedKeys = config.listStoredKeys('openrouter').map(({ credential }) => credential);
  const hasOnlyOpenAiKey =
    storedKeys.length === 0 && !config.getVariable('OPENROUTER_API_KEY') && config.getVariable('OPENAI_API_KEY');
  const keys = [...storedKeys, { variable: hasOnlyOpenAiKey ? 'OPENAI_API_KEY' : 'OPENROUTER_API_KEY' }];
  // With a key in its pool and no other endpoint configured, Hermes ignores the URL variables and `api_mode`.
  const skipsPool =
    hasOnlyOpenAiKey ||
    ['OPENAI_BASE_URL', 'OPENROUTER_BASE_URL'].some((name) => config.getVariable(name)) ||
    (block.provider === 'auto' && block.base_url);
  const urlVariable = ['CUSTOM_BASE_URL', 'OPENROUTER_BASE_URL'].find((name) => skipsPool && config.getVariable(name));
  const baseUrl = config.getVariable(urlVariable) ?? OPENROUTER_URL;
  const apiMode = (skipsPool ? getApiMode(config, block, 'api_mode') : undefined) ?? detectApiMode(baseUrl);
  const sendsKeys = urlVariable !== 'CUSTOM_BASE_URL' || isInDomain(baseUrl, 'openrouter.ai');
  return {
    providerKey: 'openrouter',
    baseUrl,
    urlVariable,
    apiMode,
    keys: sendsKeys ? keys : listHostKeys(config, baseUrl),
    isBuiltIn: sendsKeys,
  };
}

function resolveBuiltInEndpoint(config: HermesConfig, provider: BuiltInProvider, block: Mapping): Endpoint {
  const { id, urlVariable, keyVariables } = provider;
  const storedKeys = config.listStoredKeys(id);
  const usesLogin = keyVariables.length === 0;
  const setVariables = keyVariables.filter((name) => config.getVariable(name));
  const variables = setVariables.length > 0 ? setVariables : keyVariables;
  const keys = usesLogin
    ? [{ id: `the login for ${id}` }]
    : [...storedKeys.map(({ credential }) => credential), ...variables.map((variable) => ({ variable }))];

  // A stored key keeps the URL that it was added with.
  const keyUrl = storedKeys[0]?.baseUrl ?? config.getVariable(urlVariable);
  // The `model` block applies only if it spells the provider's id, and not an alias.
  const ownBlock = !usesLogin && config.getText(block, 'provider')?.toLowerCase() === id ? block : {};
  const blockUrl = config.getText(ownBlock, 'base_url');
  const usesBlockUrl =
    id === 'anthropic'
      ? isAnthropicUrl(blockUrl)
      : id === 'azure-foundry' || !keyUrl || isSameUrl(keyUrl, provider.baseUrl);
  const defaultUrl = keyUrl ?? (KEY_DEPENDENT_PROVIDERS.includes(id) ? undefined : provider.baseUrl || undefined);
  const baseUrl = (usesBlockUrl ? blockUrl : undefined) ?? defaultUrl;

  const apiMode =
    FIXED_API_MODES.get(id) ??
    getModelApiMode(id, config.getText(block, 'default') ?? '') ??
    getApiMode(config, ownBlock, 'api_mode') ??
    detectApiMode(baseUrl ?? '');
  return {
    providerKey: id,
    baseUrl: baseUrl && normalizeProviderUrl(id, apiMode, baseUrl),
    urlVariable,
    apiMode,
    keys,
    isBuiltIn: !baseUrl || URL.parse(baseUrl)?.origin === URL.parse(keyUrl ?? provider.baseUrl)?.origin,
  };
}

/** Returns the API of `modelId` for a provider that chooses it by model. */
function getModelApiMode(providerId: string, modelId: string): string | undefined {
  const name = modelId.toLowerCase().replace(`${providerId}/`, '');
  switch (providerId) {
    case 'opencode-go':
      return /^(?:minimax-|qwen)/.test(name) ? 'anthropic_messages' : 'chat_completions';
    case 'opencode-zen':
      if (name.startsWith('gpt-')) return 'codex_responses';
      return /^(?:claude-|qwen)/.test(name) ? 'anthropic_messages' : 'chat_completions';
    case 'azure-foundry':
      return /^(?:codex|gpt-5|o[134])/.test(name) ? 'codex_responses' : undefined;
    default:
      return undefined;
  }
}

function normalizeProviderUrl(providerId: string, apiMode: string, baseUrl: string): string {
  const withoutVersion = baseUrl.replace(/(?:\/v1)?\/*$/, '');
  if (providerId === 'lmstudio') return `${withoutVersion.replace(/\/api$/, '')}/v1`;
  if (!['opencode-go', 'opencode-zen', 'azure-foundry'].includes(providerId)) return baseUrl;
  if (apiMode === 'anthropic_messages') return withoutVersion;
  return isInDomain(baseUrl, 'opencode.ai') ? `${withoutVersion}/v1` : baseUrl;
}

/** Returns the variable that Hermes derives from the host of a custom endpoint with no key, if that variable is set. */
function listHostKeys(config: HermesConfig, baseUrl: string): CredentialReference[] {
  const labels =
    URL.parse(baseUrl)
      ?.hostname.replace(/^(?:(?:api|www)\.)+/, '')
      .split('.') ?? [];
  const vendor = isInDomain(baseUrl, 'openai.azure.com') ? 'openai' : labels.at(-2);
  const variable = `${vendor?.toUpperCase().replace(/\W/g, '_')}_API_KEY`;
  return vendor && config.getVariable(variable) ? [{ variable }] : [];
}

function getApiMode(config: HermesConfig, mapping: Mapping, ...keys: string[]): string | undefined {
  const apiMode = config.getText(mapping, ...keys)?.toLowerCase();
  return API_MODES.find((known) => known === apiMode);
}

/** Whether the provider `anthropic` accepts `baseUrl` from the `model` block. */
function isAnthropicUrl(baseUrl: string = ''): boolean {
  return (
    isInDomain(baseUrl, 'anthropic.com', 'claude.com', 'azure.com') || detectApiMode(baseUrl) === 'anthropic_messages'
  );
}

function isInDomain(url: string, ...domains: string[]): boolean {
  const hostname = `.${URL.parse(url)?.hostname}`;
  return domains.some((domain) => hostname.endsWith(`.${domain}`));
}
