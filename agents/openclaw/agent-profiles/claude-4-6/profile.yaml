apiVersion: agentprofiles.io/v1
kind: AgentProfile

metadata:
  namespace: openclaw
  name: claude-4-6

extends: openclaw/claude

spec:
  common: {}
  openclaw.ai:
    thinkingLevel: adaptive
