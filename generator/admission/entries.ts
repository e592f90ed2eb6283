import { parseConfig } from '../../runtime/config-editor/config.ts';
import { setValue } from '../../runtime/config-editor/edit.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { SupportEntryV1, SupportLimitation } from '../../runtime/contract/generated/types.ts';
import { DiagnosticsError, suggestName } from '../../runtime/documents/diagnostics.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import type { SourceCatalog } from '../catalog/source-catalog.ts';
import type { EntrySummary } from '../compile/summaries.ts';

type EntrySpec = SupportEntryV1['spec'];

/** The limitation of an entry that pins a receipt with scripted replies. */
export const SCRIPTED_REPLIES_LIMITATION: SupportLimitation = {
  kind: 'scripted-replies',
  description:
    'the replies were scripted: the endpoint accepted every request of the agent, but the model was not shown to complete any scenario',
};

/** What a command did to one support entry, and the entry's support fields afterwards. */
export interface EntryChange extends Pick<EntrySpec, 'productStatus' | 'selectionMode' | 'eligibility'> {
  readonly action: 'admitted' | 'repointed' | 'promoted' | 'superseded' | 'revoked';
  readonly entryId: string;
  readonly file: string;
}

/** A change that has not been written yet, with the new text of the entry's file. */
export interface EntryEdit {
  readonly change: EntryChange;
  readonly text: string;
}

/** Describes `action` on an entry whose new spec is `spec`. */
export function createEntryChange(
  action: EntryChange['action'],
  { id, file }: Pick<EntrySummary, 'id' | 'file'>,
  { productStatus, selectionMode, eligibility }: EntrySpec,
): EntryChange {
  return { action, entryId: id, file, productStatus, selectionMode, eligibility };
}

/**
 * Returns the support entry `id`. If `id` names a profile instead, returns that profile's only entry, considering those
 * that satisfy `isPreferred` first. Throws if there is no match or more than one.
 */
export function findEntry(
  catalog: SourceCatalog,
  id: string,
  isPreferred: (entry: EntrySummary) => boolean,
): EntrySummary {
  const entries = catalog.packages.flatMap(({ support }) => [...support.values()]);
  const idMatches = entries.filter((entry) => entry.id === id);
  const profileMatches = entries.filter(({ profile }) => profile?.id === id);
  const [match, otherMatch] =
    [idMatches, profileMatches.filter(isPreferred), profileMatches].find(({ length }) => length > 0) ?? [];
  if (!match) throw createNotFoundError(catalog, 'support entry', id, entries);
  if (otherMatch) {
    throw new ModelfitError('usage', `${quote(id)} matches both ${match.file} and ${otherMatch.file}: name one entry`);
  }
  return match;
}

/**
 * Creates the error for an `id` that is not among `knownRecords`. The compiler omits invalid records, so if the catalog
 * has any, the error reports its diagnostics as the more likely cause.
 */
export function createNotFoundError(
  catalog: SourceCatalog,
  noun: string,
  id: string,
  knownRecords: readonly { id: string }[],
): Error {
  const { packages, diagnostics } = catalog;
  const mayOmitRecords = packages.length === 0 || packages.some(({ invalidRecordKeys }) => invalidRecordKeys.size > 0);
  if (mayOmitRecords && diagnostics.length > 0) return new DiagnosticsError(diagnostics);
  const knownIds = knownRecords.map((record) => record.id);
  return new ModelfitError('unknown-record', `there is no ${noun} ${quote(id)}: ${suggestName(id, knownIds)}`);
}

/** Proposes replacing the spec of `entry` with the result of `update`. Comments, key order and line endings are kept. */
export function editEntry(
  catalog: SourceCatalog,
  entry: EntrySummary,
  action: EntryChange['action'],
  update: (spec: EntrySpec) => EntrySpec,
): EntryEdit {
  const { file } = entry;
  const spec = update(catalog.getDocument(entry).spec);
  const format = /\.json$/i.test(file) ? 'json' : 'yaml';
  const config = parseConfig({ file, format, text: catalog.tree.readBytes(file) });
  return { change: createEntryChange(action, entry, spec), text: setValue(config, ['spec'], spec).text ?? '' };
}

/**
 * Compiles `catalog` with `edits` and then writes all of them. Nothing is written if an edited entry has a diagnostic,
 * or if the edits cause one elsewhere. Repointed entries are exempt: their other contexts may still await renewal.
 */
export async function writeEntries(catalog: SourceCatalog, edits: readonly EntryEdit[]): Promise<void> {
  if (edits.length === 0) return;
  const repointedFiles = new Set(edits.flatMap(({ change }) => (change.action === 'repointed' ? change.file : [])));
  await catalog.writeEdits(new Map(edits.map(({ change, text }) => [change.file, text])), {
    isTolerated: ({ file }) => repointedFiles.has(file),
  });
}
