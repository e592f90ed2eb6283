import type { RecordDirectory } from '../../runtime/contract/bundle-paths.ts';
import { findContract } from '../../runtime/contract/contracts.ts';
import type { ApplicationContract, BundlePackageV1 } from '../../runtime/contract/generated/types.ts';
import type { Conflict, DiagnosticReport } from './diagnostic-report.ts';
import type { RecordSource } from './layout.ts';
import type { CompiledRecord, ProfileSummary, RecordSummary, SummaryByDirectory } from './summaries.ts';

type RecordTables = { readonly [Directory in RecordDirectory]: Map<string, SummaryByDirectory[Directory]> };

/** One package with its records by id. Acceptance criteria are keyed by the path in `acceptanceCriteriaRef`. */
export interface CatalogPackage extends RecordTables {
  readonly id: string;
  /** Relative to the root, like each record's `file`. */
  readonly directory: string;
  readonly record: BundlePackageV1;
  /** The digest of each shared file that its modules and input schemas use, by its path from the package. */
  readonly sharedInputs: Readonly<Record<string, string>>;
  /** `KIND/KEY` of each record whose file is invalid or whose key is a duplicate. */
  readonly invalidRecordKeys: ReadonlySet<string>;
  /** By receipt id, what the helpers now do differently than in that receipt's run, as a noun phrase. */
  readonly helperChanges: Map<string, string>;
}

/** Returns the tables of one package's `records`, and adds each duplicate id to `report`. */
export function collectRecords(
  records: readonly (readonly [RecordSource, CompiledRecord])[],
  report: DiagnosticReport,
): RecordTables & Pick<CatalogPackage, 'invalidRecordKeys'> {
  const tables: RecordTables = { profiles: new Map(), acceptance: new Map(), receipts: new Map(), support: new Map() };
  const invalidRecordKeys = new Set<string>();
  const acceptanceById = new Map<string, RecordSummary>();
  const conflicts: Conflict[] = [];
  for (const [{ kind, ref }, { id, summary }] of records) {
    const key = kind === 'acceptance' ? ref : id;
    const table: Map<string, RecordSummary> = tables[kind];
    const first = table.get(key) ?? (kind === 'acceptance' ? acceptanceById.get(id) : undefined);
    if (!summary || first) invalidRecordKeys.add(`${kind}/${key}`);
    if (!summary) continue;
    if (first) conflicts.push(createDuplicateIdConflict(first, summary));
    else table.set(key, summary);
    if (kind === 'acceptance') acceptanceById.set(id, summary);
  }
  report.addConflicts(conflicts);
  return { ...tables, invalidRecordKeys };
}

function createDuplicateIdConflict(first: RecordSummary, second: RecordSummary): Conflict {
  const path = ['metadata', 'id'];
  return {
    first: { file: first.file, path },
    second: { file: second.file, path },
    code: 'duplicate-id',
    message: `${second.id} is already defined`,
    hint: 'give a changed record a new id',
  };
}

/** Returns the manifest's declaration of the contract that `profile` uses, or undefined if there is none. */
export function findProfileContract(
  { record }: CatalogPackage,
  { contractId, contractVersion }: ProfileSummary,
): ApplicationContract | undefined {
  return findContract(record.manifest.spec.contracts, { id: contractId, version: contractVersion });
}

/** Returns the profile that `reference` names, or undefined if it is missing or a draft. */
export function findNonDraftProfile(
  { profiles }: CatalogPackage,
  reference: { readonly id: string } | null,
): ProfileSummary | undefined {
  const profile = reference ? profiles.get(reference.id) : undefined;
  return profile?.draft ? undefined : profile;
}
