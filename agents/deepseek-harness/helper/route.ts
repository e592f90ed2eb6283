import type {
  AgentRuntimeOperationResultV1,
  ConfigEdit,
  IdentifyRequest,
  RouteInput,
  RouteRequest,
} from 'modelfit/package';
import { isSameUrl } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import { findKeySource, listKeyVariables } from './credentials.ts';
import { readSetup, type Setup } from './documents.ts';
import { identifyDeployment } from './identify.ts';
import { createSettingEdits } from './model-settings.ts';
import {
  CHAT_API,
  findDefaultModel,
  getEntryPath,
  getProviderPath,
  isSameModel,
  listConfiguredModels,
  listEntries,
  type Model,
  NATIVE_PROVIDER,
  resolveModel,
  SUPPORTED_APIS,
  usesModelList,
} from './models.ts';

interface Route extends RouteInput {
  /** The model as settings.yaml defines it now. */
  readonly model: Model;
  readonly api: string;
  readonly baseUrl: string;
  /** Whether the model needs a new item of `models`. */
  readonly needsEntry: boolean;
}

/** Returns the routes that the harness's files describe, or the edits that give it the route of `request.identity`. */
export default function handleRouteRequest(request: RouteRequest | IdentifyRequest): AgentRuntimeOperationResultV1 {
  const setup = readSetup(request);
  if (request.operation === 'identify') return { protocol: 1, edits: [], output: { ...identifyDeployment(setup) } };

  const { inference } = request.identity;
  const { roles = ['default'], modelSettings } = request.input;
  const model = resolveModel(setup, inference.inSandbox.providerKey, inference.model.id);
  const entryPath = getEntryPath(model, request.routes);
  const settingEdits = createSettingEdits(model, entryPath, inference.model.capabilities, modelSettings);
  // The native provider accepts a model that it does not list.
  const needsList =
    model.providerKey === NATIVE_PROVIDER
      ? settingEdits.some(({ path }) => path[1] === 'models')
      : usesModelList(model, request.routes);
  const needsEntry = needsList && !listEntries(model.provider).some(({ id }) => id === model.modelId);
  const baseUrl = inference.inSandbox.baseUrl ?? inference.endpoint.url;
  const route: Route = { ...request.input, model, api: inference.api, baseUrl, needsEntry };
  const refusal = setup.unreadableReason ?? getRefusal(route, setup);
  if (refusal) return { protocol: 1, edits: [], refusal };

  const isDefault = roles.includes('default');
  const edits = [
    ...createProviderEdits(route, setup, roles.length > 0),
    ...(needsEntry
      ? [{ file: 'settings', path: [...entryPath, 'id'], value: model.modelId, keepWithParent: true }]
      : []),
    ...settingEdits,
    ...(isDefault ? createSelectionEdits(route, setup) : []),
  ];
  return { protocol: 1, edits, notices: listNotices(route, setup, isDefault) };
}

function getRefusal({ model, api, needsEntry, modelSettings }: Route, setup: Setup): string | undefined {
  const { providerKey, modelId, provider } = model;
  const apis = providerKey === NATIVE_PROVIDER ? [CHAT_API] : SUPPORTED_APIS;
  if (!apis.includes(api)) return `expected one of the APIs ${apis.join(', ')} for "${providerKey}", got ${api}`;
  const advice = 'or choose another inSandbox.providerKey';
  const otherModel = listConfiguredModels(setup, providerKey).find((other) => other.modelId !== modelId);
  if (model.api !== api && otherModel && otherModel.api !== api) {
    return `"${providerKey}" has one API for all its models, and ${otherModel.modelId} uses ${otherModel.api}. Remove that model, ${advice}`;
  }
  if (needsEntry && Object.keys(provider?.modelOverrides ?? {}).length > 0) {
    return `${modelId} needs a models list, which "${providerKey}" cannot have beside modelOverrides. Convert the overrides to that list, ${advice}`;
  }
  const level = provider?.reasoning ?? 'off';
  if (needsEntry && level !== 'off' && !(providerKey in BUILT_IN_PROVIDERS) && !modelSettings?.reasoningEfforts) {
    return `"${providerKey}" asks every model for the reasoning level ${level}. List ${modelId} with reasoningEfforts, ${advice}`;
  }
  return undefined;
}

/** Returns the edits that give the provider the route's URL and API and, if `setsKey`, its key. */
function createProviderEdits(route: Route, setup: Setup, setsKey: boolean): ConfigEdit[] {
  const { model, api, baseUrl, apiKeyEnv, needsEntry } = route;
  const isNew = !model.provider && model.providerKey !== NATIVE_PROVIDER;
  // The catalog's URL for a model that it does not list is not always that of its models.
  const needsUrl = !isSameUrl(model.baseUrl, baseUrl) || (isNew && needsEntry);
  const source = findKeySource(setup, model);
  const currentVariable = source.kind === 'file' ? source.variable : source.kind === 'variable' && source.name;
  const values = {
    api: model.api !== api && api,
    // Only a block makes a built-in provider available.
    baseURL: (needsUrl || (isNew && !apiKeyEnv)) && baseUrl,
    apiKeyEnv: setsKey && (isNew || needsUrl || currentVariable !== apiKeyEnv) && apiKeyEnv,
  };
  const providerPath = getProviderPath(model.providerKey);
  const edits = Object.entries(values).flatMap(([key, value]): ConfigEdit[] =>
    value ? [{ file: 'settings', path: [...providerPath, key], value, keepWithParent: key !== 'apiKeyEnv' }] : [],
  );
  // pi-ai sends no request that has neither a key nor an Authorization header.
  if (isNew && !apiKeyEnv && listKeyVariables(model).length === 0) {
    const path = [...providerPath, 'headers', 'Authorization'];
    edits.push({ file: 'settings', path, value: 'Bearer unused', default: true });
  }
  return edits;
}

function createSelectionEdits({ model, modelSettings = {} }: Route, setup: Setup): ConfigEdit[] {
  const section = 'agent-default-model';
  const isSelected = isSameModel(model, findDefaultModel(setup));
  const actualEffort = setup.settings?.[section]?.reasoningEffort;
  // The harness rejects a level that the model does not offer.
  const keepsEffort = isSelected || String(actualEffort) in Object(model.entry?.reasoningEfforts);
  const effort = modelSettings.reasoningEffort ?? (keepsEffort ? actualEffort : undefined);
  const selection = isSelected ? {} : { provider: model.providerKey, model: model.modelId };
  return [
    ...Object.entries(selection).map(([key, value]) => ({ file: 'settings', path: [section, key], value })),
    ...(effort === actualEffort ? [] : [{ file: 'settings', path: [section, 'reasoningEffort'], value: effort }]),
  ];
}

function listNotices({ model, needsEntry, applied }: Route, setup: Setup, isDefault: boolean): string[] {
  const { providerKey, modelId, provider } = model;
  const notices: string[] = [];
  const hasCatalog = providerKey === NATIVE_PROVIDER || (provider && providerKey in BUILT_IN_PROVIDERS);
  if (needsEntry && hasCatalog && listEntries(provider).length === 0) {
    notices.push(`The models list that ${modelId} needs replaces the built-in models of "${providerKey}".`);
  }
  const previous = applied ?? findDefaultModel(setup);
  if (isDefault && setup.sessions && !isSameModel(previous, model)) {
    notices.push(`Saved conversations may still select ${previous.providerKey}/${previous.modelId}.`);
  }
  return notices;
}
