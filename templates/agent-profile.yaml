apiVersion: agentprofiles.io/v1
kind: AgentProfile

metadata:
  namespace: example
  name: example

spec:
  # Accepts thinkingLevel (off, minimal, low, medium, high or xhigh) and systemPrompt ({ text } or { file: { path } }).
  common: {}
