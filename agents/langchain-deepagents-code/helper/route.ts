import type {
  AgentRuntimeOperationResultV1,
  ConfigEdit,
  IdentifyRequest,
  RouteInput,
  RouteRequest,
} from 'modelfit/package';
import { getValue } from '../../_shared/config-values.ts';
import { type AgentConfig, readAgentConfig } from './config.ts';
import { identifyDeployment, MODEL_ROLES } from './identify.ts';
import {
  findDefaultModel,
  getProviderConfig,
  isModelAllowed,
  type ModelReference,
  type ResolvedModel,
  resolveModel,
  trimTrailingSlashes,
} from './model-resolution.ts';
import { createSettingsEdits } from './model-settings.ts';
import { BUILT_IN_PROVIDERS, MODEL_CLASSES, type ModelClass, OPENAI_CLASS } from './providers.ts';

const PROVIDER_KEY_HINT = 'choose another inSandbox.providerKey, such as inference';
/** The keys of a provider under which a profile writes. */
const PROFILE_KEYS = ['class_path', 'params', 'profile'];

interface Route extends RouteInput {
  readonly providerKey: string;
  readonly modelId: string;
  readonly api: string;
  readonly baseUrl: string;
  readonly roles: readonly string[];
}

/** Reports the routes of the config, or proposes the edits that give the requested route its roles and settings. */
export default function handleRouteRequest(request: RouteRequest | IdentifyRequest): AgentRuntimeOperationResultV1 {
  const config = readAgentConfig(request);
  if (request.operation === 'identify') {
    return { protocol: 1, edits: [], output: { ...identifyDeployment(config) } };
  }

  const { inSandbox, model, api, endpoint } = request.identity.inference;
  const { providerKey, baseUrl = endpoint.url } = inSandbox;
  const { roles = ['default'], modelSettings, applied } = request.input;
  const route: Route = { ...request.input, providerKey, modelId: model.id, api, baseUrl, roles };
  const current = resolveModel(config, providerKey, model.id);
  const modelClass = MODEL_CLASSES.find(({ apis }) => apis.includes(api));
  if (!modelClass) {
    return createRefusal(
      `expected one of the APIs ${MODEL_CLASSES.flatMap(({ apis }) => apis).join(', ')}, got ${api}`,
    );
  }
  const refusal = validateRoles(roles) ?? validateProvider(route, current, modelClass);
  if (refusal) return createRefusal(refusal);

  const edits = [
    ...createRoleEdits(config, route, current),
    ...createClassEdits(config, route, current, modelClass),
    ...(hasBaseUrl(current, route) ? [] : [{ ...createEdit(route, ['base_url'], baseUrl), keepWithParent: true }]),
    ...createKeyEdits(route, current),
    ...createSettingsEdits(config, route, modelSettings, model.capabilities),
  ];
  const policyRefusal = validatePolicy(config, route, edits);
  if (policyRefusal) return createRefusal(policyRefusal);
  const changesDefault = roles.includes('default') && !isSameModel(applied ?? findDefaultModel(config), route);
  const hasPinnedThreads = request.documents.threads === true && changesDefault;
  return { protocol: 1, edits, notices: listNotices(config, route, hasPinnedThreads) };
}

function createRefusal(refusal: string): AgentRuntimeOperationResultV1 {
  return { protocol: 1, edits: [], refusal };
}

function validateRoles(roles: readonly string[]): string | undefined {
  const expectedRoles = [...MODEL_ROLES.map(({ role }) => role), 'available'];
  const role = roles.find((candidate) => !expectedRoles.includes(candidate));
  return role && `expected one of the roles ${expectedRoles.join(', ')}, got ${role}`;
}

/** Returns why the provider of `route` cannot serve it, or undefined. */
function validateProvider(route: Route, current: ResolvedModel, modelClass: ModelClass): string | undefined {
  const { providerKey, api, baseUrl } = route;
  if (providerKey.includes(':'))
    return `a provider key must not contain ":", got "${providerKey}": ${PROVIDER_KEY_HINT}`;
  if (current.unsupportedApi) return `unsupported API: ${current.unsupportedApi}: ${PROVIDER_KEY_HINT}`;
  // The agent adds its integration's constructor arguments to a built-in provider, whichever class is configured.
  const isServed = current.modelClass === modelClass || (current.api === api && hasBaseUrl(current, route));
  if (isServed || !BUILT_IN_PROVIDERS.has(providerKey)) return undefined;
  return `the built-in provider "${providerKey}" cannot serve ${api} at ${baseUrl}: ${PROVIDER_KEY_HINT}`;
}

