import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { readChoicesFile } from '../../runtime/lifecycle/agent-profiles.ts';
import { migrate } from '../../runtime/lifecycle/migrate.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createPackDocument } from '../support/documents.ts';
import { createLiveAgent } from '../support/live.ts';
import { editConfig, readConfigData } from '../support/sandbox.ts';

const OPENCLAW_JSON = '.openclaw/openclaw.json';
const createChoices = (agentProfileId, settings?: object) => ({
  choices: { agents: { defaults: { agentProfileId, ...(settings && { settings }) } } },
});
const FAMILY = { operatorProviderId: 'compatible-endpoint', model: { id: 'gpt-5.4', familyId: 'gpt-5' } };

async function recordFirstRequest(agent, options = {}) {
  const turn = await agent.turn({ steps: [], ...options });
  expect(turn.answered, turn.stderr).toBe(true);
  return turn.requests[0];
}

/** Returns the headings of the GPT-5 pack's prompt that the request's first message contains. */
function findPromptHeadings({ messages }) {
  return ['Finishing the work', 'Response style'].filter((heading) =>
    JSON.stringify(messages[0]).includes(`## ${heading}`),
  );
}

describe('OpenClaw', () => {
  it('offers the same tools under openclaw/small as with its own lean switch, and all of them under the base', async () => {
    const agent = await createLiveAgent({ packageId: 'openclaw' });
    editConfig(agent.home, ['tools', 'toolSearch'], false, OPENCLAW_JSON);
    const getToolNames = async () => (await recordFirstRequest(agent)).tools.map((tool) => tool.function.name);
    const base = await getToolNames();
    await agent.switchTo({
      inference: { model: { id: 'acme/unrelated', parameters: { count: 8e9, source: 'declared' } } },
    });
    const small = await getToolNames();
    await agent.switchTo({});
    editConfig(agent.home, ['agents', 'defaults', 'experimental', 'localModelLean'], true, OPENCLAW_JSON);
    expect(small).toEqual(await getToolNames());
    expect([base.includes('browser'), small.includes('browser')]).toEqual([true, false]);
  });

  it('has the GPT-5 prompt for friendly, less of it for off, and none for another model', async () => {
    const agent = await createLiveAgent({ packageId: 'openclaw', inference: FAMILY });
    expect(
      findPromptHeadings(await recordFirstRequest(agent, { args: (_, prompt) => ['agent', 'exec', prompt] })),
    ).toEqual(['Finishing the work', 'Response style']);
    await agent.switchTo({
      inference: { ...FAMILY, inSandbox: { providerKey: 'openai' } },
      ...createChoices('openclaw/gpt-5', { responseStyle: 'off' }),
    });
    expect(findPromptHeadings(await recordFirstRequest(agent))).toEqual(['Finishing the work']);
    await agent.switchTo(createChoices('auto'));
    expect(findPromptHeadings(await recordFirstRequest(agent))).toEqual([]);
  });

  it("has a prompt beside an optimization's own plugin", async () => {
    const agent = await createLiveAgent({
      packageId: 'openclaw',
      profileId: 'openclaw.nemotron-3-super.v1',
      ...createChoices('openclaw/gpt-5'),
    });
    expect(findPromptHeadings(await recordFirstRequest(agent))).toHaveLength(2);
  });

  it('validates its config after migrate and apply', async () => {
    const agent = await createLiveAgent({ packageId: 'openclaw', inference: FAMILY });
    editConfig(agent.home, ['agents', 'defaults', 'promptOverlays'], { gpt5: { personality: 'off' } }, OPENCLAW_JSON);
    editConfig(agent.home, ['agents', 'entries', 'main', 'experimental', 'localModelLean'], true, OPENCLAW_JSON);
    const isConfigValid = async () => (await agent.run(['config', 'validate', '--json'])).exitCode === 0;
    expect(await isConfigValid()).toBe(false);
    const choicesFile = join(createTempDirectory(), 'choices.json');
    await migrate({ catalog: agent.catalog, home: agent.home, choicesFile });
    expect(await isConfigValid()).toBe(true);
    await agent.switchTo({ inference: FAMILY, choices: readChoicesFile(choicesFile, agent.catalog) });
    expect(await isConfigValid()).toBe(true);
    expect(readConfigData(agent.home, OPENCLAW_JSON)).toMatchObject({
      agents: { entries: { main: { experimental: { localModelLean: true } } } },
      plugins: { entries: { openai: { config: { personality: 'off' } } } },
    });
  });
});

it('Pi takes the portable prompt of the same pack', async () => {
  const agent = await createLiveAgent({ packageId: 'pi', inference: FAMILY });
  expect(findPromptHeadings(await recordFirstRequest(agent))).toHaveLength(2);
  await agent.switchTo({});
  expect(findPromptHeadings(await recordFirstRequest(agent))).toEqual([]);
});

it.each([
  ['openclaw', OPENCLAW_JSON, ['models', 'providers']],
  ['pi', '.pi/agent/models.json', ['providers']],
])(
  '%s sends a thinking level, and the named fallback for one that its driver lacks',
  async (packageId, file, providers) => {
    const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
    builder.addShippedPackage(packageId);
    builder.files.set(
      `agents/${packageId}/agent-profiles/deep/profile.yaml`,
      createPackDocument('acme/deep', { common: { thinkingLevel: 'high' } }),
    );
    const root = await builder.write();
    symlinkSync(getInstalledPath('.cache'), join(root, '.cache'));
    const agent = await createLiveAgent({ root, packageId, ...createChoices('acme/deep') });
    const model = [...providers, 'inference', 'models', { where: 'id', equals: 'acme/unrelated' }];
    editConfig(agent.home, [...model, 'reasoning'], true, file);
    editConfig(agent.home, [...model, 'compat', 'supportsReasoningEffort'], true, file);
    expect((await recordFirstRequest(agent)).reasoning_effort).toBe('high');

    const { plan } = await agent.switchTo({ capabilities: { supportedThinkingLevels: ['off', 'low'] } });
    expect(plan.agentProfile.fallbacks).toMatchObject([{ name: 'next-lower-level', applied: 'low' }]);
    expect(
      (
        await recordFirstRequest(agent, {
          args: (args) => args.map((arg) => arg.replace(/^[0-9a-f]{8}-/, '00000000-')),
        })
      ).reasoning_effort,
    ).toBe('low');
  },
);
