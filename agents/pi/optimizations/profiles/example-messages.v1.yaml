apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: pi.example-messages.v1
  displayName: "Example: Messages without eager tool input streaming"
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: pi
    packageContract: 1
    runtimeVersions: ["1.12.0"]

  selection:
    modelIds: [example/messages]
    operatorProviderIds: [compatible-endpoint]
    inferenceApis: [anthropic-messages]

  application:
    contractId: pi.model-compat
    contractVersion: 1
    input:
      compat:
        supportsEagerToolInputStreaming: false

  objective:
    observedInvalidState: a Messages proxy rejects the eager_input_streaming field that Pi sends on each tool
    acceptanceCriteriaRef: acceptance/pi-example-messages-v1.yaml
    removalCondition: the proxy accepts the field
