# No profile names this file: it qualifies Hermes as it is, on a provider with no quirk.
apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: hermes-no-profile-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    modelIds: [moonshotai/kimi-k2.6]
    operatorProviderId: hermes-provider
    providerKey: inference
    script: {}
