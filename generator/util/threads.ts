import { once } from 'node:events';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { getInstalledPath } from './installation.ts';

/** Below this many files, starting a thread costs more than it saves. */
export const FILES_PER_THREAD: number = 2000;

/**
 * Runs the bundled worker `entry` with `input`, and returns its result. The result is sent as JSON, which is faster
 * than a structured clone.
 */
export async function runInWorker<Output>(entry: 'records-worker' | 'digest-worker', input: unknown): Promise<Output> {
  const worker = new Worker(getInstalledPath('dist/cli', `${entry}.mjs`), { workerData: input, execArgv: [] });
  const [json] = (await once(worker, 'message')) as [string];
  return JSON.parse(json) as Output;
}

/** Called by a worker's entry point: runs `job` on the input of `runInWorker`, and sends the result back. */
export function serveWorker<Input>(job: (input: Input) => unknown): void {
  parentPort?.postMessage(JSON.stringify(job(workerData as Input)));
}