/** Returns why `models.allowed` or the administrator's config would keep `edits` or a profile from taking effect. */
function validatePolicy(config: AgentConfig, route: Route, edits: readonly ConfigEdit[]): string | undefined {
  const spec = `${route.providerKey}:${route.modelId}`;
  if (route.roles.length > 0 && !isModelAllowed(config, spec)) return `models.allowed does not list ${spec}`;
  const profileEdits = route.hasProfile ? PROFILE_KEYS.map((key) => createEdit(route, [key])) : [];
  const managedPath = [...edits, ...profileEdits]
    .map(({ path }) => path.filter((segment) => typeof segment === 'string'))
    .find((path) => getValue(config.managedConfig, path) !== undefined);
  return (
    managedPath && `the administrator's managed config sets ${managedPath.join('.')}, which config.toml cannot override`
  );
}

function isSameModel(left: ModelReference, right: ModelReference): boolean {
  return left.providerKey === right.providerKey && left.modelId === right.modelId;
}

/** Whether the provider already has the route's URL. False if its class changes, since the URL may be a class default. */
function hasBaseUrl({ baseUrl, api, modelClass }: ResolvedModel, route: Route): boolean {
  const keepsClass = api === route.api || modelClass?.apis.includes(route.api) === true;
  return keepsClass && trimTrailingSlashes(baseUrl ?? '') === trimTrailingSlashes(route.baseUrl);
}

/** Creates an edit of `path` in the provider's table. An undefined `value` removes the key. */
function createEdit({ providerKey }: Route, path: ConfigEdit['path'], value?: unknown): ConfigEdit {
  return { file: 'config', path: ['models', 'providers', providerKey, ...path], value };
}

/** Gives the model its roles, and lists it for the agent's model picker unless the provider brings its own list. */
function createRoleEdits(config: AgentConfig, route: Route, current: ResolvedModel): ConfigEdit[] {
  const { providerKey, modelId, roles } = route;
  const edits: ConfigEdit[] = MODEL_ROLES.filter(
    ({ role, findModel }) => roles.includes(role) && !isSameModel(findModel(config), route),
  ).map(({ key }) => ({ file: 'config', path: ['models', key], value: `${providerKey}:${modelId}` }));
  const isNew = edits.length > 0 || !current.api;
  const needsListing = roles.includes('available') || (isNew && !BUILT_IN_PROVIDERS.has(providerKey));
  const isListed = getProviderConfig(config, providerKey).models?.includes(modelId);
  return needsListing && !isListed ? [...edits, createEdit(route, ['models', { member: modelId }], true)] : edits;
}

function createClassEdits(
  config: AgentConfig,
  route: Route,
  current: ResolvedModel,
  modelClass: ModelClass,
): ConfigEdit[] {
  const useResponsesApi = modelClass === OPENAI_CLASS ? route.api === 'openai-responses' : undefined;
  const modelApiPath = ['params', route.modelId, 'use_responses_api'];
  if (current.api !== route.api && current.modelClass !== modelClass) {
    return [
      { ...createEdit(route, ['class_path'], modelClass.classPath), keepWithParent: true },
      createEdit(route, ['params', 'use_responses_api'], useResponsesApi),
      createEdit(route, modelApiPath),
    ];
  }
  // Restating the user's class changes no byte, and lets a profile replace it by a subclass without a `user-conflict`.
  const { class_path: classPath } = getProviderConfig(config, route.providerKey);
  return [
    ...(classPath && route.hasProfile !== false ? [createEdit(route, ['class_path'], classPath)] : []),
    ...(current.api === route.api ? [] : [createEdit(route, modelApiPath, useResponsesApi)]),
  ];
}

function createKeyEdits(route: Route, current: ResolvedModel): ConfigEdit[] {
  const { apiKeyEnv } = route;
  const keepsOrigin = current.api && URL.parse(current.baseUrl ?? '')?.origin === new URL(route.baseUrl).origin;
  if (apiKeyEnv) {
    if (keepsOrigin && apiKeyEnv === current.keyVariable) return [];
    return [createEdit(route, ['api_key_env'], apiKeyEnv), createEdit(route, ['params', 'api_key'])];
  }
  if (keepsOrigin || current.keyVariable) return [];
  // Without a key, the class would send its vendor's key variable to the new origin.
  return [{ ...createEdit(route, ['params', 'api_key'], 'unused'), default: true }];
}

function listNotices(config: AgentConfig, { providerKey, apiKeyEnv }: Route, hasPinnedThreads: boolean): string[] {
  const notices: string[] = [];
  if (hasPinnedThreads) {
    notices.push('saved conversations still use their previous model: after resuming one, switch it with /model');
  }
  if (apiKeyEnv && config.storedCredentials.has(providerKey)) {
    notices.push(`the stored key overrides ${apiKeyEnv}: remove it with "dcode auth remove ${providerKey}"`);
  }
  return notices;
}
