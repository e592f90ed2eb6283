apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: openclaw.nemotron-3-ultra.v1
  displayName: Nemotron 3 Ultra for OpenClaw
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: openclaw
    packageContract: 1
    runtimeVersions: ["2026.9.6"]

  selection:
    modelIds: [nvidia/nemotron-3-ultra-550b-a55b, nvidia/nvidia/nemotron-3-ultra]
    operatorProviderIds: [nvidia-prod, compatible-endpoint]
    inferenceApis: [openai-completions]

  application:
    contractId: openclaw.model-compat
    contractVersion: 1
    input:
      toolSearch: false
      chatTemplateKwargs: { force_nonempty_content: true }
      omittedRequestFields: [thinking]
      rejectedExecPlaceholder: "[content]"

  objective:
    observedInvalidState: >-
      the model does not reach tools behind Tool Search, can answer with empty content, and can send a literal
      placeholder as a shell command; the hosted endpoint refuses a top-level thinking field
    acceptanceCriteriaRef: acceptance/openclaw-nemotron-3-ultra-v1.yaml
    removalCondition: OpenClaw passes the accepted trajectory on this model without the profile
