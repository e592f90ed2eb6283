// biome-ignore-all lint/suspicious/noTemplateCurlyInString: OpenClaw expands `${NAME}` in the strings of its config.
import { describe, expect, test } from 'vitest';
import proposeCompatEdits from '../../agents/openclaw/helper/model-compat.ts';
import handleRouteRequest from '../../agents/openclaw/helper/route.ts';
import { identify } from '../../runtime/lifecycle/identify.ts';
import { apply, restart, restore, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createRuntimesCatalog, RUNTIMES } from '../support/runtimes.ts';
import { buildTestCatalog, editConfig, matchError, readAgentFiles, readConfigData } from '../support/sandbox.ts';
import { callHelper, identifyWith, URL_A, URL_B } from './call-helper.ts';

const CONFIG = '.openclaw/openclaw.json';
const NVIDIA_URL = 'https://integrate.api.nvidia.com/v1';
const catalog = await buildTestCatalog(createRuntimesCatalog());
const [kimiIdentity] = RUNTIMES.find(({ packageId }) => packageId === 'openclaw').identities;

const ACME = { baseUrl: URL_A, api: 'openai-completions', apiKey: 'acme-key', models: [{ id: 'm1', name: 'One' }] };
const ACME_ROUTE = { providerKey: 'acme', modelId: 'm1', api: 'openai-completions', baseUrl: URL_A };

function createConfig(model, providers?: object, otherKeys = {}) {
  return { agents: { defaults: { model } }, ...(providers && { models: { providers } }), ...otherKeys };
}

const ACME_CONFIG = createConfig('acme/m1', { acme: ACME });

/** Returns the lifecycle's options for a new home with `files`, whose values are text or JSON data. */
function createSandbox(files, variables = {}) {
  const entries = Object.entries(files).map(([path, content]) => [
    path,
    typeof content === 'string' ? content : JSON.stringify(content, null, 2),
  ]);
  const home = createTempDirectory(Object.fromEntries(entries));
  return { catalog, home, packageId: 'openclaw', environment: { HOME: home, ...variables } };
}

function createRouteIdentity({ providerKey, modelId, api, baseUrl }) {
  return createIdentity(modelId, {
    ...kimiIdentity.agentRuntime,
    operatorProviderId: 'compatible-endpoint',
    inSandbox: { providerKey },
    api,
    endpoint: { url: baseUrl },
  });
}

function identifySandbox(sandbox) {
  return identify({ ...sandbox, runtimeVersion: '2026.9.6', operatorProviderId: 'compatible-endpoint' });
}

function callRoute(config, { providerKey, modelId, api, baseUrl }, options = {}) {
  const { documents, ...otherOptions } = options;
  const route = { providerKey, model: modelId, api, url: baseUrl };
  return callHelper(handleRouteRequest, { documents: { config, ...documents }, ...route, ...otherOptions });
}

