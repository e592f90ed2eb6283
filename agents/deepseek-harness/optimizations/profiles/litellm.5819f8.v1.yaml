# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: deepseek-harness.litellm.5819f8.v1
  displayName: compat.supportsStore = false on LiteLLM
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
      - litellm@1.116.0/mistral/1b612b990a23
      - litellm@1.116.0/zai/c28bc1e836a8
      - litellm@1.116.0/xai/a866a459168b
      - litellm@1.116.0/cerebras/4916b15c3734
      - litellm@1.116.0/baseten/f7158810a6ac
    inferenceApis:
      - openai-completions

  application:
    contractId: deepseek-harness.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      compat:
        supportsStore: false

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400, store)
    acceptanceCriteriaRef: acceptance/litellm.5819f8.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
