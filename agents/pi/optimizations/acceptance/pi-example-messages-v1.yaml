apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: pi-example-messages-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    script:
      api: anthropic-messages
      rules:
        - { each: tool, must: lack, field: eager_input_streaming }
