/** Finds the key that opencode sends with a model's requests. */
import type { CredentialSource } from 'modelfit/package';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import { findDefiningLayer, INLINE_VARIABLE, parseVariableReference, type Setup } from './config.ts';
import { CLIENTS, type Model } from './models.ts';

/** Returns the source of the key of `model`: `options.apiKey`, else a stored login, else a variable. */
export function findKeySource(setup: Setup, model: Model): CredentialSource {
  const { providerKey } = model;
  const apiKey = setup.config.provider?.[providerKey]?.options?.apiKey;
  if (apiKey !== undefined) {
    const name = parseVariableReference(apiKey);
    if (name) return { kind: 'variable', name };
    if (apiKey === '') return { kind: 'none' };
    const path = ['provider', providerKey, 'options', 'apiKey'];
    const file = findDefiningLayer(setup, path) ?? 'config';
    return file === INLINE_VARIABLE || String(apiKey).startsWith('{')
      ? { kind: 'store' }
      : { kind: 'file', file, path };
  }
  if (setup.environment.OPENCODE_AUTH_CONTENT) return { kind: 'store' };
  const login = setup.auth[providerKey];
  if (login) return login.key ? { kind: 'file', file: 'auth', path: [providerKey, 'key'] } : { kind: 'store' };
  const variables = listKeyVariables(setup, model);
  const name = variables.find((variable) => setup.environment[variable]) ?? variables[0];
  return name ? { kind: 'variable', name } : { kind: 'none' };
}

/** Returns the provider's key variable, then the client library's. opencode takes no key from a longer `env` list. */
export function listKeyVariables({ config }: Setup, { providerKey, npm }: Model): string[] {
  const providerVariables = config.provider?.[providerKey]?.env ?? BUILT_IN_PROVIDERS[providerKey]?.env ?? [];
  const variables = [...(providerVariables.length === 1 ? providerVariables : []), CLIENTS[npm]?.keyVariable];
  return [...new Set(variables.flatMap((name) => name ?? []))];
}

/** Whether `providerKey` has an OAuth login, with which one of opencode's own plugins sends the requests. */
export function hasOAuthLogin({ auth }: Setup, providerKey: string): boolean {
  return auth[providerKey] !== undefined && auth[providerKey].key === undefined;
}
