apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.example-messages.v1.replay
spec:
  packageId: pi
  profile:
    digest: sha256:ea6a899bf106941b8b2f294a6db0e2fe8323e4a1da0562ff9dcb6469ac228cbc
    id: pi.example-messages.v1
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
          api: anthropic-messages
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
          model:
            id: example/messages
          operatorProviderId: compatible-endpoint
          serving:
            catalogDigest: sha256:9108a037744ee1b22a4f4e2c72bf5d7e59fe414944de2162d564887b01a44a96
            presetId: modelfit-replay
      receipt:
        id: pi.example-messages.v1.replay-e35b3c95
        digest: sha256:7300b915d6f124b3d9555094cd61b5942e8d90cef3754db2a642c62633ce8cf2
