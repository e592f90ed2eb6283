import { spawn } from 'node:child_process';
import { readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { CatalogBuilder, createProfileDocument } from '../support/catalog-builder.ts';
import { CLI, createTempDirectory, readFilesRecursively, runModelfit } from '../support/cli.ts';

test('another directory, locale and time zone, with CRLF and a BOM, gives the same catalog', () => {
  const sources = Object.entries(readFilesRecursively(getInstalledPath('agents'))).filter(
    ([path]) => !path.includes('__pycache__'),
  );
  const root = createTempDirectory(
    Object.fromEntries(sources.map(([path, text]) => [`agents/${path}`, `\ufeff${text.replaceAll('\n', '\r\n')}`])),
  );
  const env = { ...process.env, LC_ALL: 'tr_TR.UTF-8', TZ: 'Pacific/Chatham' };
  expect(runModelfit(['build', '--root', root], { env })).toMatchObject({ status: 0, stderr: '' });
  expect(readFilesRecursively(join(root, 'dist-catalog/catalog'))).toEqual(
    readFilesRecursively(getInstalledPath('dist-catalog/catalog')),
  );
});

test('a directory with no catalog gets a hint and stays empty', () => {
  const cwd = createTempDirectory();
  expect(runModelfit(['build'], { cwd })).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('modelfit init'),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([
  [['--release']],
  [['--release', '--sequence', '1']],
  [['--release', '--sequence', '1', '--extension-root', '.']],
])('build %j is wrong usage, and never falls back to the development key', (args) => {
  expect(runModelfit(['build', ...args], { cwd: createTempDirectory(), env: {} }).status).toBe(2);
});

test('--watch builds on every save, continues after an error, and names each draft', async () => {
  const root = await new CatalogBuilder(createTempDirectory()).write();
  const path = 'agents/demo/optimizations/profiles/new.yaml';
  const drafts = createTempDirectory({ [path]: 'kind: [' });
  const child = spawn(process.execPath, [CLI, 'build', '--watch', '--root', root, '--extension-root', drafts]);
  onTestFinished(() => child.kill());
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const waitForOutput = (pattern) => expect.poll(() => output, { timeout: 30_000 }).toMatch(pattern);

  await waitForOutput(/new\.yaml:1:\d+: .*\[syntax\][\s\S]*Watching/);
  writeFileSync(join(drafts, '.saving'), JSON.stringify(createProfileDocument({ id: 'fresh' })));
  renameSync(join(drafts, '.saving'), join(drafts, path));
  await waitForOutput(/draft fresh from .*new\.yaml: profile_not_admitted/);
});
