apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.litellm-ollama.461c1d.v1.local-e1b825
spec:
  packageId: deepseek-harness
  profile:
    id: deepseek-harness.litellm-ollama.461c1d.v1
    digest: sha256:fef29bad95a1ef3bbcd6da1256ccb28696a463b82e4a2f534c78cf7e49224a28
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
            id: kimi-k2
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: litellm
            version: 1.116.0
            configuration: together_ai/b28232120543
      receipt:
        id: deepseek-harness.litellm-ollama.461c1d.v1.local-76221fea
        digest: sha256:f9de0cbae59ccf7c9d56e0690966e3f80c4389aac9b986f1954a8f063698ec31
