/** Determines the model, class, API, URL and key variable that the agent uses, following its `create_model`. */
import { type Mapping, REDACTED } from '../../_shared/config-values.ts';
import {
  type AgentConfig,
  getModelParams,
  type ProviderConfig,
  resolveVariableName,
  type Variables,
} from './config.ts';
import {
  BUILT_IN_PROVIDERS,
  FALLBACK_MODELS,
  MODEL_CLASSES,
  type ModelClass,
  OPENAI_CLASS,
  PROVIDER_BY_MODEL_PATTERN,
} from './providers.ts';

export interface ModelReference {
  readonly providerKey?: string;
  readonly modelId?: string;
}

export interface ResolvedModel {
  /** Undefined for a class that the route cannot configure, and for a provider that does not exist. */
  readonly modelClass?: ModelClass;
  readonly api?: string;
  /** Why the API of an existing provider is unknown. */
  readonly unsupportedApi?: string;
  /** `REDACTED` if the value may hold a secret, is not a literal URL or depends on the agent's version. */
  readonly baseUrl?: string;
  /** The name in `api_key_env`, or the built-in provider's variable. */
  readonly keyVariable?: string;
}

const RESPONSES_MODEL_PATTERN = /^(gpt-5(\.[245])?-pro|gpt-5\.6-sol|gpt-6)|codex/;
const RESPONSES_PARAMS = ['context_management', 'include', 'reasoning', 'truncation', 'use_previous_response_id'];
const DEFAULT_GATEWAY_URL = 'https://gateway.smith.langchain.com';

/**
 * Returns the model that the agent starts with. Both fields are undefined if it has none, or if it picks one of
 * `models.allowed` by the credentials that it finds.
 */
export function findDefaultModel(config: AgentConfig): ModelReference {
  const { default: defaultSpec, recent, allowed } = config.models;
  const spec = [defaultSpec, recent].find((each) => typeof each === 'string' && each && isModelAllowed(config, each));
  if (spec || allowed) return parseModelSpec(config, spec);
  return FALLBACK_MODELS.find(({ providerKey }) => hasKey(config, providerKey)) ?? {};
}

/** Returns the model that reviews tool calls in Auto mode. Both fields are undefined if the default model does. */
export function findClassifierModel(config: AgentConfig): ModelReference {
  // The agent ignores this variable in a project's .env.
  const name = 'DEEPAGENTS_CODE_AUTO_CLASSIFIER_MODEL';
  const override = config.dotenvFileByVariable.get(name) === 'project-dotenv' ? undefined : config.variables[name];
  return parseModelSpec(config, override || config.models.auto_classifier);
}

/** Returns the model that summarizes a long conversation. Both fields are undefined if the default model does. */
export function findSummarizationModel(config: AgentConfig): ModelReference {
  return parseModelSpec(config, config.models.summarization_default);
}

/** Whether `models.allowed` is absent or covers `spec`, which is `PROVIDER:MODEL`. */
export function isModelAllowed({ models: { allowed } }: AgentConfig, spec: string): boolean {
  if (allowed === undefined) return true;
  return Array.isArray(allowed) && (allowed.includes(spec) || allowed.includes(spec.replace(/:.*/, ':*')));
}

/** Resolves `modelId` under `providerKey`. An undefined `modelId` stands for any model without overrides. */
export function resolveModel(config: AgentConfig, providerKey: string, modelId?: string): ResolvedModel {
  const provider = getProviderConfig(config, providerKey);
  const params = getModelParams(provider, modelId);
  const { class_path: classPath } = provider;
  const builtIn = BUILT_IN_PROVIDERS.get(providerKey);
  const modelClass = MODEL_CLASSES.find(({ classPathPattern, vendor }) =>
    classPath ? classPathPattern.test(classPath) : vendor === providerKey,
  );
  const variables = applyStoredCredential(config, providerKey);
  // With a stored key, some versions of the agent use `params.base_url` and others the vendor's URL.
  const paramsUrl = params.base_url && config.storedCredentials.has(providerKey) ? REDACTED : params.base_url;
  const url =
    findProviderUrl({ ...config, variables }, providerKey) ??
    paramsUrl ??
    (modelClass ? findClassUrl(modelClass, params, variables) : classPath ? undefined : builtIn?.baseUrl);
  const baseUrl = typeof url === 'string' ? (url.includes('${') ? REDACTED : url) : undefined;
  const resolved = { modelClass, baseUrl, keyVariable: getKeyVariable(config, providerKey) };

  if (modelClass === OPENAI_CLASS) {
    return {
      ...resolved,
      api: usesResponsesApi(providerKey, modelId, params) ? 'openai-responses' : 'openai-completions',
    };
  }
  if (modelClass) return { ...resolved, api: modelClass.apis[0] };
  if (classPath) return { ...resolved, unsupportedApi: `provider "${providerKey}" uses the class ${classPath}` };
  if (builtIn?.baseUrl) return { ...resolved, api: 'openai-completions' };
  if (builtIn) return { ...resolved, unsupportedApi: `provider "${providerKey}" uses its own LangChain integration` };
  return resolved;
}

