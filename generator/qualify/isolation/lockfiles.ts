/** The files in a package's `lockfiles/` directory, which pin every dependency of each version of its agent. */
import { execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { AgentRuntimePackageV1 } from '../../../runtime/contract/generated/types.ts';
import { readText } from '../../../runtime/documents/read-document.ts';
import { normalizePythonName } from '../../../runtime/lifecycle/installed-agent.ts';
import { replaceFile } from '../../../runtime/util/atomic-write.ts';

interface NpmLockfile {
  readonly packages?: Readonly<Record<string, NpmPackage | undefined>>;
}

interface NpmPackage {
  readonly version?: string;
  readonly dependencies?: Record<string, string>;
}

type VersionsByName = ReadonlyMap<string, string | undefined>;

const NPM_LOCKFILE = 'package-lock.json';

/** Returns the path of the lockfile of `version` in the catalog at `root`, whether or not it exists. */
export function getLockfilePath(root: string, { metadata, spec }: AgentRuntimePackageV1, version: string): string {
  const externalDirectory = join(root, 'agents/_external', metadata.id);
  const packageDirectory = existsSync(externalDirectory) ? externalDirectory : join(root, 'agents', metadata.id);
  const suffix = spec.runtime.registry === 'npm' ? NPM_LOCKFILE : 'requirements.txt';
  return join(packageDirectory, 'lockfiles', `${version}.${suffix}`);
}

/** Returns the options in the `npm-flags.txt` beside `lockfile`, which apply to every version of the agent. */
export function readNpmFlags(lockfile: string): string[] {
  const file = join(dirname(lockfile), 'npm-flags.txt');
  return existsSync(file) ? (readFileSync(file, 'utf8').match(/^--\S+/gm) ?? []) : [];
}

/**
 * Writes the npm `lockfile` and its package.json into `directory`. Throws `install-failed` unless the
 * lockfile pins `name` at `version`.
 */
export function createNpmProject(directory: string, lockfile: string, name: string, version: string): void {
  const { packages } = readNpmLockfile(lockfile);
  const dependencies = packages?.['']?.dependencies;
  if (dependencies?.[name] !== version) {
    const actual = dependencies?.[name] ?? 'no such dependency';
    throw new ModelfitError('install-failed', `${lockfile}: expected ${name} at ${version}, got ${actual}`);
  }
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'package.json'), JSON.stringify({ dependencies }));
  writeFileSync(join(directory, NPM_LOCKFILE), readFileSync(lockfile));
}

/** Describes the first package that has another version in the installation in `directory` than in `lockfile`. */
export function findLockfileMismatch(
  lockfile: string,
  { spec }: AgentRuntimePackageV1,
  directory: string,
): string | undefined {
  if (!existsSync(lockfile)) return undefined;
  const [locked, installed] =
    spec.runtime.registry === 'npm'
      ? [readNpmVersions(lockfile), readNpmVersions(join(directory, NPM_LOCKFILE))]
      : [parseRequirements(readText(lockfile)), readPythonVersions(directory)];
  // Each platform installs only some of the locked packages.
  const [name, version] =
    installed.entries().find(([name, version]) => (locked.get(name) ?? version) !== version) ?? [];
  return name && `${name} is ${version}, but ${basename(lockfile)} has ${locked.get(name)}`;
}

/**
 * Writes `lockfile` from the installation in `directory`, and returns whether that changed it. An existing npm lockfile
 * is complete. An existing list of pip constraints keeps its lines, and gains the packages that it lacks.
 */
export function completeLockfile(lockfile: string, { spec }: AgentRuntimePackageV1, directory: string): boolean {
  const isNpm = spec.runtime.registry === 'npm';
  const existing = existsSync(lockfile) ? readText(lockfile) : '';
  if (isNpm && existing) return false;
  const added = isNpm ? formatNpmLockfile(directory) : formatMissingRequirements(existing, directory);
  if (added === '') return false;
  replaceFile(lockfile, existing.replace(/(?<=[^\n])$/, '\n') + added);
  return true;
}

/** Without `resolved`, npm fetches each package from the user's registry and still checks its `integrity`. */
function formatNpmLockfile(directory: string): string {
  const { packages = {} } = readNpmLockfile(join(directory, NPM_LOCKFILE));
  const entries = Object.entries(packages).map(([path, entry]) => {
    const json = JSON.stringify({ ...entry, resolved: undefined, funding: undefined, deprecated: undefined });
    return `    ${JSON.stringify(path)}: ${json}`;
  });
  return `{\n  "lockfileVersion": 3,\n  "packages": {\n${entries.join(',\n')}\n  }\n}\n`;
}

function formatMissingRequirements(constraints: string, directory: string): string {
  const exclusions = ['pip', ...parseRequirements(constraints).keys()].map((name) => `--exclude=${name}`);
  const args = ['-m', 'pip', 'list', '--format=freeze', '--disable-pip-version-check', ...exclusions];
  return execFileSync(join(directory, 'bin', 'python'), args, { encoding: 'utf8' });
}

/** Returns the version of each `NAME==VERSION` line of `text`. */
function parseRequirements(text: string): VersionsByName {
  const matches = text.matchAll(/^([\w.-]+) *== *([\w.!+]+) *(?:#.*)?$/gm);
  return new Map(matches.map(([, name = '', version]) => [normalizePythonName(name), version]));
}

function readPythonVersions(directory: string): VersionsByName {
  const paths = globSync('lib/*/site-packages/*.dist-info', { cwd: directory });
  return parseRequirements(paths.map((path) => basename(path, '.dist-info').replace('-', '==')).join('\n'));
}

function readNpmVersions(file: string): VersionsByName {
  const { packages = {} } = existsSync(file) ? readNpmLockfile(file) : {};
  return new Map(Object.entries(packages).map(([path, entry]) => [path, entry?.version]));
}

function readNpmLockfile(file: string): NpmLockfile {
  try {
    return Object(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch (error) {
    throw new ModelfitError('install-failed', `${file}: ${(error as Error).message}`);
  }
}
