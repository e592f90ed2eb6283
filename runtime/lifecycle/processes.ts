import { readdirSync, realpathSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { AgentLayout, PinnedRuntime } from '../contract/generated/types.ts';
import { getProcessIdentity, readProcFile } from '../util/process-identity.ts';
import type { Home } from './home.ts';
import { isInNpmPackage, listPythonEntryPoints } from './installed-agent.ts';

interface ProcessInfo {
  readonly pid: number;
  readonly argv: readonly string[];
  /** Empty if the process belongs to another user, or has overwritten its environment with a title. */
  readonly environment: ReadonlyMap<string, string>;
}

const INTERPRETER = /^(?:node(?:js)?|bun|deno|(?:python|pypy)[\d.]*t?|(?:ba|da|z)?sh)$/;
const PYTHON = /^(?:python|pypy)/;
/** The options of Node.js and Python whose value is the next argument, which is therefore not the script. */
const OPTION_WITH_VALUE =
  /^(?:-[rCXW]|--(?:require|import|(?:experimental-)?loader|conditions|env-file[\w-]*|title|disable-warning))$/;

/**
 * Returns the identities of the processes that run the agent of `layout` on the files of `home`, or undefined if the
 * platform or a process's permissions hide that.
 */
export function findAgentProcesses(home: Home, layout: AgentLayout): string[] | undefined {
  if (process.platform !== 'linux') return undefined;
  const candidates = readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && pid !== process.pid)
    .map(readProcessInfo)
    .filter((info) => isAgentProcess(info, layout.runtime))
    .flatMap((info) => {
      const identity = getProcessIdentity(info.pid);
      return identity ? [{ identity, usesHome: usesHomeFiles(info, home, layout) }] : [];
    });
  const identities = candidates.flatMap(({ identity, usesHome }) => (usesHome ? [identity] : []));
  return identities.length === 0 && candidates.some(({ usesHome }) => usesHome === undefined) ? undefined : identities;
}

function readProcessInfo(pid: number): ProcessInfo {
  const variables = (readProcFile(pid, 'environ') ?? '').matchAll(/([^\0=]+)=([^\0]*)\0/gy);
  return {
    pid,
    argv: readProcFile(pid, 'cmdline')?.split('\0') ?? [],
    environment: new Map(variables.map(([, name = '', value = '']) => [name, value])),
  };
}

function isAgentProcess(info: ProcessInfo, runtime: PinnedRuntime): boolean {
  const [program = ''] = info.argv;
  const names = [basename(program), readProcFile(info.pid, 'comm')?.trimEnd() ?? ''];
  if (names.some((name) => isAgentName(name, runtime))) return true;
  if (INTERPRETER.test(basename(program))) return isInterpretingAgent(info, runtime);
  // A changed title hides the script, but a shell records the command that it started in `_`.
  const command = info.environment.get('_');
  const interpreter = command && basename(resolveRealPath(`/proc/${info.pid}/exe`));
  return !!interpreter && INTERPRETER.test(interpreter) && isAgentScript(command, runtime);
}

/** Matches the executable's name, also with an extension or in a title such as NAME-gateway. */
function isAgentName(name: string, { executable }: PinnedRuntime): boolean {
  return name.startsWith(executable) && /^(?:$|[-.: ])/.test(name.slice(executable.length));
}

function isAgentScript(file: string, runtime: PinnedRuntime): boolean {
  const realPath = resolveRealPath(file);
  if ([file, realPath].some((path) => isAgentName(basename(path), runtime))) return true;
  return runtime.registry === 'npm' && isInNpmPackage(realPath, runtime.name);
}

/** Returns whether the interpreter in `argv` runs a script, module or inline program that starts the agent. */
function isInterpretingAgent({ pid, argv, environment }: ProcessInfo, runtime: PinnedRuntime): boolean {
  const [interpreter = '', ...args] = argv;
  const isPython = PYTHON.test(basename(interpreter));
  const words = isPython ? args.flatMap((arg) => /^(-m)(.+)/.exec(arg)?.slice(1) ?? arg) : args;
  const index = words.findIndex(
    (word, position) => !/^(?:-|run$)/.test(word) && !OPTION_WITH_VALUE.test(words[position - 1] ?? ''),
  );
  const target = words[index];
  if (!target) return false;
  const toAbsolute = (path: string): string => resolve(resolveRealPath(`/proc/${pid}/cwd`), path);
  const isScript = !/^-[A-Za-z]*[cme]$/.test(words[index - 1] ?? '');
  if (isScript && isAgentScript(toAbsolute(target), runtime)) return true;
  if (!isPython || runtime.registry !== 'pypi') return false;

  const binDirectories = interpreter.includes('/')
    ? [dirname(toAbsolute(interpreter))]
    : (environment.get('PATH')?.split(':') ?? []);
  const { scripts, modules } = listPythonEntryPoints(runtime.name, binDirectories);
  if (!isScript) return target.split(/\W+/).some((word) => modules.includes(word));
  const scriptPath = resolveRealPath(toAbsolute(target));
  return (
    scripts.includes(basename(scriptPath)) ||
    modules.some((module) => scriptPath.includes(`/${module}/`) || basename(scriptPath) === `${module}.py`)
  );
}

/**
 * Returns whether the process's home is `home`, or one of its variables points at the layout's files, as for a
 * relocated config directory. Returns undefined if its environment cannot be read.
 */
function usesHomeFiles({ pid, environment }: ProcessInfo, home: Home, layout: AgentLayout): boolean | undefined {
  if (environment.size === 0) return undefined;
  const files = Object.values(layout.files).map(({ path }) => resolve(home.directory, path));
  const variablePaths = Object.values(layout.variables).map((value) =>
    value.replace(/^~(?=\/|$)/, () => home.directory),
  );
  const locations = new Set(
    [...files, ...files.map(dirname), ...variablePaths.filter(isAbsolute)].map(resolveRealPath),
  );
  const processHome = environment.get('HOME') ?? getAccountHome(pid);
  const isLocationVariable = ([name, value]: [string, string]): boolean => {
    const path = resolveRealPath(processHome && value.startsWith('~/') ? join(processHome, value.slice(2)) : value);
    return !/[PC]WD$/.test(name) && (locations.has(path) || (name.endsWith('_HOME') && path === home.directory));
  };
  return resolveRealPath(processHome ?? '') === home.directory || environment.entries().some(isLocationVariable);
}

/** Without HOME, an agent uses its account's home directory, which is known here only for the current user. */
function getAccountHome(pid: number): string | undefined {
  if (statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid !== process.getuid?.()) return undefined;
  try {
    return userInfo().homedir;
  } catch {
    // A container may run under a user id that has no account.
    return undefined;
  }
}

/** Resolves the links in `path` if it is absolute and exists, and otherwise returns it unchanged. */
function resolveRealPath(path: string): string {
  try {
    return isAbsolute(path) ? realpathSync.native(path) : path;
  } catch {
    return path;
  }
}
