import type {
  AgentRuntimeOperationResultV1,
  CredentialBinding,
  CredentialReference,
  CredentialsRequest,
} from 'modelfit/package';
import { HermesConfig } from './config.ts';
import { type Endpoint, getPoolName, INLINE_PROVIDER, resolveEndpoint, resolveNamedEndpoint } from './endpoints.ts';
import { listModelReferences, type ModelReference } from './model-references.ts';

/** Returns every pair of a credential and a URL to which Hermes can send it under `request.documents`. */
export default function listCredentialBindings(request: CredentialsRequest): AgentRuntimeOperationResultV1 {
  const config = new HermesConfig(request);
  const mainEndpoint = resolveEndpoint(config, config.modelBlock);
  const bindings = [
    ...bindEndpointKeys(mainEndpoint),
    ...bindCredentials(listModelHeaders(config), mainEndpoint && getUrl(mainEndpoint)),
    ...listNamedProviderBindings(config),
    ...listModelReferences(config).flatMap((reference) => listReferenceBindings(config, reference, mainEndpoint)),
  ];
  return { protocol: 1, edits: [], output: { bindings } };
}

function listNamedProviderBindings(config: HermesConfig): CredentialBinding[] {
  return config.namedProviders.flatMap((provider) => {
    const { entry, path, name, baseUrl } = provider;
    const storedKeys = config.listStoredKeys(getPoolName(name)).map(({ credential }) => credential);
    return [
      ...bindEndpointKeys(resolveNamedEndpoint(config, provider)),
      ...bindCredentials([...storedKeys, ...config.listHeaders(entry, path, 'extra_headers')], baseUrl),
    ];
  });
}

function listReferenceBindings(
  config: HermesConfig,
  { path, entry }: ModelReference,
  mainEndpoint: Endpoint | undefined,
): CredentialBinding[] {
  const providerName = config.getText(entry, 'provider') ?? 'auto';
  const baseUrl = config.getText(entry, 'base_url');
  const ownKeys = config.listKeys(entry, path);
  const endpoint = ['auto', 'main', INLINE_PROVIDER].includes(providerName)
    ? undefined
    : resolveEndpoint(config, { provider: providerName, default: entry.model });
  // Fallback and auxiliary clients also send the `model` block's headers.
  const headers = ['tts', 'stt'].includes(String(path[0])) ? [] : listModelHeaders(config);

  if (baseUrl) {
    const keys = ownKeys.length > 0 ? ownKeys : listInheritedKeys(config, { path, entry }, endpoint, mainEndpoint);
    return bindCredentials([...keys, ...headers], baseUrl);
  }
  if (!endpoint) return bindCredentials(providerName === 'auto' ? [] : ownKeys, mainEndpoint && getUrl(mainEndpoint));
  return [...bindEndpointKeys(endpoint), ...bindCredentials([...ownKeys, ...headers], getUrl(endpoint))];
}

/** Returns the keys that Hermes sends to the `base_url` of a reference that has no key of its own. */
function listInheritedKeys(
  config: HermesConfig,
  { path, entry }: ModelReference,
  endpoint: Endpoint | undefined,
  mainEndpoint: Endpoint | undefined,
): readonly CredentialReference[] {
  const mainKeys = mainEndpoint?.keys ?? [];
  if (path[0] === 'delegation') return mainKeys;
  if (endpoint) return endpoint.keys;
  if (config.getVariable('OPENAI_API_KEY')) return [{ variable: 'OPENAI_API_KEY' }];
  // Hermes compares only the host names, so the main key can reach another port.
  const getHostname = (url: string = ''): string | undefined => URL.parse(url)?.hostname;
  return getHostname(config.getText(entry, 'base_url')) === getHostname(mainEndpoint?.baseUrl) ? mainKeys : [];
}

function listModelHeaders(config: HermesConfig): CredentialReference[] {
  return ['default_headers', 'extra_headers'].flatMap((key) => config.listHeaders(config.modelBlock, ['model'], key));
}

function bindEndpointKeys(endpoint: Endpoint | undefined): CredentialBinding[] {
  if (!endpoint) return [];
  return endpoint.keys.map((credential) => ({ credential, url: getUrl(endpoint), builtIn: endpoint.isBuiltIn }));
}

function bindCredentials(credentials: readonly CredentialReference[], url: string | undefined): CredentialBinding[] {
  return url ? credentials.map((credential) => ({ credential, url })) : [];
}

function getUrl({ baseUrl, providerKey }: Endpoint): string {
  return baseUrl ?? `the endpoint of ${providerKey}`;
}
