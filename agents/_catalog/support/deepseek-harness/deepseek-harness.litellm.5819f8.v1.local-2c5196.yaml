apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.litellm.5819f8.v1.local-2c5196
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
            id: gpt-oss-120b
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: litellm
            version: 1.116.0
            configuration: cerebras/4916b15c3734
      receipt:
        id: deepseek-harness.litellm.5819f8.v1.local-f444770e
        digest: sha256:8d712e5a5094a825ea9584309d4e18997cbc1f3ecc2edd0787d2db2b56a09339
