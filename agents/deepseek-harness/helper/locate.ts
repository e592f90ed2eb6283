import { join, resolve } from 'node:path';
import type { AgentRuntimeOperationResultV1, LocateRequest } from 'modelfit/package';

const PATHS_BY_NAME = {
  settings: 'settings.yaml',
  credentials: '.credentials.yaml',
  'user-env': '.env',
  'home-patch': 'cordis.patch.yml',
  'web-patch': 'profiles/web/cordis.patch.yml',
  'headless-patch': 'profiles/headless/cordis.patch.yml',
  sessions: 'sessions',
};

/** Returns the path of each of the harness's files, given `DSH_HOME` and the working directory. */
export default function locateFiles({ input, environment = {} }: LocateRequest): AgentRuntimeOperationResultV1 {
  const { home, workingDirectory } = input;
  const configured = environment.DSH_HOME?.trim() ? environment.DSH_HOME : '~/.dsh';
  const directory = resolve(
    workingDirectory,
    configured.replace(/^~(?=\/|$)/, () => home),
  );
  const entries = Object.entries(PATHS_BY_NAME).map(([name, path]) => [name, { paths: [join(directory, path)] }]);
  const files = { ...Object.fromEntries(entries), 'project-env': { paths: [join(workingDirectory, '.env')] } };
  return { protocol: 1, edits: [], output: { files } };
}
