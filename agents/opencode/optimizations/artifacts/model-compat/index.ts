import { type RequestTransforms, transformRequest } from '../../../../_shared/request-transforms.ts';

type Limit = { readonly context?: number; readonly output?: number };
type SettingsByModelId = ReadonlyMap<string, { readonly request?: RequestTransforms; readonly limit?: Limit }>;

/** The part of a provider's config that this plugin reads or changes. */
interface ProviderConfig {
  options?: { modelfit?: object; fetch?: typeof fetch };
  models?: Record<string, { id?: string; limit?: Limit }>;
}

interface Hooks {
  config(config: { provider?: Record<string, ProviderConfig> }): void;
}

/** The opencode plugin that applies each provider's `options.modelfit`, which has settings by model id. */
export default {
  id: 'modelfit-model-compat',
  server: (): Hooks => ({
    config(config): void {
      for (const provider of Object.values(config.provider ?? {})) configureProvider(provider);
    },
  }),
};

function configureProvider(provider: ProviderConfig): void {
  const { options } = provider;
  if (!options?.modelfit) return;
  const settings: SettingsByModelId = new Map(Object.entries(options.modelfit));
  options.fetch = createFetch(settings, options.fetch ?? fetch);
  for (const [modelId, { limit }] of settings) {
    if (!limit) continue;
    provider.models ??= {};
    const entries = Object.entries(provider.models).filter(([key, entry]) => (entry.id ?? key) === modelId);
    if (entries.length === 0) provider.models[modelId] = { limit };
    for (const [, entry] of entries) entry.limit = { ...entry.limit, ...limit };
  }
}

/** Returns a function that transforms the request of a model in `settings`, and passes every request to `send`. */
function createFetch(settings: SettingsByModelId, send: typeof fetch): typeof fetch {
  return (url, init) => {
    const body = typeof init?.body === 'string' ? JSON.parse(init.body) : undefined;
    const transforms = settings.get(body?.model)?.request;
    return send(url, transforms ? { ...init, body: JSON.stringify(transformRequest(body, transforms)) } : init);
  };
}
