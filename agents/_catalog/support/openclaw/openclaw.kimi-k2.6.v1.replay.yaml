apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: openclaw.kimi-k2.6.v1.replay
spec:
  packageId: openclaw
  profile:
    digest: sha256:667cf899a0e13292c4b9aa7b3f93365eca32f26d8d38abeacd299cc029b42407
    id: openclaw.kimi-k2.6.v1
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  safeguards:
    - tool-search
  limitations:
    - kind: other
      description: a scripted endpoint earned the receipt, so it shows wire behaviour and nothing of the model
  contexts:
    - identity:
        agentRuntime:
          packageId: openclaw
          runtimeVersion: 2026.9.6
        inference:
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
          model:
            id: moonshotai/kimi-k2.6
          operatorProviderId: nvidia-prod
          serving:
            catalogDigest: sha256:ef63a97e6745c09a96837cd90f70ac8728f69fd50c02153839e42dfd6cbcf0c2
            presetId: modelfit-replay
      receipt:
        id: openclaw.kimi-k2.6.v1.replay-2f7ce537
        digest: sha256:84075192db7cbc238f88a951a28112761c0bdba82c9a1e7f170325910e6658d4
