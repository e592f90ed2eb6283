/** What OpenClaw 2026.9.6 knows about providers without any config, from its bundled plugins. */
import { normalizeId } from './config.ts';

export interface BuiltInProvider {
  /** Undefined if the URL depends on an account or a region. */
  readonly baseUrl?: string;
  readonly api: string;
  /** The variables in which OpenClaw looks for the provider's key. */
  readonly keyVariables?: readonly string[];
  /** The variable that replaces `baseUrl`. */
  readonly baseUrlVariable?: string;
  /**
   * How OpenClaw learns of a model that the config does not list. `catalog`: from a bundled list, from which a model
   * entry inherits. `resolver`: from the plugin's code, which a model entry would shadow. `discovery`: from a local
   * server, and only while a key is set and the config lists no model.
   */
  readonly modelSource?: 'catalog' | 'resolver' | 'discovery';
  /** Model ids that OpenClaw replaces before it sends a request. */
  readonly modelAliases?: Readonly<Record<string, string>>;
  /** Whether OpenClaw prefixes the provider key to a model id that has no "/". */
  readonly prefixesBareIds?: boolean;
}

const COMPLETIONS = 'openai-completions';

const GEMINI_ALIASES = {
  'gemini-3-pro': 'gemini-3.1-pro-preview',
  'gemini-3-pro-preview': 'gemini-3.1-pro-preview',
  'gemini-3.1-pro': 'gemini-3.1-pro-preview',
  'gemini-3-flash': 'gemini-3-flash-preview',
  'gemini-3.1-flash': 'gemini-3-flash-preview',
  'gemini-3.1-flash-preview': 'gemini-3-flash-preview',
  'gemini-3.1-flash-lite-preview': 'gemini-3.1-flash-lite',
  'gemma-4-26b': 'gemma-4-26b-a4b-it',
};

const CLAUDE_ALIASES = {
  fable: 'claude-fable-5-1',
  'fable-5': 'claude-fable-5',
  'fable-5.1': 'claude-fable-5-1',
  'fable-5-1': 'claude-fable-5-1',
  haiku: 'claude-haiku-4-5',
  'mythos-5': 'claude-mythos-5',
  opus: 'claude-opus-5',
  'opus-4.6': 'claude-opus-4-6',
  'opus-4.7': 'claude-opus-4-7',
  'opus-4.8': 'claude-opus-4-8',
  'opus-5': 'claude-opus-5',
  'opus-5.5': 'claude-opus-5-5',
  'opus-5-5': 'claude-opus-5-5',
  sonnet: 'claude-sonnet-5',
  'sonnet-4.6': 'claude-sonnet-4-6',
  'sonnet-5': 'claude-sonnet-5',
};

const GROK_ALIASES = {
  'grok-4-fast-reasoning': 'grok-4-fast',
  'grok-4-1-fast-reasoning': 'grok-4-1-fast',
  'grok-4.3-latest': 'grok-4.3',
  'grok-4.5-latest': 'grok-4.5',
  'grok-4.7-latest': 'grok-4.7',
  'grok-build-latest': 'grok-4.5',
};

