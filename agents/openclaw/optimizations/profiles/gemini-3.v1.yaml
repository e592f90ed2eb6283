apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: openclaw.gemini-3.v1
  displayName: Gemini 3 for OpenClaw
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: openclaw
    packageContract: 1
    runtimeVersions: ["2026.9.6"]

  selection:
    modelIds: [gemini-3.6-flash, gemini-3-pro-preview]
    operatorProviderIds: [gemini-api]
    inferenceApis: [openai-completions]

  application:
    contractId: openclaw.model-compat
    contractVersion: 1
    input:
      replayThoughtSignatures: true

  objective:
    observedInvalidState: >-
      the endpoint refuses the request after a tool call unless the call's thought signature comes back, and OpenClaw
      returns it only to a host that it knows as Google's
    acceptanceCriteriaRef: acceptance/openclaw-gemini-3-v1.yaml
    removalCondition: OpenClaw returns thought signatures through a gateway unaided
