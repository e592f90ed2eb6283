# yaml-language-server: $schema=../../../../.modelfit/schemas/acceptance-criteria.schema.json
apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: opencode.llama-server.ff2cf1.v1.acceptance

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
