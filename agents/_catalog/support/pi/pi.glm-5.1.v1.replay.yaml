apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.glm-5.1.v1.replay
spec:
  packageId: pi
  profile:
    digest: sha256:fc5b7914394c03194ce47bb141f60d4c52f66521067292502c1b8841c891bcb4
    id: pi.glm-5.1.v1
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  limitations:
    - kind: other
      description: a scripted endpoint earned the receipt, so it shows wire behaviour and nothing of the model
  contexts:
    - identity:
        agentRuntime:
          packageId: pi
          runtimeVersion: 1.12.0
        inference:
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
          model:
            id: z-ai/glm-5.1
          operatorProviderId: nvidia-prod
          serving:
            catalogDigest: sha256:de59af781852909fdcdae40d34355621ee49dd038348e6f2132921f217e5e44a
            presetId: modelfit-replay
      receipt:
        id: pi.glm-5.1.v1.replay-5575c436
        digest: sha256:ae1bff3c2ef240709297139ab0ea367399af7b958d738e4a3cb26646cbf033b9
