import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import driver from '../../agents/pi/qualification/driver.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';
import { defineDifferentialTests, KEY_A, SERVER_A } from '../support/differential.ts';
import { createIdentity } from '../support/documents.ts';

const URL_A = `${SERVER_A}/v1`;
const MODEL = 'acme/coder-32b';
const CUSTOM_SETTINGS = { defaultProvider: 'vllm', defaultModel: MODEL };
const ANTHROPIC_SETTINGS = { defaultProvider: 'anthropic', defaultModel: 'claude-sonnet-4-6' };

function createFiles(documents, directory = '.pi/agent') {
  return Object.fromEntries(
    Object.entries(documents).map(([name, data]) => [`${directory}/${name}.json`, JSON.stringify(data, null, 2)]),
  );
}

function createCustomDocuments(provider) {
  const vllm = { baseUrl: URL_A, api: 'openai-completions', models: [{ id: MODEL }], ...provider };
  return { settings: CUSTOM_SETTINGS, models: { providers: { vllm } } };
}

const ON_SERVER_A = { url: `${URL_A}/chat/completions`, key: KEY_A };
const LITERAL_KEY = {
  name: 'a custom provider with a literal key and a tuned model',
  files: createFiles(
    createCustomDocuments({ apiKey: KEY_A, models: [{ id: MODEL, reasoning: true, maxTokens: 4096 }] }),
  ),
  ...ON_SERVER_A,
};
const STORED_KEY = {
  name: 'a key that /login stored',
  files: createFiles({ ...createCustomDocuments(), auth: { vllm: { type: 'api_key', key: KEY_A } } }),
  ...ON_SERVER_A,
};
const RELOCATED = {
  name: 'PI_CODING_AGENT_DIR, beside an unused default directory',
  files: {
    ...createFiles(createCustomDocuments({ apiKey: '$VLLM_KEY' }), 'work/pi'),
    ...createFiles({ settings: ANTHROPIC_SETTINGS }),
  },
  environment: { PI_CODING_AGENT_DIR: '~/work/pi', VLLM_KEY: KEY_A },
  ...ON_SERVER_A,
};
const BUILT_IN_BEHIND_PROXY = {
  name: 'a built-in provider and its key variable behind a proxy',
  files: createFiles({ settings: ANTHROPIC_SETTINGS, models: { providers: { anthropic: { baseUrl: SERVER_A } } } }),
  environment: { ANTHROPIC_API_KEY: KEY_A },
  url: `${SERVER_A}/v1/messages`,
  key: KEY_A,
};

