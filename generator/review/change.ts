import { type Difference, diffValues } from '../../runtime/util/data.ts';

/** Highest first. */
export const RISK_LEVELS = ['finding', 'risky', 'other'] as const;

/** One difference between two catalogs. `subject` and `details` may contain an author's text; `summary` never does. */
export interface CatalogChange {
  /** A `finding` violates a catalog rule. A `risky` change alters what runs, or cannot be verified in CI. */
  readonly risk: (typeof RISK_LEVELS)[number];
  readonly kind: 'route' | 'entry' | 'profile' | 'receipt' | 'acceptance' | 'code' | 'package' | 'policy' | 'other';
  readonly summary: string;
  readonly subject: string;
  readonly details: readonly string[];
}

/** Describes each value that differs between `before` and `after`, as one line that starts with its dotted path. */
export function describeValueChanges(before: unknown, after: unknown): string[] {
  return diffValues(before, after, shouldDescend).map(
    (difference) => `${difference.path.join('.')}: ${describeDifference(difference)}`,
  );
}

/** Classifies the change from `before` to `after`, where undefined means that the value is absent. */
export function getChangeVerb(before: unknown, after: unknown): 'added' | 'removed' | 'changed' {
  if (before === undefined) return 'added';
  return after === undefined ? 'removed' : 'changed';
}

/** An added or removed collection is listed value by value. A list of scalars is reported whole. */
function shouldDescend(before: unknown, after: unknown): boolean {
  const values = [before, after].filter((value) => value !== undefined);
  return values.every((value) => typeof value === 'object' && value !== null) && !values.every(isScalarList);
}

function describeDifference({ before, after }: Difference): string {
  if (![before, after].every((value) => value === undefined || isScalarList(value))) {
    return `${formatValue(before)} -> ${formatValue(after)}`;
  }
  const [oldItems, newItems] = [new Set(before as unknown[]), new Set(after as unknown[])];
  const addedItems = [...newItems.difference(oldItems)].map((item) => `+${item}`);
  const removedItems = [...oldItems.difference(newItems)].map((item) => `-${item}`);
  return [...addedItems, ...removedItems].join(' ') || 'reordered';
}

function isScalarList(value: unknown): boolean {
  return Array.isArray(value) && value.every((item) => typeof item !== 'object');
}

function formatValue(value: unknown): string {
  return JSON.stringify(value) ?? '(unset)';
}
