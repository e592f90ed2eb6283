import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';

const RESOLVER = getInstalledPath('dist/runtime/resolver.mjs');

test('resolver.mjs is at most 16 KB gzipped', () => {
  expect(gzipSync(readFileSync(RESOLVER)).length).toBeLessThanOrEqual(16_000);
});

test('it is made of our own code, and imports only node: built-ins', async () => {
  const { metafile } = await build({
    absWorkingDir: getInstalledPath(),
    entryPoints: ['runtime/resolver/index.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    metafile: true,
    write: false,
  });
  const [{ imports }] = Object.values(metafile.outputs);
  expect(Object.keys(metafile.inputs).filter((path) => !path.startsWith('runtime/'))).toEqual([]);
  expect(imports.filter(({ path }) => !path.startsWith('node:'))).toEqual([]);
});

test('it exports no function that skips verification', async () => {
  expect(Object.keys(await import(RESOLVER)).sort()).toEqual(['ModelfitError', 'openCatalog', 'parseParameterSize']);
});
