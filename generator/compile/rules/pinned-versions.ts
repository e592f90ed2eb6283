import type { DocumentPath } from '../../../runtime/documents/diagnostics.ts';
import type { CatalogPackage } from '../catalog-package.ts';
import type { LinkContext, LinkDiagnostic } from './rule.ts';

/**
 * Checks that the manifest pins each runtime version that a profile or an entry names, because a mistyped version never
 * matches. A retired entry and its profile are exempt.
 */
export function* checkVersionsArePinned(
  { record, profiles, support }: CatalogPackage,
  { evidenceOnly }: LinkContext,
): Generator<LinkDiagnostic> {
  const { versions } = record.manifest.spec.runtime;
  const createDiagnostic = (file: string, path: DocumentPath, version: string): LinkDiagnostic => ({
    file,
    path: ['spec', ...path],
    code: 'unpinned-version',
    message: `expected a version that the package pins (${versions.join(', ')}), got ${version}`,
    hint: 'add it to spec.runtime.versions in manifest.yaml, or retire the entries that use it',
  });
  const retired = new Set<string | undefined>();
  for (const { file, eligibility, profile, contexts } of support.values()) {
    if (eligibility !== 'active') {
      retired.add(profile?.id);
      continue;
    }
    for (const [index, { identity }] of contexts.entries()) {
      const { runtimeVersion } = identity.agentRuntime;
      if (versions.includes(runtimeVersion)) continue;
      yield createDiagnostic(file, ['contexts', index, 'identity', 'agentRuntime', 'runtimeVersion'], runtimeVersion);
    }
  }
  // Without entries, it is unknown which profiles are retired.
  if (evidenceOnly) return;
  for (const { id, file, runtimeVersions } of profiles.values()) {
    for (const [index, version] of runtimeVersions.entries()) {
      if (!versions.includes(version) && !retired.has(id))
        yield createDiagnostic(file, ['agentRuntime', 'runtimeVersions', index], version);
    }
  }
}
