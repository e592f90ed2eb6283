# The fallback. It must change nothing.
apiVersion: agentprofiles.io/v1
kind: AgentProfile

metadata:
  namespace: openclaw
  name: base

spec:
  common: {}
