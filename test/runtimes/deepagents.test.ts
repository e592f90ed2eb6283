import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import applyHarnessProfile from '../../agents/langchain-deepagents-code/helper/harness-profile.ts';
import applyRequestSettings from '../../agents/langchain-deepagents-code/helper/request-settings.ts';
import handleRouteRequest from '../../agents/langchain-deepagents-code/helper/route.ts';
import { callHelper, identifyWith, MODEL, URL_A, URL_B } from './call-helper.ts';

const CHAT_OPENAI = 'langchain_openai:ChatOpenAI';
const OPENAI_URL = 'https://api.openai.com/v1';

const createDocuments = (providers, models = {}) => ({ config: { models: { providers, ...models } } });
const createAuth = (providerKey, entry = {}) => ({
  version: 1,
  credentials: { [providerKey]: { type: 'api_key', key: '[redacted]', ...entry } },
});

describe('the settings of 0.2.2', () => {
  const provider = { class_path: CHAT_OPENAI, base_url: URL_A };

  test('models.allowed passes over a default that it does not list, and refuses such a route', () => {
    const models = { default: 'other:big', recent: 'inference:small', allowed: ['inference:*'] };
    const documents = createDocuments({ inference: provider }, models);
    expect(identifyWith(handleRouteRequest, documents).modelId).toBe('small');
    expect(callHelper(handleRouteRequest, { documents }).refusal).toBeUndefined();
    expect(callHelper(handleRouteRequest, { documents, providerKey: 'other' }).refusal).toContain('models.allowed');
    const withoutDefault = createDocuments({}, { allowed: ['inference:*'] });
    expect(identifyWith(handleRouteRequest, withoutDefault, { OPENAI_API_KEY: 'key' }).modelId).toBeUndefined();
  });

  test('the summarization model is a route', () => {
    const { after } = callHelper(handleRouteRequest, { input: { roles: ['auxiliary:summarization'] } });
    expect(after.config.models.summarization_default).toBe(`inference:${MODEL}`);
    expect(identifyWith(handleRouteRequest, after).routes).toMatchObject([{ roles: ['auxiliary:summarization'] }]);
  });

  test("the administrator's config takes precedence, and an edit or a profile that it overrides is refused", () => {
    const documents = {
      ...createDocuments({ inference: provider }, { default: `inference:${MODEL}` }),
      'managed-config': { models: { providers: { inference: { base_url: URL_B, params: { temperature: 0 } } } } },
    };
    const getRefusal = (options) => callHelper(handleRouteRequest, { documents, ...options }).refusal;
    expect(identifyWith(handleRouteRequest, documents).baseUrl).toBe(URL_B);
    expect(getRefusal({ url: URL_B })).toBeUndefined();
    expect(getRefusal({ url: URL_A })).toContain('sets models.providers.inference.base_url');
    expect(getRefusal({ url: URL_B, input: { hasProfile: true } })).toContain('sets models.providers.inference.params');
  });

  test("the project's .env can be turned off, by the config or by a variable that overrides it", () => {
    const config = { models: { default: 'openai:gpt-5.4' }, startup: { read_project_dotenv: false } };
    const documents = { config, 'project-dotenv': { OPENAI_BASE_URL: URL_A } };
    expect(identifyWith(handleRouteRequest, documents).baseUrl).toBe(OPENAI_URL);
    expect(identifyWith(handleRouteRequest, documents, { DEEPAGENTS_CODE_READ_PROJECT_DOTENV: '1' }).baseUrl).toBe(
      URL_A,
    );
  });
});

