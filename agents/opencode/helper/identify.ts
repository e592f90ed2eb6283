import type { DeploymentFactsV1, RouteFacts } from 'modelfit/package';
import { describeModelName } from '../../_shared/model-name.ts';
import type { Setup } from './config.ts';
import { findKeySource, hasOAuthLogin } from './keys.ts';
import { readCapabilities, readModelSettings } from './model-settings.ts';
import { findExcludingKey, listRoleModels, type Model, resolveModel } from './models.ts';

/** The Messages client appends `/messages` to its URL, where an identity's URL is followed by `/v1/messages`. */
export const MESSAGES_URL_SUFFIX: string = '/v1';

/** Returns the default route and, as `routes`, every model that has a role or an entry. */
export function identifyDeployment(setup: Setup): DeploymentFactsV1 {
  const roleModels = listRoleModels(setup);
  const entryModels = Object.entries(setup.config.provider ?? {})
    .flatMap(([providerKey, provider]) =>
      Object.keys(provider?.models ?? {}).map((modelKey) => resolveModel(setup, { providerKey, modelKey })),
    )
    .filter((model) => !findExcludingKey(setup, model));
  const models: (Model & { role?: string })[] = [...roleModels, ...entryModels];
  const routes = Map.groupBy(models, ({ providerKey, modelId }) => `${providerKey}\n${modelId}`)
    .values()
    .flatMap((duplicates) => {
      const roles = duplicates.flatMap(({ role }) => role ?? []);
      return duplicates.slice(0, 1).map((model) => describeRoute(setup, model, roles));
    })
    .toArray();
  const defaultModel = roleModels.find(({ role }) => role === 'default');
  return { ...(defaultModel && describeEndpoint(setup, defaultModel)), ...(routes.length > 0 && { routes }) };
}

function describeRoute(setup: Setup, model: Model, roles: string[]): RouteFacts {
  return {
    roles: roles.length > 0 ? roles : ['available'],
    ...describeEndpoint(setup, model),
    ...describeModelName(model.modelId),
    capabilities: readCapabilities(model.entry),
    modelSettings: readModelSettings(setup, model),
    credential: findKeySource(setup, model),
  };
}

function describeEndpoint(setup: Setup, model: Model): Omit<DeploymentFactsV1, 'routes'> {
  const { providerKey, modelId, api } = model;
  const unsupportedApi = setup.unreadableReason ?? describeUnsupportedApi(setup, model);
  if (unsupportedApi) return { providerKey, modelId, unsupportedApi };
  const baseUrl = api === 'anthropic-messages' ? model.clientUrl?.replace(/\/v1\/*$/, '') : model.clientUrl;
  return { providerKey, modelId, api, baseUrl };
}

function describeUnsupportedApi(setup: Setup, { providerKey, api, npm, clientUrl }: Model): string | undefined {
  if (!api) return `opencode calls this model through ${npm}`;
  if (hasOAuthLogin(setup, providerKey)) return `opencode calls "${providerKey}" through the plugin of its OAuth login`;
  if (api === 'anthropic-messages' && clientUrl && !/\/v1\/*$/.test(clientUrl)) {
    return `expected a Messages URL that ends in ${MESSAGES_URL_SUFFIX}`;
  }
  return undefined;
}
