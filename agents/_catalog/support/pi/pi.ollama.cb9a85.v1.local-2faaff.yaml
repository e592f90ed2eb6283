apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.ollama.cb9a85.v1.local-2faaff
spec:
  packageId: pi
  profile:
    id: pi.ollama.cb9a85.v1
    digest: sha256:730fa974f93dd30c2add069c63ae6906628f1042af0de4e9172ed1587ab40af9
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
            id: qwen3.5
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: ollama
            version: 0.24.0
            configuration: qwen3.5/qwen3.5
      receipt:
        id: pi.ollama.cb9a85.v1.local-0e636446
        digest: sha256:2c0a113909b978b98bd53b76d7e2c3ad251571d431ff882c317956baf33408b8
