apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.litellm.d40cea.v1.local-74e9af
spec:
  packageId: pi
  profile:
    id: pi.litellm.d40cea.v1
    digest: sha256:d8317dd948ff7f8e8287a3d094b12604668fae67afc7373e216bb09fc86137ac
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
            id: qwen3-coder-30b
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: litellm
            version: 1.116.0
            configuration: lm_studio/b28232120543
      receipt:
        id: pi.litellm.d40cea.v1.local-16dd1ecf
        digest: sha256:18c956b60f1b6cb4448cd469b0f6d0153d3ba98e8db9f8ffe4a345958d16443f
