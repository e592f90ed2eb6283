import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { onTestFinished } from 'vitest';
import { ServerPool } from '../../generator/qualify/servers/server-pool.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';

/**
 * Runs the defined server `serverId` until the test ends, as a user would: with only the configuration `configurationId`,
 * and its model under the alias `model`.
 */
export function startUserServer(serverId, configurationId, model) {
  const definition = load(readFileSync(getInstalledPath('agents/_catalog/servers', `${serverId}.yaml`), 'utf8'));
  const configuration = { ...definition.spec.configurations.find(({ id }) => id === configurationId), model };
  definition.spec.configurations = [configuration];
  const pool = new ServerPool(getInstalledPath(), () => {});
  onTestFinished(() => pool[Symbol.asyncDispose]());
  return pool.start(definition, configuration);
}
