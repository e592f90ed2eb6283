apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: openclaw.example-messages.v1
  displayName: "Example: Messages without prompt caching"
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: openclaw
    packageContract: 1
    runtimeVersions: ["2026.9.6"]

  selection:
    modelIds: [example/messages]
    operatorProviderIds: [compatible-endpoint]
    inferenceApis: [anthropic-messages]

  application:
    contractId: openclaw.model-compat
    contractVersion: 1
    input:
      maxTokens: 4096
      request:
        omitFields: [system.*.cache_control, tools.*.cache_control, messages.*.content.*.cache_control]

  objective:
    observedInvalidState: a Messages proxy rejects cache_control markers, and a max_tokens above 4096
    acceptanceCriteriaRef: acceptance/openclaw-example-messages-v1.yaml
    removalCondition: the proxy accepts both
