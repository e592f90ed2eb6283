import { describe, expect, test } from 'vitest';
import modelCompat from '../../agents/pi/helper/model-compat.ts';
import route from '../../agents/pi/helper/route.ts';
import { callHelper, identifyWith, MODEL, URL_A, URL_B } from './call-helper.ts';

const createDocuments = (inference, otherDocuments = {}) => ({
  models: { providers: { inference } },
  ...otherDocuments,
});
const OPENROUTER = { providerKey: 'openrouter', url: 'https://openrouter.ai/api/v1' };
const ANTHROPIC = {
  providerKey: 'anthropic',
  model: 'claude-sonnet-4-6',
  api: 'anthropic-messages',
  url: 'https://api.anthropic.com',
};
const SONNET_SETTINGS = { defaultProvider: 'anthropic', defaultModel: ANTHROPIC.model };
const SETTINGS = { defaultProvider: 'inference', defaultModel: MODEL };
const PROVIDER = { baseUrl: URL_B, api: 'openai-completions', apiKey: '[redacted]', models: [{ id: MODEL }] };

describe('route', () => {
  test('replaces a stale URL and API, on the provider and on the model, and keeps the tuning', () => {
    const stale = { baseUrl: URL_A, api: 'openai-responses' };
    const documents = createDocuments({ ...stale, models: [{ id: MODEL, ...stale, contextWindow: 9000 }] });
    const { after } = callHelper(route, { documents, input: { apiKeyEnv: 'NEW_KEY' } });
    expect(after).toEqual(
      createDocuments(
        {
          baseUrl: URL_B,
          api: 'openai-completions',
          apiKey: expect.stringMatching(/^\$\{NEW_KEY\}$/),
          models: [{ id: MODEL, contextWindow: 9000 }],
        },
        { settings: { defaultProvider: 'inference', defaultModel: MODEL } },
      ),
    );
  });

  test('sets a placeholder key for a built-in provider on another origin than its own', () => {
    const getApiKey = (options) => callHelper(route, options).after.models.providers.openrouter.apiKey;
    expect(getApiKey({ ...OPENROUTER, baseUrl: URL_B })).toBe('unused');
    expect(getApiKey(OPENROUTER)).toBeUndefined();
  });

  test("defines a model only if Pi's catalogs lack it or use another API for it", () => {
    const listEntries = (options) =>
      callHelper(route, { ...ANTHROPIC, ...options }).after.models?.providers.anthropic.models;
    const createCatalogs = (lastModified) => ({
      catalogs: {
        anthropic: { lastModified, models: [{ id: 'claude-next', api: ANTHROPIC.api, baseUrl: ANTHROPIC.url }] },
      },
    });
    expect(listEntries({})).toBeUndefined();
    expect(listEntries({ url: URL_B })).toBeUndefined();
    expect(listEntries({ model: 'claude-next', documents: createCatalogs(Date.UTC(2099, 0)) })).toBeUndefined();
    expect(listEntries({ model: 'claude-next', documents: createCatalogs(1) })).toEqual([{ id: 'claude-next' }]);
    expect(listEntries({ api: 'openai-completions' })).toEqual([{ id: ANTHROPIC.model }]);
  });

  test.each([
    ['a built-in model', { settings: SONNET_SETTINGS }, ANTHROPIC],
    [
      'a built-in provider with a key',
      { settings: SONNET_SETTINGS, models: { providers: { anthropic: { apiKey: '[redacted]' } } } },
      ANTHROPIC,
    ],
    [
      'a built-in provider behind a proxy, whose api does not apply to catalog models',
      {
        settings: SONNET_SETTINGS,
        models: { providers: { anthropic: { baseUrl: URL_A, api: 'openai-completions' } } },
      },
      { ...ANTHROPIC, url: URL_A },
    ],
    [
      'an Anthropic model on OpenRouter',
      { settings: { defaultProvider: 'openrouter', defaultModel: 'anthropic/claude-sonnet-4.6' } },
      {
        ...ANTHROPIC,
        providerKey: 'openrouter',
        model: 'anthropic/claude-sonnet-4.6',
        url: 'https://openrouter.ai/api',
      },
    ],
    [
      'the last of two entries, beside an image model of the same id',
      createDocuments(
        { ...PROVIDER, models: [{ id: MODEL }, { id: MODEL, baseUrl: URL_A }, { id: MODEL, type: 'image' }] },
        { settings: SETTINGS },
      ),
      { providerKey: 'inference', model: MODEL, api: PROVIDER.api, url: URL_A },
    ],
  ])('identifies %s, and proposes no edit for that route', (_name, documents, expected) => {
    const { providerKey, model: modelId, api, url: baseUrl } = expected;
    expect(identifyWith(route, documents)).toMatchObject({ providerKey, modelId, api, baseUrl });
    expect(callHelper(route, { ...expected, documents })).toMatchObject({ edits: [], notices: [] });
  });

  test('keeps a reference to the named key variable, and a built-in provider that reads it', () => {
    const documents = createDocuments({ ...PROVIDER, apiKey: '$KEY' }, { settings: SETTINGS });
    expect(callHelper(route, { documents, input: { apiKeyEnv: 'KEY' } }).edits).toEqual([]);
    const builtIn = {
      ...ANTHROPIC,
      documents: { settings: SONNET_SETTINGS },
      input: { apiKeyEnv: 'ANTHROPIC_API_KEY' },
    };
    expect(callHelper(route, builtIn).edits).toEqual([]);
    expect(callHelper(route, { ...builtIn, environment: { ANTHROPIC_AUTH_TOKEN: '[redacted]' } }).edits).toHaveLength(
      1,
    );
  });

  test("changes neither the API nor the URL of the provider's other models", () => {
    const documents = createDocuments({
      ...PROVIDER,
      models: [{ id: 'other' }, { id: MODEL, baseUrl: `${URL_B}/old` }],
    });
    const { after } = callHelper(route, { documents, api: 'openai-responses', url: `${URL_B}/new` });
    const models = [{ id: 'other' }, { id: MODEL, baseUrl: `${URL_B}/new`, api: 'openai-responses' }];
    expect(after.models.providers.inference).toEqual({ ...PROVIDER, models });
  });

  test.each([
    [['inference/*'], 'small'],
    [['INFERENCE/LARGE-1:high', 'small'], 'large-1'],
    [['large'], 'large-2'],
    [['small', MODEL], MODEL],
    [['inference/**'], MODEL],
    [['claude-sonnet-4-6'], MODEL],
  ])('with enabledModels %j, identifies %s', (enabledModels, expectedId) => {
    const models = ['small', 'large-1', 'large-2', 'large-3-20260101', MODEL].map((id) => ({ id }));
    const documents = createDocuments({ ...PROVIDER, models }, { settings: { ...SETTINGS, enabledModels } });
    expect(identifyWith(route, documents).modelId).toBe(expectedId);
    expect(callHelper(route, { documents, model: expectedId }).edits).toEqual([]);
    expect(identifyWith(route, callHelper(route, { documents, model: 'new/model' }).after).modelId).toBe('new/model');
  });

  test('reports an API that modelfit does not support', () => {
    const settings = { defaultProvider: 'mistral', defaultModel: 'mistral-medium-latest' };
    expect(identifyWith(route, { settings }).unsupportedApi).toContain('mistral-conversations');
  });

  test('refuses a key variable that a stored login would displace', () => {
    const getRefusal = (key) =>
      callHelper(route, { documents: { auth: { inference: { key } } }, input: { apiKeyEnv: 'KEY' } }).refusal;
    expect(getRefusal('[redacted]')).toContain('/logout');
    expect(getRefusal('$KEY')).toBeUndefined();
  });

  test('refuses to edit one of two entries with the same id', () => {
    const documents = createDocuments({ ...PROVIDER, models: [{ id: MODEL }, { id: MODEL, baseUrl: URL_A }] });
    expect(callHelper(route, { documents }).refusal).toContain('found 2');
  });
});

