import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { ServerCommand, ServerFiles, ServerStart } from '../../../runtime/contract/generated/types.ts';
import { sendSignal } from '../isolation/process-tree.ts';
import { CHAT_COMPLETIONS } from '../protocols/chat-completions.ts';
import { getLastLines, writeFiles } from '../session.ts';
import { sendDiscoveryRequest } from '../upstream.ts';
import { createStubWeights } from './stub-weights.ts';

const START_TIMEOUT_SECONDS = 300;
const POLL_INTERVAL_MS = 200;
const MAX_LOG_LENGTH = 4000;

/** One exit listener stops all servers: a matrix run has more of them than Node allows listeners without a warning. */
const stopFunctions = new Set<() => void>();
process.on('exit', () => {
  for (const stop of stopFunctions) stop();
});

/** A running server, in a temporary home of its own. Disposing it kills the server and removes the home. */
export interface ServerProcess extends Disposable {
  /** Writes `files` into the home, and runs `command` there in the server's environment. */
  runCommand(command: ServerCommand, files: ServerFiles | undefined): Promise<void>;
}

interface RunningCommand {
  readonly child: ChildProcess;
  /** Resolves when the command has ended, to a description of how and of its last output. */
  readonly ended: Promise<string>;
}

/** Starts the server that `start` describes, with its variables substituted, and waits until it is ready at `url`. */
export async function startServerProcess(start: ServerStart, url: string): Promise<ServerProcess> {
  const home = mkdtempDisposableSync(join(tmpdir(), 'modelfit-server-'));
  const children: ChildProcess[] = [];
  const stop = (): void => {
    stopFunctions.delete(stop);
    for (const { pid } of children) if (pid) sendSignal(-pid, 'SIGKILL');
    home.remove();
  };
  stopFunctions.add(stop);

  const run = (command: ServerCommand, files: ServerFiles = {}): RunningCommand => {
    const texts = Object.entries(files).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    writeFiles(home.path, Object.fromEntries(texts));
    return spawnCommand(command, home.path, start.env);
  };
  try {
    if (start.stubWeights) writeFileSync(join(home.path, start.stubWeights), createStubWeights());
    const server = run(start.command, start.files);
    children.push(server.child);
    await waitUntilReady(server, url, start.readyPath);
  } catch (error) {
    stop();
    throw error;
  }
  return {
    async runCommand(command, files) {
      const { child, ended } = run(command, files);
      const description = await ended;
      if (child.exitCode !== 0) throw new ModelfitError('server-unavailable', description);
    },
    [Symbol.dispose]: stop,
  };
}

/** The command inherits no variable, so that no key of the user reaches it. It leads a process group of its own. */
function spawnCommand([program = '', ...args]: ServerCommand, home: string, env: ServerStart['env']): RunningCommand {
  const child = spawn(program, args, {
    cwd: home,
    env: { ...env, HOME: home, TMPDIR: home },
    stdio: ['ignore', 'ignore', 'pipe'],
    detached: true,
  });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    log = (log + text).slice(-MAX_LOG_LENGTH);
  });
  const { promise: ended, resolve } = Promise.withResolvers<string>();
  child.on('error', ({ message }) => resolve(message));
  child.on('close', (code, signal) => resolve(`${program} exited with ${code ?? signal}: ${getLastLines(log)}`));
  return { child, ended };
}

async function waitUntilReady({ child, ended }: RunningCommand, url: string, path: string): Promise<void> {
  const signal = AbortSignal.timeout(START_TIMEOUT_SECONDS * 1000);
  const upstream = { url, stallSeconds: START_TIMEOUT_SECONDS };
  while (!signal.aborted) {
    if ((await sendDiscoveryRequest(upstream, CHAT_COMPLETIONS, { path, signal }))?.status === 200) return;
    const description = await Promise.race([ended, delay(POLL_INTERVAL_MS, undefined)]);
    if (description) throw new ModelfitError('server-unavailable', description);
  }
  const message = `timed out after ${START_TIMEOUT_SECONDS} s waiting for ${child.spawnfile} to answer GET ${path}`;
  throw new ModelfitError('server-unavailable', message);
}
