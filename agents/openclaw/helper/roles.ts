/** The keys of openclaw.json that name a chat model, each with the role that it gives that model. */

import type { ConfigEdit, RouteRequest } from 'modelfit/package';
import { getValue, isMapping } from '../../_shared/config-values.ts';
import {
  type AgentScope,
  createEdit,
  getDefaultsScope,
  listAgents,
  memoize,
  normalizeId,
  type OpenClawConfig,
} from './config.ts';
import {
  formatReference,
  getDefaultAgent,
  getModelSelection,
  isSameModel,
  listModelEntries,
  type ModelReference,
  readPrimary,
  resolveReference,
} from './models.ts';

/** One reference to a model. */
export interface ModelUse {
  readonly role: string;
  /** The agent that runs the model, or `agents.defaults`. */
  readonly agent: AgentScope;
  /** The reference as the effective config spells it. Undefined for a model that no key selects. */
  readonly text: string | undefined;
  readonly model: ModelReference;
}

/** By auxiliary role name: the key, beneath `agents.defaults` or an agent, that selects the model. */
const AGENT_AUXILIARY_KEYS: Readonly<Record<string, readonly string[]>> = {
  subagent: ['subagents', 'model'],
  heartbeat: ['heartbeat', 'model'],
  utility: ['utilityModel'],
  compaction: ['compaction', 'model'],
  'memory-flush': ['compaction', 'memoryFlush', 'model'],
  image: ['imageModel'],
  pdf: ['pdfModel'],
};

/** By auxiliary role name: a pattern of the other keys that select a chat model. modelfit does not write these. */
const SERVICE_AUXILIARY_PATTERNS: Readonly<Record<string, string>> = {
  'exec-reviewer': 'tools.exec.reviewer.model',
  'speech-summary': 'tts.summaryModel',
  hook: 'hooks.mappings.*.model',
  gmail: 'hooks.gmail.model',
  channel: 'channels.modelByChannel.*.*',
  'active-memory': 'plugins.entries.active-memory.config.model',
  'llm-task': 'plugins.entries.llm-task.config.defaultModel',
  dreaming: 'plugins.entries.memory-core.config.dreaming.model',
};

/** Returns the uses of each model by its `provider/model` reference, the default model first. */
export const groupModelUses: (config: OpenClawConfig) => Map<string, ModelUse[]> = memoize((config) =>
  Map.groupBy([...listSelectedModels(config), ...listAvailableModels(config)], ({ model }) => formatReference(model)),
);

/** Returns the uses of `model` other than as an available model. */
export function listActiveUses(config: OpenClawConfig, model: ModelReference): ModelUse[] {
  return (groupModelUses(config).get(formatReference(model)) ?? []).filter(({ role }) => role !== 'available');
}

function listSelectedModels(config: OpenClawConfig): ModelUse[] {
  const defaults = getDefaultsScope(config);
  const defaultAgent = getDefaultAgent(config);
  const createUses = (role: string, agent: AgentScope, selector: unknown): ModelUse[] =>
    listReferences(selector).map((text) => ({ role, agent, text, model: resolveReference(config, agent, text) }));
  const listAgentUses = (agent: AgentScope, role: string, fallbackRole: string): ModelUse[] => {
    const { text, model } = getModelSelection(config, agent);
    const fallbackUses = createUses(fallbackRole, agent, getFallbacks(config, agent));
    return model ? [{ role, agent, text, model }, ...fallbackUses] : fallbackUses;
  };
  const agents = listAgents(config);
  return [
    ...listAgentUses(defaultAgent, 'default', 'fallback'),
    // An agent that shares the default agent's key has no role of its own.
    ...agents
      .filter(({ id }) => id !== defaultAgent.id)
      .filter((agent) => agent.config?.model || getModelSelection(config).scope.id !== undefined)
      .flatMap((agent) =>
        listAgentUses(agent, `agent:${normalizeId(agent.id)}`, `auxiliary:${normalizeId(agent.id)}.fallback`),
      ),
    ...[defaults, ...agents].flatMap((scope) =>
      Object.entries(AGENT_AUXILIARY_KEYS).flatMap(([name, keys]) =>
        createUses(
          `auxiliary:${scope.id ? `${normalizeId(scope.id)}.` : ''}${name}`,
          scope,
          getValue(scope.config, keys),
        ),
      ),
    ),
    ...Object.entries(SERVICE_AUXILIARY_PATTERNS).flatMap(([name, pattern]) =>
      createUses(`auxiliary:${name}`, defaults, matchPattern(config, pattern)),
    ),
  ];
}

function listAvailableModels(config: OpenClawConfig): ModelUse[] {
  const agent = getDefaultsScope(config);
  const keys = Object.keys(agent.config?.models ?? {}).filter((key) => !key.endsWith('/*'));
  const referenced = [...listReferences(agent.config?.model), ...keys].map((text) =>
    resolveReference(config, agent, text),
  );
  return [...referenced, ...listModelEntries(config)].map((model) => ({
    role: 'available',
    agent,
    text: undefined,
    model,
  }));
}

