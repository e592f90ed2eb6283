apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.litellm.520c4b.v1.local-83c710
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
        id: deepseek-harness.litellm.520c4b.v1.local-5668f02e
        digest: sha256:828ce585e3f9f19781c68bac3f37763bf1e3adae699df5374a03c54df171f596
