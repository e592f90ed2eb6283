apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: openclaw-kimi-k2.6-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    script:
      toolCallFinishReason: stop
      messageFields: { content: "On it. " }
      rules:
        - { must: lack, field: max_completion_tokens }
        - { must: lack, field: store }
        - { must: have, field: chat_template_kwargs.thinking, equals: false }
        - { each: message, must: lack, field: content, type: array }
        - { each: message, where: { role: tool }, must: have, field: name }
        - each: tool
          must: lack
          field: function.name
          equals: tool_search
          otherwise: empty-reply
