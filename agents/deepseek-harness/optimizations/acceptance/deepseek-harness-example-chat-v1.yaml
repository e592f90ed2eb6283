apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: deepseek-harness-example-chat-v1

spec:
  scenarios:
    - baseline-chat
    - tool-calls
    - final-answer
    - multi-turn
    - failure-retry
    - denied-tool
    - credential-non-disclosure
    - subagent

  replay:
    providerKey: inference
    script:
      rules:
        - must: lack
          field: store
          message: "store: extra inputs are not permitted"
        - must: lack
          field: max_completion_tokens
          message: "max_completion_tokens: extra inputs are not permitted"
