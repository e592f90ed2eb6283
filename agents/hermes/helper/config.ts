/** Reads Hermes' config.yaml, variables and stored keys with Hermes' precedence and key spellings. */

import type { CredentialReference, CredentialsRequest } from 'modelfit/package';
import { isMapping, type Mapping, mergeMappings, REDACTED } from '../../_shared/config-values.ts';

export type ConfigPath = readonly (string | number)[];
type Variables = Readonly<Record<string, string | undefined>>;

/** Hermes' files, by the names that the manifest and the locate helper give them. */
interface HermesDocuments {
  readonly config?: unknown;
  readonly dotenv?: Variables;
  readonly auth?: AuthStore;
  /** The root directory's auth.json, when a profile is active. */
  readonly 'root-auth'?: AuthStore;
  readonly 'managed-config'?: unknown;
  readonly 'managed-dotenv'?: Variables;
}

interface AuthStore {
  readonly active_provider?: string;
  readonly credential_pool?: Readonly<Record<string, unknown>>;
}

/** A key that `hermes auth add` or a login stored in auth.json. */
export interface StoredKey {
  readonly credential: CredentialReference;
  readonly baseUrl?: string;
}

/** An entry of `providers` or `custom_providers` that has a URL. */
export interface NamedProvider {
  readonly path: ConfigPath;
  readonly entry: Mapping;
  /** The key under `providers`, or the `name` under `custom_providers`. */
  readonly key: string;
  /** The `name`, else the key. It identifies the provider's pool in auth.json. */
  readonly name: string;
  readonly baseUrl: string;
}

const VARIABLE_REFERENCE = /\$\{([^}]+)\}/g;
/** Pool entries with these sources mirror the config or a variable, and Hermes recreates them at each start. */
const MIRRORED_SOURCE = /^(?:config:|env:|model_config$)/;

/** The effective configuration of one Hermes directory. */
export class HermesConfig {
  /** config.yaml, overlaid with the administrator's managed config. */
  readonly root: Mapping;
  /** The `model` block, with Hermes' alternative spellings and root-level keys folded in. */
  readonly modelBlock: Mapping;
  /** In the order in which Hermes searches them. */
  readonly namedProviders: readonly NamedProvider[];
  readonly #documents: HermesDocuments;
  readonly #variables: Variables;

  constructor({ documents, environment }: Pick<CredentialsRequest, 'documents' | 'environment'>) {
    this.#documents = documents;
    const { config, dotenv, 'managed-config': managedConfig, 'managed-dotenv': managedDotenv } = this.#documents;
    this.#variables = { ...environment, ...dotenv, ...managedDotenv };
    this.root = mergeMappings([config, managedConfig]);
    this.modelBlock = normalizeModelBlock(this.root);
    this.namedProviders = this.#listNamedProviders();
  }

  /** The provider of the last login. */
  get activeLogin(): string | undefined {
    return this.#documents.auth?.active_provider;
  }

