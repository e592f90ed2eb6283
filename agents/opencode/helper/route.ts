import type {
  AgentRuntimeOperationResultV1,
  ConfigEdit,
  IdentifyRequest,
  RouteInput,
  RouteRequest,
} from 'modelfit/package';
import { isSameUrl } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import { describeIneffectiveEdit, readSetup, type Setup } from './config.ts';
import { identifyDeployment, MESSAGES_URL_SUFFIX } from './identify.ts';
import { findKeySource, hasOAuthLogin, listKeyVariables } from './keys.ts';
import { createSettingEdits } from './model-settings.ts';
import {
  CLIENTS,
  findDefaultClient,
  findExcludingKey,
  findModel,
  getRolePath,
  listRoleModels,
  type Model,
  resolveModel,
} from './models.ts';

interface Route extends RouteInput {
  readonly roles: readonly string[];
  /** The model as the config defines it now. */
  readonly model: Model;
  readonly modelId: string;
  readonly api: string;
  readonly npm: string;
  readonly clientUrl: string;
}

/** opencode calls these providers through the Responses API, whatever their client library. */
const RESPONSES_PROVIDERS = ['openai', 'meta', 'xai'];

/** Returns the routes that opencode's files describe, or the edits that give it the route of `request.identity`. */
export default function handleRouteRequest(request: RouteRequest | IdentifyRequest): AgentRuntimeOperationResultV1 {
  const setup = readSetup(request);
  if (request.operation === 'identify') return { protocol: 1, edits: [], output: { ...identifyDeployment(setup) } };

  const route = createRoute(request, setup);
  const { capabilities } = request.identity.inference.model;
  const settingEdits = createSettingEdits(setup, route.model, capabilities, route.modelSettings);
  const edits = [
    ...createEndpointEdits(route, setup, settingEdits.length > 0),
    ...(route.roles.length > 0 ? createKeyEdits(route, setup) : []),
    ...settingEdits,
    ...createRoleEdits(route, setup),
  ];
  const refusal = getRefusal(route, setup, edits) ?? describeIneffectiveEdit(setup, edits);
  return refusal ? { protocol: 1, edits: [], refusal } : { protocol: 1, edits, notices: listNotices(route, setup) };
}

