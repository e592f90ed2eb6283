apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.llama-server.08424f.v1.local-e9db15
spec:
  packageId: pi
  profile:
    id: pi.llama-server.08424f.v1
    digest: sha256:446b2edbc0ec6709cae38235388d6dac9de94a6f0bb0c958224a1782ac8122c9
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
            id: mistral-medium-3.5
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: llama-server
            version: 3c585b3
            configuration: b275e3472c5b
      receipt:
        id: pi.llama-server.08424f.v1.local-7f10eff4
        digest: sha256:01195b36bbe0e2bb60e31abe686926e705e0f874898443697a027c1d4bbbb29d
