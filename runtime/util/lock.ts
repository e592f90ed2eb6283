import { randomInt, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelfitError } from '../contract/errors.ts';
import { MAX_LOCK_WAIT_MS } from '../contract/limits.ts';
import { wrapWriteErrors } from './atomic-write.ts';
import { getProcessIdentity } from './process-identity.ts';

const LOCK_FILE_PATTERN = /^lock\.((\d+)-\d+)\./;

/**
 * Runs `action` while holding the lock on `directory`, waiting at most `timeoutMs` for it. Each contender creates a
 * lock file that names its process, and proceeds only if no other running process has one. The lock of an exited
 * process is therefore void at once, with no staleness timeout. Contenders must share one process namespace.
 */
export async function withLock<Result>(
  directory: string,
  action: () => Promise<Result>,
  timeoutMs: number = MAX_LOCK_WAIT_MS,
): Promise<Result> {
  const lockFileName = `lock.${getProcessIdentity(process.pid)}.${randomUUID()}`;
  const deadline = performance.now() + timeoutMs;
  try {
    for (
      let holderPid = tryAcquireLock(directory, lockFileName);
      holderPid;
      holderPid = tryAcquireLock(directory, lockFileName)
    ) {
      rmSync(join(directory, lockFileName));
      if (performance.now() > deadline)
        throw new ModelfitError(
          'locked',
          `timed out after ${timeoutMs} ms waiting for the lock on ${directory}, held by PID ${holderPid}`,
        );
      await sleep(randomInt(10, 60));
    }
    return await action();
  } finally {
    wrapWriteErrors(directory, () => rmSync(join(directory, lockFileName), { force: true }));
  }
}

/** Creates `lockFileName` in `directory`. Returns the PID of another running lock holder, or undefined. */
function tryAcquireLock(directory: string, lockFileName: string): string | undefined {
  return wrapWriteErrors(directory, () => {
    mkdirSync(directory, { recursive: true });
    writeFileSync(join(directory, lockFileName), '', { flag: 'wx' });
    for (const name of readdirSync(directory)) {
      const [, identity, pid] = LOCK_FILE_PATTERN.exec(name) ?? [];
      if (!identity || name === lockFileName) continue;
      if (getProcessIdentity(Number(pid)) === identity) return pid;
      rmSync(join(directory, name), { force: true });
    }
    return undefined;
  });
}
