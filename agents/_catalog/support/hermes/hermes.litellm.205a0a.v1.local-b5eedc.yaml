apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: hermes.litellm.205a0a.v1.local-b5eedc
spec:
  packageId: hermes
  profile:
    id: hermes.litellm.205a0a.v1
    digest: sha256:ff7f8481bcc57f2ab28571d17ba5994d2eb85c9c8f60684865365f6085da8878
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - context-window
  limitations:
    - kind: scripted-replies
      description: "the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario"
  contexts:
    - identity:
        agentRuntime:
          packageId: hermes
          runtimeVersion: 0.19.0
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
        id: hermes.litellm.205a0a.v1.local-169f906a
        digest: sha256:073d0c1a048c977ff72220e5587f2cf91fed45b9bccb70b05f4efd1d440b5e98
