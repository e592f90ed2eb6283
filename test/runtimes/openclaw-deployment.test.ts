// biome-ignore-all lint/suspicious/noTemplateCurlyInString: OpenClaw expands `${NAME}` in the strings of its config.
import { describe, expect, test } from 'vitest';
import handleRouteRequest from '../../agents/openclaw/helper/route.ts';
import remedyTable from '../../agents/openclaw/qualification/remedies.ts';
import { listAgents } from '../../runtime/lifecycle/discovery.ts';
import { apply, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory } from '../support/cli.ts';
import { buildLabCatalog, createLabIdentity, OPENCLAW_RUNTIME } from '../support/openclaw.ts';
import { editConfig, readAgentFiles, readConfigData } from '../support/sandbox.ts';
import { callHelper, identifyWith, URL_A } from './call-helper.ts';

const CONFIG = '.openclaw/openclaw.json';
const INPUTS_BY_MODEL = {
  first: { compat: { maxTokensField: 'max_tokens' }, request: { omitFields: ['tool_choice'] } },
  second: { maxTokens: 1024, chatTemplateKwargs: { thinking: false } },
};
const catalog = await buildLabCatalog(INPUTS_BY_MODEL, URL_A);

const LAB = {
  baseUrl: URL_A,
  api: 'openai-completions',
  apiKey: '${LAB_KEY}',
  models: [
    { id: 'first', name: 'First', reasoning: true, contextWindow: 65536, compat: { supportsReasoningEffort: true } },
    { id: 'second', name: 'Second', maxTokens: 32768 },
    { id: 'spare', name: 'Spare' },
  ],
};
const USER_CONFIG = {
  agents: {
    defaults: {
      model: { primary: 'lab/first', fallbacks: ['lab/second'] },
      thinkingDefault: 'low',
      models: { 'lab/first': { params: { temperature: 0.2 } } },
      compaction: { model: 'lab/second' },
    },
    entries: { main: { default: true }, coder: { model: { primary: 'lab/unlisted', fallbacks: ['lab/first'] } } },
  },
  channels: { modelByChannel: { slack: { general: 'amazon-bedrock/titan' } } },
  models: { providers: { lab: LAB } },
};

function createSandbox(config) {
  const home = createTempDirectory(config ? { [CONFIG]: JSON.stringify(config, null, 2) } : {});
  return { catalog, home, ...OPENCLAW_RUNTIME, environment: { HOME: home } };
}

function listRoles(config) {
  return identifyWith(handleRouteRequest, { config }).routes.map(({ modelId, roles }) => [modelId, ...roles]);
}

function createDeployment(rolesByModel) {
  const routes = Object.entries(rolesByModel).map(([modelId, roles]) => ({
    roles,
    identity: createLabIdentity(modelId, URL_A),
  }));
  return { apiVersion: 'modelfit/v1', kind: 'Deployment', routes };
}

describe('identify', () => {
  test('lists each model once, with all of its roles', () => {
    expect(listRoles(USER_CONFIG)).toEqual([
      ['first', 'default', 'auxiliary:coder.fallback'],
      ['second', 'fallback', 'auxiliary:compaction'],
      ['unlisted', 'agent:coder'],
      ['titan', 'auxiliary:channel'],
      ['spare', 'available'],
    ]);
  });

  test('reports capabilities and settings, which the route helper writes to another config', () => {
    const [route] = identifyWith(handleRouteRequest, { config: USER_CONFIG }).routes;
    expect(route.capabilities).toEqual({ contextWindow: 65536, reasoning: true });
    expect(route.modelSettings).toMatchObject({ thinkingLevel: 'low', params: { temperature: 0.2 } });

    const options = { providerKey: 'lab', model: 'first', url: URL_A, input: { modelSettings: route.modelSettings } };
    const { after } = callHelper(handleRouteRequest, options);
    expect(identifyWith(handleRouteRequest, after).routes[0].modelSettings).toEqual(route.modelSettings);
    expect(callHelper(handleRouteRequest, { ...options, documents: { config: USER_CONFIG } }).edits).toEqual([]);
  });

  test.each([
    ['the process', { LAB_KEY: 'lab-key' }, {}, LAB],
    ['.env', {}, { '.openclaw/.env': 'LAB_KEY=lab-key\n' }, LAB],
    ['the config', {}, {}, { ...LAB, apiKey: 'lab-key' }],
    [
      'an included file',
      {},
      { '.openclaw/lab.json': JSON.stringify({ ...LAB, apiKey: 'lab-key' }) },
      { $include: 'lab.json' },
    ],
  ])('finds a key in %s', async (_name, variables, files, lab) => {
    const home = createTempDirectory({ ...files, [CONFIG]: JSON.stringify({ models: { providers: { lab } } }) });
    const [agent] = await listAgents({
      catalog,
      home,
      ...OPENCLAW_RUNTIME,
      environment: { HOME: home, ...variables },
      includeKeys: true,
    });
    expect(agent.routes[0].apiKey).toBe('lab-key');
  });

  test.each([
    ['openai/gpt-5.4', 'openclaw/gpt-5'],
    ['openrouter/anthropic/claude-opus-4.7', 'openclaw/claude-opus-4-7'],
  ])('%s gets the Agent Profile %s', async (model, agentProfileId) => {
    const { plan } = await apply({ ...createSandbox({ agents: { defaults: { model } } }), dryRun: true });
    expect(plan.agentProfile.id).toBe(agentProfileId);
  });

  test.each([
    ['ollama/qwen3:8b', 8e9],
    ['nvidia/acme/mixture-120b-a12b', 120e9],
    ['together/acme/mixture-8x7b', undefined],
  ])('%s has the parameter count %s', (model, parameterCount) => {
    const [route] = identifyWith(handleRouteRequest, { config: { agents: { defaults: { model } } } }).routes;
    expect(route.parameterCount).toBe(parameterCount);
  });
});

