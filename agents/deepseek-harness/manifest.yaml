apiVersion: modelfit/v1
kind: AgentRuntimePackage

metadata:
  id: deepseek-harness
  displayName: DeepSeek Harness
  release: "1.0.0"

spec:
  packageContract: 1

  runtime:
    registry: npm
    name: "@deepseek-ai/dsh"
    versions: ["0.1.0-rc.8"]
    executable: dsh

  files:
    settings: { path: .dsh/settings.yaml, format: yaml }

  inputs:
    credentials: { path: .dsh/.credentials.yaml, format: yaml }
    project-env: { path: .env, format: dotenv }
    user-env: { path: .dsh/.env, format: dotenv }
    # A patch can have JavaScript expressions, so it is searched and not parsed.
    home-patch: { path: .dsh/cordis.patch.yml, format: text }
    web-patch: { path: .dsh/profiles/web/cordis.patch.yml, format: text }
    headless-patch: { path: .dsh/profiles/headless/cordis.patch.yml, format: text }
    sessions: { path: .dsh/sessions, format: presence }

  environment:
    location: [DSH_HOME]
    visible: [DEEPSEEK_BASE_URL, DEEPSEEK_SEARCH_BASE_URL]
    definedIn:
      credentials: ["*"]

  helpers:
    locate: helper/locate.ts
    credentials: helper/credentials.ts

  protected:
    settings:
      - agent-default-model
      - permission
      - web-search-deepseek
      - llm-deepseek.baseURL
      - llm-deepseek.apiKeyEnv
      - llm-pi-ai.providers.*.baseURL
      - llm-pi-ai.providers.*.api
      - llm-pi-ai.providers.*.apiKeyEnv
      - llm-pi-ai.providers.*.headers
      - llm-pi-ai.providers.*.models.*.id

  userOwned:
    settings: ["**"]

  route:
    helper: helper/route.ts
    roles: [default, available]
    owns:
      settings: [agent-default-model, llm-deepseek, llm-pi-ai.providers]
    endpoint:
      settings: [llm-deepseek.baseURL, llm-pi-ai.providers.*.baseURL, web-search-deepseek.baseURL]
    credentials:
      settings:
        - llm-deepseek.apiKeyEnv
        - llm-pi-ai.providers.*.apiKeyEnv
        - llm-pi-ai.providers.*.headers
        - web-search-deepseek.apiKey
        - web-search-deepseek.apiKeyEnv
      credentials: ["**"]

  contracts:
    - id: deepseek-harness.model-compat
      version: 1
      protocol: 1
      helper: helper/model-compat.ts
      inputSchema: optimizations/schemas/model-compat.v1.schema.json
      resultSchema: optimizations/schemas/model-compat.v1.result.schema.json
      postconditionSchema: optimizations/schemas/model-compat.v1.postcondition.schema.json
      idempotence: stateless
      reconstruction: [rebuild, restore, clone]
      owns:
        settings:
          - llm-deepseek.maxTokens
          - llm-deepseek.models.*.maxTokens
          - llm-pi-ai.providers.*.models.*.compat
          - llm-pi-ai.providers.*.models.*.maxTokens
          - llm-pi-ai.providers.*.models.*.contextWindow
          - llm-pi-ai.providers.*.models.*.reasoningEfforts
          - llm-pi-ai.providers.*.modelOverrides.*.compat
          - llm-pi-ai.providers.*.modelOverrides.*.maxTokens
          - llm-pi-ai.providers.*.modelOverrides.*.contextWindow
          - llm-pi-ai.providers.*.modelOverrides.*.reasoningEfforts
      # The harness reloads settings.yaml when it changes.
      restart: not-required
      observers:
        - { kind: config-projection, file: settings }
      safeguards:
        - { id: output-limit, file: settings, key: llm-pi-ai.providers.*.*.*.maxTokens, order: ascending }
        - { id: context-window, file: settings, key: llm-pi-ai.providers.*.*.*.contextWindow, order: ascending }
        - { id: deepseek-output-limit, file: settings, key: llm-deepseek.maxTokens, order: ascending }
        - { id: deepseek-model-output-limit, file: settings, key: llm-deepseek.models.*.maxTokens, order: ascending }
        - id: reasoning-effort
          file: settings
          key: llm-pi-ai.providers.*.*.*.reasoningEfforts.*
          values: [none, minimal, low, medium, high]

  qualification:
    driver: qualification/driver.ts
    remedies: qualification/remedies.ts
