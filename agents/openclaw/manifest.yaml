apiVersion: modelfit/v1
kind: AgentRuntimePackage

metadata:
  id: openclaw
  displayName: OpenClaw
  release: "1.0.0"

spec:
  packageContract: 1

  runtime:
    registry: npm
    name: openclaw
    versions: ["2026.9.6"]
    executable: openclaw

  files:
    config: { path: .openclaw/openclaw.json, format: json5 }

  inputs:
    dotenv: { path: .openclaw/.env, format: dotenv }
    gateway-dotenv: { path: .config/openclaw/gateway.env, format: dotenv }
    config-dotenv: { path: .openclaw/.env, format: dotenv }
    state: { path: .openclaw, format: presence }
    legacy-state: { path: .clawdbot, format: presence }
    sessions: { path: .openclaw/agents, format: presence }

  environment:
    location: [OPENCLAW_HOME, OPENCLAW_STATE_DIR, OPENCLAW_CONFIG_PATH]
    visible: [OPENCLAW_HOME, OPENCLAW_STATE_DIR, OPENCLAW_CONFIG_PATH, OPENCLAW_PROFILE, OPENAI_BASE_URL]
    referencedBy:
      config:
        - models.providers.*.baseUrl
        - models.providers.*.api
        - models.providers.*.models.*.id
        - models.providers.*.models.*.baseUrl
        - agents.defaults.model
        - agents.entries.*.model
        - agents.list.*.model
    definedIn:
      config: [env.vars]

  protected:
    config:
      - models.providers.*.baseUrl
      - models.providers.*.api
      - models.providers.*.apiKey
      - models.providers.*.auth
      - models.providers.*.headers
      - models.providers.*.request
      - models.providers.*.localService
      - models.providers.*.models.*.id
      - models.providers.*.models.*.baseUrl
      - models.providers.*.models.*.api
      - models.providers.*.models.*.headers
      - agents.defaults.model
      - agents.defaults.modelPolicy
      - agents.defaults.sandbox
      - agents.entries.*.model
      - agents.entries.*.modelPolicy
      - agents.entries.*.sandbox
      - agents.entries.*.tools
      - agents.list.*.model
      - agents.list.*.modelPolicy
      - agents.list.*.sandbox
      - agents.list.*.tools
      - approvals
      - auth
      - channels
      - env
      - gateway
      - plugins.allow
      - plugins.deny
      - plugins.enabled
      - secrets
      - security
      - tools.allow
      - tools.alsoAllow
      - tools.byProvider
      - tools.deny
      - tools.elevated
      - tools.exec
      - tools.fs
      - tools.profile
      - tools.sandbox

  userOwned:
    config: ["**"]

  route:
    helper: helper/route.ts
    roles: [default, fallback, agent, auxiliary, available]
    owns:
      config:
        - models.providers.*.baseUrl
        - models.providers.*.api
        - models.providers.*.apiKey
        - models.providers.*.auth
        - models.providers.*.headers
        - models.providers.*.request.auth
        - models.providers.*.request.headers
        - models.providers.*.request.tls
        - models.providers.*.models
        - agents.defaults.model
        - agents.entries.*.model
        - agents.list.*.model
        - agents.entries.*.default
        - agents.list.*.default
        - agents.defaults.subagents.model
        - agents.defaults.heartbeat.model
        - agents.defaults.utilityModel
        - agents.defaults.compaction.model
        - agents.defaults.compaction.memoryFlush.model
        - agents.defaults.imageModel
        - agents.defaults.pdfModel
        - agents.defaults.models.*.params
        - agents.defaults.experimental.localModelLean
        - tools.toolSearch
    endpoint:
      config:
        - models.providers.*.baseUrl
        - models.providers.*.models.*.baseUrl
    credentials:
      config:
        - models.providers.*.apiKey
        - models.providers.*.headers
        - models.providers.*.request.auth
        - models.providers.*.request.headers
        - models.providers.*.request.tls
        - models.providers.*.models.*.headers
        - env
        - gateway.auth
        - mcp.servers.*.headers
        - memory.search.remote.headers
        - agents.entries.*.memory.search.remote.headers

  contracts:
    - id: openclaw.model-compat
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
          - models.providers.*.models.*.compat
          - models.providers.*.models.*.name
          - models.providers.*.models.*.maxTokens
          - models.providers.*.models.*.contextWindow
          - models.providers.*.models.*.reasoning
          - tools.toolSearch
          - plugins.load.paths.*
          - plugins.entries.modelfit-model-compat
      restart: required
      observers:
        - { kind: config-projection, file: config }
        - { kind: process }
      safeguards:
        - { id: tool-search, file: config, key: tools.toolSearch, values: [false] }
        - { id: output-limit, file: config, key: models.providers.*.models.*.maxTokens, order: ascending }
        - { id: context-window, file: config, key: models.providers.*.models.*.contextWindow, order: ascending }
        - { id: reasoning, file: config, key: models.providers.*.models.*.reasoning, values: [false] }
        - {
            id: reasoning-effort,
            file: config,
            key: models.providers.*.models.*.compat.supportsReasoningEffort,
            values: [false],
          }
        - {
            id: developer-role,
            file: config,
            key: models.providers.*.models.*.compat.supportsDeveloperRole,
            values: [false],
          }
        - { id: store, file: config, key: models.providers.*.models.*.compat.supportsStore, values: [false] }
        - {
            id: streaming-usage,
            file: config,
            key: models.providers.*.models.*.compat.supportsUsageInStreaming,
            values: [false],
          }
        - { id: strict-mode, file: config, key: models.providers.*.models.*.compat.supportsStrictMode, values: [false] }

  agentProfiles:
    helper: helper/agent-profile.ts
    artifacts: [agent-profile]
    owns:
      config:
        - agents.defaults.experimental
        - agents.defaults.promptOverlays
        - agents.defaults.thinkingDefault
        - agents.entries.*.experimental
        - agents.entries.*.thinkingDefault
        - agents.list.*.experimental
        - agents.list.*.thinkingDefault
        - tools.toolSearch
        - plugins.load.paths.*
        - plugins.entries.modelfit-agent-profile
        - plugins.entries.openai.config.personality
    section:
      name: openclaw.ai
      schema: agent-profiles/section.schema.json
      fields:
        toolProfile: { merge: replace, needs: supportsToolUse }
        contextPosture: { merge: replace }
        thinkingLevel: { merge: replace, overrides: thinkingLevel }

  helpers:
    locate: helper/locate.ts
    credentials: helper/credentials.ts
    import-legacy: helper/import-legacy.ts
    migrate: helper/migrate.ts

  qualification:
    driver: qualification/driver.ts
    remedies: qualification/remedies.ts
