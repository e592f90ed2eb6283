apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: opencode.example-chat.v1
  displayName: An example over chat completions for opencode
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: opencode
    packageContract: 1
    runtimeVersions: ["1.19.6"]

  selection:
    modelIds: [example/chat]
    operatorProviderIds: [compatible-endpoint]
    inferenceApis: [openai-completions]

  application:
    contractId: opencode.model-compat
    contractVersion: 1
    input:
      request:
        omitFields: [stream_options]

  objective:
    observedInvalidState: >-
      the endpoint rejects stream_options as an extra input, and opencode can omit it only for all of a provider's
      models
    acceptanceCriteriaRef: acceptance/opencode-example-chat-v1.yaml
    removalCondition: the endpoint accepts stream_options