  /** Returns the value of the variable `name`, or undefined if it is unset or empty. A secret's value is redacted. */
  getVariable(name: string | undefined): string | undefined {
    return name && Object.hasOwn(this.#variables, name) ? this.#variables[name]?.trim() || undefined : undefined;
  }

  /** Returns the name of the .env document that gives the variable `name` its value, or undefined if none does. */
  findDotenvFile(name: string): string | undefined {
    return (['managed-dotenv', 'dotenv'] as const).find((file) => this.#documents[file]?.[name] !== undefined);
  }

  /** Returns the first non-empty text among the `keys` of `mapping`. A reference to an unset variable stays as text. */
  getText(mapping: Mapping, ...keys: string[]): string | undefined {
    const key = findTextKey(mapping, keys);
    const text = key && String(mapping[key]).trim();
    return text?.replace(VARIABLE_REFERENCE, (reference, name) => this.#variables[name] ?? reference) || undefined;
  }

  /** Returns the credential in the first non-empty one of the `keys` of the `mapping` at `path`, as a list of at most one. */
  getCredential(mapping: Mapping, path: ConfigPath, ...keys: string[]): CredentialReference[] {
    const key = findTextKey(mapping, keys);
    if (!key) return [];
    const variable = /^\$\{([^}]+)\}$/.exec(String(mapping[key]))?.[1];
    if (variable) return [{ variable }];
    return [{ file: this.isManaged([...path, key]) ? 'managed-config' : 'config', path: [...path, key] }];
  }

  /** Returns the key that the `mapping` at `path` holds, and the key variable that it names. */
  listKeys(mapping: Mapping, path: ConfigPath): CredentialReference[] {
    const variable = this.getText(mapping, 'key_env', 'api_key_env', 'keyEnv', 'apiKeyEnv');
    return [...this.getCredential(mapping, path, 'api_key', 'apiKey'), ...(variable ? [{ variable }] : [])];
  }

  /** Returns the value of each header under the `key` of the `mapping` at `path`. */
  listHeaders(mapping: Mapping, path: ConfigPath, key: string): CredentialReference[] {
    const headers = toMapping(mapping[key]);
    return Object.keys(headers).flatMap((name) => this.getCredential(headers, [...path, key], name));
  }

  /** Returns the keys stored in the pool `poolName`. A profile without that pool uses the root directory's. */
  listStoredKeys(poolName: string): StoredKey[] {
    const readPool = (file: 'auth' | 'root-auth'): Mapping[] =>
      toList(this.#documents[file]?.credential_pool?.[poolName]).map(toMapping);
    const file = readPool('auth').length > 0 ? 'auth' : 'root-auth';
    return readPool(file)
      .map((entry, index) => ({ entry, path: ['credential_pool', poolName, index] }))
      .filter(({ entry }) => !MIRRORED_SOURCE.test(String(entry.source)))
      .map(({ entry, path }) => ({
        credential: { id: `${path.join('.')} in auth.json` },
        baseUrl: this.getText(entry, 'base_url'),
      }));
  }

  /** Whether the administrator's managed config sets `path`, so that config.yaml cannot change it. */
  isManaged(path: ConfigPath): boolean {
    return path.reduce<unknown>((parent, key) => Object(parent)[key], this.#documents['managed-config']) !== undefined;
  }

  #listNamedProviders(): NamedProvider[] {
    const keyedProviders = Object.entries(toMapping(this.root.providers)).map(([key, value]) => {
      const entry = toMapping(value);
      return {
        path: ['providers', key],
        entry,
        key,
        baseUrl: this.getText(entry, 'api', 'url', 'base_url', 'baseUrl'),
      };
    });
    const listedProviders = toList(this.root.custom_providers).map((value, index) => {
      const entry = toMapping(value);
      const baseUrl = this.getText(entry, 'base_url', 'baseUrl', 'url', 'api');
      return { path: ['custom_providers', index], entry, key: this.getText(entry, 'name'), baseUrl };
    });
    return [...keyedProviders, ...listedProviders].flatMap(({ path, entry, key, baseUrl }) =>
      key && baseUrl ? [{ path, entry, key, name: this.getText(entry, 'name') ?? key, baseUrl }] : [],
    );
  }
}

/** Returns `name` as Hermes compares provider names. */
export function normalizeName(name: string): string {
  return name.trim().toLowerCase().replaceAll(' ', '-');
}

/** Whether `text` still contains a variable reference, or the value of a variable that the helper may not see. */
export function isUnresolved(text: string): boolean {
  return text.includes('${') || text.includes(REDACTED);
}

/** Returns `value` if it is a mapping, else an empty one. */
export function toMapping(value: unknown): Mapping {
  return isMapping(value) ? value : {};
}

/** Returns `value` if it is a list, else an empty one. */
export function toList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

function findTextKey(mapping: Mapping, keys: readonly string[]): string | undefined {
  return keys.find((key) => ['string', 'number'].includes(typeof mapping[key]) && String(mapping[key]).trim() !== '');
}

function normalizeModelBlock(root: Mapping): Mapping {
  const block = isMapping(root.model) ? root.model : { default: root.model };
  return {
    ...block,
    default: block.default || block.model || block.name,
    provider: block.provider || root.provider,
    base_url: block.base_url || root.base_url || root.api_base || block.api_base,
  };
}
