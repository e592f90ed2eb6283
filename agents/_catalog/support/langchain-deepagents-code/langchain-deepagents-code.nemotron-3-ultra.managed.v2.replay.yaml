apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: langchain-deepagents-code.nemotron-3-ultra.managed.v2.replay
spec:
  packageId: langchain-deepagents-code
  profile:
    id: langchain-deepagents-code.nemotron-3-ultra.managed.v2
    digest: sha256:bf94be8b1677a1ef5208c26d0a5c8e9c9dbc0c24500043917d4a0659ee984306
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  limitations:
    - kind: other
      description: a scripted endpoint earned the receipt, so it shows wire behaviour and nothing of the model
  contexts:
    - identity:
        agentRuntime:
          packageId: langchain-deepagents-code
          runtimeVersion: 0.2.2
        inference:
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
            routeProfileId: inference-local
          model:
            id: nvidia/nemotron-3-ultra-550b-a55b
          operatorProviderId: nvidia-prod
          serving:
            catalogDigest: sha256:22481b954f9507a01ce0837f7124ea540b0528b077f9f3981c6d77acf7da4620
            presetId: modelfit-replay
      receipt:
        id: langchain-deepagents-code.nemotron-3-ultra.managed.v2.replay-2c41bc3f
        digest: sha256:1aa3ec4b4d549d96b6819468fca07d08629aa3893152d0dca837b56542aa0f50
    - identity:
        agentRuntime:
          packageId: langchain-deepagents-code
          runtimeVersion: 0.2.2
        inference:
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
            routeProfileId: inference-local
          model:
            id: nvidia/nvidia/nemotron-3-ultra
          operatorProviderId: nvidia-prod
          serving:
            catalogDigest: sha256:22481b954f9507a01ce0837f7124ea540b0528b077f9f3981c6d77acf7da4620
            presetId: modelfit-replay
      receipt:
        id: langchain-deepagents-code.nemotron-3-ultra.managed.v2.replay-2c41bc3f
        digest: sha256:1aa3ec4b4d549d96b6819468fca07d08629aa3893152d0dca837b56542aa0f50
