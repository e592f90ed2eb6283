import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { inject } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';

export const CLI = getInstalledPath('dist/cli/modelfit.mjs');

/** Runs a script with this Node. */
export function runNode(script: string, args: string[], options: SpawnSyncOptions = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [script, ...args], {
    maxBuffer: 1 << 28,
    ...options,
    encoding: 'utf8',
  });
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}

/** Runs the built CLI, so `make tool` comes first. */
export function runModelfit(args: string[], options: SpawnSyncOptions = {}) {
  return runNode(CLI, args, options);
}

/** A new directory, holding the given files, that is removed when the test run ends. */
export function createTempDirectory(files: Record<string, string | Uint8Array> = {}): string {
  const directory = realpathSync(mkdtempSync(join(inject('scratchRoot'), 't-')));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

/** The text of every file beneath a directory, by relative path. */
export function readFilesRecursively(directory: string): Record<string, string> {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(directory, path), readFileSync(path, 'utf8')]));
}
