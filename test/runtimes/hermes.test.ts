import { describe, expect, test } from 'vitest';
import route from '../../agents/hermes/helper/route.ts';
import { callHelper, identifyWith, MODEL, URL_A, URL_B } from './call-helper.ts';

const SECRET = '[redacted]';
const NVIDIA_URL = 'https://integrate.api.nvidia.com/v1';
const OPENROUTER_URL = 'https://openrouter.ai/api/v1';
const NEW_KEY = { apiKeyEnv: 'KEY' };
const createReference = (name) => `\${${name}}`;
const createDocuments = (model, config = {}, documents = {}) => ({
  config: { model: { default: MODEL, ...model }, ...config },
  ...documents,
});

describe('identifies the route, and proposes no edit for it', () => {
  test.each([
    {
      name: 'a custom_providers entry',
      documents: createDocuments(
        { provider: 'custom:my-box-(gpu)', base_url: URL_B },
        { custom_providers: [{ name: 'My Box (GPU)', baseUrl: URL_A, key_env: 'BOX_KEY' }] },
      ),
      expected: { providerKey: 'my-box-gpu', baseUrl: URL_A },
    },
    {
      name: 'a providers entry, selected by its display name',
      documents: createDocuments(
        { provider: 'The Lab' },
        { providers: { lab: { name: 'The Lab', api: URL_A, base_url: URL_B, transport: 'codex_responses' } } },
      ),
      expected: { providerKey: 'lab', baseUrl: URL_A, api: 'openai-responses' },
    },
    {
      name: 'the default model of a providers entry',
      documents: { config: { model: { provider: 'lab' }, providers: { lab: { url: URL_A, default_model: MODEL } } } },
      expected: { providerKey: 'lab', baseUrl: URL_A },
    },
    {
      name: 'a providers entry named "custom"',
      documents: createDocuments({ provider: 'custom', base_url: URL_B }, { providers: { custom: { url: URL_A } } }),
      expected: { providerKey: 'custom', baseUrl: URL_A },
    },
    {
      name: 'a built-in provider, which a providers entry of the same name does not shadow',
      documents: createDocuments({ provider: 'nvidia' }, { providers: { nvidia: { base_url: URL_A } } }),
      expected: { providerKey: 'nvidia', baseUrl: NVIDIA_URL },
    },
    {
      name: "a built-in provider's URL variable, over model.base_url",
      documents: createDocuments({ provider: 'nvidia', base_url: URL_B }, {}, { dotenv: { NVIDIA_BASE_URL: URL_A } }),
      environment: { NVIDIA_BASE_URL: URL_B },
      expected: { providerKey: 'nvidia', baseUrl: URL_A },
    },
    {
      name: 'anthropic, which ignores a base_url of another vendor',
      documents: createDocuments({ provider: 'anthropic', base_url: OPENROUTER_URL }),
      expected: { providerKey: 'anthropic', baseUrl: 'https://api.anthropic.com', api: 'anthropic-messages' },
    },
    {
      name: 'a provider that chooses the API by model',
      documents: createDocuments({ provider: 'zen', default: 'claude-x', api_mode: 'chat_completions' }),
      expected: {
        providerKey: 'opencode-zen',
        modelId: 'claude-x',
        baseUrl: 'https://opencode.ai/zen',
        api: 'anthropic-messages',
      },
    },
    {
      name: "Gemini's native API",
      documents: createDocuments({ provider: 'gemini' }),
      expected: {
        providerKey: 'gemini',
        baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
        api: 'google-generative-ai',
      },
    },
    {
      name: 'auto with an OpenRouter key',
      documents: createDocuments({ provider: 'auto', base_url: OPENROUTER_URL }),
      environment: { OPENROUTER_API_KEY: SECRET, NVIDIA_API_KEY: SECRET },
      expected: { providerKey: 'openrouter', baseUrl: OPENROUTER_URL },
    },
    {
      name: "a bare model id with another provider's key",
      documents: { config: { model: MODEL }, dotenv: { NVIDIA_API_KEY: SECRET } },
      expected: { providerKey: 'nvidia', baseUrl: NVIDIA_URL },
    },
    {
      name: 'CUSTOM_BASE_URL, over model.base_url',
      documents: createDocuments({ provider: 'vllm', base_url: URL_B }, {}, { dotenv: { CUSTOM_BASE_URL: URL_A } }),
      expected: { providerKey: 'custom', baseUrl: URL_A },
    },
    {
      name: 'variable references under the older key names',
      documents: { config: { model: { name: createReference('LAB_MODEL') }, api_base: createReference('LAB_URL') } },
      environment: { LAB_MODEL: MODEL, LAB_URL: `${URL_A}/anthropic` },
      expected: { providerKey: 'custom', baseUrl: `${URL_A}/anthropic`, api: 'anthropic-messages' },
    },
    {
      name: 'the managed config, over config.yaml',
      documents: createDocuments(
        { provider: 'custom', base_url: URL_B },
        {},
        { 'managed-config': { model: { base_url: URL_A } } },
      ),
      expected: { providerKey: 'custom', baseUrl: URL_A },
    },
  ])('$name', ({ documents, environment, expected }) => {
    const facts = { modelId: MODEL, api: 'openai-completions', ...expected };
    const { routes: _routes, ...defaultFacts } = identifyWith(route, documents, environment);
    expect(defaultFacts).toEqual(facts);
    const { providerKey, modelId: model, api, baseUrl: url } = facts;
    const { edits, refusal } = callHelper(route, { documents, environment, providerKey, model, api, url });
    expect({ edits, refusal }).toEqual({ edits: [], refusal: undefined });
  });
});