describe('routes', () => {
  const tunedModel = {
    id: MODEL,
    reasoning: true,
    maxTokens: 9000,
    compat: { supportsStore: false },
    headers: { a: '[redacted]' },
  };
  const documents = createDocuments(
    {
      ...PROVIDER,
      compat: { maxTokensField: 'max_tokens' },
      models: [{ id: 'qwen3:8b' }, tunedModel, { id: 'painter', type: 'image' }],
      modelOverrides: { [MODEL]: { maxTokens: 4000, samplingParams: { top_k: 20 }, compat: { modelfitRequest: {} } } },
    },
    {
      settings: {
        ...SETTINGS,
        defaultThinkingLevel: 'low',
        enabledModels: ['inference/**', 'anthropic/claude-sonnet-4-6', 'anthropic/*'],
      },
      auth: { anthropic: { type: 'oauth' } },
    },
  );
  const modelSettings = {
    reasoning: true,
    maxTokens: 4000,
    compat: { maxTokensField: 'max_tokens', supportsStore: false },
    samplingParams: { top_k: 20 },
    thinkingLevel: 'low',
  };

  test('identify lists each configured chat model once, the default first', () => {
    const { routes } = identifyWith(route, documents);
    expect(routes).toMatchObject([
      { roles: ['default'], modelId: MODEL, capabilities: { maxOutputTokens: 4000, reasoning: true } },
      { roles: ['available'], modelId: 'qwen3:8b', parameterCount: 8e9, capabilities: undefined },
      { roles: ['available'], modelId: 'claude-sonnet-4-6', familyId: 'claude', credential: { kind: 'store' } },
    ]);
    expect(routes[0].modelSettings).toEqual(modelSettings);
  });

  test('the route writes the settings that identify reports, and none that are in effect', () => {
    const { after } = callHelper(route, { input: { modelSettings } });
    expect(identifyWith(route, after).routes[0].modelSettings).toEqual(modelSettings);
    expect(callHelper(route, { documents, input: { modelSettings } }).edits).toEqual([]);
  });

  test("the settings reproduce an entry that replaces Pi's own definition", () => {
    const providers = { anthropic: { models: [{ id: ANTHROPIC.model }] } };
    const [{ modelSettings }] = identifyWith(route, { settings: SONNET_SETTINGS, models: { providers } }).routes;
    expect(callHelper(route, { ...ANTHROPIC, input: { modelSettings } }).after.models).toEqual({ providers });
  });

  test('a route that is not the default is declared and not selected', () => {
    const { after } = callHelper(route, { documents, model: 'second', input: { roles: ['available'] } });
    expect(after.models.providers.inference.models.at(-1)).toEqual({ id: 'second' });
    expect(after.settings).toEqual(documents.settings);
  });

  test.each([
    [{ apiKey: '$LAB_KEY' }, {}, { kind: 'variable', name: 'LAB_KEY' }],
    [{ apiKey: '![redacted]' }, {}, { kind: 'command' }],
    [{}, {}, { kind: 'file', file: 'models', path: ['providers', 'inference', 'apiKey'] }],
    [{}, { inference: { key: '[redacted]' } }, { kind: 'file', file: 'auth', path: ['inference', 'key'] }],
    [{ apiKey: undefined }, {}, { kind: 'none' }],
  ])('with the provider %j and the logins %j, the key comes from %j', (provider, auth, expected) => {
    const facts = identifyWith(route, createDocuments({ ...PROVIDER, ...provider }, { settings: SETTINGS, auth }));
    expect(facts.routes[0].credential).toEqual(expected);
  });
});

