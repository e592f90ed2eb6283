// Turns the fixed results of the matrix into profiles, receipts and supported entries.
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { ContractReference } from '../../../runtime/contract/contracts.ts';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { MatrixCell, ServingIdentity } from '../../../runtime/contract/generated/types.ts';
import { formatServingIdentity } from '../../../runtime/contract/identity.ts';
import type { InputFragment } from '../../../runtime/contract/remedies.ts';
import { SourceCatalog } from '../../catalog/source-catalog.ts';
import type { TemporaryCatalog } from '../../catalog/temporary-catalog.ts';
import type { CatalogPackage } from '../../compile/catalog-package.ts';
import { readRecordDocument } from '../../compile/records.ts';
import { describeInput } from '../../diagnose/remedies.ts';
import { loadRemedyTable } from '../../diagnose/route-target.ts';
import { runJob } from '../../qualify/qualify.ts';
import { createSessionQueue } from '../../qualify/schedule.ts';
import { createStandardCriteria } from '../../qualify/subjects.ts';
import { createIdentityTarget } from '../../qualify/targets.ts';
import { computeRecordDigest, toCanonicalJson } from '../../util/json.ts';
import { addSources } from '../add-sources.ts';
import { listFailureReasons, supportFixProfile } from '../fix/fix-profile.ts';
import { renderProfileFiles } from '../profile-files.ts';
import { getPackage } from '../scaffold-profile.ts';
import { createRoute, type MatrixContext, type Pairing } from './pairings.ts';

/** A pairing that needs a profile. */
export interface FixedPairing extends Pairing {
  readonly server: ServingIdentity;
  readonly fixedResults: readonly MatrixCell[];
  /** Fixes all of `fixedResults`. */
  readonly input: InputFragment;
}

/** Returns the profile of the supported entry that covers `pairing`, in the package `catalogPackage`, if there is one. */
export function findSupportedProfileId({ support }: CatalogPackage, pairing: FixedPairing): string | undefined {
  return support
    .values()
    .filter(({ productStatus, eligibility }) => productStatus === 'supported' && eligibility === 'active')
    .find(({ contexts }) =>
      contexts.some(
        ({ identity: { agentRuntime, inference } }) =>
          agentRuntime.runtimeVersion === pairing.runtimeVersion && isDeepStrictEqual(inference.server, pairing.server),
      ),
    )?.profile?.id;
}

/**
 * Writes one profile for each distinct input of `pairings`, which are of one package. A pairing that an existing profile
 * selects with that input gets none: a profile is immutable, so a later run cannot add to its servers.
 */
export async function writeProfiles(
  temporaryCatalog: TemporaryCatalog,
  pairings: readonly FixedPairing[],
): Promise<void> {
  const unselected = pairings.filter((pairing) => !findProfileId(temporaryCatalog, pairing));
  const groups = Map.groupBy(unselected, ({ input }) => toCanonicalJson(input));
  const files = await Array.fromAsync(groups.values(), (group) => renderProfile(temporaryCatalog, group));
  if (files.length > 0)
    await addSources(await SourceCatalog.open({ root: temporaryCatalog.root }), new Map(files.flat()));
}

/** Qualifies the profile of `pairing` with scripted replies, then admits and promotes it. Returns the profile's id. */
export async function addSupportEntry(context: MatrixContext, pairing: FixedPairing): Promise<string> {
  const { temporaryCatalog, serverPool, progress } = context;
  const { root } = temporaryCatalog;
  const profileId = findProfileId(temporaryCatalog, pairing) as string;
  // The last variant sends the most fields.
  const { variant } = pairing.fixedResults.at(-1) as MatrixCell;
  const { identity, modelSettings } = await createRoute(temporaryCatalog, pairing, variant, pairing.server);
  const target = {
    ...createIdentityTarget(temporaryCatalog, identity, profileId),
    modelSettings,
    scriptedReplies: true,
  };
  const options = { root, ids: [profileId], progress };
  const enqueue = createSessionQueue(pLimit(1));
  const { ok, receipt } = await runJob({ temporaryCatalog, serverPool, options, enqueue }, { target });
  if (!ok || !receipt) {
    const reasons = listFailureReasons(receipt).join('; ') || 'the server did not reject the baseline';
    throw new ModelfitError('not-admissible', `${profileId} did not pass qualification: ${reasons}`);
  }
  await supportFixProfile(root, receipt, []);
  return profileId;
}

function findProfileId({ packages, tree }: TemporaryCatalog, pairing: FixedPairing): string | undefined {
  return getPackage(packages, pairing.catalogPackage.id)
    .profiles.values()
    .find(
      (profile) =>
        profile.selection.servers?.includes(formatServingIdentity(pairing.server)) &&
        profile.runtimeVersions.includes(pairing.runtimeVersion) &&
        toCanonicalJson(readRecordDocument(tree, profile).spec.application.input) === toCanonicalJson(pairing.input),
    )?.id;
}

async function renderProfile(
  temporaryCatalog: TemporaryCatalog,
  pairings: readonly FixedPairing[],
): Promise<[string, string][]> {
  const [{ catalogPackage, runtimeVersion, input }] = pairings as [FixedPairing];
  const { contract } = (await loadRemedyTable(temporaryCatalog, catalogPackage)) as { contract: ContractReference };
  const listDistinct = (select: (pairing: FixedPairing) => string | string[]): string[] => [
    ...new Set(pairings.flatMap(select)),
  ];
  const serverNames = listDistinct(({ definition }) => definition.metadata.displayName).join(' and ');
  const content = {
    runtimeVersions: [runtimeVersion],
    selection: {
      servers: listDistinct(({ server }) => formatServingIdentity(server)),
      inferenceApis: listDistinct(({ definition }) => definition.spec.api),
    },
    application: { contractId: contract.id, contractVersion: contract.version, input },
    observedInvalidState: listDistinct(({ fixedResults }) =>
      fixedResults.flatMap(({ failures }) => failures.map(({ reason }) => reason)),
    ).join('; '),
    removalCondition: 'the agent passes the same scenarios on these servers without the profile',
    criteria: { scenarios: createStandardCriteria(catalogPackage.id).spec.scenarios },
  };
  const serverIds = listDistinct(({ server }) => server.id).join('-');
  const displayName = `${describeInput(input).join(', ')} on ${serverNames}`;
  return renderProfileFiles(catalogPackage, {
    ...content,
    name: `${serverIds}.${computeRecordDigest(content).slice(-6)}`,
    metadata: { displayName, publisher: 'modelfit', license: 'Apache-2.0' },
  });
}
