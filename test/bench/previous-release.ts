import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { getInstalledPath } from '../../generator/util/installation.ts';

/** The commit of release 0.1.0. */
const REVISION = '969c1fc';

/** Builds release 0.1.0 from the git history in the cache, once. Returns its checkout. */
export function buildPreviousRelease() {
  const checkout = getInstalledPath('.cache/releases', REVISION);
  if (existsSync(join(checkout, 'dist-catalog/seal.json'))) return checkout;
  mkdirSync(checkout, { recursive: true });
  const archive = execFileSync('git', ['-C', getInstalledPath(), 'archive', REVISION], { maxBuffer: 1 << 30 });
  execFileSync('tar', ['-x', '-C', checkout], { input: archive });
  execFileSync('make', ['-C', checkout, 'catalog'], { stdio: ['ignore', 'ignore', 'inherit'] });
  return checkout;
}
