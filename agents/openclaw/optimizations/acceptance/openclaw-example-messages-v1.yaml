apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: openclaw-example-messages-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    script:
      api: anthropic-messages
      rules:
        - { must: lack, field: "**.cache_control" }
        - { must: satisfy, field: max_tokens, maximum: 4096 }
