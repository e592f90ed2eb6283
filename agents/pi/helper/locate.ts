import { join, resolve } from 'node:path';
import type { AgentRuntimeOperationResultV1, LocateRequest } from 'modelfit/package';
import type { PiDocuments } from './documents.ts';

/** Returns the path of each of Pi's files, given the variables in `request.environment` and the `sessionDir` setting. */
export default function locateFiles(request: LocateRequest): AgentRuntimeOperationResultV1 {
  const { settings }: PiDocuments = request.documents;
  const { home, workingDirectory } = request.input;
  const { PI_CODING_AGENT_DIR, PI_CODING_AGENT_SESSION_DIR } = request.environment ?? {};
  const resolvePath = (path: string): string =>
    resolve(
      workingDirectory,
      path.replace(/^~(?=\/|$)/, () => home),
    );

  const agentDirectory = resolvePath(PI_CODING_AGENT_DIR || '~/.pi/agent');
  const sessionDirectory = PI_CODING_AGENT_SESSION_DIR || settings?.sessionDir || join(agentDirectory, 'sessions');
  const files = {
    models: { paths: [join(agentDirectory, 'models.json')] },
    settings: { paths: [join(agentDirectory, 'settings.json')] },
    prompt: { paths: [join(agentDirectory, 'APPEND_SYSTEM.md')] },
    auth: { paths: [join(agentDirectory, 'auth.json')] },
    catalogs: { paths: [join(agentDirectory, 'models-store.json')] },
    sessions: { paths: [resolvePath(sessionDirectory)] },
  };
  return { protocol: 1, edits: [], output: { files } };
}
