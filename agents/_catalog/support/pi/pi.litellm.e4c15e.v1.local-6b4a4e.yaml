apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.litellm.e4c15e.v1.local-6b4a4e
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
            id: deepseek-v3.1
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: litellm
            version: 1.116.0
            configuration: sambanova/3b92655a202f
      receipt:
        id: pi.litellm.e4c15e.v1.local-5fdae4dd
        digest: sha256:7f2ef1d42aec6cb3fd987dcc316e132fc413e126437fb25c63c40f580faabb63
