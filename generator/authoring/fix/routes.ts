import { ModelfitError } from '../../../runtime/contract/errors.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import {
  callsEndpointOrigin,
  type DiscoveredAgent,
  type DiscoveredRoute,
} from '../../../runtime/lifecycle/discovery.ts';
import { readApiKey } from '../../qualify/options.ts';

/** One route of one agent in the home. */
export interface AgentRoute {
  readonly agent: DiscoveredAgent;
  readonly route: DiscoveredRoute;
}

/**
 * Returns the routes of `agents` to check: those of the model `modelId` or else those in use. A model that is only
 * available counts as in use if its agent uses no other.
 */
export function selectRoutes(agents: readonly DiscoveredAgent[], modelId: string | undefined): AgentRoute[] {
  const all = agents.flatMap((agent) => agent.routes.map((route) => ({ agent, route })));
  if (modelId === undefined) return all.filter(({ agent, route }) => isInUse(route) || !agent.routes.some(isInUse));
  const getNames = ({ route }: AgentRoute): string[] => [`${route.modelId}`, `${route.providerKey}/${route.modelId}`];
  const selected = all.filter((each) => getNames(each).includes(modelId));
  if (selected.length > 0) return selected;
  throw new ModelfitError(
    'usage',
    `no agent's config has the model ${quote(modelId)}: ${suggestName(modelId, all.flatMap(getNames))}`,
  );
}

/**
 * Gives the key in the variable `apiKeyEnv` to the `routes` whose own key cannot be read. Throws `usage` if that would
 * send it to more than one origin.
 */
export function assignApiKey(routes: readonly AgentRoute[], apiKeyEnv: string | undefined): readonly AgentRoute[] {
  const apiKey = readApiKey(apiKeyEnv);
  if (apiKeyEnv === undefined) return routes;
  const recipients = routes.filter(({ route }) => route.identity && !route.apiKey && route.credential?.kind !== 'none');
  const origins = new Set(recipients.map(({ route }) => new URL(route.identity?.inference.endpoint.url ?? '').origin));
  if (origins.size > 1) {
    throw new ModelfitError(
      'usage',
      `the key in --api-key-env must not go to ${[...origins].join(' and ')}: choose one route with --model`,
    );
  }
  const key = { apiKey, credential: { kind: 'variable', name: apiKeyEnv } } as const;
  return routes.map((each) => (recipients.includes(each) ? { ...each, route: { ...each.route, ...key } } : each));
}

/** Returns why the key of `route` cannot be read, or undefined if it has been read or none is needed. */
export function describeMissingKey({ credential, apiKey, identity }: DiscoveredRoute): string | undefined {
  if (apiKey || !credential || credential.kind === 'none') return undefined;
  if (identity && !callsEndpointOrigin(identity)) return 'its key is for its gateway, and the check calls the endpoint';
  if (credential.kind === 'variable') return `its key is in the variable ${credential.name}, which is not set`;
  if (credential.kind === 'command') return 'its key comes from a command, which modelfit does not run';
  return 'its key is stored where modelfit cannot read it';
}

function isInUse({ roles }: DiscoveredRoute): boolean {
  return roles.some((role) => role !== 'available');
}
