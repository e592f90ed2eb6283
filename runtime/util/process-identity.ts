import { readFileSync } from 'node:fs';

/**
 * Returns `PID-START` for the running process `pid`, which no later process with that PID shares, or undefined if it
 * has exited. Without /proc the start time is unknown, and is given as 0.
 */
export function getProcessIdentity(pid: number): string | undefined {
  if (process.platform !== 'linux') return isSignallable(pid) ? `${pid}-0` : undefined;
  // The fields follow the program's name, which may contain any character.
  const fields = readProcFile(pid, 'stat')
    ?.replace(/^.*\) /s, '')
    .split(' ');
  const [state, startedAt] = [fields?.[0], fields?.[19]];
  return startedAt && state !== 'Z' ? `${pid}-${startedAt}` : undefined;
}

/** Returns the text of /proc/`pid`/`name`, or undefined if the process has exited or access is denied. */
export function readProcFile(pid: number, name: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return undefined;
  }
}

function isSignallable(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
