apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: hermes.no-profile.moonshotai-kimi-k2-6.replay
spec:
  packageId: hermes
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
          packageId: hermes
          runtimeVersion: 0.19.0
        inference:
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
          model:
            id: moonshotai/kimi-k2.6
          operatorProviderId: hermes-provider
          serving:
            catalogDigest: sha256:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a
            presetId: modelfit-replay
      receipt:
        id: hermes-no-profile-v1.replay-dfc13c77
        digest: sha256:ba7b4b9bc681218291fb45353151754249495aea0bda49288cdf47dbd66f2438
