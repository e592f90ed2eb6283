apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: pi.example-responses.v1
  displayName: "Example: Responses without an output limit"
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: pi
    packageContract: 1
    runtimeVersions: ["1.12.0"]

  selection:
    modelIds: [example/responses]
    operatorProviderIds: [compatible-endpoint]
    inferenceApis: [openai-responses]

  application:
    contractId: pi.model-compat
    contractVersion: 1
    input:
      compat:
        supportsMaxOutputTokens: false

  objective:
    observedInvalidState: a Responses gateway rejects the max_output_tokens field that Pi sends in each request
    acceptanceCriteriaRef: acceptance/pi-example-responses-v1.yaml
    removalCondition: the gateway accepts the field
