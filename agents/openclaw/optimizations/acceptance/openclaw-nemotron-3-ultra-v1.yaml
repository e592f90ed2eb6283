apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: openclaw-nemotron-3-ultra-v1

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
      probes:
        - id: placeholder
          call: { shell: "[content]" }
          expect: { includes: is a placeholder, excludes: not found }
        - id: padded-placeholder
          call: { shell: " [ CONTENT ] " }
          expect: { includes: is a placeholder }
        - id: placeholder-as-argument
          call: { shell: "echo [content]" }
          expect: { includes: "[content]", excludes: is a placeholder }
