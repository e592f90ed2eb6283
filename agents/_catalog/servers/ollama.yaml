# yaml-language-server: $schema=../../../.modelfit/schemas/server-definition.schema.json
apiVersion: modelfit/v1
kind: ServerDefinition

metadata:
  id: ollama
  displayName: Ollama

spec:
  version: "0.24.0"
  api: openai-completions

  install:
    - creates: ollama/conda-meta/ollama-0.24.0-cpu*.json
      commands:
        - [
            micromamba,
            create,
            --yes,
            --quiet,
            --override-channels,
            --channel,
            conda-forge,
            --prefix,
            "{servers}/ollama",
            "ollama=0.24.0=cpu*",
          ]

  start:
    command: ["{servers}/ollama/bin/ollama", serve]
    env:
      OLLAMA_HOST: "127.0.0.1:{port}"
      OLLAMA_NO_CLOUD: "1"
      # A run cancels each request at its first output. After about one cancellation in a hundred, Ollama answers no
      # further request to that model unless it has spare slots.
      OLLAMA_NUM_PARALLEL: "32"
    stubWeights: stub.gguf
    readyPath: /api/version

  # The renderer and the parser are built into Ollama, and are those that the real model uses. Ollama truncates a prompt
  # to num_ctx after it has validated the request.
  setup:
    command: ["{servers}/ollama/bin/ollama", create, "{model}", --file, "{model}.modelfile"]
    files:
      "{model}.modelfile": |
        FROM ./stub.gguf
        RENDERER {renderer}
        PARSER {renderer}
        PARAMETER num_ctx 2048
        PARAMETER num_predict 8
        PARAMETER num_thread 1

  probe:
    version: { path: /api/version, fields: [version] }
    configuration:
      - { path: /api/show, modelField: model, fields: [modelfile], pattern: '\nRENDERER (\S+)' }
      - { path: /api/show, modelField: model, fields: [modelfile], pattern: '\nPARSER (\S+)' }

  configurations:
    - id: qwen3.5
      displayName: Qwen3.5 renderer
      model: qwen3.5
      variables: { renderer: qwen3.5 }
    - id: qwen3-coder
      displayName: Qwen3 Coder renderer
      model: qwen3-coder
      variables: { renderer: qwen3-coder }
    - id: nemotron-3-nano
      displayName: Nemotron 3 Nano renderer
      model: nemotron-3-nano
      variables: { renderer: nemotron-3-nano }
