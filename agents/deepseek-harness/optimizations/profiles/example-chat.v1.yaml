apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: deepseek-harness.example-chat.v1
  displayName: An example over chat completions for DeepSeek Harness
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: deepseek-harness
    packageContract: 1
    runtimeVersions: ["0.1.0-rc.8"]

  selection:
    modelIds: [example/chat]
    operatorProviderIds: [compatible-endpoint]
    inferenceApis: [openai-completions]

  application:
    contractId: deepseek-harness.model-compat
    contractVersion: 1
    input:
      compat:
        maxTokensField: max_tokens
        supportsStore: false

  objective:
    observedInvalidState: >-
      the endpoint rejects store and max_completion_tokens, which DeepSeek Harness sends to any host that it does not
      recognize
    acceptanceCriteriaRef: acceptance/deepseek-harness-example-chat-v1.yaml
    removalCondition: the endpoint accepts both fields
