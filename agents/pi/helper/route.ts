import type {
  AgentRuntimeOperationResultV1,
  ConfigEdit,
  EditPath,
  IdentifyRequest,
  RouteInput,
  RouteRequest,
} from 'modelfit/package';
import { isSameUrl } from '../../_shared/config-values.ts';
import { findModelEntry, listModelEntries, type PiDocuments, parseVariableReference } from './documents.ts';
import { identifyDeployment, SUPPORTED_APIS } from './identify.ts';
import { createSettingEdits } from './model-settings.ts';
import {
  type Environment,
  findStartupModel,
  isSameModel,
  listCatalogModels,
  listEnabledModels,
  listKeyVariables,
  listModels,
  type Model,
  resolveModel,
} from './models.ts';

interface Route extends Required<Model>, RouteInput {}

/** Returns the routes that Pi's files describe, or the edits that give Pi the route of `request.identity`. */
export default function handleRouteRequest(request: RouteRequest | IdentifyRequest): AgentRuntimeOperationResultV1 {
  const documents: PiDocuments = request.documents;
  const { environment = {} } = request;
  if (request.operation === 'identify') {
    return { protocol: 1, edits: [], output: { ...identifyDeployment(documents, environment) } };
  }

  const { inSandbox, model, api, endpoint } = request.identity.inference;
  const baseUrl = inSandbox.baseUrl ?? endpoint.url;
  const route: Route = { ...request.input, providerKey: inSandbox.providerKey, modelId: model.id, api, baseUrl };
  const { roles = ['default'], modelSettings } = request.input;
  const isDefault = roles.includes('default');
  const edits = [
    ...createEndpointEdits(route, documents),
    ...(roles.length > 0 ? createKeyEdits(route, documents, environment) : []),
    ...createSettingEdits(documents, route, model.capabilities, modelSettings),
    ...(isDefault ? createSelectionEdits(route, documents, environment) : []),
  ];
  const refusal = getRefusal(route, documents, edits);
  if (refusal) return { protocol: 1, edits: [], refusal };
  return { protocol: 1, edits, notices: isDefault ? listNotices(route, documents, environment) : [] };
}

function getRefusal(route: Route, documents: PiDocuments, edits: readonly ConfigEdit[]): string | undefined {
  const { providerKey, modelId, api, apiKeyEnv } = route;
  if (!SUPPORTED_APIS.includes(api)) return `expected one of the APIs ${SUPPORTED_APIS.join(', ')}, got ${api}`;

  const storedLogin = documents.auth?.[providerKey];
  if (apiKeyEnv && storedLogin && parseVariableReference(storedLogin.key) !== apiKeyEnv) {
    return `the login for "${providerKey}" in auth.json takes precedence over ${apiKeyEnv}. Run /logout in Pi, or choose another inSandbox.providerKey`;
  }
  const entryCount = listModelEntries(documents.models?.providers?.[providerKey]).filter(
    (entry) => entry?.id === modelId,
  ).length;
  if (entryCount > 1 && edits.some(({ file, path }) => file === 'models' && path[2] === 'models')) {
    return `expected one entry for ${modelId} under "${providerKey}" in models.json, found ${entryCount}. Remove the duplicates`;
  }
  return undefined;
}

