# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: deepseek-harness.litellm-ollama.461c1d.v1
  displayName: compat.supportsReasoningEffort = false on LiteLLM and Ollama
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
      - litellm@1.116.0/together_ai/b28232120543
      - litellm@1.116.0/nebius/b28232120543
      - litellm@1.116.0/lm_studio/b28232120543
      - ollama@0.24.0/qwen3-coder/qwen3-coder
    inferenceApis:
      - openai-completions

  application:
    contractId: deepseek-harness.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      compat:
        supportsReasoningEffort: false

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400, reasoning_effort); the endpoint refused a request (HTTP 400)
    acceptanceCriteriaRef: acceptance/litellm-ollama.461c1d.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
