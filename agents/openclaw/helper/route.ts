/** Proposes the edits that give openclaw.json one route, with its roles and model settings. */

import type { AgentRuntimeOperationResultV1, ConfigEdit, IdentifyRequest, RouteRequest } from 'modelfit/package';
import { isSameUrl } from '../../_shared/config-values.ts';
import { normalizeModelId } from './built-in-providers.ts';
import { type AgentScope, createDefaultEdit, createEdit, createRefusal, createRemoval, normalizeId } from './config.ts';
import { describeUnresolvedVariable, getUnsupportedReason, identifyRoutes, SUPPORTED_APIS } from './identify.ts';
import { getIncludeRefusal, type LoadedConfig, loadConfig } from './loader.ts';
import { getModelSettingsEdits } from './model-settings.ts';
import {
  AUTH_PROFILE_SUFFIX,
  formatReference,
  getDefaultAgent,
  isSameModel,
  parseReference,
  resolveModel,
} from './models.ts';
import { getRoleEdits, listActiveUses } from './roles.ts';
import { compareRoute, isSameOrigin, type RouteChange } from './route-change.ts';

/** The keys of a provider block, other than `apiKey`, whose values are sent to its host. */
const SECONDARY_CREDENTIAL_PATHS = [['headers'], ['request', 'auth'], ['request', 'headers'], ['request', 'tls']];

/** The model ids that these providers' plugins resolve. OpenClaw rejects another id that has no entry as unknown. */
const RESOLVED_MODEL_PATTERNS: ReadonlyMap<string, RegExp> = new Map([
  ['anthropic', /^claude-[a-z]+-(?:4-[6-9]|5)|^claude-haiku-4-5$/],
  ['google', /^gemini-(?:2\.5|3)/],
  ['minimax', /^MiniMax-M/],
  ['openai', /^gpt-(?:5\.[4-6]|6-)/],
  ['xai', /^grok-/],
]);

export default function handleRouteRequest(request: RouteRequest | IdentifyRequest): AgentRuntimeOperationResultV1 {
  const loaded = loadConfig(request);
  if (request.operation === 'route') return proposeRouteEdits(loaded, request);
  const refusal = getIncludeRefusal(loaded, []);
  return refusal ? createRefusal(refusal) : { protocol: 1, edits: [], output: { ...identifyRoutes(loaded) } };
}

function proposeRouteEdits(loaded: LoadedConfig, request: RouteRequest): AgentRuntimeOperationResultV1 {
  const config = loaded.effective;
  const { apiKeyEnv, roles = ['default'], modelSettings: settings } = request.input;
  const { capabilities } = request.identity.inference.model;
  const change = compareRoute(loaded, request.identity);
  const { target } = change;
  const agent = listActiveUses(config, target)[0]?.agent ?? getDefaultAgent(config);

  const { entryEdits, otherEdits } = getModelSettingsEdits(loaded, target, agent, { settings, capabilities });
  const isUnknown = !change.isInUse && RESOLVED_MODEL_PATTERNS.get(target.providerKey)?.test(target.modelId) === false;
  const addsEntry = change.addsEntry || (!change.current.entry && (isUnknown || entryEdits.length > 0));
  const roleEdits = roles.map((role) => getRoleEdits(config, target, role, request.routes));
  const edits = [
    ...getEndpointEdits({ ...change, addsEntry }),
    ...getCredentialEdits(loaded, change, apiKeyEnv),
    ...entryEdits,
    ...otherEdits,
    ...roleEdits.flatMap((list) => list ?? []),
  ];
  const unwritableRole = roles[roleEdits.indexOf(undefined)];
  const refusal =
    (unwritableRole && `modelfit cannot write the role ${unwritableRole} to openclaw.json. Set that model there`) ??
    validateTarget(change, apiKeyEnv) ??
    validateCurrentRoute(loaded, change, agent, request.input) ??
    getIncludeRefusal(loaded, edits);
  if (refusal) return createRefusal(refusal);
  const notices = roles.includes('default') ? [...getPinNotices(request, change), ...getProfileNotices(loaded)] : [];
  return { protocol: 1, edits, notices };
}

/** Proposes nothing for a value that is already in effect, so that references and built-in models are not shadowed. */
function getEndpointEdits({ target, current, changesUrl, changesApi, addsEntry }: RouteChange): ConfigEdit[] {
  if (!changesUrl && !changesApi && !addsEntry) return [];
  const { provider, path } = current;
  const createProviderEdit = (key: 'baseUrl' | 'api', isChanged: boolean): ConfigEdit =>
    isChanged
      ? createEdit([...provider.path, key], target[key])
      : createDefaultEdit([...provider.path, key], provider[key]);
  const entryEdits = [
    createDefaultEdit([...provider.path, 'models'], []),
    createEdit([...path, 'id'], target.modelId),
    createDefaultEdit([...path, 'name'], target.modelId),
  ];
  // OpenClaw rejects a block or an entry without these keys, so they stay while the user has keys beside them.
  const requiredEdits = [
    createProviderEdit('baseUrl', changesUrl && !isSameUrl(provider.baseUrl, target.baseUrl)),
    createProviderEdit('api', changesApi && provider.api !== target.api),
    ...(addsEntry ? entryEdits : []),
  ];
  return [
    ...requiredEdits.map((edit) => ({ ...edit, keepWithParent: true })),
    ...(changesUrl ? [createRemoval([...path, 'baseUrl'])] : []),
    ...(changesApi ? [createRemoval([...path, 'api'])] : []),
  ];
}

