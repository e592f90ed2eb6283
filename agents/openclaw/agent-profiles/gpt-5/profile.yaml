apiVersion: agentprofiles.io/v1
kind: AgentProfile

metadata:
  namespace: openclaw
  name: gpt-5

extends: openclaw/base

spec:
  common:
    systemPrompt:
      file: { path: prompt.md }
  settings:
    responseStyle:
      allowedValues: [friendly, "off"]
      default: friendly
