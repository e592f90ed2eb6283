# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: deepseek-harness.litellm.520c4b.v1
  displayName: compat.supportsStore = false, compat.supportsReasoningEffort = false on LiteLLM
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: deepseek-harness
    packageContract: 1
    runtimeVersions:
      - 0.1.0-rc.8

  # Every listed field must contain the identity's exact value. There are no prefixes or wildcards.
  selection:
    servers:
      - litellm@1.116.0/nvidia_nim/7927be3cf7fb
      - litellm@1.116.0/deepinfra/028e14d397eb
      - litellm@1.116.0/sambanova/3b92655a202f
      - litellm@1.116.0/fireworks_ai/be57e1b53d48
      - litellm@1.116.0/volcengine/cbf79d09f212
      - litellm@1.116.0/hyperbolic/297be66d7fe4
    inferenceApis:
      - openai-completions

  application:
    contractId: deepseek-harness.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      compat:
        supportsStore: false
        supportsReasoningEffort: false

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400, store); the endpoint refused a request (HTTP 400,
      reasoning_effort, store)
    acceptanceCriteriaRef: acceptance/litellm.520c4b.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
