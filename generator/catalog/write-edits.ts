import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { createWriteError, replaceFile, syncDirectory, wrapWriteErrors } from '../../runtime/util/atomic-write.ts';
import { describeSystemError } from '../../runtime/util/read-file.ts';
import type { SourceEdits } from '../compile/source-tree.ts';

/** Concurrent flushes share one journal commit, which makes a new catalog five times as fast to write. */
const CONCURRENT_WRITE_COUNT = 16;

/**
 * Writes `edits` under `root` in order, each file atomically. If the file system rejects one, restores the files already
 * written and throws. The compiler ignores *.tmp and *.bak, so what a killed process leaves does not break a build.
 */
export async function writeAllOrNone(root: string, edits: SourceEdits): Promise<void> {
  using cleanup = new DisposableStack();
  using rollback = new DisposableStack();
  const stagedPaths = await stageNewFiles(root, edits, cleanup, rollback);
  for (const [file, text] of edits) {
    const path = resolve(root, file);
    const stagedPath = stagedPaths.get(file);
    wrapWriteErrors(file, () => {
      if (stagedPath) {
        if (existsSync(path)) throw new ModelfitError('target-exists', `${file} already exists`);
        createParentDirectory(path, rollback);
        linkSync(stagedPath, path);
        rollback.defer(() => rmSync(path));
      } else if (existsSync(path)) {
        // The backup is a hard link, so restoring it works on a full disk.
        const backupPath = `${path}.${randomUUID()}.bak`;
        linkSync(path, backupPath);
        cleanup.defer(() => rmSync(backupPath, { force: true }));
        rollback.defer(() => renameSync(backupPath, path));
        replaceFile(path, text ?? undefined, { displayPath: file });
      }
    });
  }
  for (const directory of new Set(stagedPaths.keys().map(dirname))) syncDirectory(resolve(root, directory));
  // Every write succeeded: detach the rollback steps without running them.
  rollback.move();
}

/**
 * Writes each file of `edits` that does not exist into one hidden directory, which git ignores. Returns those paths by
 * file. The directory is beside the first such file, because a hard link cannot cross file systems.
 */
async function stageNewFiles(
  root: string,
  edits: SourceEdits,
  cleanup: DisposableStack,
  rollback: DisposableStack,
): Promise<Map<string, string>> {
  const newFiles = [...edits.keys()].filter((file) => edits.get(file) !== null && !existsSync(resolve(root, file)));
  const [firstFile] = newFiles;
  if (firstFile === undefined) return new Map();
  const stagingDirectory = resolve(root, dirname(firstFile), `.${randomUUID()}.tmp`);
  wrapWriteErrors(firstFile, () => {
    createParentDirectory(stagingDirectory, rollback);
    mkdirSync(stagingDirectory);
    cleanup.defer(() => rmSync(stagingDirectory, { recursive: true, force: true }));
    writeFileSync(join(stagingDirectory, '.gitignore'), '*\n');
  });
  const stagedPaths = new Map(newFiles.map((file, index) => [file, join(stagingDirectory, String(index))]));
  const errors = await pLimit(CONCURRENT_WRITE_COUNT).map(stagedPaths, ([file, stagedPath]) =>
    writeFile(stagedPath, edits.get(file) as string, { flag: 'wx', mode: 0o644, flush: true }).catch((cause: unknown) =>
      createWriteError(file, describeSystemError(cause), { cause }),
    ),
  );
  const firstError = errors.find((error) => error !== undefined);
  if (firstError) throw firstError;
  return stagedPaths;
}

function createParentDirectory(path: string, rollback: DisposableStack): void {
  const createdDirectory = mkdirSync(dirname(path), { recursive: true });
  if (createdDirectory) rollback.defer(() => rmSync(createdDirectory, { recursive: true }));
}
