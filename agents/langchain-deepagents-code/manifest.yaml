apiVersion: modelfit/v1
kind: AgentRuntimePackage

metadata:
  id: langchain-deepagents-code
  displayName: LangChain Deep Agents Code
  release: "1.0.0"

spec:
  packageContract: 1

  runtime:
    registry: pypi
    name: deepagents-code
    versions: ["0.1.55", "0.2.2"]
    executable: dcode
    python: "3.14" # The grpcio that it needs has no build for 3.15.

  files:
    config: { path: .deepagents/config.toml, format: toml, dialect: toml-1.0 }

  inputs:
    auth: { path: .deepagents/.state/auth.json, format: json }
    project-dotenv: { path: .env, format: dotenv }
    global-dotenv: { path: .deepagents/.env, format: dotenv }
    threads: { path: .deepagents/.state/sessions.db, format: presence }

  environment:
    location: [DEEPAGENTS_HOME]
    visible:
      [
        LANGSMITH_GATEWAY,
        DEEPAGENTS_CODE_AUTO_CLASSIFIER_MODEL,
        "*_URL",
        "*_API_BASE",
        "*_ENDPOINT",
        "DEEPAGENTS_CODE_*",
      ]
    referencedBy:
      config: [models.providers.*.base_url_env]

  helpers:
    locate: helper/locate.ts
    credentials: helper/credentials.ts

  protected:
    config:
      - models.default
      - models.recent
      - models.allowed
      - models.auto_classifier
      - models.summarization_default
      - models.providers.*.base_url
      - models.providers.*.base_url_env
      - models.providers.*.api_key_env
      - models.providers.*.params.base_url
      - models.providers.*.params.*.base_url
      - interpreter
      - mcp
      - sandboxes
      - shell
      - startup

  userOwned:
    config: ["**"]

  route:
    helper: helper/route.ts
    roles: [default, auxiliary, available]
    owns:
      config:
        - models.default
        - models.auto_classifier
        - models.summarization_default
        - models.openai_prompt_cache_key
        - models.providers.*.base_url
        - models.providers.*.class_path
        - models.providers.*.models
        - models.providers.*.api_key_env
        - models.providers.*.params
        - models.providers.*.profile
    endpoint:
      config: [models.providers.*.base_url]
    credentials:
      config:
        - models.providers.*.api_key_env
        - models.providers.*.params.api_key
        - models.providers.*.params.*.api_key
        - models.providers.*.params.*.default_headers
        - models.providers.*.params.*.default_query
        - models.providers.*.params.*.extra_headers
        - models.providers.*.params.*.model_kwargs.extra_headers
        - models.providers.*.params.*.client_kwargs.headers
      auth: [credentials.*.key]

  contracts:
    - id: deepagents.harness-profile
      version: 1
      protocol: 1
      helper: helper/harness-profile.ts
      inputSchema: optimizations/schemas/harness-profile.v1.schema.json
      resultSchema: optimizations/schemas/harness-profile.v1.result.schema.json
      postconditionSchema: optimizations/schemas/harness-profile.v1.postcondition.schema.json
      idempotence: stateless
      reconstruction: [rebuild, restore, clone]
      artifacts: [harness-plugin]
      owns:
        config:
          - modelfit.harness_profiles
          - models.providers.*.class_path
          - models.providers.*.params.*.extra_body.chat_template_kwargs.force_nonempty_content
      restart: required
      observers:
        - { kind: config-projection, file: config }
        - { kind: installed-artifact, artifact: harness-plugin, directory: site }
        - { kind: installed-dependency, name: deepagents }
        - { kind: process }

    - id: deepagents.request-settings
      version: 1
      protocol: 1
      helper: helper/request-settings.ts
      inputSchema: optimizations/schemas/request-settings.v1.schema.json
      resultSchema: optimizations/schemas/request-settings.v1.result.schema.json
      postconditionSchema: optimizations/schemas/request-settings.v1.postcondition.schema.json
      idempotence: stateless
      reconstruction: [rebuild, restore, clone]
      owns:
        config:
          - models.openai_prompt_cache_key
          - models.providers.*.profile.*.max_input_tokens
          - models.providers.*.params.*.max_tokens
          - models.providers.*.params.*.temperature
          - models.providers.*.params.*.reasoning_effort
          - models.providers.*.params.*.disable_streaming
          - models.providers.*.params.*.stream_usage
          - models.providers.*.params.*.extra_body
      restart: required
      observers:
        - { kind: config-projection, file: config }
        - { kind: process }
      safeguards:
        - { id: output-limit, file: config, key: models.providers.*.params.*.max_tokens, order: ascending }
        - { id: context-window, file: config, key: models.providers.*.profile.*.max_input_tokens, order: ascending }
        - { id: prompt-cache-key, file: config, key: models.openai_prompt_cache_key, values: [false] }
        - { id: temperature, file: config, key: models.providers.*.params.*.temperature, values: [1] }
        - id: reasoning-effort
          file: config
          key: models.providers.*.params.*.reasoning_effort
          values: [none, minimal, low, medium, high]

  qualification:
    driver: qualification/driver.ts
    remedies: qualification/remedies.ts
