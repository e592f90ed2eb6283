apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.litellm.520c4b.v1.local-5c811d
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
        id: deepseek-harness.litellm.520c4b.v1.local-58f1128e
        digest: sha256:7b37f42ebf5e8ca595322ce33c3d864639a6023ffb6f72c609175f3818fa4028
