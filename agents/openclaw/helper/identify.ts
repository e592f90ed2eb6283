/** Reports every route that openclaw.json describes. */
import type { DeploymentFactsV1, RouteFacts } from 'modelfit/package';
import { describeModelName } from '../../_shared/model-name.ts';
import { type AgentScope, getDefaultsScope, normalizeId } from './config.ts';
import { findKeySource } from './credentials.ts';
import { findUnresolvedVariable, type LoadedConfig } from './loader.ts';
import { getCapabilities, readModelSettings } from './model-settings.ts';
import { findModelOverrides, formatReference, type ModelReference, resolveModel } from './models.ts';
import { groupModelUses, type ModelUse } from './roles.ts';

export const SUPPORTED_APIS: readonly string[] = [
  'openai-completions',
  'openai-responses',
  'anthropic-messages',
  'google-generative-ai',
  'ollama',
];

/** The values of `agentRuntime.id` with which OpenClaw sends the requests itself. */
const OWN_RUNTIME_IDS = ['openclaw', 'pi', 'auto', 'default'];

/** Returns the facts of each route, and those of the default route at the top level too. */
export function identifyRoutes(loaded: LoadedConfig): DeploymentFactsV1 {
  const routes = [...groupModelUses(loaded.effective).values()].map((uses) => describeRoute(loaded, uses));
  const { providerKey, modelId, api, baseUrl, unsupportedApi, hints } =
    routes.find(({ roles }) => roles.includes('default')) ?? {};
  const runtimeVersion = loaded.effective.meta?.lastTouchedVersion;
  return { providerKey, modelId, api, baseUrl, unsupportedApi, hints, runtimeVersion, routes };
}

/** `uses` are those of one model. The settings are those of its first use. */
function describeRoute(loaded: LoadedConfig, uses: readonly ModelUse[]): RouteFacts {
  const { agent, model, text } = uses[0] as ModelUse;
  const activeRoles = [...new Set(uses.map(({ role }) => role))].filter((role) => role !== 'available');
  const roles = activeRoles.length > 0 ? activeRoles : ['available'];
  const modelHint = describeUnresolvedVariable(text ?? model.modelId);
  if (modelHint) return { roles, hints: { providerKey: modelHint, modelId: modelHint } };

  const { api, baseUrl } = resolveModel(loaded, model);
  const unsupportedApi = getUnsupportedReason(loaded, model, agent);
  const baseUrlHint = describeUnresolvedVariable(baseUrl);
  const modelSettings = readModelSettings(loaded, model, agent);
  return {
    roles,
    ...model,
    ...(unsupportedApi ? { unsupportedApi } : { api }),
    ...(baseUrlHint ? { hints: { baseUrl: baseUrlHint } } : { baseUrl }),
    ...describeModelName(model.modelId),
    capabilities: getCapabilities(modelSettings),
    modelSettings,
    credential: findKeySource(loaded, model.providerKey),
  };
}

/** Returns why the requests of `model` under `agent` do not follow a provider block, or undefined if they do. */
export function getUnsupportedReason(
  loaded: LoadedConfig,
  model: ModelReference,
  agent: AgentScope,
): string | undefined {
  const { api, entry, provider } = resolveModel(loaded, model);
  if (api && !SUPPORTED_APIS.includes(api)) return `the provider "${model.providerKey}" uses the API ${api}`;

  const scopes = [agent, getDefaultsScope(loaded.effective)];
  const exactOverrides = scopes.map((scope) => findModelOverrides(scope, model)?.overrides);
  const wildcardOverrides = scopes.map((scope) => scope.config?.models?.[`${model.providerKey}/*`]);
  const runtimeId = [...exactOverrides, entry, ...wildcardOverrides, provider.config]
    .map((settings) => normalizeId(settings?.agentRuntime?.id))
    .find(Boolean);
  if (!runtimeId || OWN_RUNTIME_IDS.includes(runtimeId)) return undefined;
  return `agentRuntime.id passes ${formatReference(model)} to the ${runtimeId} runtime, which has its own config`;
}

/** Returns a hint if `text` refers to a variable whose value the helper does not have. */
export function describeUnresolvedVariable(text: string | undefined): string | undefined {
  const name = findUnresolvedVariable(text);
  return name && `set ${name}, to which openclaw.json refers, to the value that OpenClaw runs with`;
}
