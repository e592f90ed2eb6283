# Pi with GLM 5.1 on the replay endpoint: one of the contexts that `modelfit list` shows.
agentRuntime: { packageId: pi, runtimeVersion: "1.12.0" }
inference:
  operatorProviderId: nvidia-prod
  inSandbox: { providerKey: inference }
  model: { id: z-ai/glm-5.1 }
  api: openai-completions
  endpoint: { url: "http://127.0.0.1/v1" }
  serving:
    presetId: modelfit-replay
    catalogDigest: sha256:de59af781852909fdcdae40d34355621ee49dd038348e6f2132921f217e5e44a
