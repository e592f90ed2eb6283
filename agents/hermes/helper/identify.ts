import type { DeploymentFactsV1 } from 'modelfit/package';
import type { Mapping } from '../../_shared/config-values.ts';
import { type HermesConfig, isUnresolved } from './config.ts';
import { type Endpoint, resolveEndpoint } from './endpoints.ts';

/** Hermes' `api_mode` for each API that a route can set. */
export const API_MODE_BY_API: ReadonlyMap<string, string> = new Map([
  ['openai-completions', 'chat_completions'],
  ['openai-responses', 'codex_responses'],
  ['anthropic-messages', 'anthropic_messages'],
]);

/** Returns the provider, model, API and URL with which Hermes starts under `config`. */
export function identifyRoute(config: HermesConfig): DeploymentFactsV1 {
  const endpoint = resolveMainEndpoint(config);
  const modelId =
    config.getText(config.modelBlock, 'default') ??
    config.getText(endpoint?.namedProvider?.entry ?? {}, 'model', 'default_model');
  return describeRoute(endpoint, modelId);
}

/** Returns the facts of `modelId` at `endpoint`, with a hint for each one that the config leaves open. */
export function describeRoute(endpoint: Endpoint | undefined, modelId: string | undefined): DeploymentFactsV1 {
  const facts = {
    providerKey: endpoint?.providerKey,
    modelId: modelId && !isUnresolved(modelId) ? modelId : undefined,
  };
  if (!endpoint) return modelId ? { ...facts, hints: { providerKey: 'set model.provider in config.yaml' } } : facts;

  const { baseUrl, apiMode, urlVariable } = endpoint;
  const api = getApi(endpoint);
  if (!api) return { ...facts, unsupportedApi: `Hermes calls "${endpoint.providerKey}" through ${apiMode}` };
  if (baseUrl && !isUnresolved(baseUrl)) return { ...facts, api, baseUrl };
  const hint = `set ${baseUrl?.match(/\$\{([^}]+)\}/)?.[1] ?? urlVariable ?? 'base_url'} to the URL that Hermes calls`;
  return { ...facts, hints: { baseUrl: hint } };
}

/** Returns the default model's endpoint, or undefined if there is none that all of Hermes' commands agree on. */
export function resolveMainEndpoint(config: HermesConfig, block: Mapping = config.modelBlock): Endpoint | undefined {
  // The gateway falls back to this variable, and `hermes chat` does not.
  const isAmbiguous = !block.provider && config.getVariable('HERMES_INFERENCE_PROVIDER');
  return isAmbiguous ? undefined : resolveEndpoint(config, block);
}

/** Returns modelfit's name for the API of `endpoint`, or undefined if it has none. */
export function getApi({ providerKey, namedProvider, baseUrl = '', apiMode }: Endpoint): string | undefined {
  const isNativeGemini =
    providerKey === 'gemini' && !namedProvider && /generativelanguage\.googleapis\.com(?!.*\/openai\/*$)/.test(baseUrl);
  return isNativeGemini ? 'google-generative-ai' : [...API_MODE_BY_API].find(([, mode]) => mode === apiMode)?.[0];
}
