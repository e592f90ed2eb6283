apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: langchain-deepagents-code.litellm.4a8a34.v1.local-7fc742
spec:
  packageId: langchain-deepagents-code
  profile:
    id: langchain-deepagents-code.litellm.4a8a34.v1
    digest: sha256:bafe17c85aeb7e7064431e4203ba6664750818ecb40ce018a2646b40725c45e1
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
          runtimeVersion: 0.1.55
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
        id: langchain-deepagents-code.litellm.4a8a34.v1.local-0a36e6f4
        digest: sha256:b7493504f8416afe3f662d7fcf80348605ecfb37e56739331288f6181a1e302a
