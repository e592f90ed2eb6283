apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: example
  displayName: example
  publisher: example
  license: NOASSERTION

spec:
  agentRuntime:
    packageId: example
    packageContract: 1
    runtimeVersions: []

  # Every listed field must contain the identity's exact value. There are no prefixes or wildcards.
  selection:
    modelIds: []

  application:
    contractId: example
    contractVersion: 1
    # Data for the contract's helper. Keep only what this model needs.
    input: {}

  objective:
    observedInvalidState: TODO what goes wrong without this profile
    acceptanceCriteriaRef: example
    removalCondition: TODO when this profile can be retired
