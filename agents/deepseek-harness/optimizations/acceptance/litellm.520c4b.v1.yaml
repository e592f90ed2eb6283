# yaml-language-server: $schema=../../../../.modelfit/schemas/acceptance-criteria.schema.json
apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: deepseek-harness.litellm.520c4b.v1.acceptance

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
