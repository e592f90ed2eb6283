import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory } from '../support/cli.ts';

/** Extracts the archive `name` of what version 1 stored into a new directory, and returns that. */
export function extractFixture(name) {
  const directory = createTempDirectory();
  const archive = getInstalledPath('test/fixtures/version-1', `${name}.tar.gz`);
  execFileSync('tar', ['--extract', '--no-same-owner', '--file', archive, '--directory', directory]);
  return directory;
}

/** The catalog of version 1 without the packages that a test does not need, since each takes time to compile. */
export function extractPiCatalog() {
  const root = extractFixture('catalog');
  for (const id of ['openclaw', 'hermes', 'langchain-deepagents-code']) {
    for (const path of [`agents/${id}`, `agents/_catalog/support/${id}`]) rmSync(join(root, path), { recursive: true });
  }
  return root;
}
