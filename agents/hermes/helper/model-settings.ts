/** Reads and writes the user's limits and request settings for one model. */

import { isDeepStrictEqual } from 'node:util';
import type { ConfigEdit, EditPath, ModelCapabilities } from 'modelfit/package';
import type { Mapping } from '../../_shared/config-values.ts';
import { type HermesConfig, isUnresolved, type NamedProvider, toMapping } from './config.ts';
import { findProvider, getEntryPath, type Route } from './route-edits.ts';

/** Returns the limits that the config states for the default model `modelId`, or undefined if it states none. */
export function readCapabilities(
  { modelBlock }: HermesConfig,
  provider: NamedProvider | undefined,
  modelId: string,
): ModelCapabilities | undefined {
  const entry = provider?.entry ?? {};
  const findLimit = (...values: unknown[]): number | undefined =>
    values.map(Number).find((value) => Number.isInteger(value) && value > 0);
  const contextWindow = findLimit(
    modelBlock.context_length,
    toMapping(toMapping(entry.models)[modelId]).context_length,
  );
  const maxOutputTokens = findLimit(modelBlock.max_tokens, entry.max_output_tokens, entry.max_tokens);
  return contextWindow || maxOutputTokens ? { contextWindow, maxOutputTokens } : undefined;
}

/** Returns the user's `reasoningEffort` and `extraBody` for `modelId`, without any that holds a secret or a variable. */
export function readModelSettings(
  { root }: HermesConfig,
  provider: NamedProvider | undefined,
  modelId: string,
): Mapping {
  const agent = toMapping(root.agent);
  const settings = {
    reasoningEffort: toMapping(agent.reasoning_overrides)[modelId] ?? agent.reasoning_effort,
    extraBody: provider?.entry.extra_body,
  };
  return Object.fromEntries(
    Object.entries(settings).filter(([, value]) => (value ?? '') !== '' && !isUnresolved(JSON.stringify(value))),
  );
}

/** Returns the edits that put the `modelSettings` of `route` into effect, and `capabilities` if it is the default. */
export function proposeSettingsEdits(
  config: HermesConfig,
  route: Route,
  capabilities?: ModelCapabilities,
): ConfigEdit[] {
  const { providerKey, modelId, modelSettings, roles = ['default'] } = route;
  const provider = findProvider(config, providerKey);
  const actual: Mapping = {
    ...readCapabilities(config, provider, modelId),
    ...readModelSettings(config, provider, modelId),
  };
  const expected: Mapping = { ...(roles.includes('default') && capabilities), ...modelSettings };
  const pathBySetting: Record<string, EditPath> = {
    contextWindow: ['model', 'context_length'],
    maxOutputTokens: ['model', 'max_tokens'],
    reasoningEffort: ['agent', 'reasoning_overrides', modelId],
    extraBody: [...(provider ? getEntryPath(provider) : ['providers', providerKey]), 'extra_body'],
  };
  return Object.entries(pathBySetting)
    .filter(([name]) => expected[name] !== undefined && !isDeepStrictEqual(expected[name], actual[name]))
    .map(([name, path]) => ({ file: 'config', path, value: expected[name] }));
}
