apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: openclaw-gemini-3-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  replay:
    script:
      toolCallFields:
        extra_content: { google: { thought_signature: c2lnbmVk } }
      rules:
        - each: toolCall
          must: have
          field: extra_content.google.thought_signature
          equals: c2lnbmVk
          message: a function call is missing its thought signature