describe('route', () => {
  test('replaces a stale class, URL, API and literal key, and keeps the other parameters', () => {
    const params = { api_key: '[redacted]', temperature: 0.2, [MODEL]: { use_responses_api: true, top_p: 0.9 } };
    const stale = { class_path: 'langchain_anthropic:ChatAnthropic', base_url: URL_A, models: ['old'], params };
    const { after } = callHelper(handleRouteRequest, {
      documents: createDocuments({ inference: stale }),
      input: { apiKeyEnv: 'KEY' },
    });
    const inference = {
      class_path: CHAT_OPENAI,
      base_url: URL_B,
      api_key_env: 'KEY',
      models: ['old', MODEL],
      params: { temperature: 0.2, use_responses_api: false, [MODEL]: { top_p: 0.9 } },
    };
    expect(after).toEqual(createDocuments({ inference }, { default: `inference:${MODEL}` }));
  });

  test("changes the API of the route's model, and not of the provider's other models", () => {
    const { after } = callHelper(handleRouteRequest, { providerKey: 'openai', url: OPENAI_URL });
    expect(after.config.models.providers).toEqual({ openai: { params: { [MODEL]: { use_responses_api: false } } } });
  });

  test('writes the URL when the class changes, even if the old class defaults to it', () => {
    const documents = createDocuments({ inference: { class_path: 'langchain_anthropic:ChatAnthropic' } });
    const { after } = callHelper(handleRouteRequest, { documents, environment: { ANTHROPIC_BASE_URL: URL_B } });
    expect(after.config.models.providers.inference).toMatchObject({ class_path: CHAT_OPENAI, base_url: URL_B });
  });

  test('writes a placeholder key for a new origin only', () => {
    const documents = createDocuments({ inference: { class_path: CHAT_OPENAI, base_url: URL_A } });
    const getParams = (url) =>
      callHelper(handleRouteRequest, { documents, url }).after.config.models.providers.inference.params;
    expect(getParams(URL_B)).toEqual({ api_key: 'unused' });
    expect(getParams(`${URL_A}/other-path`)).toBeUndefined();
  });

  test('selects another model of a built-in integration without configuring the provider', () => {
    const { after } = callHelper(handleRouteRequest, {
      providerKey: 'openrouter',
      url: 'https://openrouter.ai/api/v1',
    });
    expect(after).toEqual({ config: { models: { default: `openrouter:${MODEL}` } } });
  });

  test.each(['openrouter', 'anthropic', 'ollama', 'a:b'])(
    'refuses the provider key %s for a custom URL',
    (providerKey) => {
      const { refusal } = callHelper(handleRouteRequest, { providerKey, input: { apiKeyEnv: 'KEY' } });
      expect(refusal).toContain('inSandbox.providerKey');
    },
  );

  test("refuses to replace a class that is the user's own", () => {
    const documents = createDocuments({ inference: { class_path: 'acme.auth:SigningChatOpenAI', base_url: URL_B } });
    expect(callHelper(handleRouteRequest, { documents }).refusal).toContain('unsupported API');
  });

  test('reports a stored key that overrides the named variable', () => {
    const options = { documents: { auth: createAuth('inference') }, input: { apiKeyEnv: 'KEY' } };
    expect(callHelper(handleRouteRequest, options).notices).toEqual([expect.stringContaining('auth remove inference')]);
  });
});

