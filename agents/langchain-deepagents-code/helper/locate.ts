import { dirname, isAbsolute, join } from 'node:path';
import type { AgentRuntimeOperationResultV1, FileLocationsV1, LocateRequest } from 'modelfit/package';

const MANAGED_DIRECTORY = process.platform === 'darwin' ? '/Library/Application Support/dcode' : '/etc/dcode';

/** Locates the agent's directory, the administrator's config, and the nearest `.env` at or above the working directory. */
export default function locateFiles({ input, environment }: LocateRequest): AgentRuntimeOperationResultV1 {
  const directory = (environment?.DEEPAGENTS_HOME || '~/.deepagents').replace(/^~(?=\/)/, () => input.home);
  if (!isAbsolute(directory)) {
    const refusal = `expected DEEPAGENTS_HOME to be an absolute path or to start with "~/", got ${directory}`;
    return { protocol: 1, edits: [], refusal };
  }
  const files: FileLocationsV1['files'] = {
    config: { paths: [join(directory, 'config.toml')] },
    auth: { paths: [join(directory, '.state/auth.json')] },
    threads: { paths: [join(directory, '.state/sessions.db')] },
    'global-dotenv': { paths: [join(directory, '.env')] },
    'project-dotenv': { paths: listAncestors(input.workingDirectory).map((ancestor) => join(ancestor, '.env')) },
    'managed-config': {
      paths: [join(MANAGED_DIRECTORY, 'managed_config.toml')],
      format: 'toml',
      includedAt: { file: 'config', path: [] },
    },
  };
  return { protocol: 1, edits: [], output: { files } };
}

/** Returns `directory` and its ancestors, nearest first. */
function listAncestors(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...listAncestors(parent)];
}
