import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { AgentProgram } from './agent-installation.ts';

const SYSTEM_DIRECTORIES = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];

/** Listed individually, because other files in /etc contain secrets. */
const SYSTEM_FILES = ['alternatives', 'group', 'hosts', 'ld.so.cache', 'localtime', 'nsswitch.conf', 'passwd'];
const NETWORK_FILES = ['resolv.conf', 'ssl/certs'];

/** The kernel settings that deny user namespaces: the value that does so, and a remedy. */
const NAMESPACE_RESTRICTIONS = [
  {
    sysctl: 'kernel.apparmor_restrict_unprivileged_userns',
    value: '1',
    remedy: 'give bwrap an AppArmor profile that allows `userns`, or set it to 0',
  },
  { sysctl: 'kernel.unprivileged_userns_clone', value: '0', remedy: 'set it to 1' },
  { sysctl: 'user.max_user_namespaces', value: '0', remedy: 'raise it' },
];

interface BubblewrapOptions {
  readonly readable: readonly string[];
  readonly writable: readonly string[];
  readonly cwd: string;
  /** Shares the host's network. Otherwise the network namespace is empty. */
  readonly network: boolean;
}

/**
 * Returns the `bwrap` arguments for an empty root with its own PID namespace and no capabilities, in which only the
 * system directories and the `readable` and `writable` paths are mounted.
 */
export function buildBubblewrapArgs({ readable, writable, cwd, network }: BubblewrapOptions): string[] {
  const etcPaths = [...SYSTEM_FILES, ...(network ? NETWORK_FILES : [])].map((name) => `/etc/${name}`);
  return [
    ['--unshare-all', ...(network ? ['--share-net'] : [])],
    ['--die-with-parent', '--new-session', '--cap-drop', 'ALL'],
    ['--proc', '/proc', '--remount-ro', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...[...SYSTEM_DIRECTORIES, ...etcPaths].map((path) => ['--ro-bind-try', path, path]),
    isWithin(homedir(), SYSTEM_DIRECTORIES) ? ['--tmpfs', homedir()] : [],
    ...readable.map((path) => ['--ro-bind-try', path, path]),
    ...writable.map((path) => ['--bind', path, path]),
    ['--remount-ro', '/', '--chdir', cwd, '--'],
  ].flat();
}

/** Returns the setting in `sysctlDirectory` that keeps bubblewrap from running, with its remedy, or undefined. */
export function describeNamespaceRestriction(sysctlDirectory: string = '/proc/sys'): string | undefined {
  const restriction = NAMESPACE_RESTRICTIONS.find(({ sysctl, value }) => {
    const file = join(sysctlDirectory, ...sysctl.split('.'));
    return existsSync(file) && readFileSync(file, 'utf8').trim() === value;
  });
  return restriction && `The sysctl ${restriction.sysctl} is ${restriction.value}: ${restriction.remedy}`;
}

/** Returns the paths that an agent needs to start, without the rest of the directories that contain them. */
export function listInstallationPaths({ executable }: AgentProgram): string[] {
  // In pnpm's global store, a package's dependencies are outside its `node_modules`.
  const [nodeModules] = /^.*?\/(?:v\d+\/links|node_modules)(?=\/)/.exec(executable) ?? [];
  const prefix = dirname(dirname(executable));
  const pythonPaths = existsSync(join(prefix, 'pyvenv.cfg'))
    ? [prefix, ...listBasePythonPaths(prefix, join(prefix, 'bin', 'python'))]
    : [];
  return [nodeModules ?? executable, ...pythonPaths, ...listInterpreterPaths(process.execPath)];
}

/**
 * Follows the symbolic links that a version manager puts before the interpreter at `path`. Each link must be mounted,
 * but not its directory.
 */
function listBasePythonPaths(prefix: string, path: string): string[] {
  // Starting the agent then reports the missing interpreter.
  if (!existsSync(path)) return [];
  if (!lstatSync(path).isSymbolicLink()) return [path, realpathSync(path)].flatMap(listInterpreterPaths);
  const targetPaths = listBasePythonPaths(prefix, resolve(realpathSync(dirname(path)), readlinkSync(path)));
  // bubblewrap cannot mount over a link inside a directory that it has already mounted.
  return isWithin(path, [prefix, ...SYSTEM_DIRECTORIES]) ? targetPaths : [path, ...targetPaths];
}

function listInterpreterPaths(interpreter: string): string[] {
  return [dirname(interpreter), join(dirname(dirname(interpreter)), 'lib')];
}

function isWithin(path: string, directories: readonly string[]): boolean {
  return directories.some((directory) => path.startsWith(`${directory}/`));
}
