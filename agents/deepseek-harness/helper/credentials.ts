import type {
  AgentRuntimeOperationResultV1,
  CredentialBinding,
  CredentialReference,
  CredentialSource,
  CredentialsRequest,
} from 'modelfit/package';
import { REDACTED } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import { readSetup, type Setup } from './documents.ts';
import {
  getProviderPath,
  listConfiguredModels,
  listEntries,
  listProviderKeys,
  type Model,
  NATIVE_PROVIDER,
  resolveModel,
} from './models.ts';

const NATIVE_KEY_VARIABLE = 'DEEPSEEK_API_KEY';

/** Returns every pair of a credential and a URL to which the harness can send it under `request.documents`. */
export default function listCredentialBindings(request: CredentialsRequest): AgentRuntimeOperationResultV1 {
  const setup = readSetup(request);
  const bindings = listProviderKeys(setup).flatMap((providerKey) => listProviderBindings(setup, providerKey));
  return { protocol: 1, edits: [], output: { bindings: [...bindings, ...listSearchBindings(setup)] } };
}

/** Returns the source of the key of `model`: the process, the harness's store, the project's `.env`, then its own. */
export function findKeySource(setup: Setup, model: Model): CredentialSource {
  const variables = listKeyVariables(model);
  if (variables.includes(REDACTED)) return { kind: 'store' };
  // pi-ai looks up a built-in provider's variables itself, and does not read the store.
  const readsStore = model.providerKey === NATIVE_PROVIDER || model.provider?.apiKeyEnv !== undefined;
  const files = (['credentials', 'project-env', 'user-env'] as const).slice(readsStore ? 0 : 1);
  for (const name of variables) {
    if (setup.environment[name]) return { kind: 'variable', name };
    const file = files.find((candidate) => setup[candidate]?.[name]);
    if (file) return { kind: 'file', file, path: [name], variable: name };
  }
  const name = variables.at(-1);
  return name ? { kind: 'variable', name } : { kind: 'none' };
}

/** Returns the variables that can hold the key of a model, in order of precedence. */
export function listKeyVariables({ providerKey, provider }: Model): readonly string[] {
  if (provider?.apiKeyEnv) return [provider.apiKeyEnv];
  return providerKey === NATIVE_PROVIDER
    ? [NATIVE_KEY_VARIABLE]
    : (BUILT_IN_PROVIDERS[providerKey]?.keyVariables ?? []);
}

/** A provider has one key and one set of headers, which the harness sends to the URL of each of its models. */
function listProviderBindings(setup: Setup, providerKey: string): CredentialBinding[] {
  const unlistedModel = resolveModel(setup, providerKey, '');
  const { provider } = unlistedModel;
  const catalogUrls = (BUILT_IN_PROVIDERS[providerKey]?.endpoints ?? []).map(({ baseUrl }) => baseUrl);
  const urls = [
    ...[unlistedModel, ...listConfiguredModels(setup, providerKey)].map(({ baseUrl }) => baseUrl),
    ...(provider?.baseURL || listEntries(provider).length > 0 ? [] : catalogUrls),
  ];
  const providerPath = getProviderPath(providerKey);
  const keys = listKeyVariables(unlistedModel).map((name) => createKeyReference(name, providerPath));
  const headers = Object.keys(provider?.headers ?? {}).map((name) => ({
    file: 'settings',
    path: [...providerPath, 'headers', name],
  }));
  return [...new Set(urls.flatMap((url) => url || []))].flatMap((url) => [
    ...keys.map((credential) => ({ credential, url, builtIn: !provider?.apiKeyEnv && catalogUrls.includes(url) })),
    ...headers.map((credential) => ({ credential, url })),
  ]);
}

/** Web search has its own URL, and by default the key of the native provider. */
function listSearchBindings({ settings, environment }: Setup): CredentialBinding[] {
  const section = 'web-search-deepseek';
  const { baseURL, apiKey, apiKeyEnv = NATIVE_KEY_VARIABLE } = settings?.[section] ?? {};
  const url = baseURL ?? environment.DEEPSEEK_SEARCH_BASE_URL ?? 'https://api.deepseek.com/anthropic/v1';
  const credential = apiKey
    ? { file: 'settings', path: [section, 'apiKey'] }
    : createKeyReference(apiKeyEnv, [section]);
  return [{ credential, url }];
}

/** Core redacts a variable's name that is not in upper case. */
function createKeyReference(variable: string, blockPath: readonly string[]): CredentialReference {
  return variable === REDACTED ? { file: 'settings', path: [...blockPath, 'apiKeyEnv'] } : { variable };
}
