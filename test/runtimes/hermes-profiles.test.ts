import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { transformRequest } from '../../agents/_shared/request-transforms.ts';
import { listTransformRemedies } from '../../agents/_shared/transform-remedies.ts';
import applyModelCompat from '../../agents/hermes/helper/model-compat.ts';
import handleRouteRequest from '../../agents/hermes/helper/route.ts';
import { mergeInputs } from '../../generator/diagnose/remedies.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { apply, identifyAll, rebuild, status, unapply } from '../../runtime/lifecycle/index.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createRuntimesCatalog } from '../support/runtimes.ts';
import { buildTestCatalog, readAgentFiles } from '../support/sandbox.ts';
import { callHelper, identifyWith, MODEL, URL_A, URL_B } from './call-helper.ts';

const CONFIG = '.hermes/config.yaml';
const PLUGIN = '.hermes/plugins/modelfit';
const INPUT_BY_MODEL = {
  'acme/primary': { contextWindow: 65536, request: { omitFields: ['stream_options'] } },
  'acme/backup': { request: { stringContent: true } },
};
const TWO_MODELS = {
  model: { provider: 'custom:lab', default: 'acme/primary' },
  providers: { lab: { base_url: URL_A, key_env: 'LAB_KEY' } },
  fallback_providers: [{ provider: 'custom:lab', model: 'acme/backup' }],
};

const createRoute = (modelId, url = URL_A, providerKey = 'lab') =>
  createIdentity(modelId, {
    packageId: 'hermes',
    runtimeVersion: '0.19.0',
    operatorProviderId: 'compatible-endpoint',
    inSandbox: { providerKey },
    endpoint: { url },
  });

describe('identify', () => {
  test('lists each model once, with its roles, limits, settings and key', () => {
    const config = {
      ...TWO_MODELS,
      model: { ...TWO_MODELS.model, context_length: 131072 },
      providers: { lab: { ...TWO_MODELS.providers.lab, models: ['acme/primary', 'acme/spare'] } },
      agent: { reasoning_effort: 'high', reasoning_overrides: { 'acme/backup': 'low' } },
      delegation: { model: 'acme/small', base_url: URL_B, api_key: '[redacted]' },
      auxiliary: { vision: { model: 'acme/backup' }, compression: { provider: 'auto', model: '' } },
    };
    const { routes } = identifyWith(handleRouteRequest, { config, dotenv: { LAB_KEY: '[redacted]' } });
    expect(routes).toMatchObject([
      {
        roles: ['default'],
        modelId: 'acme/primary',
        capabilities: { contextWindow: 131072 },
        modelSettings: { reasoningEffort: 'high' },
        credential: { kind: 'file', file: 'dotenv', path: ['LAB_KEY'] },
      },
      { roles: ['fallback', 'auxiliary:vision'], baseUrl: URL_A, modelSettings: { reasoningEffort: 'low' } },
      { roles: ['agent:delegation'], baseUrl: URL_B, credential: { file: 'config', path: ['delegation', 'api_key'] } },
      { roles: ['available'], providerKey: 'lab', modelId: 'acme/spare' },
    ]);
  });

  test('reports the model settings that the route has written', () => {
    const modelSettings = { reasoningEffort: 'low', extraBody: { top_k: 20 } };
    const { after } = callHelper(handleRouteRequest, { input: { modelSettings } });
    expect(identifyWith(handleRouteRequest, after).routes[0].modelSettings).toEqual(modelSettings);
    expect(callHelper(handleRouteRequest, { documents: after, input: { modelSettings } }).edits).toEqual([]);
  });
});

