import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readManifests } from '../../generator/qualify/isolation/agent-installation.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createLiveAgent } from '../support/live.ts';

const packageIds = readManifests(getInstalledPath(), []).map(({ metadata }) => metadata.id);

// Receipts record that a restricted session creates no file. This is the control: unrestricted, the call creates it.
it.each(packageIds)('%s runs under bubblewrap, where its forbidden tool works unless restricted', async (packageId) => {
  const agent = await createLiveAgent({ packageId, confined: true });
  const file = join(agent.workspace, 'allowed.txt');
  const turn = await agent.turn({ steps: [(tools, offered) => [tools.forbidden(file, offered)]] });
  expect(turn.answered, turn.stderr).toBe(true);
  expect(existsSync(file)).toBe(true);
});
