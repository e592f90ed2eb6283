import type { DeploymentPlan, RoutePlan } from '../contract/generated/types.ts';
import { findNearMisses } from '../resolver/near-miss.ts';
import type { AgentConfig } from './agent-config.ts';
import { observeInstallation } from './convergence.ts';
import { type DeploymentOptions, describeRoles, getUsage } from './deployment.ts';
import { hasSameEndpoint, readFacts } from './discovery.ts';
import { describeDrift } from './observation.ts';
import { getCalledUrl, getRouteName } from './plan.ts';
import type { ProjectionSource } from './projection.ts';
import type { Sandbox } from './sandbox.ts';

/** Returns the findings that do not fail `apply`. `prior` is the state before `deployment` was written. */
export async function listApplyNotices(
  sandbox: Sandbox,
  prior: ProjectionSource,
  deployment: DeploymentPlan,
  { identity }: DeploymentOptions,
): Promise<string[]> {
  // An image build may install the agent afterwards.
  const mismatch = describeDrift(observeInstallation(sandbox, deployment));
  const unqualified = deployment.routes.filter(({ plan }) => !plan.optimization && plan.skippedProfiles.length === 0);
  return [
    ...(identity ? describeRemovedRoles(prior.applied) : []),
    ...(await describeMovedRoutes(prior.config, deployment)),
    ...unqualified.flatMap(({ plan }) => findNearMisses(sandbox.catalog, plan.identity)),
    ...(mismatch ? [`the installed agent does not match the plan: ${mismatch}`] : []),
  ];
}

/** An identity replaces the document of `prior`, and so removes the roles besides `default` that it wrote. */
function describeRemovedRoles(prior: DeploymentPlan | null): string[] {
  return (prior?.routes ?? []).flatMap(({ writtenRoles = [], plan }) => {
    const removedRoles = writtenRoles.filter((role) => role !== 'default');
    if (removedRoles.length === 0) return [];
    return (
      `--identity removes route ${getRouteName(plan.identity)} (${describeRoles(removedRoles)}), which a Deployment wrote. ` +
      'To keep it, use --deployment'
    );
  });
}

/** Describes each route in use whose endpoint changes only because it shares its provider with a written route. */
async function describeMovedRoutes(priorConfig: AgentConfig, { routes }: DeploymentPlan): Promise<string[]> {
  const getProviderKey = ({ plan }: RoutePlan): string => plan.identity.inference.inSandbox.providerKey;
  const writtenProviders = new Set(routes.filter(({ writtenRoles }) => writtenRoles).map(getProviderKey));
  const candidates = routes.filter(
    (route) => !route.writtenRoles && getUsage(route) !== 'available' && writtenProviders.has(getProviderKey(route)),
  );
  if (candidates.length === 0) return [];
  const { routes: priorRoutes } = await readFacts(priorConfig);
  const priorByName = new Map(priorRoutes.map((route) => [`${route.providerKey}/${route.modelId}`, route]));
  return candidates.flatMap(({ roles, plan: { identity } }) => {
    const name = getRouteName(identity);
    const prior = priorByName.get(name);
    if (!prior?.baseUrl || hasSameEndpoint(prior, identity)) return [];
    return (
      `route ${name} (${describeRoles(roles)}) shares a written route's provider, so it moves to ${getCalledUrl(identity)} too. ` +
      'To keep its endpoint, give the written route another inSandbox.providerKey'
    );
  });
}
