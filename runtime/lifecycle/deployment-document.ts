import { ModelfitError } from '../contract/errors.ts';
import isDeployment from '../contract/generated/guards/deployment.js';
import type { DeploymentRoute, DeploymentV1 } from '../contract/generated/types.ts';
import { describeSchemaViolation } from '../contract/validator.ts';
import type { AgentConfig } from './agent-config.ts';
import { readFacts } from './discovery.ts';
import { getRouteName, hasSameOrigin } from './plan.ts';
import { isEqualWhenStored } from './state.ts';

/** A route to write. `writtenRoles` defaults to `roles`. */
export type RequestedRoute = DeploymentRoute & { readonly writtenRoles?: string[] };

/**
 * Validates `deployment`, and returns the routes to write into `config`. `apiKeyEnv` is the default for the routes that
 * have the provider and the origin of the default route.
 */
export function listDocumentRoutes(
  config: AgentConfig,
  deployment: DeploymentV1,
  apiKeyEnv?: string,
): Promise<RequestedRoute[]> {
  assertValidDeployment(deployment);
  const defaultIdentity = deployment.routes.find(({ roles }) => roles.includes('default'))?.identity;
  const routes = deployment.routes.map((route) => ({
    ...(defaultIdentity && hasSameOrigin(defaultIdentity, route.identity) && { apiKeyEnv }),
    ...route,
  }));
  return selectWrittenRoles(config, routes);
}

/** Throws `invalid-deployment` unless `deployment` matches its schema, and lists each route and exclusive role once. */
function assertValidDeployment(deployment: DeploymentV1): void {
  const fail = (cause: string): never => {
    throw new ModelfitError('invalid-deployment', cause);
  };
  if (!isDeployment(deployment)) fail(describeSchemaViolation('deployment', isDeployment));
  const seen = new Set<string>();
  for (const { roles, identity } of deployment.routes) {
    const name = `route ${getRouteName(identity)}`;
    if (!isEqualWhenStored(identity.agentRuntime, deployment.routes[0]?.identity.agentRuntime))
      fail(`${name} has another agentRuntime than the first route`);
    if (roles.length === 0) fail(`${name}: expected at least one role, got no role`);
    const exclusiveRoles = roles.filter((role) => role !== 'fallback' && role !== 'available');
    for (const key of [name, ...exclusiveRoles.map((role) => `the role ${role}`)]) {
      if (seen.has(key)) fail(`${key} is listed twice`);
      seen.add(key);
    }
  }
}

/**
 * Sets the `writtenRoles` of each of `routes` to those that the package can write. Throws `invalid-deployment` for any
 * other role, unless `config` already gives it to that route, as it does for the output of `identify --all`.
 */
async function selectWrittenRoles(config: AgentConfig, routes: readonly DeploymentRoute[]): Promise<RequestedRoute[]> {
  const writableKinds: readonly string[] = config.manifest.route.roles ?? ['default'];
  const isWritable = (role: string): boolean => writableKinds.includes(role.replace(/:.*/, ''));
  const configured = routes.every(({ roles }) => roles.every(isWritable)) ? [] : (await readFacts(config)).routes;
  const rolesByRoute = new Map(configured.map((route) => [`${route.providerKey}/${route.modelId}`, route.roles]));
  return routes.map((route) => {
    const name = getRouteName(route.identity);
    const missingRole = route.roles.find((role) => !isWritable(role) && !rolesByRoute.get(name)?.includes(role));
    if (!missingRole) return { ...route, writtenRoles: route.roles.filter(isWritable) };
    const expected = `roles that ${config.packageId} can write (${writableKinds.join(', ')}) or that its config has`;
    throw new ModelfitError('invalid-deployment', `route ${name}: expected ${expected}, got ${missingRole}`);
  });
}
