import { join } from 'node:path';
import { expect, test } from 'vitest';
import { migrate } from '../../runtime/lifecycle/migrate.ts';
import { apply, unapply } from '../../runtime/lifecycle/operations.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createRuntimesCatalog, RUNTIMES } from '../support/runtimes.ts';
import { buildTestCatalog, readAgentFiles, readConfigData } from '../support/sandbox.ts';

const catalog = await buildTestCatalog(createRuntimesCatalog());
const getIdentity = (id) => RUNTIMES.find(({ packageId }) => packageId === id).identities[0];

test.each([
  [
    'removed YAML keys',
    'hermes',
    '.hermes/config.yaml',
    "model:\n  provider: custom\n  api_key: 'hunter2'  # from the vault\n  base_url: https://old.example/v1 # production\n  default: old\n",
  ],
  ['empty YAML sections', 'hermes', '.hermes/config.yaml', 'providers:\r\nmodel: # later\r\ndisplay: {}\r\n'],
  [
    'a removed TOML key',
    'langchain-deepagents-code',
    '.deepagents/config.toml',
    '[models.providers.inference.params]\napi_key = "hunter2" # from the vault\ntemperature = 0\n',
  ],
])('unapply restores every byte of %s', async (_, packageId, path, text) => {
  const home = createTempDirectory({ [path]: text });
  await apply({ catalog, home, identity: getIdentity(packageId), apiKeyEnv: 'NEW_KEY' });
  expect(readAgentFiles(home)[path]).not.toContain('hunter2');
  await unapply({ catalog, home });
  expect(readAgentFiles(home)).toEqual({ [path]: text });
});

test("OpenClaw's older agents.list takes the route, and its migrated choices", async () => {
  const path = '.openclaw/openclaw.json';
  const agents = { list: [{ id: 'scout', model: 'old/model', experimental: { localModelLean: true } }] };
  const home = createTempDirectory({ [path]: JSON.stringify({ agents }) });
  await migrate({ catalog, home, choicesFile: join(home, 'choices.json') });
  await apply({ catalog, home, identity: getIdentity('openclaw'), choices: readConfigData(home, 'choices.json') });
  expect(readConfigData(home, path).agents.entries).toBeUndefined();
  expect(readConfigData(home, path).agents.list).toMatchObject([
    { id: 'scout', model: 'inference/moonshotai/kimi-k2.6', experimental: { localModelLean: true } },
  ]);
});
