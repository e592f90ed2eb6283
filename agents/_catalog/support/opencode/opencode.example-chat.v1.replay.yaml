apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: opencode.example-chat.v1.replay
spec:
  packageId: opencode
  profile:
    id: opencode.example-chat.v1
    digest: sha256:a874b623c069116318d364e2e3906671fd5f49299db4921e361e5117134302b9
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  limitations:
    - kind: other
      description: a scripted endpoint earned the receipt, so it shows wire behaviour and nothing of the model
  contexts:
    - identity:
        agentRuntime:
          packageId: opencode
          runtimeVersion: 1.19.6
        inference:
          operatorProviderId: compatible-endpoint
          inSandbox:
            providerKey: inference
          model:
            id: example/chat
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          serving:
            presetId: modelfit-replay
            catalogDigest: sha256:ddf975032e48104d66f2e0db1178bb9a5ce7a59be8ebd49e8c31105f994577d9
      receipt:
        id: opencode.example-chat.v1.replay-c0d7d28c
        digest: sha256:9bfc43964d7069ff219567c8c8beeb686606a5a0f4aae39924a11bd3e4bab707
