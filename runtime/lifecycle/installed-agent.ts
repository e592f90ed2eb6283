import { existsSync, globSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { PinnedRuntime } from '../contract/generated/types.ts';
import { MAX_SOURCE_BYTES } from '../contract/limits.ts';
import { tryReadLimitedFile } from '../util/read-file.ts';

const PYTHON_LIBRARY_GLOB = '{lib,lib64}/python3*/{site,dist}-packages';
/** Captures the program of `exec PROGRAM "$@"`, or the script of `exec node SCRIPT "$@"`. */
const LAUNCHER_PATTERN = /^ *exec +(?:\S*node"? +)?((?:"[^"\n]*"|'[^'\n]*'|[^\s"'])+) +"\$@" *$/gm;

export interface InstalledAgent {
  /** The executable's path on the PATH. */
  readonly executable: string;
  readonly version: string;
  /** The `node_modules` or `site-packages` directory that holds the agent's package. */
  readonly libraryDirectory: string;
}

/**
 * Finds the executable of `runtime` on the PATH of `environment`, and reads its version from npm or Python package
 * metadata. It runs no program. Returns undefined if there is no such executable, or if it belongs to no such package.
 */
export function findInstalledAgent(
  runtime: PinnedRuntime,
  environment: Readonly<Record<string, string | undefined>>,
): InstalledAgent | undefined {
  const executable = (environment.PATH ?? '')
    .split(delimiter)
    .filter((directory) => isAbsolute(directory))
    .map((directory) => join(directory, runtime.executable))
    .find((file) => existsSync(file));
  if (!executable) return undefined;
  const program = findLauncherTarget(realpathSync(executable)) ?? executable;
  const listLibraryDirectories = runtime.registry === 'npm' ? listNodeLibraries : listPythonLibraries;
  for (const libraryDirectory of listLibraryDirectories(realpathSync(program), runtime.name)) {
    const version = readPackageVersion(runtime.registry, libraryDirectory, runtime.name);
    if (version) return { executable, version, libraryDirectory };
  }
  return undefined;
}

/**
 * Returns the existing file that the shell script `script` passes its arguments to, as the launchers of pnpm and of
 * install scripts do. Returns undefined for any other program.
 */
export function findLauncherTarget(script: string): string | undefined {
  return Array.from(readShellScript(script).matchAll(LAUNCHER_PATTERN), ([, word = '']) => word.replace(/["']/g, ''))
    .map((path) => path.replace(/^\$basedir\w*/, () => dirname(script)))
    .filter((path) => isAbsolute(path))
    .map((path) => resolve(path))
    .findLast((path) => existsSync(path));
}

/** Returns the text of `file` if it is a shell script, and otherwise an empty string. */
export function readShellScript(file: string): string {
  const text = readOptionalText(file);
  return /^#!.*\b(ba|da|z)?sh\b/.test(text) ? text : '';
}

/** Returns the version of the package `name` in `libraryDirectory`, or undefined if it is not installed there. */
export function readPackageVersion(
  registry: PinnedRuntime['registry'],
  libraryDirectory: string,
  name: string,
): string | undefined {
  if (registry === 'npm')
    return parsePackageField(readOptionalText(join(libraryDirectory, name, 'package.json')), 'version');
  return /^Version: *(\S+)/m.exec(readPythonMetadata(libraryDirectory, name))?.[1];
}

/** Returns the version of `dependency` that the installed agent requires, or undefined if it names no exact one. */
export function readRequiredVersion(
  { registry, name }: PinnedRuntime,
  libraryDirectory: string,
  dependency: string,
): string | undefined {
  if (registry === 'npm') {
    const packageJson = readOptionalText(join(libraryDirectory, name, 'package.json'));
    return /^\d+\.\d+\.\d\S*$/.exec(parsePackageField(packageJson, 'dependencies', dependency) ?? '')?.[0];
  }
  return readPythonMetadata(libraryDirectory, name)
    .matchAll(/^Requires-Dist: *([\w.-]+) *== *([\w.!+-]+)\s*$/gm)
    .find(([, required = '']) => normalizePythonName(required) === normalizePythonName(dependency))?.[2];
}

function readPythonMetadata(libraryDirectory: string, name: string): string {
  const metadataDirectory = globSync('*.dist-info', { cwd: libraryDirectory }).find(
    (entry) => normalizePythonName(entry.slice(0, entry.indexOf('-'))) === normalizePythonName(name),
  );
  return metadataDirectory ? readOptionalText(join(libraryDirectory, metadataDirectory, 'METADATA')) : '';
}

/** Returns whether the nearest package.json above `file` that has a name is that of the npm package `name`. */
export function isInNpmPackage(file: string, name: string): boolean {
  const directory = dirname(file);
  if (directory === file) return false;
  const actualName = parsePackageField(readOptionalText(join(directory, 'package.json')), 'name');
  return actualName === undefined ? isInNpmPackage(directory, name) : actualName === name;
}

/** Returns the console scripts of the Python package `name`, and their top-level modules, for these interpreters. */
export function listPythonEntryPoints(
  name: string,
  binDirectories: readonly string[],
): { scripts: string[]; modules: string[] } {
  const pattern = `${PYTHON_LIBRARY_GLOB}/${normalizePythonName(name)}-*.dist-info/entry_points.txt`;
  const entries = binDirectories
    .map(dirname)
    .flatMap((prefix) => globSync(pattern, { cwd: prefix }).map((path) => readOptionalText(join(prefix, path))))
    .flatMap((text) => [...(/^\[console_scripts\]([^[]*)/m.exec(text)?.[1] ?? '').matchAll(/^(\S+) *= *(\w+)/gm)]);
  return {
    scripts: entries.map(([, script = '']) => script),
    modules: [normalizePythonName(name), ...entries.map(([, , module = '']) => module)],
  };
}

/** `program` is a file in the package `name`. */
function listNodeLibraries(program: string, name: string): string[] {
  const packageIndex = program.lastIndexOf(`/${name}/`);
  return packageIndex < 0 ? [] : [program.slice(0, packageIndex)];
}

/** A console script is in `PREFIX/bin`, or else its first line names the interpreter in `PREFIX/bin`. */
function listPythonLibraries(executable: string): string[] {
  const interpreter = /^#! *(\S+)/.exec(readOptionalText(executable))?.[1];
  const programs = [executable, ...(interpreter && basename(interpreter).startsWith('python') ? [interpreter] : [])];
  return programs
    .map((program) => dirname(dirname(program)))
    .flatMap((prefix) => globSync(PYTHON_LIBRARY_GLOB, { cwd: prefix }).map((path) => join(prefix, path)));
}

function parsePackageField(packageJson: string, ...path: string[]): string | undefined {
  try {
    const value = path.reduce<unknown>((parent, key) => Object(parent)[key], JSON.parse(packageJson));
    return typeof value === 'string' ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the spelling of a distribution's `name` that its dist-info directory has. */
export function normalizePythonName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '_');
}

function readOptionalText(file: string): string {
  return tryReadLimitedFile(file, { maxBytes: MAX_SOURCE_BYTES })?.toString() ?? '';
}
