apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: openclaw-nemotron-3-super-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    script:
      rules:
        - { must: lack, field: thinking }
        - must: have
          field: chat_template_kwargs.force_nonempty_content
          equals: true
          otherwise: empty-reply
        - each: tool
          must: lack
          field: function.name
          equals: tool_search
          otherwise: empty-reply
