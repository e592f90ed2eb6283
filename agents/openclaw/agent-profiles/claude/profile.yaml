apiVersion: agentprofiles.io/v1
kind: AgentProfile

metadata:
  namespace: openclaw
  name: claude

extends: openclaw/base

spec:
  common: {}
