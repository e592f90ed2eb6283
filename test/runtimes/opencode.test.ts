import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import listCredentialBindings from '../../agents/opencode/helper/credentials.ts';
import applyModelCompat from '../../agents/opencode/helper/model-compat.ts';
import route from '../../agents/opencode/helper/route.ts';
import plugin from '../../agents/opencode/optimizations/artifacts/model-compat/index.ts';
import { apply, identify, unapply } from '../../runtime/lifecycle/index.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createRuntimesCatalog, RUNTIMES } from '../support/runtimes.ts';
import { buildTestCatalog, readAgentFiles, readConfigData } from '../support/sandbox.ts';
import { callHelper, identifyWith, MODEL, URL_A, URL_B } from './call-helper.ts';

const CONFIG = '.config/opencode/opencode.json';
const OPENAI_URL = 'https://api.openai.com/v1';
const artifacts = { 'model-compat': { directory: '/artifact' } };

const createConfig = (entry = {}, options = {}) => ({
  model: `local/${MODEL}`,
  provider: { local: { options: { baseURL: URL_B, ...options }, models: { [MODEL]: entry } } },
});
const optimize = (input, documents, options) =>
  callHelper(applyModelCompat, {
    operation: 'optimize',
    providerKey: 'local',
    input,
    documents,
    artifacts,
    ...options,
  });

describe('identify', () => {
  test('lists each model once, with its roles, key source and settings', () => {
    const config = {
      ...createConfig({ reasoning: true, limit: { context: 0, output: 99 } }, { apiKey: '{env:KEY}' }),
      small_model: 'openai/gpt-5-nano',
      agent: { plan: { model: `local/${MODEL}` }, unused: { model: 'local/other', disable: true } },
    };
    config.provider.local.models.alias = { id: 'acme/wire-id' };
    expect(identifyWith(route, { config }).routes).toMatchObject([
      {
        roles: ['default', 'agent:plan'],
        capabilities: { maxOutputTokens: 99, reasoning: true },
        credential: { kind: 'variable', name: 'KEY' },
      },
      {
        roles: ['auxiliary:small'],
        api: 'openai-responses',
        baseUrl: OPENAI_URL,
        credential: { name: 'OPENAI_API_KEY' },
      },
      { roles: ['available'], modelId: 'acme/wire-id', baseUrl: URL_B },
    ]);
  });

  test.each([
    ['another client library', { config: { model: 'google/gemini-3-pro' } }, {}, '@ai-sdk/google'],
    ['an OAuth login', { config: { model: 'openai/gpt-5' }, auth: { openai: { refresh: '' } } }, {}, 'OAuth'],
    ['redacted inline config', { config: createConfig() }, { OPENCODE_CONFIG_CONTENT: '[redacted]' }, 'cannot read'],
  ])('reports %s as unsupported', (_name, documents, environment, reason) => {
    expect(identifyWith(route, documents, environment).unsupportedApi).toContain(reason);
  });

  test('skips a recent model that is no longer available', () => {
    const recent = ['anthropic', 'local'].map((providerID) => ({ providerID, modelID: MODEL }));
    const documents = { config: { ...createConfig(), model: undefined }, state: { recent } };
    expect(identifyWith(route, documents).providerKey).toBe('local');
    expect(identifyWith(route, { ...documents }, { ANTHROPIC_API_KEY: '[redacted]' }).providerKey).toBe('anthropic');
  });
});

describe('route', () => {
  test('selects an alias by its key, on the default agent if that has a model', () => {
    const config = createConfig();
    config.provider.local.models = { alias: { id: MODEL } };
    config.agent = { build: { model: 'other/model' } };
    expect(callHelper(route, { providerKey: 'local', documents: { config } }).edits).toEqual([
      { file: 'config', path: ['agent', 'build', 'model'], value: 'local/alias' },
    ]);
  });

  test("does not let a client library send its vendor's key to another origin", () => {
    const { after } = callHelper(route, { providerKey: 'local', api: 'openai-responses' });
    const { bindings } = listCredentialBindings({ documents: after, environment: {} }).output;
    expect(bindings.filter(({ url }) => url === URL_B)).toEqual([
      { credential: { file: 'config', path: ['provider', 'local', 'options', 'apiKey'] }, url: URL_B },
    ]);
  });

  test.each([
    ['a model that a higher layer selects', { documents: { 'higher-0': { model: 'a/b' } } }, 'sets model'],
    ['a disabled provider', { documents: { config: { disabled_providers: ['inference'] } } }, 'disabled_providers'],
    ['chat completions under openai', { providerKey: 'openai' }, 'openai-responses only'],
    ['text that opencode would expand', { input: { modelSettings: { family: '{file:~/.ssh/id}' } } }, 'expand'],
    ['an unknown role', { input: { roles: ['auxiliary:vision'] } }, 'got auxiliary:vision'],
  ])('refuses %s', (_name, options, reason) => {
    expect(callHelper(route, options)).toMatchObject({ edits: [], refusal: expect.stringContaining(reason) });
  });
});

