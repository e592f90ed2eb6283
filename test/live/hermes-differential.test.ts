import driver from '../../agents/hermes/qualification/driver.ts';
import { defineDifferentialTests, KEY_A, SERVER_A } from '../support/differential.ts';

const URL_A = `${SERVER_A}/v1`;
const MODEL = 'acme/coder-32b';

/** Puts the driver's files and `files` in `directory`, with `config` appended to the driver's config.yaml. */
function createFiles(config, files = {}, directory = '.hermes') {
  return (_session, driverFiles) => {
    const entries = Object.entries({
      ...driverFiles,
      '.hermes/config.yaml': driverFiles['.hermes/config.yaml'] + config,
    });
    const relocated = entries.map(([path, content]) => [path.replace('.hermes', directory), content]);
    return { ...Object.fromEntries(relocated), ...files };
  };
}

const INLINE_CONFIG = `model:
  provider: custom
  default: ${MODEL}
  base_url: ${URL_A}
  api_key: ${KEY_A}
`;
const LISTED_CONFIG = `model:
  provider: custom:lab-(gpu-1)
  default: ${MODEL}
custom_providers:
  - name: Lab (GPU 1)
    base_url: ${URL_A}
    key_env: LAB_KEY
    extra_body: { top_k: 20 }
`;
const KEYED_CONFIG = `model: { provider: lab, default: ${MODEL} }
providers:
  lab:
    api: ${URL_A}
`;

const ON_SERVER_A = { url: `${URL_A}/chat/completions`, key: KEY_A };
const LISTED_PROVIDER = {
  name: 'a custom_providers entry with key_env in .env',
  files: createFiles(LISTED_CONFIG, { '.hermes/.env': `LAB_KEY=${KEY_A}\n` }),
  ...ON_SERVER_A,
};
const ACTIVE_PROFILE = {
  name: 'an active profile with an inline key, beside an unused root config',
  files: createFiles(
    INLINE_CONFIG,
    { '.hermes/active_profile': 'work\n', '.hermes/config.yaml': 'model: unused/model\n' },
    '.hermes/profiles/work',
  ),
  ...ON_SERVER_A,
};
const URL_VARIABLE = {
  name: 'CUSTOM_BASE_URL in .env, over model.base_url',
  files: createFiles(INLINE_CONFIG, { '.hermes/.env': `export CUSTOM_BASE_URL="${SERVER_A}/env/v1"\n` }),
  environment: { CUSTOM_BASE_URL: `${SERVER_A}/shell/v1` },
  url: `${SERVER_A}/env/v1/chat/completions`,
  key: KEY_A,
};
const BUILT_IN_BEHIND_PROXY = {
  name: 'a built-in provider behind a proxy',
  files: createFiles(`model: { provider: nvidia, default: ${MODEL}, base_url: "${URL_A}" }\n`),
  environment: { NVIDIA_API_KEY: KEY_A },
  ...ON_SERVER_A,
};

defineDifferentialTests({
  defaultCaseCount: 3,
  packageId: 'hermes',
  runtimeVersion: '0.19.0',
  executable: 'bin/hermes',
  driver,
  cases: [
    LISTED_PROVIDER,
    ACTIVE_PROFILE,
    URL_VARIABLE,
    BUILT_IN_BEHIND_PROXY,
    {
      name: 'a built-in provider as `hermes model` writes it',
      files: createFiles(
        'model:\n  provider: opencode-go\n  default: acme-coder\n  api_mode: chat_completions\n  base_url: https://opencode.ai/zen/go/v1\n',
      ),
      environment: { OPENCODE_GO_API_KEY: KEY_A },
      url: 'https://opencode.ai/zen/go/v1/chat/completions',
      key: KEY_A,
    },
    {
      name: 'only a model id, with an OpenRouter key',
      files: createFiles(`model: ${MODEL}\n`, { '.hermes/.env': `OPENROUTER_API_KEY=${KEY_A}\n` }),
      url: 'https://openrouter.ai/api/v1/chat/completions',
      key: KEY_A,
    },
    {
      name: 'an alias of a built-in provider, with its URL variable',
      files: createFiles(`model: { provider: hf, default: ${MODEL} }\n`),
      environment: { HF_TOKEN: KEY_A, HF_BASE_URL: URL_A },
      ...ON_SERVER_A,
    },
    {
      name: 'a providers entry whose key is in the pool of auth.json',
      files: createFiles(KEYED_CONFIG, {
        '.hermes/auth.json': JSON.stringify({
          version: 1,
          providers: {},
          credential_pool: {
            'custom:lab': [{ id: 'a1', source: 'manual', auth_type: 'api_key', access_token: KEY_A }],
          },
        }),
      }),
      ...ON_SERVER_A,
    },
    {
      name: 'HERMES_HOME, with references to variables for the URL and the key',
      files: createFiles(
        `model:\n  provider: ollama\n  model: ${MODEL}\n  base_url: \${LAB_HOST}/v1\n  api_key: \${LAB_KEY}\n`,
        {},
        'data/hermes',
      ),
      environment: ({ home }) => ({ HERMES_HOME: `${home}/data/hermes`, LAB_HOST: SERVER_A, LAB_KEY: KEY_A }),
      ...ON_SERVER_A,
    },
    {
      name: 'a providers entry on the Responses API, through a merge key, with a key in a header',
      files: createFiles(`shared: &shared
  transport: codex_responses
  extra_headers: { x-gateway-key: ${KEY_A} }
model: { provider: "custom:gateway", default: ${MODEL} }
providers:
  gateway:
    <<: *shared
    url: ${URL_A}/
`),
      url: `${URL_A}/responses`,
      key: KEY_A,
    },
    {
      name: 'a root-level base_url with no provider and no key',
      files: createFiles(`base_url: ${URL_A}\nmodel: ${MODEL}\n`),
      url: `${URL_A}/chat/completions`,
    },
  ],
  normalize: (json) => json.replaceAll(/\d{8}_\d{6}_[\da-f]{6}/g, 'SESSION_ID'),
  fidelityCases: [
    {
      name: 'OpenRouter, with a reasoning effort and an output limit',
      files: createFiles(`model:
  provider: openrouter
  default: deepseek/deepseek-v4-pro
  max_tokens: 4096
agent:
  reasoning_effort: low
`),
      environment: { OPENROUTER_API_KEY: KEY_A },
      url: 'https://openrouter.ai/api/v1/chat/completions',
      key: KEY_A,
      expectedBody: { max_tokens: 4096, reasoning: { effort: 'low' } },
    },
  ],
  switchCases: [
    LISTED_PROVIDER,
    ACTIVE_PROFILE,
    BUILT_IN_BEHIND_PROXY,
    { ...URL_VARIABLE, name: 'CUSTOM_BASE_URL, refused for the provider "custom"', refusal: 'CUSTOM_BASE_URL' },
    { ...URL_VARIABLE, name: 'CUSTOM_BASE_URL, under another provider key', providerKey: 'second' },
  ],
});
