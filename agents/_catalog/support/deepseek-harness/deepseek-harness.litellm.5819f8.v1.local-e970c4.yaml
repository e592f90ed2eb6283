apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.litellm.5819f8.v1.local-e970c4
spec:
  packageId: deepseek-harness
  profile:
    id: deepseek-harness.litellm.5819f8.v1
    digest: sha256:91cbba4080b5576e5f983e05729fd21fa7f29e6d88ef66f1b98e6012fc449846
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
            id: devstral
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: litellm
            version: 1.116.0
            configuration: mistral/1b612b990a23
      receipt:
        id: deepseek-harness.litellm.5819f8.v1.local-5c490b9e
        digest: sha256:de6fafe071a55787c4865aaff493f028dfb4f666cc2a11f7da6bcfa902ac7e44
