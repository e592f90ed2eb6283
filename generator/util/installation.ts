import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// This file runs from generator/util/ in tests and from dist/cli/ when bundled: two levels down in both.
const INSTALLATION_DIRECTORY = join(dirname(fileURLToPath(import.meta.url)), '..', '..');

/** Returns the absolute path of `segments` inside modelfit's own installation, such as `schemas` or `dist/runtime`. */
export function getInstalledPath(...segments: string[]): string {
  return join(INSTALLATION_DIRECTORY, ...segments);
}

/** Returns the version in modelfit's package.json. */
export function readToolVersion(): string {
  return (JSON.parse(readFileSync(getInstalledPath('package.json'), 'utf8')) as { version: string }).version;
}
