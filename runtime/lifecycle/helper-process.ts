import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { MAX_HELPER_MS, MAX_HELPER_OUTPUT_BYTES } from '../contract/limits.ts';

/**
 * The module arrives with each request, so the bytes that run are the bytes that were verified. `callIndex` makes its
 * URL unique, so no call sees the module state of another. During a call the channel does not keep the process alive,
 * so a promise that can never settle ends it.
 */
const RUNNER_SCRIPT = `
process.on('disconnect', process.exit);
process.on('message', async ({ code, callIndex, request, variants }) => {
  process.channel.unref();
  try {
    const { default: helper } = await import('data:text/javascript;base64,' + code + '#' + callIndex);
    const results = [];
    for (const variant of variants) results.push(await helper({ ...request, ...variant }));
    const output = JSON.stringify(results);
    if (Buffer.byteLength(output) > ${MAX_HELPER_OUTPUT_BYTES}) throw new Error('the result is over ${MAX_HELPER_OUTPUT_BYTES} bytes');
    process.send({ output });
  } catch (error) {
    process.send({ failure: 'failed', detail: String(error?.message).split('\\n')[0] });
  }
  process.channel.ref();
});`;

/** Node's permission model with nothing granted: no file, network, child process, worker or addon. */
const NODE_ARGUMENTS = [
  '--permission',
  '--no-warnings',
  '--max-old-space-size=1024',
  '--input-type=module',
  '--eval',
  RUNNER_SCRIPT,
];

const IDLE_TIMEOUT_MS = 10_000;
/** Node never unloads a module, so a process is replaced after this many. */
const MAX_CALLS_PER_PROCESS = 200;

interface HelperMessage {
  readonly code: Buffer;
  readonly request: object;
  /** The helper is called once for each, with its fields merged into `request`. */
  readonly variants: readonly object[];
}

/** `output` is the JSON list of the results. */
type HelperOutcome = { readonly output: string } | { readonly failure: string; readonly detail?: string };

/** Runs helpers one at a time in a child process, which it reuses because a start costs more than ten calls. */
export class HelperRunner {
  #child: ChildProcess | undefined;
  #callCount = 0;
  #lastCall: Promise<unknown> = Promise.resolve();
  #idleTimer: NodeJS.Timeout | undefined;

  enqueue(message: HelperMessage): Promise<HelperOutcome> {
    const outcome = this.#lastCall.then(() => this.#call(message));
    this.#lastCall = outcome;
    return outcome;
  }

  async #call(message: HelperMessage): Promise<HelperOutcome> {
    const { code, request, variants } = message;
    clearTimeout(this.#idleTimer);
    const child = this.#child?.connected ? this.#child : this.#start();
    const isReused = this.#callCount > 0;
    const controller = new AbortController();
    const { signal } = controller;
    const timeout = Promise.withResolvers<HelperOutcome>();
    const timer = setTimeout(timeout.resolve, MAX_HELPER_MS, { failure: `timed out after ${MAX_HELPER_MS} ms` });
    const outcome = await Promise.try(() => {
      // The callback ignores a failed write, which the exit of the process explains better.
      child.send({ code: code.toString('base64'), callIndex: this.#callCount++, request, variants }, () => {});
      return Promise.race<HelperOutcome>([
        timeout.promise,
        once(child, 'message', { signal }).then(([reply]) => reply),
        once(child, 'exit', { signal }).then(([exitCode, exitSignal]) => ({
          failure: `exited with ${exitSignal ?? exitCode} and no result`,
        })),
      ]);
    }).catch((error: Error) => ({ failure: 'failed', detail: error.message }));
    clearTimeout(timer);
    controller.abort();

    if ('failure' in outcome || this.#callCount >= MAX_CALLS_PER_PROCESS) this.stop();
    else this.#idleTimer = setTimeout(() => this.stop(), IDLE_TIMEOUT_MS).unref();
    // A timer or a rejection that an earlier helper left can end the process. Helpers are pure, so a call can repeat.
    const hasExited = (child.exitCode ?? child.signalCode) !== null;
    return isReused && hasExited && 'failure' in outcome ? this.#call(message) : outcome;
  }

  /** The process does not keep this one alive. It exits when this one does, because its channel closes. */
  #start(): ChildProcess {
    const child = spawn(process.execPath, NODE_ARGUMENTS, { env: {}, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    child.unref();
    child.channel?.unref();
    this.#child = child;
    this.#callCount = 0;
    return child;
  }

  stop(): void {
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }
}

const runnersByPackage = new Map<string, HelperRunner>();

// A process whose helper is in an endless loop does not notice that its channel has closed.
process.once('exit', () => {
  for (const runner of runnersByPackage.values()) runner.stop();
});

/**
 * Calls the default export of the module `message.code` in a child process with an empty environment. Only helpers of
 * the package `packageId` run in that process.
 */
export function runInChildProcess(packageId: string, message: HelperMessage): Promise<HelperOutcome> {
  return runnersByPackage.getOrInsertComputed(packageId, () => new HelperRunner()).enqueue(message);
}
