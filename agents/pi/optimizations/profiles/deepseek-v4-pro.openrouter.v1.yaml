apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: pi.deepseek-v4-pro.openrouter.v1
  displayName: DeepSeek V4 Pro on OpenRouter for Pi
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: pi
    packageContract: 1
    runtimeVersions: ["1.12.0"]

  selection:
    modelIds: [deepseek/deepseek-v4-pro]
    operatorProviderIds: [openrouter-api]
    inferenceApis: [openai-completions]

  application:
    contractId: pi.model-compat
    contractVersion: 1
    input:
      reasoning: true
      compat:
        supportsDeveloperRole: false
        requiresReasoningContentOnAssistantMessages: true
        thinkingFormat: openrouter

  objective:
    observedInvalidState: >-
      the model refuses the developer role, which Pi uses for a reasoning model under the provider key openai,
      and refuses an earlier assistant message without reasoning_content, which Pi omits for a custom model entry
    acceptanceCriteriaRef: acceptance/pi-deepseek-v4-pro-openrouter-v1.yaml
    removalCondition: Pi applies its catalog's settings for this model under any provider key and passes without this profile
