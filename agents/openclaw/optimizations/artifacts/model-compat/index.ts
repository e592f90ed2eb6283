import { getPromptContribution } from '../agent-profile/prompt.ts';
import type { PluginApi, Provider, StreamFn } from './host.ts';
import { addRequestFixes } from './request-fixes.ts';
import { COMPAT_PLUGIN_ID, type CompatPluginConfig, type CompatSettings } from './settings.ts';
import { keepToolCallsOnStop, rejectPlaceholder } from './tool-call-fixes.ts';

export default {
  id: COMPAT_PLUGIN_ID,
  register(api: PluginApi<CompatPluginConfig>): void {
    for (const [providerKey, settingsByModelId] of Object.entries(api.pluginConfig.providers)) {
      api.registerProvider(createProvider(providerKey, new Map(Object.entries(settingsByModelId))));
    }
  },
};

/** Uses provider hooks only, because `openclaw agent exec` does not run the hooks that `api.on(...)` registers. */
function createProvider(
  providerKey: string,
  settingsByModelId: ReadonlyMap<string | undefined, CompatSettings>,
): Provider {
  const wrapStreamFn: Provider['wrapStreamFn'] = ({ modelId, streamFn }) => {
    const settings = settingsByModelId.get(modelId);
    return settings && addFixes(streamFn, settings);
  };
  return {
    id: providerKey,
    label: providerKey,
    auth: [],
    wrapStreamFn,
    wrapSimpleCompletionStreamFn: wrapStreamFn,
    normalizeToolSchemas: ({ modelId, tools }) => {
      const placeholder = settingsByModelId.get(modelId)?.rejectedExecPlaceholder;
      return placeholder ? tools.map((tool) => rejectPlaceholder(tool, placeholder)) : undefined;
    },
    // OpenClaw calls one plugin per provider, so this plugin also supplies the Agent Profile plugin's prompt.
    resolveSystemPromptContribution: getPromptContribution,
  };
}

function addFixes(stream: StreamFn, settings: CompatSettings): StreamFn {
  const fixedStream = addRequestFixes(stream, settings);
  if (!settings.keepToolCallsOnStop) return fixedStream;
  return async (...request) => keepToolCallsOnStop(await fixedStream(...request));
}