describe('the route that a config already has is identified, and needs no edit', () => {
  const anthropicRoute = { providerKey: 'anthropic', api: 'anthropic-messages', baseUrl: 'https://api.anthropic.com' };
  const withAgents = (agents) => ({ ...ACME_CONFIG, agents });
  const withAlias = (model) => withAgents({ defaults: { model, models: { 'acme/m1': { alias: 'Fast' } } } });
  const otherDefaults = { model: 'ollama/other' };

  test.each([
    ['an alias', withAlias('fast'), ACME_ROUTE],
    ['an alias after its provider', withAlias('acme/fast'), ACME_ROUTE],
    ['a bare model id', withAlias('m1'), ACME_ROUTE],
    ['an auth profile suffix', withAlias('acme/m1@work'), ACME_ROUTE],
    ['a provider key in another letter case', createConfig('ACME/m1', { Acme: ACME }), ACME_ROUTE],
    ['no primary model', { models: ACME_CONFIG.models }, ACME_ROUTE],
    ['an unlisted model', createConfig('acme/m2', { acme: ACME }), { ...ACME_ROUTE, modelId: 'm2' }],
    ['no api', createConfig('acme/m1', { acme: { ...ACME, api: undefined } }), ACME_ROUTE],
    [
      "a model's own URL and API",
      createConfig('acme/m1', { acme: { ...ACME, models: [{ id: 'm1', baseUrl: URL_B, api: 'openai-responses' }] } }),
      { ...ACME_ROUTE, baseUrl: URL_B, api: 'openai-responses' },
    ],
    [
      'the agent marked as default',
      withAgents({ defaults: otherDefaults, entries: { main: {}, lead: { default: true, model: 'acme/m1' } } }),
      ACME_ROUTE,
    ],
    [
      'the system agent under explicit ownership',
      withAgents({
        ownership: 'explicit',
        defaults: { ...otherDefaults, systemAgent: { agentId: 'Lead' } },
        entries: { main: {}, lead: { model: { primary: 'acme/m1' } } },
      }),
      ACME_ROUTE,
    ],
    [
      "a built-in provider's short id",
      createConfig('anthropic/opus-4.7'),
      { ...anthropicRoute, modelId: 'claude-opus-4-7' },
    ],
    [
      'an implied alias',
      { agents: { defaults: { model: 'sonnet', models: { 'anthropic/claude-sonnet-5': {} } } } },
      { ...anthropicRoute, modelId: 'claude-sonnet-5' },
    ],
    [
      'an id that OpenClaw prefixes',
      createConfig('nvidia/nemotron-3-super'),
      { ...ACME_ROUTE, providerKey: 'nvidia', modelId: 'nvidia/nemotron-3-super', baseUrl: NVIDIA_URL },
    ],
    [
      'a discovered local model',
      createConfig('ollama/qwen3:8b'),
      { providerKey: 'ollama', modelId: 'qwen3:8b', api: 'ollama', baseUrl: 'http://127.0.0.1:11434' },
    ],
  ])('%s', (_name, config, route) => {
    expect(identifyWith(handleRouteRequest, { config })).toMatchObject(route);
    expect(callRoute(config, route)).toMatchObject({ edits: [], notices: [] });
  });

  const variableConfig = createConfig('acme/m1', { acme: { ...ACME, baseUrl: '${ACME_URL}', apiKey: '${ACME_KEY}' } });
  const withVariable = (url) => ({ ...variableConfig, env: { vars: { ACME_URL: url } } });
  const createDotenv = (url) => `ACME_URL=${url}\n`;

  test.each([
    [
      'a URL in the process, over .env',
      { [CONFIG]: variableConfig, '.openclaw/.env': createDotenv(URL_B) },
      { ACME_URL: URL_A },
    ],
    ['a URL in .env, over env.vars', { [CONFIG]: withVariable(URL_B), '.openclaw/.env': createDotenv(URL_A) }, {}],
    ['a URL in gateway.env', { [CONFIG]: variableConfig, '.config/openclaw/gateway.env': createDotenv(URL_A) }, {}],
    ['a URL in env.vars', { [CONFIG]: withVariable(URL_A) }, {}],
    [
      'a model id in a variable',
      { [CONFIG]: createConfig('acme/${MODEL}', { acme: { ...ACME, models: [{ id: '${MODEL}', name: 'One' }] } }) },
      { MODEL: 'm1' },
    ],
    ['OPENAI_BASE_URL', { [CONFIG]: createConfig('openai/gpt-4.1') }, { OPENAI_BASE_URL: URL_A }],
    [
      'nested includes',
      {
        [CONFIG]: { agents: ACME_CONFIG.agents, models: { $include: './parts/models.json5' } },
        '.openclaw/parts/models.json5': { providers: { acme: { $include: ['base.json5', 'url.json5'] } } },
        '.openclaw/parts/base.json5': { ...ACME, baseUrl: URL_B },
        '.openclaw/parts/url.json5': '{ baseUrl: "${ACME_URL}" } // the later file wins',
      },
      { ACME_URL: URL_A },
    ],
    [
      'a single named agent with a model of its own',
      { [CONFIG]: withAgents({ defaults: otherDefaults, list: [{ id: 'reviewer', model: { primary: 'acme/m1' } }] }) },
      {},
    ],
    [
      'a built-in provider with a key and no baseUrl',
      { [CONFIG]: createConfig('nvidia/z-ai/glm-5.2', { nvidia: { apiKey: 'nvidia-key' } }) },
      {},
      NVIDIA_URL,
    ],
  ])('%s', async (_name, files, variables, url = URL_A) => {
    const sandbox = createSandbox(files, variables);
    const filesBefore = readAgentFiles(sandbox.home);
    const { identity } = await identifySandbox(sandbox);
    expect(identity.inference.endpoint.url).toBe(url);
    await apply({ ...sandbox, identity });
    expect(readAgentFiles(sandbox.home)).toEqual(filesBefore);
    expect((await status(sandbox)).summary).toBe('converged');
  });

  test('an unset variable is named, and its reference is not replaced', async () => {
    const sandbox = createSandbox({ [CONFIG]: variableConfig });
    const { unknown } = await identifySandbox(sandbox);
    expect(unknown).toEqual([{ field: 'inference.endpoint.url', hint: expect.stringContaining('set ACME_URL') }]);
    await expect(apply({ ...sandbox, identity: createRouteIdentity(ACME_ROUTE) })).rejects.toMatchObject(
      matchError('helper-refused', 'set ACME_URL'),
    );
  });

  test('--api-key-env needs no edit if the config already refers to that variable', () => {
    const options = { input: { apiKeyEnv: 'ACME_KEY' }, environment: { ACME_URL: URL_A } };
    expect(callRoute(variableConfig, ACME_ROUTE, options).edits).toEqual([]);
  });

  test('another model of the same provider keeps the URL reference', () => {
    const { after } = callRoute(variableConfig, { ...ACME_ROUTE, modelId: 'm2' }, { environment: { ACME_URL: URL_A } });
    expect(after.config.models.providers.acme).toMatchObject({
      baseUrl: '${ACME_URL}',
      models: [{ id: 'm1' }, { id: 'm2' }],
    });
  });

  test("another model that a built-in provider's plugin resolves gets no entry", () => {
    const { after } = callRoute(createConfig('anthropic/opus'), { ...anthropicRoute, modelId: 'claude-sonnet-4-6' });
    expect(after.config).toEqual(createConfig('anthropic/claude-sonnet-4-6'));
  });

  test('one that the plugin does not resolve gets an entry', () => {
    const route = {
      providerKey: 'openai',
      modelId: 'gpt-4.1',
      api: 'openai-responses',
      baseUrl: 'https://api.openai.com/v1',
    };
    const { after } = callRoute(createConfig('openai/gpt-5.4'), route);
    expect(after.config.models.providers.openai.models).toEqual([{ id: 'gpt-4.1', name: 'gpt-4.1' }]);
  });
});

