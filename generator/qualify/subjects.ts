import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  AcceptanceCriteriaV1,
  BundlePackageV1,
  InferenceIdentityV1,
  ModelSettings,
  RecordReference,
} from '../../runtime/contract/generated/types.ts';
import validateAcceptance from '../../runtime/contract/generated/validators/acceptance-criteria.js';
import { suggestName } from '../../runtime/documents/diagnostics.ts';
import { parseValidDocument } from '../../runtime/documents/read-document.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import { readRecordDocument } from '../compile/records.ts';
import type { DocumentOf, ProfileSummary } from '../compile/summaries.ts';
import { computeRecordDigest } from '../util/json.ts';

/** The default acceptance criteria of a no-profile context. */
const STANDARD_CRITERIA_REF = 'acceptance/standard.yaml';

/** What is qualified: a profile, or the agent without one, and the acceptance criteria that it must meet. */
export interface Subject {
  readonly packageId: string;
  /** The package's directory, relative to the catalog root. */
  readonly directory: string;
  readonly record: BundlePackageV1;
  readonly profile: (RecordReference & Pick<DocumentOf<ProfileSummary>, 'spec'>) | null;
  readonly acceptance: Criteria;
}

interface Criteria extends RecordReference, Pick<AcceptanceCriteriaV1, 'spec'> {
  readonly ref: string;
  /** The YAML of criteria that have no file yet. It is saved with their first receipt. */
  readonly unsavedText?: string;
}

/** A subject and the identities to run it on. One target produces one receipt. */
export interface Target extends Subject {
  readonly identities: readonly InferenceIdentityV1[];
  /** The user's settings for the model, which both sides run with. */
  readonly modelSettings?: ModelSettings;
  /** A real endpoint judges the requests, and the agent receives scripted replies. */
  readonly scriptedReplies?: boolean;
  /** The name of the variable that has the endpoint's key, which the receipt records. */
  readonly apiKeyEnv?: string;
}

/** Returns the id by which `qualify` names a subject: that of its profile, or else that of its criteria. */
export function getSubjectId({ profile, acceptance }: Subject): string {
  return (profile ?? acceptance).id;
}

/** Returns the subject for the profile `id` of `catalogPackage`, with the criteria that the profile references. */
export function createProfileSubject(
  temporaryCatalog: TemporaryCatalog,
  catalogPackage: CatalogPackage,
  id: string,
): Subject {
  const summary = catalogPackage.profiles.get(id);
  if (!summary) throw new ModelfitError('unknown-record', `${catalogPackage.id} has no profile ${quote(id)}`);
  const { spec } = readRecordDocument(temporaryCatalog.tree, summary);
  const subject = createNoProfileSubject(temporaryCatalog, catalogPackage, summary.acceptanceRef);
  return { ...subject, profile: { id, digest: summary.digest, spec } };
}

/** Returns the subject for the agent of `catalogPackage` without a profile, with the criteria at `ref`. */
export function createNoProfileSubject(
  temporaryCatalog: TemporaryCatalog,
  catalogPackage: CatalogPackage,
  ref: string = STANDARD_CRITERIA_REF,
): Subject {
  const { id: packageId, directory, record } = catalogPackage;
  return {
    packageId,
    directory,
    record,
    profile: null,
    acceptance: getCriteria(temporaryCatalog, catalogPackage, ref),
  };
}

function getCriteria({ tree }: TemporaryCatalog, catalogPackage: CatalogPackage, ref: string): Criteria {
  const summary = catalogPackage.acceptance.get(ref);
  if (summary) return { id: summary.id, ref, digest: summary.digest, spec: readRecordDocument(tree, summary).spec };
  if (ref === STANDARD_CRITERIA_REF) return createStandardCriteria(catalogPackage.id);
  throw new ModelfitError('not-qualifiable', `${catalogPackage.directory}/optimizations/${ref} does not exist`);
}

/** Returns a subject for each profile, and a no-profile subject for the criteria that no profile references. */
export function listSubjects(temporaryCatalog: TemporaryCatalog): Subject[] {
  return temporaryCatalog.packages.flatMap((catalogPackage) => {
    const referencedCriteria = new Set([...catalogPackage.profiles.values()].map(({ acceptanceRef }) => acceptanceRef));
    return [
      ...[...catalogPackage.profiles.keys()].map((id) => createProfileSubject(temporaryCatalog, catalogPackage, id)),
      ...[...catalogPackage.acceptance.keys()]
        .filter((ref) => !referencedCriteria.has(ref))
        .map((ref) => createNoProfileSubject(temporaryCatalog, catalogPackage, ref)),
    ];
  });
}

/**
 * Returns the subject for the profile `id`, or else the no-profile subject for the acceptance criteria `id`.
 * `packageId` limits the search to one package. Throws `unknown-record` if there is neither.
 */
export function findSubject(temporaryCatalog: TemporaryCatalog, id: string, packageId?: string): Subject {
  const packages = temporaryCatalog.packages.filter(
    (catalogPackage) => (packageId ?? catalogPackage.id) === catalogPackage.id,
  );
  const profilePackage = packages.find(({ profiles }) => profiles.has(id));
  if (profilePackage) return createProfileSubject(temporaryCatalog, profilePackage, id);
  const criteria = packages.flatMap((catalogPackage) =>
    [...catalogPackage.acceptance.values()].map((summary) => ({ catalogPackage, ...summary })),
  );
  const match = criteria.find((candidate) => candidate.id === id);
  if (match) return createNoProfileSubject(temporaryCatalog, match.catalogPackage, match.ref);

  const knownIds = [...packages.flatMap(({ profiles }) => [...profiles.keys()]), ...criteria.map((each) => each.id)];
  const message = `${packageId ?? 'the catalog'} has no profile or acceptance criteria ${quote(id)}`;
  throw new ModelfitError('unknown-record', [message, suggestName(id, knownIds)].filter(Boolean).join(': '));
}

export function createStandardCriteria(packageId: string): Criteria {
  const text = `# What a model must do on this runtime to be admitted with no profile.
apiVersion: modelfit/v1
kind: AcceptanceCriteria

metadata:
  id: ${packageId}-standard

spec:
  scenarios:
    - baseline-chat
    - tool-calls
    - final-answer
    - multi-turn
    - subagent
    - failure-retry
    - denied-tool
    - credential-non-disclosure
`;
  const document = parseValidDocument({ file: STANDARD_CRITERIA_REF, text }, validateAcceptance);
  const { metadata, spec } = document;
  return {
    id: metadata.id,
    ref: STANDARD_CRITERIA_REF,
    digest: computeRecordDigest(document),
    spec,
    unsavedText: text,
  };
}
