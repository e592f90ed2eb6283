apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: openclaw.example-responses.v1
  displayName: "Example: Responses without a store field"
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: openclaw
    packageContract: 1
    runtimeVersions: ["2026.9.6"]

  selection:
    modelIds: [example/responses]
    operatorProviderIds: [compatible-endpoint]
    inferenceApis: [openai-responses]

  application:
    contractId: openclaw.model-compat
    contractVersion: 1
    input:
      compat: { supportsStore: false }

  objective:
    observedInvalidState: a Responses endpoint that stores nothing rejects the store field, which OpenClaw always sends
    acceptanceCriteriaRef: acceptance/openclaw-example-responses-v1.yaml
    removalCondition: OpenClaw omits store on an endpoint that it does not know
