import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';

it('report writes into the user catalog that it reads, and not into the working directory', async () => {
  const [dataHome, cwd] = [createTempDirectory(), createTempDirectory()];
  const { root } = await new CatalogBuilder(join(dataHome, 'modelfit')).build();
  const { file } = runModelfit(['report', '--json'], { cwd, env: { XDG_DATA_HOME: dataHome } }).json();
  expect(file).toBe(join(root, '.modelfit/report.html'));
  expect(existsSync(file)).toBe(true);
  expect(readdirSync(cwd)).toEqual([]);
});

it.each([
  ['no catalog', {}, 'create a catalog with `modelfit fix` or `modelfit init`'],
  ['a catalog that is not built', { 'agents/_catalog/catalog.yaml': '' }, 'run `modelfit build`'],
])('a command that finds %s names the remedy', (_name, files, remedy) => {
  const options = { cwd: createTempDirectory(files), env: { XDG_DATA_HOME: createTempDirectory() } };
  expect(runModelfit(['list'], options)).toMatchObject({ status: 1, stderr: expect.stringContaining(remedy) });
});
