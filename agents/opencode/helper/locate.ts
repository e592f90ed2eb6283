import { dirname, join, resolve } from 'node:path';
import type { AgentRuntimeOperationResultV1, FileLocationsV1, LocateRequest } from 'modelfit/package';
import { isFlagSet } from './config.ts';

type Locations = FileLocationsV1['files'];

const GLOBAL_FILE_NAMES = ['config.json', 'opencode.json', 'opencode.jsonc'];
const FILE_NAMES = GLOBAL_FILE_NAMES.slice(1);
const MANAGED_DIRECTORIES = ['/etc/opencode', '/Library/Application Support/opencode'];

/**
 * Returns the paths of opencode's files. `config` is the user's own config file of the highest precedence. Each other
 * config file is named by its position relative to that one, as `listLayers` expects.
 */
export default function locateFiles(request: LocateRequest): AgentRuntimeOperationResultV1 {
  const { documents, environment = {} } = request;
  const { home, workingDirectory } = request.input;
  const resolveVariable = (name: string): string[] =>
    environment[name] ? [resolve(workingDirectory, environment[name])] : [];
  const getDirectory = (variable: string, defaultPath: string): string =>
    join(resolveVariable(variable)[0] ?? join(home, defaultPath), 'opencode');

  // HOME is absent for any home but the caller's own, whose agent does not run in the caller's project.
  const hasProject = 'HOME' in environment && !isFlagSet(environment.OPENCODE_DISABLE_PROJECT_CONFIG);
  const ancestors = hasProject ? listAncestors(workingDirectory) : [];
  const rootIndex = ancestors.findIndex((_, index) => documents[`git-${index}`]);
  const projectDirectories = rootIndex < 0 ? ancestors : ancestors.slice(0, rootIndex + 1);

  const globalDirectory = getDirectory('XDG_CONFIG_HOME', '.config');
  const globalFiles = GLOBAL_FILE_NAMES.map((name) => join(globalDirectory, name));
  const customFiles = resolveVariable('OPENCODE_CONFIG');
  const directoryFiles = listFiles([join(home, '.opencode'), ...resolveVariable('OPENCODE_CONFIG_DIR')]);
  const userFiles = [...globalFiles, ...customFiles, ...directoryFiles];
  const editableFile =
    userFiles.findLast((_, index) => documents[`exists-${index}`]) ??
    customFiles[0] ??
    join(globalDirectory, 'opencode.json');

  const projectFiles = listFiles([
    ...projectDirectories.toReversed(),
    ...projectDirectories.map((directory) => join(directory, '.opencode')),
  ]);
  const layers = [...globalFiles, ...customFiles, ...projectFiles, ...directoryFiles];
  const editableIndex = layers.lastIndexOf(editableFile);
  const lowerFiles = layers.slice(0, editableIndex).filter((path) => path !== editableFile);
  const files: Locations = {
    config: { paths: [editableFile] },
    auth: { paths: [join(getDirectory('XDG_DATA_HOME', '.local/share'), 'auth.json')] },
    state: { paths: [join(getDirectory('XDG_STATE_HOME', '.local/state'), 'model.json')] },
    ...createInputs('exists', userFiles, 'presence'),
    ...createInputs(
      'git',
      ancestors.map((directory) => join(directory, '.git')),
      'presence',
    ),
    ...createInputs(globalFiles.includes(editableFile) ? 'sibling' : 'lower', lowerFiles, 'json'),
    ...createInputs('higher', layers.slice(editableIndex + 1), 'json'),
    ...createInputs('managed', listFiles(MANAGED_DIRECTORIES), 'json'),
  };
  return { protocol: 1, edits: [], output: { files } };
}

/** Returns `directory` and each directory above it, nearest first. */
function listAncestors(directory: string): string[] {
  return directory === dirname(directory) ? [directory] : [directory, ...listAncestors(dirname(directory))];
}

function listFiles(directories: readonly string[]): string[] {
  return directories.flatMap((directory) => FILE_NAMES.map((name) => join(directory, name)));
}

function createInputs(prefix: string, paths: readonly string[], format: 'json' | 'presence'): Locations {
  const options = format === 'json' ? { format, includedAt: { file: 'config', path: [] } } : { format };
  return Object.fromEntries(paths.map((path, index) => [`${prefix}-${index}`, { paths: [path], ...options }]));
}
