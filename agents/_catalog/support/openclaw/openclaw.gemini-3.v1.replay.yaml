apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: openclaw.gemini-3.v1.replay
spec:
  packageId: openclaw
  profile:
    digest: sha256:7db1a402593c0e248e643c2323aaa7ac86a1aa02aff51d02e2481bfe1b53bf1e
    id: openclaw.gemini-3.v1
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
            id: gemini-3.6-flash
          operatorProviderId: gemini-api
          serving:
            catalogDigest: sha256:fcc40cc01794a4e48a426f9e29d10c7ec058d968bd3fddbe0b3de0c9a006920d
            presetId: modelfit-replay
      receipt:
        id: openclaw.gemini-3.v1.replay-7373ea1d
        digest: sha256:81d7f1921c73482a827b13b4783c77b75d8d95050caa211332afb69b31980a7b
