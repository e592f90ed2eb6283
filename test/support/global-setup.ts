import { chmodSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';

export default function setup(project: TestProject) {
  const scratchRoot = mkdtempSync(join(tmpdir(), 'modelfit-test-'));
  // Some tests run a command as another user.
  chmodSync(scratchRoot, 0o755);
  // Qualifications record their endpoints there.
  process.env.XDG_STATE_HOME = join(scratchRoot, 'state');
  project.provide('scratchRoot', scratchRoot);
  return () => rm(scratchRoot, { recursive: true, force: true });
}
