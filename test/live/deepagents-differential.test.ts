import driver from '../../agents/langchain-deepagents-code/qualification/driver.ts';
import { defineDifferentialTests, KEY_A, SERVER_A } from '../support/differential.ts';
import { getNewestVersion } from '../support/installed-agents.ts';

const CONFIG = '.deepagents/config.toml';
const AUTH = '.deepagents/.state/auth.json';
const INTERPRETER_TABLE = '\n[interpreter]\ntimeout_seconds = 60\n';
const UNUSED_KEY = 'test-key-that-is-overridden';

const createAuth = (credentials) => JSON.stringify({ version: 1, credentials });
const createCustomProvider = (lines) => `[models]
default = "vllm:acme/coder-32b"

[models.providers.vllm]
class_path = 'langchain_openai:ChatOpenAI'
${lines}
`;

const KEY_VARIABLE = {
  name: 'a custom provider with a key variable and model parameters',
  files: {
    [CONFIG]: createCustomProvider(`base_url = "${SERVER_A}/v1"
api_key_env = "VLLM_API_KEY"

[models.providers.vllm.params."acme/coder-32b"]
temperature = 0.2
extra_body = { top_k = 20 }`),
  },
  environment: { VLLM_API_KEY: KEY_A },
  url: `${SERVER_A}/v1/chat/completions`,
  key: KEY_A,
};

const AMBIENT_KEY = {
  name: 'a custom provider that falls back to OPENAI_API_KEY and OPENAI_API_BASE',
  files: { [CONFIG]: createCustomProvider('') },
  environment: { OPENAI_API_KEY: KEY_A, OPENAI_API_BASE: `${SERVER_A}/v1` },
  url: `${SERVER_A}/v1/chat/completions`,
  key: KEY_A,
};

const STORED_KEY = {
  name: 'a stored key whose URL overrides OPENAI_BASE_URL',
  files: {
    [CONFIG]: '[models]\nrecent = "openai:gpt-5.4"\n',
    [AUTH]: createAuth({ openai: { type: 'api_key', key: KEY_A, base_url: `${SERVER_A}/v1` } }),
  },
  environment: { OPENAI_API_KEY: UNUSED_KEY, OPENAI_BASE_URL: 'https://overridden.example/v1' },
  url: `${SERVER_A}/v1/responses`,
  key: KEY_A,
};

const GLOBAL_DOTENV = {
  name: 'a bare model name, with the URL and key in the global .env',
  files: {
    [CONFIG]: '[models]\ndefault = "claude-sonnet-4-6"\n',
    '.deepagents/.env': `export ANTHROPIC_BASE_URL="${SERVER_A}" # proxy\nANTHROPIC_API_KEY=${KEY_A}\n`,
  },
  url: `${SERVER_A}/v1/messages`,
  key: KEY_A,
};

/** Gives the config of `testCase` the driver's interpreter timeout, which the agent's system prompt states. */
function addInterpreterTimeout({ files, ...testCase }) {
  const extendConfig = (texts) =>
    Object.fromEntries(
      Object.entries(texts).map(([path, text]) => [
        path,
        path.endsWith('config.toml') ? text + INTERPRETER_TABLE : text,
      ]),
    );
  return { ...testCase, files: typeof files === 'function' ? () => extendConfig(files()) : extendConfig(files) };
}

