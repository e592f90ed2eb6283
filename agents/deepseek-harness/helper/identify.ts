import type { DeploymentFactsV1, RouteFacts } from 'modelfit/package';
import { describeModelName } from '../../_shared/model-name.ts';
import { findKeySource } from './credentials.ts';
import type { Setup } from './documents.ts';
import { readCapabilities, readModelSettings } from './model-settings.ts';
import {
  findDefaultModel,
  isSameModel,
  listConfiguredModels,
  listProviderKeys,
  type Model,
  SUPPORTED_APIS,
} from './models.ts';

/** Returns the default route and, as `routes`, that one and every other model that settings.yaml lists. */
export function identifyDeployment(setup: Setup): DeploymentFactsV1 {
  // Without a file, nothing shows that the harness is in use.
  if (!setup.settings && !setup.credentials && !setup['user-env'] && !setup.sessions) return {};
  const defaultModel = findDefaultModel(setup);
  const otherModels = listProviderKeys(setup)
    .flatMap((providerKey) => listConfiguredModels(setup, providerKey))
    .filter((model) => !isSameModel(model, defaultModel));
  const routes = [defaultModel, ...otherModels].map(
    (model): RouteFacts => ({
      roles: [model === defaultModel ? 'default' : 'available'],
      ...describeEndpoint(setup, model),
      ...describeModelName(model.modelId),
      capabilities: readCapabilities(model),
      modelSettings: readModelSettings(setup, model),
      credential: findKeySource(setup, model),
    }),
  );
  return { ...describeEndpoint(setup, defaultModel), routes };
}

function describeEndpoint(setup: Setup, model: Model): Omit<DeploymentFactsV1, 'routes'> {
  const { providerKey, modelId, api, baseUrl } = model;
  if (setup.unreadableReason) return { providerKey, modelId, unsupportedApi: setup.unreadableReason };
  if (api && !SUPPORTED_APIS.includes(api)) {
    return { providerKey, modelId, unsupportedApi: `DeepSeek Harness calls this model through ${api}` };
  }
  return { providerKey, modelId, api, baseUrl };
}