describe('a route that modelfit cannot read or write is refused', () => {
  const withRuntime = { 'acme/*': { agentRuntime: { id: 'claude-cli' } } };

  test.each([
    ['an API of its own', createConfig('acme/m1', { acme: { ...ACME, api: 'bedrock-converse-stream' } }), 'bedrock'],
    [
      'another agent runtime',
      { ...ACME_CONFIG, agents: { defaults: { model: 'acme/m1', models: withRuntime } } },
      'claude-cli',
    ],
  ])('%s', (_name, config, cause) => {
    expect(identifyWith(handleRouteRequest, { config }).unsupportedApi).toContain(cause);
    expect(callRoute(config, ACME_ROUTE).refusal).toContain(cause);
  });

  test.each([
    ["an installed plugin's provider", createConfig('groq/m1'), { providerKey: 'groq' }, '--api-key-env'],
    ['a model id that OpenClaw would change', {}, { providerKey: 'nvidia' }, 'as nvidia/m1'],
    ['a missing included file', { $include: 'absent.json5' }, {}, 'absent.json5'],
  ])('%s', (_name, config, route, cause) => {
    expect(callRoute(config, { ...ACME_ROUTE, ...route }).refusal).toContain(cause);
  });

  test('an edit inside an included section', async () => {
    const sandbox = createSandbox({
      [CONFIG]: { models: { $include: 'models.json' } },
      '.openclaw/models.json': ACME_CONFIG.models,
    });
    const identity = createRouteIdentity({ ...ACME_ROUTE, modelId: 'm2' });
    await expect(apply({ ...sandbox, identity })).rejects.toMatchObject(
      matchError('helper-refused', '$include at models'),
    );
  });
});

