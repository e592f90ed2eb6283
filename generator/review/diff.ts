import {
  AGENT_PROFILES_DIRECTORY,
  CATALOG_PATH,
  getModelIndexPath,
  getPackagePath,
  getRecordPath,
} from '../../runtime/contract/bundle-paths.ts';
import { findContract } from '../../runtime/contract/contracts.ts';
import type { BundleSupportEntryV1, InferenceIdentityV1 } from '../../runtime/contract/generated/types.ts';
import { toServerContext } from '../../runtime/contract/identity.ts';
import { type CatalogChange, describeValueChanges, RISK_LEVELS } from './change.ts';
import { diffFile } from './diff-files.ts';
import { diffHelpers } from './diff-helpers.ts';
import { describeContext, listRecords } from './inventory.ts';
import { readSnapshot } from './read-snapshot.ts';
import { type CatalogSnapshot, compareSnapshots, type SnapshotComparison } from './snapshot.ts';

/**
 * Compares two catalogs, each a bundle directory or a revision of the git repository at `root`. Returns the changes,
 * highest risk first. Routes are resolved at the time `now`.
 */
export async function diffCatalogs(
  root: string,
  oldName: string,
  newName: string,
  now: Date = new Date(),
): Promise<CatalogChange[]> {
  const comparison = compareSnapshots(readSnapshot(root, oldName), readSnapshot(root, newName));
  const changes = [
    ...diffRoutes(comparison, now),
    ...(await diffHelpers(comparison)),
    ...[...comparison.changed].flatMap((path) => diffFile(comparison, path)),
  ];
  return changes.sort((a, b) => RISK_LEVELS.indexOf(a.risk) - RISK_LEVELS.indexOf(b.risk));
}

interface ResolutionSummary {
  readonly text: string;
  readonly hasProfile: boolean;
  /** The values that determine the agent's config files. */
  readonly effects: object;
}

/** Resolves, in both catalogs, each admitted context that a changed file could affect. */
function diffRoutes(comparison: SnapshotComparison, now: Date): CatalogChange[] {
  return findAffectedIdentities(comparison).flatMap((identity): CatalogChange[] => {
    const [before, after] = [
      summarizeResolution(comparison.before, identity, now),
      summarizeResolution(comparison.after, identity, now),
    ];
    const effects = describeValueChanges(before.effects, after.effects);
    if (before.text === after.text && effects.length === 0) return [];
    const losesProfile = before.hasProfile && !after.hasProfile;
    return [
      {
        risk: losesProfile ? 'risky' : 'other',
        kind: 'route',
        summary: losesProfile ? 'route loses its profile' : 'route gets another answer',
        subject: describeContext(identity),
        details: [`before: ${before.text}`, `after: ${after.text}`, ...effects],
      },
    ];
  });
}

function findAffectedIdentities({ before, after, changed }: SnapshotComparison): InferenceIdentityV1[] {
  const affectsAll = [...changed].some((path) => path === CATALOG_PATH || path.startsWith(AGENT_PROFILES_DIRECTORY));
  const identities = [before, after].flatMap((snapshot) =>
    listRecords(snapshot.files.keys(), 'support').flatMap(({ packageId, id }) => {
      const path = getRecordPath(packageId, 'support', id);
      // An unchanged entry is identical in both snapshots, so it is read from `before` only.
      if (snapshot === after && !changed.has(path)) return [];
      const isAffected = affectsAll || changed.has(path) || changed.has(getPackagePath(packageId));
      const contexts = snapshot.readJson<BundleSupportEntryV1>(path)?.document.spec.contexts ?? [];
      return contexts
        .map(({ identity }) => identity)
        .filter((identity) => {
          const { model } = (toServerContext(identity) ?? identity).inference;
          return isAffected || changed.has(getModelIndexPath(packageId, model.id));
        });
    }),
  );
  return [...new Map(identities.map((identity) => [JSON.stringify(identity), identity])).values()];
}

function summarizeResolution(
  { records, resolve: resolveIdentity }: CatalogSnapshot,
  identity: InferenceIdentityV1,
  now: Date,
): ResolutionSummary {
  const resolution = resolveIdentity?.(identity, { now });
  if (!resolution || !records) return { text: 'no catalog', hasProfile: false, effects: {} };
  if (resolution.outcome === 'refused') return { text: `refused (${resolution.code})`, hasProfile: false, effects: {} };
  const agentProfile = resolution.agentProfile?.applies ? resolution.agentProfile : undefined;
  const commonEffects = { agentProfile: agentProfile && `${agentProfile.id} ${agentProfile.digest.slice(0, 19)}` };
  if (resolution.outcome !== 'profile') return { text: resolution.outcome, hasProfile: false, effects: commonEffects };

  const { packageId, contract, safeguards } = resolution.selection;
  const record = records.findPackage(packageId);
  const declaration = findContract(record?.manifest.spec.contracts ?? [], contract);
  const plugins = Object.fromEntries(
    (declaration?.artifacts ?? []).map((name) => [name, record?.artifacts[name]?.digest.slice(0, 19)]),
  );
  const setting = records.getProfile(packageId, resolution.profileId).document.spec.application.input;
  return {
    text: `profile ${resolution.profileId}`,
    hasProfile: true,
    effects: { ...commonEffects, setting, plugin: plugins, ...(safeguards.length > 0 && { safeguards }) },
  };
}
