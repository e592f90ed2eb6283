apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: pi-example-responses-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    script:
      api: openai-responses
      rules:
        - { must: lack, field: max_output_tokens }
