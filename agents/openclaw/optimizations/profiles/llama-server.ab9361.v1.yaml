# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: openclaw.llama-server.ab9361.v1
  displayName: request.mergeConsecutiveMessages = true, request.toolCallIdFormat = "alphanumeric-9",
    compat.requiresAssistantAfterToolResult = true on llama-server
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: openclaw
    packageContract: 1
    runtimeVersions:
      - 2026.9.6

  # Every listed field must contain the identity's exact value. There are no prefixes or wildcards.
  selection:
    servers:
      - llama-server@3c585b3/6e320a41c481
    inferenceApis:
      - openai-completions

  application:
    contractId: openclaw.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      request:
        mergeConsecutiveMessages: true
        toolCallIdFormat: alphanumeric-9
      compat:
        requiresAssistantAfterToolResult: true

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400, after)
    acceptanceCriteriaRef: acceptance/llama-server.ab9361.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
