import type { AgentRuntimeOperationResultV1, CredentialBindingsV1, CredentialsRequest } from 'modelfit/package';
import { isMapping, REDACTED } from '../../_shared/config-values.ts';
import { type AgentConfig, getModelParams, readAgentConfig, resolveVariableName } from './config.ts';
import { getProviderConfig, type ResolvedModel, resolveModel } from './model-resolution.ts';
import { BUILT_IN_PROVIDERS } from './providers.ts';

type Binding = CredentialBindingsV1['bindings'][number];

/** Lists every credential that the agent can send from the config in `request`, with the URL that would receive it. */
export default function listCredentialBindings(request: CredentialsRequest): AgentRuntimeOperationResultV1 {
  const config = readAgentConfig(request);
  const providerKeys = new Set([...BUILT_IN_PROVIDERS.keys(), ...Object.keys(config.models.providers ?? {})]);
  const bindings = [...providerKeys].flatMap((providerKey) => {
    const { params = {} } = getProviderConfig(config, providerKey);
    const overriddenModelIds = Object.keys(params).filter((name) => isMapping(params[name]));
    return [undefined, ...overriddenModelIds].flatMap((modelId) => listModelBindings(config, providerKey, modelId));
  });
  return { protocol: 1, edits: [], output: { bindings } };
}

/** An undefined `modelId` stands for the provider's models without overrides. */
function listModelBindings(config: AgentConfig, providerKey: string, modelId: string | undefined): Binding[] {
  const model = resolveModel(config, providerKey, modelId);
  const url = model.baseUrl ?? `the default URL of ${providerKey}`;
  const secretPaths = listSecretParamPaths(config, providerKey, modelId);
  const hasLiteralKey = secretPaths.some((path) => /api_key$/.test(path.at(-1) ?? ''));
  // Core also redacts a variable name that is not in upper case, which then has to be compared by value.
  if (model.keyVariable === REDACTED) secretPaths.push(['models', 'providers', providerKey, 'api_key_env']);
  const storedKeyPaths = config.storedCredentials.has(providerKey) ? [['credentials', providerKey, 'key']] : [];
  return [
    ...secretPaths.map((path) => ({ credential: { file: 'config', path }, url })),
    ...storedKeyPaths.map((path) => ({ credential: { file: 'auth', path }, url })),
    ...listSentVariables(config, model, hasLiteralKey).map((variable) => ({ credential: { variable }, url })),
  ];
}

/** Core has redacted each parameter that holds a secret. A URL's own user name and password only go to that URL. */
function listSecretParamPaths(config: AgentConfig, providerKey: string, modelId: string | undefined): string[][] {
  const provider = getProviderConfig(config, providerKey);
  const paramsPath = ['models', 'providers', providerKey, 'params'];
  const overrides = modelId === undefined ? {} : Object(provider.params?.[modelId]);
  return Object.entries(getModelParams(provider, modelId))
    .filter(([name, value]) => name !== 'base_url' && JSON.stringify(value).includes(REDACTED))
    .map(([name]) => [...paramsPath, ...(modelId !== undefined && name in overrides ? [modelId] : []), name]);
}

/** Key variables are listed even when unset, because the agent may run in another environment than modelfit. */
function listSentVariables({ variables }: AgentConfig, model: ResolvedModel, hasLiteralKey: boolean): string[] {
  const { keyVariable, modelClass } = model;
  const headersVariable = modelClass?.headersVariable;
  const headersVariables = headersVariable && variables[headersVariable] ? [headersVariable] : [];
  if (keyVariable) return [resolveVariableName(variables, keyVariable), ...headersVariables];
  return [...(hasLiteralKey ? [] : (modelClass?.fallbackKeyVariables ?? [])), ...headersVariables];
}
