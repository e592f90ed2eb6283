// Finds the processes that an agent started, also those that left its process group or session or were orphaned.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** The environment variable whose random value marks a started process and, by inheritance, its descendants. */
export const PROCESS_MARKER_VARIABLE: string = 'MODELFIT_PROCESS_MARKER';

/** A process may fork between being listed and being killed, so the search is repeated. */
const MAX_KILL_ROUNDS = 10;
const MAX_PS_OUTPUT_BYTES = 67_108_864;

interface ProcessEntry {
  readonly pid: number;
  readonly parentPid: number;
  readonly isMarked: boolean;
}

/** Kills each process whose environment has `marker`, and its descendants. It is synchronous, for an `exit` listener. */
export function killMarkedProcesses(marker: string): void {
  const assignment = `${PROCESS_MARKER_VARIABLE}=${marker}`;
  for (let round = 0; round < MAX_KILL_ROUNDS; round++) {
    const entries = process.platform === 'linux' ? readProcEntries(assignment) : readPsEntries(assignment);
    const pids = new Set(entries.filter(({ isMarked }) => isMarked).map(({ pid }) => pid));
    if (pids.size === 0) return;
    const childrenByPid = Map.groupBy(entries, ({ parentPid }) => parentPid);
    for (const pid of pids) {
      for (const child of childrenByPid.get(pid) ?? []) pids.add(child.pid);
      sendSignal(pid, 'SIGKILL');
    }
  }
}

/** Sends `signal` to the process `pid`, or to the process group `-pid`, if it still exists. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has already exited.
  }
}

function readProcEntries(assignment: string): ProcessEntry[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => {
      try {
        const parentPid = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${name}/status`, 'latin1'))?.[1]);
        return { pid: Number(name), parentPid, isMarked: readFileSync(`/proc/${name}/environ`).includes(assignment) };
      } catch {
        // It has exited, or belongs to another user.
        return [];
      }
    });
}

/** On macOS, `ps -E` appends the environment to the command. */
function readPsEntries(assignment: string): ProcessEntry[] {
  const args = ['-xEww', '-o', 'pid=,ppid=,command='];
  const { stdout } = spawnSync('/bin/ps', args, { encoding: 'utf8', maxBuffer: MAX_PS_OUTPUT_BYTES });
  return Array.from((stdout ?? '').matchAll(/^ *(\d+) +(\d+) (.*)$/gm), ([, pid, parentPid, command = '']) => ({
    pid: Number(pid),
    parentPid: Number(parentPid),
    isMarked: command.includes(assignment),
  }));
}
