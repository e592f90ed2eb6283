apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: openclaw.example-messages.v1.replay
spec:
  packageId: openclaw
  profile:
    digest: sha256:ada7d9b45f72e68447a96c74f8cbc472a95725b26494efcc1f0b9a5781f842a6
    id: openclaw.example-messages.v1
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
          api: anthropic-messages
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
          model:
            id: example/messages
          operatorProviderId: compatible-endpoint
          serving:
            catalogDigest: sha256:59dcd0d72993ea8cfdb65e73c53227e543dfc0edd6f1b2789baad3c946f1951f
            presetId: modelfit-replay
      receipt:
        id: openclaw.example-messages.v1.replay-98e88c78
        digest: sha256:0f63fe7d27b24321cdbf97fc7403946f63af14a8a8ad628ca1463bb0d0579846
