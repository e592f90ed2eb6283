// biome-ignore-all lint/suspicious/noTemplateCurlyInString: OpenClaw expands `${NAME}` in the strings of its config.
import { execFileSync } from 'node:child_process';
import { beforeAll } from 'vitest';
import driver from '../../agents/openclaw/qualification/driver.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory } from '../support/cli.ts';
import { defineDifferentialTests, KEY_A, SERVER_A, SERVER_B } from '../support/differential.ts';

const CONFIG = '.openclaw/openclaw.json';
const EXECUTABLE = 'node_modules/.bin/openclaw';
const COMPLETIONS_URL = `${SERVER_A}/v1/chat/completions`;
const CODER = { id: 'acme/coder-32b', name: 'Coder', contextWindow: 65536, maxTokens: 4096 };
const LAB = { baseUrl: `${SERVER_A}/v1`, api: 'openai-completions', models: [CODER] };

/**
 * Returns a case's `files`: a config at `path` that adds `model` and the other keys to the driver's offline settings,
 * and `otherFiles`.
 */
function createFiles(
  { model = `lab/${CODER.id}`, agents = {}, models = {}, ...otherKeys },
  otherFiles = {},
  path = CONFIG,
) {
  return (_session, driverFiles) => {
    const offline = JSON.parse(driverFiles[CONFIG]);
    const config = {
      ...offline,
      memory: { search: { enabled: false } },
      agents: { ...agents, defaults: { ...offline.agents.defaults, ...agents.defaults, model } },
      models: { ...offline.models, ...models },
      ...otherKeys,
    };
    return { ...otherFiles, [path]: `// edited by hand\n${JSON.stringify(config, null, 2)}\n` };
  };
}

function withLab(keys) {
  return { models: { providers: { lab: { ...LAB, ...keys } } } };
}

/** The recorder serves a vendor's host name on loopback, which OpenClaw calls only with `allowPrivateNetwork`. */
function withBuiltIn(model, keys = {}) {
  const provider = { ...keys, request: { allowPrivateNetwork: true } };
  return { model, models: { providers: { [model.split('/')[0]]: provider } } };
}

/** A config that must not be the one in effect. */
const DECOY = JSON.stringify({
  agents: { defaults: { model: 'decoy/model' } },
  models: { providers: { decoy: { ...LAB, baseUrl: `${SERVER_B}/v1`, apiKey: 'decoy-key' } } },
});

const HEADER_AND_MODELS_FILE = {
  name: "a key in a header too, and a copy of the provider in the agent's models.json",
  files: createFiles(withLab({ apiKey: KEY_A, headers: { 'X-Gateway-Key': KEY_A } }), {
    '.openclaw/agents/main/agent/models.json': JSON.stringify({
      providers: { lab: { ...LAB, apiKey: KEY_A, headers: { 'X-Gateway-Key': KEY_A } } },
    }),
  }),
  url: COMPLETIONS_URL,
  key: KEY_A,
};

const BUILT_IN_WITH_VARIABLE = {
  name: 'the built-in together provider with its key variable',
  files: createFiles(withBuiltIn('together/moonshotai/Kimi-K2.6')),
  environment: { TOGETHER_API_KEY: KEY_A },
  url: 'https://api.together.xyz/v1/chat/completions',
  key: KEY_A,
};

// The cases mount the agent cache read-only, and OpenClaw completes its installation on its first start.
beforeAll(() => {
  execFileSync(getInstalledPath(`.cache/agents/openclaw-2026.9.6/${EXECUTABLE}`), driver.versionArgs, {
    env: { HOME: createTempDirectory(), PATH: process.env.PATH },
  });
});

