import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { CLI } from '../support/cli.ts';

const GNU_TIME = getInstalledPath('.cache/tools/bin/time');

function computeMedian(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** One whole process: its wall time in ms and, from GNU time, its peak memory in MB. Throws if it fails. */
export async function timeProcess(command, args, options = {}) {
  const start = performance.now();
  const { stdout, stderr } = await promisify(execFile)(GNU_TIME, ['-f', '%M', command, ...args], {
    maxBuffer: 1 << 30,
    // Extra certificates can triple the time of `node -e 0`, which would flatter every ratio against it.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
    ...options,
  });
  return { ms: performance.now() - start, mb: Number(stderr.trim().split('\n').at(-1)) / 1024, stdout };
}

export const timeNode = (...args) => timeProcess(process.execPath, args);
export const timeCli = (...args) => timeNode(CLI, ...args);

/** Interleaves the contenders, so that a load spike affects them all. Returns the median of each figure. */
export async function measureInterleaved(rounds, contenders) {
  const samples = new Map(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) samples.get(name).push(await run(round));
  }
  const computeMedians = (runs) =>
    Object.fromEntries(Object.keys(runs[0]).map((key) => [key, computeMedian(runs.map((run) => run[key]))]));
  return Object.fromEntries(samples.entries().map(([name, runs]) => [name, computeMedians(runs)]));
}
