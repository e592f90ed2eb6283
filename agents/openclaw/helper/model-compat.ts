/** The helper of the contract `openclaw.model-compat`. */

import type { ContractInput } from 'modelfit/catalog';
import type { AgentRuntimeOperationResultV1, ConfigEdit, OptimizeRequest } from 'modelfit/package';
import { isMapping, isSameUrl, type Mapping } from '../../_shared/config-values.ts';
import { COMPAT_PLUGIN_ID, type CompatSettings } from '../optimizations/artifacts/model-compat/settings.ts';
import { isReservedProviderKey } from './built-in-providers.ts';
import {
  type AgentScope,
  createDefaultEdit,
  createLeafEdits,
  createPluginEdits,
  createRefusal,
  formatPath,
  getDefaultsScope,
  getPluginDisabledReason,
  listAgents,
  normalizeId,
  type OpenClawConfig,
  type ToolsConfig,
} from './config.ts';
import { getIncludeRefusal, loadConfig } from './loader.ts';
import { findModelOverrides, formatReference, getDefaultAgent, isSameModel } from './models.ts';
import { listActiveUses } from './roles.ts';
import { compareRoute, type RouteChange } from './route-change.ts';

type CompatInput = ContractInput<'openclaw', 'openclaw.model-compat', 1>;

/** A value in openclaw.json, with its key for messages. */
type KeyedValue<Value> = readonly [key: string, value: Value | undefined];

const OTHER_PROVIDER_KEY_HINT =
  'Set inSandbox.providerKey to another name, such as "inference", and pass --api-key-env';

export default function proposeCompatEdits(request: OptimizeRequest<CompatInput>): AgentRuntimeOperationResultV1 {
  const loaded = loadConfig(request);
  const change = compareRoute(loaded, request.identity);
  const { providerKey, modelId } = change.target;
  const { compat, maxTokens, contextWindow, reasoning, toolSearch, ...settings } = request.input;
  const needsPlugin = Object.keys(settings).length > 0;
  const pluginEntry = { config: { providers: { [providerKey]: { [modelId]: settings } } } };
  const edits = [
    ...getEntryEdits(change, { compat, maxTokens, contextWindow, reasoning }),
    ...createLeafEdits(['tools', 'toolSearch'], toolSearch),
    ...(needsPlugin ? createPluginEdits(COMPAT_PLUGIN_ID, request.artifacts['model-compat'], pluginEntry) : []),
  ];

  const config = loaded.effective;
  const refusal =
    (needsPlugin && (getPluginRefusal(config, change) ?? findParamsConflict(config, change, settings))) ||
    (compat && getCatalogRefusal(change)) ||
    (toolSearch !== undefined && findCodeModeConflict(config, change, request.routes)) ||
    getIncludeRefusal(loaded, edits);
  if (refusal) return createRefusal(refusal);
  const claims = needsPlugin ? [`OpenClaw runs the plugin for ${modelId}: ${Object.keys(settings).join(', ')}`] : [];
  return { protocol: 1, edits, claims };
}

function getEntryEdits({ target, current, addsEntry }: RouteChange, entry: Mapping): ConfigEdit[] {
  const edits = createLeafEdits(current.path, entry);
  // If the model runs without an entry, these edits create one, and OpenClaw requires it to have a name.
  const createsEntry = edits.length > 0 && !current.entry && !addsEntry;
  return createsEntry ? [...edits, createDefaultEdit([...current.path, 'name'], target.modelId)] : edits;
}

function getPluginRefusal(config: OpenClawConfig, { target: { providerKey } }: RouteChange): string | undefined {
  const reserved = `OpenClaw reserves the provider key "${providerKey}" for a plugin of its own. ${OTHER_PROVIDER_KEY_HINT}`;
  const reason = getPluginDisabledReason(COMPAT_PLUGIN_ID, config) ?? (isReservedProviderKey(providerKey) && reserved);
  return reason ? `the profile needs the plugin ${COMPAT_PLUGIN_ID}, but ${reason}` : undefined;
}

/** At a hosted built-in provider's own URL, OpenClaw prefers the flags in its model catalog to those in the config. */
function getCatalogRefusal({ target, current: { provider } }: RouteChange): string | undefined {
  const { baseUrl, api, modelSource } = provider.builtIn ?? {};
  if (modelSource === 'discovery' || api !== target.api || !isSameUrl(baseUrl, target.baseUrl)) return undefined;
  return `the profile needs compat flags, but OpenClaw takes those of the built-in provider "${target.providerKey}" from its own catalog. ${OTHER_PROVIDER_KEY_HINT}`;
}