describe('identify', () => {
  test.each([
    [undefined, 'openai-responses'],
    [{ use_responses_api: false }, 'openai-completions'],
    [{ use_responses_api: false, gpt: { use_responses_api: true } }, 'openai-responses'],
  ])('reports the API of the openai provider with the parameters %j', (params, expectedApi) => {
    const documents = createDocuments({ openai: { params } }, { recent: 'openai:gpt' });
    expect(identifyWith(handleRouteRequest, documents).api).toBe(expectedApi);
  });

  test.each([
    ['plain', {}, 'openai-completions'],
    ['gpt-5.3-codex', {}, 'openai-responses'],
    ['plain', { plain: { reasoning: { effort: 'low' } } }, 'openai-responses'],
    // A table directly under `params` is taken for a model's name.
    ['plain', { reasoning: { effort: 'low' } }, 'openai-completions'],
  ])("reports the API of a custom provider's model %s with the parameters %j", (modelId, params, expectedApi) => {
    const documents = createDocuments({ p: { class_path: CHAT_OPENAI, params } }, { default: `p:${modelId}` });
    expect(identifyWith(handleRouteRequest, documents).api).toBe(expectedApi);
  });

  test.each([
    ['gpt-5.4', 'openai', 'gpt-5.4'],
    [':claude-sonnet-4-6', 'anthropic', 'claude-sonnet-4-6'],
    ['ollama:qwen3:8b', 'ollama', 'qwen3:8b'],
    ['us.meta.llama4-v1:0', 'bedrock', 'us.meta.llama4-v1:0'],
    ['my.server:model', 'my.server', 'model'],
    ['unknown-model', undefined, 'unknown-model'],
  ])('parses the model spec %s', (spec, ...expected) => {
    const documents = createDocuments({ 'my.server': {} }, { default: spec, recent: 'openai:other' });
    const { providerKey, modelId } = identifyWith(handleRouteRequest, documents);
    expect([providerKey, modelId]).toEqual(expected);
  });

  test('falls back to the first vendor that has a key', () => {
    const environment = { OPENAI_API_KEY: '[redacted]', DEEPAGENTS_CODE_OPENAI_API_KEY: '' };
    expect(identifyWith(handleRouteRequest, { auth: createAuth('anthropic') }, environment)).toMatchObject({
      providerKey: 'anthropic',
      modelId: 'claude-opus-5',
    });
  });

  test.each([
    { name: 'base_url over a variable', provider: { base_url: URL_A }, environment: { OPENAI_BASE_URL: URL_B } },
    {
      name: 'a variable over params',
      provider: { params: { base_url: URL_B } },
      environment: { OPENAI_API_BASE: URL_A },
    },
    {
      name: 'a prefixed variable over the plain one',
      environment: { OPENAI_BASE_URL: URL_B, DEEPAGENTS_CODE_OPENAI_BASE_URL: URL_A },
    },
    {
      name: 'the process over a .env file',
      inputs: { 'project-dotenv': { OPENAI_BASE_URL: URL_B } },
      environment: { OPENAI_BASE_URL: URL_A },
    },
    {
      name: "the project's .env over the global one",
      inputs: { 'project-dotenv': { OPENAI_BASE_URL: URL_A }, 'global-dotenv': { OPENAI_BASE_URL: URL_B } },
    },
    {
      name: "a stored key's URL over a variable",
      inputs: { auth: createAuth('openai', { base_url: URL_A }) },
      environment: { OPENAI_BASE_URL: URL_B },
    },
    {
      name: "the vendor's URL over a variable, for a stored key without a URL",
      inputs: { auth: createAuth('openai') },
      environment: { OPENAI_API_BASE: URL_B },
      expectedUrl: OPENAI_URL,
    },
    {
      name: "the LangSmith gateway over the vendor's URL",
      environment: { LANGSMITH_GATEWAY: 'true' },
      expectedUrl: 'https://gateway.smith.langchain.com/openai/v1',
    },
  ])('prefers $name', ({ provider, inputs, environment, expectedUrl = URL_A }) => {
    const documents = { ...createDocuments({ openai: provider }, { default: 'openai:gpt' }), ...inputs };
    expect(identifyWith(handleRouteRequest, documents, environment).baseUrl).toBe(expectedUrl);
  });

  test('leaves a URL under params unknown if the provider has a stored key', () => {
    const config = createDocuments({ openai: { params: { base_url: URL_A } } }, { default: 'openai:gpt' });
    const { baseUrl, hints } = identifyWith(handleRouteRequest, { ...config, auth: createAuth('openai') });
    expect(baseUrl).toBeUndefined();
    expect(hints.baseUrl).toContain('models.providers.openai.base_url');
  });

  test('names the variable whose URL it may not read', () => {
    const documents = createDocuments({ openai: { base_url_env: 'PROXY' } }, { default: 'openai:gpt' });
    const { baseUrl, hints } = identifyWith(handleRouteRequest, documents, { PROXY: '[redacted]' });
    expect([baseUrl, hints.baseUrl]).toEqual([undefined, expect.stringContaining('PROXY')]);
  });
});

