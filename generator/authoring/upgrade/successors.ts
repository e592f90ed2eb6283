// Which contexts an upgrade reruns, and the profiles that it reruns them with.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parseConfig } from '../../../runtime/config-editor/config.ts';
import { setValue } from '../../../runtime/config-editor/edit.ts';
import type { InferenceIdentityV1 } from '../../../runtime/contract/generated/types.ts';
import type { SourceCatalog } from '../../catalog/source-catalog.ts';
import type { CatalogPackage } from '../../compile/catalog-package.ts';
import { type EntrySummary, getContext, getContextKey, type ProfileSummary } from '../../compile/summaries.ts';
import { compareVersions } from '../pin-version.ts';

/** The contexts of one active entry that share a receipt, on the new version. One rerun produces one receipt. */
export interface Rerun {
  readonly entry: EntrySummary;
  readonly receiptId: string;
  readonly identities: readonly InferenceIdentityV1[];
}

/** The profile that takes the place of another on the new version. */
export interface Successor {
  readonly id: string;
  /** The path and the text of its file, if it does not exist yet. */
  readonly source?: readonly [file: string, text: string];
}

/**
 * Returns the admitted contexts of `catalogPackage` that no entry admits on `runtimeVersion`. A route that is admitted
 * on several versions is taken from the newest.
 */
export function listReruns({ policy }: SourceCatalog, { support }: CatalogPackage, runtimeVersion: string): Rerun[] {
  const contexts = [...support.values()]
    .filter(({ eligibility }) => eligibility !== 'superseded')
    .flatMap((entry) =>
      entry.contexts.map(({ identity, receipt }) => ({
        entry,
        receiptId: receipt.id,
        version: identity.agentRuntime.runtimeVersion,
        identity: { ...identity, agentRuntime: { ...identity.agentRuntime, runtimeVersion } },
      })),
    );
  const byRoute = Map.groupBy(
    contexts,
    ({ entry, identity }) => `${entry.productStatus} ${getContextKey(getContext(identity, policy))}`,
  );
  // An entry that was revoked on the new version also counts: an upgrade must not undo that decision.
  const pending = [...byRoute.values()]
    .filter((group) => group.every(({ version }) => version !== runtimeVersion))
    .map((group) => group.filter(({ entry }) => entry.eligibility === 'active'))
    .flatMap((group) => group.toSorted((a, b) => compareVersions(a.version, b.version)).slice(-1));
  const byReceipt = Map.groupBy(pending, ({ entry, receiptId }) => `${entry.id} ${receiptId}`);
  return [...byReceipt.values()].flatMap((group) =>
    group
      .slice(0, 1)
      .map(({ entry, receiptId }) => ({ entry, receiptId, identities: group.map(({ identity }) => identity) })),
  );
}

/**
 * Returns the successor of each profile of `reruns`, by that profile's id. A profile is immutable, so unless one with
 * the same content lists `runtimeVersion`, the successor is a copy under the next free `.vN` that lists only it.
 */
export function planSuccessors(
  catalog: SourceCatalog,
  { profiles }: CatalogPackage,
  reruns: readonly Rerun[],
  runtimeVersion: string,
): Map<string, Successor> {
  const getContent = (profile: ProfileSummary): object => ({
    ...catalog.getDocument(profile).spec,
    agentRuntime: null,
  });
  const existing = [...profiles.values()]
    .filter(({ runtimeVersions }) => runtimeVersions.includes(runtimeVersion))
    .map((profile) => ({ content: getContent(profile), successor: { id: profile.id } as Successor }));
  const usedIds = new Set(catalog.packages.flatMap((each) => [...each.profiles.keys()]));
  const successors = new Map<string, Successor>();
  for (const profile of new Set(reruns.flatMap(({ entry }) => profiles.get(entry.profile?.id ?? '') ?? []))) {
    const content = getContent(profile);
    const successor = profile.runtimeVersions.includes(runtimeVersion)
      ? { id: profile.id }
      : (existing.find((each) => isDeepStrictEqual(each.content, content))?.successor ??
        createSuccessor(catalog, profile, runtimeVersion, usedIds));
    existing.push({ content, successor });
    usedIds.add(successor.id);
    successors.set(profile.id, successor);
  }
  return successors;
}

/** The copy keeps the comments and the formatting of the profile's file. */
function createSuccessor(
  { root, tree }: SourceCatalog,
  profile: ProfileSummary,
  runtimeVersion: string,
  usedIds: ReadonlySet<string>,
): Successor {
  const { dir, name, ext } = posix.parse(profile.file);
  const [idStem, fileStem] = [profile.id, name].map((text) => text.replace(/\.v\d+$/, ''));
  for (let number = Number(/\.v(\d+)$/.exec(profile.id)?.[1] ?? 1) + 1; ; number++) {
    const [id, file] = [`${idStem}.v${number}`, `${dir}/${fileStem}.v${number}${ext}`];
    if (usedIds.has(id) || existsSync(join(root, file))) continue;
    const original = parseConfig({
      file,
      format: /json/i.test(ext) ? 'json' : 'yaml',
      text: tree.readBytes(profile.file),
    });
    const renamed = setValue(original, ['metadata', 'id'], id);
    const { text = '' } = setValue(renamed, ['spec', 'agentRuntime', 'runtimeVersions'], [runtimeVersion]);
    return { id, source: [file, text] };
  }
}
