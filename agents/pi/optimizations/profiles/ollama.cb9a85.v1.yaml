# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: pi.ollama.cb9a85.v1
  displayName: thinkingLevelMap.minimal = "low" on Ollama
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: pi
    packageContract: 1
    runtimeVersions:
      - 1.12.0

  # Every listed field must contain the identity's exact value. There are no prefixes or wildcards.
  selection:
    servers:
      - ollama@0.24.0/qwen3.5/qwen3.5
      - ollama@0.24.0/nemotron-3-nano/nemotron-3-nano
    inferenceApis:
      - openai-completions

  application:
    contractId: pi.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      thinkingLevelMap:
        minimal: low

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400, reasoning_effort)
    acceptanceCriteriaRef: acceptance/ollama.cb9a85.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
