/** The shape of openclaw.json, as far as the helpers read it, and the builders of edits to it. */

import type { AgentRuntimeOperationResultV1, ConfigEdit, EditPath, OperationArtifact } from 'modelfit/package';
import { isMapping, type Mapping } from '../../_shared/config-values.ts';

type ByKey<Value> = Readonly<Record<string, Value | undefined>>;

export interface OpenClawConfig {
  readonly meta?: { readonly lastTouchedVersion?: string };
  readonly env?: { readonly vars?: Mapping };
  readonly auth?: { readonly profiles?: ByKey<{ readonly provider?: string }>; readonly order?: Mapping };
  readonly models?: { readonly mode?: string; readonly providers?: ByKey<ProviderConfig> };
  readonly agents?: {
    readonly ownership?: string;
    readonly defaults?: AgentConfig;
    readonly entries?: ByKey<AgentConfig>;
    readonly list?: readonly AgentConfig[];
  };
  readonly tools?: ToolsConfig;
  readonly plugins?: {
    readonly enabled?: boolean;
    readonly allow?: unknown;
    readonly deny?: unknown;
    readonly entries?: { readonly openai?: { readonly config?: { readonly personality?: unknown } } };
  };
}

/** The keys that a provider sets for all of its models, and that a model entry overrides. */
interface EndpointConfig {
  readonly baseUrl?: string;
  readonly api?: string;
  readonly headers?: unknown;
  readonly agentRuntime?: { readonly id?: string };
}

export interface ProviderConfig extends EndpointConfig {
  readonly apiKey?: unknown;
  readonly auth?: string;
  readonly models?: readonly ModelEntry[];
}

export interface ModelEntry extends EndpointConfig {
  readonly id?: string;
  readonly compat?: Mapping;
  readonly reasoning?: boolean;
  readonly contextWindow?: number;
  readonly maxTokens?: number;
}

export interface ToolsConfig {
  readonly toolSearch?: unknown;
  readonly codeMode?: boolean | string | { readonly enabled?: boolean | string };
}

/** `agents.defaults`, or the config of one agent. */
export interface AgentConfig {
  readonly id?: string;
  readonly default?: boolean;
  readonly systemAgent?: { readonly agentId?: string };
  readonly model?: string | { readonly primary?: string; readonly fallbacks?: readonly string[] };
  readonly models?: ByKey<ModelOverrides>;
  readonly params?: Mapping;
  readonly thinkingDefault?: string;
  readonly tools?: ToolsConfig;
  readonly experimental?: { readonly localModelLean?: unknown };
  readonly promptOverlays?: { readonly gpt5?: { readonly personality?: unknown } };
}

/** An agent's settings for one model. */
export interface ModelOverrides extends Pick<EndpointConfig, 'agentRuntime'> {
  readonly alias?: string;
  readonly params?: Mapping;
  readonly codeMode?: boolean;
}

/** The config of one agent or of `agents.defaults`, with its position in openclaw.json. */
export interface AgentScope {
  /** Undefined for `agents.defaults`. */
  readonly id: string | undefined;
  readonly config: AgentConfig | undefined;
  readonly path: EditPath;
}

export function getDefaultsScope({ agents }: OpenClawConfig): AgentScope {
  return { id: undefined, config: agents?.defaults, path: ['agents', 'defaults'] };
}

/** Lists `agents.entries`, or the older `agents.list` if there are no entries, as OpenClaw does. */
export function listAgents({ agents }: OpenClawConfig): (AgentScope & { readonly id: string })[] {
  if (agents?.entries || !Array.isArray(agents?.list)) {
    const entries = Object.entries(agents?.entries ?? {});
    return entries.map(([id, config]) => ({ id, config, path: ['agents', 'entries', id] }));
  }
  return agents.list
    .filter((config) => typeof config?.id === 'string')
    .map((config) => ({ id: config.id, config, path: ['agents', 'list', { where: 'id', equals: config.id }] }));
}

/** Folds the letter case and whitespace that OpenClaw ignores in provider keys, agent ids, plugin ids and aliases. */
export function normalizeId(id: unknown): string {
  return typeof id === 'string' ? id.trim().toLowerCase() : '';
}

/** Returns `compute` with its result cached for each argument. All routes of a deployment share one config object. */
export function memoize<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = new WeakMap<Key, Value>();
  return (key) => {
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key) as Value;
  };
}

export function formatPath(path: EditPath): string {
  return path.map((segment) => (typeof segment === 'string' ? segment : (segment.equals ?? segment.member))).join('.');
}

export function createEdit(path: EditPath, value: unknown): ConfigEdit {
  return { file: 'config', path, value };
}

/** Creates an edit that yields to any value that the user has at `path`. */
export function createDefaultEdit(path: EditPath, value: unknown): ConfigEdit {
  return { ...createEdit(path, value), default: true };
}

export function createRemoval(path: EditPath): ConfigEdit {
  return { file: 'config', path };
}

/** Creates one edit for each leaf of `value`, so that the user's sibling keys are preserved. */
export function createLeafEdits(path: EditPath, value: unknown): ConfigEdit[] {
  if (value === undefined) return [];
  if (!isMapping(value)) return [createEdit(path, value)];
  return Object.entries(value).flatMap(([key, child]) => createLeafEdits([...path, key], child));
}

export function createRefusal(refusal: string): AgentRuntimeOperationResultV1 {
  return { protocol: 1, edits: [], refusal };
}

/** Creates the edits that load the plugin in `artifact` and enable it as `pluginId`, with the fields of `entry`. */
export function createPluginEdits(
  pluginId: string,
  artifact: OperationArtifact | undefined,
  entry: object,
): ConfigEdit[] {
  return [
    createEdit(['plugins', 'load', 'paths', { member: String(artifact?.directory) }], true),
    ...createLeafEdits(['plugins', 'entries', pluginId], { enabled: true, ...entry }),
  ];
}

/** Returns why OpenClaw would silently run without the plugin `pluginId`, or undefined if it would load it. */
export function getPluginDisabledReason(pluginId: string, { plugins }: OpenClawConfig): string | undefined {
  const listIds = (ids: unknown): string[] => (Array.isArray(ids) ? ids.map(normalizeId).filter(Boolean) : []);
  const allowedIds = listIds(plugins?.allow);
  if (plugins?.enabled === false) return 'plugins.enabled is false';
  if (listIds(plugins?.deny).includes(pluginId)) return 'plugins.deny names it';
  return allowedIds.length > 0 && !allowedIds.includes(pluginId) ? 'plugins.allow does not name it' : undefined;
}
