import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { DOMAINS_DIRECTORY } from '../../runtime/contract/bundle-paths.ts';
import type { DomainProfile } from '../../runtime/contract/generated/types.ts';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import type { Diagnostic } from '../../runtime/documents/diagnostics.ts';
import { quoteShellArgument } from '../../runtime/util/text.ts';
import { parseTimestamp } from '../../runtime/util/timestamp.ts';
import { getInadmissibleReason } from '../admission/admit.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import type { ProfileSummary } from '../compile/summaries.ts';
import { type AdmittedReceipt, isExpiring, listAdmittedReceipts } from '../qualify/targets.ts';
import { isUpdateDue } from './update/plan.ts';

interface HealthIssue {
  readonly status: 'warn' | 'fail';
  readonly kind: 'problem' | 'receipt' | 'no-evidence' | 'draft' | 'update';
  readonly subject: string;
  readonly message: string;
  readonly remedy: string;
  /** For a draft, the digest of its file's bytes. */
  readonly hash?: string;
}

export interface HealthReport {
  readonly status: 'pass' | 'warn' | 'fail';
  readonly advice: readonly HealthIssue[];
}

interface HealthOptions {
  readonly root: string;
  readonly extensionRoot?: string;
  readonly now?: Date;
}

/** Reports the diagnostics, expiring receipts, unadmitted profiles and drafts of the catalog at `root`, and a due update. */
export async function checkCatalogHealth({
  root,
  extensionRoot,
  now = new Date(),
}: HealthOptions): Promise<HealthReport> {
  const catalog = await SourceCatalog.open({ root, extensionRoot });
  const { packages, diagnostics, domainProfiles } = catalog;
  const advice = [
    ...diagnostics.map(createDiagnosticIssue),
    ...listAdmittedReceipts(packages, now.getTime()).flatMap((admitted) => findReceiptIssues(catalog, admitted, now)),
    ...packages.flatMap((catalogPackage) => findProfileIssues(catalog, catalogPackage, now)),
    ...domainProfiles.flatMap(findDomainIssues),
    ...findUpdateIssues(root),
  ];
  const worstStatus = advice.some(({ status }) => status === 'fail') ? 'fail' : 'warn';
  return { status: advice.length === 0 ? 'pass' : worstStatus, advice };
}

function createDiagnosticIssue({ file, line, column, message, hint = 'correct the file' }: Diagnostic): HealthIssue {
  return { status: 'fail', kind: 'problem', subject: `${file}:${line}:${column}`, message, remedy: hint };
}

function findReceiptIssues(catalog: SourceCatalog, { receipt, apiKeyEnv }: AdmittedReceipt, now: Date): HealthIssue[] {
  const { id, validUntil = '' } = receipt;
  if (!isExpiring(receipt, now.getTime())) return [];
  const hasExpired = parseTimestamp(validUntil) <= now.getTime();
  const url = catalog.getDocument(receipt).spec.contexts[0]?.identity.inference.endpoint.url;
  const keyHint = apiKeyEnv ? '' : ` (if ${url} requires a key, add --api-key-env to the remedy)`;
  const message = `${hasExpired ? 'expired' : 'expires'} at ${validUntil}${keyHint}`;
  const remedy = formatCommand(catalog.root, 'qualify', '--expiring', id);
  return [{ status: hasExpired ? 'fail' : 'warn', kind: 'receipt', subject: id, message, remedy }];
}

function findUpdateIssues(root: string): HealthIssue[] {
  if (!isUpdateDue(root)) return [];
  const message = 'its first-party packages are older than the installed modelfit';
  return [{ status: 'warn', kind: 'update', subject: 'the catalog', message, remedy: formatCommand(root, 'update') }];
}

function findProfileIssues(catalog: SourceCatalog, catalogPackage: CatalogPackage, now: Date): HealthIssue[] {
  const { profiles, receipts, support } = catalogPackage;
  const admittedIds = new Set(support.values().map(({ profile }) => profile?.id));
  const admissibleReceipts = new Map(
    receipts
      .values()
      .filter(
        (receipt) =>
          !admittedIds.has(receipt.profile?.id) && !getInadmissibleReason(receipt, catalogPackage, now.getTime()),
      )
      .map((receipt) => [receipt.profile?.digest, receipt]),
  );
  return [...profiles.values()].flatMap((profile): HealthIssue | [] => {
    const { id, digest, file, draft } = profile;
    if (draft) {
      const hash = computeDigest(readFileSync(resolve(catalog.root, file)));
      return createDraftIssue(id, hash, 'which cannot be admitted', 'move it into its package, then qualify it');
    }
    if (admittedIds.has(id)) return [];
    const receipt = admissibleReceipts.get(digest);
    const [message, remedy] = receipt
      ? ['has passed, but no entry admits it', formatCommand(catalog.root, 'admit', receipt.id)]
      : ['has no evidence', getQualifyRemedy(catalog, catalogPackage, profile)];
    return { status: 'warn', kind: 'no-evidence', subject: id, message, remedy };
  });
}

/** Without a replay script, `qualify` needs an identity file that only the user can supply. */
function getQualifyRemedy(catalog: SourceCatalog, { acceptance }: CatalogPackage, profile: ProfileSummary): string {
  const criteria = acceptance.get(profile.acceptanceRef);
  return criteria && !catalog.getDocument(criteria).spec.replay
    ? `add spec.replay to ${criteria.file}, or qualify the profile on a real route with --identity`
    : formatCommand(catalog.root, 'qualify', profile.id);
}

/** Returns a shell command that runs modelfit with `args` on the catalog at `root`, from the current directory. */
export function formatCommand(root: string, ...args: string[]): string {
  const rootArgs = resolve(root) === process.cwd() ? [] : ['--root', root];
  return ['modelfit', ...args, ...rootArgs].map(quoteShellArgument).join(' ');
}

function findDomainIssues({ id, status, hash }: DomainProfile): HealthIssue[] {
  const remedy = `move it to ${DOMAINS_DIRECTORY}/, and have status = "admitted" reviewed`;
  const limitation = 'capped at static assurance (profile_not_admitted)';
  return status === 'draft' ? [createDraftIssue(id, hash, limitation, remedy)] : [];
}

function createDraftIssue(subject: string, hash: string, limitation: string, remedy: string): HealthIssue {
  return { status: 'warn', kind: 'draft', subject, message: `is a draft, ${limitation}`, remedy, hash };
}
