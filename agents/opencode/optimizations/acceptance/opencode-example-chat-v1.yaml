apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: opencode-example-chat-v1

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
          field: stream_options
          message: "stream_options: extra inputs are not permitted"
