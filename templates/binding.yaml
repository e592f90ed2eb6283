apiVersion: modelfit/v1
kind: AgentProfileBindings

spec:
  bindings: []
