apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: opencode.ollama.748774.v1.local-ec0e78
spec:
  packageId: opencode
  profile:
    id: opencode.ollama.748774.v1
    digest: sha256:4566147c8a1894c1e34e3c3f33a205277b673840e3f72661c7a6b2270f849c68
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - output-limit
    - context-window
  limitations:
    - kind: scripted-replies
      description: "the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario"
  contexts:
    - identity:
        agentRuntime:
          packageId: opencode
          runtimeVersion: 1.19.6
        inference:
          operatorProviderId: modelfit-server
          inSandbox:
            providerKey: local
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
        id: opencode.ollama.748774.v1.local-b842a8a4
        digest: sha256:949c81ad62c09b95a404e315176fac3cd36e387287eb324b5e82f608996efeb4
