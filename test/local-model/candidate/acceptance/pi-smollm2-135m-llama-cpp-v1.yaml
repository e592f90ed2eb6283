apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: pi-smollm2-135m-llama-cpp-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]
