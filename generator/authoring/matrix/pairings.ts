// Runs one agent on one server configuration, and finds the input that it needs there.
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type {
  MatrixCell,
  MatrixFailure,
  MatrixVariant,
  ServerConfiguration,
  ServerDefinitionV1,
  ServingIdentity,
} from '../../../runtime/contract/generated/types.ts';
import type { InputFragment } from '../../../runtime/contract/remedies.ts';
import { formatTimestamp } from '../../../runtime/util/timestamp.ts';
import type { TemporaryCatalog } from '../../catalog/temporary-catalog.ts';
import type { CatalogPackage } from '../../compile/catalog-package.ts';
import { type AgentFailure, diagnoseRoute, getInput } from '../../diagnose/diagnose.ts';
import { describeInput } from '../../diagnose/remedies.ts';
import { type InstalledRoute, openRouteTarget, type RouteTarget } from '../../diagnose/route-target.ts';
import type { ProgressListener } from '../../qualify/progress.ts';
import { connectToDefinedServer, DEFINED_SERVER_PROVIDER_ID } from '../../qualify/servers/contexts.ts';
import type { ServerPool } from '../../qualify/servers/server-pool.ts';
import { loadDriver } from '../../qualify/session.ts';
import type { ResultsFile } from './results.ts';

/** The URL that a receipt records. The port differs in every run. */
const RECORDED_URL = 'http://127.0.0.1/v1';
const MAX_REQUESTS_PER_RUN = 400;
const STALL_SECONDS = 120;

/** What every step of a run needs. */
export interface MatrixContext {
  readonly temporaryCatalog: TemporaryCatalog;
  readonly serverPool: ServerPool;
  readonly progress: ProgressListener;
}

/** One agent on one server configuration. It has a result for each variant, and at most one support entry. */
export interface Pairing {
  readonly catalogPackage: CatalogPackage;
  readonly runtimeVersion: string;
  readonly definition: ServerDefinitionV1;
  readonly configuration: ServerConfiguration;
  readonly results: ResultsFile;
}

/** Returns PACKAGE on SERVER/CONFIGURATION. */
export function getPairingName({ catalogPackage, definition, configuration }: Pairing): string {
  return `${catalogPackage.id} on ${definition.metadata.id}/${configuration.id}`;
}

/** Runs the agent of `pairing` with the settings of `variant`, and searches for a fix if the server rejects it. */
export async function runVariant(
  context: MatrixContext,
  pairing: Pairing,
  variant: MatrixVariant,
): Promise<MatrixCell> {
  const { definition, configuration, runtimeVersion } = pairing;
  const { server } = await context.serverPool.start(definition, configuration);
  const { fixed, unfixed } = await withRouteTarget(context, pairing, variant, (target) =>
    diagnoseRoute(target, 'script'),
  );
  const failures = [...fixed, ...(unfixed ? [unfixed] : [])];
  // Any other failure, such as a stall, may be due to the stub weights or to the load of the machine.
  const otherFailure = failures.find(({ cause }) => cause?.kind !== 'rejected');
  if (otherFailure) throw new ModelfitError('not-qualifiable', otherFailure.reason);

  const observedAt = formatTimestamp(Date.now());
  const result = {
    configuration: configuration.id,
    variant,
    runtimeVersion,
    server,
    observedAt,
    failures: failures.map(toMatrixFailure),
  };
  if (unfixed) {
    const inputs = [getInput(fixed), ...unfixed.triedRemedies.map(({ input }) => input)];
    const triedSettings = [...new Set(inputs.flatMap((input) => describeInput(input)))];
    return { ...result, outcome: 'unfixed', triedSettings };
  }
  if (fixed.length === 0) return { ...result, outcome: 'works' };
  return { ...result, outcome: 'fixed', input: getInput(fixed) };
}

/** Throws `not-admissible` unless the agent of `pairing` works with `input` and the settings of `variant`. */
export async function assertInputWorks(
  context: MatrixContext,
  pairing: Pairing,
  variant: MatrixVariant,
  input: InputFragment,
): Promise<void> {
  const failure = await withRouteTarget(context, pairing, variant, (target) => target.runAgent(input, 'script'));
  if (!failure) return;
  const settings = describeInput(input).join(', ');
  throw new ModelfitError('not-admissible', `the variant ${variant} fails with ${settings}: ${failure.reason}`);
}

/** Returns the identity and the model settings that a receipt of `pairing` records for `variant`. */
export async function createRoute(
  temporaryCatalog: TemporaryCatalog,
  { catalogPackage, runtimeVersion, definition, configuration }: Pairing,
  variant: MatrixVariant,
  server: ServingIdentity,
): Promise<InstalledRoute> {
  const { matrix: { providerKey = 'inference', reasoningSettings } = {} } = await loadDriver(
    temporaryCatalog,
    catalogPackage.record,
  );
  const isReasoning = variant === 'reasoning';
  const inference = {
    operatorProviderId: DEFINED_SERVER_PROVIDER_ID,
    inSandbox: { providerKey },
    model: { id: configuration.model, ...(isReasoning && { capabilities: { reasoning: true } }) },
    api: definition.spec.api,
    endpoint: { url: RECORDED_URL },
    server,
  };
  return {
    identity: { agentRuntime: { packageId: catalogPackage.id, runtimeVersion }, inference },
    modelSettings: isReasoning ? reasoningSettings : undefined,
  };
}

async function withRouteTarget<Result>(
  { temporaryCatalog, serverPool, progress }: MatrixContext,
  pairing: Pairing,
  variant: MatrixVariant,
  useTarget: (target: RouteTarget) => Promise<Result>,
): Promise<Result> {
  const { server } = await serverPool.start(pairing.definition, pairing.configuration);
  const route = await createRoute(temporaryCatalog, pairing, variant, server);
  const connection = await connectToDefinedServer(serverPool, temporaryCatalog.catalog, route.identity);
  const task = `${getPairingName(pairing)}, ${variant}`;
  const options = {
    maxRequests: MAX_REQUESTS_PER_RUN,
    stallSeconds: STALL_SECONDS,
    progress: (text: string): void => progress(text, { task }),
  };
  try {
    return await useTarget(await openRouteTarget(temporaryCatalog, { ...route, ...connection }, options));
  } finally {
    progress('finished', { task, done: true });
  }
}

function toMatrixFailure({ reason, cause }: AgentFailure): MatrixFailure {
  return { reason, status: cause?.status, message: cause?.message || undefined };
}
