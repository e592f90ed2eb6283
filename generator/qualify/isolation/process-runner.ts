import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { ConfinementKind } from '../../../runtime/contract/generated/types.ts';
import { getInstalledPath } from '../../util/installation.ts';
import { startRelay } from '../loopback.ts';
import { findOnPath } from './agent-installation.ts';
import { buildBubblewrapArgs, describeNamespaceRestriction } from './bubblewrap.ts';
import { killMarkedProcesses, PROCESS_MARKER_VARIABLE, sendSignal } from './process-tree.ts';

/** How processes are isolated: not at all, by an external sandbox, or by the bubblewrap executable `bwrap`. */
export type Confinement =
  { readonly kind: Exclude<ConfinementKind, 'bubblewrap'> } | { readonly kind: 'bubblewrap'; readonly bwrap: string };

/** What a process under bubblewrap can connect to. */
type NetworkAccess = 'none' | 'proxy' | 'network';

export interface IsolatedProcessRunner {
  run(spec: ProcessSpec, networkAccess: NetworkAccess): Promise<ProcessResult>;
  close(): void;
}

interface IsolationOptions {
  /** The directory for the proxy's Unix socket. It must be outside the `writable` directories. */
  readonly directory: string;
  readonly readable: readonly string[];
  readonly writable: readonly string[];
  readonly proxyPort: number;
}

export interface ProcessSpec {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The complete environment: no variable is inherited. */
  readonly env: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  /** The limit for each of stdout and stderr. Further output is read and discarded. */
  readonly maxOutputBytes: number;
  readonly signal?: AbortSignal;
}

export interface ProcessResult {
  /** null when a signal ended the process. */
  readonly exitCode: number | null;
  readonly timedOut: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

const TERMINATION_GRACE_MS = 2000;

/**
 * Returns bubblewrap confinement. It runs `bwrap` once, so that a kernel or container that forbids it causes
 * `confinement-unavailable` before any model is called.
 */
export function requireBubblewrap(): Confinement {
  const bwrap = findOnPath('bwrap');
  const args = [...buildBubblewrapArgs({ readable: [], writable: [], cwd: '/', network: false }), '/bin/sh', '-c', ':'];
  const probe = bwrap && spawnSync(bwrap, args, { encoding: 'utf8', env: {} });
  if (bwrap && probe && probe.status === 0) return { kind: 'bubblewrap', bwrap };
  const cause = probe ? `bwrap failed (${probe.stderr?.trim()})` : 'bwrap is not on the PATH';
  const remedy = probe ? (describeNamespaceRestriction() ?? 'Allow user namespaces') : 'Install bubblewrap';
  throw new ModelfitError(
    'confinement-unavailable',
    `a real model can run shell commands, so its agent must be confined, but ${cause}. ` +
      `${remedy}. Or pass --scripted-replies, or --already-sandboxed if this machine is itself a disposable sandbox`,
  );
}

/** Returns a runner that starts processes under `confinement`, with access to the paths and the port in `options`. */
export async function createProcessRunner(
  confinement: Confinement,
  options: IsolationOptions,
): Promise<IsolatedProcessRunner> {
  if (confinement.kind !== 'bubblewrap') return { run: runProcess, close: (): void => {} };
  const socket = join(options.directory, 'proxy');
  const bridge = getInstalledPath('dist/cli/bridge.mjs');
  const server = await startRelay({ path: socket }, { host: '127.0.0.1', port: options.proxyPort });
  return {
    run(spec: ProcessSpec, networkAccess: NetworkAccess): Promise<ProcessResult> {
      const usesProxy = networkAccess === 'proxy';
      const args = [
        ...buildBubblewrapArgs({
          readable: [...options.readable, ...(usesProxy ? [bridge, socket] : [])],
          writable: options.writable,
          cwd: spec.cwd,
          network: networkAccess === 'network',
        }),
        ...(usesProxy ? [process.execPath, bridge, socket, String(options.proxyPort)] : []),
        spec.command,
        ...spec.args,
      ];
      return runProcess({ ...spec, command: confinement.bwrap, args });
    },
    close: (): void => void server.close(),
  };
}

/** Runs `spec` with stdin closed, then kills every process that it started. Throws if it cannot be started. */
async function runProcess(spec: ProcessSpec): Promise<ProcessResult> {
  const { command, args, cwd, timeoutMs, maxOutputBytes, signal } = spec;
  const marker = randomUUID();
  const env = { ...spec.env, [PROCESS_MARKER_VARIABLE]: marker };
  const child = spawn(command, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr] = [collectOutput(child.stdout, maxOutputBytes), collectOutput(child.stderr, maxOutputBytes)];
  await once(child, 'spawn').catch(({ code }: NodeJS.ErrnoException) => {
    const hint = code === 'ENOENT' ? ': the file, or the interpreter in its first line, does not exist' : '';
    throw new ModelfitError('agent-failed', `cannot start ${command} (${code})${hint}`);
  });
  const processGroup = -(child.pid as number);
  const [exited, closed] = [once(child, 'exit'), once(child, 'close')];
  const forceKill = (): void => {
    killMarkedProcesses(marker);
    sendSignal(processGroup, 'SIGKILL');
  };
  // Prepended, so that the process is killed before another listener removes the directory that it writes to.
  process.prependListener('exit', forceKill);

  const timeout = delay(timeoutMs, 'timeout', { signal, ref: false }).catch(() => 'aborted');
  const endReason = await Promise.race([exited, timeout]);
  // SIGTERM comes first: it lets an agent shut down its servers and save its session.
  sendSignal(processGroup, 'SIGTERM');
  await Promise.race([closed, delay(TERMINATION_GRACE_MS, undefined, { ref: false })]);
  forceKill();
  await exited;

  process.off('exit', forceKill);
  return { exitCode: child.exitCode, timedOut: endReason === 'timeout', stdout: stdout(), stderr: stderr() };
}

/** Buffers up to `maxBytes` of `stream`. The returned function closes the stream and returns the text. */
function collectOutput(stream: Readable, maxBytes: number): () => string {
  const chunks: Buffer[] = [];
  let length = 0;
  stream.on('data', (chunk: Buffer) => {
    if (length < maxBytes) chunks.push(chunk.subarray(0, maxBytes - length));
    length += chunk.length;
  });
  return () => {
    stream.destroy();
    return Buffer.concat(chunks).toString();
  };
}