export const BUILT_IN_PROVIDERS: ReadonlyMap<string, BuiltInProvider> = new Map(
  Object.entries<BuiltInProvider>({
    anthropic: {
      baseUrl: 'https://api.anthropic.com',
      api: 'anthropic-messages',
      keyVariables: ['ANTHROPIC_OAUTH_TOKEN', 'ANTHROPIC_API_KEY'],
      modelSource: 'resolver',
      modelAliases: CLAUDE_ALIASES,
    },
    google: {
      baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
      api: 'google-generative-ai',
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
      modelSource: 'resolver',
      modelAliases: GEMINI_ALIASES,
    },
    huggingface: {
      baseUrl: 'https://router.huggingface.co/v1',
      api: COMPLETIONS,
      keyVariables: ['HUGGINGFACE_HUB_TOKEN', 'HF_TOKEN'],
      modelSource: 'catalog',
    },
    litellm: {
      baseUrl: 'http://localhost:4000',
      api: COMPLETIONS,
      keyVariables: ['LITELLM_API_KEY'],
      modelSource: 'discovery',
    },
    lmstudio: {
      baseUrl: 'http://localhost:1234/v1',
      api: COMPLETIONS,
      keyVariables: ['LM_API_TOKEN'],
      modelSource: 'discovery',
    },
    minimax: {
      baseUrl: 'https://api.minimax.io/anthropic',
      api: 'anthropic-messages',
      keyVariables: ['MINIMAX_CODE_PLAN_KEY', 'MINIMAX_CODING_API_KEY', 'MINIMAX_API_KEY'],
      modelSource: 'resolver',
    },
    nvidia: {
      baseUrl: 'https://integrate.api.nvidia.com/v1',
      api: COMPLETIONS,
      keyVariables: ['NVIDIA_API_KEY'],
      modelSource: 'catalog',
      prefixesBareIds: true,
    },
    ollama: {
      baseUrl: 'http://127.0.0.1:11434',
      api: 'ollama',
      keyVariables: ['OLLAMA_API_KEY'],
      modelSource: 'discovery',
    },
    'ollama-cloud': {
      baseUrl: 'https://ollama.com',
      api: 'ollama',
      keyVariables: ['OLLAMA_API_KEY'],
      modelSource: 'catalog',
    },
    openai: {
      baseUrl: 'https://api.openai.com/v1',
      baseUrlVariable: 'OPENAI_BASE_URL',
      api: 'openai-responses',
      keyVariables: ['OPENAI_API_KEY'],
      modelSource: 'resolver',
    },
    openrouter: {
      baseUrl: 'https://openrouter.ai/api/v1',
      api: COMPLETIONS,
      keyVariables: ['OPENROUTER_API_KEY'],
      modelSource: 'resolver',
      prefixesBareIds: true,
    },
    sglang: {
      baseUrl: 'http://127.0.0.1:30000/v1',
      api: COMPLETIONS,
      keyVariables: ['SGLANG_API_KEY'],
      modelSource: 'discovery',
    },
    together: {
      baseUrl: 'https://api.together.xyz/v1',
      api: COMPLETIONS,
      keyVariables: ['TOGETHER_API_KEY'],
      modelSource: 'catalog',
      modelAliases: { 'moonshotai/kimi-k2.5': 'moonshotai/Kimi-K2.6' },
    },
    vllm: {
      baseUrl: 'http://127.0.0.1:8000/v1',
      api: COMPLETIONS,
      keyVariables: ['VLLM_API_KEY'],
      modelSource: 'discovery',
    },
    xai: {
      baseUrl: 'https://api.x.ai/v1',
      api: 'openai-responses',
      keyVariables: ['XAI_API_KEY'],
      modelSource: 'resolver',
      modelAliases: GROK_ALIASES,
    },
    // These have a transport or a login of their own, which a route cannot describe.
    'amazon-bedrock': { api: 'bedrock-converse-stream' },
    'azure-openai-responses': { api: 'azure-openai-responses' },
    'claude-cli': { api: 'claude-cli' },
    'github-copilot': { api: 'github-copilot' },
    'google-gemini-cli': { api: 'google-gemini-cli' },
    'google-vertex': { api: 'google-vertex' },
  }),
);

/** The other provider keys that belong to a bundled or official plugin. */
const PLUGIN_PROVIDER_KEYS = new Set(
  `amazon-bedrock-mantle anthropic-vertex apple-fm arcee bailian-token-plan baseten byteplus byteplus-plan cerebras
  chutes clawrouter cloudflare-ai-gateway codex cohere comfy copilot-proxy dashscope deepinfra deepseek fal featherless
  fireworks fireworks-ai gmi gmi-cloud gmicloud google-antigravity groq kilocode kimi kimi-coding longcat
  meituan-longcat meta microsoft-foundry minimax-portal mistral modelstudio moonshot moonshot-ai moonshotai novita
  novita-ai novitaai opencode opencode-go pixverse qianfan qwen qwen-token-plan qwencloud radius stepfun stepfun-plan
  synthetic tencent-tokenhub tencent-tokenplan venice vercel-ai-gateway volcengine volcengine-plan voyage vydra x-ai
  xiaomi xiaomi-token-plan z-ai z.ai zai`.split(/\s+/),
);

/** Whether `providerKey` belongs to one of OpenClaw's plugins. It allows one plugin per key, so ours cannot run there. */
export function isReservedProviderKey(providerKey: string): boolean {
  return BUILT_IN_PROVIDERS.has(normalizeId(providerKey)) || PLUGIN_PROVIDER_KEYS.has(normalizeId(providerKey));
}

/** Returns the model id that OpenClaw sends for `modelId` under the normalized `providerKey`. */
export function normalizeModelId(providerKey: string, modelId: string): string {
  const { modelAliases = {}, prefixesBareIds } = BUILT_IN_PROVIDERS.get(providerKey) ?? {};
  const id = modelId.trim();
  if (Object.hasOwn(modelAliases, normalizeId(id))) return modelAliases[normalizeId(id)] as string;
  if (prefixesBareIds && !id.includes('/')) return `${providerKey}/${id}`;
  // Retired Gemini ids are replaced under every provider that namespaces them.
  return id.replace(/(?<=^google\/).+/, (name) => normalizeModelId('google', name));
}