function createRoute({ identity, input }: RouteRequest, setup: Setup): Route {
  const { inSandbox, api, endpoint } = identity.inference;
  const modelId = identity.inference.model.id;
  const model = findModel(setup, inSandbox.providerKey, modelId);
  const url = inSandbox.baseUrl ?? endpoint.url;
  const clientUrl = api === 'anthropic-messages' ? url.replace(/\/*$/, MESSAGES_URL_SUFFIX) : url;
  const npm = [String(input.modelSettings?.npm), model.npm].find((name) => CLIENTS[name]?.api === api);
  const { roles = ['default'] } = input;
  return { ...input, roles, model, modelId, api, clientUrl, npm: npm ?? findDefaultClient(api) ?? '' };
}

function getRefusal(route: Route, setup: Setup, edits: readonly ConfigEdit[]): string | undefined {
  const { model, api } = route;
  const { providerKey } = model;
  const advice = 'Choose another inSandbox.providerKey';
  if (!route.npm)
    return `expected one of the APIs openai-completions, openai-responses, anthropic-messages, got ${api}`;
  if (providerKey.includes('/')) return `expected a provider key without "/", got "${providerKey}"`;
  if (RESPONSES_PROVIDERS.includes(providerKey) && api !== 'openai-responses') {
    return `opencode calls "${providerKey}" through openai-responses only, got ${api}. ${advice}`;
  }
  if (hasOAuthLogin(setup, providerKey) && edits.some(({ path }) => path[0] === 'provider')) {
    return `the OAuth login for "${providerKey}" determines its URL and key. ${advice}`;
  }
  if (model.modelId !== route.modelId) {
    return `the entry ${model.modelKey} of "${providerKey}" has the id ${model.modelId}. ${advice}`;
  }
  const unknownRole = route.roles.find((role) => role !== 'available' && !getRolePath(setup, role));
  if (unknownRole) return `expected the role default, available, agent:NAME or auxiliary:small, got ${unknownRole}`;
  const excludingKey = findExcludingKey(setup, model);
  return excludingKey && `${excludingKey} hides ${providerKey}/${model.modelKey} from opencode. Change that list`;
}

/** Returns the edits that list the model with the route's URL and client library. It sets only the values that differ. */
function createEndpointEdits(route: Route, setup: Setup, hasSettings: boolean): ConfigEdit[] {
  const { model, npm, clientUrl } = route;
  const { providerKey, modelKey } = model;
  const provider = setup.config.provider?.[providerKey];
  const isBuiltIn = providerKey in BUILT_IN_PROVIDERS;
  // A built-in provider's catalog is too large to read, so only a model in use is assumed to be in it.
  const isInCatalog = isBuiltIn && listRoleModels(setup).some((other) => isSameModel(other, model));
  const needsEntry = !model.entry && (!isInCatalog || hasSettings || model.npm !== npm);
  // A new entry takes the provider's `npm` and `api`.
  const current = needsEntry ? resolveNewEntry(setup, model) : model;
  const hasOtherModels = isBuiltIn || Object.keys(provider?.models ?? {}).some((key) => key !== modelKey);
  const npmPath = hasOtherModels || model.entry?.provider?.npm ? ['models', modelKey, 'provider', 'npm'] : ['npm'];
  const createEdit = (path: readonly string[], value: string): ConfigEdit => ({
    file: 'config',
    path: ['provider', providerKey, ...path],
    value,
    keepWithParent: true,
  });
  const hasUrl = isSameUrl(current.clientUrl, clientUrl) && (current.npm === npm || provider?.options?.baseURL);
  return [
    ...(current.npm === npm ? [] : [createEdit(npmPath, npm)]),
    ...(hasUrl ? [] : [createEdit(['options', 'baseURL'], clientUrl)]),
    ...(needsEntry ? [createEdit(['models', modelKey, 'id'], modelKey)] : []),
  ];
}

function resolveNewEntry(setup: Setup, model: Model): Model {
  const provider = { ...setup.config.provider?.[model.providerKey], models: { [model.modelKey]: {} } };
  return resolveModel({ ...setup, config: { provider: { [model.providerKey]: provider } } }, model);
}

function createKeyEdits({ model, npm, clientUrl, apiKeyEnv }: Route, setup: Setup): ConfigEdit[] {
  const path = ['provider', model.providerKey, 'options', 'apiKey'];
  const source = findKeySource(setup, { ...model, npm });
  const isSameOrigin = URL.parse(model.clientUrl ?? '')?.origin === URL.parse(clientUrl)?.origin;
  const provider = setup.config.provider?.[model.providerKey];
  const isImplicit = provider?.options?.apiKey === undefined;
  if (apiKeyEnv) {
    const isInEffect = source.kind === 'variable' && source.name === apiKeyEnv && (isSameOrigin || !isImplicit);
    return isInEffect ? [] : [{ file: 'config', path, value: `{env:${apiKeyEnv}}` }];
  }
  // Without a key in the config, opencode would send a vendor's key variable to the new origin.
  const hasVendorKey = isImplicit && !provider?.env && listKeyVariables(setup, { ...model, npm }).length > 0;
  const needsPlaceholder = hasVendorKey && source.kind === 'variable' && !isSameOrigin;
  return needsPlaceholder ? [{ file: 'config', path, value: 'unused', default: true }] : [];
}

function createRoleEdits({ model, roles }: Route, setup: Setup): ConfigEdit[] {
  const currentRoles = listRoleModels(setup).flatMap((other) => (isSameModel(other, model) ? other.role : []));
  return roles
    .filter((role) => !currentRoles.includes(role))
    .flatMap((role) => {
      const path = getRolePath(setup, role);
      return path ? [{ file: 'config', path, value: `${model.providerKey}/${model.modelKey}` }] : [];
    });
}

function listNotices({ model, roles, applied }: Route, setup: Setup): string[] {
  const previous = applied ?? listRoleModels(setup).find(({ role }) => role === 'default');
  if (!roles.includes('default') || !previous || isSameModel(previous, model)) return [];
  return [
    `opencode's saved conversations still select ${previous.providerKey}/${previous.modelId}. ` +
      `To resume one on the new model, run: opencode --continue --model ${model.providerKey}/${model.modelKey}`,
  ];
}

function isSameModel(a: Pick<Model, 'providerKey' | 'modelId'>, b: Model): boolean {
  return a.providerKey === b.providerKey && a.modelId === b.modelId;
}
