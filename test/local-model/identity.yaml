agentRuntime: { packageId: pi, runtimeVersion: "1.12.0" }
inference:
  operatorProviderId: llama-cpp-local
  inSandbox: { providerKey: inference }
  model: { id: HuggingFaceTB/SmolLM2-135M-Instruct }
  api: openai-completions
  endpoint: { url: "http://127.0.0.1:18081/v1" }
