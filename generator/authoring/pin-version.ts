import { parseConfig } from '../../runtime/config-editor/config.ts';
import { setValue } from '../../runtime/config-editor/edit.ts';
import type { InferenceIdentityV1 } from '../../runtime/contract/generated/types.ts';
import type { SourceCatalog } from '../catalog/source-catalog.ts';
import { getPackage } from './scaffold-profile.ts';

/** Orders versions by their numeric parts, so that 1.9.1 precedes 1.10.0. */
export const compareVersions: (left: string, right: string) => number = new Intl.Collator('en', { numeric: true })
  .compare;

/** Adds `runtimeVersion` to the manifest of `packageId` unless it is there, and returns the written catalog. */
export async function pinRuntimeVersion(
  catalog: SourceCatalog,
  { packageId, runtimeVersion }: InferenceIdentityV1['agentRuntime'],
): Promise<SourceCatalog> {
  const { directory, record } = getPackage(catalog.packages, packageId);
  const { versions } = record.manifest.spec.runtime;
  if (versions.includes(runtimeVersion)) return catalog;
  const file = `${directory}/manifest.yaml`;
  const manifest = parseConfig({ file, format: 'yaml', text: catalog.tree.readBytes(file) });
  // Commands that need one version take the last, so the newest stays last.
  const sorted = [...versions, runtimeVersion].sort(compareVersions);
  const { text = '' } = setValue(manifest, ['spec', 'runtime', 'versions'], sorted);
  return catalog.writeEdits(new Map([[file, text]]));
}
