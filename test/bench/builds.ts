import { cpSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createProfileDocument } from '../support/documents.ts';
import { measureInterleaved, timeCli, timeNode, timeProcess } from './measure.ts';
import { writeOpaSources } from './opa-sources.ts';

/** The cache ignores a file that changed more recently than this. */
const CACHE_DELAY_MS = 2100;

/** The outputs that git ignores, and that a fresh clone therefore lacks. */
const UNCOMMITTED_OUTPUTS = ['dist-catalog/{lib,seal.json}', 'dist-catalog/catalog/*/receipts'];

/** Builds the catalog at `root` without its cache and without the outputs that match `patterns`. */
function timeColdBuild(root, patterns) {
  for (const path of globSync(['.modelfit/cache', ...patterns], { cwd: root }))
    rmSync(join(root, path), { recursive: true });
  return timeCli('build', '--root', root);
}

/** Builds the catalog at `root` so that its cache covers every source and output. */
export async function warmBuildCache(root) {
  await timeCli('build', '--root', root);
  await sleep(CACHE_DELAY_MS);
  await timeCli('build', '--root', root);
}

/** Times our three kinds of build beside a signed `opa build` of the same YAML files. */
export async function timeBuilds(workload, directory, rounds) {
  const { root } = workload;
  const sources = join(directory, 'opa');
  const keyFile = writeOpaSources(workload, sources);
  // A profile with evidence cannot be edited without a new run, so the edited one has none yet.
  const edit = (round) => {
    const profile = createProfileDocument({ id: 'edited', models: ['acme/edited'], input: { settings: { round } } });
    writeFileSync(join(root, 'agents/demo/optimizations/profiles/edited.json'), JSON.stringify(profile));
  };
  edit(-1);
  const cold = await measureInterleaved(rounds, {
    empty: () => timeColdBuild(root, ['dist-catalog']),
    opa: () =>
      timeProcess('opa', ['build', '-b', sources, '--signing-key', keyFile, '-o', join(directory, 'opa.tar.gz')]),
    clone: () => timeColdBuild(root, UNCOMMITTED_OUTPUTS),
  });

  await warmBuildCache(root);
  const rebuild = (round) => {
    edit(round);
    return timeCli('build', '--root', root);
  };
  const warm = await measureInterleaved(rounds, { rebuild });
  const readSeal = () => readFileSync(join(root, 'dist-catalog/seal.json'), 'utf8');
  const incremental = readSeal();
  await timeColdBuild(root, ['dist-catalog']);
  if (readSeal() !== incremental) throw new Error('a rebuild differs from a cold build');
  return { ...cold, ...warm };
}

/** Times a fresh clone's build of the shipped catalog and an unchanged `make catalog`, beside an empty Node process. */
export async function timeShippedBuilds(directory, rounds) {
  const root = join(directory, 'shipped');
  for (const path of ['agents', 'dist-catalog']) cpSync(getInstalledPath(path), join(root, path), { recursive: true });
  await warmBuildCache(getInstalledPath());
  return measureInterleaved(rounds, {
    bare: () => timeNode('-e', '0'),
    clone: () => timeColdBuild(root, UNCOMMITTED_OUTPUTS),
    make: () => timeProcess('make', ['catalog']),
  });
}