defineDifferentialTests({
  defaultCaseCount: 2,
  packageId: 'openclaw',
  runtimeVersion: '2026.9.6',
  executable: EXECUTABLE,
  driver,
  normalize: (requestJson) => requestJson.replace(/"traceparent":"[^"]*"/, '"traceparent":"TRACE"'),
  cases: [
    {
      name: "an alias, a literal key and a model's own URL, in a symlinked directory",
      files: createFiles(
        {
          model: 'Coder',
          agents: { defaults: { models: { [`lab/${CODER.id}`]: { alias: 'coder' } } } },
          ...withLab({ apiKey: KEY_A, baseUrl: `${SERVER_B}/v1`, models: [{ ...CODER, baseUrl: LAB.baseUrl }] }),
        },
        {},
        'volume/openclaw.json',
      ),
      symlinks: { '.openclaw': 'volume' },
      url: COMPLETIONS_URL,
      key: KEY_A,
    },
    {
      name: 'a URL, a key and the config path in .env',
      files: createFiles(
        withLab({ baseUrl: '${LAB_URL}/v1', apiKey: '${LAB_KEY}' }),
        {
          [CONFIG]: DECOY,
          '.openclaw/.env': `LAB_URL=${SERVER_A}\nLAB_KEY="${KEY_A}"\nOPENCLAW_CONFIG_PATH=~/lab.json\n`,
        },
        'lab.json',
      ),
      url: COMPLETIONS_URL,
      key: KEY_A,
    },
    {
      name: 'a secret reference and an unlisted model, under OPENCLAW_STATE_DIR',
      files: createFiles(
        { model: 'lab/unlisted', ...withLab({ apiKey: { source: 'env', provider: 'default', id: 'LAB_KEY' } }) },
        { [CONFIG]: DECOY },
        'state/openclaw.json',
      ),
      environment: ({ home }) => ({ OPENCLAW_STATE_DIR: `${home}/state`, LAB_KEY: KEY_A }),
      url: COMPLETIONS_URL,
      key: KEY_A,
    },
    {
      name: 'an included provider with its URL in the .env beside OPENCLAW_CONFIG_PATH',
      files: createFiles(
        { models: { providers: { $include: './providers.json5' } } },
        {
          [CONFIG]: DECOY,
          'etc/.env': `LAB_URL=${LAB.baseUrl}\n`,
          'etc/providers.json5': JSON.stringify({ lab: { ...LAB, baseUrl: '${LAB_URL}', apiKey: KEY_A } }),
        },
        'etc/agent.json5',
      ),
      environment: { OPENCLAW_CONFIG_PATH: '~/etc/agent.json5' },
      url: COMPLETIONS_URL,
      key: KEY_A,
    },
    {
      name: 'a single named agent in agents.list',
      files: createFiles({
        model: 'ollama/qwen3:8b',
        agents: { list: [{ id: 'reviewer', model: { primary: `lab/${CODER.id}` } }] },
        ...withLab({ apiKey: '${LAB_KEY}' }),
      }),
      environment: { LAB_KEY: KEY_A },
      rewriteArgs: (args) => args.toSpliced(args.indexOf('--agent'), 2),
      url: COMPLETIONS_URL,
      key: KEY_A,
    },
    {
      name: 'the built-in anthropic provider with a short model id, under OPENCLAW_HOME',
      files: createFiles(withBuiltIn('anthropic/sonnet-4.6'), { [CONFIG]: DECOY }, `service/${CONFIG}`),
      environment: { OPENCLAW_HOME: '~/service', ANTHROPIC_API_KEY: KEY_A },
      url: 'https://api.anthropic.com/v1/messages',
      key: KEY_A,
    },
    {
      name: 'the built-in nvidia provider with a key and no baseUrl, under the legacy file name',
      files: createFiles(
        withBuiltIn('nvidia/nemotron-3.5-lightning-30b-a3b', { apiKey: KEY_A }),
        {},
        '.openclaw/clawdbot.json',
      ),
      url: 'https://integrate.api.nvidia.com/v1/chat/completions',
      key: KEY_A,
    },
    {
      name: 'the built-in openrouter provider with its key in env.vars',
      files: createFiles({
        ...withBuiltIn('openrouter/qwen/qwen3-coder'),
        env: { vars: { OPENROUTER_API_KEY: KEY_A } },
      }),
      url: 'https://openrouter.ai/api/v1/chat/completions',
      key: KEY_A,
    },
    {
      name: 'OPENAI_BASE_URL in gateway.env, with OPENCLAW_PROFILE set',
      files: createFiles(
        { model: 'openai/gpt-6-astra' },
        {
          '.openclaw-work/openclaw.json': DECOY,
          '.config/openclaw/gateway.env': `OPENAI_BASE_URL=${SERVER_A}/v1\nOPENAI_API_KEY=${KEY_A}\n`,
        },
      ),
      environment: { OPENCLAW_PROFILE: 'work' },
      url: `${SERVER_A}/v1/responses`,
      key: KEY_A,
    },
    {
      name: 'the built-in google provider with a retired model id',
      files: createFiles(withBuiltIn('google/gemini-3-pro')),
      environment: { GEMINI_API_KEY: KEY_A },
      url: 'https://generativelanguage.googleapis.com/v1beta/models/',
      key: KEY_A,
    },
  ],
  fidelityCases: [
    {
      name: "a reasoning model at OpenRouter's URL, with a thinking level, a limit and a parameter",
      files: createFiles({
        agents: { defaults: { thinkingDefault: 'high', params: { temperature: 0.3 } } },
        ...withLab({
          baseUrl: 'https://openrouter.ai/api/v1',
          apiKey: KEY_A,
          request: { allowPrivateNetwork: true },
          models: [{ ...CODER, reasoning: true, maxTokens: 4321 }],
        }),
        // Qualification takes only model settings from the home, and this key changes the tool catalog.
        memory: undefined,
      }),
      url: 'https://openrouter.ai/api/v1/chat/completions',
      key: KEY_A,
      expectedBody: { reasoning: { effort: 'high' }, temperature: 0.3, max_completion_tokens: 4321 },
    },
  ],
  switchCases: [HEADER_AND_MODELS_FILE, BUILT_IN_WITH_VARIABLE],
});