describe('apply', () => {
  test('gives each route its own profile, writes no route key, and reports a later model as drift', async () => {
    const sandbox = createSandbox(USER_CONFIG);
    const filesBefore = readAgentFiles(sandbox.home);
    await apply(sandbox);
    const { agents, models, plugins } = readConfigData(sandbox.home, CONFIG);
    expect(agents).toEqual(USER_CONFIG.agents);
    expect(models.providers.lab.models).toEqual([
      { ...LAB.models[0], compat: { supportsReasoningEffort: true, maxTokensField: 'max_tokens' } },
      { ...LAB.models[1], maxTokens: 1024 },
      LAB.models[2],
    ]);
    expect(plugins.entries['modelfit-model-compat'].config.providers).toEqual({
      lab: { first: { request: { omitFields: ['tool_choice'] } }, second: { chatTemplateKwargs: { thinking: false } } },
    });
    expect((await status(sandbox)).summary).toBe('converged');
    await unapply(sandbox);
    expect(readAgentFiles(sandbox.home)).toEqual(filesBefore);

    await apply(sandbox);
    editConfig(sandbox.home, ['agents', 'defaults', 'utilityModel'], 'lab/spare', CONFIG);
    expect((await status(sandbox)).summary).toBe('drifted');
  });

  test("keeps a user's output limit that is lower than the profile's", async () => {
    const sandbox = createSandbox({
      models: { providers: { lab: { ...LAB, models: [{ ...LAB.models[1], maxTokens: 512 }] } } },
    });
    await apply(sandbox);
    expect(readConfigData(sandbox.home, CONFIG).models.providers.lab.models[0].maxTokens).toBe(512);
  });

  test.each([
    ['an empty home', undefined],
    ['a config whose model is a string', { agents: { defaults: { model: 'ollama/previous' } } }],
  ])('writes every role of a deployment to %s', async (_name, config) => {
    const sandbox = createSandbox(config);
    const rolesByModel = {
      first: ['default'],
      second: ['fallback'],
      third: ['fallback', 'agent:coder', 'auxiliary:utility'],
    };
    await apply({ ...sandbox, deployment: createDeployment(rolesByModel) });
    expect(listRoles(readConfigData(sandbox.home, CONFIG))).toEqual(
      Object.entries(rolesByModel).map((entry) => entry.flat()),
    );
    expect((await status(sandbox)).summary).toBe('converged');
  });

  test('refuses a role that it cannot write', () => {
    expect(callHelper(handleRouteRequest, { input: { roles: ['auxiliary:channel'] } }).refusal).toContain(
      'auxiliary:channel',
    );
  });
});

test("the remedy table needs no plugin under one of OpenClaw's own provider keys", () => {
  const context = {
    api: 'openai-completions',
    request: { model: 'first', messages: [] },
    input: {},
    modelSettings: {},
  };
  const listKeys = (providerKey) =>
    new Set(remedyTable.listRemedies({ ...context, providerKey }).flatMap(({ input }) => Object.keys(input)));
  expect(listKeys('lab')).toContain('request');
  expect(listKeys('vllm')).toEqual(new Set(['compat', 'reasoning', 'toolSearch']));
});
