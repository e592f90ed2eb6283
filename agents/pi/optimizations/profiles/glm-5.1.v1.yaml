apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: pi.glm-5.1.v1
  displayName: GLM 5.1 for Pi
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: pi
    packageContract: 1
    runtimeVersions: ["1.12.0"]

  selection:
    modelIds: [z-ai/glm-5.1]
    operatorProviderIds: [nvidia-prod, compatible-endpoint]
    inferenceApis: [openai-completions]

  application:
    contractId: pi.model-compat
    contractVersion: 1
    input:
      compat:
        maxTokensField: max_tokens

  objective:
    observedInvalidState: >-
      the endpoint does not answer a request with max_completion_tokens, which Pi sends to any host that it does not
      recognize, such as a gateway
    acceptanceCriteriaRef: acceptance/pi-glm-5.1-v1.yaml
    removalCondition: the endpoint accepts max_completion_tokens, or Pi sends max_tokens for this model unaided
