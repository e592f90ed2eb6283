apiVersion: modelfit/v1
kind: AgentRuntimePackage

metadata:
  id: example-agent
  displayName: example-agent
  release: "0.1.0"

spec:
  packageContract: 1

  # TODO: name the agent's real package. `install-agents` and `qualify` install and run exactly this.
  runtime:
    registry: npm
    name: TODO
    versions: ["0.0.0"]
    executable: example-agent

  # The agent's own files, relative to its home directory. Helpers read and edit them by these names.
  files:
    config: { path: .example-agent/config.json, format: json }

  # Provider, credential and policy keys, which no profile may edit.
  protected:
    config: [provider, permissions]

  # The keys that a restore or clone copies from the backup.
  userOwned:
    config: ["**"]

  route:
    helper: helper/route.ts
    owns:
      config: [provider.baseUrl, provider.api, provider.model, provider.apiKeyEnv, provider.apiKey]
    endpoint:
      config: [provider.baseUrl]
    credentials:
      config: [provider.apiKeyEnv, provider.apiKey]

  # One contract for each kind of change that a profile may ask for.
  contracts:
    - id: example-agent.request-options
      version: 1
      protocol: 1
      helper: helper/request-options.ts
      inputSchema: optimizations/schemas/request-options.v1.schema.json
      resultSchema: optimizations/schemas/request-options.v1.result.schema.json
      postconditionSchema: optimizations/schemas/request-options.v1.postcondition.schema.json
      idempotence: stateless
      reconstruction: [rebuild, restore, clone]
      owns:
        config: [requestOptions]
      restart: required
      observers:
        - { kind: config-projection, file: config }
        - { kind: process }

  qualification:
    driver: qualification/driver.ts
