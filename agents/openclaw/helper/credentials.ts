/** Lists each credential that OpenClaw could send, with the URL that receives it. */

import type {
  AgentRuntimeOperationResultV1,
  CredentialBindingsV1,
  CredentialSource,
  CredentialsRequest,
} from 'modelfit/package';
import { getValue, isMapping } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import { memoize, normalizeId, type OpenClawConfig, type ProviderConfig } from './config.ts';
import { findValueSource, findVariableSource, type LoadedConfig, loadConfig } from './loader.ts';
import { AUTH_PROFILE_SUFFIX, resolveProvider } from './models.ts';
import { groupModelUses } from './roles.ts';
import { isSameOrigin } from './route-change.ts';

type Binding = CredentialBindingsV1['bindings'][number];
type Credential = Binding['credential'];
type ValuePath = readonly (string | number)[];

const PROVIDER_CREDENTIAL_PATHS = [
  ['apiKey'],
  ['headers'],
  ['request', 'auth'],
  ['request', 'headers'],
  ['request', 'tls'],
];
const SERVICE_CREDENTIAL_KEYS = ['apiKey', 'headers', 'token', 'password'];
const SERVICE_URL_KEYS = ['baseUrl', 'url', 'endpoint'];
const WHOLE_VARIABLE_REFERENCE = /^\$\{?([A-Z_][A-Z0-9_]*)\}?$/;

/** Auth profiles are stored in SQLite. The config names them under `auth`, and in `model@profile` references. */
const listProvidersWithAuthProfiles: (config: OpenClawConfig) => Set<string> = memoize((config) => {
  const uses = [...groupModelUses(config).values()].flat();
  const pinned = uses.filter(({ text }) => AUTH_PROFILE_SUFFIX.test(text ?? '')).map(({ model }) => model.providerKey);
  const declared = Object.values(config.auth?.profiles ?? {}).map((profile) => profile?.provider);
  return new Set([...declared, ...Object.keys(config.auth?.order ?? {}), ...pinned].map(normalizeId).filter(Boolean));
});

export default function listCredentialBindings(request: CredentialsRequest): AgentRuntimeOperationResultV1 {
  const loaded = loadConfig(request);
  const { models, ...services } = loaded.effective;
  const providersWithAuthProfiles = listProvidersWithAuthProfiles(loaded.effective);
  const providerKeys = new Set([
    ...Object.keys(models?.providers ?? {}).map(normalizeId),
    ...BUILT_IN_PROVIDERS.keys(),
    ...providersWithAuthProfiles,
  ]);
  const bindings = [
    ...[...providerKeys].flatMap((key) => listProviderBindings(loaded, key, providersWithAuthProfiles.has(key))),
    ...listServiceBindings(loaded, services, []),
  ];
  return { protocol: 1, edits: [], output: { bindings } };
}

/** All models of a provider share its credentials, even a model that has a URL of its own. */
function listProviderBindings(loaded: LoadedConfig, providerKey: string, hasAuthProfile: boolean): Binding[] {
  const { path, config, builtIn, entries, baseUrl } = resolveProvider(loaded, providerKey);
  const providerUrl = baseUrl ?? `the default URL of ${providerKey}`;
  const urls = [...new Set([providerUrl, ...entries.flatMap((entry) => entry.baseUrl || [])])];

  const configured = PROVIDER_CREDENTIAL_PATHS.flatMap((keys) => listCredentials(loaded, [...path, ...keys]));
  const ambient = usesOnlyOwnKey(config) ? [] : (builtIn?.keyVariables ?? []).map((variable) => ({ variable }));
  // A conversation or a model reference can pin an auth profile, which then outranks the block's key.
  const stored = hasAuthProfile ? [{ id: `the auth profile of ${providerKey}` }] : [];
  return [
    ...urls.flatMap((url) => [
      ...[...configured, ...stored].map((credential) => ({ credential, url })),
      ...ambient.map((credential) => ({ credential, url, builtIn: isSameOrigin(url, builtIn?.baseUrl) })),
    ]),
    ...entries.flatMap((entry, index) =>
      listCredentials(loaded, [...path, 'models', index, 'headers']).map((credential) => ({
        credential,
        url: entry.baseUrl || providerUrl,
      })),
    ),
  ];
}

/** Returns where OpenClaw takes the key of `providerKey` from. */
export function findKeySource(loaded: LoadedConfig, providerKey: string): CredentialSource {
  const { path, config, builtIn } = resolveProvider(loaded, providerKey);
  const name = getReferencedVariable(config?.apiKey);
  if (name) return findVariableSource(loaded, name) ?? { kind: 'variable', name };
  // The fields of a secret reference are redacted, so its source is unknown.
  if (isMapping(config?.apiKey)) return { kind: 'store' };

  const literalSource = config?.apiKey ? findValueSource(loaded, [...path, 'apiKey']) : undefined;
  const literal = literalSource && ({ kind: 'file', ...literalSource } as const);
  if (literal && usesOnlyOwnKey(config)) return literal;
  if (listProvidersWithAuthProfiles(loaded.effective).has(providerKey)) return { kind: 'store' };
  const ambient = builtIn?.keyVariables?.map((variable) => findVariableSource(loaded, variable)).find(Boolean);
  return literal ?? ambient ?? { kind: 'none' };
}

/** Whether the block's key excludes unpinned auth profiles and the provider's own key variables. */
function usesOnlyOwnKey({ apiKey, auth }: ProviderConfig = {}): boolean {
  return (
    isMapping(apiKey) || getReferencedVariable(apiKey) !== undefined || (auth === 'api-key' && apiKey !== undefined)
  );
}

function getReferencedVariable(value: unknown): string | undefined {
  return typeof value === 'string' ? WHOLE_VARIABLE_REFERENCE.exec(value)?.[1] : undefined;
}

/** Outside `models` (memory search, speech, MCP servers, plugins, a remote Gateway), the URL is a sibling of the key. */
function listServiceBindings(loaded: LoadedConfig, node: unknown, path: ValuePath): Binding[] {
  if (typeof node !== 'object' || node === null) return [];
  const siblingUrl = SERVICE_URL_KEYS.map((key) => Object(node)[key]).find((value) => typeof value === 'string');
  const url = siblingUrl || `the default URL of ${path.join('.')}`;
  return Object.entries(node).flatMap(([key, child]) =>
    SERVICE_CREDENTIAL_KEYS.includes(key)
      ? listCredentials(loaded, [...path, key]).map((credential) => ({ credential, url }))
      : listServiceBindings(loaded, child, [...path, Array.isArray(node) ? Number(key) : key]),
  );
}

/** Lists the credentials at or beneath `path`. A secret reference, which has a `source`, is one credential. */
function listCredentials(loaded: LoadedConfig, path: ValuePath): Credential[] {
  const value = getValue(loaded.effective, path);
  if (isMapping(value) && !('source' in value)) {
    return Object.keys(value).flatMap((key) => listCredentials(loaded, [...path, key]));
  }
  if (!value) return [];
  const variable = getReferencedVariable(value);
  return [variable ? { variable } : (findValueSource(loaded, path) ?? { id: path.join('.') })];
}
