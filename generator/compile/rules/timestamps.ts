import type { QualificationReceiptV1, SupportEntryV1 } from '../../../runtime/contract/generated/types.ts';
import type { DocumentPath, PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { parseTimestamp } from '../../../runtime/util/timestamp.ts';

/** Checks that a receipt's timestamps are real dates and times. */
export function checkReceiptTimestamps({ spec }: QualificationReceiptV1): PathDiagnostic[] {
  return [...checkTimestamp(spec.observedAt, ['observedAt']), ...checkTimestamp(spec.validUntil, ['validUntil'])];
}

/** Checks that an entry's rematerialization deadline is a real date and time. */
export function checkEntryTimestamps({ spec }: SupportEntryV1): PathDiagnostic[] {
  return checkTimestamp(spec.rematerializationPolicy?.until, ['rematerializationPolicy', 'until']);
}

function checkTimestamp(text: string | undefined, path: DocumentPath): PathDiagnostic[] {
  if (text === undefined || !Number.isNaN(parseTimestamp(text))) return [];
  return [
    { path: ['spec', ...path], code: 'invalid-timestamp', message: `expected an existing date and time, got ${text}` },
  ];
}
