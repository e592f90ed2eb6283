import type { HookContext } from '../model-compat/host.ts';

export const PROMPT_PLUGIN_ID = 'modelfit-agent-profile';

/** The plugin's config. Each prompt is split at "$", because OpenClaw expands variables in the strings of its config. */
export interface PromptSettings {
  /** The provider key, in lower case. */
  readonly provider: string;
  readonly model: string;
  /** True if the provider key belongs to one of OpenClaw's plugins, so that it would not call our provider hook. */
  readonly viaHook: boolean;
  /** The prompt of every agent that `agents` does not list. */
  readonly defaults: readonly string[];
  /** Prompts by agent id. */
  readonly agents?: Readonly<Record<string, readonly string[]>>;
}

/** Returns the prompt that `config` has for this agent and model, or undefined if it has none. */
export function findPrompt({ config, provider, modelId, agentId = '' }: HookContext): string | undefined {
  const entry = config?.plugins?.entries?.[PROMPT_PLUGIN_ID];
  const settings = entry?.enabled ? (entry.config as PromptSettings) : undefined;
  if (settings?.provider !== provider || settings.model !== modelId) return undefined;
  const agentEntry = Object.entries(settings.agents ?? {}).find(([id]) => id.toLowerCase() === agentId.toLowerCase());
  return (agentEntry?.[1] ?? settings.defaults).join('$') || undefined;
}

/** Implements the provider hook `resolveSystemPromptContribution`. */
export function getPromptContribution(context: HookContext): { stablePrefix: string } | undefined {
  const stablePrefix = findPrompt(context);
  return stablePrefix ? { stablePrefix } : undefined;
}
