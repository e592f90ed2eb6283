/** Reads and writes the user's settings that shape one model's requests. */

import { isDeepStrictEqual } from 'node:util';
import type { ConfigEdit, EditPath, RouteFacts } from 'modelfit/package';
import { isMapping, type Mapping, REDACTED } from '../../_shared/config-values.ts';
import { type AgentScope, createEdit, getDefaultsScope } from './config.ts';
import type { LoadedConfig } from './loader.ts';
import { findModelOverrides, formatReference, type ModelReference, resolveModel } from './models.ts';

type Capabilities = NonNullable<RouteFacts['capabilities']>;

/** The settings that are keys of the model's entry, under the same names. */
const ENTRY_KEYS = ['reasoning', 'contextWindow', 'contextTokens', 'maxTokens', 'input', 'thinkingLevelMap', 'compat'];

/**
 * Returns the settings with which `agent` runs `model`: the entry's own keys, `thinkingLevel`, the merged `params`,
 * `toolSearch` and `localModelLean`. A setting that the config does not state, or that holds a secret, is omitted.
 */
export function readModelSettings(loaded: LoadedConfig, model: ModelReference, agent: AgentScope): Mapping {
  const defaults = getDefaultsScope(loaded.effective);
  const entry: Mapping = { ...resolveModel(loaded, model).entry };
  const ownConfig = agent.id === undefined ? undefined : agent.config;
  const { thinking, ...params }: Mapping = {
    ...defaults.config?.params,
    ...findModelOverrides(defaults, model)?.overrides?.params,
    ...findModelOverrides(agent, model)?.overrides?.params,
    ...ownConfig?.params,
  };
  return omitUnstated({
    ...Object.fromEntries(ENTRY_KEYS.map((key) => [key, entry[key]])),
    thinkingLevel:
      ownConfig?.thinkingDefault ?? (thinking === false ? 'off' : thinking) ?? defaults.config?.thinkingDefault,
    params: omitUnstated(params),
    toolSearch: loaded.effective.tools?.toolSearch,
    localModelLean: ownConfig?.experimental?.localModelLean ?? defaults.config?.experimental?.localModelLean,
  });
}

export function getCapabilities({ contextWindow, maxTokens, reasoning }: Mapping): Capabilities | undefined {
  const capabilities = omitUnstated({ contextWindow, maxOutputTokens: maxTokens, reasoning });
  return Object.keys(capabilities).length > 0 ? capabilities : undefined;
}

/** Returns the edits that put `settings` and `capabilities` into effect, split by whether they need a model entry. */
export function getModelSettingsEdits(
  loaded: LoadedConfig,
  model: ModelReference,
  agent: AgentScope,
  { settings, capabilities = {} }: { settings?: Mapping; capabilities?: Capabilities },
): { entryEdits: ConfigEdit[]; otherEdits: ConfigEdit[] } {
  const { maxOutputTokens: maxTokens, ...otherCapabilities } = capabilities;
  const expected: Mapping = { ...settings, ...omitUnstated({ ...otherCapabilities, maxTokens }) };
  const actual = readModelSettings(loaded, model, agent);
  const overridesKey = findModelOverrides(getDefaultsScope(loaded.effective), model)?.key ?? formatReference(model);
  const paramsPath = ['agents', 'defaults', 'models', overridesKey, 'params'];
  const createEdits = (name: string, path: EditPath): ConfigEdit[] => diffSetting(path, expected[name], actual[name]);
  const entryPath = resolveModel(loaded, model).path;
  return {
    entryEdits: ENTRY_KEYS.flatMap((key) => createEdits(key, [...entryPath, key])),
    otherEdits: [
      ...createEdits('params', paramsPath),
      ...createEdits('thinkingLevel', [...paramsPath, 'thinking']),
      ...(isDeepStrictEqual(expected.toolSearch ?? actual.toolSearch, actual.toolSearch)
        ? []
        : [createEdit(['tools', 'toolSearch'], expected.toolSearch)]),
      ...createEdits('localModelLean', ['agents', 'defaults', 'experimental', 'localModelLean']),
    ],
  };
}

/** Creates an edit for each leaf of `expected` that `actual` does not have. */
function diffSetting(path: EditPath, expected: unknown, actual: unknown): ConfigEdit[] {
  if (expected === undefined || isDeepStrictEqual(expected, actual)) return [];
  if (!isMapping(expected)) return [createEdit(path, expected)];
  return Object.entries(expected).flatMap(([key, child]) => diffSetting([...path, key], child, Object(actual)[key]));
}

function omitUnstated(fields: Mapping): Mapping {
  const isStated = (value: unknown): boolean =>
    value !== undefined && !isDeepStrictEqual(value, {}) && !JSON.stringify(value).includes(REDACTED);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isStated(value)));
}
