import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { apply } from '../../runtime/lifecycle/operations.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createLiveAgent } from '../support/live.ts';
import { buildTestCatalog } from '../support/sandbox.ts';

const DEEPSEEK = { packageId: 'pi', profileId: 'pi.deepseek-v4-pro.openrouter.v1' };
const GLM = { packageId: 'pi', profileId: 'pi.glm-5.1.v1' };

const createPiFiles = (files) =>
  Object.fromEntries(Object.entries(files).map(([name, data]) => [`.pi/agent/${name}.json`, JSON.stringify(data)]));

test('the DeepSeek profile removes the developer role on the one setup where Pi sends it', async () => {
  const setup = {
    ...DEEPSEEK,
    inference: { inSandbox: { providerKey: 'openai' } },
    files: createPiFiles({
      models: { providers: { openai: { models: [{ id: 'deepseek/deepseek-v4-pro', reasoning: true }] } } },
    }),
  };
  const before = await (await createLiveAgent({ ...setup, withProfile: false })).turn();
  expect(before).toMatchObject({ answered: false, brokenRules: ['each message must lack role = "developer"'] });

  const after = await (await createLiveAgent(setup)).turn();
  expect(after).toMatchObject({ answered: true, brokenRules: [], toolResults: ['42\n'] });
});

test.each([DEEPSEEK, GLM])('$profileId leaves another model of the same provider unchanged', async (profile) => {
  const files = createPiFiles({ models: { providers: { inference: { models: [{ id: 'acme/other' }] } } } });
  const [before, after] = await Promise.all(
    [false, true].map(async (withProfile) => {
      const agent = await createLiveAgent({ ...profile, withProfile, script: {}, files });
      const { requests } = await agent.turn({ args: (args) => ['--model', 'inference/acme/other', ...args] });
      return requests.map(({ messages, ...fields }) => ({ ...fields, messages: messages.map(Object.keys) }));
    }),
  );
  expect(after.map(({ model }) => model)).toEqual(['acme/other', 'acme/other']);
  expect(after).toEqual(before);
});

test('after a switch, the next request shows the new profile and nothing of the old', async () => {
  const agent = await createLiveAgent({ ...GLM, script: {} });
  const getRequestFields = async () => {
    const [{ model, max_tokens, reasoning }] = (await agent.turn()).requests;
    return { model, hasMaxTokens: max_tokens !== undefined, hasReasoning: reasoning !== undefined };
  };
  const glm = { model: 'z-ai/glm-5.1', hasMaxTokens: true, hasReasoning: false };
  expect(await getRequestFields()).toEqual(glm);
  await agent.switchTo(DEEPSEEK);
  expect(await getRequestFields()).toEqual({
    model: 'deepseek/deepseek-v4-pro',
    hasMaxTokens: false,
    hasReasoning: true,
  });
  await agent.switchTo(GLM);
  expect(await getRequestFields()).toEqual(glm);
});

test("template arguments are sent, and enable_thinking follows the user's thinking level", async () => {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  builder.addShippedPackage('pi');
  const { metadata } = builder.addProfile({
    packageId: 'pi',
    runtimeVersions: ['1.12.0'],
    contractId: 'pi.model-compat',
    input: { chatTemplate: { kwargs: { force_nonempty_content: true }, thinkingSwitch: 'enable_thinking' } },
  });
  const root = await builder.write();
  symlinkSync(getInstalledPath('.cache'), join(root, '.cache'));

  const agent = await createLiveAgent({ root, packageId: 'pi', profileId: metadata.id });
  const getFirstRequest = async (level) =>
    (await agent.turn({ args: (args) => ['--thinking', level, ...args] })).requests[0];
  expect((await getFirstRequest('high')).chat_template_kwargs).toEqual({
    force_nonempty_content: true,
    enable_thinking: true,
  });
  expect((await getFirstRequest('off')).chat_template_kwargs).toEqual({
    force_nonempty_content: true,
    enable_thinking: false,
  });
});

test("the routed model is used although the user's enabledModels did not list it", async () => {
  const files = createPiFiles({
    models: { providers: { inference: { models: [{ id: 'acme/other' }] } } },
    settings: { enabledModels: ['inference/acme/other'] },
  });
  const { requests } = await (await createLiveAgent({ ...GLM, files })).turn();
  expect(requests[0].model).toBe('z-ai/glm-5.1');
});

test('a saved conversation keeps its model after a switch, until it is resumed as the notice says', async () => {
  const files = createPiFiles({ models: { providers: { inference: { models: [{ id: 'z-ai/glm-5.1' }] } } } });
  const agent = await createLiveAgent({ ...GLM, script: {}, files });
  const getResumedModel = async (flags) =>
    (await agent.turn({ args: (_args, prompt) => [...flags, '--print', prompt] })).requests[0].model;
  await agent.turn();
  const { notices } = await agent.switchTo(DEEPSEEK);

  expect(await getResumedModel(['--continue'])).toBe('z-ai/glm-5.1');
  expect(await getResumedModel(notices[0].split('run: pi ')[1].split(' '))).toBe('deepseek/deepseek-v4-pro');
});

test("each model of one provider gets its own profile's requests, and nothing of the others'", async () => {
  const inputsByModel = {
    'acme/first': { compat: { maxTokensField: 'max_tokens' }, request: { setFields: { seed: 1 } } },
    'acme/second': { compat: { supportsStore: false }, request: { stringContent: true } },
  };
  const modelIds = [...Object.keys(inputsByModel), 'acme/plain'];
  const createFiles = (baseUrl) =>
    createPiFiles({
      settings: { defaultProvider: 'lab', defaultModel: modelIds[0] },
      models: {
        providers: {
          lab: { baseUrl, api: 'openai-completions', apiKey: 'none', models: modelIds.map((id) => ({ id })) },
        },
      },
    });
  const agent = await createLiveAgent({ packageId: 'pi', apply: false, files: createFiles });

  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  builder.addShippedPackage('pi');
  const runtime = { packageId: 'pi', runtimeVersion: '1.12.0' };
  const route = {
    operatorProviderId: 'compatible-endpoint',
    inSandbox: { providerKey: 'lab' },
    endpoint: { url: agent.url },
  };
  for (const [modelId, input] of Object.entries(inputsByModel)) {
    const profile = builder.addProfile({
      packageId: 'pi',
      runtimeVersions: ['1.12.0'],
      contractId: 'pi.model-compat',
      models: [modelId],
      input,
    });
    builder.admit(profile, { identities: [createIdentity(modelId, { ...runtime, ...route })] });
  }
  await apply({ catalog: await buildTestCatalog(builder), home: agent.home, environment: {}, ...runtime });

  const summaries = [];
  for (const modelId of modelIds) {
    const { requests } = await agent.turn({
      args: (_args, prompt) => ['--model', `lab/${modelId}`, '--print', prompt],
    });
    const [{ model, max_tokens, seed, store, messages }] = requests;
    summaries.push({ model, max_tokens, seed, store, hasStringContent: typeof messages[1].content === 'string' });
  }
  expect(summaries).toEqual([
    { model: 'acme/first', max_tokens: 16384, seed: 1, store: false, hasStringContent: false },
    { model: 'acme/second', hasStringContent: true },
    { model: 'acme/plain', store: false, hasStringContent: false },
  ]);
});