describe('the config is edited where OpenClaw reads it', () => {
  test.each([
    ['OPENCLAW_HOME', 'service/.openclaw/openclaw.json', { OPENCLAW_HOME: '~/service' }, { [CONFIG]: {} }],
    ['OPENCLAW_STATE_DIR', 'state/openclaw.json', { OPENCLAW_STATE_DIR: ' ~/state ' }, { [CONFIG]: {} }],
    [
      'OPENCLAW_CONFIG_PATH',
      'a/b.json5',
      { OPENCLAW_CONFIG_PATH: '~/a/b.json5', OPENCLAW_STATE_DIR: '~/c' },
      { [CONFIG]: {} },
    ],
    ['a path in .env', 'a/b.json5', {}, { [CONFIG]: {}, '.openclaw/.env': 'OPENCLAW_CONFIG_PATH=~/a/b.json5\n' }],
    ['the legacy directory and name', '.clawdbot/clawdbot.json', {}, {}],
    [
      'OPENCLAW_PROFILE, which moves nothing',
      CONFIG,
      { OPENCLAW_PROFILE: 'work' },
      { '.openclaw-work/openclaw.json': {} },
    ],
  ])('%s', async (_name, path, variables, otherFiles) => {
    const sandbox = createSandbox({ ...otherFiles, [path]: ACME_CONFIG }, variables);
    const filesBefore = readAgentFiles(sandbox.home);
    const { changedFiles } = await apply({
      ...sandbox,
      identity: createRouteIdentity({ ...ACME_ROUTE, modelId: 'm2' }),
    });
    expect(changedFiles).toEqual([path]);
    expect(readConfigData(sandbox.home, path).agents.defaults.model).toBe('acme/m2');
    await unapply(sandbox);
    expect(readAgentFiles(sandbox.home)).toEqual(filesBefore);
  });

  test('apply says how to reach the config of a named profile', () => {
    const { notices } = callRoute(ACME_CONFIG, ACME_ROUTE, { environment: { OPENCLAW_PROFILE: 'work' } });
    expect(notices).toEqual([expect.stringContaining('OPENCLAW_STATE_DIR=~/.openclaw-work')]);
  });
});

