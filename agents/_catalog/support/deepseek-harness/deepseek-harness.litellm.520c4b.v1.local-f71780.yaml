apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.litellm.520c4b.v1.local-f71780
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
        id: deepseek-harness.litellm.520c4b.v1.local-55e95c7a
        digest: sha256:6f7e3bae5ea145cfdd15fe0197057d3ff93ae3b31a5dd8d0fac5caa24924cfe4
