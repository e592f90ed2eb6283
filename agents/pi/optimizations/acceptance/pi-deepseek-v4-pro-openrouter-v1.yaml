apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: pi-deepseek-v4-pro-openrouter-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    providerKey: inference
    script:
      rules:
        - each: message
          must: lack
          field: role
          equals: developer
          message: unknown role developer; expected system, user, assistant or tool
        - each: message
          where: { role: assistant }
          must: have
          field: reasoning_content
          message: reasoning_content must be passed back in thinking mode
