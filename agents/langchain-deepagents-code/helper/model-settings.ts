/** Reads and writes the user's settings that shape one model's requests. */

import { isDeepStrictEqual } from 'node:util';
import type { ConfigEdit, ModelCapabilities } from 'modelfit/package';
import { isMapping, type Mapping, REDACTED } from '../../_shared/config-values.ts';
import { type AgentConfig, getModelParams } from './config.ts';
import { getProviderConfig } from './model-resolution.ts';

/** The constructor arguments that change a request's body. Any other may name a URL, a proxy or a credential. */
const REQUEST_PARAMS = [
  ...['temperature', 'top_p', 'top_k', 'seed', 'frequency_penalty', 'presence_penalty', 'stop', 'verbosity'],
  ...['max_tokens', 'max_completion_tokens', 'reasoning', 'reasoning_effort', 'thinking', 'effort', 'include'],
  ...['store', 'service_tier', 'truncation', 'stream_usage', 'disable_streaming', 'extra_body'],
];

/** The package's form of `modelSettings`. */
interface Settings extends Mapping {
  readonly params?: Mapping;
  readonly promptCacheKey?: unknown;
}

interface ModelReference {
  readonly providerKey: string;
  readonly modelId: string;
}

/** Returns the request parameters in effect for `model`, and the agent's `openai_prompt_cache_key` if it is set. */
export function readModelSettings(config: AgentConfig, { providerKey, modelId }: ModelReference): Settings {
  const params = selectRequestParams(getModelParams(getProviderConfig(config, providerKey), modelId));
  const { openai_prompt_cache_key: promptCacheKey } = config.models;
  return {
    ...(Object.keys(params).length > 0 && { params }),
    ...(promptCacheKey !== undefined && { promptCacheKey }),
  };
}

/** Returns the capabilities that the config states for `model`, or undefined if it states none. */
export function readCapabilities(config: AgentConfig, model: ModelReference): ModelCapabilities | undefined {
  const { max_input_tokens: contextWindow, reasoning_output: reasoning } = readModelProfile(config, model);
  const maxOutputTokens = readModelSettings(config, model).params?.max_tokens;
  const capabilities = {
    ...(isPositiveInteger(contextWindow) && { contextWindow }),
    ...(isPositiveInteger(maxOutputTokens) && { maxOutputTokens }),
    ...(typeof reasoning === 'boolean' && { reasoning }),
  };
  return Object.keys(capabilities).length > 0 ? capabilities : undefined;
}

/** Returns an edit for each of `settings` and `capabilities` that is not already in effect for `model`. */
export function createSettingsEdits(
  config: AgentConfig,
  model: ModelReference,
  settings: Settings = {},
  { contextWindow, maxOutputTokens, reasoning }: ModelCapabilities = {},
): ConfigEdit[] {
  const actual = readModelSettings(config, model);
  const params = { max_tokens: maxOutputTokens, ...selectRequestParams(settings.params ?? {}) };
  const profile = { max_input_tokens: contextWindow, reasoning_output: reasoning };
  const providerPath = ['models', 'providers', model.providerKey];
  return [
    ...createLeafEdits([...providerPath, 'params', model.modelId], params, actual.params),
    ...createLeafEdits([...providerPath, 'profile', model.modelId], profile, readModelProfile(config, model)),
    ...createLeafEdits(['models', 'openai_prompt_cache_key'], settings.promptCacheKey, actual.promptCacheKey),
  ];
}

/** Edits single values, so that a profile can set another key of the same table. */
function createLeafEdits(path: readonly string[], expected: unknown, actual: unknown): ConfigEdit[] {
  if (expected === undefined || isDeepStrictEqual(expected, actual)) return [];
  if (!isMapping(expected)) return [{ file: 'config', path: [...path], value: expected }];
  return Object.entries(expected).flatMap(([key, value]) =>
    createLeafEdits([...path, key], value, Object(actual)[key]),
  );
}

/** A provider's `profile` table has the same form as its `params`. */
function readModelProfile(config: AgentConfig, { providerKey, modelId }: ModelReference): Mapping {
  return getModelParams({ params: getProviderConfig(config, providerKey).profile }, modelId);
}

function selectRequestParams(params: Mapping): Mapping {
  return Object.fromEntries(
    Object.entries(params).filter(
      ([name, value]) => REQUEST_PARAMS.includes(name) && !JSON.stringify(value).includes(REDACTED),
    ),
  );
}

function isPositiveInteger(value: unknown): value is number {
  return Number.isInteger(value) && Number(value) > 0;
}
