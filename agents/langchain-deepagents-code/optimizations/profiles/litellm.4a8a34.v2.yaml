# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: langchain-deepagents-code.litellm.4a8a34.v2
  displayName: promptCacheKey = false on LiteLLM
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: langchain-deepagents-code
    packageContract: 1
    runtimeVersions:
      - "0.2.2"

  # Every listed field must contain the identity's exact value. There are no prefixes or wildcards.
  selection:
    servers:
      - litellm@1.116.0/mistral/1b612b990a23
    inferenceApis:
      - openai-completions

  application:
    contractId: deepagents.request-settings
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      promptCacheKey: false

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400, prompt_cache_key)
    acceptanceCriteriaRef: acceptance/litellm.4a8a34.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