/** Code Mode replaces the tool list whatever `tools.toolSearch` says. */
function findCodeModeConflict(
  config: OpenClawConfig,
  change: RouteChange,
  routes: OptimizeRequest['routes'],
): string | undefined {
  const isPreferred = change.current.entry?.compat?.codeMode === 'preferred';
  const getModelSetting = (scope: AgentScope): KeyedValue<unknown> => {
    const { key, overrides } = findModelOverrides(scope, change.target) ?? {};
    return [`${formatPath(scope.path)}.models["${key}"].codeMode`, overrides?.codeMode];
  };
  const readEnabled = ({ codeMode }: ToolsConfig = {}): unknown => (isMapping(codeMode) ? codeMode.enabled : codeMode);
  // An absent global setting means "auto", and an object without `enabled` means false.
  const globalValue = config.tools?.codeMode === undefined ? 'auto' : (readEnabled(config.tools) ?? false);

  for (const agent of listAgentsOnRoute(config, change, routes)) {
    const settingsByPrecedence: KeyedValue<unknown>[] = [
      getModelSetting(agent),
      [`${formatPath(agent.path)}.tools.codeMode`, readEnabled(agent.config?.tools)],
      getModelSetting(getDefaultsScope(config)),
      ['tools.codeMode', globalValue],
    ];
    const [key, value] = settingsByPrecedence.find((setting) => setting[1] !== undefined) ?? [];
    if (value === true || (value === 'auto' && isPreferred)) {
      return `the profile sets tools.toolSearch, but ${key} is ${value}, and Code Mode overrides Tool Search. Set it to false, or set codeMode to false for ${formatReference(change.target)} alone under the agent's "models"`;
    }
  }
  return undefined;
}

/** Lists the agents that run the target model once the deployment of `routes` is applied. */
function listAgentsOnRoute(
  config: OpenClawConfig,
  { target, selection }: RouteChange,
  routes: OptimizeRequest['routes'],
): AgentScope[] {
  const route = routes?.find(({ providerKey, modelId }) =>
    isSameModel({ providerKey: normalizeId(providerKey), modelId }, target),
  );
  const roles = route?.roles ?? ['default'];
  const isShared = roles.includes('default') || roles.includes('fallback');
  const gainsModel = ({ id, config: agent }: AgentScope): boolean =>
    roles.includes(`agent:${normalizeId(id)}`) || (isShared && selection.scope.id === undefined && !agent?.model);
  return [
    ...(isShared ? [getDefaultAgent(config)] : []),
    ...listAgents(config).filter(gainsModel),
    ...listActiveUses(config, target).map(({ agent }) => agent),
  ];
}

/** The plugin overrides request fields without editing the user's keys, so core cannot detect this conflict. */
function findParamsConflict(
  config: OpenClawConfig,
  { target }: RouteChange,
  settings: CompatSettings,
): string | undefined {
  const { omittedRequestFields = [], requestFields, request } = settings;
  const omittedFields = [...omittedRequestFields, ...(request?.omitFields ?? [])].map((field) => [field, undefined]);
  const requiredFields: Mapping = { ...requestFields, ...Object.fromEntries(omittedFields), ...request?.setFields };
  const paramsByKey = [getDefaultsScope(config), ...listAgents(config)].flatMap((scope): KeyedValue<Mapping>[] => {
    const { key, overrides } = findModelOverrides(scope, target) ?? {};
    return [
      [formatPath(scope.path), scope.config?.params],
      [`${formatPath(scope.path)}.models["${key}"]`, overrides?.params],
    ];
  });

  for (const [key, params] of paramsByKey) {
    const extraBody: Mapping = Object(params?.extra_body ?? params?.extraBody);
    const templateArguments: Mapping = Object(
      extraBody.chat_template_kwargs ?? params?.chat_template_kwargs ?? params?.chatTemplateKwargs,
    );
    // Directly under `params`, `thinking` is OpenClaw's thinking level and never reaches the request.
    const { thinking: _level, topP, ...directFields } = params ?? {};
    const conflict =
      describeFieldConflict(requiredFields, { top_p: topP, ...directFields, ...extraBody }) ??
      describeFieldConflict(settings.chatTemplateKwargs, templateArguments);
    if (conflict) return `the profile needs ${conflict}, but ${key}.params sets another value. Remove it there`;
  }
  return undefined;
}

/** Describes the first of `expected` to which `actual` gives another value. An undefined value means "absent". */
function describeFieldConflict(expected: Mapping | undefined, actual: Mapping): string | undefined {
  const [key, value] =
    Object.entries(expected ?? {}).find(([name, own]) => actual[name] !== undefined && actual[name] !== own) ?? [];
  return key && (value === undefined ? `no ${key}` : `${key} = ${value}`);
}
