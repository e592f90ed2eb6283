import type { RecordDirectory } from '../../../runtime/contract/bundle-paths.ts';
import type { DocumentPath } from '../../../runtime/documents/diagnostics.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { type CatalogPackage, findNonDraftProfile, findProfileContract } from '../catalog-package.ts';
import type { RecordSummary } from '../summaries.ts';
import type { LinkContext, LinkDiagnostic } from './rule.ts';

const NOUNS: Record<RecordDirectory, string> = {
  profiles: 'profile',
  acceptance: 'acceptance criteria',
  receipts: 'receipt',
  support: 'support entry',
};

/** A suggestion compares the name with every id, which is too slow for thousands of dangling references. */
const MAX_SUGGESTION_COUNT = 50;

/** Checks that each record, Domain Profile and safeguard that a record of `catalogPackage` names exists. */
export function checkReferences(catalogPackage: CatalogPackage, { domainIds }: LinkContext): LinkDiagnostic[] {
  const diagnostics: LinkDiagnostic[] = [];
  const reportMissing = (
    { file }: RecordSummary,
    path: DocumentPath,
    noun: string,
    name: string,
    known: Iterable<string>,
  ): void => {
    const hint = diagnostics.length < MAX_SUGGESTION_COUNT ? { hint: suggestName(name, [...known]) } : {};
    diagnostics.push({
      file,
      path: ['spec', ...path],
      code: 'dangling-reference',
      message: `there is no ${noun} "${name}"`,
      ...hint,
    });
  };
  const checkRecordExists = (
    from: RecordSummary,
    path: DocumentPath,
    directory: RecordDirectory,
    key: string,
  ): void => {
    const target = catalogPackage[directory].get(key);
    if (target ? from.draft || !target.draft : catalogPackage.invalidRecordKeys.has(`${directory}/${key}`)) return;
    reportMissing(from, path, NOUNS[directory], key, target ? [] : catalogPackage[directory].keys());
  };

  for (const profile of catalogPackage.profiles.values()) {
    checkRecordExists(profile, ['objective', 'acceptanceCriteriaRef'], 'acceptance', profile.acceptanceRef);
  }
  for (const acceptance of catalogPackage.acceptance.values()) {
    for (const [index, domain] of acceptance.domains.entries()) {
      if (domainIds?.includes(domain) === false)
        reportMissing(acceptance, ['tasks', index, 'domain'], 'Domain Profile', domain, domainIds);
    }
  }
  for (const entry of catalogPackage.support.values()) {
    if (entry.profile) checkRecordExists(entry, ['profile', 'id'], 'profiles', entry.profile.id);
    if (entry.replacement) checkRecordExists(entry, ['replacement'], 'support', entry.replacement);
    for (const [index, { receipt }] of entry.contexts.entries()) {
      checkRecordExists(entry, ['contexts', index, 'receipt', 'id'], 'receipts', receipt.id);
    }
    const profile = findNonDraftProfile(catalogPackage, entry.profile);
    if (!entry.safeguards || (entry.profile && !profile) || entry.eligibility !== 'active') continue;
    const declared = ((profile && findProfileContract(catalogPackage, profile)?.safeguards) ?? []).map(({ id }) => id);
    for (const [index, id] of entry.safeguards.entries()) {
      if (!declared.includes(id)) reportMissing(entry, ['safeguards', index], 'safeguard', id, declared);
    }
  }
  return diagnostics;
}
