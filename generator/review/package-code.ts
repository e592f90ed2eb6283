import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { BundlePackageV1 } from '../../runtime/contract/generated/types.ts';
import { NO_CACHE } from '../compile/cache.ts';
import type { Compilation } from '../compile/compilation.ts';
import { DiagnosticReport } from '../compile/diagnostic-report.ts';
import type { PackageCode } from '../compile/helper-edits.ts';
import { findPackages } from '../compile/layout.ts';
import { startCompilingPackages } from '../compile/packages.ts';
import type { SourceTree } from '../compile/source-tree.ts';

/** Bundles the helpers of `packageId` from `tree`, the sources of the snapshot `snapshotName`. Runs none of them. */
export async function compilePackageCode(
  snapshotName: string,
  tree: SourceTree,
  packageId: string,
): Promise<PackageCode> {
  const report = new DiagnosticReport(tree);
  const compilation: Compilation = { root: tree.root, tree, report, cache: NO_CACHE, files: new Map() };
  const packageSources = tree.exists('agents') ? findPackages(compilation).filter(({ id }) => id === packageId) : [];
  const { compiled } = await startCompilingPackages(packageSources, compilation);
  const [compiledPackage] = (await compiled).values();
  if (!compiledPackage)
    throw new ModelfitError('bundle-damaged', `the catalog ${snapshotName} has no valid sources of ${packageId}`);
  const codeFiles = Object.entries(compiledPackage.code).map(([path, text]) => [path, Buffer.from(text)] as const);
  return createPackageCode(snapshotName, compiledPackage.record, new Map(codeFiles));
}

/** Returns the code of the package `record`, whose files are in `codeFiles` by their path in a bundle. */
export function createPackageCode(
  snapshotName: string,
  record: BundlePackageV1,
  codeFiles: ReadonlyMap<string, Buffer>,
): PackageCode {
  const readBytes = (path: string): Buffer => {
    const bytes = codeFiles.get(path);
    if (bytes) return bytes;
    throw new ModelfitError('bundle-damaged', `the catalog ${snapshotName} has no file ${path}`);
  };
  return { record, catalog: { readBytes } };
}
