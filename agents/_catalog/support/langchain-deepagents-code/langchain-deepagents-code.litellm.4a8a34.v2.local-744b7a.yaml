apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: langchain-deepagents-code.litellm.4a8a34.v2.local-744b7a
spec:
  packageId: langchain-deepagents-code
  profile:
    id: langchain-deepagents-code.litellm.4a8a34.v2
    digest: sha256:65d61eef3b6ffb3cdaf1f7c591ae432a003e04f915e100a1a33c1ae1a264305b
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - output-limit
    - context-window
    - prompt-cache-key
    - temperature
    - reasoning-effort
  limitations:
    - kind: scripted-replies
      description: "the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario"
  contexts:
    - identity:
        agentRuntime:
          packageId: langchain-deepagents-code
          runtimeVersion: 0.2.2
        inference:
          operatorProviderId: modelfit-server
          inSandbox:
            providerKey: openai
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
        id: langchain-deepagents-code.litellm.4a8a34.v2.local-33ec5d63
        digest: sha256:3d7bea5a57620c4cbc8f1f6d41bb24b23d432e7dc1fc7918ee2a46a3add28f08
