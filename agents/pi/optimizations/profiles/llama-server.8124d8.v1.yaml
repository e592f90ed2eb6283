# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: pi.llama-server.8124d8.v1
  displayName: request.toolCallIdFormat = "alphanumeric-9" on llama-server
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
      - llama-server@3c585b3/6e320a41c481
      - llama-server@3c585b3/1b42b1ebfe9e
    inferenceApis:
      - openai-completions

  application:
    contractId: pi.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      request:
        toolCallIdFormat: alphanumeric-9

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400)
    acceptanceCriteriaRef: acceptance/llama-server.8124d8.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
