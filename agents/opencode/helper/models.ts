/** Resolves a model's client library, API and URL, and the model of each role, as opencode does. */
import { getValue } from '../../_shared/config-values.ts';
import { BUILT_IN_PROVIDERS } from './built-in-providers.ts';
import { expandVariables, type ModelEntry, type Setup } from './config.ts';

/** A model as a config names it. `modelKey` is the key of its entry. */
export interface ModelReference {
  readonly providerKey: string;
  readonly modelKey: string;
}

export interface Model extends ModelReference {
  /** The id that requests have. */
  readonly modelId: string;
  readonly entry?: ModelEntry;
  /** The npm package of the client library. */
  readonly npm: string;
  /** Undefined if the client library is not in `CLIENTS`. */
  readonly api?: string;
  /** The URL that the client library receives. Undefined if it is unknown. */
  readonly clientUrl?: string;
}

interface Client {
  readonly api: string;
  readonly defaultUrl?: string;
  readonly urlVariable?: string;
  /** The variable from which the library takes a key if opencode gives it none. */
  readonly keyVariable?: string;
}

const CHAT = 'openai-completions';
const DEFAULT_CLIENT = '@ai-sdk/openai-compatible';

/** The bundled client libraries whose API modelfit speaks. A new route gets the first one that has its API. */
export const CLIENTS: Readonly<Record<string, Client | undefined>> = {
  [DEFAULT_CLIENT]: { api: CHAT },
  '@ai-sdk/openai': {
    api: 'openai-responses',
    defaultUrl: 'https://api.openai.com/v1',
    urlVariable: 'OPENAI_BASE_URL',
    keyVariable: 'OPENAI_API_KEY',
  },
  '@ai-sdk/anthropic': {
    api: 'anthropic-messages',
    defaultUrl: 'https://api.anthropic.com/v1',
    urlVariable: 'ANTHROPIC_BASE_URL',
    keyVariable: 'ANTHROPIC_API_KEY',
  },
  '@ai-sdk/cerebras': { api: CHAT, defaultUrl: 'https://api.cerebras.ai/v1', keyVariable: 'CEREBRAS_API_KEY' },
  '@ai-sdk/groq': { api: CHAT, defaultUrl: 'https://api.groq.com/openai/v1', keyVariable: 'GROQ_API_KEY' },
  '@ai-sdk/mistral': { api: CHAT, defaultUrl: 'https://api.mistral.ai/v1', keyVariable: 'MISTRAL_API_KEY' },
  '@ai-sdk/togetherai': { api: CHAT, defaultUrl: 'https://api.together.xyz/v1', keyVariable: 'TOGETHER_API_KEY' },
  '@openrouter/ai-sdk-provider': {
    api: CHAT,
    defaultUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
  },
};

/** Returns the client library that a new route with `api` gets, or undefined if there is none. */
export function findDefaultClient(api: string | undefined): string | undefined {
  return Object.keys(CLIENTS).find((npm) => CLIENTS[npm]?.api === api);
}

/** Returns the model that `reference` names, whether or not it has an entry. */
export function resolveModel(setup: Setup, { providerKey, modelKey }: ModelReference): Model {
  const provider = setup.config.provider?.[providerKey];
  const entry = provider?.models?.[modelKey];
  const modelId = entry?.id ?? modelKey;
  const builtIn = BUILT_IN_PROVIDERS[providerKey];
  const exception = builtIn?.exceptions?.find(({ modelIds }) => modelIds.split(' ').includes(modelId));
  // A provider's `npm` and `api` apply only to the models that have an entry.
  const sources = [entry?.provider, entry && provider, exception, builtIn];
  const npm = sources.find((source) => source?.npm)?.npm ?? DEFAULT_CLIENT;
  const client = CLIENTS[npm];
  const urls = [
    provider?.options?.baseURL,
    ...sources.map((source) => source?.api),
    client?.urlVariable && `{env:${client.urlVariable}}`,
    client?.defaultUrl,
  ];
  const clientUrl = urls
    .flatMap((url) =>
      typeof url === 'string' ? [expandVariables(url.replace(/\$\{(\w+)\}/g, '{env:$1}'), setup)] : [],
    )
    .find((url) => url !== '');
  return { providerKey, modelKey, modelId, entry, npm, api: client?.api, clientUrl };
}

