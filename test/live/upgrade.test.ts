import { globSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';

const PAGE = readFileSync(getInstalledPath('docs/maintaining.md'), 'utf8');
const [, UPGRADE_COMMAND, VERSION] = /^modelfit (upgrade pi@(\S+).*)$/m.exec(PAGE);

// It installs another version of Pi from the registry.
it.runIf(process.env.EXTENDED_CASES)('one upgrade makes the shipped profiles resolve on another version of Pi', () => {
  const root = createTempDirectory();
  const runCommand = (...args) => runModelfit([...args, '--root', root, '--json']);
  expect(runCommand('init', 'pi').status).toBe(0);
  mkdirSync(join(root, '.cache'));
  symlinkSync(getInstalledPath('.cache/servers'), join(root, '.cache/servers'));
  // One entry stands for those of the real servers.
  const serverEntries = globSync(join(root, 'agents/_catalog/support/pi/*.local-*')).sort();
  const keptEntry = serverEntries.find((file) => file.includes('litellm'));
  for (const file of serverEntries) if (file !== keptEntry) rmSync(file);

  const upgrade = runCommand(...UPGRADE_COMMAND.split(' '));
  expect(upgrade.status, upgrade.stdout + upgrade.stderr).toBe(0);
  const { contexts } = upgrade.json();
  expect(contexts).toContainEqual(expect.objectContaining({ serverId: 'litellm', outcome: 'still-needed' }));

  const originalRows = runCommand('list')
    .json()
    .filter(({ identity }) => identity.agentRuntime.runtimeVersion !== VERSION);
  expect(originalRows.length).toBeGreaterThan(4);
  for (const { identity, profileId } of originalRows) {
    const upgraded = { ...identity, agentRuntime: { packageId: 'pi', runtimeVersion: VERSION } };
    const file = join(createTempDirectory({ 'identity.json': JSON.stringify(upgraded) }), 'identity.json');
    expect(runCommand('resolve', '--identity', file).json()).toMatchObject({
      outcome: 'profile',
      profileId: profileId.replace(/v1$/, 'v2'),
    });
  }
});