defineDifferentialTests({
  defaultCaseCount: 2,
  packageId: 'langchain-deepagents-code',
  runtimeVersion: getNewestVersion('langchain-deepagents-code'),
  executable: 'bin/dcode',
  driver,
  cases: [
    KEY_VARIABLE,
    AMBIENT_KEY,
    STORED_KEY,
    GLOBAL_DOTENV,
    {
      name: 'DEEPAGENTS_HOME, a default that models.allowed excludes, and a project .env that is turned off',
      files: {
        'work/config.toml': `startup.read_project_dotenv = false
models = { default = "openai:gpt-4.1", recent = "anthropic:claude-sonnet-4-6", allowed = ["anthropic:*"] }
`,
        'work/.env': GLOBAL_DOTENV.files['.deepagents/.env'],
        '../workspace/.env': 'ANTHROPIC_BASE_URL=https://ignored.example\n',
      },
      environment: { DEEPAGENTS_HOME: '~/work' },
      url: `${SERVER_A}/v1/messages`,
      key: KEY_A,
    },
    {
      name: 'the built-in anthropic provider',
      files: { [CONFIG]: '[models]\ndefault = "anthropic:claude-sonnet-4-6"\n' },
      environment: { ANTHROPIC_API_KEY: KEY_A },
      url: 'https://api.anthropic.com/v1/messages',
      key: KEY_A,
    },
    {
      name: 'no model in the config, and only OPENAI_API_KEY',
      files: {},
      environment: { OPENAI_API_KEY: KEY_A },
      url: 'https://api.openai.com/v1/responses',
      key: KEY_A,
    },
    {
      name: 'the built-in openai provider on chat completions, with an overriding key variable',
      files: { [CONFIG]: '[models]\ndefault = "openai:gpt-4.1"\nproviders.openai.params.use_responses_api = false\n' },
      environment: { OPENAI_API_KEY: UNUSED_KEY, DEEPAGENTS_CODE_OPENAI_API_KEY: KEY_A },
      url: 'https://api.openai.com/v1/chat/completions',
      key: KEY_A,
    },
    {
      name: "a URL variable in the project's .env, which overrides the global one",
      files: {
        [CONFIG]: createCustomProvider('base_url_env = "VLLM_SERVER"\napi_key_env = "VLLM_API_KEY"'),
        '.deepagents/.env': `VLLM_SERVER=https://overridden.example/v1\nVLLM_API_KEY=${KEY_A}\n`,
        '../workspace/.env': 'VLLM_SERVER=https://vllm.example/v1/\n',
      },
      url: 'https://vllm.example/v1/chat/completions',
      key: KEY_A,
    },
    {
      name: "a model's own URL, literal key and headers, in a symlinked directory with CRLF line endings",
      symlinks: { '.deepagents': 'dotfiles/deepagents' },
      files: () => ({
        'dotfiles/deepagents/config.toml': createCustomProvider(`[models.providers.vllm.params]
base_url = "https://overridden.example/v1"

[models.providers.vllm.params."acme/coder-32b"]
base_url = "${SERVER_A}/coder/v1"
api_key = "${KEY_A}"
default_headers = { X-Team = "search" }`).replaceAll('\n', '\r\n'),
      }),
      url: `${SERVER_A}/coder/v1/chat/completions`,
      key: KEY_A,
    },
    {
      name: 'a custom provider whose model name selects the Responses API',
      files: {
        [CONFIG]: createCustomProvider(`base_url = "${SERVER_A}/v1"\nparams.api_key = "${KEY_A}"`).replace(
          'acme/coder-32b',
          'gpt-5.3-codex',
        ),
      },
      url: `${SERVER_A}/v1/responses`,
      key: KEY_A,
    },
    {
      name: 'a LangSmith gateway',
      files: { [CONFIG]: '[models]\ndefault = "anthropic:claude-haiku-4-5"\n' },
      environment: { LANGSMITH_GATEWAY: SERVER_A, LANGSMITH_GATEWAY_API_KEY: KEY_A },
      url: `${SERVER_A}/anthropic/v1/messages`,
      key: KEY_A,
    },
  ].map(addInterpreterTimeout),
  // The system prompt lists the workspace, in which only a qualification creates files.
  normalize: (json) => json.replace(/\\n\\n\*\*Files\*\* \(\d+\):(\\n- [\w.-]+)+/, ''),
  fidelityCases: [
    {
      name: "OpenAI's own URL, with provider-wide and per-model parameters",
      files: {
        [CONFIG]: `[models]
default = "openai:gpt-4.1"

[models.providers.openai.params]
use_responses_api = false
temperature = 0.3
"gpt-4.1" = { max_tokens = 4096 }
`,
      },
      environment: { OPENAI_API_KEY: KEY_A },
      url: 'https://api.openai.com/v1/chat/completions',
      key: KEY_A,
      // LangChain asks for usage figures only at the vendor's own URL.
      expectedBody: { temperature: 0.3, max_completion_tokens: 4096, stream_options: { include_usage: true } },
    },
  ].map(addInterpreterTimeout),
  switchCases: [AMBIENT_KEY, GLOBAL_DOTENV, { ...STORED_KEY, refusal: 'credentials.openai.key' }].map(
    addInterpreterTimeout,
  ),
});
