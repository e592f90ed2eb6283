apiVersion: modelfit/v1
kind: AgentRuntimePackage

metadata:
  id: hermes
  displayName: Hermes Agent
  release: "1.0.0"

spec:
  packageContract: 1

  runtime:
    registry: pypi
    name: hermes-agent
    versions: ["0.19.0"]
    executable: hermes
    python: "3.13" # The newest that this release accepts.

  files:
    config: { path: .hermes/config.yaml, format: yaml, dialect: yaml-1.1 }
    plugin-manifest: { path: .hermes/plugins/modelfit/plugin.yaml, format: text }
    plugin-entry: { path: .hermes/plugins/modelfit/__init__.py, format: text }
    plugin-transforms: { path: .hermes/plugins/modelfit/transforms.py, format: text }
    plugin-settings: { path: .hermes/plugins/modelfit/settings.json, format: json, dialect: strict-json }

  inputs:
    active-profile: { path: .hermes/active_profile, format: text }
    dotenv: { path: .hermes/.env, format: dotenv }
    auth: { path: .hermes/auth.json, format: json }
    sessions: { path: .hermes/sessions/sessions.json, format: presence }

  environment:
    location: [HERMES_HOME, HERMES_MANAGED_DIR]
    visible: ["*_BASE_URL", HERMES_INFERENCE_MODEL, HERMES_MODEL, HERMES_SAFE_MODE]
    referencedBy:
      config:
        - model.default
        - model.model
        - model.name
        - model.provider
        - model.base_url
        - model.api_base
        - base_url
        - api_base
        - providers.*.base_url
        - providers.*.baseUrl
        - providers.*.api
        - providers.*.url
        - custom_providers.*.base_url
        - custom_providers.*.baseUrl
        - custom_providers.*.api
        - custom_providers.*.url
        - fallback_providers.*.base_url
        - fallback_model.base_url
        - delegation.base_url
        - auxiliary.*.base_url

  helpers:
    locate: helper/locate.ts
    credentials: helper/credentials.ts

  protected:
    config:
      - model.default
      - model.model
      - model.name
      - model.provider
      - model.api_base
      - model.api_mode
      - provider
      - base_url
      - api_base
      - providers
      - custom_providers
      - fallback_providers
      - fallback_model
      - approvals
      - command_allowlist
      - hooks
      - secrets
      - security

  userOwned:
    config: ["**"]

  route:
    helper: helper/route.ts
    roles: [default, fallback]
    owns:
      config:
        - model
        - base_url
        - api_base
        - agent.reasoning_overrides
        - fallback_providers
        - providers.*.base_url
        - providers.*.baseUrl
        - providers.*.api
        - providers.*.url
        - providers.*.api_mode
        - providers.*.extra_body
        - providers.*.default_model
        - providers.*.key_env
        - providers.*.api_key
        - providers.*.apiKey
        - custom_providers.*.base_url
        - custom_providers.*.baseUrl
        - custom_providers.*.api
        - custom_providers.*.url
        - custom_providers.*.api_mode
        - custom_providers.*.extra_body
        - custom_providers.*.default_model
        - custom_providers.*.key_env
        - custom_providers.*.api_key
        - custom_providers.*.apiKey
    endpoint:
      config:
        - model.base_url
        - providers.*.base_url
        - custom_providers.*.base_url
        - fallback_providers.*.base_url
        - fallback_model.base_url
        - delegation.base_url
        - auxiliary.*.base_url
    credentials:
      config:
        - model.api_key
        - model.api
        - model.default_headers
        - model.extra_headers
        - providers.*.key_env
        - providers.*.api_key
        - providers.*.apiKey
        - providers.*.extra_headers
        - custom_providers.*.key_env
        - custom_providers.*.api_key
        - custom_providers.*.apiKey
        - custom_providers.*.extra_headers
        - fallback_providers.*.api_key
        - fallback_model.api_key
        - delegation.api_key
        - auxiliary.*.api_key
      auth:
        - providers
        - credential_pool.*.*.access_token
        - credential_pool.*.*.refresh_token
        - credential_pool.*.*.agent_key

  contracts:
    - id: hermes.model-compat
      version: 1
      protocol: 1
      helper: helper/model-compat.ts
      inputSchema: optimizations/schemas/model-compat.v1.schema.json
      resultSchema: optimizations/schemas/model-compat.v1.result.schema.json
      postconditionSchema: optimizations/schemas/model-compat.v1.postcondition.schema.json
      idempotence: stateless
      reconstruction: [rebuild, restore, clone]
      artifacts: [plugin]
      owns:
        config: [model.context_length, plugins.enabled]
        plugin-manifest: ["**"]
        plugin-entry: ["**"]
        plugin-transforms: ["**"]
        plugin-settings: ["**"]
      restart: required
      observers:
        - { kind: config-projection, file: config }
        - { kind: file, file: plugin-manifest }
        - { kind: file, file: plugin-entry }
        - { kind: file, file: plugin-transforms }
        - { kind: config-projection, file: plugin-settings }
        - { kind: process }
      safeguards:
        - { id: context-window, file: config, key: model.context_length, order: ascending }

  qualification:
    driver: qualification/driver.ts
    remedies: qualification/remedies.ts
