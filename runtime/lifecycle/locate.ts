import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { isDeepStrictEqual, parseEnv } from 'node:util';
import { parseConfig } from '../config-editor/config.ts';
import { ModelfitError } from '../contract/errors.ts';
import isFileLocations from '../contract/generated/guards/file-locations.js';
import type { AgentLayout, FileLocationsV1, IncludePosition, InputFile } from '../contract/generated/types.ts';
import { MAX_LOCATE_ROUNDS } from '../contract/limits.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import { queryHelper } from './helpers.ts';
import { type Home, listHomeDirectory, readHomeFile, toHomePath } from './home.ts';
import type { Manifest } from './reconcile/config-file.ts';
import { type AgentDocument, type Environment, redactView } from './reconcile/redaction.ts';

/** One agent's package, and the home and environment in which that agent runs. */
export interface AgentContext {
  readonly catalog: VerifiedCatalog;
  readonly packageId: string;
  readonly manifest: Manifest;
  readonly home: Home;
  readonly environment: Environment;
}

/** A file that the agent reads. `path` is relative to the home, or absolute. */
export interface LocatedFile extends InputFile {
  readonly includedAt?: IncludePosition;
}

type LocatedFiles = Readonly<Record<string, LocatedFile>>;

export interface AgentLocation {
  /** The editable files. */
  readonly layout: AgentLayout;
  /** The read-only files, by name. */
  readonly inputs: LocatedFiles;
}

/**
 * Finds the files that the agent reads. `recordedVariables` are the location variables of an earlier command, which
 * apply when the environment is not that of this home.
 */
export async function locateFiles(agent: AgentContext, recordedVariables: Environment = {}): Promise<AgentLocation> {
  const { manifest, home } = agent;
  const variables = selectLocationVariables(agent, recordedVariables);
  const files = await runLocateHelper(agent, variables);
  const portableVariables = Object.entries(variables).map(([name, value]) => [name, replaceHomePrefix(home, value)]);
  return {
    layout: { ...createLayout(manifest, files), variables: Object.fromEntries(portableVariables) },
    inputs: Object.fromEntries(Object.entries(files).filter(([name]) => !Object.hasOwn(manifest.files, name))),
  };
}

/** Returns the layout of the editable files of `manifest`, at the paths in `located` or else at their defaults. */
export function createLayout({ runtime, files, route }: Manifest, located: LocatedFiles = {}): AgentLayout {
  const managedFiles = Object.entries(files).map(([name, file]) => [
    name,
    {
      ...file,
      path: located[name]?.path ?? file.path,
      endpoints: route.endpoint[name] ?? [],
      credentials: route.credentials[name] ?? [],
    },
  ]);
  return { runtime, variables: {}, files: Object.fromEntries(managedFiles) };
}

/** Whether the `HOME` of `environment` is `home`, so that the agent of that home runs with these variables. */
export function isHomeOfEnvironment(home: Home, { HOME }: Environment): boolean {
  return HOME !== undefined && isAbsolute(HOME) && toHomePath(home, HOME) === '.';
}

/** Returns the parsed content of `file` as a list of one document, or an empty list if there is no such file. */
export function readAgentDocument(home: Home, name: string, file: LocatedFile): AgentDocument[] {
  const { path, format, includedAt } = file;
  const entries = listHomeDirectory(home, path);
  if (format === 'presence') {
    const isPresent = entries ? entries.length > 0 : existsSync(resolve(home.directory, path));
    return isPresent ? [{ name, data: true }] : [];
  }
  // A directory named .env is usually a Python virtual environment, which agents ignore.
  const bytes = format === 'dotenv' && entries ? undefined : readHomeFile(home, path);
  if (!bytes) return [];
  if (format === 'dotenv') return [{ name, data: { ...parseEnv(new TextDecoder().decode(bytes)) }, isDotenv: true }];
  return [{ name, data: parseConfig({ ...file, format, file: path, text: bytes }).data, includedAt }];
}

/**
 * For any home but the environment's own, a variable applies only if it points into that home. Otherwise a command on a
 * temporary home would edit the caller's real files.
 */
function selectLocationVariables(
  { manifest, home, environment }: AgentContext,
  recorded: Environment,
): Record<string, string> {
  const isOwnHome = isHomeOfEnvironment(home, environment);
  const selectValue = (name: string): string | undefined => {
    const value = environment[name];
    if (isOwnHome || (value && isAbsolute(value) && !isAbsolute(toHomePath(home, value)))) return value;
    return recorded[name]?.replace(/^~(?=\/|$)/, () => home.directory);
  };
  const entries = (manifest.environment?.location ?? []).map((name) => [name, selectValue(name)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function replaceHomePrefix(home: Home, value: string): string {
  const path = isAbsolute(value) ? toHomePath(home, value) : undefined;
  return path === undefined || isAbsolute(path) ? value : join('~', path);
}

/** One file can name another, so the helper runs again on the files that it named, until its result is stable. */
async function runLocateHelper(agent: AgentContext, variables: Environment): Promise<LocatedFiles> {
  const { catalog, packageId, manifest, home } = agent;
  const defaults: LocatedFiles = { ...manifest.inputs, ...manifest.files };
  const helper = manifest.helpers?.locate;
  if (!helper) return defaults;

  const input = { home: home.directory, workingDirectory: process.cwd() };
  let files = defaults;
  for (let round = 0; round < MAX_LOCATE_ROUNDS; round++) {
    const view = redactView(manifest, readParsableDocuments(home, files), variables);
    const request = { operation: 'locate', input, ...view } as const;
    const output = await queryHelper({ catalog, packageId, helper, request }, isFileLocations);
    const next = { ...defaults, ...selectCandidates(agent, defaults, output) };
    if (isDeepStrictEqual(next, files)) return files;
    files = next;
  }
  throw new ModelfitError(
    'helper-failed',
    `${packageId}/${helper} gave no stable locations in ${MAX_LOCATE_ROUNDS} rounds`,
  );
}

/** An unreadable file is omitted, because the agent may read another. If it does read this one, a later read reports it. */
function readParsableDocuments(home: Home, files: LocatedFiles): AgentDocument[] {
  return Object.entries(files).flatMap(([name, file]) => {
    try {
      return readAgentDocument(home, name, file);
    } catch (error) {
      if (error instanceof ModelfitError) return [];
      throw error;
    }
  });
}

function selectCandidates(
  { packageId, home }: AgentContext,
  declared: LocatedFiles,
  output: FileLocationsV1,
): LocatedFiles {
  const entries = Object.entries(output.files).map(([name, { paths, format, ...options }]): [string, LocatedFile] => {
    const candidate = paths.find((path) => existsSync(resolve(home.directory, path))) ?? paths[0] ?? '';
    const path = toHomePath(home, candidate);
    const file = Object.hasOwn(declared, name) ? declared[name] : format && { ...options, format };
    if (file) return [name, { ...file, path }];
    throw new ModelfitError('helper-failed', `the locate helper of ${packageId} gave no format for the file ${name}`);
  });
  return Object.fromEntries(entries);
}
