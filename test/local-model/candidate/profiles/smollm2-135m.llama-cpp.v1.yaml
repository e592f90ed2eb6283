# Not in the catalog: it has not passed `make qualify-local`.
apiVersion: nemoclaw.nvidia.com/agent-runtime-optimization/v1
kind: AgentRuntimeOptimizationProfile

metadata:
  id: pi.smollm2-135m.llama-cpp.v1
  displayName: SmolLM2 135M Instruct on llama.cpp for Pi
  publisher: modelfit
  license: Apache-2.0

spec:
  agentRuntime:
    packageId: pi
    packageContract: 1
    runtimeVersions: ["1.12.0"]

  selection:
    modelIds: [HuggingFaceTB/SmolLM2-135M-Instruct]
    operatorProviderIds: [llama-cpp-local]
    inferenceApis: [openai-completions]

  application:
    contractId: pi.model-compat
    contractVersion: 1
    input:
      # The flags that Pi's own llama.cpp provider sets, and that a custom provider lacks.
      compat:
        supportsStore: false
        supportsStrictMode: false
        supportsReasoningEffort: false
        maxTokensField: max_tokens

  objective:
    observedInvalidState: the model answers in prose where it should call a tool
    acceptanceCriteriaRef: acceptance/pi-smollm2-135m-llama-cpp-v1.yaml
    removalCondition: the model passes on llama.cpp without this profile
