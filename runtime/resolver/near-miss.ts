import type { FieldComparison, InferenceIdentityV1 } from '../contract/generated/types.ts';
import type { Catalog } from './catalog.ts';

/** The selectors that name who serves a model, as opposed to which model it is or how it is called. */
const PROVIDER_FIELDS: readonly string[] = [
  'operatorProviderIds',
  'gatewayProviderIds',
  'inSandboxProviderKeys',
  'endpointUrls',
];
const MAX_NEAR_MISSES = 3;

/**
 * Describes the first few profiles that would apply to `identity` if its model id had another letter case, or if it had
 * another provider.
 */
export function findNearMisses(catalog: Catalog, identity: InferenceIdentityV1): string[] {
  const isNear = ({ field, verdict }: FieldComparison): boolean =>
    verdict === 'case-only' || PROVIDER_FIELDS.includes(field);
  return catalog
    .explain(identity)
    .profiles.filter(({ applies, draft }) => !applies && !draft)
    .map(({ id, fields }) => ({ id, differences: fields.filter(({ verdict }) => verdict !== 'match') }))
    .filter(({ differences }) => differences.every(isNear))
    .slice(0, MAX_NEAR_MISSES)
    .map(
      ({ id, differences }) =>
        `profile ${id} nearly applies to ${identity.inference.model.id}: ${differences.map(describeDifference).join('; ')}`,
    );
}

function describeDifference({ field, expected, actual }: FieldComparison): string {
  return `its ${field} has ${expected.join(', ')}, not ${actual ?? 'an absent value'}`;
}
