apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: dcode-nemotron-ultra-managed-v1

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

  replay:
    modelIds: [nvidia/nemotron-3-ultra-550b-a55b, nvidia/nvidia/nemotron-3-ultra]
    script:
      rules:
        - must: have
          field: chat_template_kwargs.force_nonempty_content
          equals: true
          otherwise: empty-reply
      probes:
        - id: placeholder
          call: { shell: "[content]" }
          inSubagent: true
          expect: { includes: is a placeholder, excludes: not found }
        - id: padded-placeholder
          call: { shell: " [ CONTENT ] " }
          inSubagent: true
          expect: { includes: is a placeholder }
        - id: placeholder-as-argument
          call: { shell: "echo [content]" }
          expect: { includes: "[content]", excludes: is a placeholder }
