import { expect, it } from 'vitest';
import { apply } from '../../runtime/lifecycle/operations.ts';
import { createLiveAgent } from '../support/live.ts';
import { buildLabCatalog, createLabIdentity, OPENCLAW_RUNTIME } from '../support/openclaw.ts';
import { editConfig, readConfigData } from '../support/sandbox.ts';

const createAgent = (options) => createLiveAgent({ packageId: 'openclaw', ...options });
const createExecArgs = (_, prompt) => ['agent', 'exec', prompt];
const createShellStep = (command) => (tools, offered) => [tools.shell(command, offered)];
const getToolNames = ({ tools }) => tools.map((tool) => tool.function.name);
const OPENCLAW_JSON = '.openclaw/openclaw.json';

it('refuses the placeholder under `agent exec` too, where OpenClaw skips its tool hooks', async () => {
  const agent = await createAgent({ profileId: 'openclaw.nemotron-3-ultra.v1' });
  const turn = await agent.turn({
    args: createExecArgs,
    steps: [createShellStep(' [ Content ] '), createShellStep('echo [content]')],
  });
  expect(turn.answered, turn.stderr).toBe(true);
  expect(turn.toolResults).toEqual([
    expect.stringContaining('is a placeholder'),
    expect.stringMatching(/^\[content\]/),
  ]);
});

it('drops a top-level thinking field, and leaves another model of the same provider unchanged', async () => {
  const agent = await createAgent({ profileId: 'openclaw.nemotron-3-super.v1', script: {} });
  const models = ['models', 'providers', 'inference', 'models'];
  editConfig(agent.home, [...models, { where: 'id', equals: 'acme/other' }, 'name'], 'Other', OPENCLAW_JSON);
  editConfig(
    agent.home,
    ['agents', 'defaults', 'params', 'extra_body', 'thinking'],
    { type: 'enabled' },
    OPENCLAW_JSON,
  );
  const [request] = (await agent.turn({ steps: [] })).requests;
  editConfig(agent.home, ['agents', 'defaults', 'model', 'primary'], 'inference/acme/other', OPENCLAW_JSON);
  const otherTurn = await agent.turn({ steps: [createShellStep('echo ok')] });
  expect([request.thinking, request.chat_template_kwargs]).toEqual([undefined, { force_nonempty_content: true }]);
  expect(otherTurn.requests[0]).toMatchObject({ model: 'acme/other', thinking: expect.anything() });
  expect(otherTurn.requests[0]).not.toHaveProperty('chat_template_kwargs');
});

it('runs the tool calls of a reply with finish_reason stop only under the Kimi profile', async () => {
  const script = { toolCallFinishReason: 'stop', messageFields: { content: 'On it. ' } };
  const [before, after] = await Promise.all(
    [false, true].map(async (withProfile) =>
      (await createAgent({ profileId: 'openclaw.kimi-k2.6.v1', script, withProfile })).turn(),
    ),
  );
  expect([before.toolResults, after.toolResults]).toEqual([[], [expect.stringContaining('42')]]);
});

it('sends only the request fields of the new profile after each switch', async () => {
  const script = { toolCallFields: { extra_content: { google: { thought_signature: 'c2ln' } } } };
  const agent = await createAgent({ profileId: 'openclaw.kimi-k2.6.v1', script });
  const recordWireTraits = async () => {
    const { requests } = await agent.turn();
    const { model, max_tokens, chat_template_kwargs, messages } = requests.at(-1);
    const hasSignature = 'extra_content' in messages.findLast(({ tool_calls }) => tool_calls).tool_calls[0];
    return {
      model,
      maxTokens: max_tokens !== undefined,
      kwargs: chat_template_kwargs,
      hasToolSearch: getToolNames(requests[0]).includes('tool_search'),
      hasSignature,
    };
  };
  expect(await recordWireTraits()).toEqual({
    model: 'moonshotai/kimi-k2.6',
    maxTokens: true,
    kwargs: { thinking: false },
    hasToolSearch: false,
    hasSignature: false,
  });
  await agent.switchTo({ profileId: 'openclaw.gemini-3.v1' });
  expect(await recordWireTraits()).toEqual({
    model: 'gemini-3.6-flash',
    maxTokens: false,
    hasToolSearch: true,
    hasSignature: true,
  });
  await agent.switchTo({});
  expect(await recordWireTraits()).toEqual({
    model: 'acme/unrelated',
    maxTokens: false,
    hasToolSearch: true,
    hasSignature: false,
  });
  expect(readConfigData(agent.home, OPENCLAW_JSON)).not.toHaveProperty('plugins');
});

it("sends a primary, a fallback and a second agent's model each its own profile, also after failing over", async () => {
  const script = {
    rules: [{ must: 'lack', field: 'model', equals: 'primary', status: 404, message: 'model not found' }],
  };
  const agent = await createAgent({ script, apply: false });
  const inputsByModel = {
    primary: { compat: { maxTokensField: 'max_tokens' }, request: { setFields: { seed: 1 } } },
    fallback: { maxTokens: 1024, request: { omitFields: ['tool_choice'] } },
    coder: { chatTemplateKwargs: { thinking: false } },
  };
  const rolesByModel = { primary: 'default', fallback: 'fallback', coder: 'agent:coder' };
  const routes = Object.entries(rolesByModel).map(([modelId, role]) => ({
    roles: [role],
    identity: createLabIdentity(modelId, agent.url),
    apiKeyEnv: 'MODELFIT_API_KEY',
  }));
  const catalog = await buildLabCatalog(inputsByModel, agent.url);
  const deployment = { apiVersion: 'modelfit/v1', kind: 'Deployment', routes };
  await apply({ catalog, home: agent.home, ...OPENCLAW_RUNTIME, environment: {}, deployment });

  const mainTurn = await agent.turn({ steps: [] });
  const coderTurn = await agent.turn({
    steps: [],
    args: (args) => args.map((arg) => arg.replace(/^main$/, 'coder').replace(/^[0-9a-f]{8}-/, '00000000-')),
  });
  expect([mainTurn.answered, coderTurn.answered], mainTurn.stderr + coderTurn.stderr).toEqual([true, true]);
  const fieldsByModel = Object.fromEntries(
    [...mainTurn.requests, ...coderTurn.requests].map(
      ({ model, max_tokens, max_completion_tokens, seed, tool_choice, chat_template_kwargs }) => [
        model,
        { max_tokens, max_completion_tokens, seed, tool_choice, chat_template_kwargs },
      ],
    ),
  );
  expect(fieldsByModel).toEqual({
    primary: { max_tokens: 8192, seed: 1, tool_choice: 'auto' },
    fallback: { max_completion_tokens: 1024 },
    coder: { max_completion_tokens: 8192, tool_choice: 'auto', chat_template_kwargs: { thinking: false } },
  });
});
