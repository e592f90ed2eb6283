import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { AgentRuntimePackageV1 } from '../../../runtime/contract/generated/types.ts';
import validateManifest from '../../../runtime/contract/generated/validators/package-manifest.js';
import { readDocument } from '../../../runtime/documents/read-document.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import {
  completeLockfile,
  createNpmProject,
  findLockfileMismatch,
  getLockfilePath,
  readNpmFlags,
} from './lockfiles.ts';
import { findManagedDirectory, resolveShim } from './shims.ts';

interface InstallOptions {
  readonly root: string;
  readonly manifests: readonly AgentRuntimePackageV1[];
  readonly progress: (text: string) => void;
  /** Whether to replace an installation that contradicts its lockfile, and to write or complete each lockfile. */
  readonly lock?: boolean;
}

interface Installation {
  readonly directory: string;
  readonly name: string;
  readonly version: string;
  /** The path of the version's lockfile, which may not exist. */
  readonly lockfile: string;
}

export interface InstalledAgent {
  readonly packageId: string;
  readonly version: string;
  readonly executable: string;
  readonly alreadyInstalled: boolean;
}

/** Installs each pinned version that the cache under `root` lacks, from its lockfile if any. Returns all versions. */
export function installAgents({ root, manifests, progress, lock }: InstallOptions): InstalledAgent[] {
  mkdirSync(getAgentCacheDirectory(root), { recursive: true });
  // A virtual environment records its own path, and bubblewrap mounts only real paths.
  const cacheDirectory = realpathSync(getAgentCacheDirectory(root));
  return manifests.flatMap((manifest) =>
    manifest.spec.runtime.versions.map((version) => {
      const executable = getCachedExecutablePath(cacheDirectory, manifest, version);
      const directory = getInstallDirectory(cacheDirectory, manifest, version);
      const lockfile = getLockfilePath(root, manifest, version);
      const mismatch = findLockfileMismatch(lockfile, manifest, directory);
      if (mismatch) progress(`In ${directory}, ${mismatch}${lock ? '' : '. Add --lock to install it again'}`);
      const alreadyInstalled = existsSync(executable) && !(mismatch && lock);
      if (!alreadyInstalled) installVersion(cacheDirectory, manifest, version, lockfile, progress);
      if (!existsSync(executable))
        throw new ModelfitError('install-failed', `the installer did not create ${executable}`);
      if (lock && completeLockfile(lockfile, manifest, directory))
        progress(`Locked the dependencies of ${manifest.spec.runtime.name} ${version}`);
      return { packageId: manifest.metadata.id, version, executable, alreadyInstalled };
    }),
  );
}

function installVersion(
  cacheDirectory: string,
  manifest: AgentRuntimePackageV1,
  version: string,
  lockfile: string,
  progress: InstallOptions['progress'],
): void {
  const { registry, name, python } = manifest.spec.runtime;
  const directory = getInstallDirectory(cacheDirectory, manifest, version);
  progress(`Installing ${name} ${version}${existsSync(lockfile) ? '' : ', which has no lockfile'}`);
  rmSync(directory, { recursive: true, force: true });
  const installation = { directory, name, version, lockfile };
  if (registry === 'npm') installFromNpm(installation);
  else installFromPypi(python ? ensurePython(cacheDirectory, python, progress) : 'python3', installation);
}

/** Returns the system's interpreter of `pythonVersion`, such as 3.13, or installs conda-forge's into the cache. */
function ensurePython(cacheDirectory: string, pythonVersion: string, progress: InstallOptions['progress']): string {
  const command = `python${pythonVersion}`;
  const prefix = join(cacheDirectory, command);
  const cached = join(prefix, 'bin', command);
  const existing = [command, cached].find(canCreateVirtualEnvironment);
  if (existing) return existing;
  progress(`Installing Python ${pythonVersion} from conda-forge`);
  const flags = ['--yes', '--quiet', '--override-channels', '--channel', 'conda-forge'];
  runInstaller(
    'micromamba',
    ['create', ...flags, '--prefix', prefix, `python=${pythonVersion}`],
    `install ${command}, or micromamba`,
  );
  return cached;
}

/** A version manager can leave shims that do not run, and Debian packages `ensurepip` separately. */
function canCreateVirtualEnvironment(python: string): boolean {
  return spawnSync(python, ['-c', 'import ensurepip']).status === 0;
}