describe('pi.model-compat', () => {
  const chatTemplate = { kwargs: { force_nonempty_content: true }, thinkingSwitch: 'enable_thinking' };

  test('writes to the override of the one model', () => {
    const { after } = callHelper(modelCompat, { input: { compat: { supportsStore: false }, chatTemplate } });
    const chatTemplateKwargs = { force_nonempty_content: true, enable_thinking: { $var: 'thinking.enabled' } };
    const compat = { supportsStore: false, thinkingFormat: 'chat-template', chatTemplateKwargs };
    expect(after).toEqual(createDocuments({ modelOverrides: { [MODEL]: { reasoning: true, compat } } }));
  });

  test("refuses to override another value in the user's entry for the model, and accepts the same one", () => {
    const getRefusal = (maxTokensField) =>
      callHelper(modelCompat, {
        input: { compat: { maxTokensField: 'max_tokens' } },
        documents: createDocuments({ models: [{ id: MODEL, compat: { maxTokensField } }] }),
      }).refusal;
    expect(getRefusal('max_completion_tokens')).toContain('compat.maxTokensField');
    expect(getRefusal('max_tokens')).toBeUndefined();
  });

  test.each([
    { samplingParams: { chat_template_kwargs: {} } },
    { samplingParamsByThinkingLevel: { off: { chat_template_kwargs: {} } } },
  ])('refuses template arguments that %j would replace', (override) => {
    const documents = createDocuments({ modelOverrides: { [MODEL]: override } });
    expect(callHelper(modelCompat, { input: { chatTemplate }, documents }).refusal).toContain('samplingParams');
  });

  test.each([
    ['anthropic-messages', { compat: { supportsStore: false } }, 'supportsStore'],
    ['anthropic-messages', { samplingParams: { temperature: 1 } }, 'samplingParams'],
    ['openai-completions', { compat: { supportsMaxOutputTokens: false } }, 'supportsMaxOutputTokens'],
  ])('refuses for %s the setting %j, which has no effect there', (api, input, expectedName) => {
    expect(callHelper(modelCompat, { input, api })).toMatchObject({
      edits: [],
      refusal: expect.stringContaining(expectedName),
    });
  });

  test("edits a safeguard's key where the user has it, and keeps a lower limit", () => {
    const documents = createDocuments({ models: [{ id: MODEL, reasoning: true, maxTokens: 2000 }] });
    const { after } = callHelper(modelCompat, { documents, input: { reasoning: false, maxTokens: 4000 } });
    expect(after).toEqual(createDocuments({ models: [{ id: MODEL, reasoning: false, maxTokens: 2000 }] }));
    expect(callHelper(modelCompat, { documents: after, input: { reasoning: true } }).refusal).toContain('reasoning');
  });

  test('loads the extension for request transforms, unless the user has disabled it', () => {
    const options = {
      input: { request: { stringContent: true } },
      artifacts: { 'request-transforms': { directory: '/a/request-transforms' } },
    };
    expect(callHelper(modelCompat, options).after).toEqual(
      createDocuments(
        { modelOverrides: { [MODEL]: { compat: { modelfitRequest: { stringContent: true } } } } },
        { settings: { extensions: ['/a/request-transforms/index.js'] } },
      ),
    );
    const documents = { settings: { extensions: ['-/a/request-transforms/index.js'] } };
    expect(callHelper(modelCompat, { ...options, documents }).refusal).toContain('disables');
  });
});
