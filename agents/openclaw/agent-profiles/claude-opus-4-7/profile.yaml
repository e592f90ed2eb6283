apiVersion: agentprofiles.io/v1
kind: AgentProfile

metadata:
  namespace: openclaw
  name: claude-opus-4-7

extends: openclaw/claude

spec:
  common:
    thinkingLevel: "off"