/** Returns the model of `providerKey` whose requests have `modelId`. Of several entries, it prefers one with a role. */
export function findModel(setup: Setup, providerKey: string, modelId: string): Model {
  const selected = listRoleModels(setup).find(
    (model) => model.providerKey === providerKey && model.modelId === modelId,
  );
  const entries = setup.config.provider?.[providerKey]?.models ?? {};
  const modelKey = Object.keys(entries).find((key) => (entries[key]?.id ?? key) === modelId) ?? modelId;
  return selected ?? resolveModel(setup, { providerKey, modelKey });
}

/** Returns each role that has a model, with that model. The default role is first. */
export function listRoleModels(setup: Setup): (Model & { role: string })[] {
  const agents = { ...setup.config.agent, ...setup.config.mode };
  const agentRoles = Object.keys(agents)
    .filter((name) => name !== getDefaultAgent(setup) && !agents[name]?.disable)
    .map((name) => `agent:${name}`);
  return ['default', 'auxiliary:small', ...agentRoles].flatMap((role) => {
    const path = getRolePath(setup, role) ?? [];
    const text = expandVariables(getValue(setup.config, path), setup);
    const [, providerKey, modelKey] = /^([^/]+)\/(.+)$/.exec(text ?? '') ?? [];
    const configured = providerKey && modelKey ? { providerKey, modelKey } : undefined;
    const reference = role === 'default' && !text ? findRecentModel(setup) : configured;
    return reference ? [{ ...resolveModel(setup, reference), role }] : [];
  });
}

/** Returns the path of the key that selects the model of `role`, or undefined if opencode has no such role. */
export function getRolePath(setup: Setup, role: string): string[] | undefined {
  if (role === 'auxiliary:small') return ['small_model'];
  const agentName = role === 'default' ? getDefaultAgent(setup) : /^agent:(.+)$/.exec(role)?.[1];
  if (!agentName) return undefined;
  const existingPath = ['mode', 'agent']
    .map((section) => [section, agentName, 'model'])
    .find((path) => getValue(setup.config, path));
  return existingPath ?? (role === 'default' ? ['model'] : ['agent', agentName, 'model']);
}

/** Returns the config key whose list hides the model, or undefined. */
export function findExcludingKey({ config }: Setup, { providerKey, modelKey }: ModelReference): string | undefined {
  const provider = config.provider?.[providerKey];
  if (config.disabled_providers?.includes(providerKey)) return 'disabled_providers';
  if (config.enabled_providers?.includes(providerKey) === false) return 'enabled_providers';
  if (provider?.blacklist?.includes(modelKey)) return `provider.${providerKey}.blacklist`;
  return provider?.whitelist?.includes(modelKey) === false ? `provider.${providerKey}.whitelist` : undefined;
}

function getDefaultAgent({ config }: Setup): string {
  return config.default_agent ?? 'build';
}

/** Returns the most recently chosen model that is still available. */
function findRecentModel(setup: Setup): ModelReference | undefined {
  const isAvailable = ({ providerKey, modelKey }: ModelReference): boolean => {
    const provider = setup.config.provider?.[providerKey];
    const builtIn = BUILT_IN_PROVIDERS[providerKey];
    if (!builtIn) return provider?.models?.[modelKey] !== undefined;
    const hasKey = providerKey in setup.auth || builtIn.env.some((name) => setup.environment[name]);
    // The provider `opencode` has models that need no key.
    return hasKey || provider !== undefined || providerKey === 'opencode';
  };
  return setup.recentModels
    .flatMap(({ providerID: providerKey, modelID: modelKey }) =>
      providerKey && modelKey ? [{ providerKey, modelKey }] : [],
    )
    .find((reference) => isAvailable(reference) && !findExcludingKey(setup, reference));
}