describe('opencode.model-compat', () => {
  test('writes both keys of a limit, and keeps a lower one', () => {
    const getLimit = (limit) =>
      optimize({ maxOutputTokens: 100 }, { config: createConfig({ limit }) }).after.config.provider.local.models[MODEL]
        .limit;
    expect(getLimit(undefined)).toEqual({ output: 100, context: 0 });
    expect(getLimit({ context: 900, output: 50 })).toEqual({ context: 900, output: 50 });
  });

  test("limits a built-in provider's model through the plugin, which keeps the catalog's other limit", () => {
    const { config } = optimize({ maxOutputTokens: 100 }, {}, { providerKey: 'groq' }).after;
    expect(config.plugin).toEqual(['/artifact/index.js']);
    plugin.server().config(config);
    expect(config.provider.groq.models).toEqual({ [MODEL]: { limit: { output: 100 } } });
  });

  test('transforms the requests of its own model only', () => {
    const { config } = optimize({ request: { omitFields: ['store'] } }, { config: createConfig() }).after;
    const { options } = config.provider.local;
    options.fetch = (_url, { body }) => JSON.parse(body);
    plugin.server().config(config);
    const sendRequest = (model) => options.fetch(URL_B, { body: JSON.stringify({ model, store: false }) });
    expect([sendRequest(MODEL), sendRequest('other')]).toEqual([{ model: MODEL }, { model: 'other', store: false }]);
  });

  test('keeps the plugins of another global file, and refuses if plugins are disabled', () => {
    const input = { request: { omitFields: ['store'] } };
    const documents = { config: createConfig(), 'sibling-0': { plugin: ['mine'] } };
    expect(optimize(input, documents).after.config.plugin).toEqual(['mine', '/artifact/index.js']);
    expect(optimize(input, { ...documents }, { environment: { OPENCODE_PURE: '1' } }).refusal).toContain(
      'OPENCODE_PURE',
    );
  });
});

describe('on files', async () => {
  const catalog = await buildTestCatalog(createRuntimesCatalog());
  const [identity] = RUNTIMES.find(({ packageId }) => packageId === 'opencode').identities;
  const createOptions = (home) => ({ catalog, home, environment: { HOME: home }, ...identity.agentRuntime });

  test('edits the existing file of the highest precedence, and unapply restores it', async () => {
    const files = { [CONFIG]: '{ "model": "a/b" }\n', [`${CONFIG}c`]: '// mine\n{ "model": "c/d" }\n' };
    const options = createOptions(createTempDirectory(files));
    await apply({ ...options, identity, apiKeyEnv: 'NEW_KEY' });
    expect(readAgentFiles(options.home)[CONFIG]).toBe(files[CONFIG]);
    expect(readConfigData(options.home, `${CONFIG}c`).model).toBe('inference/example/chat');
    await unapply(options);
    expect(readAgentFiles(options.home)).toEqual(files);
  });

  test("reads a project's files up to its Git root, for the caller's own home only", async () => {
    const createFile = (baseURL) => JSON.stringify(createConfig({}, { baseURL }));
    const parent = createTempDirectory({
      '.opencode/opencode.json': createFile('https://outside.example/v1'),
      'project/.git': 'gitdir: elsewhere\n',
      'project/opencode.json': createFile(URL_A),
    });
    mkdirSync(join(parent, 'project/src'));
    const workingDirectory = vi.spyOn(process, 'cwd').mockReturnValue(join(parent, 'project/src'));
    onTestFinished(() => workingDirectory.mockRestore());
    const options = createOptions(createTempDirectory({ [CONFIG]: createFile(URL_B) }));
    const identifyUrl = async (overrides) =>
      (await identify({ ...options, ...overrides })).identity.inference.endpoint.url;
    expect([await identifyUrl(), await identifyUrl({ environment: {} })]).toEqual([URL_A, URL_B]);
  });
});
