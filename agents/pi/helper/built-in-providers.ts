// Generated from the pinned Pi by test/live/pi-catalog.test.ts. Run that test with --update to regenerate it.

interface BuiltInProvider {
  /** In order of precedence. */
  readonly keyVariables: readonly string[];
  /** `modelIds` is separated by whitespace. For a provider with no API that modelfit supports, it holds one id. */
  readonly endpoints: readonly { readonly api: string; readonly baseUrl: string; readonly modelIds: string }[];
}

/** Pi uses a downloaded catalog only if it is newer than this. */
export const CATALOG_GENERATED_AT: string = '2026-12-25T18:31:49.425Z';

export const BUILT_IN_PROVIDERS: Readonly<Record<string, BuiltInProvider>> = {
  'amazon-bedrock': {
    keyVariables: [],
    endpoints: [
      {
        api: 'bedrock-converse-stream',
        baseUrl: 'https://bedrock-runtime.us-east-1.amazonaws.com',
        modelIds: `amazon.nova-lite-v1:0`,
      },
      {
        api: 'bedrock-converse-stream',
        baseUrl: 'https://bedrock-runtime.eu-central-1.amazonaws.com',
        modelIds: `eu.amazon.nova-2-lite-v1:0`,
      },
    ],
  },
  'ant-ling': {
    keyVariables: ['ANT_LING_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.ant-ling.com/v1',
        modelIds: `Ling-3.0-flash Ling-3.0-flash-VL Ling-3.0-tiny Ling-3.1-flash Ling-3.2-flash`,
      },
    ],
  },
  anthropic: {
    keyVariables: ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_OAUTH_TOKEN', 'ANTHROPIC_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://api.anthropic.com',
        modelIds: `claude-fable-5 claude-fable-5-1 claude-fable-5-2 claude-haiku-4-5 claude-haiku-4-5-20251001
          claude-haiku-5-5 claude-opus-4-5 claude-opus-4-5-20251101 claude-opus-4-6 claude-opus-4-7
          claude-opus-4-8 claude-opus-5 claude-opus-5-5 claude-opus-5-6 claude-sonnet-4-6 claude-sonnet-5
          claude-sonnet-5-5 claude-sonnet-5-6`,
      },
    ],
  },
  azure: {
    keyVariables: ['AZURE_OPENAI_API_KEY'],
    endpoints: [
      {
        api: 'azure-openai-responses',
        baseUrl: '',
        modelIds: `chat-latest gpt-4.1 gpt-4.1-mini gpt-4o gpt-4o-2024-08-06 gpt-4o-2024-11-20 gpt-4o-mini gpt-5.1
          gpt-5.2 gpt-5.2-pro gpt-5.3-codex gpt-5.4 gpt-5.4-mini gpt-5.4-nano gpt-5.4-pro gpt-5.5
          gpt-5.5-pro gpt-5.6-cyber gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra
          gpt-6-astra-healthcare gpt-6-cyber gpt-6-luna gpt-6-luna-healthcare gpt-6-sol gpt-6.1-sol
          gpt-6.1-sol-healthcare gpt-6.1-terra gpt-6.1-terra-healthcare gpt-6.2-astra
          gpt-6.2-astra-healthcare gpt-6.2-sol gpt-6.2-sol-healthcare gpt-6.3-astra
          gpt-6.3-astra-healthcare gpt-daybreak-blue-latest gpt-daybreak-red-latest`,
      },
      {
        api: 'openai-completions',
        baseUrl: '',
        modelIds: `deepseek-v4-pro`,
      },
    ],
  },
  baseten: {
    keyVariables: ['BASETEN_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://inference.baseten.co/v1',
        modelIds: `deepseek-ai/DeepSeek-V4-Pro-0813 deepseek-ai/DeepSeek-V4.1-Flash-1017
          deepseek-ai/DeepSeek-V4.1-Flash-1017-Fast deepseek-ai/DeepSeek-V4.1-Flash-1214
          deepseek-ai/DeepSeek-V4.1-Flash-1214-Fast meta-models/muse-spark-open moonshotai/Kimi-K3
          moonshotai/Kimi-K3.1-Pro nvidia/NVIDIA-Nemotron-3.5-Super-VL-120B-A12B openai/gpt-oss-120b
          reflection/Beam-1.0 zai-org/GLM-5.2 zai-org/GLM-5.3 zai-org/GLM-5.3-Fast zai-org/GLM-5.3-Flash
          zai-org/GLM-5.4`,
      },
    ],
  },
  cerebras: {
    keyVariables: ['CEREBRAS_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.cerebras.ai/v1',
        modelIds: `gpt-oss-120b inkling-2-small qwen-3.8-27b`,
      },
    ],
  },
  'cloudflare-ai-gateway': {
    keyVariables: ['CLOUDFLARE_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://gateway.ai.cloudflare.com/v1/{CLOUDFLARE_ACCOUNT_ID}/{CLOUDFLARE_GATEWAY_ID}/anthropic',
        modelIds: `claude-fable-5 claude-fable-5-1 claude-fable-5-2 claude-haiku-4-5 claude-haiku-5-5
          claude-opus-4-5 claude-opus-4-6 claude-opus-4-7 claude-opus-4-8 claude-opus-5 claude-opus-5-5
          claude-opus-5-6 claude-sonnet-4-6 claude-sonnet-5 claude-sonnet-5-5 claude-sonnet-5-6`,
      },
      {
        api: 'openai-completions',
        baseUrl: 'https://gateway.ai.cloudflare.com/v1/{CLOUDFLARE_ACCOUNT_ID}/{CLOUDFLARE_GATEWAY_ID}/compat',
        modelIds: `workers-ai/@cf/daily-co/phonellm-mini-alpha-2 workers-ai/@cf/deepseek-ai/deepseek-v4.1-flash-1017
          workers-ai/@cf/deepseek-ai/deepseek-v4.1-flash-1214 workers-ai/@cf/google/gemma-4-26b-a4b-it
          workers-ai/@cf/ibm-granite/granite-4.0-h-micro
          workers-ai/@cf/meta/llama-3.3-70b-instruct-fp8-fast
          workers-ai/@cf/meta/llama-4-scout-17b-16e-instruct
          workers-ai/@cf/mistralai/mistral-small-3.1-24b-instruct workers-ai/@cf/openai/gpt-oss-120b
          workers-ai/@cf/openai/gpt-oss-20b workers-ai/@cf/qwen/qwen3.8-27b
          workers-ai/@cf/thinkingmachines/inkling-2-small workers-ai/@cf/zai-org/glm-4.7-flash
          workers-ai/@cf/zai-org/glm-5.3`,
      },
      {
        api: 'openai-responses',
        baseUrl: 'https://gateway.ai.cloudflare.com/v1/{CLOUDFLARE_ACCOUNT_ID}/{CLOUDFLARE_GATEWAY_ID}/openai',
        modelIds: `gpt-4.1 gpt-4.1-mini gpt-4o gpt-4o-mini gpt-5.1 gpt-5.4 gpt-5.4-mini gpt-5.4-nano gpt-5.4-pro
          gpt-5.5 gpt-5.5-pro gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra gpt-6-luna gpt-6-sol
          gpt-6.1-sol gpt-6.1-terra gpt-6.2-astra gpt-6.2-sol gpt-6.3-astra`,
      },
    ],
  },
  'cloudflare-workers-ai': {
    keyVariables: ['CLOUDFLARE_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.cloudflare.com/client/v4/accounts/{CLOUDFLARE_ACCOUNT_ID}/ai/v1',
        modelIds: `@cf/daily-co/phonellm-mini-alpha-2 @cf/deepseek-ai/deepseek-v4.1-flash-1017
          @cf/deepseek-ai/deepseek-v4.1-flash-1214 @cf/google/gemma-4-26b-a4b-it
          @cf/ibm-granite/granite-4.0-h-micro @cf/meta/llama-3.3-70b-instruct-fp8-fast
          @cf/meta/llama-4-scout-17b-16e-instruct @cf/mistralai/mistral-small-3.1-24b-instruct
          @cf/openai/gpt-oss-120b @cf/openai/gpt-oss-20b @cf/qwen/qwen3.8-27b
          @cf/thinkingmachines/inkling-2-small @cf/zai-org/glm-4.7-flash @cf/zai-org/glm-5.3`,
      },
    ],
  },
  deepseek: {
    keyVariables: ['DEEPSEEK_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.deepseek.com',
        modelIds: `deepseek-flash deepseek-v4-pro`,
      },
    ],
  },
  fireworks: {
    keyVariables: ['FIREWORKS_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://api.fireworks.ai/inference',
        modelIds: `accounts/fireworks/models/deepseek-v4p1-flash accounts/fireworks/models/deepseek-v4p1-flash-1017
          accounts/fireworks/models/deepseek-v4p1-flash-1214 accounts/fireworks/models/ember-1
          accounts/fireworks/models/hy4-flash accounts/fireworks/models/hy4p1-flash
          accounts/fireworks/models/inkling-2-mini accounts/fireworks/models/inkling-2-small
          accounts/fireworks/models/minimax-m3 accounts/fireworks/models/minimax-m3p1-flash
          accounts/fireworks/models/minimax-m4 accounts/fireworks/models/muse-spark-open
          accounts/fireworks/models/nemotron-3-ultra-nvfp4
          accounts/fireworks/models/nemotron-lightning-3p5-30b-a3b
          accounts/fireworks/models/qwen3p8-2p4t-a95b accounts/fireworks/models/qwen3p8-max
          accounts/fireworks/models/qwen4-max accounts/fireworks/models/ultramarine-1-flash
          accounts/fireworks/models/ultramarine-1-flash-us accounts/fireworks/routers/deepseek-flash-latest
          accounts/fireworks/routers/deepseek-v4p1-flash-1017-flex
          accounts/fireworks/routers/deepseek-v4p1-flash-1017-flex-spot
          accounts/fireworks/routers/deepseek-v4p1-flash-1017-spot
          accounts/fireworks/routers/deepseek-v4p1-flash-1017-ultrafast
          accounts/fireworks/routers/deepseek-v4p1-flash-1017-us
          accounts/fireworks/routers/deepseek-v4p1-flash-1017-us-spot
          accounts/fireworks/routers/deepseek-v4p1-flash-1214-flex
          accounts/fireworks/routers/deepseek-v4p1-flash-1214-flex-spot
          accounts/fireworks/routers/deepseek-v4p1-flash-1214-spot
          accounts/fireworks/routers/deepseek-v4p1-flash-1214-ultrafast
          accounts/fireworks/routers/deepseek-v4p1-flash-1214-us
          accounts/fireworks/routers/deepseek-v4p1-flash-1214-us-spot
          accounts/fireworks/routers/deepseek-v4p1-flash-spot
          accounts/fireworks/routers/deepseek-v4p1-flash-us
          accounts/fireworks/routers/deepseek-v4p1-flash-us-spot accounts/fireworks/routers/ember-1-spot
          accounts/fireworks/routers/hy4-flash-spot accounts/fireworks/routers/inkling-2-mini-spot
          accounts/fireworks/routers/kimi-fast-latest accounts/fireworks/routers/kimi-latest
          accounts/fireworks/routers/minimax-latest accounts/fireworks/routers/minimax-m3p1-flash-spot
          accounts/fireworks/routers/muse-spark-open-spot
          accounts/fireworks/routers/nemotron-3-ultra-nvfp4-spot
          accounts/fireworks/routers/nemotron-lightning-3p5-30b-a3b-spot
          accounts/fireworks/routers/qwen-max-latest accounts/fireworks/routers/qwen4-max-spot`,
      },
      {
        api: 'openai-completions',
        baseUrl: 'https://api.fireworks.ai/inference/v1',
        modelIds: `accounts/fireworks/models/glm-5p3 accounts/fireworks/models/glm-5p3-flash
          accounts/fireworks/models/glm-5p4 accounts/fireworks/models/kimi-k3
          accounts/fireworks/models/kimi-k3p1-pro accounts/fireworks/routers/glm-5p3-fast
          accounts/fireworks/routers/glm-5p3-flash-flex accounts/fireworks/routers/glm-5p3-flash-flex-spot
          accounts/fireworks/routers/glm-5p3-flash-spot accounts/fireworks/routers/glm-5p3-flash-ultrafast
          accounts/fireworks/routers/glm-5p3-flash-us accounts/fireworks/routers/glm-5p3-flash-us-spot
          accounts/fireworks/routers/glm-5p3-flex accounts/fireworks/routers/glm-5p3-flex-spot
          accounts/fireworks/routers/glm-5p3-spot accounts/fireworks/routers/glm-5p3-us
          accounts/fireworks/routers/glm-5p3-us-spot accounts/fireworks/routers/glm-fast-latest
          accounts/fireworks/routers/glm-flash-latest accounts/fireworks/routers/glm-latest
          accounts/fireworks/routers/kimi-k3-fast accounts/fireworks/routers/kimi-k3-spot
          accounts/fireworks/routers/kimi-k3-us accounts/fireworks/routers/kimi-k3-us-spot
          accounts/fireworks/routers/kimi-k3p1-pro-spot accounts/fireworks/routers/kimi-k3p1-pro-ultrafast
          accounts/fireworks/routers/kimi-k3p1-pro-us accounts/fireworks/routers/kimi-k3p1-pro-us-spot`,
      },
    ],
  },
  'github-copilot': {
    keyVariables: ['COPILOT_GITHUB_TOKEN'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://api.individual.githubcopilot.com',
        modelIds: `claude-fable-5.1 claude-fable-5.2 claude-haiku-4.5 claude-haiku-5.5 claude-opus-4.8
          claude-opus-5.5 claude-opus-5.6 claude-sonnet-4.6 claude-sonnet-5 claude-sonnet-5.5
          claude-sonnet-5.6`,
      },
      {
        api: 'openai-completions',
        baseUrl: 'https://api.individual.githubcopilot.com',
        modelIds: `gemini-4-carbon gemini-4-hydrogen gemini-4-neon gemini-helium kimi-k3.1-pro`,
      },
      {
        api: 'openai-responses',
        baseUrl: 'https://api.individual.githubcopilot.com',
        modelIds: `gpt-5.3-codex gpt-5.4-nano gpt-5.6-luna gpt-5.6-sol gpt-6-astra gpt-6-luna gpt-6-sol gpt-6.1-sol
          gpt-6.1-terra gpt-6.2-astra gpt-6.2-sol gpt-6.3-astra grok-4.5 grok-4.7 mai-code-2
          mai-code-2-flash`,
      },
    ],
  },
  google: {
    keyVariables: ['GEMINI_API_KEY'],
    endpoints: [
      {
        api: 'google-generative-ai',
        baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
        modelIds: `deep-research-max-preview-04-2026 deep-research-preview-04-2026 gemini-2.5-flash
          gemini-2.5-flash-lite gemini-2.5-pro gemini-3-flash-preview gemini-3.1-flash-lite
          gemini-3.1-pro-preview gemini-3.1-pro-preview-customtools gemini-3.5-flash gemini-3.5-flash-lite
          gemini-3.6-flash gemini-3.7-flash gemini-3.8-flash gemini-4-argon gemini-4-carbon
          gemini-4-hydrogen gemini-4-neon gemini-flash-latest gemini-flash-lite-latest gemini-helium
          gemini-pro-latest gemini-robotics-er-2-preview gemma-4-26b-a4b-it gemma-4-31b-it`,
      },
    ],
  },
  'google-vertex': {
    keyVariables: ['GOOGLE_CLOUD_API_KEY'],
    endpoints: [
      {
        api: 'google-vertex',
        baseUrl: 'https://{location}-aiplatform.googleapis.com',
        modelIds: `gemini-3-flash-preview`,
      },
    ],
  },
  groq: {
    keyVariables: ['GROQ_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.groq.com/openai/v1',
        modelIds: `openai/gpt-oss-120b openai/gpt-oss-20b openai/gpt-oss-safeguard-20b qwen/qwen3.8-27b`,
      },
    ],
  },
  huggingface: {
    keyVariables: ['HF_TOKEN'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://router.huggingface.co/v1',
        modelIds: `Amazon-FMR/Ergo CohereLabs/c4ai-command-a-03-2025 CohereLabs/c4ai-command-r-08-2024
          CohereLabs/c4ai-command-r-plus-08-2024 CohereLabs/c4ai-command-r7b-12-2024
          CohereLabs/command-a-plus-05-2026-bf16 deepseek-ai/DeepSeek-V3 deepseek-ai/DeepSeek-V3.1
          deepseek-ai/DeepSeek-V3.2 deepseek-ai/DeepSeek-V4-Flash deepseek-ai/DeepSeek-V4-Flash-0731
          deepseek-ai/DeepSeek-V4-Flash-Vision-Exp deepseek-ai/DeepSeek-V4-Pro
          deepseek-ai/DeepSeek-V4-Pro-0813 deepseek-ai/DeepSeek-V4.1-Flash
          deepseek-ai/DeepSeek-V4.1-Flash-1017 deepseek-ai/DeepSeek-V4.1-Flash-1214 google/gemma-3-12b-it
          google/gemma-3-27b-it google/gemma-4-26B-A4B-it google/gemma-4-31B-it ibm-granite/granite-4.2-8b
          inclusionAI/LingSante-3.1-air-VL LiquidAI/LFM2.5-24B-A2B LiquidAI/LFM3-1.7B
          meta-llama/Llama-3.1-70B-Instruct meta-llama/Llama-3.1-8B-Instruct
          meta-llama/Llama-3.3-70B-Instruct meta-llama/Llama-4-Maverick-17B-128E-Instruct
          meta-models/Muse-Glimmer-1.5-30B meta-models/Muse-Glimmer-30B
          meta-models/Muse-Spark-Open-816B-A42B MiniMaxAI/MiniMax-M2.5 MiniMaxAI/MiniMax-M2.7
          MiniMaxAI/MiniMax-M3 MiniMaxAI/MiniMax-M3.1-Flash mistralai/Mistral-Large-4-1T-A52B
          mistralai/NemoChonk-Flash-422B-A24B-Preview mistralai/NemoChonk-Nano-95B-A7B-Preview
          moonshotai/Kimi-K2.5 moonshotai/Kimi-K2.6 moonshotai/Kimi-K2.7-Code moonshotai/Kimi-K3
          moonshotai/Kimi-K3.1-Pro Motif-Technologies/Motif-3 nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-FP8
          nvidia/NVIDIA-Nemotron-3-Ultra-550B-A55B-BF16 nvidia/NVIDIA-Nemotron-3.5-Lightning-30B-A3B-BF16
          nvidia/NVIDIA-Nemotron-3.5-Super-VL-120B-A12B-BF16 openai/gpt-oss-120b openai/gpt-oss-20b
          openai/gpt-oss-safeguard-20b PrimeIntellect/INTELLECT-4 Qwen/Qwen2.5-72B-Instruct Qwen/Qwen3-14B
          Qwen/Qwen3-235B-A22B-Instruct-2507 Qwen/Qwen3-30B-A3B Qwen/Qwen3-30B-A3B-Instruct-2507
          Qwen/Qwen3-32B Qwen/Qwen3-Coder-30B-A3B-Instruct Qwen/Qwen3-Coder-480B-A35B-Instruct
          Qwen/Qwen3-Coder-Next Qwen/Qwen3-Next-80B-A3B-Instruct Qwen/Qwen3-VL-235B-A22B-Instruct
          Qwen/Qwen3-VL-30B-A3B-Instruct Qwen/Qwen3-VL-8B-Instruct Qwen/Qwen3.5-27B Qwen/Qwen3.5-35B-A3B
          Qwen/Qwen3.5-397B-A17B Qwen/Qwen3.5-9B Qwen/Qwen3.6-27B Qwen/Qwen3.6-35B-A3B
          Qwen/Qwen3.8-2.4T-A95B Qwen/Qwen3.8-27B Qwen/Qwen4-35B-A3B RadixArk/DaisyRose-27B
          reflection/Beam-1.0-501B-A23B RekaAI/reka-edge-2603 tencent/Hy4 tencent/Hy4-flash
          tencent/Hy4.1-flash thinkingmachines/Inkling thinkingmachines/Inkling-2-Mini
          thinkingmachines/Inkling-2-Small XiaomiMiMo/MiMo-V2.6-Flash-MOPD XiaomiMiMo/MiMo-V2.6-Flash-RL
          XiaomiMiMo/MiMo-V2.6-Pro-RL zai-org/GLM-4.6 zai-org/GLM-4.7 zai-org/GLM-4.7-Flash zai-org/GLM-5
          zai-org/GLM-5.2 zai-org/GLM-5.3 zai-org/GLM-5.3-Flash zai-org/GLM-5.4`,
      },
    ],
  },
  'kimi-coding': {
    keyVariables: ['KIMI_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.kimi.com/coding/v1',
        modelIds: `k3 k3-256k k3.1-pro k3.1-pro-highspeed k3.2-flash kimi-for-coding kimi-for-coding-highspeed`,
      },
    ],
  },
  meta: {
    keyVariables: ['META_API_KEY'],
    endpoints: [
      {
        api: 'openai-responses',
        baseUrl: 'https://api.meta.ai/v1',
        modelIds: `muse-ember-1.0 muse-ember-1.1 muse-spark-1.1 muse-spark-1.2 muse-spark-1.3 muse-wonder-1.0`,
      },
    ],
  },
  minimax: {
    keyVariables: ['MINIMAX_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://api.minimax.io/anthropic',
        modelIds: `DeepSeek-Flash MiniMax-M2.7 MiniMax-M2.7-highspeed MiniMax-M3 MiniMax-M3.1-Flash MiniMax-M4
          MiniMax-M4-Highspeed`,
      },
    ],
  },
  'minimax-cn': {
    keyVariables: ['MINIMAX_CN_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://api.minimaxi.com/anthropic',
        modelIds: `DeepSeek-Flash MiniMax-M2.7 MiniMax-M2.7-highspeed MiniMax-M3 MiniMax-M3.1-Flash MiniMax-M4
          MiniMax-M4-Highspeed`,
      },
    ],
  },
  mistral: {
    keyVariables: ['MISTRAL_API_KEY'],
    endpoints: [
      {
        api: 'mistral-conversations',
        baseUrl: 'https://api.mistral.ai',
        modelIds: `codestral-2508`,
      },
    ],
  },
  moonshotai: {
    keyVariables: ['MOONSHOT_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.moonshot.ai/v1',
        modelIds: `kimi-k2.6 kimi-k2.7-code kimi-k2.7-code-highspeed kimi-k3 kimi-k3.1-pro kimi-k3.1-pro-highspeed`,
      },
    ],
  },
  'moonshotai-cn': {
    keyVariables: ['MOONSHOT_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.moonshot.cn/v1',
        modelIds: `kimi-k2.6 kimi-k2.7-code kimi-k2.7-code-highspeed kimi-k3 kimi-k3.1-pro kimi-k3.1-pro-highspeed`,
      },
    ],
  },
  nvidia: {
    keyVariables: ['NVIDIA_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://integrate.api.nvidia.com/v1',
        modelIds: `minimaxai/minimax-m3.1-flash moonshotai/kimi-k3.1-pro
          nvidia/nemotron-3-nano-omni-30b-a3b-reasoning nvidia/nemotron-3-ultra-550b-a55b
          nvidia/nemotron-3.5-bolt-e4b nvidia/nemotron-3.5-lightning-30b-a3b
          nvidia/nemotron-3.5-super-vl-120b-a12b poolside/laguna-xs-2.1 qwen/qwen4-35b-a3b
          stepfun-ai/step-5-preview thinkingmachines/inkling-2-mini thinkingmachines/inkling-2-small
          z-ai/glm-5.3-flash`,
      },
    ],
  },
  openai: {
    keyVariables: ['OPENAI_API_KEY'],
    endpoints: [
      {
        api: 'openai-responses',
        baseUrl: 'https://api.openai.com/v1',
        modelIds: `chat-latest gpt-4.1 gpt-4.1-mini gpt-4o gpt-4o-2024-08-06 gpt-4o-2024-11-20 gpt-4o-mini gpt-5.1
          gpt-5.2 gpt-5.2-pro gpt-5.3-codex gpt-5.4 gpt-5.4-mini gpt-5.4-nano gpt-5.4-pro gpt-5.5
          gpt-5.5-pro gpt-5.6-cyber gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra
          gpt-6-astra-healthcare gpt-6-cyber gpt-6-luna gpt-6-luna-healthcare gpt-6-sol gpt-6.1-sol
          gpt-6.1-sol-healthcare gpt-6.1-terra gpt-6.1-terra-healthcare gpt-6.2-astra
          gpt-6.2-astra-healthcare gpt-6.2-sol gpt-6.2-sol-healthcare gpt-6.3-astra
          gpt-6.3-astra-healthcare gpt-daybreak-blue-latest gpt-daybreak-red-latest`,
      },
    ],
  },
  'openai-codex': {
    keyVariables: [],
    endpoints: [
      {
        api: 'openai-codex-responses',
        baseUrl: 'https://chatgpt.com/backend-api',
        modelIds: `gpt-5.6-luna`,
      },
    ],
  },
  opencode: {
    keyVariables: ['OPENCODE_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://opencode.ai/inference/anthropic',
        modelIds: `claude-fable-5 claude-fable-5-1 claude-fable-5-2 claude-haiku-4-5 claude-haiku-5-5
          claude-opus-4-5 claude-opus-4-6 claude-opus-4-7 claude-opus-4-8 claude-opus-5 claude-opus-5-5
          claude-opus-5-6 claude-sonnet-4-6 claude-sonnet-5 claude-sonnet-5-5 claude-sonnet-5-6
          qwen3.5-plus qwen3.6-plus qwen3.8-flash`,
      },
      {
        api: 'google-generative-ai',
        baseUrl: 'https://opencode.ai/inference/google/v1beta',
        modelIds: `gemini-3.5-flash gemini-3.5-flash-lite gemini-3.6-flash gemini-3.7-flash gemini-3.8-flash
          gemini-4-argon gemini-4-carbon gemini-4-hydrogen gemini-4-neon gemini-helium`,
      },
      {
        api: 'openai-completions',
        baseUrl: 'https://opencode.ai/inference/openai/v1',
        modelIds: `amazon-ergo-1.0 big-pickle deepseek-v4-pro deepseek-v4.1-flash deepseek-v4.1-flash-fast
          deepseek-v4.1-flash-free deepseek-v4.1-flash-ultra-fast flint-v1.1-free glm-5.3 glm-5.3-fast
          glm-5.3-flash hy4 hy4-flash-free iceman-free kimi-k3 kimi-k3.1-pro kimi-k3.1-pro-fast
          mimo-v2.6-flash-free minimax-m2.5 minimax-m2.7 minimax-m3 minimax-m3.1-flash mistral-large-4
          nemotron-3.5-lightning-free nemotron-3.5-super-vl nemotron-3.5-super-vl-free qwen3.8-max
          qwen3.8-omni-flash`,
      },
      {
        api: 'openai-responses',
        baseUrl: 'https://opencode.ai/inference/openai/v1',
        modelIds: `gpt-5 gpt-5-codex gpt-5-nano gpt-5.1 gpt-5.1-codex gpt-5.1-codex-max gpt-5.1-codex-mini gpt-5.2
          gpt-5.2-codex gpt-5.3-codex gpt-5.4 gpt-5.4-mini gpt-5.4-nano gpt-5.4-pro gpt-5.5 gpt-5.5-pro
          gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra gpt-6-luna gpt-6-sol gpt-6.1-sol gpt-6.2-astra
          gpt-6.2-sol gpt-6.3-astra grok-4.5 grok-4.6 grok-4.7 grok-build-0.1 muse-ember-1.0 muse-ember-1.1
          muse-ember-1.1-free muse-spark-1.2 muse-spark-1.3 muse-wonder-1.0 subq-savant-1.4 subq-savant-1.5`,
      },
    ],
  },
  'opencode-go': {
    keyVariables: ['OPENCODE_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://opencode.ai/inference/go/anthropic',
        modelIds: `claude-haiku-5-5 minimax-m3 minimax-m4 qwen3.7-plus qwen3.8-flash qwen3.8-max qwen4-max`,
      },
      {
        api: 'google-generative-ai',
        baseUrl: 'https://opencode.ai/inference/go/google/v1beta',
        modelIds: `gemini-4-argon`,
      },
      {
        api: 'openai-completions',
        baseUrl: 'https://opencode.ai/inference/go/openai/v1',
        modelIds: `beam-contributor deepseek-v4-pro deepseek-v4.1-flash deepseek-v4.1-flash-fast glm-5.3
          glm-5.3-fast glm-5.3-flash glm-5.4 hy4 hy4-flash iceman-contributor-free kimi-k3 kimi-k3.1-pro
          kimi-k3.1-pro-fast kimi-k3.2-flash longcat-2.5 mimo-v2.6-flash mimo-v2.6-pro minimax-m3.1-flash
          step-5`,
      },
      {
        api: 'openai-responses',
        baseUrl: 'https://opencode.ai/inference/go/openai/v1',
        modelIds: `gpt-5.6-luna gpt-6-luna grok-4.7 muse-ember-1.1 subq-savant-1.4 subq-savant-1.5`,
      },
    ],
  },
  openrouter: {
    keyVariables: ['OPENROUTER_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://openrouter.ai/api',
        modelIds: `~anthropic/claude-fable-latest ~anthropic/claude-haiku-latest ~anthropic/claude-opus-latest
          ~anthropic/claude-sonnet-latest anthropic/claude-fable-5 anthropic/claude-fable-5.1
          anthropic/claude-fable-5.2 anthropic/claude-haiku-4.5 anthropic/claude-haiku-5.5
          anthropic/claude-mythos-5 anthropic/claude-mythos-5.1 anthropic/claude-mythos-5.2
          anthropic/claude-opus-4.1 anthropic/claude-opus-4.5 anthropic/claude-opus-4.6
          anthropic/claude-opus-4.7 anthropic/claude-opus-4.8 anthropic/claude-opus-5
          anthropic/claude-opus-5.5 anthropic/claude-opus-5.6 anthropic/claude-sonnet-4.5
          anthropic/claude-sonnet-4.6 anthropic/claude-sonnet-5 anthropic/claude-sonnet-5.5
          anthropic/claude-sonnet-5.6`,
      },
      {
        api: 'openai-completions',
        baseUrl: 'https://openrouter.ai/api/v1',
        modelIds: `~deepseek/deepseek-flash-latest ~deepseek/deepseek-flash-latest:tee ~deepseek/deepseek-pro-latest
          ~deepseek/deepseek-v4-flash-latest ~google/gemini-carbon-latest ~google/gemini-flash-latest
          ~google/gemini-helium-latest ~google/gemini-neon-latest ~google/gemini-pro-latest
          ~moonshotai/kimi-latest ~moonshotai/kimi-latest:tee ~moonshotai/kimi-pro-latest
          ~moonshotai/kimi-pro-latest:tee ~openai/gpt-astra-latest ~openai/gpt-luna-latest
          ~openai/gpt-mini-latest ~openai/gpt-sol-latest ~openai/gpt-terra-latest
          ~recursive/flint-latest:free ~x-ai/grok-latest ~z-ai/glm-flash-latest ~z-ai/glm-flash-latest:tee
          ~z-ai/glm-latest ~z-ai/glm-latest:free ~z-ai/glm-latest:tee aion-labs/aion-2.0 aion-labs/aion-3.0
          aion-labs/aion-3.0-mini aion-labs/aion-3.5 aion-labs/aion-3.5-mini amazon/ergo-1.0
          amazon/ergo-1.0:batch amazon/ergo-1.0:tee amazon/nova-2-lite-v1 amazon/nova-lite-v1
          amazon/nova-micro-v1 amazon/nova-pro-v1 anthropic/claude-fable-5:batch
          anthropic/claude-fable-5.1:batch anthropic/claude-fable-5.2:batch
          anthropic/claude-haiku-4.5:batch anthropic/claude-haiku-5.5:batch anthropic/claude-opus-4.1:batch
          anthropic/claude-opus-4.5:batch anthropic/claude-opus-4.6:batch anthropic/claude-opus-4.7:batch
          anthropic/claude-opus-4.8:batch anthropic/claude-opus-5:batch anthropic/claude-opus-5.5:batch
          anthropic/claude-opus-5.6:batch anthropic/claude-sonnet-4.6:batch anthropic/claude-sonnet-5:batch
          anthropic/claude-sonnet-5.5:batch anthropic/claude-sonnet-5.6:batch auto
          baidu/ernie-5.5-flash-preview baidu/ernie-light-dt-1.0-intl bytedance-seed/seed-2-1-turbo
          bytedance-seed/seed-2.0-lite bytedance-seed/seed-2.0-mini cohere/command-a cohere/command-a-plus
          cohere/command-r-08-2024 cohere/command-r-plus-08-2024 cohere/command-r7b-12-2024
          deepseek/deepseek-chat deepseek/deepseek-chat-v3-0324 deepseek/deepseek-chat-v3.1
          deepseek/deepseek-r1-0528 deepseek/deepseek-v3.1-terminus deepseek/deepseek-v3.2
          deepseek/deepseek-v3.2-exp deepseek/deepseek-v4-flash deepseek/deepseek-v4-flash-0731
          deepseek/deepseek-v4-flash-0731:batch deepseek/deepseek-v4-flash-vision-exp
          deepseek/deepseek-v4-pro deepseek/deepseek-v4-pro-0813 deepseek/deepseek-v4.1-flash
          deepseek/deepseek-v4.1-flash-1017 deepseek/deepseek-v4.1-flash-1017:batch
          deepseek/deepseek-v4.1-flash-1017:tee deepseek/deepseek-v4.1-flash-1214
          deepseek/deepseek-v4.1-flash-1214:batch deepseek/deepseek-v4.1-flash-1214:tee
          deepseek/deepseek-v4.1-flash:batch elorian/glimpse fireworks/ember-1 google/gemini-2.5-flash-lite
          google/gemini-2.5-pro-preview google/gemini-3-flash-preview google/gemini-3-flash-preview:batch
          google/gemini-3-pro-image google/gemini-3.1-flash-lite google/gemini-3.1-flash-lite-preview
          google/gemini-3.1-flash-lite:batch google/gemini-3.1-pro-preview
          google/gemini-3.1-pro-preview-customtools google/gemini-3.1-pro-preview:batch
          google/gemini-3.5-flash google/gemini-3.5-flash-lite google/gemini-3.5-flash-lite:batch
          google/gemini-3.5-flash:batch google/gemini-3.6-flash google/gemini-3.6-flash:batch
          google/gemini-3.7-flash google/gemini-3.7-flash:batch google/gemini-3.8-flash
          google/gemini-3.8-flash:batch google/gemini-4-argon google/gemini-4-argon:batch
          google/gemini-4-carbon google/gemini-4-carbon:batch google/gemini-4-hydrogen
          google/gemini-4-hydrogen:batch google/gemini-4-neon google/gemini-4-neon:batch
          google/gemini-helium google/gemini-helium:batch google/gemini-nano-banana-2.1
          google/gemini-nano-banana-2.1:batch google/gemini-nano-banana-3 google/gemini-nano-banana-3:batch
          google/gemma-3-12b-it google/gemma-3-27b-it google/gemma-4-26b-a4b-it
          google/gemma-4-26b-a4b-it:free google/gemma-4-26b-a4b-it:tee google/gemma-4-31b-it
          google/gemma-4-31b-it:free google/gemma-4-31b-it:tee ibm-granite/granite-4.2-8b
          inclusionai/ling-3.1-flash inclusionai/ling-3.2-air inclusionai/ling-3.2-flash
          inclusionai/lingsante-3.1-air-vl kt/midm-k-3.0-pro liquid/lfm-2.5-24b-a2b liquid/lfm-3-1.7b
          liquid/lfm-3-1.7b:free meta-llama/llama-3.1-70b-instruct meta-llama/llama-3.1-8b-instruct
          meta-llama/llama-3.3-70b-instruct meta-llama/llama-4-maverick meta-llama/llama-4-scout
          meta/muse-ember meta/muse-ember-1.1 meta/muse-glimmer-1.5 meta/muse-glimmer-30b
          meta/muse-glimmer-30b:batch meta/muse-spark-1.1 meta/muse-spark-1.2 meta/muse-spark-1.3
          meta/muse-spark-open meta/muse-wonder minimax/minimax-m2.5 minimax/minimax-m2.7
          minimax/minimax-m3 minimax/minimax-m3:batch minimax/minimax-m3.1-flash minimax/minimax-m4
          mistralai/codestral-2508 mistralai/codestral-2508:batch mistralai/ministral-14b-2512
          mistralai/ministral-3b-2512 mistralai/ministral-8b-2512 mistralai/ministral-8b-2512:batch
          mistralai/mistral-5-flash mistralai/mistral-5-nano mistralai/mistral-large-2512
          mistralai/mistral-large-2512:batch mistralai/mistral-large-4-0 mistralai/mistral-medium-3-5
          mistralai/mistral-medium-3-5:batch mistralai/mistral-nemo mistralai/mistral-small-2603
          mistralai/mistral-small-2603:batch mistralai/mistral-small-3.1-24b-instruct
          mistralai/mistral-small-3.2-24b-instruct mistralai/voxtral-small-24b-2507 moonshotai/kimi-k2.5
          moonshotai/kimi-k2.6 moonshotai/kimi-k2.7-code moonshotai/kimi-k3 moonshotai/kimi-k3:batch
          moonshotai/kimi-k3:tee moonshotai/kimi-k3.1-pro moonshotai/kimi-k3.1-pro:batch
          moonshotai/kimi-k3.1-pro:tee moonshotai/kimi-k3.2-flash motif-technologies/motif-3 nex-agi/nex-ic
          nvidia/nemotron-3-nano-omni-30b-a3b-reasoning:free nvidia/nemotron-3-super-120b-a12b
          nvidia/nemotron-3-ultra-550b-a55b nvidia/nemotron-3-ultra-550b-a55b:free
          nvidia/nemotron-3.5-lightning nvidia/nemotron-3.5-lightning:free nvidia/nemotron-3.5-super-vl
          nvidia/nemotron-3.5-super-vl:free openai/gpt-4.1 openai/gpt-4.1-mini openai/gpt-4.1-mini:batch
          openai/gpt-4.1-nano openai/gpt-4.1:batch openai/gpt-4o openai/gpt-4o-2024-05-13
          openai/gpt-4o-2024-08-06 openai/gpt-4o-2024-11-20 openai/gpt-4o-mini
          openai/gpt-4o-mini-2024-07-18 openai/gpt-4o-mini:batch openai/gpt-4o:batch openai/gpt-5
          openai/gpt-5-mini openai/gpt-5-nano openai/gpt-5.1 openai/gpt-5.1-codex openai/gpt-5.1-codex-max
          openai/gpt-5.1-codex-mini openai/gpt-5.1:batch openai/gpt-5.2 openai/gpt-5.2-chat
          openai/gpt-5.2-codex openai/gpt-5.2-pro openai/gpt-5.2-pro:batch openai/gpt-5.2:batch
          openai/gpt-5.3-codex openai/gpt-5.4 openai/gpt-5.4-mini openai/gpt-5.4-mini:batch
          openai/gpt-5.4-nano openai/gpt-5.4-nano:batch openai/gpt-5.4-pro openai/gpt-5.4-pro:batch
          openai/gpt-5.4:batch openai/gpt-5.5 openai/gpt-5.5-pro openai/gpt-5.5-pro:batch
          openai/gpt-5.5:batch openai/gpt-5.6-cyber openai/gpt-5.6-luna openai/gpt-5.6-luna-pro
          openai/gpt-5.6-luna-pro:batch openai/gpt-5.6-luna:batch openai/gpt-5.6-sol openai/gpt-5.6-sol-pro
          openai/gpt-5.6-sol-pro:batch openai/gpt-5.6-sol:batch openai/gpt-5.6-terra
          openai/gpt-5.6-terra-pro openai/gpt-5.6-terra-pro:batch openai/gpt-5.6-terra:batch
          openai/gpt-6-astra openai/gpt-6-astra-pro openai/gpt-6-astra-pro:batch openai/gpt-6-astra:batch
          openai/gpt-6-luna openai/gpt-6-luna-pro openai/gpt-6-luna-pro:batch openai/gpt-6-luna:batch
          openai/gpt-6-sol openai/gpt-6-sol-pro openai/gpt-6-sol-pro:batch openai/gpt-6-sol:batch
          openai/gpt-6.1-sol openai/gpt-6.1-sol-pro openai/gpt-6.1-sol-pro:batch openai/gpt-6.1-sol:batch
          openai/gpt-6.1-terra openai/gpt-6.1-terra-pro openai/gpt-6.1-terra-pro:batch
          openai/gpt-6.1-terra:batch openai/gpt-6.2-astra openai/gpt-6.2-astra-pro
          openai/gpt-6.2-astra-pro:batch openai/gpt-6.2-astra:batch openai/gpt-6.2-sol
          openai/gpt-6.2-sol-pro openai/gpt-6.2-sol-pro:batch openai/gpt-6.2-sol:batch openai/gpt-6.3-astra
          openai/gpt-6.3-astra:batch openai/gpt-audio openai/gpt-audio-mini openai/gpt-chat-latest
          openai/gpt-oss-120b openai/gpt-oss-120b:batch openai/gpt-oss-20b openai/gpt-oss-20b:batch
          openai/gpt-oss-safeguard-20b openrouter/auto openrouter/auto-beta openrouter/auto-code
          openrouter/free openrouter/fusion openrouter/pareto-code particle-ai/particle-1
          particle-ai/particle-1:free perceptron/perceptron-mk1.5 prime-intellect/intellect-4
          prime-intellect/intellect-4:free prism-ml/ternary-bonsai-2-27b prism-ml/ternary-bonsai-2-9b
          qwen/qwen-2.5-72b-instruct qwen/qwen-plus qwen/qwen3-14b qwen/qwen3-235b-a22b-2507
          qwen/qwen3-30b-a3b qwen/qwen3-30b-a3b-instruct-2507 qwen/qwen3-32b qwen/qwen3-coder
          qwen/qwen3-coder-30b-a3b-instruct qwen/qwen3-coder-flash qwen/qwen3-coder-next
          qwen/qwen3-next-80b-a3b-instruct qwen/qwen3-vl-235b-a22b-instruct qwen/qwen3-vl-30b-a3b-instruct
          qwen/qwen3-vl-8b-instruct qwen/qwen3.5-122b-a10b qwen/qwen3.5-27b qwen/qwen3.5-27b:tee
          qwen/qwen3.5-35b-a3b qwen/qwen3.5-397b-a17b qwen/qwen3.5-9b qwen/qwen3.5-flash-02-23
          qwen/qwen3.5-plus-02-15 qwen/qwen3.5-plus-20260420 qwen/qwen3.6-27b qwen/qwen3.6-27b:tee
          qwen/qwen3.6-35b-a3b qwen/qwen3.6-flash qwen/qwen3.6-plus qwen/qwen3.7-flash qwen/qwen3.7-max
          qwen/qwen3.7-plus qwen/qwen3.7-plus:batch qwen/qwen3.8-2.4t-a95b qwen/qwen3.8-27b
          qwen/qwen3.8-27b:batch qwen/qwen3.8-27b:tee qwen/qwen3.8-flash qwen/qwen3.8-max-0902
          qwen/qwen3.8-max-0902:batch qwen/qwen3.8-max-prime qwen/qwen3.8-omni-flash qwen/qwen4-35b-a3b
          qwen/qwen4-35b-a3b:batch qwen/qwen4-35b-a3b:tee qwen/qwen4-max radixark/daisyrose-27b
          recursive/flint-v1.1:free reflection/beam-1.0-501b-a23b rekaai/reka-edge relace/relace-search
          sakana/fugu-max sakana/fugu-ultra sakana/fugu-ultra-v2 sakana/sakana-namazu
          scaledown/toolcall-fast scaledown/toolcall:free stepfun/step-3.7-flash stepfun/step-5
          subquadratic/subq-savant-1.5 tencent/hy4 tencent/hy4-flash tencent/hy4.1-flash
          thinkingmachines/inkling thinkingmachines/inkling-2-mini thinkingmachines/inkling-2-mini:tee
          thinkingmachines/inkling-2-small thinkingmachines/inkling-2-small:tee
          thinkingmachines/inkling-small:batch typesafe/jev-router upstage/solar-mini-4-5
          upstage/solar-pro-4-contributor upstage/solar-pro4 x-ai/grok-4.20 x-ai/grok-4.3
          x-ai/grok-4.3:batch x-ai/grok-4.5 x-ai/grok-4.6 x-ai/grok-4.6:batch x-ai/grok-4.7
          x-ai/grok-4.7:batch xiaomi/mimo-v2.6-flash xiaomi/mimo-v2.6-flash-mopd xiaomi/mimo-v2.6-pro
          xiaomi/mimo-v2.6-pro-ultraspeed z-ai/glm-4.5-air z-ai/glm-4.6 z-ai/glm-4.6v z-ai/glm-4.7
          z-ai/glm-4.7-flash z-ai/glm-5 z-ai/glm-5.1 z-ai/glm-5.1:tee z-ai/glm-5.2 z-ai/glm-5.3
          z-ai/glm-5.3-flash z-ai/glm-5.3-flash:batch z-ai/glm-5.3-flash:tee z-ai/glm-5.3-flashx
          z-ai/glm-5.3-flashx-legal z-ai/glm-5.3-prime z-ai/glm-5.3:batch z-ai/glm-5.3:free
          z-ai/glm-5.3:tee z-ai/glm-5.4 z-ai/glm-5v-turbo`,
      },
    ],
  },
  'qwen-token-plan': {
    keyVariables: ['QWEN_TOKEN_PLAN_TEAM_API_KEY', 'QWEN_TOKEN_PLAN_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://token-plan.maas.qwencloudapi.com/compatible-mode/v1',
        modelIds: `deepseek-v4-flash-0731 deepseek-v4-pro deepseek-v4-pro-0813 deepseek-v4.1-flash
          deepseek-v4.1-flash-1017 deepseek-v4.1-flash-1214 glm-5.1 glm-5.2 glm-5.3 glm-5.4 kimi-k2.6
          kimi-k2.7-code kimi-k3.1-pro qwen3.6-flash qwen3.6-plus qwen3.7-max qwen3.7-plus qwen3.8-flash
          qwen3.8-max qwen4-35b-a3b qwen4-max`,
      },
    ],
  },
  'qwen-token-plan-cn': {
    keyVariables: ['QWEN_TOKEN_PLAN_TEAM_CN_API_KEY', 'QWEN_TOKEN_PLAN_CN_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://token-plan.maas.qianwenaiapi.com/compatible-mode/v1',
        modelIds: `deepseek-v4-flash-0731 deepseek-v4-pro deepseek-v4-pro-0813 deepseek-v4.1-flash
          deepseek-v4.1-flash-1017 deepseek-v4.1-flash-1214 glm-5.1 glm-5.2 glm-5.3 glm-5.4 kimi-k2.6
          kimi-k2.7-code kimi-k3.1-pro qwen3.6-flash qwen3.6-plus qwen3.7-max qwen3.7-plus qwen3.8-flash
          qwen3.8-max qwen4-35b-a3b qwen4-max`,
      },
    ],
  },
  'qwen-token-plan-individual': {
    keyVariables: ['QWEN_TOKEN_PLAN_INDIVIDUAL_API_KEY', 'QWEN_TOKEN_PLAN_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://token-plan.maas.qwencloudapi.com/compatible-mode/v1',
        modelIds: `deepseek-v4-flash-0731 deepseek-v4-pro deepseek-v4-pro-0813 deepseek-v4.1-flash
          deepseek-v4.1-flash-1017 glm-5.2 glm-5.3 qwen3.6-flash qwen3.7-max qwen3.7-plus qwen3.8-flash
          qwen3.8-max qwen4-max`,
      },
    ],
  },
  'qwen-token-plan-individual-cn': {
    keyVariables: ['QWEN_TOKEN_PLAN_INDIVIDUAL_CN_API_KEY', 'QWEN_TOKEN_PLAN_CN_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://token-plan.maas.qianwenaiapi.com/compatible-mode/v1',
        modelIds: `deepseek-v4-flash-0731 deepseek-v4-pro deepseek-v4-pro-0813 deepseek-v4.1-flash
          deepseek-v4.1-flash-1017 glm-5.2 glm-5.3 qwen3.6-flash qwen3.7-max qwen3.7-plus qwen3.8-flash
          qwen3.8-max qwen4-max`,
      },
    ],
  },
  radius: {
    keyVariables: ['RADIUS_API_KEY'],
    endpoints: [
      {
        api: 'pi-messages',
        baseUrl: 'https://radius.pi.dev/v1',
        modelIds: `claude-fable-5`,
      },
    ],
  },
  together: {
    keyVariables: ['TOGETHER_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.together.ai/v1',
        modelIds: `deepseek-ai/DeepSeek-V4.1-Flash deepseek-ai/DeepSeek-V4.1-Flash-1017
          deepseek-ai/DeepSeek-V4.1-Flash-1017-fast deepseek-ai/DeepSeek-V4.1-Flash-1017-spot
          deepseek-ai/DeepSeek-V4.1-Flash-1214 deepseek-ai/DeepSeek-V4.1-Flash-1214-fast
          deepseek-ai/DeepSeek-V4.1-Flash-1214-spot elorian-labs/glimpse-1.0 meta-models/Muse-Glimmer-30B
          meta-models/Muse-Spark-Open-816B-A42B MiniMaxAI/MiniMax-M3.1-Flash moonshotai/Kimi-K3
          moonshotai/Kimi-K3.1-Pro nvidia/NVIDIA-Nemotron-3.5-Super-VL Qwen/Qwen3.5-9B
          ricursive-ai/Ripple-65B-Preview stepfun-ai/Step-5 tencent/Hy4 thinkingmachines/Inkling-2-Small
          zai-org/GLM-5.2 zai-org/GLM-5.3 zai-org/GLM-5.3-Flash`,
      },
    ],
  },
  'vercel-ai-gateway': {
    keyVariables: ['AI_GATEWAY_API_KEY'],
    endpoints: [
      {
        api: 'anthropic-messages',
        baseUrl: 'https://ai-gateway.vercel.sh',
        modelIds: `alibaba/qwen-3-14b alibaba/qwen-3-30b alibaba/qwen-3-32b alibaba/qwen3-coder-30b-a3b
          alibaba/qwen3-coder-next alibaba/qwen3-next-80b-a3b-instruct alibaba/qwen3-vl-instruct
          alibaba/qwen3.5-flash alibaba/qwen3.5-plus alibaba/qwen3.6-27b alibaba/qwen3.6-35b-a3b
          alibaba/qwen3.6-plus alibaba/qwen3.7-flash alibaba/qwen3.7-max alibaba/qwen3.7-plus
          alibaba/qwen3.8-2.4t-a95b alibaba/qwen3.8-27b alibaba/qwen3.8-flash alibaba/qwen3.8-max
          alibaba/qwen3.8-max-0902 alibaba/qwen3.8-max-prime alibaba/qwen3.8-omni-flash
          alibaba/qwen4-35b-a3b alibaba/qwen4-max amazon/ergo-1.0 amazon/nova-2-lite amazon/nova-lite
          amazon/nova-micro amazon/nova-pro anthropic/claude-fable-5 anthropic/claude-fable-5-batch
          anthropic/claude-fable-5.1 anthropic/claude-fable-5.1-batch anthropic/claude-fable-5.2
          anthropic/claude-fable-5.2-batch anthropic/claude-fable-5.2-fast anthropic/claude-haiku-4.5
          anthropic/claude-haiku-4.5-batch anthropic/claude-haiku-5.5 anthropic/claude-haiku-5.5-batch
          anthropic/claude-opus-4.5 anthropic/claude-opus-4.5-batch anthropic/claude-opus-4.6
          anthropic/claude-opus-4.6-batch anthropic/claude-opus-4.7 anthropic/claude-opus-4.7-batch
          anthropic/claude-opus-4.8 anthropic/claude-opus-4.8-batch anthropic/claude-opus-4.8-fast
          anthropic/claude-opus-5 anthropic/claude-opus-5-batch anthropic/claude-opus-5-fast
          anthropic/claude-opus-5.5 anthropic/claude-opus-5.5-batch anthropic/claude-opus-5.5-fast
          anthropic/claude-opus-5.6 anthropic/claude-opus-5.6-batch anthropic/claude-sonnet-4.5
          anthropic/claude-sonnet-4.6 anthropic/claude-sonnet-4.6-batch anthropic/claude-sonnet-5
          anthropic/claude-sonnet-5-batch anthropic/claude-sonnet-5.5 anthropic/claude-sonnet-5.5-batch
          anthropic/claude-sonnet-5.6 anthropic/claude-sonnet-5.6-batch bytedance/seed-2.1-turbo
          callstack/apex cohere/command-a deepseek/deepseek-r1 deepseek/deepseek-v3.1
          deepseek/deepseek-v3.2 deepseek/deepseek-v3.2-thinking deepseek/deepseek-v4-flash
          deepseek/deepseek-v4-flash-0731 deepseek/deepseek-v4-flash-vision-exp deepseek/deepseek-v4-pro
          deepseek/deepseek-v4-pro-0813 deepseek/deepseek-v4.1-flash deepseek/deepseek-v4.1-flash-1017
          deepseek/deepseek-v4.1-flash-1017-fast deepseek/deepseek-v4.1-flash-1017-ultrafast
          deepseek/deepseek-v4.1-flash-1214 deepseek/deepseek-v4.1-flash-1214-fast
          deepseek/deepseek-v4.1-flash-1214-ultrafast deepseek/deepseek-v4.1-flash-fast fireworks/ember-1
          google/gemini-2.5-flash google/gemini-2.5-flash-lite google/gemini-2.5-flash-lite-batch
          google/gemini-2.5-pro google/gemini-3-flash google/gemini-3-flash-batch
          google/gemini-3.1-flash-lite google/gemini-3.1-flash-lite-batch google/gemini-3.1-pro-preview
          google/gemini-3.1-pro-preview-batch google/gemini-3.5-flash google/gemini-3.5-flash-lite
          google/gemini-3.5-flash-lite-batch google/gemini-3.6-flash google/gemini-3.6-flash-batch
          google/gemini-3.7-flash google/gemini-3.8-flash google/gemini-4-argon google/gemini-4-carbon
          google/gemini-4-hydrogen google/gemini-4-neon google/gemini-4-neon-fast google/gemini-helium
          google/gemma-4-26b-a4b-it google/gemma-4-31b-it humansand/ampersand-v0.1 inception/mercury-3
          inclusionai/ling-3.0-flash inclusionai/ling-3.0-flash-fin inclusionai/ling-3.0-flash-sante
          inclusionai/ling-3.0-flash-vl inclusionai/ling-3.1-flash inclusionai/ling-3.1-flash-1019
          interfaze/interfaze-beta liquid/lfm2.5-24b-a2b meituan/longcat-2.5 meta/llama-3.1-70b
          meta/llama-3.1-8b meta/llama-3.3-70b meta/llama-4-maverick meta/llama-4-scout meta/muse-ember
          meta/muse-ember-1.1 meta/muse-glimmer-1.5 meta/muse-glimmer-30b meta/muse-spark-1.1
          meta/muse-spark-1.2 meta/muse-spark-1.3 meta/muse-spark-open meta/muse-wonder-1.0
          minimax/minimax-m2.1 minimax/minimax-m2.5 minimax/minimax-m3 minimax/minimax-m3.1-flash
          minimax/minimax-m4 mistral/codestral mistral/ministral-14b mistral/ministral-3b
          mistral/ministral-8b mistral/mistral-5-flash mistral/mistral-5-nano mistral/mistral-large-3
          mistral/mistral-large-4 mistral/mistral-medium-3.5 mistral/mistral-nemo mistral/mistral-small
          mixedbread/toast-1 moonshotai/kimi-k2.5 moonshotai/kimi-k2.6 moonshotai/kimi-k3
          moonshotai/kimi-k3-fast moonshotai/kimi-k3.1-pro moonshotai/kimi-k3.1-pro-highspeed
          moonshotai/kimi-k3.2-flash nvidia/nemotron-3-super-120b-a12b nvidia/nemotron-3-ultra-550b-a55b
          nvidia/nemotron-3.5-lightning nvidia/nemotron-3.5-lightning-free nvidia/nemotron-3.5-super-vl
          nvidia/nemotron-nano-12b-v2-vl nvidia/nemotron-nano-9b-v2 openai/gpt-4.1 openai/gpt-4.1-batch
          openai/gpt-4.1-fast openai/gpt-4.1-mini openai/gpt-4.1-mini-batch openai/gpt-4.1-mini-fast
          openai/gpt-4.1-nano openai/gpt-4o openai/gpt-4o-batch openai/gpt-4o-fast openai/gpt-4o-mini
          openai/gpt-4o-mini-batch openai/gpt-4o-mini-fast openai/gpt-5 openai/gpt-5-codex
          openai/gpt-5-mini openai/gpt-5-nano openai/gpt-5.1-codex openai/gpt-5.1-codex-max
          openai/gpt-5.1-codex-mini openai/gpt-5.1-thinking openai/gpt-5.1-thinking-fast openai/gpt-5.2
          openai/gpt-5.2-batch openai/gpt-5.2-codex openai/gpt-5.2-fast openai/gpt-5.2-pro
          openai/gpt-5.3-codex openai/gpt-5.3-codex-fast openai/gpt-5.4 openai/gpt-5.4-batch
          openai/gpt-5.4-fast openai/gpt-5.4-mini openai/gpt-5.4-mini-batch openai/gpt-5.4-mini-fast
          openai/gpt-5.4-nano openai/gpt-5.4-nano-batch openai/gpt-5.4-pro openai/gpt-5.5
          openai/gpt-5.5-batch openai/gpt-5.5-fast openai/gpt-5.5-pro openai/gpt-5.5-pro-batch
          openai/gpt-5.6-luna openai/gpt-5.6-luna-batch openai/gpt-5.6-luna-fast openai/gpt-5.6-sol
          openai/gpt-5.6-sol-batch openai/gpt-5.6-sol-fast openai/gpt-5.6-terra openai/gpt-5.6-terra-batch
          openai/gpt-5.6-terra-fast openai/gpt-6-astra openai/gpt-6-astra-batch openai/gpt-6-astra-fast
          openai/gpt-6-luna openai/gpt-6-luna-batch openai/gpt-6-luna-fast openai/gpt-6-sol
          openai/gpt-6-sol-batch openai/gpt-6-sol-fast openai/gpt-6.1-sol openai/gpt-6.1-sol-batch
          openai/gpt-6.1-sol-fast openai/gpt-6.1-terra openai/gpt-6.1-terra-fast openai/gpt-6.2-astra
          openai/gpt-6.2-astra-fast openai/gpt-6.2-sol openai/gpt-6.2-sol-fast openai/gpt-6.3-astra
          openai/gpt-6.3-astra-fast openai/gpt-oss-120b openai/gpt-oss-20b openai/gpt-oss-safeguard-120b
          openai/gpt-oss-safeguard-20b openai/o3-mini paperinstruments/ultramarine-1-flash
          particle/particle-1 quiverai/arrow-2 quiverai/arrow-2-telos quiverai/arrow-2.5
          quiverai/arrow-2.5-telos recursive/flint-v1.1 reflection/beam reflection/beam-contributor
          sakana/fugu-max sakana/fugu-ultra sakana/fugu-ultra-v2 sakana/namazu scaledown/toolcall
          spacexai/grok-4.20-multi-agent spacexai/grok-4.20-multi-agent-batch
          spacexai/grok-4.20-multi-agent-beta spacexai/grok-4.20-non-reasoning
          spacexai/grok-4.20-non-reasoning-batch spacexai/grok-4.20-non-reasoning-beta
          spacexai/grok-4.20-reasoning spacexai/grok-4.20-reasoning-batch spacexai/grok-4.20-reasoning-beta
          spacexai/grok-4.3 spacexai/grok-4.3-batch spacexai/grok-4.5 spacexai/grok-4.6 spacexai/grok-4.7
          spacexai/grok-voice-3.0 stealth/glyph-cluster stepfun/step-3.7-flash stepfun/step-5
          stepfun/step-5-preview subquadratic/subq-savant-1.4 subquadratic/subq-savant-1.5 tencent/hy3
          tencent/hy4 tencent/hy4-flash tencent/hy4-preview tencent/hy4.1-flash
          thinkingmachines/inkling-2-mini thinkingmachines/inkling-2-small thinkingmachines/inkling-small
          upstage/solar-mini-4.5 upstage/solar-pro-4 vercel/auto xiaomi/mimo-v2.6-flash
          xiaomi/mimo-v2.6-pro xiaomi/mimo-v2.6-pro-ultraspeed zai/glm-4.5 zai/glm-4.5-air zai/glm-4.5v
          zai/glm-4.6 zai/glm-4.7 zai/glm-4.7-flash zai/glm-4.7-flashx zai/glm-5 zai/glm-5-turbo
          zai/glm-5.1 zai/glm-5.2 zai/glm-5.2-fast zai/glm-5.3 zai/glm-5.3-fast zai/glm-5.3-flash
          zai/glm-5.3-flashx zai/glm-5.3-flashx-legal zai/glm-5.4 zai/glm-5v-turbo`,
      },
    ],
  },
  xai: {
    keyVariables: ['XAI_API_KEY'],
    endpoints: [
      {
        api: 'openai-responses',
        baseUrl: 'https://api.x.ai/v1',
        modelIds: `grok-4.3 grok-4.5 grok-4.6 grok-4.7`,
      },
    ],
  },
  xiaomi: {
    keyVariables: ['XIAOMI_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.xiaomimimo.com/v1',
        modelIds: `mimo-v2.6-flash mimo-v2.6-pro mimo-v2.6-pro-ultraspeed`,
      },
    ],
  },
  'xiaomi-token-plan-ams': {
    keyVariables: ['XIAOMI_TOKEN_PLAN_AMS_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://token-plan-ams.xiaomimimo.com/v1',
        modelIds: `mimo-v2.6-flash mimo-v2.6-pro mimo-v2.6-pro-ultraspeed`,
      },
    ],
  },
  'xiaomi-token-plan-cn': {
    keyVariables: ['XIAOMI_TOKEN_PLAN_CN_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://token-plan-cn.xiaomimimo.com/v1',
        modelIds: `mimo-v2.6-flash mimo-v2.6-pro mimo-v2.6-pro-ultraspeed`,
      },
    ],
  },
  'xiaomi-token-plan-sgp': {
    keyVariables: ['XIAOMI_TOKEN_PLAN_SGP_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://token-plan-sgp.xiaomimimo.com/v1',
        modelIds: `mimo-v2.6-flash mimo-v2.6-pro mimo-v2.6-pro-ultraspeed`,
      },
    ],
  },
  zai: {
    keyVariables: ['ZAI_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://api.z.ai/api/coding/paas/v4',
        modelIds: `glm-5.3 glm-5.3-flash glm-5.4`,
      },
    ],
  },
  'zai-coding-cn': {
    keyVariables: ['ZAI_CODING_CN_API_KEY'],
    endpoints: [
      {
        api: 'openai-completions',
        baseUrl: 'https://open.bigmodel.cn/api/coding/paas/v4',
        modelIds: `glm-5.3 glm-5.3-flash glm-5.4`,
      },
    ],
  },
};
