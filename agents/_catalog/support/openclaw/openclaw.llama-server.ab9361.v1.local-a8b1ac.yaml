apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: openclaw.llama-server.ab9361.v1.local-a8b1ac
spec:
  packageId: openclaw
  profile:
    id: openclaw.llama-server.ab9361.v1
    digest: sha256:8425594f5080e081c5e29040bafd40b6b3ddfd861522695ac9f5340d702453dc
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - tool-search
    - output-limit
    - context-window
    - reasoning
    - reasoning-effort
    - developer-role
    - store
    - streaming-usage
    - strict-mode
  limitations:
    - kind: scripted-replies
      description: "the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario"
  contexts:
    - identity:
        agentRuntime:
          packageId: openclaw
          runtimeVersion: 2026.9.6
        inference:
          operatorProviderId: modelfit-server
          inSandbox:
            providerKey: inference
          model:
            id: mistral-nemo
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: llama-server
            version: 3c585b3
            configuration: 6e320a41c481
      receipt:
        id: openclaw.llama-server.ab9361.v1.local-1003f6cf
        digest: sha256:a096bc4e2fd6e8be011089a0ac3242cd020c1349299300bfb67f6752e7756cd6
