apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: openclaw.nemotron-3-super.v1.replay
spec:
  packageId: openclaw
  profile:
    digest: sha256:903e7ec5c60df1714bcca2e9cbb8b8f838a4a7d461eb5effecd3329e8415ff03
    id: openclaw.nemotron-3-super.v1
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
            id: nvidia/nemotron-3-super-120b-a12b
          operatorProviderId: nvidia-prod
          serving:
            catalogDigest: sha256:d300b2d30059308d9c3bf55c53a9c53f28c9bbeb3fb7e50aceff700aee9504cc
            presetId: modelfit-replay
      receipt:
        id: openclaw.nemotron-3-super.v1.replay-e3254a91
        digest: sha256:42758c31d703027b23f43ee66110cae360c79c6e6ca4cb8e3faa9b85df1e032f