/** An agent with a primary model of its own does not inherit the default fallbacks. */
function getFallbacks(config: OpenClawConfig, agent: AgentScope): unknown {
  const { scope } = getModelSelection(config, agent);
  return getValue(agent.config, ['model', 'fallbacks']) ?? getValue(scope.config, ['model', 'fallbacks']);
}

/** Lists the references in `selector`, which is a reference, `{ primary, fallbacks }` or a list of these. */
function listReferences(selector: unknown): string[] {
  if (typeof selector === 'string') return selector.trim() ? [selector] : [];
  if (isMapping(selector)) return listReferences([selector.primary, selector.fallbacks]);
  return Array.isArray(selector) ? selector.flatMap(listReferences) : [];
}

function matchPattern(config: OpenClawConfig, pattern: string): unknown[] {
  const getChildren = (node: unknown, key: string): unknown[] =>
    key === '*' ? Object.values(node ?? {}) : [getValue(node, [key])];
  return pattern
    .split('.')
    .reduce<unknown[]>((nodes, key) => nodes.flatMap((node) => getChildren(node, key)), [config]);
}

/**
 * Returns the edits that give `model` the role `role` in a deployment of `routes`: none if it has that role already, and
 * undefined if modelfit cannot write the role.
 */
export function getRoleEdits(
  config: OpenClawConfig,
  model: ModelReference,
  role: string,
  routes: RouteRequest['routes'] = [],
): ConfigEdit[] | undefined {
  if (role === 'default' || role === 'fallback') return getSelectorEdits(config, model, role, routes);
  if (role === 'available' || listActiveUses(config, model).some((use) => use.role === role)) return [];
  const [, kind, name = ''] = /^([^:]+):(.*)$/.exec(role) ?? [];
  if (kind === 'agent') return getAgentEdits(config, model, name);

  const keys = Object.hasOwn(AGENT_AUXILIARY_KEYS, name) ? AGENT_AUXILIARY_KEYS[name] : undefined;
  if (!keys) return undefined;
  const suffix = isMapping(getValue(config.agents?.defaults, keys)) ? ['primary'] : [];
  return [createEdit(['agents', 'defaults', ...keys, ...suffix], formatReference(model))];
}

/** The default route and every fallback route propose the same edits for a key that they share. */
function getSelectorEdits(
  config: OpenClawConfig,
  model: ModelReference,
  role: 'default' | 'fallback',
  routes: NonNullable<RouteRequest['routes']>,
): ConfigEdit[] {
  const selection = getModelSelection(config);
  const listModels = (selectedRole: string): ModelReference[] =>
    routes
      .filter(({ roles }) => roles.includes(selectedRole))
      .map(({ providerKey, modelId }) => ({ providerKey: normalizeId(providerKey), modelId }));
  const primary = role === 'default' ? model : (listModels('default')[0] ?? selection.model);
  const primaryText = !primary || isSameModel(selection.model, primary) ? undefined : formatReference(primary);
  const fallbacks = mergeFallbacks(
    config,
    listModels('fallback').filter((fallback) => !isSameModel(primary, fallback)),
  );

  const selectorPath = [...selection.scope.path, 'model'];
  if (fallbacks && typeof selection.scope.config?.model === 'string') {
    return [createEdit(selectorPath, { primary: primaryText ?? selection.text, fallbacks })];
  }
  if (role === 'fallback') return fallbacks ? [createEdit([...selectorPath, 'fallbacks'], fallbacks)] : [];
  return primaryText ? [createEdit(selection.path, primaryText)] : [];
}

/** Returns `expected` followed by the user's other fallbacks, or undefined if the config has them in that order. */
function mergeFallbacks(config: OpenClawConfig, expected: readonly ModelReference[]): string[] | undefined {
  const agent = getDefaultAgent(config);
  const references = expected.map(formatReference);
  const resolveText = (text: string): string => formatReference(resolveReference(config, agent, text));
  const current = listReferences(getFallbacks(config, agent));
  const present = new Set(current.map(resolveText).filter((reference) => references.includes(reference)));
  if ([...present].join('\n') === references.join('\n')) return undefined;
  return [...references, ...current.filter((text) => !present.has(resolveText(text)))];
}

function getAgentEdits(config: OpenClawConfig, model: ModelReference, agentId: string): ConfigEdit[] {
  const agents = listAgents(config);
  const agent = agents.find(({ id }) => normalizeId(id) === normalizeId(agentId));
  if (agent) {
    const isSelected = isSameModel(getModelSelection(config, agent).model, model) && readPrimary(agent).text;
    return isSelected ? [] : [createEdit(readPrimary(agent).path, formatReference(model))];
  }
  const createPath = (id: string): ConfigEdit['path'] =>
    agents[0]?.path[1] === 'list' ? ['agents', 'list', { where: 'id', equals: id }] : ['agents', 'entries', id];
  // The implicit or only agent stays the default, which OpenClaw requires to be marked once there are two.
  const needsMarker = agents.length <= 1 && config.agents?.ownership !== 'explicit' && !agents[0]?.config?.default;
  return [
    ...(needsMarker ? [createEdit([...createPath(agents[0]?.id ?? 'main'), 'default'], true)] : []),
    createEdit([...createPath(agentId), 'model', 'primary'], formatReference(model)),
  ];
}
