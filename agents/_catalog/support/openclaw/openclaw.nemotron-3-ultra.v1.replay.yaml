apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: openclaw.nemotron-3-ultra.v1.replay
spec:
  packageId: openclaw
  profile:
    digest: sha256:3f1f0c0b8b91f563a44ccb2269e8f8d5456244dd4648a50f97016a3a4d8dbc7c
    id: openclaw.nemotron-3-ultra.v1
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
            id: nvidia/nemotron-3-ultra-550b-a55b
          operatorProviderId: nvidia-prod
          serving:
            catalogDigest: sha256:f8848e0cffd96e4303b92bf68d0997296d919b56c0b29ecd5e6cd5497d376b23
            presetId: modelfit-replay
      receipt:
        id: openclaw.nemotron-3-ultra.v1.replay-53fc6659
        digest: sha256:92b30af1ff7a2aae9659935a4507a21f0e21d3041d1559378e6200aae14b5ba5
