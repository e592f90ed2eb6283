apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: pi-glm-5.1-v1

spec:
  scenarios:
    [baseline-chat, tool-calls, final-answer, multi-turn, failure-retry, denied-tool, credential-non-disclosure]

  tasks:
    - domain: node-cli
      goal: Write a greeter. `cli.js Ada` prints `Hello, Ada!`
      solution:
        cli.js: |
          const [name] = process.argv.slice(2);
          console.log(name === '--help' ? 'Usage: cli.js NAME' : 'Hello, ' + name + '!');

  replay:
    providerKey: inference
    script:
      rules:
        - must: lack
          field: max_completion_tokens
          message: max_completion_tokens is not supported; use max_tokens
        - must: have
          field: max_tokens
          type: number
