apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: langchain-deepagents-code.nemotron-3-ultra.managed.v2
  displayName: Nemotron 3 Ultra managed Deep Agents profile
  publisher: NVIDIA
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: langchain-deepagents-code
    packageContract: 1
    runtimeVersions: ["0.2.2"]

  selection:
    modelIds:
      - nvidia/nemotron-3-ultra-550b-a55b
      - nvidia/nvidia/nemotron-3-ultra
    operatorProviderIds:
      - nvidia-prod
      - openrouter-api
      - compatible-endpoint
    inSandboxProviderKeys: [inference]
    inSandboxRouteProfileIds: [inference-local]
    inferenceApis: [openai-completions]

  application:
    contractId: deepagents.harness-profile
    contractVersion: 1
    input:
      nativeProfileKey: nvidia:nvidia/nemotron-3-ultra-550b-a55b
      managedAliasKeys:
        - openrouter:nvidia/nemotron-3-ultra-550b-a55b
        - openai:nvidia/nemotron-3-ultra-550b-a55b
        - openai:nvidia/nvidia/nemotron-3-ultra
        - openrouter:nvidia/nvidia/nemotron-3-ultra
      forceNonemptyContent: true
      rejectedExecutePlaceholder: "[content]"

  objective:
    observedInvalidState: reasoning and tool calls can produce empty assistant content or a literal execute placeholder
    acceptanceCriteriaRef: acceptance/dcode-nemotron-ultra-managed-v1.yaml
    removalCondition: a reviewed dependency supplies equivalent behavior and passes the accepted trajectory without this profile
