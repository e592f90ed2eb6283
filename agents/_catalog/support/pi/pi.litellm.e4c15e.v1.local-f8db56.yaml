apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.litellm.e4c15e.v1.local-f8db56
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
            id: kimi-k2.6
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: litellm
            version: 1.116.0
            configuration: nvidia_nim/7927be3cf7fb
      receipt:
        id: pi.litellm.e4c15e.v1.local-47823cfe
        digest: sha256:ee9a8d3c1125a11d416add140e0aad19a7ceca6da3cacbc6805804ec08c6953d
