/** What Deep Agents Code and LangChain assume about a provider when `config.toml` does not say. */

/** A LangChain chat model class that the route can point at any URL. */
export interface ModelClass {
  readonly classPath: string;
  /** Matches `classPath` and its equivalents. */
  readonly classPathPattern: RegExp;
  readonly apis: readonly string[];
  /** The provider that uses this class by default. Without arguments, the class uses that provider's key and URL. */
  readonly vendor: string;
  /** The constructor argument of which `base_url` is an alias. */
  readonly urlParam: string;
  /** The URL variables that the class reads itself, in order of precedence, before and after `LANGSMITH_GATEWAY`. */
  readonly urlVariablesBeforeGateway: readonly string[];
  readonly urlVariablesAfterGateway: readonly string[];
  readonly gatewayPath: string;
  /** The variables that the class sends to its URL if it gets no key. */
  readonly fallbackKeyVariables: readonly string[];
  /** A variable whose headers the class sends in any case. */
  readonly headersVariable?: string;
}

export const OPENAI_CLASS: ModelClass = {
  classPath: 'langchain_openai:ChatOpenAI',
  classPathPattern: /^(langchain_openai[\w.]*:|modelfit_deepagents\.model:Managed)ChatOpenAI$/,
  apis: ['openai-completions', 'openai-responses'],
  vendor: 'openai',
  urlParam: 'openai_api_base',
  urlVariablesBeforeGateway: ['OPENAI_API_BASE'],
  urlVariablesAfterGateway: ['OPENAI_BASE_URL'],
  gatewayPath: 'openai/v1',
  fallbackKeyVariables: ['OPENAI_API_KEY'],
};

const ANTHROPIC_CLASS: ModelClass = {
  classPath: 'langchain_anthropic:ChatAnthropic',
  classPathPattern: /^langchain_anthropic[\w.]*:ChatAnthropic$/,
  apis: ['anthropic-messages'],
  vendor: 'anthropic',
  urlParam: 'anthropic_api_url',
  urlVariablesBeforeGateway: ['ANTHROPIC_API_URL', 'ANTHROPIC_BASE_URL'],
  urlVariablesAfterGateway: [],
  gatewayPath: 'anthropic',
  fallbackKeyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
  headersVariable: 'ANTHROPIC_CUSTOM_HEADERS',
};

export const MODEL_CLASSES: readonly ModelClass[] = [OPENAI_CLASS, ANTHROPIC_CLASS];

export interface BuiltInProvider {
  readonly keyVariable?: string;
  /** In order of precedence. */
  readonly urlVariables: readonly string[];
  /** Set only for a provider whose API is known: one of `MODEL_CLASSES`, or else chat completions. */
  readonly baseUrl?: string;
}

type ProviderRow = readonly [name: string, keyVariable?: string, urlVariables?: readonly string[], baseUrl?: string];

const PROVIDER_ROWS: readonly ProviderRow[] = [
  ['anthropic', 'ANTHROPIC_API_KEY', ['ANTHROPIC_BASE_URL', 'ANTHROPIC_API_URL'], 'https://api.anthropic.com'],
  ['anthropic_bedrock'],
  ['azure_ai'],
  ['azure_openai', 'AZURE_OPENAI_API_KEY', ['AZURE_OPENAI_ENDPOINT']],
  ['baseten', 'BASETEN_API_KEY', ['BASETEN_BASE_URL', 'BASETEN_API_BASE']],
  ['bedrock'],
  ['bedrock_converse'],
  ['bedrock_mantle_anthropic'],
  ['bedrock_mantle_openai'],
  ['cohere', 'COHERE_API_KEY', ['CO_API_URL']],
  ['deepseek', 'DEEPSEEK_API_KEY', ['DEEPSEEK_API_BASE'], 'https://api.deepseek.com/v1'],
  ['fireworks', 'FIREWORKS_API_KEY', ['FIREWORKS_BASE_URL', 'FIREWORKS_API_BASE']],
  ['google_anthropic_vertex'],
  ['google_genai', 'GOOGLE_API_KEY', ['GOOGLE_GEMINI_BASE_URL']],
  ['google_vertexai'],
  ['groq', 'GROQ_API_KEY', ['GROQ_BASE_URL', 'GROQ_API_BASE']],
  ['huggingface', 'HUGGINGFACEHUB_API_TOKEN', ['HF_INFERENCE_ENDPOINT']],
  ['ibm', 'WATSONX_APIKEY', ['WATSONX_URL']],
  ['langsmith'],
  ['litellm', 'LITELLM_API_KEY'],
  ['meta', 'MODEL_API_KEY', ['MODEL_API_BASE']],
  ['mistralai', 'MISTRAL_API_KEY', ['MISTRAL_BASE_URL'], 'https://api.mistral.ai/v1'],
  ['nvidia', 'NVIDIA_API_KEY', ['NVIDIA_BASE_URL'], 'https://integrate.api.nvidia.com/v1'],
  ['ollama', 'OLLAMA_API_KEY'],
  ['openai', 'OPENAI_API_KEY', ['OPENAI_BASE_URL', 'OPENAI_API_BASE'], 'https://api.openai.com/v1'],
  ['openai_codex'],
  ['openrouter', 'OPENROUTER_API_KEY', ['OPENROUTER_API_BASE'], 'https://openrouter.ai/api/v1'],
  ['perplexity', 'PPLX_API_KEY', ['PERPLEXITY_BASE_URL']],
  ['together', 'TOGETHER_API_KEY', ['TOGETHER_API_BASE'], 'https://api.together.xyz/v1'],
  ['upstage'],
  ['xai', 'XAI_API_KEY', ['XAI_API_BASE'], 'https://api.x.ai/v1'],
];

/** The provider names for which LangChain has an integration. */
export const BUILT_IN_PROVIDERS: ReadonlyMap<string, BuiltInProvider> = new Map(
  PROVIDER_ROWS.map(([name, keyVariable, urlVariables = [], baseUrl]) => [
    name,
    { keyVariable, urlVariables, baseUrl },
  ]),
);

/** The provider that the agent infers from a model spec without one. The first match wins. */
export const PROVIDER_BY_MODEL_PATTERN: readonly (readonly [pattern: RegExp, providerKey: string])[] = [
  [/^(gpt-|o[134]|chatgpt|text-davinci)/i, 'openai'],
  [/^(us-gov\.)?[a-z\d]+\./i, 'bedrock'],
  [/^command/i, 'cohere'],
  [/^mi[sx]tral/i, 'mistralai'],
  [/^deepseek/i, 'deepseek'],
  [/^grok/i, 'xai'],
  [/^sonar/i, 'perplexity'],
  [/^claude/i, 'anthropic'],
  [/^gemini/i, 'google_genai'],
  [/^(nemotron|nvidia\/)/i, 'nvidia'],
  [/^accounts\/fireworks\//i, 'fireworks'],
];

/** Without a configured model, the agent uses the first of these whose provider has a key. */
export const FALLBACK_MODELS: readonly { readonly providerKey: string; readonly modelId: string }[] = [
  { providerKey: 'openai', modelId: 'gpt-5.6-terra' },
  { providerKey: 'anthropic', modelId: 'claude-opus-5' },
  { providerKey: 'google_genai', modelId: 'gemini-3.1-pro-preview' },
];
