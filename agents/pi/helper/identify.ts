import type { CredentialSource, DeploymentFactsV1, RouteFacts } from 'modelfit/package';
import { describeModelName } from '../../_shared/model-name.ts';
import { isChatModel, listModelEntries, type PiDocuments, parseVariableReference } from './documents.ts';
import { readCapabilities, readModelSettings } from './model-settings.ts';
import {
  type Environment,
  findStartupModel,
  listEnabledModels,
  listKeyVariables,
  listModels,
  type Model,
} from './models.ts';

export const SUPPORTED_APIS: readonly string[] = [
  'openai-completions',
  'openai-responses',
  'anthropic-messages',
  'google-generative-ai',
];

/** Returns the route on which Pi starts and, as `routes`, that one and every other model that the user has configured. */
export function identifyDeployment(documents: PiDocuments, environment: Environment): DeploymentFactsV1 {
  const startupModel = findStartupModel(documents, environment);
  const models = [...(startupModel ? [startupModel] : []), ...listConfiguredModels(documents, environment)];
  const routes = Map.groupBy(models, ({ providerKey, modelId }) => `${providerKey}\n${modelId}`)
    .values()
    .flatMap((duplicates) => duplicates.slice(0, 1))
    .map(
      (model): RouteFacts => ({
        roles: [model === startupModel ? 'default' : 'available'],
        ...describeEndpoint(model),
        ...describeModelName(model.modelId),
        capabilities: readCapabilities(documents, model),
        modelSettings: readModelSettings(documents, model),
        credential: findCredential(documents, environment, model.providerKey),
      }),
    )
    .toArray();
  const { defaultProvider: providerKey, defaultModel: modelId } = documents.settings ?? {};
  const defaultFacts = startupModel ? describeEndpoint(startupModel) : { providerKey, modelId };
  return { ...defaultFacts, ...(routes.length > 0 && { routes }) };
}

/** Returns the models that have an entry in models.json, and the catalog models that `enabledModels` names without a glob. */
function listConfiguredModels(documents: PiDocuments, environment: Environment): Model[] {
  const definedModels = Object.entries(documents.models?.providers ?? {}).flatMap(([providerKey, provider]) => {
    const ids = new Set(listModelEntries(provider).flatMap((entry) => (isChatModel(entry) ? entry.id : [])));
    return listModels(documents, providerKey).filter(({ modelId }) => ids.has(modelId));
  });
  const patterns = documents.settings?.enabledModels;
  const enabledModels = Array.isArray(patterns) ? patterns.filter((pattern) => !/[*?]/.test(pattern)) : [];
  return [...definedModels, ...listEnabledModels({ ...documents, settings: { enabledModels } }, environment)];
}

function describeEndpoint({ providerKey, modelId, api, baseUrl }: Model): Omit<DeploymentFactsV1, 'routes'> {
  if (api && !SUPPORTED_APIS.includes(api)) {
    return { providerKey, modelId, unsupportedApi: `Pi calls this model through ${api}` };
  }
  return { providerKey, modelId, api, baseUrl: baseUrl || undefined };
}

/** A stored login takes precedence over `apiKey`, and `apiKey` over a built-in provider's variables. */
function findCredential(
  { auth, models }: PiDocuments,
  environment: Environment,
  providerKey: string,
): CredentialSource {
  const login = auth?.[providerKey];
  if (login) return login.key ? describeKey(login.key, 'auth', [providerKey, 'key']) : { kind: 'store' };
  const apiKey = models?.providers?.[providerKey]?.apiKey;
  if (apiKey) return describeKey(apiKey, 'models', ['providers', providerKey, 'apiKey']);
  const variables = listKeyVariables(providerKey);
  const name = variables.find((variable) => environment[variable]) ?? variables.at(-1);
  return name ? { kind: 'variable', name } : { kind: 'none' };
}

function describeKey(value: string, file: string, path: string[]): CredentialSource {
  const name = parseVariableReference(value);
  if (name) return { kind: 'variable', name };
  return String(value).startsWith('!') ? { kind: 'command' } : { kind: 'file', file, path };
}
