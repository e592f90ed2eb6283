import driver from '../../agents/opencode/qualification/driver.ts';
import { defineDifferentialTests, KEY_A, KEY_B, SERVER_A, SERVER_B } from '../support/differential.ts';
import { selectExtendedCases } from '../support/extended-cases.ts';

const URL_A = `${SERVER_A}/v1`;
const CONFIG = '.config/opencode/opencode.json';
const ON_SERVER_A = { url: `${URL_A}/chat/completions`, key: KEY_A };
const AUTH = '.local/share/opencode/auth.json';

const createConfig = (options, model = {}) =>
  JSON.stringify({ model: 'vllm/coder', provider: { vllm: { options, models: { coder: model } } } }, null, 2);

const STORED_KEY = {
  name: 'a stored key',
  files: { [CONFIG]: createConfig({ baseURL: URL_A }), [AUTH]: JSON.stringify({ vllm: { type: 'api', key: KEY_A } }) },
  ...ON_SERVER_A,
};
const BUILT_IN = {
  name: 'the built-in anthropic provider, as the most recent model',
  files: {
    '.local/state/opencode/model.json': '{"recent": [{"providerID": "anthropic", "modelID": "claude-sonnet-4-6"}]}',
  },
  environment: { ANTHROPIC_API_KEY: KEY_A },
  url: 'https://api.anthropic.com/v1/messages',
  key: KEY_A,
};

defineDifferentialTests({
  packageId: 'opencode',
  runtimeVersion: '1.19.6',
  executable: 'node_modules/.bin/opencode',
  driver: {
    ...driver,
    turn(turn) {
      const { args, env } = driver.turn(turn);
      return { args, env: { ...env, OPENCODE_DISABLE_PROJECT_CONFIG: '0' } };
    },
  },
  normalize: (json) => json.replaceAll(/ses_\w+/g, 'SESSION'),
  cases: [
    {
      name: 'three layers with comments, variable references and an alias',
      files: {
        [CONFIG]: createConfig({ baseURL: `${SERVER_B}/v1`, apiKey: KEY_B }, { id: 'acme/coder-32b' }),
        [`${CONFIG}c`]:
          '{\r\n  // mine\r\n  "provider": { "vllm": { "options": { "apiKey": "{env:MY_KEY}", } } },\r\n}',
        '../workspace/opencode.json': '{ "provider": { "vllm": { "options": { "baseURL": "{env:MY_HOST}/v1" } } } }',
      },
      environment: { MY_KEY: KEY_A, MY_HOST: SERVER_A },
      ...ON_SERVER_A,
    },
    ...selectExtendedCases(
      BUILT_IN,
      {
        name: "the built-in openai provider at OPENAI_BASE_URL, as the default agent's model",
        files: { [CONFIG]: JSON.stringify({ model: 'other/model', agent: { build: { model: 'openai/gpt-5.4' } } }) },
        environment: { OPENAI_API_KEY: KEY_A, OPENAI_BASE_URL: URL_A },
        url: `${URL_A}/responses`,
        key: KEY_A,
      },
      {
        name: 'XDG_CONFIG_HOME, beneath OPENCODE_CONFIG',
        files: {
          'xdg/opencode/opencode.json': createConfig({ baseURL: `${SERVER_B}/v1`, apiKey: KEY_A }),
          'custom.json': createConfig({ baseURL: URL_A }),
        },
        environment: ({ home }) => ({ XDG_CONFIG_HOME: `${home}/xdg`, OPENCODE_CONFIG: `${home}/custom.json` }),
        ...ON_SERVER_A,
      },
    ),
  ],
  switchCases: selectExtendedCases(STORED_KEY, BUILT_IN, {
    name: 'a URL that a project sets is refused',
    files: { '../workspace/opencode.json': createConfig({ baseURL: URL_A, apiKey: KEY_A }) },
    refusal: "a project's",
    ...ON_SERVER_A,
  }),
  fidelityCases: [
    {
      name: "Mistral's client library and URL, with a limit and a key reference",
      files: {
        [CONFIG]: createConfig(
          { apiKey: '{env:MY_KEY}' },
          { provider: { npm: '@ai-sdk/mistral' }, limit: { context: 100_000, output: 4321 } },
        ),
      },
      environment: { MY_KEY: KEY_A },
      url: 'https://api.mistral.ai/v1/chat/completions',
      key: KEY_A,
      expectedBody: { max_tokens: 4321 },
    },
  ],
});
