apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.litellm.e4c15e.v1.local-05f7b5
spec:
  packageId: pi
  profile:
    id: pi.litellm.e4c15e.v1
    digest: sha256:f533e658aa75a1bae8ebb466f8378ff114b2020cfc1d94e0fd51755f1544ea0f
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
            id: kimi-k2-instruct
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: litellm
            version: 1.116.0
            configuration: fireworks_ai/be57e1b53d48
      receipt:
        id: pi.litellm.e4c15e.v1.local-3097651f
        digest: sha256:52b06d0fd050ae4e446366b6a391b2791f4c38fb10903628ff5053b10f1faafe
