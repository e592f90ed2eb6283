// Decides whether a repair turn made the work worse, and restores the workspace if it did.
import { constants, cpSync, lstatSync, mkdtempDisposableSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { STAGES } from './checks/definition.ts';
import type { FailedCheck, VerificationReport } from './types.ts';
import { listFailedChecks } from './verify.ts';

interface WorkspaceSnapshot extends Disposable {
  /** Replaces the contents of the workspace with the snapshot's. */
  restore(): void;
}

/** Copies the directory `workspace` to a temporary directory, which is outside the agent's confinement. */
export function createSnapshot(workspace: string): WorkspaceSnapshot {
  using cleanup = new DisposableStack();
  const { path } = cleanup.use(mkdtempDisposableSync(join(tmpdir(), 'modelfit-')));
  copyDirectory(workspace, path);
  const resources = cleanup.move();
  return {
    restore(): void {
      for (const name of readdirSync(workspace)) rmSync(join(workspace, name), { recursive: true });
      copyDirectory(path, workspace);
    },
    [Symbol.dispose]: (): void => resources.dispose(),
  };
}

/**
 * Returns the checks that passed in `before` and fail in `after`, if `after` is worse: it fails at an earlier stage, or
 * fails more checks at the same stage. Otherwise returns an empty list.
 */
export function listRegressions(before: VerificationReport, after: VerificationReport): FailedCheck[] {
  const [previous, current] = [listFailedChecks(before), listFailedChecks(after)];
  const stageDifference = getFailedStageIndex(current) - getFailedStageIndex(previous);
  const isWorse = stageDifference < 0 || (stageDifference === 0 && current.length > previous.length);
  // Both reports list the same checks in the same order, up to the stage that failed.
  return isWorse ? current.filter((check) => before.results[after.results.indexOf(check)]?.verdict === 'pass') : [];
}

/** All `failures` of a report are in one stage, because the later stages are skipped. */
function getFailedStageIndex([failure]: readonly FailedCheck[]): number {
  return failure ? STAGES.indexOf(failure.stage) : STAGES.length;
}

/** Copies symbolic links without following them. Skips sockets and FIFOs, which have no contents. */
function copyDirectory(source: string, destination: string): void {
  cpSync(source, destination, {
    recursive: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
    filter(path: string): boolean {
      const stats = lstatSync(path);
      return !stats.isSocket() && !stats.isFIFO();
    },
  });
}
