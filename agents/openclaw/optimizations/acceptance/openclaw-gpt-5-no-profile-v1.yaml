# No profile names this file: OpenClaw sends GPT-5 the right token field unaided.
apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: openclaw-gpt-5-no-profile-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    modelIds: [gpt-5.4]
    operatorProviderId: openai-api
    script:
      rules:
        - must: lack
          field: max_tokens
          message: max_tokens is not supported; use max_completion_tokens
        - { must: have, field: max_completion_tokens, type: number }
