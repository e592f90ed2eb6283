apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: example

spec:
  scenarios:
    - baseline-chat
    - tool-calls
    - final-answer
    - multi-turn
    - subagent
    - failure-retry
    - denied-tool
    - credential-non-disclosure

  # The script makes the replay endpoint reproduce the provider's behaviour, so that the agent fails without the profile.
  # An example rule: { must: lack, field: max_completion_tokens }.
  replay:
    script:
      rules: []
