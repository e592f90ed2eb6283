# yaml-language-server: $schema=../../.modelfit/schemas/catalog-settings.schema.json
apiVersion: modelfit/v1
kind: Catalog
spec:
  remediationOwner: the maintainers of this catalog
  routerProviders: [nvidia-router]
  fixedEndpoints:
    anthropic-prod: https://api.anthropic.com
    gemini-api: https://generativelanguage.googleapis.com/v1beta/openai
    hermes-provider: https://inference-api.nousresearch.com/v1
    nvidia-prod: https://integrate.api.nvidia.com/v1
    openai-api: https://api.openai.com/v1
    openrouter-api: https://openrouter.ai/api/v1
