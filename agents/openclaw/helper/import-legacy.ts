/** Translates the effects of NemoClaw's legacy model records into input for the contract `openclaw.model-compat`. */

import type { AgentRuntimeOperationResultV1, ImportLegacyRequest } from 'modelfit/package';
import type { Mapping } from '../../_shared/config-values.ts';
import schema from '../optimizations/schemas/model-compat.v1.schema.json' with { type: 'json' };
import { createRefusal } from './config.ts';

interface LegacyEffects {
  readonly openclawCompat?: Mapping;
  readonly openclawTools?: Mapping;
  readonly openclawPlugins?: readonly { readonly id?: string }[];
}

/** By legacy plugin id: the contract input that replaces the plugin, and the behaviour that is not carried over. */
const PLUGIN_REPLACEMENTS = new Map<string | undefined, { input: Mapping; omitted?: string }>([
  ['nemoclaw-gemini-inference-compat', { input: { replayThoughtSignatures: true } }],
  [
    'nemoclaw-kimi-inference-compat',
    {
      input: { keepToolCallsOnStop: true },
      omitted: 'blanking tool schemas, splitting a list of shell commands and dropping reasoning output',
    },
  ],
]);

/** Merges the effects of all records that match one route, as the legacy reader did. `claims` lists what is omitted. */
export default function importLegacyEffects({ input }: ImportLegacyRequest): AgentRuntimeOperationResultV1 {
  const allEffects = input.effects as LegacyEffects[];
  const compat = allEffects.flatMap((effects) => Object.entries(effects.openclawCompat ?? {}));
  const tools = allEffects.flatMap((effects) => Object.entries(effects.openclawTools ?? {}));
  const pluginIds = allEffects.flatMap((effects) => effects.openclawPlugins ?? []).map(({ id }) => id);
  const repeatedPluginId = pluginIds.find((id, index) => pluginIds.indexOf(id) < index);
  const conflict = findConflictingKey(compat) ?? findConflictingKey(tools) ?? repeatedPluginId;
  if (conflict) return createRefusal(`they disagree on ${conflict}, which the legacy reader refuses too`);

  const isFlag = ([key]: [string, unknown]): boolean => Object.hasOwn(schema.properties.compat.properties, key);
  const { toolSearch, ...otherTools } = Object.fromEntries(tools);
  const mergedInput = Object.assign(
    { compat: compat.some(isFlag) ? Object.fromEntries(compat.filter(isFlag)) : undefined, toolSearch },
    ...pluginIds.map((id) => PLUGIN_REPLACEMENTS.get(id)?.input),
  );
  const omissions = [
    ...allEffects
      .flatMap(Object.keys)
      .filter((key) => !/^openclaw(?:Compat|Tools|Plugins)$/.test(key))
      .map((key) => `the effect ${key}`),
    ...compat.filter((entry) => !isFlag(entry)).map(([key]) => `the compat key ${key}`),
    ...Object.keys(otherTools).map((key) => `the tool setting ${key}`),
    ...(toolSearch === undefined ? [] : ['the exception that keeps Tool Search on for llama-cpp-local']),
    ...pluginIds.map(describePluginOmission),
  ];
  const application = { contractId: 'openclaw.model-compat', contractVersion: 1, input: mergedInput };
  return { protocol: 1, edits: [], claims: omissions, output: application };
}

function describePluginOmission(pluginId: string | undefined): string {
  const { input, omitted } = PLUGIN_REPLACEMENTS.get(pluginId) ?? {};
  if (!input) return `the plugin ${pluginId}`;
  return `the code of ${pluginId}, which ${Object.keys(input)} replaces${omitted ? `, without ${omitted}` : ''}`;
}

function findConflictingKey(entries: readonly [string, unknown][]): string | undefined {
  return entries.find(([key, value]) => entries.some((other) => other[0] === key && other[1] !== value))?.[0];
}
