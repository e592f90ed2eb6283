import { ModelfitError } from '../contract/errors.ts';
import type {
  ExplainedContext,
  ExplainedProfile,
  ExplanationV1,
  FieldComparison,
  ResolutionV1,
} from '../contract/generated/types.ts';
import { getSelectorValues, ROUTE_KEY_FIELDS, ROUTE_KEY_SEPARATOR, type SelectorField } from '../contract/identity.ts';
import { type Lookup, listLookups, type NormalizedIdentity, normalizeIdentity } from './match.ts';
import type { CatalogRecords } from './records.ts';
import { freezeDeep } from './sealed-files.ts';

/** Adds to `resolution` a field-by-field comparison of `identity` with each profile and context of its model. */
export function explain(records: CatalogRecords, identity: unknown, resolution: ResolutionV1): ExplanationV1 {
  try {
    const normalized = normalizeIdentity(records, identity);
    const lookups = listLookups(records, normalized);
    return freezeDeep({
      resolution,
      profiles: lookups.flatMap((lookup) => explainProfiles(lookup, normalized)),
      contexts: lookups.flatMap((lookup) => explainContexts(lookup, normalized)),
    });
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    // The resolution already reports this error.
    return freezeDeep({ resolution, profiles: [], contexts: [] });
  }
}

function explainProfiles({ modelIndex }: Lookup, normalized: NormalizedIdentity): ExplainedProfile[] {
  const values = getSelectorValues(normalized.identity, normalized.endpoint);
  return (modelIndex?.profiles ?? []).map(({ id, draft = false, runtimeVersions, selection }) => {
    const fields = [
      compareField('runtimeVersions', runtimeVersions, normalized.pins.runtimeVersion),
      ...Object.entries(selection).map(([field, expected]) =>
        compareField(field, expected, values[field as SelectorField]),
      ),
    ];
    return { id, applies: fields.every(isMatch), draft, fields };
  });
}

/** The endpoint may end a route key, but is always a pin too, and is compared once, as a pin. */
function explainContexts({ modelIndex, identity, endpoint }: Lookup, { pins }: NormalizedIdentity): ExplainedContext[] {
  return Object.entries(modelIndex?.routes ?? {}).flatMap(([routeKey, contexts]) => {
    const expected = routeKey.split(ROUTE_KEY_SEPARATOR);
    const routeFields = ROUTE_KEY_FIELDS.map(({ name, getValue }, index) =>
      compareField(name, expected[index] ? [expected[index]] : [], getValue(identity, endpoint)),
    );
    return contexts.map(({ entryId, profile, productStatus, selectionMode, eligibility, pins: expectedPins }) => {
      const pinFields = Object.entries(expectedPins).map(([field, value]) => compareField(field, [value], pins[field]));
      const fields = [...routeFields, ...pinFields];
      const profileId = profile?.id ?? null;
      return { entryId, profileId, productStatus, selectionMode, eligibility, covers: fields.every(isMatch), fields };
    });
  });
}

/** An empty `expected` list requires the field to be absent. */
function compareField(field: string, expected: string[], actual: string | undefined): FieldComparison {
  const isExact = actual ? expected.includes(actual) : expected.length === 0;
  const matchesIgnoringCase = expected.some((value) => value.toLowerCase() === actual?.toLowerCase());
  const verdict = isExact ? 'match' : matchesIgnoringCase ? 'case-only' : 'mismatch';
  return { field, expected, actual: actual || null, verdict };
}

function isMatch({ verdict }: FieldComparison): boolean {
  return verdict === 'match';
}
