import type { HostConfig, Provider } from '../model-compat/host.ts';
import { COMPAT_PLUGIN_ID, type CompatPluginConfig } from '../model-compat/settings.ts';
import type { PromptSettings } from './prompt.ts';
import { findPrompt, getPromptContribution, PROMPT_PLUGIN_ID } from './prompt.ts';

interface PromptHookContext {
  readonly modelProviderId: string;
  readonly modelId: string;
  readonly agentId?: string;
}

interface PromptPluginApi {
  readonly config: HostConfig;
  readonly pluginConfig: PromptSettings;
  registerProvider(provider: Pick<Provider, 'id' | 'label' | 'auth' | 'resolveSystemPromptContribution'>): void;
  on(hook: 'before_prompt_build', handler: (event: unknown, context: PromptHookContext) => object): void;
}

export default {
  id: PROMPT_PLUGIN_ID,
  register(api: PromptPluginApi): void {
    const {
      config,
      pluginConfig: { provider, viaHook },
    } = api;
    if (viaHook) {
      api.on('before_prompt_build', (_event, context) => ({
        prependSystemContext: findPrompt({ ...context, config, provider: context.modelProviderId }),
      }));
    } else if (!hasCompatProvider(config, provider)) {
      api.registerProvider({
        id: provider,
        label: provider,
        auth: [],
        resolveSystemPromptContribution: getPromptContribution,
      });
    }
  },
};

/** Whether the compatibility plugin registers `providerKey`. It then supplies the prompt too. */
function hasCompatProvider(config: HostConfig, providerKey: string): boolean {
  const entry = config.plugins?.entries?.[COMPAT_PLUGIN_ID];
  return entry?.enabled === true && Object.hasOwn((entry.config as CompatPluginConfig).providers, providerKey);
}
