apiVersion: modelfit/v1
kind: AgentRuntimePackage

metadata:
  id: pi
  displayName: Pi
  release: "1.0.0"

spec:
  packageContract: 1

  runtime:
    registry: npm
    name: "@earendil-works/pi-coding-agent"
    versions: ["1.12.0"]
    executable: pi

  files:
    models: { path: .pi/agent/models.json, format: json, dialect: line-comment-json }
    settings: { path: .pi/agent/settings.json, format: json, dialect: strict-json }
    prompt: { path: .pi/agent/APPEND_SYSTEM.md, format: text }

  inputs:
    auth: { path: .pi/agent/auth.json, format: json, dialect: strict-json }
    catalogs: { path: .pi/agent/models-store.json, format: json, dialect: strict-json }
    sessions: { path: .pi/agent/sessions, format: presence }

  environment:
    location: [PI_CODING_AGENT_DIR, PI_CODING_AGENT_SESSION_DIR]

  helpers:
    locate: helper/locate.ts
    credentials: helper/credentials.ts

  protected:
    # Pi expands "$NAME" and runs "!command" in apiKey and in header values.
    models:
      - providers.*.baseUrl
      - providers.*.api
      - providers.*.apiKey
      - providers.*.oauth
      - providers.*.authHeader
      - providers.*.headers
      - providers.*.models.*.id
      - providers.*.models.*.baseUrl
      - providers.*.models.*.api
      - providers.*.models.*.headers
      - providers.*.modelOverrides.*.headers
    settings:
      - defaultProvider
      - defaultModel
      - enabledModels
      - defaultProjectTrust
      - httpProxy
      - packages
      - shellPath
      - shellCommandPrefix

  userOwned:
    models: ["**"]
    settings: ["**"]
    prompt: ["**"]

  route:
    helper: helper/route.ts
    roles: [default, available]
    owns:
      models:
        - providers.*.baseUrl
        - providers.*.api
        - providers.*.apiKey
        - providers.*.models
        - providers.*.modelOverrides.*.reasoning
        - providers.*.modelOverrides.*.input
        - providers.*.modelOverrides.*.contextWindow
        - providers.*.modelOverrides.*.maxTokens
        - providers.*.modelOverrides.*.thinkingLevelMap
        - providers.*.modelOverrides.*.samplingParams
        - providers.*.modelOverrides.*.samplingParamsByThinkingLevel
        - providers.*.modelOverrides.*.compat
      settings: [defaultProvider, defaultModel, enabledModels, modelThinkingLevels, thinkingBudgets]
    endpoint:
      models: [providers.*.baseUrl, providers.*.models.*.baseUrl]
    credentials:
      models:
        - providers.*.apiKey
        - providers.*.headers
        - providers.*.models.*.headers
        - providers.*.modelOverrides.*.headers
        - providers.*.imageModelOverrides.*.headers
        - providers.*.classifierModelOverrides.*.headers
      auth: ["**"]

  contracts:
    - id: pi.model-compat
      version: 1
      protocol: 1
      helper: helper/model-compat.ts
      inputSchema: optimizations/schemas/model-compat.v1.schema.json
      resultSchema: optimizations/schemas/model-compat.v1.result.schema.json
      postconditionSchema: optimizations/schemas/model-compat.v1.postcondition.schema.json
      idempotence: stateless
      reconstruction: [rebuild, restore, clone]
      artifacts: [request-transforms]
      owns:
        # A setting is written to modelOverrides, or to the entry under models if the user has it there.
        models:
          - providers.*.modelOverrides.*.compat
          - providers.*.modelOverrides.*.reasoning
          - providers.*.modelOverrides.*.maxTokens
          - providers.*.modelOverrides.*.contextWindow
          - providers.*.modelOverrides.*.thinkingLevelMap
          - providers.*.modelOverrides.*.samplingParams
          - providers.*.models.*.compat
          - providers.*.models.*.reasoning
          - providers.*.models.*.maxTokens
          - providers.*.models.*.contextWindow
          - providers.*.models.*.thinkingLevelMap
          - providers.*.models.*.samplingParams
        settings: [extensions.*]
      restart: required
      observers:
        - { kind: config-projection, file: models }
        - { kind: config-projection, file: settings }
        - { kind: process }
      safeguards:
        - { id: output-limit, file: models, key: providers.*.*.*.maxTokens, order: ascending }
        - { id: context-window, file: models, key: providers.*.*.*.contextWindow, order: ascending }
        - { id: reasoning, file: models, key: providers.*.*.*.reasoning, values: [false] }
        - { id: reasoning-effort, file: models, key: providers.*.*.*.compat.supportsReasoningEffort, values: [false] }
        - { id: developer-role, file: models, key: providers.*.*.*.compat.supportsDeveloperRole, values: [false] }
        - { id: store, file: models, key: providers.*.*.*.compat.supportsStore, values: [false] }
        - { id: temperature, file: models, key: providers.*.*.*.samplingParams.temperature, values: [1] }

  agentProfiles:
    helper: helper/agent-profile.ts
    owns:
      settings: [defaultThinkingLevel]
      prompt: ["**"]

  qualification:
    driver: qualification/driver.ts
    remedies: qualification/remedies.ts
