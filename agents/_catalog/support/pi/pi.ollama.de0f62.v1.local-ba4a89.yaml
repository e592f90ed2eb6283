apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.ollama.de0f62.v1.local-ba4a89
spec:
  packageId: pi
  profile:
    id: pi.ollama.de0f62.v1
    digest: sha256:9e203832c3657743b482bebfd34be0d1addd665999f4e762fb1c1c97496bd105
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - output-limit
    - context-window
    - reasoning
    - reasoning-effort
    - developer-role
    - store
    - temperature
  limitations:
    - kind: scripted-replies
      description: "the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario"
  contexts:
    - identity:
        agentRuntime:
          packageId: pi
          runtimeVersion: 1.12.0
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
        id: pi.ollama.de0f62.v1.local-6fda0d0a
        digest: sha256:762e4bd12a33adbf767c9dec4c606c1644e4db0930894c084d078cd8f4392a34
