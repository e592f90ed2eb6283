/** The agent's inputs as a helper receives them, and the precedence among its sources of variables. */
import { isMapping, type Mapping, mergeMappings } from '../../_shared/config-values.ts';

export type Variables = Readonly<Record<string, string | undefined>>;

/** A table under `models.providers`. */
export interface ProviderConfig {
  readonly class_path?: string;
  readonly base_url?: string;
  readonly base_url_env?: string;
  readonly api_key_env?: string;
  /** Constructor arguments. A nested table holds the overrides for the model that it is named after. */
  readonly params?: Mapping;
  /** Overrides of the models' limits and capabilities. */
  readonly profile?: Mapping;
  /** The models that the agent's model picker offers, unless `enabled` is false. */
  readonly models?: readonly string[];
  readonly enabled?: boolean;
}

interface StoredCredential {
  readonly type?: string;
  readonly key?: string;
  readonly base_url?: string;
}

interface ModelsConfig {
  readonly default?: unknown;
  readonly recent?: unknown;
  readonly auto_classifier?: unknown;
  readonly summarization_default?: unknown;
  /** If present, the only models that the agent uses, as `PROVIDER:MODEL` or `PROVIDER:*`. */
  readonly allowed?: unknown;
  readonly openai_prompt_cache_key?: unknown;
  readonly providers?: Readonly<Record<string, ProviderConfig | undefined>>;
}

interface ConfigFile {
  readonly models?: ModelsConfig;
  readonly startup?: { readonly read_project_dotenv?: unknown };
}

interface Documents {
  readonly config?: ConfigFile;
  readonly 'managed-config'?: ConfigFile;
  readonly auth?: { readonly version?: number; readonly credentials?: Record<string, StoredCredential | undefined> };
  readonly 'project-dotenv'?: Variables;
  readonly 'global-dotenv'?: Variables;
}

export interface AgentConfig {
  /** The user's table, with the administrator's merged over it. */
  readonly models: ModelsConfig;
  readonly managedConfig: ConfigFile;
  /** The API keys that `dcode auth` has stored, by provider key. */
  readonly storedCredentials: ReadonlyMap<string, StoredCredential>;
  /** The process environment, completed from the `.env` files. */
  readonly variables: Variables;
  /** For each variable that a `.env` file supplies, the name of that document. */
  readonly dotenvFileByVariable: ReadonlyMap<string, string>;
}

const OVERRIDE_PREFIX = 'DEEPAGENTS_CODE_';

/** Combines the `documents` and the `environment` of a helper request as the agent does at start-up. */
export function readAgentConfig(request: { documents: Documents; environment?: Variables }): AgentConfig {
  const { documents, environment = {} } = request;
  const { config, auth, 'managed-config': managedConfig = {} } = documents;
  const dotenvFiles = [
    'global-dotenv' as const,
    ...(shouldReadProjectDotenv(documents, environment) ? ['project-dotenv' as const] : []),
  ];
  const entries = Object.entries((auth?.version === 1 && auth.credentials) || {});
  return {
    models: mergeMappings([config?.models, managedConfig.models]),
    managedConfig,
    storedCredentials: new Map(
      entries.flatMap(([name, entry]) => (entry?.type === 'api_key' && entry.key ? [[name, entry]] : [])),
    ),
    variables: Object.assign({}, ...dotenvFiles.map((file) => documents[file]), environment),
    dotenvFileByVariable: new Map(
      dotenvFiles.flatMap((file) =>
        Object.keys(documents[file] ?? {})
          .filter((name) => environment[name] === undefined)
          .map((name) => [name, file] as const),
      ),
    ),
  };
}

function shouldReadProjectDotenv(documents: Documents, environment: Variables): boolean {
  const name = `${OVERRIDE_PREFIX}READ_PROJECT_DOTENV`;
  const setting =
    documents['managed-config']?.startup?.read_project_dotenv ??
    environment[name] ??
    documents['global-dotenv']?.[name] ??
    documents.config?.startup?.read_project_dotenv;
  return !/^(0|false|no|off)$/i.test(String(setting).trim());
}

/** Returns the variable that the agent reads for `name`: `DEEPAGENTS_CODE_<name>` if that is defined, even as empty. */
export function resolveVariableName(variables: Variables, name: string): string {
  const override = `${OVERRIDE_PREFIX}${name}`;
  return !name.startsWith(OVERRIDE_PREFIX) && variables[override] !== undefined ? override : name;
}

/** Returns the constructor arguments of `modelId`, or those of the provider's other models if it is undefined. */
export function getModelParams({ params = {} }: ProviderConfig, modelId: string | undefined): Mapping {
  const overrides = modelId === undefined ? undefined : params[modelId];
  const shared = Object.fromEntries(Object.entries(params).filter(([, value]) => !isMapping(value)));
  return isMapping(overrides) ? { ...shared, ...overrides } : shared;
}
