import { readdirSync, readFileSync } from 'node:fs';
import { CATALOG_PATH, getDomainPath, getModelIndexPath, getPackagePath } from '../../runtime/contract/bundle-paths.ts';
import type {
  BundleCatalogV1,
  BundleModelIndexV1,
  CatalogPolicy,
  DomainProfile,
  IndexedContext,
  IndexedProfile,
  ProfileSelector,
} from '../../runtime/contract/generated/types.ts';
import { toServerContext } from '../../runtime/contract/identity.ts';
import { compareText } from '../../runtime/util/text.ts';
import { getInstalledPath } from '../util/installation.ts';
import { computeRecordDigest, serializeRecord } from '../util/json.ts';
import type { BuildCache } from './cache.ts';
import type { CatalogPackage } from './catalog-package.ts';
import { addBundleFiles, addDerivedFile, type BundleFiles, type BundleText, type Compilation } from './compilation.ts';
import type { EntryContext, EntrySummary, ProfileSummary, ReceiptSummary, RecordSummary } from './summaries.ts';
import { generateTypedCatalog } from './typed-catalog.ts';

interface CatalogRecords {
  readonly policy: CatalogPolicy;
  readonly packages: readonly CatalogPackage[];
  readonly domainProfiles: readonly DomainProfile[];
}

interface FingerprintedIndex {
  readonly index: BundleModelIndexV1;
  /** Identifies the records in the index. An entry pins its receipts by digest, so it covers them too. */
  fingerprint: string;
}

/** Adds the files that depend on the whole of `catalog`, which must have no diagnostics, to the compilation. */
export async function emitCatalogFiles(
  { files, cache, extensionRoot }: Compilation,
  { packages, policy, domainProfiles }: CatalogRecords,
): Promise<void> {
  const catalog: BundleCatalogV1 = {
    formatVersion: 1,
    policy,
    ...(extensionRoot !== undefined && { holdsDrafts: true }),
  };
  addBundleFiles(files, [
    [CATALOG_PATH, serializeRecord(catalog)],
    ...packages.map(({ id, record }): BundleText => [getPackagePath(id), serializeRecord(record)]),
    ...domainProfiles.map((profile): BundleText => [getDomainPath(profile.id), serializeRecord(profile)]),
    ['lib/catalog.d.ts', await generateTypedCatalog(packages, cache)],
    ...readRuntimeFiles(),
  ]);
  const indexCache = cache.openSection('indices');
  const policyFingerprint = computeRecordDigest(policy).slice(-12);
  for (const catalogPackage of packages) addModelIndices(files, catalogPackage, indexCache, policyFingerprint);
}

/** Each model has its own index file, so that git merges changes to different models without a conflict. */
function addModelIndices(
  files: BundleFiles,
  catalogPackage: CatalogPackage,
  cache: BuildCache,
  policyFingerprint: string,
): void {
  for (const [path, { index, fingerprint: recordsFingerprint }] of buildModelIndices(catalogPackage)) {
    const fingerprint = policyFingerprint + recordsFingerprint;
    addDerivedFile(files, cache, { path, fingerprint, getText: () => serializeRecord(index) });
  }
}

function buildModelIndices(catalogPackage: CatalogPackage): Map<string, FingerprintedIndex> {
  const { id, profiles, support, receipts, helperChanges } = catalogPackage;
  const indices = new Map<string, FingerprintedIndex>();
  const getIndex = (path: string, { digest, draft }: RecordSummary, editsChanged = false): BundleModelIndexV1 => {
    const fingerprinted = indices.getOrInsert(path, {
      index: { formatVersion: 1, profiles: [], routes: {} },
      fingerprint: '',
    });
    fingerprinted.fingerprint += digest.slice(-12) + (draft ? '?' : '') + (editsChanged ? '!' : '');
    return fingerprinted.index;
  };
  for (const profile of sortById(profiles)) {
    const field = profile.selection.servers ? 'servers' : 'modelIds';
    for (const [path, values] of Map.groupBy(profile.selection[field] ?? [], (value) => getModelIndexPath(id, value))) {
      getIndex(path, profile).profiles.push(toIndexedProfile(profile, { [field]: values }));
    }
  }
  for (const entry of sortById(support)) {
    for (const context of entry.contexts) {
      const { model } = (toServerContext(context.identity) ?? context.identity).inference;
      const editsChanged = entry.eligibility === 'superseded' && helperChanges.has(context.receipt.id);
      const { routes } = getIndex(getModelIndexPath(id, model.id), entry, editsChanged);
      const routeContexts = routes[context.route] ?? [];
      routes[context.route] = routeContexts;
      const indexed = toIndexedContext(entry, context, receipts.get(context.receipt.id) as ReceiptSummary);
      routeContexts.push(editsChanged ? { ...indexed, editsChanged } : indexed);
    }
  }
  return indices;
}

function sortById<Summary extends RecordSummary>(records: ReadonlyMap<string, Summary>): Summary[] {
  return [...records.values()].sort((left, right) => compareText(left.id, right.id));
}

function toIndexedProfile(
  { id, digest, runtimeVersions, selection, draft }: ProfileSummary,
  indexedValues: ProfileSelector,
): IndexedProfile {
  return { id, digest, runtimeVersions, selection: { ...selection, ...indexedValues }, ...(draft && { draft }) };
}

function toIndexedContext(entry: EntrySummary, { pins }: EntryContext, receipt: ReceiptSummary): IndexedContext {
  const { id: entryId, profile, productStatus, selectionMode, eligibility } = entry;
  const { id, digest, endpointKind, validUntil } = receipt;
  const summary = { id, digest, endpointKind, ...(validUntil && { validUntil }) };
  return { entryId, profile, productStatus, selectionMode, eligibility, pins, receipt: summary };
}

/** The resolver and the lifecycle program ship inside the bundle, so that the seal covers them. */
function readRuntimeFiles(): BundleText[] {
  return readdirSync(getInstalledPath('dist/runtime')).map((name) => [
    `lib/${name}`,
    readFileSync(getInstalledPath('dist/runtime', name), 'utf8'),
  ]);
}
