apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: openclaw.example-responses.v1.replay
spec:
  packageId: openclaw
  profile:
    digest: sha256:4232998dc220c2dfa9ea67e2df4d3f72fbbf29e448575bd4e0cad133428d9ca0
    id: openclaw.example-responses.v1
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
          api: openai-responses
          endpoint:
            url: http://127.0.0.1/v1
          inSandbox:
            providerKey: inference
          model:
            id: example/responses
          operatorProviderId: compatible-endpoint
          serving:
            catalogDigest: sha256:eaaa96e8799fc7d8e1aa8ff093ac9cc33aa2eb2af817aa05ec0415fef773f965
            presetId: modelfit-replay
      receipt:
        id: openclaw.example-responses.v1.replay-04140f35
        digest: sha256:6b2a1bae4af03cd4e4bedacf858b1ee3cbb78820d82fd80659c84fb0f68b491a
