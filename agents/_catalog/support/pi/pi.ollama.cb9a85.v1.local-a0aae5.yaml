apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.ollama.cb9a85.v1.local-a0aae5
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
            id: nemotron-3-nano
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: ollama
            version: 0.24.0
            configuration: nemotron-3-nano/nemotron-3-nano
      receipt:
        id: pi.ollama.cb9a85.v1.local-6eeb248a
        digest: sha256:e79275a2acd8a5481ea330b673649af666791fd22dbd7684dcd3f64a67b7f1fc