defineDifferentialTests({
  packageId: 'pi',
  runtimeVersion: '1.12.0',
  executable: 'node_modules/.bin/pi',
  driver,
  cases: [
    LITERAL_KEY,
    STORED_KEY,
    RELOCATED,
    BUILT_IN_BEHIND_PROXY,
    {
      name: 'the built-in anthropic provider',
      files: createFiles({ settings: ANTHROPIC_SETTINGS }),
      environment: { ANTHROPIC_API_KEY: KEY_A },
      url: 'https://api.anthropic.com/v1/messages',
      key: KEY_A,
    },
    {
      name: 'a built-in provider with a key in models.json and no baseUrl',
      files: createFiles({
        settings: { defaultProvider: 'groq', defaultModel: 'openai/gpt-oss-120b' },
        models: { providers: { groq: { apiKey: KEY_A } } },
      }),
      url: 'https://api.groq.com/openai/v1/chat/completions',
      key: KEY_A,
    },
    {
      name: 'an Anthropic model on OpenRouter, which has its own API and URL',
      files: createFiles({ settings: { defaultProvider: 'openrouter', defaultModel: 'anthropic/claude-sonnet-4.6' } }),
      environment: { OPENROUTER_API_KEY: KEY_A },
      url: 'https://openrouter.ai/api/v1/messages',
      key: KEY_A,
    },
    {
      name: 'a model that only the downloaded catalog lists',
      files: createFiles({
        settings: { defaultProvider: 'groq', defaultModel: 'acme/next' },
        'models-store': {
          groq: {
            lastModified: Date.UTC(2099, 0),
            models: [
              {
                ...{ id: 'acme/next', name: 'Next', provider: 'groq', api: 'openai-completions', baseUrl: URL_A },
                ...{ reasoning: true, input: ['text'], contextWindow: 500_000, maxTokens: 32_000 },
                cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
              },
            ],
          },
        },
      }),
      environment: { GROQ_API_KEY: KEY_A },
      ...ON_SERVER_A,
    },
    {
      name: 'a model with its own URL and API, and a key from a command',
      files: createFiles(
        createCustomDocuments({
          apiKey: `!echo ${KEY_A}`,
          models: [{ id: 'acme/other' }, { id: MODEL, baseUrl: `${SERVER_A}/responses/v1`, api: 'openai-responses' }],
        }),
      ),
      url: `${SERVER_A}/responses/v1/responses`,
      key: KEY_A,
    },
    {
      name: 'a key in a header, in a models.json with a BOM, comments and trailing commas',
      files: {
        ...createFiles({ settings: CUSTOM_SETTINGS }),
        '.pi/agent/models.json': `\uFEFF// The lab's gateway\r\n{ "providers": { "vllm": {\r
          "baseUrl": "${URL_A}/", "api": "openai-completions", "apiKey": "none",\r
          "headers": { "x-gateway-key": "\${GATEWAY_KEY}", },\r
          "models": [{ "id": "${MODEL}" },],\r\n} } }\r\n`,
      },
      environment: { GATEWAY_KEY: KEY_A },
      ...ON_SERVER_A,
    },
    {
      name: 'enabledModels that excludes the default model',
      files: createFiles({
        ...createCustomDocuments({ apiKey: KEY_A, models: [{ id: MODEL }, { id: 'acme-small' }] }),
        settings: { ...CUSTOM_SETTINGS, enabledModels: ['vllm/*-small:high'] },
      }),
      ...ON_SERVER_A,
    },
    {
      name: 'a symbolic link in place of .pi',
      files: () => createFiles(createCustomDocuments({ apiKey: KEY_A }), '../volume/pi/agent'),
      symlinks: { '.pi': '../volume/pi' },
      ...ON_SERVER_A,
    },
  ],
  fidelityCases: [
    {
      name: "a reasoning model at DeepSeek's URL, with a thinking level, a limit and a compat flag",
      files: createFiles({
        ...createCustomDocuments({
          baseUrl: 'https://api.deepseek.com/v1',
          apiKey: KEY_A,
          models: [{ id: MODEL, reasoning: true, maxTokens: 4321, compat: { maxTokensField: 'max_tokens' } }],
        }),
        settings: { ...CUSTOM_SETTINGS, defaultThinkingLevel: 'high' },
      }),
      url: 'https://api.deepseek.com/v1/chat/completions',
      key: KEY_A,
      expectedBody: { thinking: { type: 'enabled' }, reasoning_effort: 'high', max_tokens: 4321 },
    },
  ],
  switchCases: [
    LITERAL_KEY,
    RELOCATED,
    BUILT_IN_BEHIND_PROXY,
    { ...STORED_KEY, name: 'a stored key, refused under its provider key', refusal: 'auth.json' },
    { ...STORED_KEY, name: 'a stored key, under another provider key', providerKey: 'second' },
    {
      name: 'a second model with its own URL is refused',
      files: createFiles(
        createCustomDocuments({ apiKey: KEY_A, models: [{ id: MODEL }, { id: 'acme/other', baseUrl: URL_A }] }),
      ),
      refusal: 'credential-exposure',
      ...ON_SERVER_A,
    },
  ],
});

test('applying a built-in model leaves the output of `pi --list-models` unchanged', () => {
  const identity = createIdentity('claude-sonnet-4-6', {
    packageId: 'pi',
    runtimeVersion: '1.12.0',
    api: 'anthropic-messages',
    inSandbox: { providerKey: 'anthropic' },
    endpoint: { url: 'https://api.anthropic.com' },
  });
  const home = createTempDirectory({ 'identity.json': JSON.stringify(identity) });
  const env = { HOME: home, PATH: process.env.PATH, ANTHROPIC_API_KEY: KEY_A, PI_OFFLINE: '1' };
  const executable = getInstalledPath('.cache/agents/pi-1.12.0/node_modules/.bin/pi');
  const listModels = () => spawnSync(executable, ['--list-models'], { cwd: home, env, encoding: 'utf8' }).stdout;
  const before = listModels();
  expect(before).toMatch(/claude-sonnet-4-6 +1M .*yes +yes/);

  const args = ['apply', '--identity', join(home, 'identity.json'), '--root', getInstalledPath(), '--home', home];
  const { status, stderr } = runModelfit(args, { cwd: home, env });
  expect(status, stderr).toBe(0);
  expect(listModels()).toBe(before);
});
