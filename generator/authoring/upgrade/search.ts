import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { InferenceIdentityV1 } from '../../../runtime/contract/generated/types.ts';
import { setServingIdentity } from '../../../runtime/contract/identity.ts';
import { getCalledUrl } from '../../../runtime/lifecycle/plan.ts';
import type { TemporaryCatalog } from '../../catalog/temporary-catalog.ts';
import { diagnoseRoute, getInput } from '../../diagnose/diagnose.ts';
import { describeInput } from '../../diagnose/remedies.ts';
import { type InstalledRoute, openRouteTarget, type RouteTargetOptions } from '../../diagnose/route-target.ts';
import { getReplayCriteria, isReplayIdentity } from '../../qualify/identities.ts';
import type { Job } from '../../qualify/jobs.ts';
import { startReplay } from '../../qualify/replay/server.ts';
import { connectToDefinedServer, isDefinedServerIdentity } from '../../qualify/servers/contexts.ts';
import { ServerPool } from '../../qualify/servers/server-pool.ts';

export interface SearchOptions extends RouteTargetOptions {
  /** The installed agent. Default: the cached one. */
  readonly agentBin?: string;
}

/** What the search found for a context that fails on the new version. */
export interface Proposal {
  /** The settings with which the agent works there, in place of the profile's input. Absent if none were found. */
  readonly settings?: readonly string[];
  readonly contractId?: string;
  readonly input?: Readonly<Record<string, unknown>>;
  /** Why there are no settings. */
  readonly reason?: string;
}

/** Runs the search of `fix` on the endpoint of `identity`, which is one of the contexts of `job`. Writes nothing. */
export async function searchForProposal(
  temporaryCatalog: TemporaryCatalog,
  job: Job,
  identity: InferenceIdentityV1,
  options: SearchOptions,
): Promise<Proposal> {
  await using resources = new AsyncDisposableStack();
  try {
    const route = await connectToEndpoint(temporaryCatalog, job, identity, resources);
    const target = await openRouteTarget(temporaryCatalog, { ...route, executable: options.agentBin }, options);
    const replies = isReplayIdentity(identity) || job.target.scriptedReplies ? 'script' : 'model';
    const { fixed, unfixed } = await diagnoseRoute(target, replies);
    if (unfixed) return { reason: `no setting fixes this: ${unfixed.reason}` };
    if (fixed.length === 0) return { reason: 'a tool call and a second turn pass without any setting' };
    const input = getInput(fixed);
    return { settings: describeInput(input), contractId: target.table?.contract.id, input };
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    return { reason: error.message };
  }
}

/** Starts the replay endpoint or the defined server of `identity`, if it has one, and adds it to `resources`. */
async function connectToEndpoint(
  { root, catalog }: TemporaryCatalog,
  { target, apiKey }: Job,
  identity: InferenceIdentityV1,
  resources: AsyncDisposableStack,
): Promise<InstalledRoute> {
  const { modelSettings } = target;
  if (isDefinedServerIdentity(identity)) {
    const connection = await connectToDefinedServer(resources.use(new ServerPool(root, () => {})), catalog, identity);
    return { ...connection, identity: setServingIdentity(connection.identity, undefined), modelSettings };
  }
  if (!isReplayIdentity(identity)) return { identity, modelSettings, apiKey };

  const criteria = getReplayCriteria(target);
  const { url, close } = await startReplay(criteria.script, []);
  resources.defer(close);
  // The agent keeps the context's URL, by which it may choose request fields.
  const inSandbox = { ...identity.inference.inSandbox, baseUrl: getCalledUrl(identity) };
  const inference = { ...identity.inference, inSandbox, endpoint: { url } };
  return { identity: { ...identity, inference }, modelSettings: criteria.modelSettings };
}
