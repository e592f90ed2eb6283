import { once } from 'node:events';
import { join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from '@commander-js/extra-typings';
import { printNotice, printResult } from '../../runtime/cli/output.ts';
import {
  createJsonOption,
  createNowOption,
  createRootOption,
  parseCount,
  reportFailure,
} from '../../runtime/cli/program.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { pluralize } from '../../runtime/util/text.ts';
import type { Signing } from '../bundle/keys.ts';
import type { BuildSummary } from '../bundle/summary.ts';

// One save in an editor causes several events: a temporary file, a rename, a change of mode.
const WATCH_DEBOUNCE_MS = 50;

interface BuildCommandOptions {
  readonly root: string;
  readonly check?: boolean;
  readonly watch?: boolean;
  readonly release?: boolean;
  readonly sequence?: number;
  readonly extensionRoot?: string;
  readonly now?: Date;
  readonly json?: boolean;
}

/** Adds `build` to `program`. */
export function registerBuildCommands(program: Command): void {
  program
    .command('build')
    .description('compile agents/ into the signed bundle in dist-catalog/')
    .addOption(
      new Option('--check', 'write nothing, and fail on a stale, missing or unexpected committed file').conflicts([
        'watch',
        'release',
        'extensionRoot',
      ]),
    )
    .option('--watch', 'build again on every save')
    .addOption(
      new Option('--release', 'sign with MODELFIT_SIGNING_KEY, under the trust file MODELFIT_TRUST').conflicts([
        'watch',
        'extensionRoot',
      ]),
    )
    .option('--sequence <number>', "the release's sequence number, higher than any before", parseCount)
    .option('--extension-root <dir>', 'add the drafts in this directory, and write to .modelfit/drafts/', (path) =>
      resolve(path),
    )
    .addOption(createNowOption())
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(runBuild);
}

async function runBuild(options: BuildCommandOptions): Promise<void> {
  const signing = await loadReleaseSigning(options);
  const { assertCatalogExists } = await import('../compile/layout.ts');
  assertCatalogExists(options.root);
  if (options.check) await checkCommittedFiles(options);
  else if (options.watch) await buildInWatchMode(options);
  else await buildOnce(options, signing);
}

async function loadReleaseSigning({ root, release, sequence }: BuildCommandOptions): Promise<Signing | undefined> {
  if (!release && sequence === undefined) return undefined;
  if (!release || sequence === undefined) throw new ModelfitError('usage', '--release and --sequence go together');
  const { loadSigning } = await import('../bundle/keys.ts');
  return loadSigning({ root, release: { sequence } });
}

async function checkCommittedFiles(options: BuildCommandOptions): Promise<void> {
  const { checkCatalog } = await import('../bundle/build.ts');
  const files = await checkCatalog(options.root);
  printResult(options, { files }, () => `dist-catalog/catalog is up to date: ${pluralize(files, 'file')}`);
}

async function buildOnce(options: BuildCommandOptions, signing?: Signing): Promise<void> {
  const { buildCatalog } = await import('../bundle/build.ts');
  const { summarizeBuild } = await import('../bundle/summary.ts');
  const releasedAt = options.release ? (options.now ?? new Date()) : undefined;
  printResult(options, summarizeBuild(await buildCatalog({ ...options, signing, releasedAt })), formatBuildSummary);
}

/** Builds now and after every change to the sources, one build at a time, until the process ends. */
async function buildInWatchMode(options: BuildCommandOptions): Promise<never> {
  const { watch } = await import('chokidar');
  const directories = [join(options.root, 'agents'), ...(options.extensionRoot ? [options.extensionRoot] : [])];
  const watcher = watch(directories, {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: /[\\/](?:node_modules|\.git)[\\/]/,
  });
  await once(watcher, 'ready');
  for (;;) {
    const nextChange = once(watcher, 'all');
    await buildOnce(options).catch((error: unknown) => reportFailure(error, options.json ?? false));
    printNotice('Watching for changes; Ctrl-C stops.');
    await nextChange;
    await sleep(WATCH_DEBOUNCE_MS);
  }
}

function formatBuildSummary(summary: BuildSummary): string {
  const { directory, development, sequence, packages, profiles, entries, receipts, files, changed, drafts } = summary;
  const recordCounts = [
    pluralize(packages, 'package'),
    pluralize(profiles, 'profile'),
    pluralize(entries, 'support entry', 'support entries'),
    pluralize(receipts, 'receipt'),
  ];
  const seal = development ? 'with the development key' : `as release ${sequence}`;
  return [
    `Built ${relative('.', directory)}: ${recordCounts.join(', ')}`,
    `Sealed ${pluralize(files, 'file')} ${seal} (${changed.length} changed), and verified them`,
    ...drafts.map(({ id, file, reason }) => `draft ${id} from ${file}: ${reason}`),
  ].join('\n');
}
