import { existsSync } from 'node:fs';
import { join } from 'node:path';

/**
 * A directory of third-party reference data, which this project does not redistribute, or undefined where there is none.
 * MODELFIT_REFERENCE_DATA names the directory that holds `jcs/`, `legacy/` and `commandagent/`.
 */
export function findReferenceData(name: string): string | undefined {
  const root = process.env.MODELFIT_REFERENCE_DATA;
  return root && existsSync(join(root, name)) ? join(root, name) : undefined;
}
