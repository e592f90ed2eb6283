/** The built-in providers of the pinned Hermes. test/live/hermes-providers.test.ts compares them with the installed one. */

export interface BuiltInProvider {
  readonly id: string;
  readonly baseUrl: string;
  /** The variable that overrides `baseUrl`. */
  readonly urlVariable?: string;
  /** In order of precedence. Empty for a provider that authenticates with a login. */
  readonly keyVariables: readonly string[];
}

/** Each row has the id, the URL, the URL variable and the key variables, in the order in which `auto` tries them. */
const PROVIDER_TABLE = `
nous                 https://inference-api.nousresearch.com/v1               -
openai-codex         https://chatgpt.com/backend-api/codex                   -
openai-api           https://api.openai.com/v1                               OPENAI_BASE_URL              OPENAI_API_KEY
xai-oauth            https://api.x.ai/v1                                     -
qwen-oauth           https://portal.qwen.ai/v1                               -
lmstudio             http://127.0.0.1:1234/v1                                LM_BASE_URL                  LM_API_KEY
copilot              https://api.githubcopilot.com                           COPILOT_API_BASE_URL         COPILOT_GITHUB_TOKEN GH_TOKEN GITHUB_TOKEN
copilot-acp          acp://copilot                                           COPILOT_ACP_BASE_URL
gemini               https://generativelanguage.googleapis.com/v1beta        GEMINI_BASE_URL              GOOGLE_API_KEY GEMINI_API_KEY
zai                  https://api.z.ai/api/paas/v4                            GLM_BASE_URL                 GLM_API_KEY ZAI_API_KEY Z_AI_API_KEY
kimi-coding          https://api.moonshot.ai/v1                              KIMI_BASE_URL                KIMI_API_KEY KIMI_CODING_API_KEY
kimi-coding-cn       https://api.moonshot.cn/v1                              -                            KIMI_CN_API_KEY
stepfun              https://api.stepfun.ai/step_plan/v1                     STEPFUN_BASE_URL             STEPFUN_API_KEY
arcee                https://api.arcee.ai/api/v1                             ARCEE_BASE_URL               ARCEEAI_API_KEY
gmi                  https://api.gmi-serving.com/v1                          GMI_BASE_URL                 GMI_API_KEY
minimax              https://api.minimax.io/anthropic                        MINIMAX_BASE_URL             MINIMAX_API_KEY
minimax-oauth        https://api.minimax.io/anthropic                        -
anthropic            https://api.anthropic.com                               ANTHROPIC_BASE_URL           ANTHROPIC_API_KEY ANTHROPIC_TOKEN CLAUDE_CODE_OAUTH_TOKEN
alibaba              https://dashscope-intl.aliyuncs.com/compatible-mode/v1  DASHSCOPE_BASE_URL           DASHSCOPE_API_KEY
alibaba-coding-plan  https://coding-intl.dashscope.aliyuncs.com/v1           ALIBABA_CODING_PLAN_BASE_URL ALIBABA_CODING_PLAN_API_KEY DASHSCOPE_API_KEY
minimax-cn           https://api.minimaxi.com/anthropic                      MINIMAX_CN_BASE_URL          MINIMAX_CN_API_KEY
deepseek             https://api.deepseek.com/v1                             DEEPSEEK_BASE_URL            DEEPSEEK_API_KEY
xai                  https://api.x.ai/v1                                     XAI_BASE_URL                 XAI_API_KEY
nvidia               https://integrate.api.nvidia.com/v1                     NVIDIA_BASE_URL              NVIDIA_API_KEY
opencode-zen         https://opencode.ai/zen/v1                              OPENCODE_ZEN_BASE_URL        OPENCODE_ZEN_API_KEY
opencode-go          https://opencode.ai/zen/go/v1                           OPENCODE_GO_BASE_URL         OPENCODE_GO_API_KEY
kilocode             https://api.kilo.ai/api/gateway                         KILOCODE_BASE_URL            KILOCODE_API_KEY
huggingface          https://router.huggingface.co/v1                        HF_BASE_URL                  HF_TOKEN
xiaomi               https://api.xiaomimimo.com/v1                           XIAOMI_BASE_URL              XIAOMI_API_KEY
tencent-tokenhub     https://tokenhub.tencentmaas.com/v1                     TOKENHUB_BASE_URL            TOKENHUB_API_KEY
ollama-cloud         https://ollama.com/v1                                   OLLAMA_BASE_URL              OLLAMA_API_KEY
bedrock              https://bedrock-runtime.us-east-1.amazonaws.com         BEDROCK_BASE_URL
azure-foundry        -                                                       AZURE_FOUNDRY_BASE_URL       AZURE_FOUNDRY_API_KEY
deepinfra            https://api.deepinfra.com/v1/openai                     DEEPINFRA_BASE_URL           DEEPINFRA_API_KEY
fireworks            https://api.fireworks.ai/inference/v1                   -                            FIREWORKS_API_KEY
novita               https://api.novita.ai/openai/v1                         NOVITA_BASE_URL              NOVITA_API_KEY
upstage              https://api.upstage.ai/v1                               UPSTAGE_BASE_URL             UPSTAGE_API_KEY
`;

