import { findContract } from '../../../runtime/contract/contracts.ts';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { QualificationReceiptV1, ReplayScript } from '../../../runtime/contract/generated/types.ts';
import { normalizeEndpoint } from '../../../runtime/contract/identity.ts';
import type { RemedyTable } from '../../../runtime/contract/remedies.ts';
import { admitReceipt } from '../../admission/admit.ts';
import type { EntryChange } from '../../admission/entries.ts';
import { promoteEntry } from '../../admission/promote.ts';
import { retireEntry } from '../../admission/retire.ts';
import { SourceCatalog } from '../../catalog/source-catalog.ts';
import { type FixedFailure, getInput, type Replies } from '../../diagnose/diagnose.ts';
import { applyRemedies, mergeInputs } from '../../diagnose/remedies.ts';
import type { InstalledRoute } from '../../diagnose/route-target.ts';
import { describeFailure } from '../../qualify/failures/failure.ts';
import type { QualifyOptions } from '../../qualify/options.ts';
import { getProtocol } from '../../qualify/protocols/registry.ts';
import { type Qualification, qualify } from '../../qualify/qualify.ts';
import { deriveReplayScript } from '../../qualify/replay/derive.ts';
import { createStandardCriteria } from '../../qualify/subjects.ts';
import { computeRecordDigest } from '../../util/json.ts';
import { addSources } from '../add-sources.ts';
import { pinRuntimeVersion } from '../pin-version.ts';
import { renderProfileFiles } from '../profile-files.ts';
import { getPackage } from '../scaffold-profile.ts';

export type FixQualifyOptions = Pick<QualifyOptions, 'root' | 'stallSeconds' | 'alreadySandboxed' | 'progress'>;

/** A route, and the failures of it that the search has fixed. */
export interface Fix {
  readonly route: InstalledRoute;
  readonly table: RemedyTable;
  readonly fixed: readonly FixedFailure[];
}

/**
 * Writes the profile and the acceptance criteria of `fix` to the catalog at `root`, and pins the agent's version there
 * if the package does not. Returns the profile's id.
 */
export async function writeFixProfile(root: string, { route, table, fixed }: Fix): Promise<string> {
  const { agentRuntime, inference } = route.identity;
  const catalog = await pinRuntimeVersion(await SourceCatalog.open({ root }), agentRuntime);
  const catalogPackage = getPackage(catalog.packages, agentRuntime.packageId);
  const providerKey = inference.inSandbox.providerKey;
  const content = {
    runtimeVersions: [agentRuntime.runtimeVersion],
    // Only this route: a profile that applies to another one would block it until it is qualified there too.
    selection: {
      modelIds: [inference.model.id],
      operatorProviderIds: [inference.operatorProviderId],
      inSandboxProviderKeys: [providerKey],
      inferenceApis: [inference.api],
      endpointUrls: [normalizeEndpoint(inference.endpoint.url) as string],
    },
    application: { contractId: table.contract.id, contractVersion: table.contract.version, input: getInput(fixed) },
    observedInvalidState: [
      ...new Set(fixed.map(({ cause, reason }) => (cause ? describeFailure(cause) : reason))),
    ].join('; '),
    removalCondition: 'the agent passes the same scenarios on this route without the profile',
    criteria: {
      scenarios: createStandardCriteria(catalogPackage.id).spec.scenarios,
      replay: {
        providerKey,
        script: createReplayScript(inference.api, fixed),
        ...(route.modelSettings && { modelSettings: route.modelSettings }),
      },
    },
  };
  // The digest makes the id differ whenever the content does, since a profile is immutable.
  const name = `${inference.model.id.split('/').at(-1)}.${providerKey}.${computeRecordDigest(content).slice(-6)}`;
  const files = new Map(renderProfileFiles(catalogPackage, { ...content, name }));
  await addSources(catalog, files);
  const [profileFile = ''] = files.keys();
  return `${catalogPackage.id}.${profileFile.replace(/^.*\/|\.yaml$/g, '')}`;
}

/** Qualifies the profile `profileId` on `route`. If the model does not pass, it does so again with scripted replies. */
export async function qualifyFixProfile(
  options: FixQualifyOptions,
  profileId: string,
  route: InstalledRoute,
  replies: Replies,
): Promise<Qualification[]> {
  const result = await qualifyOnRoute(options, profileId, route, replies);
  if (result.ok || replies === 'script') return [result];
  return [result, await qualifyOnRoute(options, profileId, route, 'script')];
}

/** Qualifies the profile or the acceptance criteria `subjectId` on `route`, with the installed agent. */
export async function qualifyOnRoute(
  options: FixQualifyOptions,
  subjectId: string,
  { executable, ...route }: InstalledRoute,
  replies: Replies,
): Promise<Qualification> {
  const scriptedReplies = replies === 'script';
  const [result] = await qualify({ ...options, ids: [subjectId], route, agentBin: executable, scriptedReplies });
  return result as Qualification;
}

/** Admits and promotes `receipt`. Each of `replacedEntryIds` covers the same context, and is revoked in its favour. */
export async function supportFixProfile(
  root: string,
  receipt: QualificationReceiptV1,
  replacedEntryIds: readonly string[],
): Promise<EntryChange[]> {
  const { packageId, contract } = receipt.spec;
  const { record } = getPackage((await SourceCatalog.open({ root })).packages, packageId);
  // The qualification ran with every safeguard. One takes effect only on a key that the profile writes.
  const safeguards = findContract(record.manifest.spec.contracts, contract)?.safeguards?.map(({ id }) => id);
  const changes = await admitReceipt({ root, receipt: receipt.metadata.id, safeguards });
  const entryId = changes[0]?.entryId;
  if (entryId === undefined)
    throw new ModelfitError('not-admissible', `the receipt ${receipt.metadata.id} admits no context`);
  for (const entry of replacedEntryIds.filter((id) => id !== entryId)) {
    changes.push(
      await retireEntry({ root, entry, replacement: entryId, reason: 'the agent failed on this route with it' }),
    );
  }
  return [...changes, await promoteEntry({ root, entry: entryId })];
}

/** Returns the first reason of each scenario that failed with the profile. */
export function listFailureReasons(receipt: QualificationReceiptV1 | undefined): string[] {
  const scenarios = receipt?.spec.contexts.flatMap((context) => context.scenarios) ?? [];
  return scenarios.filter(({ after }) => after.failed > 0).map(({ id, after }) => `${id}: ${after.reasons?.[0]}`);
}

/** Returns a script with one rule for each remedy, which fails the recorded request without that remedy. */
function createReplayScript(api: string, fixed: readonly FixedFailure[]): ReplayScript {
  const protocol = getProtocol(api);
  const scripts = fixed.flatMap(({ request, cause: failure, remedies }) =>
    remedies.flatMap((remedy) => {
      if (!request || !failure) return [];
      const failingRequest = applyRemedies(
        request,
        remedies.filter((other) => other !== remedy),
      );
      return (
        deriveReplayScript({ protocol, failure, failingRequest, fixedRequest: applyRemedies(request, remedies) }) ?? []
      );
    }),
  );
  return mergeInputs(scripts.map((script) => ({ ...script })));
}