export function getProviderConfig({ models }: AgentConfig, providerKey: string): ProviderConfig {
  return models.providers?.[providerKey] ?? {};
}

/** A Bedrock model id may contain ":", so a prefix that looks like one is a provider only if it is configured. */
function parseModelSpec({ models }: AgentConfig, spec: unknown): ModelReference {
  if (typeof spec !== 'string' || !spec) return {};
  const [, providerKey, modelId = spec] = /^([^:]*):(.+)$/.exec(spec) ?? [];
  const isConfigured = providerKey !== undefined && Object.hasOwn(models.providers ?? {}, providerKey);
  if (!isConfigured && inferProvider(spec) === 'bedrock') return { providerKey: 'bedrock', modelId: spec };
  return { providerKey: providerKey || inferProvider(modelId), modelId };
}

function inferProvider(modelId: string): string | undefined {
  return PROVIDER_BY_MODEL_PATTERN.find(([pattern]) => pattern.test(modelId))?.[1];
}

function getKeyVariable(config: AgentConfig, providerKey: string): string | undefined {
  return getProviderConfig(config, providerKey).api_key_env || BUILT_IN_PROVIDERS.get(providerKey)?.keyVariable;
}

function getUrlVariables(config: AgentConfig, providerKey: string): readonly string[] {
  const { base_url_env: configuredName } = getProviderConfig(config, providerKey);
  return configuredName ? [configuredName] : (BUILT_IN_PROVIDERS.get(providerKey)?.urlVariables ?? []);
}

function hasKey(config: AgentConfig, providerKey: string): boolean {
  const { variables, storedCredentials } = config;
  const keyVariable = resolveVariableName(variables, getKeyVariable(config, providerKey) ?? '');
  const hasGatewayKey = findGatewayUrl(variables) && variables.LANGSMITH_GATEWAY_API_KEY;
  return Boolean(storedCredentials.has(providerKey) || variables[keyVariable] || hasGatewayKey);
}

/** Returns the variables after the agent has replaced the provider's URL variables by its stored key's URL, if any. */
function applyStoredCredential(config: AgentConfig, providerKey: string): Variables {
  const stored = config.storedCredentials.get(providerKey);
  const [primaryName] = getUrlVariables(config, providerKey);
  if (!stored || !primaryName || !getKeyVariable(config, providerKey)) return config.variables;
  const cleared = (BUILT_IN_PROVIDERS.get(providerKey)?.urlVariables ?? []).map((name) => [name, undefined]);
  return { ...config.variables, ...Object.fromEntries(cleared), [primaryName]: stored.base_url };
}

/** Returns the URL that the agent passes to the class. It overrides a `base_url` in `params`. */
function findProviderUrl(config: AgentConfig, providerKey: string): string | undefined {
  const { variables, storedCredentials } = config;
  return [
    getProviderConfig(config, providerKey).base_url,
    ...getUrlVariables(config, providerKey).map((name) => variables[resolveVariableName(variables, name)]),
    storedCredentials.get(providerKey)?.base_url,
  ].find(Boolean);
}

/** Returns the URL that `modelClass` chooses without a `base_url` argument. It ignores `DEEPAGENTS_CODE_` overrides. */
function findClassUrl(modelClass: ModelClass, params: Mapping, variables: Variables): unknown {
  const gatewayUrl = findGatewayUrl(variables);
  return [
    params[modelClass.urlParam],
    ...modelClass.urlVariablesBeforeGateway.map((name) => variables[name]),
    gatewayUrl === REDACTED ? REDACTED : gatewayUrl && `${gatewayUrl}/${modelClass.gatewayPath}`,
    ...modelClass.urlVariablesAfterGateway.map((name) => variables[name]),
    BUILT_IN_PROVIDERS.get(modelClass.vendor)?.baseUrl,
  ].find(Boolean);
}

function findGatewayUrl({ LANGSMITH_GATEWAY: value }: Variables): string | undefined {
  if (!value || /^(false|0|no)$/i.test(value)) return undefined;
  return /^(true|1|yes)$/i.test(value) ? DEFAULT_GATEWAY_URL : trimTrailingSlashes(value);
}

export function trimTrailingSlashes(url: string): string {
  return url.replace(/(?<!\/)\/+$/, '');
}

function usesResponsesApi(providerKey: string, modelId: string | undefined, params: Mapping): boolean {
  if (typeof params.use_responses_api === 'boolean') return params.use_responses_api;
  return (
    providerKey === 'openai' ||
    params.output_version === 'responses/v1' ||
    RESPONSES_PARAMS.some((name) => params[name]) ||
    RESPONSES_MODEL_PATTERN.test(modelId ?? '')
  );
}
