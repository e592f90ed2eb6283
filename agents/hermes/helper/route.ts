import type { AgentRuntimeOperationResultV1, ConfigEdit, IdentifyRequest, RouteRequest } from 'modelfit/package';
import { isSameUrl } from '../../_shared/config-values.ts';
import { HermesConfig } from './config.ts';
import { identifyRoute } from './identify.ts';
import { proposeSettingsEdits } from './model-settings.ts';
import { proposeEdits, proposeSecondaryEdits, type Route } from './route-edits.ts';
import { listRoutes } from './routes.ts';

/** Returns the routes that Hermes' files describe, or the edits that give the route of `request.identity` its roles. */
export default function handleRouteRequest(request: RouteRequest | IdentifyRequest): AgentRuntimeOperationResultV1 {
  const config = new HermesConfig(request);
  if (request.operation === 'identify') {
    return { protocol: 1, edits: [], output: { ...identifyRoute(config), routes: listRoutes(config) } };
  }

  const { inSandbox, model, api, endpoint } = request.identity.inference;
  const { providerKey, baseUrl = endpoint.url } = inSandbox;
  const route: Route = { ...request.input, providerKey, modelId: model.id, api, baseUrl };
  const isDefault = route.roles?.includes('default') ?? true;
  const proposals = [
    ...(isDefault ? [proposeEdits(config, route)] : []),
    ...(needsSecondaryEdits(config, route) ? [proposeSecondaryEdits(config, route)] : []),
  ];
  const edits = [
    ...proposals.flatMap((proposal) => proposal.edits),
    ...proposeSettingsEdits(config, route, model.capabilities),
  ];
  const refusal = proposals.find((proposal) => proposal.refusal)?.refusal ?? describeOverride(config, route, edits);
  if (refusal) return { protocol: 1, edits: [], refusal };
  const notices = isDefault && request.documents.sessions ? listSessionNotices(config, route) : [];
  return { protocol: 1, edits, notices };
}

/** Whether `route` is a fallback or has no role, and the config does not already have it as such. */
function needsSecondaryEdits(config: HermesConfig, route: Route): boolean {
  const { providerKey, modelId, api, baseUrl, apiKeyEnv, roles = ['default'] } = route;
  const isFallback = roles.includes('fallback');
  if (!isFallback && roles.includes('default')) return false;
  return !listRoutes(config).some(
    (actual) =>
      actual.providerKey === providerKey &&
      actual.modelId === modelId &&
      actual.api === api &&
      isSameUrl(actual.baseUrl, baseUrl) &&
      (!isFallback || actual.roles.includes('fallback')) &&
      (!apiKeyEnv || Object.values(actual.credential ?? {}).includes(apiKeyEnv)),
  );
}

/** Returns why `edits` would have no effect: the managed config or a variable takes precedence over them. */
function describeOverride(config: HermesConfig, route: Route, edits: readonly ConfigEdit[]): string | undefined {
  const managedPath = edits
    .map(({ path }) =>
      path.slice(0, ['custom_providers', 'fallback_providers'].includes(String(path[0])) ? 1 : undefined).map(String),
    )
    .find((path) => config.isManaged(path));
  if (managedPath)
    return `the administrator's managed config sets ${managedPath.join('.')}, which config.yaml cannot override`;
  const variable = ['HERMES_INFERENCE_MODEL', 'HERMES_MODEL'].find(
    (name) => (config.getVariable(name) ?? route.modelId) !== route.modelId,
  );
  if (!variable || !edits.some(({ path }) => path[0] === 'model')) return undefined;
  return `${variable} selects another model than ${route.modelId} for Hermes' TUI and unattended runs. Remove it from .env and the environment`;
}

function listSessionNotices(config: HermesConfig, { providerKey, modelId, applied }: Route): string[] {
  const previous = applied ?? identifyRoute(config);
  if (previous.providerKey === providerKey && previous.modelId === modelId) return [];
  return [
    "Hermes' gateway conversations in which /model was used keep that model. Send /new in each to use the new one",
  ];
}
