import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import { findLauncherTarget, readShellScript } from '../../../runtime/lifecycle/installed-agent.ts';

/** The last line of a shim of pyenv, nodenv or asdf. */
const MANAGER_SHIM_PATTERN = /^exec "?([^"\n]*(?:pyenv|nodenv|asdf))"? exec /m;
/** The version managers whose shims are links to one program, by the name of that program. */
const MANAGERS_BY_SHIM_PROGRAM: ReadonlyMap<string, string> = new Map([
  ['mise', 'mise'],
  ['volta-shim', 'volta'],
]);
const MANAGER_TIMEOUT_MS = 30_000;

/**
 * Returns the program that the shim or launcher script `executable` starts, or else `executable`. A shim cannot run in
 * a session, because it depends on the user's home directory and on files that bubblewrap does not mount.
 */
export function resolveShim(executable: string): string {
  const manager = findVersionManager(executable);
  const program = manager ? queryVersionManager(manager, executable) : executable;
  return findLauncherTarget(realpathSync(program)) ?? program;
}

/**
 * Returns the directory of the program that a version manager selects for the shim `executable`. Returns undefined if
 * it is no such shim, or if the selected version lacks the program.
 */
export function findManagedDirectory(executable: string): string | undefined {
  const manager = findVersionManager(executable);
  try {
    return manager && dirname(queryVersionManager(manager, executable));
  } catch {
    return undefined;
  }
}

function findVersionManager(executable: string): string | undefined {
  const realPath = realpathSync(executable);
  const manager = MANAGERS_BY_SHIM_PROGRAM.get(basename(realPath));
  return manager ? join(dirname(realPath), manager) : MANAGER_SHIM_PATTERN.exec(readShellScript(realPath))?.[1];
}

/** The manager runs with the user's environment and working directory, since they select the version. */
function queryVersionManager(manager: string, shim: string): string {
  const args = ['which', basename(shim)];
  const { status, stdout, stderr, error } = spawnSync(manager, args, { encoding: 'utf8', timeout: MANAGER_TIMEOUT_MS });
  if (status === 0 && isAbsolute(stdout.trim())) return stdout.trim();
  const cause = error?.message ?? stderr.trim().split('\n', 1)[0];
  throw new ModelfitError(
    'agent-missing',
    `${shim} is a shim, and \`${basename(manager)} ${args.join(' ')}\` failed (${cause}): select a version that has the agent`,
  );
}
