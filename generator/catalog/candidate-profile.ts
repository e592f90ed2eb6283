import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  AgentRuntimeOptimizationProfileV1,
  BundlePackageV1,
  InferenceIdentityV1,
  RecordReference,
} from '../../runtime/contract/generated/types.ts';
import { createVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import type { CatalogRecords } from '../../runtime/resolver/records.ts';
import { checkApplication } from '../compile/rules/contract-input.ts';
import { computeRecordDigest } from '../util/json.ts';
import type { TemporaryCatalog } from './temporary-catalog.ts';

/** A contract and its input. */
export type ProfileApplication = AgentRuntimeOptimizationProfileV1['spec']['application'];

/** A view of a temporary catalog, for one identity. */
interface CandidateCatalog {
  readonly temporaryCatalog: TemporaryCatalog;
  readonly record: BundlePackageV1;
  readonly profile: RecordReference | null;
}

const CANDIDATE_ID = 'candidate';

/**
 * Returns a view of `base` that pins the runtime version of `identity`, and in which the only profile applies
 * `application` to it. Without `application` it has no profile. Nothing is built or written.
 */
export function addCandidateProfile(
  base: TemporaryCatalog,
  identity: InferenceIdentityV1,
  application: ProfileApplication | undefined,
): CandidateCatalog {
  const record = pinRuntimeVersion(base, identity);
  if (application) assertValidApplication(application, record);
  const document = application && createCandidateDocument(identity, application);
  const digest = computeRecordDigest(document ?? null);
  const profiles = (document ? [document.spec] : []).map(({ agentRuntime: { runtimeVersions }, selection }) => ({
    id: CANDIDATE_ID,
    digest,
    runtimeVersions,
    selection,
  }));
  const records: CatalogRecords = {
    ...base.catalog,
    findPackage: (id) => (id === record.manifest.metadata.id ? record : undefined),
    findModelIndex: () => ({ formatVersion: 1, profiles, routes: {} }),
    ...(document && { getProfile: () => ({ formatVersion: 1, digest, document }) }),
  };
  const catalog = createVerifiedCatalog(base.catalog, records, base.signing.trust);
  return { temporaryCatalog: { ...base, catalog }, record, profile: document ? { id: CANDIDATE_ID, digest } : null };
}

function pinRuntimeVersion({ catalog }: TemporaryCatalog, { agentRuntime }: InferenceIdentityV1): BundlePackageV1 {
  const record = structuredClone(catalog.findPackage(agentRuntime.packageId));
  if (!record) throw new ModelfitError('unknown-package', `the catalog has no package ${agentRuntime.packageId}`);
  record.manifest.spec.runtime.versions = [agentRuntime.runtimeVersion];
  return record;
}

function assertValidApplication(application: ProfileApplication, { contracts }: BundlePackageV1): void {
  const [diagnostic] = checkApplication(application, contracts);
  if (!diagnostic) return;
  const message = `the candidate profile is invalid at ${diagnostic.path.join('.')}: ${diagnostic.message}`;
  throw new ModelfitError('not-qualifiable', message);
}

function createCandidateDocument(
  { agentRuntime: { packageId, runtimeVersion }, inference }: InferenceIdentityV1,
  application: ProfileApplication,
): AgentRuntimeOptimizationProfileV1 {
  return {
    apiVersion: 'nemoclaw.nvidia.com/agent-runtime-optimization/v1',
    kind: 'AgentRuntimeOptimizationProfile',
    metadata: { id: CANDIDATE_ID, displayName: 'Candidate', publisher: 'modelfit', license: 'Apache-2.0' },
    spec: {
      agentRuntime: { packageId, packageContract: 1, runtimeVersions: [runtimeVersion] },
      selection: { modelIds: [inference.model.id] },
      application,
      objective: {
        observedInvalidState: 'the route fails without this input',
        acceptanceCriteriaRef: 'acceptance/standard.yaml',
        removalCondition: 'the trial ends',
      },
    },
  };
}