/** Returns the edits that list the model with the route's URL and API. It sets only the values that differ. */
function createEndpointEdits(route: Route, documents: PiDocuments): ConfigEdit[] {
  const { providerKey, modelId, api, baseUrl } = route;
  const provider = documents.models?.providers?.[providerKey];
  const entry = findModelEntry(provider, modelId);
  const current = resolveModel(documents, providerKey, modelId, api);
  // An entry replaces the catalog's definition of the model, with its context window, reasoning and input types.
  // Without any definition, Pi silently starts on another model.
  const needsEntry =
    !entry && (!current.isListed || current.api !== api || route.modelSettings?.replacesCatalogModel === true);

  const entryPath: EditPath = ['providers', providerKey, 'models', { where: 'id', equals: modelId }];
  const setField = (field: 'baseUrl' | 'api', value: string, isPerModel: boolean): ConfigEdit[] => {
    if (isPerModel) return [{ file: 'models', path: [...entryPath, field], value }];
    const providerEdit = { file: 'models', path: ['providers', providerKey, field], value, keepWithParent: true };
    return [
      ...(provider?.[field] === value ? [] : [providerEdit]),
      ...(entry?.[field] === undefined ? [] : [{ file: 'models', path: [...entryPath, field] }]),
    ];
  };
  // A new origin is set on the provider, because its key goes to the URLs of all its models.
  const isUrlPerModel =
    getOrigin(current.baseUrl) === getOrigin(baseUrl) &&
    (entry?.baseUrl !== undefined || (!provider?.baseUrl && (needsEntry || entry !== undefined)));
  return [
    ...(isSameUrl(current.baseUrl, baseUrl) ? [] : setField('baseUrl', baseUrl, isUrlPerModel)),
    ...(current.api === api ? [] : setField('api', api, hasEntryInheritingOtherApi(route, documents))),
    ...(needsEntry ? [{ file: 'models', path: [...entryPath, 'id'], value: modelId, keepWithParent: true }] : []),
  ];
}

/** Whether setting the provider's `api` would change the API of another model. */
function hasEntryInheritingOtherApi({ providerKey, modelId, api }: Route, documents: PiDocuments): boolean {
  const inheritingIds = new Set(
    listModelEntries(documents.models?.providers?.[providerKey])
      .filter((entry) => entry?.id !== modelId && !entry?.api)
      .map((entry) => entry?.id),
  );
  return listModels(documents, providerKey).some(
    (model) => inheritingIds.has(model.modelId) && model.api !== undefined && model.api !== api,
  );
}

function createKeyEdits(route: Route, documents: PiDocuments, environment: Environment): ConfigEdit[] {
  const { providerKey, baseUrl, apiKeyEnv } = route;
  const apiKey = documents.models?.providers?.[providerKey]?.apiKey;
  const path: EditPath = ['providers', providerKey, 'apiKey'];
  const catalogModels = listCatalogModels(documents, providerKey);
  const hasRouteOrigin = (model: Model): boolean => getOrigin(model.baseUrl) === getOrigin(baseUrl);
  const sendsBuiltInKey =
    !apiKey && catalogModels.length > 0 && listModels(documents, providerKey).some(hasRouteOrigin);
  if (apiKeyEnv) {
    const currentVariable = sendsBuiltInKey
      ? listKeyVariables(providerKey).find((name) => name === apiKeyEnv || environment[name])
      : parseVariableReference(apiKey);
    return currentVariable === apiKeyEnv ? [] : [{ file: 'models', path, value: `\${${apiKeyEnv}}` }];
  }
  if (apiKey || documents.auth?.[providerKey] || sendsBuiltInKey || catalogModels.some(hasRouteOrigin)) return [];
  // Pi hides a custom provider that has no key, and sends a built-in provider's key variable to any baseUrl.
  return [{ file: 'models', path, value: 'unused', default: true }];
}

function createSelectionEdits(route: Route, documents: PiDocuments, environment: Environment): ConfigEdit[] {
  const { providerKey, modelId } = route;
  if (isSameModel(route, findStartupModel(documents, environment))) return [];
  const isExcluded =
    Boolean(documents.settings?.enabledModels?.length) &&
    !listEnabledModels(documents, environment, route).some((model) => isSameModel(model, route));
  const memberPath: EditPath = ['enabledModels', { member: `${providerKey}/${modelId}` }];
  return [
    { file: 'settings', path: ['defaultProvider'], value: providerKey },
    { file: 'settings', path: ['defaultModel'], value: modelId },
    ...(isExcluded ? [{ file: 'settings', path: memberPath, value: true }] : []),
  ];
}

function listNotices(route: Route, documents: PiDocuments, environment: Environment): string[] {
  const previous = route.applied ?? findStartupModel(documents, environment);
  if (!documents.sessions || !previous || isSameModel(route, previous)) return [];
  return [
    `Pi's saved conversations still select ${previous.providerKey}/${previous.modelId}. ` +
      `To resume one on the new model, run: pi --continue --model ${route.providerKey}/${route.modelId}`,
  ];
}

function getOrigin(url: string = ''): string | undefined {
  return URL.parse(url)?.origin;
}
