apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.litellm.520c4b.v1.local-0a978d
spec:
  packageId: deepseek-harness
  profile:
    id: deepseek-harness.litellm.520c4b.v1
    digest: sha256:2e39c6af5fef33885734200bc39cf2badf71aae6c790d982cd3f57f49484fc1f
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - output-limit
    - context-window
    - deepseek-output-limit
    - deepseek-model-output-limit
    - reasoning-effort
  limitations:
    - kind: scripted-replies
      description: "the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario"
  contexts:
    - identity:
        agentRuntime:
          packageId: deepseek-harness
          runtimeVersion: 0.1.0-rc.8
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
            id: litellm
            version: 1.116.0
            configuration: deepinfra/028e14d397eb
      receipt:
        id: deepseek-harness.litellm.520c4b.v1.local-c51e6009
        digest: sha256:d6249d7085a82b18ac2b24d8cd8d91b3f415b77b5e37f2aacf2aac8114e36f92
