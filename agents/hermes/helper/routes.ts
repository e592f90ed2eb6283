/** Lists every model that Hermes' config uses, with its roles, limits, request settings and key. */

import type { CredentialSource, RouteFacts } from 'modelfit/package';
import { isMapping } from '../../_shared/config-values.ts';
import { type HermesConfig, toList, toMapping } from './config.ts';
import { type Endpoint, INLINE_PROVIDER, resolveEndpoint, resolveNamedEndpoint } from './endpoints.ts';
import { describeRoute, identifyRoute, resolveMainEndpoint } from './identify.ts';
import { listModelReferences, type ModelReference } from './model-references.ts';
import { readCapabilities, readModelSettings } from './model-settings.ts';

interface ModelUse {
  readonly role: string;
  readonly modelId?: string;
  readonly endpoint?: Endpoint;
}

/** Returns one entry for each pair of a provider and a model in `config`, the default first. */
export function listRoutes(config: HermesConfig): RouteFacts[] {
  const { modelId } = identifyRoute(config);
  const main: ModelUse = { role: 'default', modelId, endpoint: resolveMainEndpoint(config) };
  const uses = [
    main,
    ...listModelReferences(config).flatMap((reference) => resolveReference(config, reference, main) ?? []),
    ...listAvailableModels(config),
  ].filter((use) => use.modelId);
  const groups = Map.groupBy(uses, (use) => JSON.stringify([use.endpoint?.providerKey, use.modelId]));
  return [...groups.values()].map((group) => {
    const { endpoint, modelId = '' } = group[0] ?? {};
    const roles = [...new Set(group.map(({ role }) => role))];
    return {
      roles: roles.length > 1 ? roles.filter((role) => role !== 'available') : roles,
      ...describeRoute(endpoint, modelId),
      ...(roles.includes('default') && { capabilities: readCapabilities(config, endpoint?.namedProvider, modelId) }),
      modelSettings: readModelSettings(config, endpoint?.namedProvider, modelId),
      credential: endpoint && findCredentialSource(config, endpoint),
    };
  });
}

/** Returns undefined for an entry that names no chat model, and so inherits the default route or is unused. */
function resolveReference(config: HermesConfig, { path, entry }: ModelReference, main: ModelUse): ModelUse | undefined {
  const role = getRole(path);
  const modelId = config.getText(entry, 'model');
  if (!role || !modelId) return undefined;
  const provider = config.getText(entry, 'provider') ?? 'auto';
  const baseUrl = config.getText(entry, 'base_url');
  const inherited = ['auto', 'main', INLINE_PROVIDER].includes(provider)
    ? main.endpoint
    : resolveEndpoint(config, { provider, default: modelId });
  const ownKeys = config.listKeys(entry, path);
  if (!baseUrl) {
    return { role, modelId, endpoint: inherited && { ...inherited, keys: [...ownKeys, ...inherited.keys] } };
  }
  const inline = resolveEndpoint(config, { provider: INLINE_PROVIDER, base_url: baseUrl, api_mode: entry.api_mode });
  // An entry with its own URL is a provider of its own, named after its position in the config.
  const providerKey = path.join('.');
  return { role, modelId, endpoint: inline && { ...inline, providerKey, baseUrl, keys: ownKeys } };
}

function getRole([section, name]: ModelReference['path']): string | undefined {
  switch (section) {
    case 'fallback_providers':
    case 'fallback_model':
      return 'fallback';
    case 'delegation':
      return 'agent:delegation';
    case 'auxiliary':
      return `auxiliary:${name}`;
    case 'moa':
      return 'auxiliary:moa';
    case 'model_aliases':
      return 'available';
    default:
      return undefined;
  }
}

function listAvailableModels(config: HermesConfig): ModelUse[] {
  return config.namedProviders.flatMap((provider) => {
    const { models } = provider.entry;
    const listedIds = isMapping(models)
      ? Object.keys(models)
      : toList(models).map((item) => toMapping(item).id ?? item);
    const endpoint = resolveNamedEndpoint(config, provider);
    return [config.getText(provider.entry, 'model', 'default_model'), ...listedIds]
      .filter((modelId) => typeof modelId === 'string')
      .map((modelId) => ({ role: 'available', modelId, endpoint }));
  });
}

function findCredentialSource(config: HermesConfig, { keys }: Endpoint): CredentialSource {
  const key = keys.find(({ variable }) => !variable || config.getVariable(variable)) ?? keys[0];
  if (!key) return { kind: 'none' };
  if (key.id !== undefined) return { kind: 'store' };
  if (key.variable === undefined) return { kind: 'file', file: key.file, path: [...key.path] };
  const file = config.findDotenvFile(key.variable);
  return file
    ? { kind: 'file', file, path: [key.variable], variable: key.variable }
    : { kind: 'variable', name: key.variable };
}
