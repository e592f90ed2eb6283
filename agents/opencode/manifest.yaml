apiVersion: modelfit/v1
kind: AgentRuntimePackage

metadata:
  id: opencode
  displayName: opencode
  release: "1.0.0"

spec:
  packageContract: 1

  runtime:
    registry: npm
    name: opencode-ai
    versions: ["1.19.6"]
    executable: opencode

  # The locate helper adds the other config files that opencode merges with this one.
  files:
    config: { path: .config/opencode/opencode.json, format: json }

  inputs:
    auth: { path: .local/share/opencode/auth.json, format: json, dialect: strict-json }
    state: { path: .local/state/opencode/model.json, format: json, dialect: strict-json }

  environment:
    location:
      - HOME
      - XDG_CONFIG_HOME
      - XDG_DATA_HOME
      - XDG_STATE_HOME
      - OPENCODE_CONFIG
      - OPENCODE_CONFIG_DIR
      - OPENCODE_DISABLE_PROJECT_CONFIG
    visible: [OPENCODE_CONFIG_CONTENT, OPENCODE_PURE, "*_BASE_URL"]
    references: ["{env:*}", "{file:*}"]
    referencedBy:
      config:
        - model
        - small_model
        - agent.*.model
        - mode.*.model
        - provider.*.api
        - provider.*.options.baseURL
        - provider.*.models.*.provider.api

  helpers:
    locate: helper/locate.ts
    credentials: helper/credentials.ts

  protected:
    config:
      - model
      - small_model
      - agent
      - mode
      - permission
      - tools
      - mcp
      - enabled_providers
      - disabled_providers
      - provider.*.api
      - provider.*.npm
      - provider.*.env
      - provider.*.options.baseURL
      - provider.*.options.apiKey
      - provider.*.options.authToken
      - provider.*.options.headers
      - provider.*.models.*.id
      - provider.*.models.*.provider
      - provider.*.models.*.headers

  userOwned:
    config: ["**"]

  route:
    helper: helper/route.ts
    roles: [default, agent, auxiliary, available]
    owns:
      config:
        - model
        - small_model
        - agent.*.model
        - mode.*.model
        - provider.*.npm
        - provider.*.options.baseURL
        - provider.*.options.apiKey
        - provider.*.options.includeUsage
        - provider.*.options.setCacheKey
        - provider.*.models
    endpoint:
      config: [provider.*.options.baseURL, provider.*.api, provider.*.models.*.provider.api]
    credentials:
      config:
        - provider.*.options.apiKey
        - provider.*.options.authToken
        - provider.*.options.headers
        - provider.*.models.*.headers
      auth: ["**"]

  contracts:
    - id: opencode.model-compat
      version: 1
      protocol: 1
      helper: helper/model-compat.ts
      inputSchema: optimizations/schemas/model-compat.v1.schema.json
      resultSchema: optimizations/schemas/model-compat.v1.result.schema.json
      postconditionSchema: optimizations/schemas/model-compat.v1.postcondition.schema.json
      idempotence: stateless
      reconstruction: [rebuild, restore, clone]
      artifacts: [model-compat]
      owns:
        config:
          - provider.*.models.*.limit
          - provider.*.models.*.interleaved
          - provider.*.options.modelfit
          - plugin.*
      restart: required
      observers:
        - { kind: config-projection, file: config }
        - { kind: process }
      safeguards:
        - { id: output-limit, file: config, key: provider.*.models.*.limit.output, order: ascending }
        - { id: context-window, file: config, key: provider.*.models.*.limit.context, order: ascending }

  qualification:
    driver: qualification/driver.ts
    remedies: qualification/remedies.ts