describe('a credential does not reach a new origin', () => {
  const movedIdentity = createRouteIdentity({ ...ACME_ROUTE, baseUrl: URL_B });
  const withAcme = (keys, otherKeys = {}) => createConfig('acme/m1', { acme: { ...ACME, ...keys } }, otherKeys);
  const secretReference = { source: 'env', provider: 'default', id: 'ACME_KEY' };

  test.each([
    ['a literal key', ACME_CONFIG, undefined],
    ['a variable reference', withAcme({ apiKey: '${ACME_KEY}' }), undefined],
    ['a secret reference', withAcme({ apiKey: secretReference }), undefined],
    ['a header', withAcme({ apiKey: undefined, headers: { 'X-Key': 'acme-key' } }), undefined],
    [
      'the new key, by way of another model',
      withAcme({ models: [...ACME.models, { id: 'm2', baseUrl: URL_A }] }),
      'NEW_KEY',
    ],
    ["the new key, by way of the provider's URL", withAcme({ models: [{ id: 'm1', baseUrl: URL_B }] }), 'NEW_KEY'],
    ['an auth profile', withAcme({}, { auth: { profiles: { 'acme:work': { provider: 'acme' } } } }), 'NEW_KEY'],
    [
      "a fallback's auth profile",
      createConfig({ primary: 'acme/m1', fallbacks: ['acme/m1@work'] }, { acme: ACME }),
      'NEW_KEY',
    ],
  ])('apply refuses to expose %s', async (_name, config, apiKeyEnv) => {
    const sandbox = createSandbox({ [CONFIG]: config });
    await expect(apply({ ...sandbox, identity: movedIdentity, apiKeyEnv })).rejects.toMatchObject(
      matchError('credential-exposure'),
    );
  });

  test('a move with a new key removes the headers for the previous origin', async () => {
    const headers = { 'X-Key': 'acme-key' };
    const sandbox = createSandbox({ [CONFIG]: withAcme({ headers, models: [{ id: 'm1', name: 'One', headers }] }) });
    await apply({ ...sandbox, identity: movedIdentity, apiKeyEnv: 'NEW_KEY' });
    expect(readConfigData(sandbox.home, CONFIG).models.providers.acme).toEqual({
      ...ACME,
      baseUrl: URL_B,
      apiKey: '${NEW_KEY}',
      auth: 'api-key',
    });
  });

  test("a move of a built-in provider displaces the provider's key variable", async () => {
    const sandbox = createSandbox({ [CONFIG]: createConfig('together/m1') }, { TOGETHER_API_KEY: 'together-key' });
    await apply({ ...sandbox, identity: createRouteIdentity({ ...ACME_ROUTE, providerKey: 'together' }) });
    expect(readConfigData(sandbox.home, CONFIG).models.providers.together).toMatchObject({
      apiKey: 'unused',
      auth: 'api-key',
    });
  });

  test("restore refuses to pair the home's memory search key with the backup's URL", async () => {
    const withRemote = (remote) => ({ [CONFIG]: { ...ACME_CONFIG, memory: { search: { remote } } } });
    const sandbox = createSandbox(withRemote({ baseUrl: URL_B, apiKey: 'embedding-key' }));
    await apply({ ...sandbox, identity: createRouteIdentity(ACME_ROUTE) });
    const { home: from } = createSandbox(withRemote({ baseUrl: URL_A }));
    await expect(restore({ ...sandbox, from })).rejects.toMatchObject(matchError('credential-exposure'));
  });
});

