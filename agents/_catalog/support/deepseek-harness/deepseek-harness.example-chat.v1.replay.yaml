apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: deepseek-harness.example-chat.v1.replay
spec:
  packageId: deepseek-harness
  profile:
    id: deepseek-harness.example-chat.v1
    digest: sha256:904d916b1168640b4abdab25d26fbc7ce4930ce060c94bb635d609909a361823
  productStatus: supported
  selectionMode: automatic
  eligibility: active
  limitations:
    - kind: other
      description: a scripted endpoint earned the receipt, so it shows wire behaviour and nothing of the model
  contexts:
    - identity:
        agentRuntime:
          packageId: deepseek-harness
          runtimeVersion: 0.1.0-rc.8
        inference:
          operatorProviderId: compatible-endpoint
          inSandbox:
            providerKey: inference
          model:
            id: example/chat
          api: openai-completions
          endpoint:
            url: http://127.0.0.1/v1
          serving:
            presetId: modelfit-replay
            catalogDigest: sha256:435ca700b5853adede88c75c414955e23cd5b26129f57ff11e2eee52ed396f2e
      receipt:
        id: deepseek-harness.example-chat.v1.replay-7cfa04d4
        digest: sha256:0de0e5466f4c920fd58d5dfa65edc5108c95b8ce37bc1cae460400d746bc1949
