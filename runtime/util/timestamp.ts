/**
 * Parses an ISO 8601 date, or a time with its offset, to milliseconds since the epoch. A date alone is midnight UTC.
 * Returns NaN for a time without an offset, which is ambiguous, and for a date that does not exist.
 */
export function parseTimestamp(text: string): number {
  const instant = /^\d{4}-\d{2}-\d{2}$/.test(text) ? `${text}T00:00Z` : text.replace(/ (?=[Z+-])/i, '');
  try {
    return Temporal.Instant.from(instant).epochMilliseconds;
  } catch {
    return Number.NaN;
  }
}

/** Formats `epochMs` as records store it: in UTC, without a zero fraction of a second. */
export function formatTimestamp(epochMs: number): string {
  return new Date(epochMs).toISOString().replace('.000Z', 'Z');
}
