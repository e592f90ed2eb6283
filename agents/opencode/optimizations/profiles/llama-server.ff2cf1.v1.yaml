# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: opencode.llama-server.ff2cf1.v1
  displayName: request.toolResultsAsUserMessages = true on llama-server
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
      - llama-server@3c585b3/67f4d33fdfb5
      - llama-server@3c585b3/b275e3472c5b
    inferenceApis:
      - openai-completions

  application:
    contractId: opencode.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      request:
        toolResultsAsUserMessages: true

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400); the endpoint refused a request (HTTP 500, content)
    acceptanceCriteriaRef: acceptance/llama-server.ff2cf1.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
