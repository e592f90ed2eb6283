import type {
  AgentRuntimeOperationResultV1,
  CredentialBinding,
  CredentialReference,
  CredentialsRequest,
} from 'modelfit/package';
import { getValue } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import { findDefiningLayer, INLINE_VARIABLE, parseVariableReference, readSetup, type Setup } from './config.ts';
import { listKeyVariables } from './keys.ts';
import { type Model, resolveModel } from './models.ts';

/** Returns every pair of a credential and a URL to which opencode can send it under `request.documents`. */
export default function listCredentialBindings(request: CredentialsRequest): AgentRuntimeOperationResultV1 {
  const setup = readSetup(request);
  const providerKeys = new Set([...Object.keys(setup.config.provider ?? {}), ...Object.keys(BUILT_IN_PROVIDERS)]);
  const models = [...providerKeys].flatMap((providerKey) => listModels(setup, providerKey));
  return { protocol: 1, edits: [], output: { bindings: models.flatMap((model) => listBindings(setup, model)) } };
}

/** Returns the provider's entries, and one model for each endpoint that its built-in models have. */
function listModels(setup: Setup, providerKey: string): Model[] {
  const builtIn = BUILT_IN_PROVIDERS[providerKey];
  const exceptionKeys = builtIn?.exceptions?.flatMap(({ modelIds }) => modelIds.split(' ', 1)) ?? [];
  const entryKeys = Object.keys(setup.config.provider?.[providerKey]?.models ?? {});
  const modelKeys = [...entryKeys, ...exceptionKeys, ...(builtIn || entryKeys.length === 0 ? [''] : [])];
  return modelKeys.map((modelKey) => resolveModel(setup, { providerKey, modelKey }));
}

function listBindings(setup: Setup, model: Model): CredentialBinding[] {
  const { providerKey, modelKey, clientUrl: url, entry } = model;
  if (!url) return [];
  const options = setup.config.provider?.[providerKey]?.options;
  const paths = [
    ...(options?.apiKey ? [['options', 'apiKey']] : []),
    ...(options?.authToken ? [['options', 'authToken']] : []),
    ...Object.keys(options?.headers ?? {}).map((name) => ['options', 'headers', name]),
    ...Object.keys(entry?.headers ?? {}).map((name) => ['models', modelKey, 'headers', name]),
  ];
  const configured = paths.map((path) => createReference(setup, ['provider', providerKey, ...path]));
  return [...configured, ...listImplicitKeys(setup, model)].map((credential) => ({ credential, url }));
}

/** Returns the keys that apply without `options.apiKey`, and an OAuth login, which applies in any case. */
function listImplicitKeys(setup: Setup, model: Model): CredentialReference[] {
  const { providerKey } = model;
  const login = setup.auth[providerKey];
  if (login && !login.key) return [{ id: `login:${providerKey}` }];
  if (setup.config.provider?.[providerKey]?.options?.apiKey !== undefined) return [];
  const variables = listKeyVariables(setup, model).map((variable) => ({ variable }));
  if (setup.environment.OPENCODE_AUTH_CONTENT) return [{ id: `OPENCODE_AUTH_CONTENT:${providerKey}` }, ...variables];
  return login ? [{ file: 'auth', path: [providerKey, 'key'] }] : variables;
}

function createReference(setup: Setup, path: string[]): CredentialReference {
  const variable = parseVariableReference(getValue(setup.config, path));
  if (variable) return { variable };
  const file = findDefiningLayer(setup, path) ?? 'config';
  return file === INLINE_VARIABLE ? { id: `${file}:${path.join('.')}` } : { file, path };
}
