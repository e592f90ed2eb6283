import { globSync, mkdirSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { ServerDefinitionV1, ServerInstallStep } from '../../../runtime/contract/generated/types.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import { openTemporaryCatalog } from '../../catalog/temporary-catalog.ts';
import { runInstaller } from '../isolation/agent-installation.ts';
import { listServerDefinitions, substituteVariables } from './definitions.ts';

export interface InstalledServer {
  readonly serverId: string;
  readonly version: string;
  readonly alreadyInstalled: boolean;
}

/** Installs the servers `serverIds` that the catalog at `root` defines, or all of them if it is empty. */
export async function installServers(root: string, serverIds: readonly string[]): Promise<InstalledServer[]> {
  using temporaryCatalog = await openTemporaryCatalog(root);
  const definitions = listServerDefinitions(temporaryCatalog.catalog);
  const knownIds = definitions.map(({ metadata }) => metadata.id);
  const unknownId = serverIds.find((id) => !knownIds.includes(id));
  if (unknownId !== undefined) {
    throw new ModelfitError('usage', `there is no server ${quote(unknownId)}: ${suggestName(unknownId, knownIds)}`);
  }
  return definitions
    .filter(({ metadata }) => serverIds.length === 0 || serverIds.includes(metadata.id))
    .map((definition) => ({
      serverId: definition.metadata.id,
      version: definition.spec.version,
      alreadyInstalled: !installServer(root, definition),
    }));
}

/** Runs the install steps of `definition` whose results the cache under `root` lacks. Returns whether there was any. */
function installServer(root: string, definition: ServerDefinitionV1): boolean {
  mkdirSync(getCacheDirectory(root), { recursive: true });
  // An environment records its own path.
  const servers = realpathSync(getCacheDirectory(root));
  const steps = listMissingSteps(root, definition);
  for (const [program = '', ...args] of steps.flatMap(({ commands }) =>
    substituteVariables(definition, commands, { servers }),
  )) {
    runInstaller(program, args, `cannot install ${definition.metadata.displayName}`);
  }
  const [failedStep] = listMissingSteps(root, definition);
  if (failedStep) throw new ModelfitError('install-failed', `the installer did not create ${failedStep.creates}`);
  return steps.length > 0;
}

/** Returns the value of `{servers}` for the catalog at `root`. Throws `server-unavailable` if the server is missing. */
export function locateServer(root: string, definition: ServerDefinitionV1): string {
  if (listMissingSteps(root, definition).length === 0) return getCacheDirectory(root);
  const { metadata, spec } = definition;
  throw new ModelfitError(
    'server-unavailable',
    `${metadata.displayName} ${spec.version} is not installed: run \`modelfit install-servers ${metadata.id}\``,
  );
}

function listMissingSteps(root: string, { spec }: ServerDefinitionV1): ServerInstallStep[] {
  return spec.install.filter(({ creates }) => globSync(creates, { cwd: getCacheDirectory(root) }).length === 0);
}

function getCacheDirectory(root: string): string {
  return resolve(root, '.cache', 'servers');
}
