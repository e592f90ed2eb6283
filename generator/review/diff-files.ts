import { isDeepStrictEqual } from 'node:util';
import {
  AGENT_PROFILES_DIRECTORY,
  CATALOG_PATH,
  getRecordPath,
  MATRIX_RESULTS_DIRECTORY,
  SERVER_DEFINITIONS_DIRECTORY,
} from '../../runtime/contract/bundle-paths.ts';
import type {
  AgentRuntimeOptimizationProfileV1,
  BundlePackageV1,
  BundleProfileV1,
  MatrixResultsV1,
  QualificationReceiptV1,
  SupportEntryV1,
} from '../../runtime/contract/generated/types.ts';
import { isSelectable } from '../../runtime/resolver/select.ts';
import { type CatalogChange, describeValueChanges, getChangeVerb } from './change.ts';
import { getEvidenceKind, sumTrials, type TrialTotals } from './evidence.ts';
import { describeContext, parsePackagePath, parseRecordPath } from './inventory.ts';
import type { CatalogSnapshot, SnapshotComparison } from './snapshot.ts';

type EntrySpec = SupportEntryV1['spec'];
type Pair<Document> = readonly [before: Document | undefined, after: Document | undefined];

/**
 * Describes the changes to the bundle file at `path`. A model index yields none: it is derived from the other files,
 * and its changes are reported per route.
 */
