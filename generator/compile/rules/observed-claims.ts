import { type CatalogPackage, findNonDraftProfile, findProfileContract } from '../catalog-package.ts';
import type { LinkDiagnostic } from './rule.ts';

/**
 * Checks that an observer reads each file that a supported profile may edit. A helper's result alone proves nothing.
 */
export function* checkClaimsAreObserved(catalogPackage: CatalogPackage): Generator<LinkDiagnostic> {
  for (const entry of catalogPackage.support.values()) {
    if (entry.productStatus !== 'supported' || entry.eligibility !== 'active') continue;
    if (entry.limitations?.some(({ kind }) => kind === 'unobserved-state')) continue;
    const profile = findNonDraftProfile(catalogPackage, entry.profile);
    const contract = profile && findProfileContract(catalogPackage, profile);
    if (!contract) continue;
    const readers = contract.observers.filter(({ kind }) => kind === 'file' || kind === 'config-projection');
    const unobserved = Object.keys(contract.owns).filter((name) => !readers.some(({ file = name }) => file === name));
    if (unobserved.length === 0) continue;
    yield {
      file: entry.file,
      path: ['spec', 'productStatus'],
      code: 'unobserved-claim',
      message: `no observer of ${contract.id} reads its file ${unobserved.join(', ')}`,
      hint: 'declare one in manifest.yaml, keep the entry a candidate, or record a limitation of kind unobserved-state',
    };
  }
}