/** Each row has a provider's id and its aliases. */
const ALIAS_TABLE = `
alibaba              alibaba-cloud dashscope qwen-dashscope
alibaba-coding-plan  alibaba-coding alibaba_coding alibaba_coding_plan dashscope-coding
anthropic            claude claude-code claude-oauth
arcee                arcee-ai arceeai
azure-foundry        azure azure-ai azure-ai-foundry
bedrock              amazon amazon-bedrock aws aws-bedrock
copilot              github github-copilot github-model github-models
copilot-acp          copilot-acp-agent github-copilot-acp
custom               llama-cpp llama.cpp llamacpp local ollama vllm
deepinfra            deep-infra deepinfra-ai
deepseek             deepseek-chat
fireworks            fireworks-ai fw
gemini               google google-ai-studio google-gemini
gmi                  gmi-cloud gmicloud
huggingface          hf hugging-face huggingface-hub
kilocode             kilo kilo-code kilo-gateway
kimi-coding          kimi kimi-for-coding moonshot
kimi-coding-cn       kimi-cn moonshot-cn
lmstudio             lm-studio lm_studio
minimax              mini-max
minimax-cn           minimax-china minimax_cn
minimax-oauth        minimax-global minimax-oauth-io minimax-portal minimax_oauth
nous                 nous-portal nousresearch
novita               novita-ai novitaai
nvidia               nvidia-nim
ollama-cloud         ollama_cloud
openai-codex         codex openai_codex
opencode-go          go opencode-go-sub opencode_go
opencode-zen         opencode opencode_zen zen
openrouter           or
qwen-oauth           qwen qwen-cli qwen-portal
stepfun              step stepfun-coding-plan
tencent-tokenhub     tencent tencent-cloud tencentmaas tokenhub
upstage              solar
vertex               gcp-vertex google-vertex vertex-ai vertexai
xai                  grok x-ai x.ai
xai-oauth            grok-oauth x-ai-oauth xai-grok-oauth
xiaomi               mimo xiaomi-mimo
zai                  glm z-ai z.ai zhipu
`;

export const BUILT_IN_PROVIDERS: ReadonlyMap<string, BuiltInProvider> = new Map(
  parseTable(PROVIDER_TABLE).map(([id = '', baseUrl = '', urlVariable, ...keyVariables]) => [
    id,
    { id, baseUrl, urlVariable: urlVariable || undefined, keyVariables },
  ]),
);

export const PROVIDER_ID_BY_ALIAS: ReadonlyMap<string, string> = new Map(
  parseTable(ALIAS_TABLE).flatMap(([id = '', ...aliases]) => aliases.map((alias) => [alias, id])),
);

/** Splits `table` into rows of fields. A field of `-` is empty. */
function parseTable(table: string): string[][] {
  return table
    .trim()
    .split('\n')
    .map((row) => row.split(/ +/).map((field) => (field === '-' ? '' : field)));
}

/** The qualification driver defines this in .env when it copies the route's key to the built-in provider's variable. */
export const QUALIFICATION_MARKER: string = 'MODELFIT_QUALIFICATION';
