import {
  CATALOG_PATH,
  getAgentProfilePath,
  getBindingIndexPath,
  getModelIndexPath,
  getPackagePath,
  getReceiptPackPath,
  getRecordPath,
} from '../contract/bundle-paths.ts';
import type {
  BundleAcceptanceV1,
  BundleAgentProfileV1,
  BundleCatalogV1,
  BundleLadderIndexV1,
  BundleModelIndexV1,
  BundlePackageV1,
  BundleProfileV1,
  BundleReceiptPackV1,
  BundleReceiptV1,
  BundleSupportEntryV1,
  CatalogPolicy,
} from '../contract/generated/types.ts';
import type { SealedFiles } from './sealed-files.ts';

/** The catalog's records, verified and frozen. Asking for a record that is not there throws `not-sealed`. */
export interface CatalogRecords {
  readonly policy: CatalogPolicy;
  readonly holdsDrafts: boolean;
  findPackage(packageId: string): BundlePackageV1 | undefined;
  findModelIndex(packageId: string, modelId: string): BundleModelIndexV1 | undefined;
  getProfile(packageId: string, id: string): BundleProfileV1;
  getSupportEntry(packageId: string, id: string): BundleSupportEntryV1;
  getReceipt(packageId: string, id: string): BundleReceiptV1;
  getAcceptanceCriteria(packageId: string, id: string): BundleAcceptanceV1;
  findAgentProfile(id: string): BundleAgentProfileV1 | undefined;
  findBindingIndex(level: string, value: string): BundleLadderIndexV1 | undefined;
}

export function createCatalogRecords({ has, readJson: json }: Pick<SealedFiles, 'has' | 'readJson'>): CatalogRecords {
  const { policy, holdsDrafts = false } = json<BundleCatalogV1>(CATALOG_PATH);
  const readOptional = <Document>(path: string): Document | undefined => (has(path) ? json(path) : undefined);
  return {
    policy,
    holdsDrafts,
    findPackage: (packageId) => readOptional(getPackagePath(packageId)),
    findModelIndex: (packageId, modelId) => readOptional(getModelIndexPath(packageId, modelId)),
    getProfile: (packageId, id) => json(getRecordPath(packageId, 'profiles', id)),
    getSupportEntry: (packageId, id) => json(getRecordPath(packageId, 'support', id)),
    getReceipt: (packageId, id) =>
      readOptional<BundleReceiptPackV1>(getReceiptPackPath(packageId, id))?.receipts.find(
        ({ document }) => document.metadata.id === id,
      ) ?? json(getRecordPath(packageId, 'receipts', id)),
    getAcceptanceCriteria: (packageId, id) => json(getRecordPath(packageId, 'acceptance', id)),
    findAgentProfile: (id) => readOptional(getAgentProfilePath(id)),
    findBindingIndex: (level, value) => readOptional(getBindingIndexPath(level, value)),
  };
}
