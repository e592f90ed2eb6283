apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: openclaw.no-profile.gpt-5-4.replay
spec:
  packageId: openclaw
  profile: null
  productStatus: supported
  selectionMode: automatic
  eligibility: active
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
            id: gpt-5.4
          operatorProviderId: openai-api
          serving:
            catalogDigest: sha256:407d52c158510d6c01136b9ae4e86408f3df98dd81bc79153f5f4cd7915e9840
            presetId: modelfit-replay
      receipt:
        id: openclaw-gpt-5-no-profile-v1.replay-5db1a864
        digest: sha256:fea35848d80b2ee00ac2f764a80293bb83e7c4e7c442b361a7c3c549bd8b6b88