/** Core checks the result against the `credentials` helper, and refuses it if a credential would reach a new origin. */
function getCredentialEdits(loaded: LoadedConfig, change: RouteChange, apiKeyEnv: string | undefined): ConfigEdit[] {
  const { target, current, changesUrl } = change;
  const { path, config, baseUrl, entries } = current.provider;
  const movesProvider = changesUrl && !isSameOrigin(baseUrl, target.baseUrl);
  // Without `auth: api-key`, an auth profile or the provider's own key variable outranks a literal key.
  const authEdit = createEdit([...path, 'auth'], 'api-key');
  if (!apiKeyEnv) return movesProvider ? [createDefaultEdit([...path, 'apiKey'], 'unused'), authEdit] : [];

  const reference = `\${${apiKeyEnv}}`;
  const movedEntries = entries
    .filter((entry) => changesUrl && entry.headers && (entry === current.entry || !entry.baseUrl))
    .filter((entry) => !isSameOrigin(entry.baseUrl || baseUrl, target.baseUrl));
  return [
    ...(config?.apiKey === reference && !movesProvider ? [] : [createEdit([...path, 'apiKey'], reference), authEdit]),
    ...(movesProvider ? SECONDARY_CREDENTIAL_PATHS.map((keys) => createRemoval([...path, ...keys])) : []),
    ...movedEntries
      .map(({ id }) => resolveModel(loaded, parseReference(`${target.providerKey}/${id}`)))
      .map((model) => createRemoval([...model.path, 'headers'])),
  ];
}

/** Returns why openclaw.json cannot express the route, or undefined if it can. */
function validateTarget({ target }: RouteChange, apiKeyEnv: string | undefined): string | undefined {
  const { providerKey, modelId, api } = target;
  const sentModelId = normalizeModelId(providerKey, modelId);
  if (!SUPPORTED_APIS.includes(api))
    return `expected one of OpenClaw's APIs (${SUPPORTED_APIS.join(', ')}), got ${api}`;
  if (providerKey.includes('/')) return `expected an inSandbox.providerKey without "/", got ${providerKey}`;
  if (AUTH_PROFILE_SUFFIX.test(modelId)) return `OpenClaw would read what follows "@" in ${modelId} as an auth profile`;
  if (sentModelId !== modelId)
    return `OpenClaw would send ${modelId} as ${sentModelId} under the provider "${providerKey}"`;
  if (apiKeyEnv && !/^[A-Z_][A-Z0-9_]*$/.test(apiKeyEnv)) {
    return `expected a key variable named in capitals, digits and "_", as OpenClaw expands no other, got ${apiKeyEnv}`;
  }
  return undefined;
}

/** Returns why the edits could break or shadow a setup that modelfit cannot fully read, or undefined. */
function validateCurrentRoute(
  loaded: LoadedConfig,
  { target, current, selection, isInUse }: RouteChange,
  agent: AgentScope,
  { apiKeyEnv, roles = ['default'] }: RouteRequest['input'],
): string | undefined {
  const unsupportedReason = getUnsupportedReason(loaded, target, agent);
  if (unsupportedReason) return `unsupported API: ${unsupportedReason}. Choose another inSandbox.providerKey`;
  const replacedText = roles.includes('default') ? selection.text : undefined;
  const variableHint = describeUnresolvedVariable(replacedText) ?? describeUnresolvedVariable(current.baseUrl);
  if (variableHint) return `cannot compare the route with the config: ${variableHint}`;
  if (isInUse && !current.baseUrl && !apiKeyEnv) {
    return `a plugin defines the provider "${target.providerKey}", so modelfit cannot tell whether its key belongs to ${target.baseUrl}. Name the key's variable with --api-key-env`;
  }
  return undefined;
}

/** Conversation pins are in an SQLite database, so the helper knows only whether any conversation is saved. */
function getPinNotices({ documents, input: { applied } }: RouteRequest, { target, selection }: RouteChange): string[] {
  const previous = applied ? parseReference(formatReference(applied)) : selection.model;
  if (!documents.sessions || !previous || isSameModel(previous, target)) return [];
  return [
    `OpenClaw has saved conversations. One that chose its model with /model keeps that model, such as ${formatReference(previous)}, until you send "/model default" in it`,
  ];
}

function getProfileNotices({ variables }: LoadedConfig): string[] {
  const profile = variables.get('OPENCLAW_PROFILE')?.trim() ?? 'default';
  const isRelocated = variables.has('OPENCLAW_STATE_DIR') || variables.has('OPENCLAW_CONFIG_PATH');
  if (normalizeId(profile) === 'default' || isRelocated) return [];
  return [
    `OpenClaw's config does not follow OPENCLAW_PROFILE alone. To configure \`openclaw --profile ${profile}\`, run modelfit with OPENCLAW_STATE_DIR=~/.openclaw-${profile}`,
  ];
}
