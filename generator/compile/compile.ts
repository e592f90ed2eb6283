import { DOMAINS_DIRECTORY } from '../../runtime/contract/bundle-paths.ts';
import type { CatalogPolicy, DomainProfile } from '../../runtime/contract/generated/types.ts';
import type { Diagnostic } from '../../runtime/documents/diagnostics.ts';
import { combineFingerprints, NO_CACHE } from './cache.ts';
import type { CatalogPackage } from './catalog-package.ts';
import {
  addBundleFiles,
  type BundleFiles,
  type BundleText,
  type Compilation,
  type CompileOptions,
} from './compilation.ts';
import { DiagnosticReport } from './diagnostic-report.ts';
import { emitCatalogFiles } from './emit.ts';
import { findHelperChanges, type ReceiptScope } from './helper-changes.ts';
import { assertCatalogExists, findPackages, listPackagePaths, type PackageSources, readSettings } from './layout.ts';
import { linkPackage } from './link.ts';
import { readPackages } from './read.ts';
import { compileServerFiles, SERVER_SOURCE_DIRECTORIES } from './servers.ts';
import { SourceTree } from './source-tree.ts';

/** The checked records of a catalog. */
export interface AnalyzedCatalog {
  /** The sources that were read. */
  readonly tree: SourceTree;
  readonly policy: CatalogPolicy;
  /** The packages that have a valid manifest, even if there are diagnostics. */
  readonly packages: readonly CatalogPackage[];
  /** Empty if any Domain Profile is invalid. */
  readonly domainProfiles: readonly DomainProfile[];
  readonly diagnostics: readonly Diagnostic[];
}

export interface CompiledCatalog extends AnalyzedCatalog {
  /** The unsealed bundle. It is complete only if there are no diagnostics. */
  readonly files: BundleFiles;
}

/**
 * Analyzes the sources that `options` select and, if they are valid, emits the bundle's files in memory. The result
 * does not depend on the clock, the locale or the location of the root.
 */
export async function compileCatalog(options: CompileOptions): Promise<CompiledCatalog> {
  const compilation = createCompilation(options);
  const catalog = await analyzeSources(compilation, 'pinned');
  if (catalog.diagnostics.length === 0) await emitCatalogFiles(compilation, catalog);
  return { ...catalog, files: compilation.files };
}

/** Runs every check of `compileCatalog` on the sources that `options` select, without emitting a bundle. */
export async function analyzeCatalog(options: CompileOptions): Promise<AnalyzedCatalog> {
  return analyzeSources(createCompilation(options), 'all');
}

function createCompilation(options: CompileOptions): Compilation {
  const tree = new SourceTree(options.root, options.overlay);
  assertCatalogExists(tree);
  const cache = options.cache ?? NO_CACHE;
  return { ...options, tree, cache, report: new DiagnosticReport(tree), files: new Map() };
}

async function analyzeSources(compilation: Compilation, receiptScope: ReceiptScope): Promise<AnalyzedCatalog> {
  const { tree, report, files, evidenceOnly } = compilation;
  const packageSources = findPackages(compilation);
  const policy = readSettings(compilation);
  const packages = await readPackages(compilation, packageSources, policy);
  const domainProfiles = await loadDomainProfilesWithCache(compilation);
  addBundleFiles(files, await compileAgentProfilesWithCache(compilation, packageSources, packages));
  addBundleFiles(files, await compileServerFilesWithCache(compilation, packages));
  await Promise.all(packages.map((each) => findHelperChanges(compilation, each, receiptScope)));

  const linkContext = { domainIds: domainProfiles?.map(({ id }) => id), evidenceOnly };
  for (const catalogPackage of packages) linkPackage(catalogPackage, linkContext, report);
  return { tree, policy, packages, domainProfiles: domainProfiles ?? [], diagnostics: report.getDiagnostics() };
}

/** Returns undefined if a Domain Profile is invalid. The loader and its TOML parser are imported on a cache miss. */
async function loadDomainProfilesWithCache(compilation: Compilation): Promise<DomainProfile[] | undefined> {
  const { tree, extensionRoot, report } = compilation;
  if (extensionRoot === undefined && !tree.exists(DOMAINS_DIRECTORY)) return [];
  const loadProfiles = async (): Promise<DomainProfile[] | undefined> => {
    const { loadDomainProfiles } = await import('./domain-profiles/load.ts');
    const { profiles, diagnostics } = loadDomainProfiles(compilation);
    report.add(diagnostics);
    return diagnostics.length === 0 ? profiles : undefined;
  };
  if (extensionRoot !== undefined) return loadProfiles();
  return runCachedStep(compilation, DOMAINS_DIRECTORY, listSourceFiles(tree, DOMAINS_DIRECTORY), loadProfiles);
}

/** A pack may extend a pack of another package, so all packs share one cache entry. */
function compileAgentProfilesWithCache(
  compilation: Compilation,
  packageSources: readonly PackageSources[],
  packages: readonly CatalogPackage[],
): Promise<BundleText[]> {
  return runCachedStep(compilation, 'agent-profiles', packageSources.flatMap(listPackagePaths), async () => {
    const { compileAgentProfiles } = await import('./agent-profiles/compile.ts');
    const packageFiles = packageSources.map((sources) => ({
      ...sources,
      manifest: packages.find(({ id }) => id === sources.id)?.record.manifest,
    }));
    return compileAgentProfiles(packageFiles, compilation);
  });
}

function compileServerFilesWithCache(
  compilation: Compilation,
  packages: readonly CatalogPackage[],
): Promise<BundleText[]> {
  const files = SERVER_SOURCE_DIRECTORIES.flatMap((directory) => listSourceFiles(compilation.tree, directory));
  const key = `servers ${packages.map(({ id }) => id)}`;
  return runCachedStep(compilation, key, files, async () => compileServerFiles(compilation, packages));
}

/** Returns the result of `runStep`, which reads only `files`. It is cached under `key` if there is no diagnostic. */
async function runCachedStep<Result>(
  { cache, tree, report }: Compilation,
  key: string,
  files: readonly string[],
  runStep: () => Promise<Result>,
): Promise<Result> {
  const fingerprint = combineFingerprints(cache, tree, files);
  const cached = cache.get<Result>(key, fingerprint);
  if (cached) return cached;
  const result = await runStep();
  return report.count === 0 ? cache.set(key, fingerprint, result) : result;
}

/** `findPackages` has already reported any symbolic link in `directory`. */
function listSourceFiles(tree: SourceTree, directory: string): string[] {
  return tree.exists(directory) ? tree.listFiles(directory).files.map((path) => `${directory}/${path}`) : [];
}