export function diffFile({ before, after }: SnapshotComparison, path: string): CatalogChange[] {
  const readFiles = <Document>(): Pair<Document> => [before.readJson(path), after.readJson(path)];
  const readDocuments = <Document>(): Pair<Document> => [
    before.readJson<{ document: Document }>(path)?.document,
    after.readJson<{ document: Document }>(path)?.document,
  ];
  const { directory, id = '' } = parseRecordPath(path) ?? {};
  const packageId = parsePackagePath(path);

  if (packageId) return diffPackage(packageId, readFiles());
  if (directory === 'profiles') return [diffProfile(id, readDocuments())];
  if (directory === 'receipts') return [diffReceipt(id, readDocuments(), after)];
  if (directory === 'acceptance') return [diffDocument('acceptance', 'acceptance criteria', id, readDocuments())];
  if (directory === 'support') {
    const [oldEntry, newEntry] = readDocuments<SupportEntryV1>();
    return diffEntry(id, oldEntry?.spec, newEntry?.spec);
  }
  if (path === CATALOG_PATH) return [{ ...diffDocument('policy', 'catalog policy', path, readFiles()), risk: 'risky' }];
  if (/^catalog\/[^_/][^/]*\/models\//.test(path)) return [];
  // A server definition contains commands that CI runs.
  if (path.startsWith(SERVER_DEFINITIONS_DIRECTORY))
    return [{ ...diffDocument('other', 'server definition', path, readFiles()), risk: 'risky' }];
  if (path.startsWith(MATRIX_RESULTS_DIRECTORY))
    return [diffDocument('other', 'matrix results', path, [getOutcomes(before, path), getOutcomes(after, path)])];
  const noun = path.startsWith(AGENT_PROFILES_DIRECTORY) ? 'Agent Profile or binding' : 'Domain Profile';
  return [diffDocument('other', noun, path, readFiles())];
}

/** Returns the outcome of each cell of the matrix results at `path`, or undefined if `snapshot` has no such file. */
function getOutcomes(snapshot: CatalogSnapshot, path: string): Record<string, string> | undefined {
  const cells = snapshot.readJson<MatrixResultsV1>(path)?.spec.cells;
  return cells && Object.fromEntries(cells.map((cell) => [`${cell.configuration} with ${cell.variant}`, cell.outcome]));
}

function diffDocument(
  kind: CatalogChange['kind'],
  noun: string,
  subject: string,
  [before, after]: Pair<unknown>,
): CatalogChange {
  const details = before && after ? describeValueChanges(before, after) : [];
  return { risk: 'other', kind, summary: `${noun} ${getChangeVerb(before, after)}`, subject, details };
}

/** Profiles and receipts are immutable: a change requires a new id. */
function diffImmutableRecord(kind: 'profile' | 'receipt', id: string, pair: Pair<unknown>): CatalogChange {
  const change = diffDocument(kind, kind, id, pair);
  return pair.every(Boolean) ? { ...change, risk: 'finding', summary: `${kind} changed under the same id` } : change;
}

function diffProfile(id: string, [before, after]: Pair<AgentRuntimeOptimizationProfileV1>): CatalogChange {
  const change = diffImmutableRecord('profile', id, [before, after]);
  const getSettings = (profile: typeof before): object | undefined =>
    profile && { ...profile.spec.selection, input: profile.spec.application.input };
  return before && after
    ? change
    : { ...change, details: describeValueChanges(getSettings(before), getSettings(after)) };
}

function diffReceipt(
  id: string,
  [before, after]: Pair<QualificationReceiptV1>,
  newSnapshot: CatalogSnapshot,
): CatalogChange {
  const change = diffImmutableRecord('receipt', id, [before, after]);
  if (before || !after) return change;
  const details = describeReceipt(after.spec, newSnapshot);
  if (after.spec.endpoint.kind === 'replay') return { ...change, details };
  return { ...change, details, risk: 'risky', summary: 'receipt added that CI cannot rerun' };
}

/** Describes what `receipt` claims and how strong its evidence is. Its profile is read from `snapshot`. */
function describeReceipt(receipt: QualificationReceiptV1['spec'], snapshot: CatalogSnapshot): string[] {
  const { packageId, profile, endpoint, observedAt, validUntil, contexts } = receipt;
  const profileRecord = profile && snapshot.readJson<BundleProfileV1>(getRecordPath(packageId, 'profiles', profile.id));
  const objective = profileRecord?.document.spec.objective.observedInvalidState ?? 'unknown: it is not in the catalog';
  return [
    profile ? `objective of ${profile.id}: ${objective}` : 'objective: the route works with no profile',
    `evidence: ${getEvidenceKind(endpoint)} (${endpoint.kind} endpoint), observed ${observedAt}`,
    `expires: ${validUntil ?? 'never'}`,
    ...contexts.flatMap((context) => [
      `${context.verdict}: ${describeContext(context.identity)}`,
      ...Object.entries(sumTrials(context)).flatMap(([side, totals]) =>
        totals ? `trials ${side}: ${formatTotals(totals)}` : [],
      ),
    ]),
  ];
}

function formatTotals({ passed, failed, unavailable }: TrialTotals): string {
  return `${passed} passed, ${failed} failed, ${unavailable} unavailable`;
}

/** The manifest counts as code: it determines what is installed and which keys the helpers may edit. */
function diffPackage(packageId: string, [before, after]: Pair<BundlePackageV1>): CatalogChange[] {
  const [oldDigests, newDigests] = [getCodeDigests(before), getCodeDigests(after)];
  const codeChanges = [...new Set([...oldDigests.keys(), ...newDigests.keys()])].flatMap((name): CatalogChange[] => {
    if (oldDigests.get(name) === newDigests.get(name)) return [];
    const summary = `code ${getChangeVerb(oldDigests.get(name), newDigests.get(name))}`;
    return [
      {
        risk: newDigests.has(name) ? 'risky' : 'other',
        kind: 'code',
        summary,
        subject: `${packageId}/${name}`,
        details: [],
      },
    ];
  });
  const [oldDeclaration, newDeclaration] = [before, after].map(
    (record) =>
      record && {
        ...record.manifest,
        inputSchemas: record.contracts.map(({ inputSchema }) => inputSchema),
        schemaDigests: record.contracts.map((contract) =>
          [contract.resultSchemaDigest, contract.postconditionSchemaDigest].filter(Boolean),
        ),
      },
  );
  if (isDeepStrictEqual(oldDeclaration, newDeclaration)) return codeChanges;
  return [
    ...codeChanges,
    { ...diffDocument('package', 'package', packageId, [oldDeclaration, newDeclaration]), risk: 'risky' },
  ];
}

function getCodeDigests(record: BundlePackageV1 | undefined): Map<string, string> {
  const artifacts = Object.entries(record?.artifacts ?? {}).map(([name, { digest }]): [string, string] => [
    `optimizations/artifacts/${name}`,
    digest,
  ]);
  return new Map([...Object.entries(record?.modules ?? {}), ...artifacts]);
}

function diffEntry(subject: string, before: EntrySpec | undefined, after: EntrySpec | undefined): CatalogChange[] {
  const details =
    before && after
      ? describeValueChanges(before, after)
      : ((before ?? after)?.contexts.map(({ identity }) => describeContext(identity)) ?? []);
  const { risk, summary } = classifyEntryChange(before, after);
  const change: CatalogChange = { risk, kind: 'entry', summary, subject, details };
  const newSafeguards = (after?.safeguards ?? []).filter((id) => !before?.safeguards?.includes(id));
  if (newSafeguards.length === 0) return [change];
  return [change, { ...change, risk: 'risky', summary: "new safeguard over users' values", details: newSafeguards }];
}

function classifyEntryChange(
  before: EntrySpec | undefined,
  after: EntrySpec | undefined,
): Pick<CatalogChange, 'risk' | 'summary'> {
  const wasRevoked = before?.eligibility === 'revoked';
  const isRevoked = after?.eligibility === 'revoked';
  if (wasRevoked && !isRevoked)
    return { risk: 'finding', summary: after ? 'revoked entry made usable again' : 'revoked entry deleted' };
  if (isRevoked && !wasRevoked) return { risk: 'risky', summary: 'entry revoked' };
  if (after && isSelectable(after) && !(before && isSelectable(before)))
    return { risk: 'risky', summary: 'entry promoted' };
  return { risk: 'other', summary: `entry ${getChangeVerb(before, after)}` };
}