describe('routes', () => {
  const listRoutes = (documents, environment) => identifyWith(handleRouteRequest, documents, environment).routes;

  test('each configured model is listed once, with its roles, limits and request settings', () => {
    const params = { temperature: 0.2, openai_proxy: URL_B, big: { max_tokens: 4096, extra_body: { top_k: 20 } } };
    const profile = { big: { max_input_tokens: 65536 } };
    const lab = { class_path: CHAT_OPENAI, base_url: URL_A, models: ['big', 'spare'], params, profile };
    const models = { default: 'lab:big', auto_classifier: 'claude-haiku-4-5' };
    const routes = listRoutes(createDocuments({ lab, hidden: { enabled: false, models: ['old'] } }, models));
    expect(routes).toMatchObject([
      { roles: ['default'], modelId: 'big', capabilities: { contextWindow: 65536, maxOutputTokens: 4096 } },
      { roles: ['auxiliary:auto-classifier'], providerKey: 'anthropic', api: 'anthropic-messages' },
      { roles: ['available'], modelId: 'spare', baseUrl: URL_A },
    ]);
    expect(routes[0].modelSettings).toEqual({
      params: { temperature: 0.2, max_tokens: 4096, extra_body: { top_k: 20 } },
    });
  });

  test.each([
    [{}, {}, {}, { kind: 'none' }],
    [{}, {}, { OPENAI_API_KEY: '[redacted]' }, { kind: 'variable', name: 'OPENAI_API_KEY' }],
    [{ params: { api_key: '[redacted]' } }, {}, { OPENAI_API_KEY: '[redacted]' }, { kind: 'file', file: 'config' }],
    [{ api_key_env: 'KEY' }, { 'global-dotenv': { KEY: '[redacted]' } }, {}, { file: 'global-dotenv', path: ['KEY'] }],
    [{ api_key_env: 'KEY' }, { auth: createAuth('lab') }, { KEY: '[redacted]' }, { kind: 'file', file: 'auth' }],
    [
      { api_key_env: 'KEY' },
      { auth: createAuth('lab') },
      { DEEPAGENTS_CODE_KEY: '[redacted]' },
      { name: 'DEEPAGENTS_CODE_KEY' },
    ],
  ])('the key of %j with %j and %j comes from %j', (provider, inputs, environment, expectedSource) => {
    const documents = createDocuments({ lab: { class_path: CHAT_OPENAI, ...provider } }, { default: 'lab:big' });
    expect(listRoutes({ ...documents, ...inputs }, environment)[0].credential).toMatchObject(expectedSource);
  });

  test('a route gets its role and settings without becoming the default', () => {
    const modelSettings = { params: { temperature: 0, extra_body: { top_k: 20 } }, promptCacheKey: false };
    const input = { roles: ['auxiliary:auto-classifier'], modelSettings, hasProfile: false };
    const { after } = callHelper(handleRouteRequest, { input });
    expect(listRoutes(after)).toMatchObject([{ roles: input.roles, modelId: MODEL, modelSettings }]);
    expect(callHelper(handleRouteRequest, { documents: after, input }).edits).toEqual([]);
  });

  test('an auxiliary role that the agent does not have is refused', () => {
    const { refusal } = callHelper(handleRouteRequest, { input: { roles: ['auxiliary:vision'] } });
    expect(refusal).toContain('got auxiliary:vision');
  });
});

test("deepagents.request-settings writes to the model's own tables", () => {
  const extraBody = { 'chat_template_kwargs.enable_thinking': false };
  const input = { contextWindow: 32768, maxOutputTokens: 4096, streaming: false, promptCacheKey: false, extraBody };
  const params = {
    max_tokens: 4096,
    disable_streaming: true,
    extra_body: { chat_template_kwargs: { enable_thinking: false } },
  };
  const inference = { params: { [MODEL]: params }, profile: { [MODEL]: { max_input_tokens: 32768 } } };
  expect(callHelper(applyRequestSettings, { operation: 'optimize', input }).after).toEqual(
    createDocuments({ inference }, { openai_prompt_cache_key: false }),
  );
});

describe('deepagents.harness-profile', () => {
  const file = 'agents/langchain-deepagents-code/optimizations/profiles/nemotron-3-ultra.managed.v1.yaml';
  const { selection, application } = load(readFileSync(file, 'utf8')).spec;
  const applyProfile = (model, files = {}) =>
    callHelper(applyHarnessProfile, {
      operation: 'optimize',
      model,
      input: application.input,
      artifacts: { 'harness-plugin': { directory: '/bundle/plugin', files } },
    });

  test.each(selection.modelIds)('makes the agent depend on the plugin for %s', (model) => {
    expect(applyProfile(model).after.config.models.providers.inference).toEqual({
      class_path: 'modelfit_deepagents.model:ManagedChatOpenAI',
      params: { [model]: { extra_body: { chat_template_kwargs: { force_nonempty_content: true } } } },
    });
  });

  test('refuses a model to which no alias would attach the native profile', () => {
    expect(applyProfile('nvidia/unlisted').refusal).toContain('lacks openai:nvidia/unlisted');
  });

  test("gives the plugin the route's agent version", () => {
    const [model] = selection.modelIds;
    const { runtime_version } = applyProfile(model).after.config.modelfit.harness_profiles.inference[model];
    expect(runtime_version).toBe('1.0.0');
  });

  test("pins the plugin's modules and nothing else", () => {
    const getDigest = (files) =>
      applyProfile(selection.modelIds[0], files).after.config.modelfit.harness_profiles.inference[selection.modelIds[0]]
        .plugin_digest;
    const modules = { 'site/modelfit_deepagents/guard.py': 'a' };
    expect(getDigest({ ...modules, 'install.py': 'b' })).toBe(getDigest(modules));
    expect(getDigest({ 'site/modelfit_deepagents/guard.py': 'b' })).not.toBe(getDigest(modules));
  });
});
