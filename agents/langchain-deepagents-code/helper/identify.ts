import type { CredentialSource, DeploymentFactsV1, RouteFacts } from 'modelfit/package';
import { getValue, isMapping, REDACTED } from '../../_shared/config-values.ts';
import { type AgentConfig, getModelParams, resolveVariableName } from './config.ts';
import {
  findClassifierModel,
  findDefaultModel,
  findSummarizationModel,
  getProviderConfig,
  type ModelReference,
  resolveModel,
} from './model-resolution.ts';
import { readCapabilities, readModelSettings } from './model-settings.ts';

interface ModelRole {
  readonly role: string;
  /** The key of the table `models` that assigns the role. */
  readonly key: string;
  findModel(config: AgentConfig): ModelReference;
}

/** The roles that one model has at a time. Any other listed model has the role `available`. */
export const MODEL_ROLES: readonly ModelRole[] = [
  { role: 'default', key: 'default', findModel: findDefaultModel },
  { role: 'auxiliary:auto-classifier', key: 'auto_classifier', findModel: findClassifierModel },
  { role: 'auxiliary:summarization', key: 'summarization_default', findModel: findSummarizationModel },
];

/** Returns the facts of the default route, and in `routes` those of every model that `config` names. */
export function identifyDeployment(config: AgentConfig): DeploymentFactsV1 {
  return { ...identifyModel(config, findDefaultModel(config)), routes: listRoutes(config) };
}

function listRoutes(config: AgentConfig): RouteFacts[] {
  const uses = [
    ...MODEL_ROLES.map(({ role, findModel }) => ({ role, ...findModel(config) })),
    ...Object.entries(config.models.providers ?? {})
      .filter(([, provider]) => provider?.enabled !== false)
      .flatMap(([providerKey, provider]) =>
        (provider?.models ?? []).map((modelId) => ({ role: 'available', providerKey, modelId })),
      ),
  ].filter(({ modelId }) => typeof modelId === 'string');
  const groups = Map.groupBy(uses, ({ providerKey, modelId }) => JSON.stringify([providerKey, modelId]));
  return [...groups.values()].map((group) => {
    const { providerKey, modelId } = group[0] ?? {};
    const assignedRoles = group.map(({ role }) => role).filter((role) => role !== 'available');
    const roles = assignedRoles.length > 0 ? assignedRoles : ['available'];
    if (providerKey === undefined || modelId === undefined) return { roles, modelId };
    const model = { providerKey, modelId };
    return {
      roles,
      ...identifyModel(config, model),
      capabilities: readCapabilities(config, model),
      modelSettings: readModelSettings(config, model),
      credential: findCredentialSource(config, providerKey, modelId),
    };
  });
}

function identifyModel(config: AgentConfig, { providerKey, modelId }: ModelReference): DeploymentFactsV1 {
  if (providerKey === undefined) return { modelId };
  const { api, baseUrl, unsupportedApi } = resolveModel(config, providerKey, modelId);
  const facts = { providerKey, modelId, api, unsupportedApi };
  if (baseUrl && baseUrl !== REDACTED) return { ...facts, baseUrl };
  const source = getProviderConfig(config, providerKey).base_url_env ?? `models.providers.${providerKey}.base_url`;
  return { ...facts, hints: { baseUrl: `set ${source} to a literal URL without credentials` } };
}

/** Returns the source of the key that the agent sends for the model. */
function findCredentialSource(config: AgentConfig, providerKey: string, modelId: string): CredentialSource {
  const { variables } = config;
  const { keyVariable, modelClass, baseUrl = '' } = resolveModel(config, providerKey, modelId);
  if (keyVariable === REDACTED) return { kind: 'store' };
  const name = keyVariable && resolveVariableName(variables, keyVariable);
  // A stored key overwrites the unprefixed variable only.
  if (name && name === keyVariable && config.storedCredentials.has(providerKey)) {
    return { kind: 'file', file: 'auth', path: ['credentials', providerKey, 'key'] };
  }
  if (name && variables[name]) return locateVariable(config, name);

  const provider = getProviderConfig(config, providerKey);
  if (getModelParams(provider, modelId).api_key) {
    const overrides = provider.params?.[modelId];
    const modelPath = isMapping(overrides) && overrides.api_key ? [modelId] : [];
    const path = ['models', 'providers', providerKey, 'params', ...modelPath, 'api_key'];
    return { kind: 'file', file: getValue(config.managedConfig, path) ? 'managed-config' : 'config', path };
  }
  const usesGateway = variables.LANGSMITH_GATEWAY && baseUrl.endsWith(`/${modelClass?.gatewayPath}`);
  const fallbackNames = [
    ...(usesGateway ? ['LANGSMITH_GATEWAY_API_KEY'] : []),
    ...(name ? [] : (modelClass?.fallbackKeyVariables ?? [])),
  ];
  const fallbackName = fallbackNames.find((candidate) => variables[candidate]) ?? name;
  return fallbackName ? locateVariable(config, fallbackName) : { kind: 'none' };
}

function locateVariable({ dotenvFileByVariable }: AgentConfig, name: string): CredentialSource {
  const file = dotenvFileByVariable.get(name);
  return file ? { kind: 'file', file, path: [name], variable: name } : { kind: 'variable', name };
}