function installFromNpm({ directory, name, version, lockfile }: Installation): void {
  const flags = ['--prefix', directory, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  flags.push(...readNpmFlags(lockfile));
  const isLocked = existsSync(lockfile);
  if (isLocked) createNpmProject(directory, lockfile, name, version);
  // Not `npm ci`, which rejects a lockfile that lacks an optional dependency of another platform.
  const packageArgs = isLocked ? [] : ['--save-exact', '--', `${name}@${version}`];
  runInstaller('npm', ['install', ...flags, ...packageArgs], `cannot install ${name}`);
}

/** The lockfile is a list of constraints, so that pip can still choose the dependencies of another platform. */
function installFromPypi(python: string, { directory, name, version, lockfile }: Installation): void {
  runInstaller(python, ['-m', 'venv', directory], 'cannot create a virtual environment');
  const flags = ['--quiet', '--disable-pip-version-check', ...(existsSync(lockfile) ? ['--constraint', lockfile] : [])];
  runInstaller(
    join(directory, 'bin', 'pip'),
    ['install', ...flags, '--', `${name}==${version}`],
    `cannot install ${name}`,
  );
}

/** Runs `command` with its output on stderr. Throws `install-failed`, starting with `failureMessage`, if it fails. */
export function runInstaller(command: string, args: readonly string[], failureMessage: string): void {
  const { status, error } = spawnSync(command, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) {
    throw new ModelfitError(
      'install-failed',
      `${failureMessage} (${error?.message ?? `${command} exited with ${status}`})`,
    );
  }
}

/** The location of an installed agent. */
export interface AgentProgram {
  /** The path with shims and symbolic links resolved. */
  readonly executable: string;
  /** The agent's PATH: the directory of the running Node.js, then the current PATH. */
  readonly searchPath: string;
}

/**
 * Returns `agentBin` if given, else the cached installation of `version`, else the executable on the PATH. Throws
 * `agent-missing` if there is none. `assertAgentVersion` checks the version.
 */
export function locateAgent(
  root: string,
  manifest: AgentRuntimePackageV1,
  version: string,
  agentBin?: string,
): AgentProgram {
  const { metadata, spec } = manifest;
  const cacheDirectory = getAgentCacheDirectory(root);
  const installHint = `run \`modelfit install-agents ${metadata.id}\``;
  const candidates = agentBin ? [resolve(agentBin)] : [getCachedExecutablePath(cacheDirectory, manifest, version)];
  const executable = candidates.find(isExecutable) ?? (agentBin ? undefined : findOnPath(spec.runtime.executable));
  if (!executable) {
    const message = `${spec.runtime.name} ${version} is not installed: ${installHint}, or pass --agent-bin`;
    throw new ModelfitError('agent-missing', agentBin ? `${agentBin} is not an executable file` : message);
  }
  const searchPath = [dirname(process.execPath), process.env.PATH].join(delimiter);
  return { executable: realpathSync(resolveShim(executable)), searchPath };
}

/** Returns the PATH, preceded by the directories in which version managers keep `commands`. A shim has no version. */
export function getPathWithoutShims(commands: readonly string[]): string {
  const directories = commands
    .flatMap((command) => findOnPath(command) ?? [])
    .flatMap((file) => findManagedDirectory(file) ?? []);
  return [...directories, process.env.PATH].join(delimiter);
}

/** Returns the first executable file named `command` on the PATH, or undefined. */
export function findOnPath(command: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((directory) => join(directory, command))
    .find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function getAgentCacheDirectory(root: string): string {
  return join(root, '.cache', 'agents');
}

function getInstallDirectory(cacheDirectory: string, { metadata }: AgentRuntimePackageV1, version: string): string {
  return join(cacheDirectory, `${metadata.id}-${version}`);
}

/** npm and pip write this file last, so its presence also marks a complete installation. */
function getCachedExecutablePath(cacheDirectory: string, manifest: AgentRuntimePackageV1, version: string): string {
  const { registry, executable } = manifest.spec.runtime;
  return join(
    getInstallDirectory(cacheDirectory, manifest, version),
    registry === 'npm' ? 'node_modules/.bin' : 'bin',
    executable,
  );
}

/** Returns the manifests of `packageIds`, or all if it is empty, without compiling the rest of the catalog. */
export function readManifests(root: string, packageIds: readonly string[]): AgentRuntimePackageV1[] {
  const manifests = ['agents', 'agents/_external']
    .filter((parent) => existsSync(join(root, parent)))
    .flatMap((parent) => readdirSync(join(root, parent)).map((name) => `${parent}/${name}/manifest.yaml`))
    .filter((path) => existsSync(join(root, path)))
    .sort()
    .map((path) => readDocument(join(root, path), validateManifest, path));
  if (packageIds.length === 0) return manifests;
  return packageIds.map((id) => {
    const manifest = manifests.find(({ metadata }) => metadata.id === id);
    if (manifest) return manifest;
    const knownIds = manifests.map(({ metadata }) => metadata.id).join(', ');
    throw new ModelfitError('usage', `there is no package ${quote(id)}; the packages are: ${knownIds}`);
  });
}
