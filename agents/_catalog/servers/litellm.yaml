# yaml-language-server: $schema=../../../.modelfit/schemas/server-definition.schema.json
apiVersion: modelfit/v1
kind: ServerDefinition

metadata:
  id: litellm
  displayName: LiteLLM

spec:
  version: "1.116.0"
  api: openai-completions

  install:
    - creates: litellm/lib/python3.13/site-packages/litellm-1.116.0.dist-info
      commands:
        - [
            micromamba,
            create,
            --yes,
            --quiet,
            --override-channels,
            --channel,
            conda-forge,
            --prefix,
            "{servers}/litellm",
            python=3.13,
            pip,
          ]
        - ["{servers}/litellm/bin/pip", install, --quiet, --root-user-action, ignore, "litellm[proxy]==1.116.0"]

  # Every model is routed to a scripted backend, so a run shows what LiteLLM accepts and nothing of the provider.
  start:
    command:
      [
        "{servers}/litellm/bin/litellm",
        --config,
        config.yaml,
        --host,
        127.0.0.1,
        --port,
        "{port}",
        --telemetry,
        "False",
      ]
    env:
      LITELLM_LOCAL_MODEL_COST_MAP: "True"
      HF_HUB_OFFLINE: "1"
    files:
      config.yaml:
        general_settings: { master_key: "{apiKey}" }
        model_list:
          forEachConfiguration:
            model_name: "{model}"
            litellm_params: { model: "{providerModel}", api_base: "{backendUrl}", api_key: unused }
    readyPath: /health/liveliness

  # LiteLLM rejects each parameter that is not in its list for the provider's model.
  probe:
    version: { path: /health/readiness/details, fields: [litellm_version] }
    configuration:
      - path: /model_group/info
        item: { list: data, modelField: model_group }
        fields: [providers]
      - path: /model_group/info
        item: { list: data, modelField: model_group }
        fields: [supported_openai_params, supported_reasoning_efforts]
        digest: true

  configurations:
    - id: mistral
      displayName: Mistral, Devstral
      model: devstral
      variables: { providerModel: mistral/devstral-latest }
    - id: zai
      displayName: Z.ai, GLM 4.7
      model: glm-4.7
      variables: { providerModel: zai/glm-4.7 }
    - id: nvidia-nim
      displayName: NVIDIA NIM, Kimi K2.6
      model: kimi-k2.6
      variables: { providerModel: nvidia_nim/moonshotai/kimi-k2.6 }
    - id: xai
      displayName: xAI, Grok Code Fast
      model: grok-code-fast
      variables: { providerModel: xai/grok-code-fast-1 }
    - id: deepinfra
      displayName: DeepInfra, Qwen3 Coder
      model: qwen3-coder
      variables: { providerModel: deepinfra/Qwen/Qwen3-Coder-480B-A35B-Instruct }
    - id: cerebras
      displayName: Cerebras, gpt-oss-120b
      model: gpt-oss-120b
      variables: { providerModel: cerebras/gpt-oss-120b }
    - id: sambanova
      displayName: SambaNova, DeepSeek V3.1
      model: deepseek-v3.1
      variables: { providerModel: sambanova/DeepSeek-V3.1 }
    - id: fireworks
      displayName: Fireworks, Kimi K2
      model: kimi-k2-instruct
      variables: { providerModel: fireworks_ai/accounts/fireworks/models/kimi-k2-instruct }
    - id: together
      displayName: Together, Kimi K2
      model: kimi-k2
      variables: { providerModel: together_ai/moonshotai/Kimi-K2-Instruct }
    - id: nebius
      displayName: Nebius, Qwen3 32B
      model: qwen3-32b
      variables: { providerModel: nebius/Qwen/Qwen3-32B }
    - id: baseten
      displayName: Baseten, GLM 4.6
      model: glm-4.6
      variables: { providerModel: baseten/zai-org/GLM-4.6 }
    - id: lm-studio
      displayName: LM Studio, Qwen3 Coder
      model: qwen3-coder-30b
      variables: { providerModel: lm_studio/qwen3-coder-30b }
    - id: groq
      displayName: Groq, gpt-oss-20b
      model: gpt-oss-20b
      variables: { providerModel: groq/openai/gpt-oss-20b }
    - id: volcengine
      displayName: Volcengine, Doubao Seed 1.6
      model: doubao-seed
      variables: { providerModel: volcengine/doubao-seed-1-6 }
    - id: hyperbolic
      displayName: Hyperbolic, Qwen3 235B
      model: qwen3-235b
      variables: { providerModel: hyperbolic/Qwen/Qwen3-235B-A22B }
