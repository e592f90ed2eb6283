import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { TrustV1 } from '../../runtime/contract/generated/types.ts';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import { RELEASE_EVIDENCE_MARGIN_DAYS } from '../../runtime/contract/limits.ts';
import { type Diagnostic, DiagnosticsError } from '../../runtime/documents/diagnostics.ts';
import { openVerifiedCatalog, type VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { isSelectable } from '../../runtime/resolver/select.ts';
import { withLock } from '../../runtime/util/lock.ts';
import { parseTimestamp } from '../../runtime/util/timestamp.ts';
import { type CacheLocation, DiskCache, NO_CACHE } from '../compile/cache.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import { addBundleFiles, type CompileOptions } from '../compile/compilation.ts';
import { type CompiledCatalog, compileCatalog } from '../compile/compile.ts';
import { getInstalledPath } from '../util/installation.ts';
import { loadSigning, type Signing } from './keys.ts';
import { type FileDifference, findDifferences, publishBundle, scanOutputDirectory } from './output-directory.ts';
import { sealBundle } from './seal.ts';

interface BuildOptions extends Omit<CompileOptions, 'keepTexts'> {
  /** Default: dist-catalog/, or .modelfit/drafts/ with an extension root. If set, the build takes no lock, and
   * uses only the cache that `cache` names. */
  readonly outDir?: string | undefined;
  /** By default the development key. */
  readonly signing?: Signing | undefined;
  /** The time of a release. If set, the build fails when a supported receipt expires too soon after it. */
  readonly releasedAt?: Date | undefined;
}

export interface BuildResult extends Omit<CompiledCatalog, 'diagnostics'> {
  readonly directory: string;
  readonly trust: TrustV1;
  readonly signing: Signing;
  readonly holdsDrafts: boolean;
  /** The paths that this build wrote or removed. */
  readonly changed: readonly string[];
}

/**
 * Compiles, seals, writes and verifies the bundle of `options.root`. If a source is invalid, throws a
 * `DiagnosticsError` and leaves the previous bundle unchanged.
 */
export function buildCatalog(options: BuildOptions): Promise<BuildResult> {
  const { root, outDir, extensionRoot } = options;
  if (outDir !== undefined) return buildBundle(outDir, options);
  const directory = join(root, extensionRoot === undefined ? 'dist-catalog' : '.modelfit/drafts');
  return withLock(join(root, '.modelfit/build'), () => buildBundle(directory, options, getCacheLocation(options)));
}

async function buildBundle(
  directory: string,
  options: BuildOptions,
  cacheLocation?: CacheLocation,
): Promise<BuildResult> {
  const scan = scanOutputDirectory(directory, ['catalog', 'lib'], cacheLocation);
  const cache = options.cache ?? (cacheLocation ? new DiskCache(cacheLocation) : NO_CACHE);
  const keepTexts = scan.paths.length === 0;
  const { diagnostics, ...compiled } = await compileCatalog({ ...options, cache, keepTexts });
  cache.save();
  if (diagnostics.length > 0) throw new DiagnosticsError(diagnostics);
  const { files } = compiled;
  if (options.releasedAt) assertEvidenceOutlastsRelease(compiled.packages, options.releasedAt);

  const signing = options.signing ?? loadSigning(options);
  const { shards, seal } = sealBundle(new Map([...files].map(([path, { digest }]) => [path, digest])), signing);
  addBundleFiles(files, shards);

  const differences = await findDifferences(scan, files);
  publishBundle(directory, differences, files, seal);
  const { holdsDrafts } = verifyWritten(directory, signing.trust, differences);
  return {
    ...compiled,
    directory,
    signing,
    trust: signing.trust,
    holdsDrafts,
    changed: differences.map(({ path }) => path),
  };
}

/** Opens the bundle as a deployment would, and reads the written files. The scan has already hashed the others. */
function verifyWritten(directory: string, trust: TrustV1, differences: readonly FileDifference[]): VerifiedCatalog {
  const catalog = openVerifiedCatalog(directory, trust);
  for (const { path, expectedDigest } of differences) if (expectedDigest !== undefined) catalog.readBytes(path);
  return catalog;
}

/** Returns undefined for a release, which must not depend on the results of an earlier build. */
function getCacheLocation({ root, extensionRoot, signing }: BuildOptions): CacheLocation | undefined {
  if (signing?.development === false) return undefined;
  return {
    directory: join(root, '.modelfit/cache', extensionRoot ? 'drafts' : 'catalog'),
    // The entry file names each chunk by its content, so it changes with any of the tool's code.
    version: computeSha256Hex(readFileSync(getInstalledPath('dist/cli/modelfit.mjs'))),
  };
}

/**
 * Compares the committed catalog of `root` with its sources, and returns the number of files. Throws a
 * `DiagnosticsError` that lists each difference. Writes nothing.
 */
export async function checkCatalog(root: string): Promise<number> {
  const scan = scanOutputDirectory(join(root, 'dist-catalog'), ['catalog']);
  const { diagnostics, files } = await compileCatalog({ root });
  if (diagnostics.length > 0) throw new DiagnosticsError(diagnostics);
  const committed = new Map([...files].filter(([path]) => isCommittedPath(path)));
  const differences = (await findDifferences(scan, committed)).filter(({ path }) => isCommittedPath(path));
  if (differences.length > 0) throw new DiagnosticsError(differences.map(describeStaleFile));
  return committed.size;
}

/** A receipt is committed only as a source file. Every build writes the bundle's copy, which git ignores. */
function isCommittedPath(bundlePath: string): boolean {
  return bundlePath.startsWith('catalog/') && !/^catalog\/[^_/][^/]*\/receipts\//.test(bundlePath);
}

function describeStaleFile({ path, actualDigest, expectedDigest }: FileDifference): Diagnostic {
  const state =
    actualDigest === undefined ? 'missing' : expectedDigest === undefined ? 'stray: no source compiles to it' : 'stale';
  return {
    file: `dist-catalog/${path}`,
    line: 1,
    column: 1,
    code: 'bundle-stale',
    message: `the file is ${state}`,
    hint: 'build the catalog and commit the result',
  };
}

/** Throws `not-releasable` if a receipt of a selectable entry expires within the release margin after `releasedAt`. */
export function assertEvidenceOutlastsRelease(packages: readonly CatalogPackage[], releasedAt: Date): void {
  const deadline = releasedAt.toTemporalInstant().add({ hours: RELEASE_EVIDENCE_MARGIN_DAYS * 24 });
  const expiring = new Set<string>();
  for (const { support, receipts } of packages) {
    for (const entry of support.values().filter(isSelectable)) {
      for (const { receipt } of entry.contexts) {
        const validUntil = receipts.get(receipt.id)?.validUntil;
        if (validUntil === undefined || parseTimestamp(validUntil) > deadline.epochMilliseconds) continue;
        expiring.add(`  ${entry.id}: receipt ${receipt.id} is valid until ${validUntil}`);
      }
    }
  }
  if (expiring.size === 0) return;
  const summary = `supported evidence must outlast a release by ${RELEASE_EVIDENCE_MARGIN_DAYS} days; qualify again, or retire:`;
  throw new ModelfitError('not-releasable', [summary, ...[...expiring].sort()].join('\n'));
}
