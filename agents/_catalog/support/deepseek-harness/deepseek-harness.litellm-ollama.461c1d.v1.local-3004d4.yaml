apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.litellm-ollama.461c1d.v1.local-3004d4
spec:
  packageId: deepseek-harness
  profile:
    id: deepseek-harness.litellm-ollama.461c1d.v1
    digest: sha256:fef29bad95a1ef3bbcd6da1256ccb28696a463b82e4a2f534c78cf7e49224a28
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - output-limit
    - context-window
    - deepseek-output-limit
    - deepseek-model-output-limit
    - reasoning-effort
  limitations:
    - kind: scripted-replies
      description: "the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario"
  contexts:
    - identity:
        agentRuntime:
          packageId: deepseek-harness
          runtimeVersion: 0.1.0-rc.8
        inference:
          operatorProviderId: modelfit-server
          inSandbox:
            providerKey: inference
          model:
            id: qwen3-coder
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: ollama
            version: 0.24.0
            configuration: qwen3-coder/qwen3-coder
      receipt:
        id: deepseek-harness.litellm-ollama.461c1d.v1.local-105d5fe3
        digest: sha256:84b21efe476c6a944107adfbd6801afdba6f7baaea9fe50d81d9feaf5da5cc09
