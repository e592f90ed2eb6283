import type {
  AgentRuntimeOperationResultV1,
  CredentialBinding,
  CredentialReference,
  CredentialsRequest,
} from 'modelfit/package';
import { listModelEntries, type PiDocuments, parseVariableReference } from './documents.ts';
import { listCatalogModels, listKeyVariables, listModels, listProviderKeys } from './models.ts';

const OVERRIDE_KEYS = ['modelOverrides', 'imageModelOverrides', 'classifierModelOverrides'] as const;

/** Returns every pair of a credential and a URL to which Pi can send it under `request.documents`. */
export default function listCredentialBindings(request: CredentialsRequest): AgentRuntimeOperationResultV1 {
  const documents: PiDocuments = request.documents;
  const bindings = listProviderKeys(documents).flatMap((providerKey) => [
    ...listProviderBindings(documents, providerKey),
    ...listModelHeaderBindings(documents, providerKey),
  ]);
  return { protocol: 1, edits: [], output: { bindings } };
}

/** A provider has one key and one set of headers, which Pi sends to the URL of each of its models. */
function listProviderBindings(documents: PiDocuments, providerKey: string): CredentialBinding[] {
  const provider = documents.models?.providers?.[providerKey];
  const catalogUrls = new Set(listCatalogModels(documents, providerKey).map(({ baseUrl }) => baseUrl));
  const models = [...listModels(documents, providerKey), ...listModelEntries(provider)];
  const urls = new Set([provider, ...models].flatMap((parent) => parent?.baseUrl || []));
  const keys = listKeys(documents, providerKey);
  const headers = listHeaders(provider?.headers, ['providers', providerKey, 'headers']);
  const isBuiltInKey = !provider?.apiKey;
  return [...urls].flatMap((url) => [
    ...keys.map((credential) => ({ credential, url, builtIn: isBuiltInKey && catalogUrls.has(url) })),
    ...headers.map((credential) => ({ credential, url })),
  ]);
}

/** A stored login takes precedence over `apiKey`, and `apiKey` over a built-in provider's variables. */
function listKeys({ auth, models }: PiDocuments, providerKey: string): CredentialReference[] {
  const apiKey = models?.providers?.[providerKey]?.apiKey;
  const storedVariable = parseVariableReference(auth?.[providerKey]?.key);
  if (storedVariable) return [{ variable: storedVariable }];
  if (auth?.[providerKey]) return [{ file: 'auth', path: [providerKey] }];
  if (apiKey) return [createReference(apiKey, ['providers', providerKey, 'apiKey'])];
  return listKeyVariables(providerKey).map((variable) => ({ variable }));
}

function listModelHeaderBindings(documents: PiDocuments, providerKey: string): CredentialBinding[] {
  const provider = documents.models?.providers?.[providerKey];
  if (!provider) return [];
  const entries = listModelEntries(provider);
  const urlByModelId = new Map([
    ...entries.map((entry) => [entry?.id, entry?.baseUrl] as const),
    ...listModels(documents, providerKey).map(({ modelId, baseUrl }) => [modelId, baseUrl] as const),
  ]);
  const sources = [
    ...entries.map((entry, index) => ({ modelId: entry?.id, headers: entry?.headers, path: ['models', index] })),
    ...OVERRIDE_KEYS.flatMap((key) =>
      Object.entries(provider[key] ?? {}).map(([modelId, override]) => ({
        modelId,
        headers: override?.headers,
        path: [key, modelId],
      })),
    ),
  ];
  return sources.flatMap(({ modelId, headers, path }) => {
    const url = urlByModelId.get(modelId) ?? provider.baseUrl;
    const credentials = listHeaders(headers, ['providers', providerKey, ...path, 'headers']);
    return url ? credentials.map((credential) => ({ credential, url })) : [];
  });
}

function listHeaders(headers: unknown, path: readonly (string | number)[]): CredentialReference[] {
  return Object.entries(headers ?? {}).map(([name, value]) => createReference(value, [...path, name]));
}

function createReference(value: unknown, path: (string | number)[]): CredentialReference {
  const variable = parseVariableReference(value);
  return variable ? { variable } : { file: 'models', path };
}
