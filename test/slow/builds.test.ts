import { execFile } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual, promisify } from 'node:util';
import { expect, it } from 'vitest';
import { buildCatalog } from '../../generator/bundle/build.ts';
import { FILES_PER_THREAD } from '../../generator/util/threads.ts';
import { MAX_SOURCE_FILES } from '../../runtime/contract/limits.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { writeWorkload } from '../bench/workload.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { CLI, createTempDirectory, readFilesRecursively, runModelfit } from '../support/cli.ts';
import { ALPHA, BETA, copyDirectory, createDemoBuilder, PLAIN } from '../support/sandbox.ts';

const INTERRUPT = fileURLToPath(new URL('interrupt.cjs', import.meta.url));
const open = (root) => openVerifiedCatalog(join(root, 'dist-catalog'), join(root, '.modelfit/trust.json'));
const readBundle = (root) => readFilesRecursively(join(root, 'dist-catalog'));

it.each(['kill', 'full'])(
  'a build stopped at any write (%s) leaves one whole bundle, and the next one finishes',
  async (how) => {
    const { builder, alpha } = createDemoBuilder();
    const { root: start } = await builder.build();
    Object.assign(alpha.entry.spec, { eligibility: 'revoked', reason: 'leaks' });
    builder.files.delete('agents/_catalog/support/demo/beta.yaml');
    await builder.write();
    const uninterrupted = copyDirectory(start);
    runModelfit(['build', '--root', uninterrupted]);

    const seen = new Set();
    for (let at = 1, code = 1; code !== 0; at++) {
      const root = copyDirectory(start);
      code = runModelfit(['build', '--root', root], {
        env: { ...process.env, NODE_OPTIONS: `--require "${INTERRUPT}"`, INTERRUPT: `${how}:${at}` },
      }).status;
      seen.add(
        [ALPHA, BETA, PLAIN]
          .map((identity) => open(root).resolve(identity))
          .map(({ outcome, code }) => code ?? outcome)
          .join(),
      );
      await buildCatalog({ root });
      expect(readBundle(root)).toEqual(readBundle(uninterrupted));
    }
    expect([...seen]).toEqual(['profile,profile,no-profile', 'revoked,unqualified,no-profile']);
  },
);

it('builds that run at once, in threads, give what one build without threads gives', async () => {
  const { root } = await writeWorkload(createTempDirectory(), FILES_PER_THREAD);
  const build = (command, ...args) => promisify(execFile)(command, [...args, CLI, 'build', '--root', root]);
  await Promise.all([1, 2, 3].map(() => build(process.execPath)));
  const threaded = readBundle(root);
  for (const directory of ['dist-catalog', '.modelfit/cache']) rmSync(join(root, directory), { recursive: true });
  await build(
    process.execPath,
    '--import',
    'data:text/javascript,import os from "os"; import m from "module"; os.availableParallelism = () => 1; m.syncBuiltinESMExports()',
  );
  expect(isDeepStrictEqual(readBundle(root), threaded)).toBe(true);
});

const OVER_LIMIT = {
  size: () => `a: ${'x'.repeat(200_000_000)}`,
  nesting: () => '['.repeat(1_000_000),
  'list length': () => `a: [${'1,'.repeat(1_000_000)}]`,
};

it.each(Object.keys(OVER_LIMIT))('refuses input past the limit of %s, within a small heap', async (limit) => {
  const builder = new CatalogBuilder(createTempDirectory());
  const { root } = await builder.build();
  const file = join(root, 'agents/demo/optimizations/acceptance/big.yaml');
  writeFileSync(file, OVER_LIMIT[limit]());
  const capped = { env: { ...process.env, NODE_OPTIONS: '--max-old-space-size=512' }, timeout: 60_000 };
  for (const command of [['build'], ['resolve', '--identity', file]]) {
    expect(runModelfit([...command, '--root', root], capped)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('[limit-exceeded]'),
    });
  }
});

it('refuses more files than the limit', async () => {
  const root = await new CatalogBuilder(createTempDirectory()).write();
  for (let index = 0; index <= MAX_SOURCE_FILES; index++) writeFileSync(`${root}/agents/demo/${index}`, '');
  const capped = { env: { ...process.env, NODE_OPTIONS: '--max-old-space-size=256' }, timeout: 60_000 };
  expect(runModelfit(['build', '--root', root], capped)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('[limit-exceeded]'),
  });
});
