apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: openclaw.kimi-k2.6.v1
  displayName: Kimi K2.6 for OpenClaw
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: openclaw
    packageContract: 1
    runtimeVersions: ["2026.9.6"]

  selection:
    modelIds: [moonshotai/kimi-k2.6]
    operatorProviderIds: [nvidia-prod, compatible-endpoint]
    inferenceApis: [openai-completions]

  application:
    contractId: openclaw.model-compat
    contractVersion: 1
    input:
      compat:
        supportsStore: false
        requiresStringContent: true
        maxTokensField: max_tokens
        requiresToolResultName: true
      toolSearch: false
      chatTemplateKwargs: { thinking: false }
      keepToolCallsOnStop: true

  objective:
    observedInvalidState: >-
      the endpoint refuses max_completion_tokens, content parts and unnamed tool results; the model loses its way
      behind Tool Search, leaks its reasoning, and ends a reply that calls tools as if it were final
    acceptanceCriteriaRef: acceptance/openclaw-kimi-k2.6-v1.yaml
    removalCondition: OpenClaw passes the accepted trajectory on this model without the profile
