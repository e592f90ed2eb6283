import type { CatalogPolicy } from '../../runtime/contract/generated/types.ts';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import { DiagnosticsError } from '../../runtime/documents/diagnostics.ts';
import { computeRecordDigest } from '../util/json.ts';
import type { CatalogPackage } from './catalog-package.ts';
import type { SourceContext } from './compilation.ts';
import { type PackageSources, SETTINGS_FILE } from './layout.ts';
import { type SourceEdits, SourceTree } from './source-tree.ts';

interface ReleaseOptions extends Partial<Pick<CatalogPackage, 'sharedInputs'>> {
  readonly overlay?: SourceEdits;
}

/**
 * Returns the digest of the package at `directory` in `root`. It covers `sharedInputs` and every file of the package
 * except the receipts, which the admitting catalog produces itself.
 */
export function computeReleaseDigest(
  root: string,
  directory: string,
  { overlay, sharedInputs }: ReleaseOptions = {},
): string {
  const tree = new SourceTree(root, overlay);
  const { files, diagnostics } = tree.listFiles(directory);
  if (diagnostics.length > 0) throw new DiagnosticsError(diagnostics);
  const digests = files
    .filter((path) => !path.startsWith('optimizations/qualifications/'))
    .map((path) => [path, computeDigest(tree.readSource(`${directory}/${path}`).text)]);
  return computeRecordDigest({ ...Object.fromEntries(digests), ...sharedInputs });
}

/** Reports an external package whose release digest is not the one that the policy pins. */
export function checkExternalRelease(
  { id, directory }: PackageSources,
  sharedInputs: ReleaseOptions['sharedInputs'],
  { externalPackages = {} }: CatalogPolicy,
  { tree, report }: SourceContext,
): void {
  const digest = report.tryStep(() =>
    computeReleaseDigest(tree.root, directory, { overlay: tree.overlay, sharedInputs }),
  );
  if (digest === undefined || digest === externalPackages[id]) return;
  report.addForFile(`${directory}/manifest.yaml`, {
    code: 'unpinned-package',
    message: `this release of the external package ${id} is not the one pinned in ${SETTINGS_FILE}`,
    hint: `review it, run \`modelfit conformance ${directory}\`, then set spec.externalPackages.${id} to ${digest}`,
  });
}
