apiVersion: modelfit/v1
kind: SupportEntry
metadata:
  id: pi.deepseek-v4-pro.openrouter.v1.replay
spec:
  packageId: pi
  profile:
    digest: sha256:7e292a0adaf88ef4fae6a15c638f1e83919935097a07e00a3f2664d8f6236dec
    id: pi.deepseek-v4-pro.openrouter.v1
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
            id: deepseek/deepseek-v4-pro
          operatorProviderId: openrouter-api
          serving:
            catalogDigest: sha256:f700af20b996fac3a10f337d9622afe20fe35a4b79f10cf777e2b7cba097a1ba
            presetId: modelfit-replay
      receipt:
        id: pi.deepseek-v4-pro.openrouter.v1.replay-e8811f81
        digest: sha256:086c9c56eb388361996ba191db7519a213e8a8760b330666c861b1485ff103ec
