agentRuntime: { packageId: langchain-deepagents-code, runtimeVersion: "0.1.55" }
inference:
  operatorProviderId: nvidia-prod
  gateway: { providerId: nvidia-prod, modelId: nvidia/nemotron-3-ultra-550b-a55b }
  inSandbox: { providerKey: inference, routeProfileId: inference-local }
  model: { id: nvidia/nemotron-3-ultra-550b-a55b }
  api: openai-completions
  endpoint: { url: "https://integrate.api.nvidia.com/v1" }
