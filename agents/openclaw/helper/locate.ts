import { dirname, join, resolve } from 'node:path';
import type { AgentRuntimeOperationResultV1, FileLocationsV1, LocateRequest } from 'modelfit/package';
import { loadConfig, readVariables } from './loader.ts';

type FileCandidates = FileLocationsV1['files'];
type Variables = ReadonlyMap<string, string>;

const CONFIG_FILE_NAMES = ['openclaw.json', 'clawdbot.json'];

/** The paths that one set of variables selects. */
interface Layout {
  readonly home: string;
  readonly stateDirectory: string;
  readonly configPaths: string[];
}

/**
 * Returns where OpenClaw reads each file. OPENCLAW_PROFILE is deliberately ignored, as it is by OpenClaw's loader: only
 * the `--profile` flag moves the files, by setting OPENCLAW_STATE_DIR.
 */
export default function locateFiles(request: LocateRequest): AgentRuntimeOperationResultV1 {
  // The process variables locate the dotenv files, whose variables can then move the config.
  const initial = resolveLayout(request, readVariables({ documents: {}, environment: request.environment }));
  const final = resolveLayout(request, readVariables(request));
  const defaultStateDirectory = join(initial.home, '.openclaw');
  const dotenvPath = join(initial.stateDirectory, '.env');
  const isRelocated =
    Boolean(request.environment?.OPENCLAW_STATE_DIR) && initial.stateDirectory !== defaultStateDirectory;
  const files: FileCandidates = {
    config: { paths: final.configPaths },
    dotenv: { paths: [dotenvPath] },
    // OpenClaw skips gateway.env for a relocated state directory. Naming the first file again adds no variable.
    'gateway-dotenv': { paths: [isRelocated ? dotenvPath : join(initial.home, '.config/openclaw/gateway.env')] },
    'config-dotenv': { paths: [join(dirname(initial.configPaths[0] as string), '.env')] },
    state: { paths: [defaultStateDirectory] },
    'legacy-state': { paths: [join(initial.home, '.clawdbot')] },
    sessions: { paths: [join(final.stateDirectory, 'agents')] },
  };
  return { protocol: 1, edits: [], output: { files: { ...files, ...locateIncludes(request, final.configPaths) } } };
}

function resolveLayout({ input, documents }: LocateRequest, variables: Variables): Layout {
  const resolveVariable = (name: string, home: string): string | undefined => {
    const path = variables.get(name)?.trim();
    return (
      path &&
      resolve(
        input.workingDirectory,
        path.replace(/^~(?=$|\/)/, () => home),
      )
    );
  };
  const isHomeUnset = ['undefined', 'null'].includes(variables.get('OPENCLAW_HOME')?.trim() ?? '');
  const home = (isHomeUnset ? undefined : resolveVariable('OPENCLAW_HOME', input.home)) ?? input.home;
  const stateOverride = resolveVariable('OPENCLAW_STATE_DIR', home);
  const configOverride = resolveVariable('OPENCLAW_CONFIG_PATH', home);

  const defaultNames = documents['legacy-state'] && !documents.state ? ['.clawdbot'] : ['.openclaw', '.clawdbot'];
  const directories = stateOverride ? [stateOverride] : defaultNames.map((name) => join(home, name));
  const configPaths = directories.flatMap((directory) => CONFIG_FILE_NAMES.map((name) => join(directory, name)));
  return {
    home,
    stateDirectory: directories[0] as string,
    configPaths: configOverride ? [configOverride] : configPaths,
  };
}

/** Resolves each `$include` against the directory of the file that contains it. */
function locateIncludes(request: LocateRequest, configPaths: readonly string[]): FileCandidates {
  const files: FileCandidates = {};
  for (const { name, parentName, relativePath, keyPath } of loadConfig(request).includes) {
    const parentPaths = files[parentName]?.paths ?? configPaths;
    const paths = [...new Set(parentPaths.map((parentPath) => resolve(dirname(parentPath), relativePath)))];
    files[name] = { paths, format: 'json5', includedAt: { file: 'config', path: [...keyPath] } };
  }
  return files;
}
