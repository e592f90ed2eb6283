apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: opencode.llama-server.ff2cf1.v1.local-33aec3
spec:
  packageId: opencode
  profile:
    id: opencode.llama-server.ff2cf1.v1
    digest: sha256:fba5c41da10eab7b23509a1b25b23aa6483ac83e576108678284e762a96d428d
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - output-limit
    - context-window
  limitations:
    - kind: scripted-replies
      description: "the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario"
  contexts:
    - identity:
        agentRuntime:
          packageId: opencode
          runtimeVersion: 1.19.6
        inference:
          operatorProviderId: modelfit-server
          inSandbox:
            providerKey: local
          model:
            id: mistral-medium-3.5
            capabilities:
              reasoning: true
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          server:
            id: llama-server
            version: 3c585b3
            configuration: b275e3472c5b
      receipt:
        id: opencode.llama-server.ff2cf1.v1.local-8a595e1a
        digest: sha256:e4bb8403991f2deca2db5a627b2dfdae1dcd67e5aee771ec136435fd2d986078
