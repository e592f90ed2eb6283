import type { QualificationDriver } from '../../runtime/contract/driver.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import { openTemporaryCatalog } from '../catalog/temporary-catalog.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import type { EntrySummary } from '../compile/summaries.ts';
import { getNotApplicableReason } from '../qualify/scenarios/plan.ts';
import { loadDriver } from '../qualify/session.ts';
import { createStandardCriteria } from '../qualify/subjects.ts';
import { listAdmittedReceipts } from '../qualify/targets.ts';
import { type EntryChange, editEntry, findEntry, writeEntries } from './entries.ts';

/** How each objective field of a scaffolded profile starts. */
const PLACEHOLDER_PATTERN = /^\s*TODO\b/;

interface PromoteOptions {
  readonly root: string;
  /** An entry's id, or a profile's for its one candidate entry. */
  readonly entry: string;
  /** Describes the profile's state that no observer reads. A profile with such state cannot be promoted without it. */
  readonly unobserved?: string;
}

/** Makes a candidate entry supported and automatic. Throws `not-admissible` if the entry or its evidence is ineligible. */
export async function promoteEntry({ root, entry: name, unobserved }: PromoteOptions): Promise<EntryChange> {
  const catalog = await SourceCatalog.open({ root });
  const entry = findEntry(
    catalog,
    name,
    ({ productStatus, eligibility }) => productStatus === 'candidate' && eligibility === 'active',
  );
  if (entry.eligibility !== 'active')
    throw new ModelfitError('not-admissible', `${entry.id} is ${entry.eligibility}, which is final`);
  assertReceiptsAreCurrent(catalog, entry);
  const catalogPackage = catalog.packages.find(({ support }) => support.get(entry.id) === entry) as CatalogPackage;
  assertObjectiveIsComplete(catalog, catalogPackage, entry);
  await assertStandardScenarios(catalog, catalogPackage, entry);

  const edit = editEntry(catalog, entry, 'promoted', (spec) => {
    const otherLimitations = spec.limitations?.filter(({ description }) => description !== unobserved) ?? [];
    return {
      ...spec,
      productStatus: 'supported',
      selectionMode: 'automatic',
      ...(unobserved && { limitations: [...otherLimitations, { kind: 'unobserved-state', description: unobserved }] }),
    };
  });
  await writeEntries(catalog, [edit]);
  return edit.change;
}

function assertReceiptsAreCurrent({ packages }: SourceCatalog, { contexts }: EntrySummary): void {
  const outdated = listAdmittedReceipts(packages, Date.now()).find(
    ({ receipt, outdatedReason }) => outdatedReason && contexts.some((context) => context.receipt.id === receipt.id),
  );
  if (!outdated) return;
  const message = `the receipt ${outdated.receipt.id} ${outdated.outdatedReason}: run \`modelfit qualify --stale\``;
  throw new ModelfitError('not-admissible', message);
}

function assertObjectiveIsComplete(catalog: SourceCatalog, { profiles }: CatalogPackage, entry: EntrySummary): void {
  const profile = entry.profile && profiles.get(entry.profile.id);
  if (!profile) return;
  const { objective } = catalog.getDocument(profile).spec;
  const fields = (['observedInvalidState', 'removalCondition'] as const).filter((field) =>
    PLACEHOLDER_PATTERN.test(objective[field]),
  );
  if (fields.length === 0) return;
  const cause = `${profile.file} has a TODO placeholder in ${fields.map((field) => `spec.objective.${field}`).join(' and ')}`;
  throw new ModelfitError('not-admissible', `${cause}: complete the objective, then run \`modelfit qualify --stale\``);
}

/** The criteria of each receipt must list every standard scenario, except those that the driver marks not applicable. */
async function assertStandardScenarios(
  catalog: SourceCatalog,
  catalogPackage: CatalogPackage,
  entry: EntrySummary,
): Promise<void> {
  const refs = new Set(entry.contexts.map(({ receipt }) => catalogPackage.receipts.get(receipt.id)?.acceptance.ref));
  for (const criteria of catalogPackage.acceptance.values().filter(({ ref }) => refs.has(ref))) {
    const { scenarios } = catalog.getDocument(criteria).spec;
    const omittedIds = createStandardCriteria(catalogPackage.id).spec.scenarios.filter((id) => !scenarios.includes(id));
    if (omittedIds.length === 0) continue;
    const driver = await loadPackageDriver(catalog.root, catalogPackage);
    const missingIds = omittedIds.filter((id) => !driver || !getNotApplicableReason(driver, id));
    if (missingIds.length === 0) continue;
    const cause = `${criteria.file} omits the standard scenarios ${missingIds.join(', ')}`;
    throw new ModelfitError('not-admissible', `${cause}: add them, then run \`modelfit qualify --stale\``);
  }
}

async function loadPackageDriver(root: string, { record }: CatalogPackage): Promise<QualificationDriver | undefined> {
  if (!record.manifest.spec.qualification) return undefined;
  using temporaryCatalog = await openTemporaryCatalog(root);
  return await loadDriver(temporaryCatalog, record);
}
