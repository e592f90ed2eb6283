import type { InferenceIdentityV1 } from '../../../runtime/contract/generated/types.ts';
import type { CatalogPackage } from '../catalog-package.ts';
import type { EntryContext, EntrySummary } from '../summaries.ts';
import type { LinkDiagnostic } from './rule.ts';

interface SelectableContext {
  readonly entry: EntrySummary;
  readonly context: EntryContext;
  readonly index: number;
}

/** Reports selectable contexts that overlap: they share a route, and agree on every pin that both have. */
export function* checkEntryOverlap({ support }: CatalogPackage): Generator<LinkDiagnostic> {
  const candidates = [...support.values()]
    .filter(
      (entry) =>
        entry.productStatus === 'supported' && entry.selectionMode === 'automatic' && entry.eligibility === 'active',
    )
    .flatMap((entry) => entry.contexts.map((context, index) => ({ entry, context, index })));
  for (const routeCandidates of Map.groupBy(candidates, ({ context }) => context.route).values()) {
    if (routeCandidates.length < 2) continue;
    // Groups with the same pin names are compared by hashing, so the time is linear in the number of contexts.
    const groups = [...Map.groupBy(routeCandidates, ({ context }) => Object.keys(context.pins).join()).values()];
    for (const [groupIndex, left] of groups.entries()) {
      for (const right of groups.slice(groupIndex)) yield* findOverlaps(left, right);
    }
  }
}

function* findOverlaps(
  left: readonly SelectableContext[],
  right: readonly SelectableContext[],
): Generator<LinkDiagnostic> {
  const sharedPinNames = Object.keys(left[0]?.context.pins ?? {}).filter(
    (name) => right[0]?.context.pins[name] !== undefined,
  );
  const getSharedPinValues = ({ context }: SelectableContext): string =>
    sharedPinNames.map((name) => context.pins[name]).join(' ');
  const leftByPins = Map.groupBy(left, getSharedPinValues);
  for (const candidate of right) {
    const conflicting = leftByPins.get(getSharedPinValues(candidate))?.[0];
    if (!conflicting || conflicting === candidate) continue;
    const identity = JSON.stringify(mergeIdentities(conflicting.context.identity, candidate.context.identity));
    yield {
      file: candidate.entry.file,
      path: ['spec', 'contexts', candidate.index],
      code: 'overlap',
      message: `${candidate.entry.id} and ${conflicting.entry.id} (${conflicting.entry.file}) could both be selected for ${identity}`,
      hint: `revoke one of them, as in \`modelfit retire ${candidate.entry.id} --revoke\`, or pin what tells the contexts apart`,
    };
  }
}

function mergeIdentities(one: InferenceIdentityV1, other: InferenceIdentityV1): InferenceIdentityV1 {
  const model = { ...one.inference.model, ...other.inference.model };
  const serving = other.inference.serving && { ...one.inference.serving, ...other.inference.serving };
  return { ...one, ...other, inference: { ...other.inference, model, ...(serving && { serving }) } };
}
