import { dump } from 'js-yaml';
import driver from '../../agents/deepseek-harness/qualification/driver.ts';
import { defineDifferentialTests, KEY_A, KEY_B, SERVER_A } from '../support/differential.ts';
import { selectExtendedCases } from '../support/extended-cases.ts';

const URL_A = `${SERVER_A}/v1`;
const SETTINGS = '.dsh/settings.yaml';
const ON_SERVER_A = { url: `${URL_A}/chat/completions`, key: KEY_A };
const CUSTOM_PROVIDER = { api: 'openai-completions', baseURL: URL_A, apiKeyEnv: 'MY_KEY', models: [{ id: 'coder' }] };

const createSettings = (provider, model, block, reasoningEffort) =>
  dump({
    'agent-default-model': { provider, model, reasoningEffort },
    'llm-pi-ai': { providers: { [provider]: block } },
  });

const NATIVE = {
  name: 'the native provider at DEEPSEEK_BASE_URL, with its key in .env',
  files: { '.dsh/.env': `DEEPSEEK_API_KEY=${KEY_A}\n` },
  environment: { DEEPSEEK_BASE_URL: URL_A },
  ...ON_SERVER_A,
};
const BUILT_IN = {
  name: 'the built-in anthropic provider, with an override',
  files: {
    [SETTINGS]: createSettings('anthropic', 'claude-sonnet-4-6', {
      modelOverrides: { 'claude-sonnet-4-6': { maxTokens: 4321 } },
    }),
  },
  environment: { ANTHROPIC_API_KEY: KEY_A },
  url: 'https://api.anthropic.com/v1/messages',
  key: KEY_A,
};

defineDifferentialTests({
  packageId: 'deepseek-harness',
  runtimeVersion: '0.1.0-rc.8',
  executable: 'node_modules/.bin/dsh',
  driver,
  cases: [
    NATIVE,
    ...selectExtendedCases(BUILT_IN, {
      name: 'DSH_HOME, and a file with a BOM and CRLF',
      files: (_session, driverFiles) => ({
        'other/cordis.patch.yml': driverFiles['.dsh/cordis.patch.yml'],
        'other/settings.yaml': `\uFEFF${createSettings('vllm', 'coder', CUSTOM_PROVIDER).replaceAll('\n', '\r\n')}`,
      }),
      environment: { DSH_HOME: '~/other', MY_KEY: KEY_A },
      ...ON_SERVER_A,
    }),
  ],
  switchCases: selectExtendedCases(NATIVE, BUILT_IN),
  fidelityCases: [
    {
      name: "a reasoning model at DeepSeek's URL, with a level, a limit, a flag and its key in the project's .env",
      files: {
        [SETTINGS]: createSettings(
          'vllm',
          'coder',
          {
            ...CUSTOM_PROVIDER,
            baseURL: 'https://api.deepseek.com/v1',
            compat: { maxTokensField: 'max_tokens' },
            models: [{ id: 'coder', maxTokens: 4321, reasoningEfforts: { off: null, max: 'ultra' } }],
          },
          'max',
        ),
        '.dsh/.env': `MY_KEY=${KEY_B}\n`,
        '../workspace/.env': `MY_KEY=${KEY_A}\n`,
      },
      url: 'https://api.deepseek.com/v1/chat/completions',
      key: KEY_A,
      expectedBody: { thinking: { type: 'enabled' }, reasoning_effort: 'ultra', max_tokens: 4321 },
    },
  ],
});
