apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.example-responses.v1.replay
spec:
  packageId: pi
  profile:
    digest: sha256:254ac49a1f32cb16e89abba8ff1e6666f139a72532bb4bcebcb32adc276482ee
    id: pi.example-responses.v1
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
          api: openai-responses
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
          model:
            id: example/responses
          operatorProviderId: compatible-endpoint
          serving:
            catalogDigest: sha256:ff1d9ff6950a84c647a9b4c6c6432c98486ac5d7dd3c483f398b5a612cd019e1
            presetId: modelfit-replay
      receipt:
        id: pi.example-responses.v1.replay-64c0f12d
        digest: sha256:db7cd31edc256b0c1a8ba208f3f6fac0723cc46c0587e2f1db975c91c6362434
