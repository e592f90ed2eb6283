import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  AcceptanceTask,
  DomainProfile,
  EndpointKind,
  InferenceIdentityV1,
  QualificationMethod,
} from '../../runtime/contract/generated/types.ts';
import { isLoopback } from '../../runtime/contract/identity.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { checkForCredentials } from '../compile/rules/credentials.ts';
import { getReplayCriteria, isReplayIdentity } from './identities.ts';
import type { Confinement } from './isolation/process-runner.ts';
import { DEFAULT_VALID_DAYS, getTrialSettings, type QualifyOptions, selectConfinement } from './options.ts';
import { getProtocol } from './protocols/registry.ts';
import type { TargetRun } from './receipts.ts';
import { getDomainProfile, runTrials, type SessionQueue, waitForAll } from './schedule.ts';
import { connectToDefinedServer, isDefinedServerIdentity } from './servers/contexts.ts';
import type { ServerPool } from './servers/server-pool.ts';
import { assertAgentVersion, loadAgent } from './session.ts';
import type { Target } from './subjects.ts';
import { assertProfileSelects } from './targets.ts';
import { choosePlanPreset } from './tasks/runner.ts';
import { assertConfigurable, type TrialSettings } from './trial-environment.ts';
import { sumUsage } from './usage.ts';
import { evaluateContext, listCauses } from './verdict.ts';

/** What one job runs with. */
export interface JobContext {
  readonly temporaryCatalog: TemporaryCatalog;
  readonly options: QualifyOptions;
  readonly apiKey?: string;
  readonly enqueue: SessionQueue;
  readonly serverPool: ServerPool;
}

/** Runs every identity of `target`, without and with its profile under the same limits, and returns the results. */
export async function runTarget(jobContext: JobContext, target: Target): Promise<TargetRun> {
  const { temporaryCatalog, options, apiKey, enqueue, serverPool } = jobContext;
  const { profile } = target;
  const startedAt = Date.now();
  const endpointKind = getEndpointKind(target);
  const replay = endpointKind === 'replay' ? getReplayCriteria(target) : undefined;
  const script = replay?.script;
  const { modelSettings } = replay ?? target;
  assertNoCredential({ modelSettings, provenance: options.provenance });
  const replies = script || target.scriptedReplies ? 'script' : 'model';
  const settings = getTrialSettings(options, replies === 'script');
  const confinement = selectConfinement(replies, options.alreadySandboxed);
  const agentOptions = { confinement, turnSeconds: settings.turnSeconds, agentBin: options.agentBin };
  const endpointOptions = script ? { script } : { apiKey };
  const { progress } = options;

  const results = await waitForAll(
    target.identities.map(async (identity) => {
      assertProfileSelects(temporaryCatalog, target, identity);
      const agent = await loadAgent(
        temporaryCatalog,
        target.record,
        identity.agentRuntime.runtimeVersion,
        agentOptions,
      );
      const connection =
        isDefinedServerIdentity(identity) &&
        (await connectToDefinedServer(serverPool, temporaryCatalog.catalog, identity));
      const trial = {
        temporaryCatalog,
        agent,
        identity,
        modelSettings,
        replies,
        settings,
        progress,
        ...endpointOptions,
        ...connection,
      } as const;
      await waitForAll([
        enqueue(() => assertConfigurable({ ...trial, profile })),
        enqueue(() => assertAgentVersion(temporaryCatalog, agent, identity)),
      ]);
      return { ...(await runTrials(enqueue, target, trial)), identity };
    }),
  );

  const sessions = results.flatMap(({ before = [], after }) => [...before, ...after].flat());
  const { tasks = [] } = target.acceptance.spec;
  const domainProfiles = tasks.map(({ domain }) => getDomainProfile(temporaryCatalog, domain));
  return {
    commit: temporaryCatalog.commit,
    endpointKind,
    replies,
    modelSettings,
    startedAt,
    validDays: options.validDays ?? DEFAULT_VALID_DAYS,
    provenance: options.provenance ?? {},
    method: describeMethod(settings, confinement, tasks, domainProfiles),
    contexts: results.map(evaluateContext),
    causes: results.flatMap(listCauses),
    usage: sumUsage(sessions.map(({ usage }) => usage)),
  };
}

/** Throws `usage` if `receiptFields` contain what looks like a credential. A receipt is committed and shipped. */
function assertNoCredential(receiptFields: object): void {
  const [diagnostic] = checkForCredentials(receiptFields);
  if (!diagnostic) return;
  const message = `the receipt would record ${diagnostic.path[0]}, but a value there looks like a credential`;
  throw new ModelfitError('usage', message);
}

/** A loopback port may be a tunnel to another host, so `local` requires a pinned model file or a defined server. */
function getEndpointKind({ identities }: Target): EndpointKind {
  for (const { inference } of identities) getProtocol(inference.api);
  if (identities.every(isReplayIdentity)) return 'replay';
  if (identities.every(isDefinedServerIdentity)) return 'local';
  const isLocal = ({ inference }: InferenceIdentityV1): boolean =>
    inference.model.artifactDigest !== undefined && isLoopback(inference.endpoint.url);
  return identities.every(isLocal) ? 'local' : 'hosted';
}

function describeMethod(
  { trials, turnSeconds, stallSeconds, requestsPerTurn, planPreset }: TrialSettings,
  confinement: Confinement,
  tasks: readonly AcceptanceTask[],
  domainProfiles: readonly DomainProfile[],
): QualificationMethod {
  const hashById = Object.fromEntries(domainProfiles.map(({ id, hash }) => [id, hash]));
  const taskPlans = tasks.map((task) => choosePlanPreset({ flag: planPreset, task: task.planPreset }));
  return {
    trials,
    turnSeconds,
    stallSeconds,
    requestsPerTurn,
    confinement: confinement.kind,
    interactiveUi: 'not-tested',
    ...(planPreset && { planPreset }),
    ...(tasks.length > 0 && { taskPlans, domainProfiles: hashById }),
  };
}
