import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { describeStatus } from '../../runtime/cli/lifecycle-output.ts';
import { readChoicesFile } from '../../runtime/lifecycle/agent-profiles.ts';
import { openHome } from '../../runtime/lifecycle/home.ts';
import { migrate } from '../../runtime/lifecycle/migrate.ts';
import { apply } from '../../runtime/lifecycle/operations.ts';
import { readState } from '../../runtime/lifecycle/state.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory, readFilesRecursively } from '../support/cli.ts';
import { RUNTIMES } from '../support/runtimes.ts';
import { readAgentFiles, readConfigData } from '../support/sandbox.ts';
import { catalog, createOpenClawIdentity, createSizedModel, OPENCLAW_JSON } from './support.ts';

const createHome = (config) => createTempDirectory({ [OPENCLAW_JSON]: JSON.stringify(config) });
const LEAN = { experimental: { localModelLean: true } };

it('writes nothing but the route under the base profile', async () => {
  const home = createTempDirectory();
  await apply({ catalog, home, identity: createOpenClawIdentity({ id: 'm' }) });
  expect(
    new Set(
      Object.values(readState(openHome(home)).agents)
        .flatMap(({ owned }) => owned)
        .map(({ layer }) => layer),
    ),
  ).toEqual(new Set(['route']));
});

it("never overrides the user's value, and keeps the choices through a switch", async () => {
  const home = createHome({ agents: { defaults: { thinkingDefault: 'high' } } });
  const choices = { agents: { defaults: { agentProfileId: 'openclaw/claude-4-6' } } };
  await apply({ catalog, home, identity: createOpenClawIdentity({ id: 'm' }), choices });
  const { plan, decisions } = await apply({ catalog, home, identity: createOpenClawIdentity(createSizedModel(8e9)) });
  expect([plan.agentProfile.id, decisions]).toMatchObject(['openclaw/claude-4-6', [{ outcome: 'yielded' }]]);
  expect(readConfigData(home, OPENCLAW_JSON).agents.defaults).toEqual({
    thinkingDefault: 'high',
    model: { primary: 'inference/acme/sized' },
  });
});

it("lets the optimization's toolSearch beat lean's default, and says why", async () => {
  const [home, [kimi]] = [createTempDirectory(), RUNTIMES[0].identities];
  await apply({
    catalog,
    home,
    identity: kimi,
    choices: { agents: { defaults: { agentProfileId: 'openclaw/small' } } },
  });
  expect(readConfigData(home, OPENCLAW_JSON)).toMatchObject({
    tools: { toolSearch: false },
    agents: { defaults: LEAN },
  });
  expect(describeStatus(await status({ catalog, home }))).toMatch(
    /tools.toolSearch .*profile openclaw.kimi-k2.6.v1 sets this key, which beats Agent Profile openclaw\/small/,
  );
});

it.each([RUNTIMES[0], RUNTIMES[1]])(
  'shows no prompt text and no local path in the diagnostics for $packageId',
  async ({ identities: [{ agentRuntime }] }) => {
    const [home, identity] = [
      createTempDirectory(),
      { ...createOpenClawIdentity({ id: 'gpt-5.4', familyId: 'gpt-5' }, 'openai-api'), agentRuntime },
    ];
    const { diff } = await apply({ catalog, home, identity });
    expect(JSON.stringify(readAgentFiles(home))).toContain('Finishing the work');
    const diagnostics = JSON.stringify([catalog.explain(identity), await status({ catalog, home })]);
    expect(diagnostics + diff).not.toContain('Finishing the work');
    expect(diagnostics).not.toContain(dirname(home));
  },
);

describe('migrate', () => {
  const createPluginConfig = (value) => ({ entries: { openai: { config: { personality: value } } } });
  const createOverlayConfig = (value) => ({ defaults: { promptOverlays: { gpt5: { personality: value } } } });
  const small = { agentProfileId: 'openclaw/small' };
  const createStyleChoices = (responseStyle) => ({
    defaults: { agentProfileId: 'openclaw/gpt-5', settings: { responseStyle } },
  });
  const createOptions = (config, files = {}) => ({
    catalog,
    home: createHome(config),
    choicesFile: join(createTempDirectory(files), 'choices.yaml'),
  });

  it.each([
    ['lean for all agents', { agents: { defaults: LEAN } }, { defaults: small }],
    ['lean for one', { agents: { entries: { one: LEAN, two: {} } } }, { list: [{ id: 'one', ...small }] }],
    ['lean in a list', { agents: { list: [{ id: 'one', ...LEAN }] } }, { list: [{ id: 'one', ...small }] }],
    ['lean at both scopes', { agents: { defaults: LEAN, entries: { one: LEAN } } }, { defaults: small }],
    ['lean turned off', { agents: { defaults: { experimental: { localModelLean: false } } } }, undefined],
    ["the plugin's personality", { plugins: createPluginConfig('on') }, createStyleChoices('friendly')],
    [
      "the overlay's personality, which comes first",
      { agents: createOverlayConfig('off'), plugins: createPluginConfig('friendly') },
      createStyleChoices('off'),
    ],
  ])('moves %s, and changes nothing the second time', async (_, config, agents) => {
    const options = createOptions(config);
    const readAllFiles = () => [readAgentFiles(options.home), readFilesRecursively(dirname(options.choicesFile))];
    await migrate(options);
    const once = readAllFiles();
    expect(await migrate(options)).toMatchObject({ movedKeys: [] });
    expect(readAllFiles()).toEqual(once);
    expect(existsSync(options.choicesFile) ? readChoicesFile(options.choicesFile, catalog).agents : undefined).toEqual(
      agents,
    );
    expect(once[0][OPENCLAW_JSON]).not.toMatch(/true|personality|agentProfileId/);
  });

  it.each([
    ['the legacy keys', { agents: { defaults: LEAN }, plugins: createPluginConfig('off') }, {}],
    [
      'the choices file',
      { agents: { defaults: LEAN } },
      { 'choices.yaml': 'agents:\n  defaults: { agentProfileId: openclaw/large }\n' },
    ],
    ['an unknown personality', { plugins: createPluginConfig('loud') }, {}],
  ])('reports a conflict with %s, and changes nothing', async (_, config, files) => {
    const options = createOptions(config, files);
    await expect(migrate(options)).rejects.toThrow(/Remove one of the two|friendly or off/);
    expect([readConfigData(options.home, OPENCLAW_JSON), readFilesRecursively(dirname(options.choicesFile))]).toEqual([
      config,
      files,
    ]);
  });
});
