import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { RematerializationPolicy } from '../../runtime/contract/generated/types.ts';
import { formatTimestamp } from '../../runtime/util/timestamp.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import type { EntrySummary } from '../compile/summaries.ts';
import { type EntryChange, editEntry, findEntry, writeEntries } from './entries.ts';

interface RetireOptions {
  readonly root: string;
  /** An entry's id, or a profile's for its one active entry. */
  readonly entry: string;
  /** The operations that recorded deployments may still perform, and until when. If absent, the entry is revoked. */
  readonly supersede?: { readonly operations: RematerializationPolicy['operations']; readonly until: Date };
  /** An active entry for the same inference identities, named like `entry`. */
  readonly replacement?: string;
  readonly reason?: string;
}

/**
 * Supersedes or revokes a support entry. The entries that it replaced get its replacement, since only an active entry can
 * be one. Throws `not-admissible` for an attempt to supersede a revoked entry.
 */
export async function retireEntry({
  root,
  entry: name,
  supersede,
  replacement,
  reason,
}: RetireOptions): Promise<EntryChange> {
  const catalog = await SourceCatalog.open({ root });
  const isActive = ({ eligibility }: EntrySummary): boolean => eligibility === 'active';
  const entry = findEntry(catalog, name, isActive);
  if (entry.eligibility === 'revoked' && supersede)
    throw new ModelfitError('not-admissible', `${entry.id} is revoked, which is final`);

  const eligibility = supersede ? 'superseded' : 'revoked';
  const replacementId = replacement && findEntry(catalog, replacement, isActive).id;
  const edit = editEntry(catalog, entry, eligibility, ({ rematerializationPolicy: _, ...spec }) => ({
    ...spec,
    eligibility,
    ...(supersede && {
      rematerializationPolicy: {
        operations: [...new Set(supersede.operations)],
        until: formatTimestamp(supersede.until.getTime()),
      },
    }),
    ...(replacementId && { replacement: replacementId }),
    ...(reason && { reason }),
  }));
  const predecessorEdits = catalog.packages
    .flatMap(({ support }) => [...support.values()])
    .filter((other) => replacementId && other.replacement === entry.id)
    .map((other) => editEntry(catalog, other, 'repointed', (spec) => ({ ...spec, replacement: replacementId })));
  await writeEntries(catalog, [edit, ...predecessorEdits]);
  return edit.change;
}
