import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { createFile, removeStagedFiles, replaceFile } from '../../runtime/util/atomic-write.ts';
import { withLock } from '../../runtime/util/lock.ts';
import { getProcessIdentity } from '../../runtime/util/process-identity.ts';
import { createTempDirectory } from '../support/cli.ts';

describe('writing', () => {
  test('a replaced file keeps its mode, and a new one takes the given mode', () => {
    const directory = createTempDirectory({ old: 'a' });
    chmodSync(join(directory, 'old'), 0o640);
    for (const name of ['old', 'sub/new']) replaceFile(join(directory, name), 'b', { mode: 0o600 });
    expect(['old', 'sub/new'].map((name) => statSync(join(directory, name)).mode & 0o777)).toEqual([0o640, 0o600]);
    expect(readFileSync(join(directory, 'old'), 'utf8')).toBe('b');
  });

  test.each(['b', undefined])('a failed recheck leaves the file as it is, and nothing beside it', (content) => {
    const directory = createTempDirectory({ file: 'a' });
    const recheck = () => {
      throw new ModelfitError('file-changed', 'changed');
    };
    expect(() => replaceFile(join(directory, 'file'), content, { recheck })).toThrow('changed');
    expect(readdirSync(directory)).toEqual(['file']);
    expect(readFileSync(join(directory, 'file'), 'utf8')).toBe('a');
  });

  test('createFile never overwrites', () => {
    const file = join(createTempDirectory(), 'file');
    expect([createFile(file, 'a', 0o600), createFile(file, 'b', 0o600)]).toEqual([true, false]);
    expect(readFileSync(file, 'utf8')).toBe('a');
  });

  test("removeStagedFiles removes only that file's temporary files", () => {
    const directory = createTempDirectory({ a: '', 'a.bak': '', 'a.1.modelfit-new': '', 'b.1.modelfit-new': '' });
    removeStagedFiles(join(directory, 'a'));
    expect(readdirSync(directory).sort()).toEqual(['a', 'a.bak', 'b.1.modelfit-new']);
  });
});

describe('the lock', () => {
  test('has one holder at a time', async () => {
    const directory = createTempDirectory();
    const events = [];
    const recordEvents = async () => {
      events.push('in');
      await sleep(20);
      events.push('out');
    };
    await Promise.all([1, 2, 3].map(() => withLock(directory, recordEvents)));
    expect(events).toEqual(['in', 'out', 'in', 'out', 'in', 'out']);
    expect(readdirSync(directory)).toEqual([]);
  });

  test('blocks while its holder runs, and is free once the holder is killed', async () => {
    const directory = createTempDirectory();
    const holder = spawn('sleep', ['60']);
    writeFileSync(join(directory, `lock.${getProcessIdentity(holder.pid)}.x`), '');
    await expect(withLock(directory, async () => 1, 0)).rejects.toMatchObject({ code: 'locked' });
    holder.kill('SIGKILL');
    await once(holder, 'exit');
    expect(await withLock(directory, async () => 1, 0)).toBe(1);
  });

  test.runIf(process.platform === 'linux')('is not held by a later process with the same id', async () => {
    expect(await withLock(createTempDirectory({ [`lock.${process.pid}-1.x`]: '' }), async () => 1, 0)).toBe(1);
  });
});
