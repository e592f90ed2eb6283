import type { CatalogPackage } from '../catalog-package.ts';
import type { EntrySummary, RouteContext } from '../summaries.ts';
import { getContextKey } from '../summaries.ts';
import type { LinkDiagnostic } from './rule.ts';

/**
 * Checks that a replacement is active and covers the retired entry's inference identities. Only an operator may change
 * the provider, model or endpoint.
 */
export function* checkReplacements({ support }: CatalogPackage): Generator<LinkDiagnostic> {
  for (const entry of support.values()) {
    const replacement = support.get(entry.replacement ?? '');
    const reason = replacement && getRejectionReason(entry, replacement);
    if (!reason) continue;
    const message = `the replacement ${replacement.id} ${reason}`;
    yield { file: entry.file, path: ['spec', 'replacement'], code: 'invalid-retirement', message };
  }
}

function getRejectionReason(retired: EntrySummary, replacement: EntrySummary): string | undefined {
  if (replacement.eligibility !== 'active') return `is ${replacement.eligibility}, not active`;
  const covered = new Set(replacement.contexts.map(getInferenceKey));
  const uncovered = retired.contexts.find((context) => !covered.has(getInferenceKey(context)));
  return (
    uncovered && `changes the inference identity: it does not admit ${JSON.stringify(uncovered.identity.inference)}`
  );
}

function getInferenceKey({ route, pins: { runtimeVersion: _, ...pins } }: RouteContext): string {
  return getContextKey({ route, pins });
}
