apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.litellm.d40cea.v1.local-cfe37e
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
        id: pi.litellm.d40cea.v1.local-0cbdd6a5
        digest: sha256:ebfade7aface793848e3dab898427ea608c8fef2196ba1eab3eedafa221529a9
