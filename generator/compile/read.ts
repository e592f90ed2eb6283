import { getReceiptPackPath, getRecordPath } from '../../runtime/contract/bundle-paths.ts';
import type { CatalogPolicy } from '../../runtime/contract/generated/types.ts';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import { suggestName } from '../../runtime/documents/diagnostics.ts';
import { compareText } from '../../runtime/util/text.ts';
import { type CatalogPackage, collectRecords } from './catalog-package.ts';
import { addBundleFiles, addDerivedFile, type Compilation } from './compilation.ts';
import { findDrafts, type PackageSources, type RecordSource } from './layout.ts';
import { startCompilingPackages } from './packages.ts';
import { compileRecord, compileRecords } from './records.ts';
import { checkExternalRelease } from './release-digest.ts';
import type { RecordScope } from './rules/rule.ts';
import type { CompiledRecord } from './summaries.ts';

type SourceRecord = readonly [RecordSource, CompiledRecord];

/**
 * Reads and checks each package of `packageSources` and each of its records in isolation, and adds their files to the
 * bundle. Returns the packages that have a valid manifest.
 */
export async function readPackages(
  compilation: Compilation,
  packageSources: readonly PackageSources[],
  policy: CatalogPolicy,
): Promise<CatalogPackage[]> {
  const { tree, report, cache, files, keepTexts = false } = compilation;
  const recordSources = listRecordSources(compilation, packageSources);
  const { contracts, compiled } = await startCompilingPackages(packageSources, compilation);
  const scope: RecordScope = { policy, contracts, keepTexts };
  const [compiledPackages, compiledRecords] = await Promise.all([
    compiled,
    compileRecords(tree, recordSources, scope, cache.openSection('records')),
  ]);
  const records = recordSources.map((source, index) => [source, compiledRecords[index] as CompiledRecord] as const);
  addRecords(compilation, records, scope);

  const recordsByPackage = Map.groupBy(records, ([{ packageId }]) => packageId);
  return packageSources.flatMap((sources) => {
    const compiledPackage = compiledPackages.get(sources);
    if (sources.external) checkExternalRelease(sources, compiledPackage?.sharedInputs, policy, compilation);
    if (!compiledPackage) return [];
    const { id, directory } = sources;
    const { record, code, sharedInputs } = compiledPackage;
    addBundleFiles(files, Object.entries(code));
    const tables = collectRecords(recordsByPackage.get(id) ?? [], report);
    return [{ id, directory, record, sharedInputs, ...tables, helperChanges: new Map() }];
  });
}

function listRecordSources(compilation: Compilation, packageSources: readonly PackageSources[]): RecordSource[] {
  const { report, evidenceOnly, extensionRoot } = compilation;
  const drafts = extensionRoot === undefined ? [] : findDrafts(extensionRoot, compilation);
  const packageIds = packageSources.map(({ id }) => id);
  for (const { file, packageId } of drafts.filter((draft) => !packageIds.includes(draft.packageId))) {
    const hint = suggestName(packageId, packageIds);
    report.addForFile(file, { code: 'layout', message: `there is no package ${packageId}`, hint });
  }
  // An extension root cannot admit a profile, so its receipts and support entries are not read.
  return [...packageSources.flatMap(({ records }) => records), ...drafts].filter(
    ({ kind, draft }) => kind === 'profiles' || kind === 'acceptance' || !(evidenceOnly || draft),
  );
}

/** Adds the diagnostics of `records` to the report, and their files to the bundle. */
function addRecords(
  { tree, report, cache, files }: Compilation,
  records: readonly SourceRecord[],
  scope: RecordScope,
): void {
  const getRecordText = ([source, { text }]: SourceRecord): string =>
    text ?? compileRecord(tree, source, { ...scope, keepTexts: true }).text ?? '';
  const receiptPacks = new Map<string, SourceRecord[]>();
  for (const record of records) {
    const [{ packageId, kind }, { id, summary, diagnostics = [], fileDigest = '' }] = record;
    report.add(diagnostics);
    if (!summary) continue;
    if (kind === 'receipts') receiptPacks.getOrInsert(getReceiptPackPath(packageId, id), []).push(record);
    else files.set(getRecordPath(packageId, kind, id), { digest: fileDigest, getText: () => getRecordText(record) });
  }

  const packCache = cache.openSection('receipt-packs');
  for (const [path, receipts] of receiptPacks) {
    receipts.sort(([, left], [, right]) => compareText(left.id, right.id));
    const getText = (): string => `{"formatVersion":1,"receipts":[\n${receipts.map(getRecordText).join(',\n')}\n]}\n`;
    const fingerprint = computeSha256Hex(receipts.map(([, { summary }]) => summary?.digest).join());
    addDerivedFile(files, packCache, { path, fingerprint, getText });
  }
}