describe('a setting that defeats the profile is refused', () => {
  const reference = 'acme/m1';
  const callCompat = (otherKeys, input = { toolSearch: false }, route = {}) =>
    callHelper(proposeCompatEdits, {
      operation: 'optimize',
      documents: { config: { ...ACME_CONFIG, ...otherKeys } },
      ...{ providerKey: 'acme', model: 'm1', url: URL_A, input, ...route },
    });
  const withAgents = (defaults, entries) => ({ agents: { defaults: { model: reference, ...defaults }, entries } });
  const createModelSetting = (codeMode) => ({ models: { [reference]: { codeMode } } });
  const codeModeOn = { tools: { codeMode: true } };

  test.each([
    ['tools.codeMode is true', codeModeOn],
    ['tools.codeMode is true', { tools: { codeMode: { enabled: true } } }],
    ['agents.entries.coder.tools.codeMode is true', withAgents({}, { main: {}, coder: codeModeOn })],
    ['agents.defaults.models["acme/m1"].codeMode is true', withAgents(createModelSetting(true))],
    ['agents.entries.main.models["acme/m1"].codeMode is true', withAgents({}, { main: createModelSetting(true) })],
    [
      'agents.entries.coder.tools.codeMode is true',
      withAgents(
        {},
        { main: {}, coder: { ...codeModeOn, model: { primary: 'ollama/other', fallbacks: [reference] } } },
      ),
    ],
    [
      'tools.codeMode is auto',
      { models: { providers: { acme: { ...ACME, models: [{ id: 'm1', compat: { codeMode: 'preferred' } }] } } } },
    ],
  ])('Code Mode, where %s', (cause, otherKeys) => {
    expect(callCompat(otherKeys).refusal).toContain(`but ${cause}`);
  });

  test.each([
    ['is off for the model', { ...codeModeOn, ...withAgents(createModelSetting(false)) }],
    ['has limits but no "enabled"', { tools: { codeMode: { timeoutMs: 500 } } }],
    [
      'is on for an agent with another model',
      withAgents({}, { main: {}, coder: { ...codeModeOn, model: 'ollama/other' } }),
    ],
  ])('but not Code Mode that %s', (_name, otherKeys) => {
    expect(callCompat(otherKeys).refusal).toBeUndefined();
  });

  test("a plugin setting under one of OpenClaw's own provider keys", () => {
    const route = { providerKey: 'nvidia', model: 'z-ai/glm-5.1', url: NVIDIA_URL };
    expect(callCompat({}, { keepToolCallsOnStop: true }, route).refusal).toContain(
      'OpenClaw reserves the provider key "nvidia"',
    );
  });

  test("compat flags that a built-in provider's catalog overrides", () => {
    const route = { providerKey: 'nvidia', model: 'z-ai/glm-5.1', url: NVIDIA_URL };
    expect(callCompat({}, { compat: { maxTokensField: 'max_tokens' } }, route).refusal).toContain('its own catalog');
  });

  test('compat flags for an unlisted model create a valid entry', () => {
    const { after } = callCompat(createConfig('acme/m2'), { compat: { supportsStore: false } }, { model: 'm2' });
    expect(after.config.models.providers.acme.models[1]).toEqual({
      id: 'm2',
      name: 'm2',
      compat: { supportsStore: false },
    });
  });

  test.each([
    [['plugins', 'allow'], ['telegram'], 'plugins.allow'],
    [['plugins', 'deny'], [' Modelfit-Model-Compat'], 'plugins.deny'],
    [['tools', 'codeMode'], true, 'Code Mode'],
  ])('%j, set after apply, is reported by status and restart', async (path, value, cause) => {
    const sandbox = createSandbox({});
    await apply({ ...sandbox, identity: kimiIdentity });
    editConfig(sandbox.home, path, value, CONFIG);
    const report = await status(sandbox);
    expect(report.summary).toBe('drifted');
    expect(JSON.stringify(report.observed)).toContain(cause);
    await expect(restart(sandbox)).rejects.toThrow(cause);
  });
});

test('status reports a change to a route that needed no edit', async () => {
  const sandbox = createSandbox({ [CONFIG]: ACME_CONFIG });
  await apply({ ...sandbox, identity: createRouteIdentity(ACME_ROUTE) });
  editConfig(sandbox.home, ['agents', 'entries', 'main', 'model'], 'ollama/other', CONFIG);
  expect((await status(sandbox)).summary).toBe('drifted');
});

test('apply says that saved conversations may pin the previous model, only if the model changes', async () => {
  const sandbox = createSandbox({ [CONFIG]: ACME_CONFIG, '.openclaw/agents/main/agent/openclaw-agent.sqlite': '' });
  const applyModel = (modelId) => apply({ ...sandbox, identity: createRouteIdentity({ ...ACME_ROUTE, modelId }) });
  expect((await applyModel('m1')).notices).toEqual([]);
  expect((await applyModel('m2')).notices).toEqual([expect.stringMatching(/acme\/m1.*\/model default/)]);
});
