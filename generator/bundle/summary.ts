import type { BuildResult } from './build.ts';

/** The output of `modelfit build --json`. */
export interface BuildSummary {
  readonly directory: string;
  readonly development: boolean;
  readonly sequence: number;
  readonly packages: number;
  readonly profiles: number;
  readonly entries: number;
  readonly receipts: number;
  readonly files: number;
  readonly changed: readonly string[];
  readonly drafts: readonly { readonly id: string; readonly file: string; readonly reason: 'profile_not_admitted' }[];
}

/** Returns the counts and the drafts of a build. */
export function summarizeBuild({
  directory,
  signing,
  packages,
  domainProfiles,
  files,
  changed,
  holdsDrafts,
}: BuildResult): BuildSummary {
  const countRecords = (kind: 'profiles' | 'support' | 'receipts'): number =>
    packages.reduce((sum, catalogPackage) => sum + catalogPackage[kind].size, 0);
  const drafts = holdsDrafts
    ? [
        ...packages.flatMap(({ profiles }) => [...profiles.values()].filter(({ draft }) => draft)),
        ...domainProfiles.filter(({ status }) => status === 'draft').map(({ id, path }) => ({ id, file: path })),
      ]
    : [];
  return {
    directory,
    development: signing.development,
    sequence: signing.sequence,
    packages: packages.length,
    profiles: countRecords('profiles'),
    entries: countRecords('support'),
    receipts: countRecords('receipts'),
    files: files.size,
    changed,
    drafts: drafts.map(({ id, file }) => ({ id, file, reason: 'profile_not_admitted' })),
  };
}
