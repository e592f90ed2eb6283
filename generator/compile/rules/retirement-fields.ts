import type { SupportEntryV1 } from '../../../runtime/contract/generated/types.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';

/** Checks that an entry has only the retirement fields that its eligibility allows. */
export function* checkRetirementFields({ spec }: SupportEntryV1): Generator<PathDiagnostic> {
  if (spec.replacement !== undefined && spec.eligibility === 'active') {
    const message = 'only a superseded or revoked entry has a replacement';
    yield { path: ['spec', 'replacement'], atKey: true, code: 'invalid-retirement', message };
  }
  if (spec.rematerializationPolicy !== undefined && spec.eligibility !== 'superseded') {
    const message = `only a superseded entry may be rematerialized, and this one is ${spec.eligibility}`;
    yield { path: ['spec', 'rematerializationPolicy'], atKey: true, code: 'invalid-retirement', message };
  }
}
