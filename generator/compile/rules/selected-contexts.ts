import { findUnmetSelectorFields, getSelectorValues } from '../../../runtime/contract/identity.ts';
import { type CatalogPackage, findNonDraftProfile } from '../catalog-package.ts';
import type { LinkDiagnostic } from './rule.ts';

/** Checks that the profile of each active entry selects all of the entry's contexts. */
export function* checkProfilesSelectContexts(catalogPackage: CatalogPackage): Generator<LinkDiagnostic> {
  for (const { file, profile: reference, contexts, eligibility } of catalogPackage.support.values()) {
    const profile = findNonDraftProfile(catalogPackage, reference);
    if (!profile || eligibility !== 'active') continue;
    for (const [index, { identity, pins }] of contexts.entries()) {
      const unmet: string[] = findUnmetSelectorFields(
        profile.selection,
        getSelectorValues(identity, pins.endpoint ?? ''),
      );
      if (!profile.runtimeVersions.includes(identity.agentRuntime.runtimeVersion)) unmet.push('runtimeVersions');
      // Such a context holds for any model id, which only a profile that selects on servers allows.
      if (identity.inference.server && !profile.selection.servers) unmet.push('servers');
      if (unmet.length === 0) continue;
      yield {
        file,
        path: ['spec', 'contexts', index, 'identity'],
        code: 'context-mismatch',
        message: `${profile.id} does not select this context: see its ${unmet.join(', ')}`,
      };
    }
  }
}
