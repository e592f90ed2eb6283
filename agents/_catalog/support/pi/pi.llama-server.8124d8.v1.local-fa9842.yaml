apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.llama-server.8124d8.v1.local-fa9842
spec:
  packageId: pi
  profile:
    id: pi.llama-server.8124d8.v1
    digest: sha256:671fc344b9457b59d727fe5cf06091439cf7e314a7bb7526208ed99d1ac05ec7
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
            id: mistral-7b
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: llama-server
            version: 3c585b3
            configuration: 1b42b1ebfe9e
      receipt:
        id: pi.llama-server.8124d8.v1.local-a67f243f
        digest: sha256:bbbc41794f221f62893b5f3628f5b61f58e4a37c5a500b69e574a2a372b47b2a