describe('identify reports what it cannot determine', () => {
  test.each([
    [{ provider: 'custom', base_url: createReference('LAB_URL') }, {}, 'LAB_URL'],
    [{ provider: 'zai' }, {}, 'GLM_BASE_URL'],
    [{ provider: 'bedrock' }, {}, 'unsupportedApi'],
    [{}, { HERMES_INFERENCE_PROVIDER: 'nvidia', OPENROUTER_API_KEY: SECRET }, 'model.provider'],
  ])('%j with %j', (model, environment, expectedText) => {
    const facts = identifyWith(route, createDocuments(model), environment);
    expect(facts.baseUrl).toBeUndefined();
    expect(JSON.stringify(facts)).toContain(expectedText);
  });
});

describe('a new route', () => {
  test('removes every spelling of the old endpoint from a named provider and the model block', () => {
    const config = {
      model: { provider: 'custom', default: 'old', base_url: URL_A, api_key: SECRET, context_length: 70000 },
      providers: { inference: { api: URL_A, url: URL_A, default_model: 'old', api_key: SECRET } },
    };
    expect(callHelper(route, { documents: { config }, input: NEW_KEY }).after.config).toEqual({
      model: { provider: 'custom:inference', default: MODEL, context_length: 70000 },
      providers: { inference: { base_url: URL_B, api_mode: 'chat_completions', key_env: 'KEY' } },
    });
  });

  test('edits a custom_providers entry in place', () => {
    const entry = { name: 'Inference', base_url: URL_A, key_env: 'OLD_KEY', extra_body: { top_k: 20 } };
    const { after } = callHelper(route, { documents: { config: { custom_providers: [entry] } }, input: NEW_KEY });
    expect(after.config).toEqual({
      model: { provider: 'custom:inference', default: MODEL },
      custom_providers: [{ ...entry, base_url: URL_B, api_mode: 'chat_completions', key_env: 'KEY' }],
    });
  });

  test('changes only the model id when the endpoint stays', () => {
    const model = { provider: 'custom', default: 'old', base_url: URL_B, api_key: SECRET };
    const { after } = callHelper(route, { providerKey: 'custom', documents: { config: { model } } });
    expect(after.config).toEqual({ model: { ...model, default: MODEL } });
  });

  test('selects a built-in provider only at its own URL and with its own key variable', () => {
    const documents = createDocuments({ provider: 'custom', api_key: SECRET }, { base_url: URL_A });
    const getConfig = (options) =>
      callHelper(route, { documents, providerKey: 'nvidia', url: NVIDIA_URL, ...options }).after.config;
    expect(getConfig({})).toEqual({ model: { provider: 'nvidia', default: MODEL } });
    expect(getConfig({ input: { apiKeyEnv: 'NVIDIA_API_KEY' } }).model.provider).toBe('nvidia');
    expect(getConfig({ input: NEW_KEY }).model.provider).toBe('custom:nvidia');
    expect(getConfig({ url: URL_B }).model.provider).toBe('custom:nvidia');
  });

  test.each(['', 'old/model', null])('replaces a model given as %j with a block', (model) => {
    const { after } = callHelper(route, { documents: { config: { model } } });
    expect(after.config.model).toEqual({ provider: 'custom:inference', default: MODEL });
  });

  test('is accepted beside pool entries that only mirror the config', () => {
    const documents = {
      config: { providers: { inference: { base_url: URL_A, api_key: SECRET } } },
      auth: { credential_pool: { 'custom:inference': [{ source: 'config:inference' }] } },
    };
    expect(callHelper(route, { documents, input: NEW_KEY }).refusal).toBeUndefined();
  });

  const pool = { credential_pool: { 'custom:inference': [{ source: 'manual', access_token: SECRET }] } };
  const sameUrlProvider = { config: { providers: { other: { base_url: URL_B, api_key: SECRET } } } };
  test.each([
    ['CUSTOM_BASE_URL', { providerKey: 'custom', documents: { dotenv: { CUSTOM_BASE_URL: URL_A } } }],
    ['openai-responses', { providerKey: 'custom', api: 'openai-responses' }],
    ['another key than KEY', { providerKey: 'custom', documents: sameUrlProvider, input: NEW_KEY }],
    ['same URL', { documents: sameUrlProvider, input: NEW_KEY }],
    ['hermes auth remove', { documents: { auth: pool }, input: NEW_KEY }],
    ['hermes auth remove', { documents: { 'root-auth': pool }, input: NEW_KEY }],
    ['enabled is false', { documents: { config: { providers: { inference: { enabled: false } } } } }],
    ['model.default', { documents: { 'managed-config': { model: { default: 'fixed' } } } }],
    ['HERMES_INFERENCE_MODEL', { environment: { HERMES_INFERENCE_MODEL: 'old' } }],
    ['unsupported API', { providerKey: 'bedrock', documents: createDocuments({ provider: 'bedrock' }) }],
    [
      'NVIDIA_BASE_URL',
      {
        providerKey: 'nvidia',
        documents: createDocuments({ provider: 'nvidia' }, {}, { dotenv: { NVIDIA_BASE_URL: SECRET } }),
      },
    ],
    ['GLM_BASE_URL', { providerKey: 'zai', documents: createDocuments({ provider: 'zai' }) }],
  ])('is refused, naming "%s", where Hermes would not follow it', (expectedText, options) => {
    expect(callHelper(route, options)).toMatchObject({ edits: [], refusal: expect.stringContaining(expectedText) });
  });
});
