import { describe, expect, test } from 'vitest';
import applyModelCompat from '../../agents/deepseek-harness/helper/model-compat.ts';
import route from '../../agents/deepseek-harness/helper/route.ts';
import { callHelper, identifyWith, MODEL, URL_B } from './call-helper.ts';

const CATALOG_ROUTE = { providerKey: 'deepseek', model: 'deepseek-v4-pro', url: 'https://api.deepseek.com' };
const NATIVE_ROUTE = { ...CATALOG_ROUTE, providerKey: 'deepseek-official' };

function createDocuments(entry = {}, provider = {}, selection = {}) {
  const models = [{ id: MODEL, ...entry }, { id: 'other' }];
  const inference = { api: 'openai-completions', baseURL: URL_B, apiKeyEnv: 'KEY', models, ...provider };
  return {
    settings: {
      'agent-default-model': { provider: 'inference', model: MODEL, ...selection },
      'llm-pi-ai': { providers: { inference } },
    },
  };
}

const optimize = (input, options) => callHelper(applyModelCompat, { operation: 'optimize', input, ...options });

describe('identify', () => {
  test('lists each model with its role and settings', () => {
    const entry = { maxTokens: 99, reasoningEfforts: { off: null, high: 'high' } };
    const documents = createDocuments(entry, { compat: { supportsStore: false } }, { reasoningEffort: 'high' });
    const [first, second] = identifyWith(route, documents).routes;
    expect(first).toMatchObject({ roles: ['default'], capabilities: { maxOutputTokens: 99, reasoning: true } });
    expect(second).toMatchObject({ roles: ['available'], modelId: 'other' });
    const provider = { compat: { supportsStore: false } };
    expect([first.modelSettings, second.modelSettings]).toEqual([
      { ...entry, reasoningEffort: 'high', provider },
      { provider },
    ]);
  });

  test("takes a key from the process, then the store, then the project's .env, then its own", () => {
    const files = ['credentials', 'project-env', 'user-env'];
    const findSource = (names, environment) => {
      const keyDocuments = Object.fromEntries(names.map((name) => [name, { KEY: '[redacted]' }]));
      return identifyWith(route, { ...createDocuments(), ...keyDocuments }, environment).routes[0].credential;
    };
    expect(findSource(files, { KEY: '[redacted]' })).toEqual({ kind: 'variable', name: 'KEY' });
    expect(files.map((_, index) => findSource(files.slice(index)).file)).toEqual(files);
  });

  test('reports a patch of a model plugin, and ignores a comment and other plugins', () => {
    const findReason = (patch) => identifyWith(route, { ...createDocuments(), 'web-patch': patch }).unsupportedApi;
    expect(findReason('- id: llm-pi-ai\n  config: !!js load()\n')).toContain('llm-pi-ai');
    expect(findReason('# - id: llm-pi-ai\n- id: settings-ui\n')).toBeUndefined();
  });
});

describe('route', () => {
  test('selects a built-in model without a list, which would hide the catalog', () => {
    const { after } = callHelper(route, { ...CATALOG_ROUTE, input: { apiKeyEnv: 'KEY' } });
    expect(after.settings['llm-pi-ai']).toEqual({ providers: { deepseek: { apiKeyEnv: 'KEY' } } });
  });

  test('removes a selected reasoning level that the new model does not offer', () => {
    const documents = createDocuments({ reasoningEfforts: { high: 'high' } }, {}, { reasoningEffort: 'high' });
    const { after } = callHelper(route, { documents, model: 'other' });
    expect(after.settings['agent-default-model']).toEqual({ provider: 'inference', model: 'other' });
  });

  test('gives a new provider without a key the header that pi-ai requires', () => {
    const { providers } = callHelper(route).after.settings['llm-pi-ai'];
    expect(providers.inference.headers).toEqual({ Authorization: 'Bearer unused' });
  });

  test.each([
    ['an API that another model does not use', { documents: createDocuments(), api: 'openai-responses' }, 'one API'],
    ['Messages on the native provider', { ...NATIVE_ROUTE, api: 'anthropic-messages' }, 'got anthropic-messages'],
    [
      'a model without the required level',
      { documents: createDocuments({}, { reasoning: 'high' }), model: 'new' },
      'level high',
    ],
    [
      'an unlisted model beside overrides',
      {
        providerKey: 'deepseek',
        documents: {
          settings: { 'llm-pi-ai': { providers: { deepseek: { modelOverrides: { 'deepseek-v4-pro': {} } } } } },
        },
      },
      'modelOverrides',
    ],
  ])('refuses %s', (_name, options, reason) => {
    expect(callHelper(route, options)).toMatchObject({ edits: [], refusal: expect.stringContaining(reason) });
  });
});

describe('deepseek-harness.model-compat', () => {
  test.each([
    [
      { documents: createDocuments() },
      ['llm-pi-ai', 'providers', 'inference', 'models', { where: 'id', equals: MODEL }],
    ],
    [CATALOG_ROUTE, ['llm-pi-ai', 'providers', 'deepseek', 'modelOverrides', 'deepseek-v4-pro']],
    [NATIVE_ROUTE, ['llm-deepseek']],
  ])('writes a limit where the provider reads it (%#)', (options, parentPath) => {
    expect(optimize({ maxTokens: 100 }, options).edits).toEqual([
      { file: 'settings', path: [...parentPath, 'maxTokens'], value: 100 },
    ]);
  });

  test("keeps the user's lower limit", () => {
    expect(optimize({ maxTokens: 100 }, { documents: createDocuments({ maxTokens: 50 }) }).edits).toEqual([]);
  });

  test.each([
    [
      'a flag of another API',
      { compat: { supportsStore: false } },
      { api: 'openai-responses' },
      'got openai-responses',
    ],
    ['a flag on the native provider', { compat: { supportsStore: false } }, NATIVE_ROUTE, 'takes no'],
    ['an undeclared level', { reasoningEfforts: { high: 'low' } }, {}, 'does not declare'],
    [
      'a flag that the user sets otherwise',
      { compat: { supportsStore: false } },
      { documents: createDocuments({ compat: { supportsStore: true } }) },
      'another value',
    ],
  ])('refuses %s', (_name, input, options, reason) => {
    expect(optimize(input, options)).toMatchObject({ edits: [], refusal: expect.stringContaining(reason) });
  });
});
