apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.litellm.86c8ee.v1.local-dfb678
spec:
  packageId: pi
  profile:
    id: pi.litellm.86c8ee.v1
    digest: sha256:0a506fe95e8cdfec8a25380123c1fecc7e8f8c3a9f871ac5662f95c201adb785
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
            id: grok-code-fast
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: litellm
            version: 1.116.0
            configuration: xai/a866a459168b
      receipt:
        id: pi.litellm.86c8ee.v1.local-88f6e4b5
        digest: sha256:edcc71656223be84b381b062574b02a5c9325320a6486d504e0757e590aa368c
