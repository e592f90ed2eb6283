apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: langchain-deepagents-code.nemotron-3-ultra.managed.v1.replay
spec:
  packageId: langchain-deepagents-code
  profile:
    digest: sha256:ad9a4c18a4bfe47e324398ac8acac2757ee71b280cf3fdb206028ccfac75c320
    id: langchain-deepagents-code.nemotron-3-ultra.managed.v1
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
          runtimeVersion: 0.1.55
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
        id: langchain-deepagents-code.nemotron-3-ultra.managed.v1.replay-ed43ae41
        digest: sha256:13becea724cc2dc17edf8fff4a9f61fa64822d67eee3b8e63a2d6e56c658a80c
    - identity:
        agentRuntime:
          packageId: langchain-deepagents-code
          runtimeVersion: 0.1.55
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
        id: langchain-deepagents-code.nemotron-3-ultra.managed.v1.replay-ed43ae41
        digest: sha256:13becea724cc2dc17edf8fff4a9f61fa64822d67eee3b8e63a2d6e56c658a80c
