# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: opencode.ollama.748774.v1
  displayName: request.omitFields = ["reasoning_effort"] on Ollama
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: opencode
    packageContract: 1
    runtimeVersions:
      - 1.19.6

  # Every listed field must contain the identity's exact value. There are no prefixes or wildcards.
  selection:
    servers:
      - ollama@0.24.0/qwen3-coder/qwen3-coder
    inferenceApis:
      - openai-completions

  application:
    contractId: opencode.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      request:
        omitFields:
          - reasoning_effort

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400)
    acceptanceCriteriaRef: acceptance/ollama.748774.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
