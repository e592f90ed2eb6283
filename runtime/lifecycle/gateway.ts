import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../contract/errors.ts';
import type { AgentRuntimeStartupPlanV1, GatewayRoute } from '../contract/generated/types.ts';
import { quote } from '../documents/secrets.ts';
import type { Observation } from './observation.ts';
import { type OpenShellOptions, parseInferenceGet, runOpenShell } from './openshell-cli.ts';

/** The component that decides which model answers the agent: its own config, or a gateway. */
export interface RoutePort {
  /** Returns the gateway's current route: null if it has none, undefined if there is no gateway. */
  read(): Promise<GatewayRoute | null | undefined>;
  /** Returns whether `live`, a result of `read`, is the plan's route. */
  isPlanned(live: GatewayRoute | null | undefined): boolean;
  /** Makes the plan's route the live one. `route-rejected` means that nothing changed. */
  mutate(step: RouteStep): Promise<void>;
  observe(): Promise<Observation[]>;
}

interface RouteStep {
  /** The latest result of `read`. */
  readonly live: GatewayRoute | null | undefined;
  readonly isRetry: boolean;
  /** Replaces the agent's files that contain keys of the route. */
  writeRouteFiles(): void;
}

/** The agent's own config is the route, and the projection observer reads it back with every other key. */
const CONFIG_PORT: RoutePort = {
  read: async () => undefined,
  isPlanned: () => true,
  mutate: async ({ writeRouteFiles }) => writeRouteFiles(),
  observe: async () => [],
};

const LOST_CONNECTION = /transport|connection (?:reset|closed)|broken pipe|timed? ?out|deadline/i;
const MISSING_SUBCOMMAND = /unrecognized subcommand 'inference'/;

/** Returns the port for the route of `plan`. Without a plan, a gateway that other sandboxes share is left unchanged. */
export function createRoutePort(plan: AgentRuntimeStartupPlanV1 | null, options: OpenShellOptions = {}): RoutePort {
  return plan?.route.adapter === 'openshell' ? createOpenShellPort(plan, options) : CONFIG_PORT;
}

/** Describes `route` as the predicate of a sentence about the gateway. */
export function describeRoute(route: GatewayRoute | null | undefined): string {
  return route ? `serves ${route.modelId} from ${route.providerId}` : 'has no route';
}

/** Drives `openshell inference` of OpenShell 0.0.x. */
function createOpenShellPort(plan: AgentRuntimeStartupPlanV1, options: OpenShellOptions): RoutePort {
  const expected = getGatewayRoute(plan);
  const isPlanned = (live: GatewayRoute | null | undefined): boolean => isDeepStrictEqual(live, expected);

  async function read(): Promise<GatewayRoute | null> {
    const { stdout, failure } = await runOpenShell(['get'], plan.route, options);
    if (!failure) return parseInferenceGet(stdout);
    const message = MISSING_SUBCOMMAND.test(failure.message)
      ? 'this OpenShell has no `inference` command, which 0.1.0 removed; --route openshell needs OpenShell 0.0.x. ' +
        "Attach the provider to the sandbox, and apply an identity that names the provider's own URL with --route config"
      : `\`openshell inference get\` failed: ${quote(failure.message)}`;
    throw new ModelfitError('route-unknown', message);
  }

  async function mutate({ live, isRetry }: RouteStep): Promise<void> {
    if (isPlanned(live)) return;
    // `set` resets the route's timeout to the default. `update` keeps it, but needs an existing route.
    const subcommand = live ? 'update' : 'set';
    const args = ['--provider', expected.providerId, '--model', expected.modelId];
    const { failure } = await runOpenShell([subcommand, ...args], plan.route, options);
    // The exit status does not prove the outcome, so the route is read back.
    const actual = await read();
    if (isPlanned(actual)) return;
    const reason = quote(failure?.message ?? 'it reported success');
    // An interrupted call may still take effect. By the time of a retry it has, so a second refusal is final.
    if (
      failure?.hasExitCode &&
      isDeepStrictEqual(actual, live) &&
      (isRetry || !LOST_CONNECTION.test(failure.message))
    ) {
      throw new ModelfitError('route-rejected', `OpenShell kept its route: ${reason}`);
    }
    throw new ModelfitError('route-unknown', `\`openshell inference ${subcommand}\` has an unknown outcome: ${reason}`);
  }

  async function observe(): Promise<Observation[]> {
    const observed = { observer: 'gateway-route', subject: plan.route.gateway ?? 'the gateway' } as const;
    try {
      const live = await read();
      return [{ ...observed, verdict: isPlanned(live) ? 'confirmed' : 'contradicted', detail: describeRoute(live) }];
    } catch (error) {
      if (!(error instanceof ModelfitError)) throw error;
      return [{ ...observed, verdict: 'unavailable', detail: error.message }];
    }
  }

  return { read, isPlanned, mutate, observe };
}

function getGatewayRoute({ identity, route }: AgentRuntimeStartupPlanV1): GatewayRoute {
  const { gateway } = identity.inference;
  if (!gateway) {
    throw new ModelfitError('invalid-identity', 'the OpenShell route needs inference.gateway in the identity');
  }
  const optionLike = [gateway.providerId, gateway.modelId, route.gateway].find((id) => id?.startsWith('-'));
  if (optionLike) {
    throw new ModelfitError('invalid-identity', `OpenShell would read the id ${quote(optionLike)} as an option`);
  }
  return { providerId: gateway.providerId, modelId: gateway.modelId };
}