describe('hermes.model-compat', async () => {
  const builder = createRuntimesCatalog();
  for (const [modelId, input] of Object.entries(INPUT_BY_MODEL)) {
    const contract = { packageId: 'hermes', runtimeVersions: ['0.19.0'], contractId: 'hermes.model-compat' };
    builder.admit(builder.addProfile({ ...contract, models: [modelId], input }), {
      identities: [createRoute(modelId)],
    });
  }
  const catalog = await buildTestCatalog(builder);
  const createOptions = (files) => ({ catalog, home: createTempDirectory(files), environment: {} });

  test('gives the default and the fallback their own settings, and unapply removes the plugin', async () => {
    const files = { [CONFIG]: stringify({ ...TWO_MODELS, plugins: { enabled: ['notes'] } }) };
    const options = createOptions(files);
    await apply({ ...options, runtimeVersion: '0.19.0' });
    const applied = readAgentFiles(options.home);
    expect(parse(applied[CONFIG])).toMatchObject({
      model: { context_length: 65536 },
      plugins: { enabled: ['notes', 'modelfit'] },
    });
    expect(JSON.parse(applied[`${PLUGIN}/settings.json`]).lab).toEqual({
      'acme/primary': { baseUrl: URL_A, input: { request: { omitFields: ['stream_options'] } } },
      'acme/backup': { baseUrl: URL_A, input: INPUT_BY_MODEL['acme/backup'] },
    });
    expect((await status(options)).summary).toBe('converged');
    await unapply(options);
    expect(readAgentFiles(options.home)).toEqual(files);
  });

  test('the deployment that identify lists can be applied, with a role that the package cannot write', async () => {
    const auxiliary = { vision: { provider: 'openrouter', model: 'acme/vision' } };
    const model = { provider: 'custom:lab', default: 'acme/other' };
    const files = { [CONFIG]: stringify({ model, providers: TWO_MODELS.providers, auxiliary }) };
    const options = { ...createOptions(files), runtimeVersion: '0.19.0' };
    const [{ deployment }] = await identifyAll(options);
    const { routes } = await apply({ ...options, deployment });
    expect(routes.map(({ roles }) => roles)).toEqual([['default'], ['auxiliary:vision']]);
    expect(readAgentFiles(options.home)).toEqual(files);
    expect((await status(options)).summary).toBe('converged');
    await expect(apply({ ...createOptions({}), deployment })).rejects.toThrow('got auxiliary:vision');

    writeFileSync(join(options.home, CONFIG), stringify({ model, providers: TWO_MODELS.providers }));
    expect((await status(options)).summary).toBe('drifted');
    expect((await rebuild(options)).routes).toHaveLength(1);
    expect((await status(options)).summary).toBe('converged');
  });

  test('a deployment writes a fallback, and a changed plugin is drift', async () => {
    const options = createOptions({});
    const routes = [
      { roles: ['default'], identity: createRoute('acme/other', URL_B, 'main-server') },
      { roles: ['fallback'], identity: createRoute('acme/backup'), apiKeyEnv: 'LAB_KEY' },
    ];
    await apply({ ...options, deployment: { apiVersion: 'modelfit/v1', kind: 'Deployment', routes } });
    const { providers, fallback_providers: fallbacks } = parse(readAgentFiles(options.home)[CONFIG]);
    expect([providers.lab, fallbacks]).toMatchObject([TWO_MODELS.providers.lab, TWO_MODELS.fallback_providers]);
    expect((await status(options)).summary).toBe('converged');
    appendFileSync(join(options.home, PLUGIN, 'transforms.py'), '# edited\n');
    expect((await status(options)).summary).toBe('drifted');
  });

  test.each([
    ['plugins.disabled', { documents: { config: { plugins: { disabled: ['modelfit'] } } } }],
    ['managed config', { documents: { 'managed-config': { plugins: { enabled: [] } } } }],
    ['HERMES_SAFE_MODE', { environment: { HERMES_SAFE_MODE: '1' } }],
    ['auxiliary requests', { roles: ['auxiliary:vision'] }],
    ['default model only', { roles: ['fallback'], input: { contextWindow: 65536 } }],
  ])('refuses a profile that would have no effect: %s', (expectedMessage, { roles = ['default'], ...request }) => {
    const { refusal } = applyModelCompat({
      identity: createRoute(MODEL),
      routes: [{ providerKey: 'lab', modelId: MODEL, roles }],
      input: INPUT_BY_MODEL['acme/backup'],
      documents: {},
      artifacts: {},
      ...request,
    });
    expect(refusal).toContain(expectedMessage);
  });
});

describe("the plugin's transforms equal the shared ones", () => {
  const parameters = {
    type: 'object',
    additionalProperties: false,
    properties: { maxLength: { anyOf: [{ type: 'array', items: { type: 'string', maxLength: 9 } }] } },
  };
  const createText = (text, type = 'text') => [{ type, text }];
  const REQUEST_BY_API = {
    'openai-completions': {
      max_tokens: 64,
      stream_options: { include_usage: true },
      chat_template_kwargs: { preset: 'fast' },
      tools: [{ type: 'function', function: { name: 'run', parameters, strict: true } }],
      messages: [
        { role: 'system', content: 'First.' },
        { role: 'system', content: createText('Second.') },
        { role: 'user', content: 'Run it.' },
        {
          role: 'assistant',
          content: null,
          reasoning: 'Hm.',
          tool_calls: [{ id: 'call_1', function: { name: 'run' } }],
        },
        { role: 'tool', tool_call_id: 'call_1', content: 'Done.' },
        { role: 'user', content: 'Again.' },
        { role: 'user', content: 'Now.' },
      ],
    },
    'openai-responses': {
      store: false,
      tools: [{ type: 'function', name: 'run', parameters }],
      input: [
        { role: 'user', content: createText('Run it.', 'input_text') },
        { role: 'user', content: 'Now.' },
        { type: 'function_call', id: 'item_1', call_id: 'call_1', name: 'run', arguments: '{}' },
        { type: 'function_call_output', call_id: 'call_1', output: 'Done.' },
      ],
    },
    'anthropic-messages': {
      system: [{ type: 'text', text: 'Be brief.', cache_control: { type: 'ephemeral' } }],
      tools: [{ name: 'run', input_schema: parameters }],
      messages: [
        { role: 'assistant', content: [{ type: 'tool_use', id: 'call_1', name: 'run', input: {} }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_1', content: 'Done.' }] },
        { role: 'user', content: 'Again.' },
      ],
    },
  };
  const SCRIPT = `import json, sys
from transforms import transform_request
cases = json.load(sys.stdin)
for body, transforms in cases:
    transform_request(body, transforms)
json.dump([body for body, _ in cases], sys.stdout)`;

  test.each(Object.entries(REQUEST_BY_API))('for each remedy, and all at once, on %s', (api, request) => {
    const inputs = listTransformRemedies({ api, request }).map(({ input }) => input);
    const cases = [...inputs, mergeInputs(inputs)].map((input) => [request, input.request]);
    const cwd = getInstalledPath('agents/hermes/optimizations/artifacts/plugin');
    const output = execFileSync('python3', ['-B', '-c', SCRIPT], { cwd, input: JSON.stringify(cases) });
    expect(JSON.parse(output.toString())).toEqual(
      cases.map(([body, transforms]) => transformRequest(body, transforms)),
    );
  });
});
