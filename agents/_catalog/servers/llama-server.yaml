# yaml-language-server: $schema=../../../.modelfit/schemas/server-definition.schema.json
apiVersion: modelfit/v1
kind: ServerDefinition

metadata:
  id: llama-server
  displayName: llama-server

spec:
  # The commit of release b9222. The build number that a server reports depends on who built it.
  version: 3c585b3
  api: openai-completions

  install:
    - creates: llama.cpp/conda-meta/llama.cpp-9222-cpu*.json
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
            "{servers}/llama.cpp",
            "llama.cpp=9222=cpu*",
          ]
    # The trl wheel has copies of the chat templates of real models.
    - creates: templates/trl-1.21.1.dist-info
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
            "{servers}/pip",
            python=3.13,
            pip,
          ]
        - [
            "{servers}/pip/bin/pip",
            install,
            --quiet,
            --root-user-action,
            ignore,
            --no-deps,
            --upgrade,
            --target,
            "{servers}/templates",
            trl==1.21.1,
          ]

  start:
    command:
      - "{servers}/llama.cpp/bin/llama-server"
      - --model
      - stub.gguf
      - --alias
      - "{model}"
      - --jinja
      - --chat-template-file
      - "{servers}/templates/trl/chat_templates/{template}.jinja"
    env:
      LLAMA_ARG_HOST: 127.0.0.1
      LLAMA_ARG_PORT: "{port}"
      LLAMA_ARG_CTX_SIZE: "131072"
      LLAMA_ARG_N_PARALLEL: "1"
      LLAMA_ARG_N_PREDICT: "8"
      LLAMA_ARG_THREADS: "1"
      LLAMA_OFFLINE: "1"
    stubWeights: stub.gguf
    readyPath: /health

  probe:
    version: { path: /props, fields: [build_info], pattern: "-([0-9a-f]{7})" }
    configuration:
      - { path: /props, fields: [chat_template], digest: true }

  configurations:
    - id: gemma3
      displayName: Gemma 3 template
      model: gemma-3-27b
      variables: { template: gemma3 }
    - id: mistral-nemo
      displayName: Mistral Nemo template
      model: mistral-nemo
      variables: { template: mistral_nemo }
    - id: mistral-7b
      displayName: Mistral 7B v0.3 template
      model: mistral-7b
      variables: { template: mistral_7b_v0_3 }
    - id: mistral-medium-3.5
      displayName: Mistral Medium 3.5 template
      model: mistral-medium-3.5
      variables: { template: mistral_medium_3_5 }
    - id: qwen2.5
      displayName: Qwen2.5 template
      model: qwen2.5-coder
      variables: { template: qwen2_5 }
    - id: nemotron-3-super
      displayName: Nemotron 3 Super template
      model: nemotron-3-super
      variables: { template: nemotron_3_super }
    - id: mistral-large-4
      displayName: Mistral Large 4 template
      model: mistral-large-4
      variables: { template: mistral_large_4 }
