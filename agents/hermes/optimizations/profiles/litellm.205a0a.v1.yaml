# yaml-language-server: $schema=../../../../.modelfit/schemas/optimization-profile.schema.json
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: hermes.litellm.205a0a.v1
  displayName: request.omitFields = ["reasoning_effort"] on LiteLLM
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: hermes
    packageContract: 1
    runtimeVersions:
      - 0.19.0

  # Every listed field must contain the identity's exact value. There are no prefixes or wildcards.
  selection:
    servers:
      - litellm@1.116.0/deepinfra/028e14d397eb
    inferenceApis:
      - openai-completions

  application:
    contractId: hermes.model-compat
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input:
      request:
        omitFields:
          - reasoning_effort

  objective:
    observedInvalidState: the endpoint refused a request (HTTP 400, reasoning_effort)
    acceptanceCriteriaRef: acceptance/litellm.205a0a.v1.yaml
    removalCondition: the agent passes the same scenarios on these servers without the profile
