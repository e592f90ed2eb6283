import type {
  CatalogPolicy,
  ContextPins,
  InferenceIdentityV1,
  ProfileSelector,
  ServingIdentity,
} from './generated/types.ts';

export type SelectorField = keyof ProfileSelector;
export type SelectorValues = Record<SelectorField, string | undefined>;

/** One field of an identity, and the roles that it has in matching. */
export interface IdentityField {
  /** The field's path, as explanations print it. Paths under `inference` omit that prefix. */
  readonly name: string;
  /** Returns the field's value. `endpoint` is the identity's URL after `normalizeEndpoint`. */
  readonly getValue: (identity: InferenceIdentityV1, endpoint: string) => string | undefined;
  /** Set when the field is part of the route key. */
  readonly isInRouteKey?: true;
  /** The name under which a qualified context pins the field. */
  readonly pin?: string;
  /** The profile selector that matches the field. */
  readonly selector?: SelectorField;
}

/** Every field that matching reads. Stored route keys list their fields in this order, so the order is fixed. */
const IDENTITY_FIELDS: readonly IdentityField[] = [
  { name: 'runtimeVersion', getValue: ({ agentRuntime }) => agentRuntime.runtimeVersion, pin: 'runtimeVersion' },
  { name: 'model.id', getValue: ({ inference }) => inference.model.id, isInRouteKey: true, selector: 'modelIds' },
  {
    name: 'operatorProviderId',
    getValue: ({ inference }) => inference.operatorProviderId,
    isInRouteKey: true,
    selector: 'operatorProviderIds',
  },
  {
    name: 'gateway.providerId',
    getValue: ({ inference }) => inference.gateway?.providerId,
    isInRouteKey: true,
    selector: 'gatewayProviderIds',
  },
  {
    name: 'gateway.modelId',
    getValue: ({ inference }) => inference.gateway?.modelId,
    isInRouteKey: true,
    selector: 'gatewayModelIds',
  },
  {
    name: 'inSandbox.providerKey',
    getValue: ({ inference }) => inference.inSandbox.providerKey,
    isInRouteKey: true,
    selector: 'inSandboxProviderKeys',
  },
  {
    name: 'inSandbox.routeProfileId',
    getValue: ({ inference }) => inference.inSandbox.routeProfileId,
    isInRouteKey: true,
    selector: 'inSandboxRouteProfileIds',
  },
  { name: 'api', getValue: ({ inference }) => inference.api, isInRouteKey: true, selector: 'inferenceApis' },
  { name: 'endpoint.url', getValue: (_, endpoint) => endpoint, pin: 'endpoint', selector: 'endpointUrls' },
  {
    name: 'model.revision',
    getValue: ({ inference }) => inference.model.revision,
    pin: 'modelRevision',
    selector: 'modelRevisions',
  },
  { name: 'model.artifactDigest', getValue: ({ inference }) => inference.model.artifactDigest, pin: 'artifactDigest' },
  {
    name: 'serving.presetId',
    getValue: ({ inference }) => inference.serving?.presetId,
    isInRouteKey: true,
    selector: 'servingPresetIds',
  },
  {
    name: 'serving.catalogDigest',
    getValue: ({ inference }) => inference.serving?.catalogDigest,
    pin: 'servingCatalogDigest',
  },
  {
    name: 'serving.recipeId',
    getValue: ({ inference }) => inference.serving?.recipeId,
    pin: 'servingRecipeId',
    selector: 'servingRecipeIds',
  },
  {
    name: 'serving.modelRevision',
    getValue: ({ inference }) => inference.serving?.modelRevision,
    pin: 'servingModelRevision',
  },
  {
    name: 'serving.imageDigest',
    getValue: ({ inference }) => inference.serving?.imageDigest,
    pin: 'servingImageDigest',
  },
  {
    name: 'server',
    getValue: ({ inference: { server } }) => server && formatServingIdentity(server),
    selector: 'servers',
  },
  { name: 'platform', getValue: ({ platform }) => platform, pin: 'platform' },
];

/** The fields of a route key, in its order. The key's last part, the endpoint, follows them. */
export const ROUTE_KEY_FIELDS: readonly IdentityField[] = IDENTITY_FIELDS.filter(({ isInRouteKey }) => isInRouteKey);

/** No id may contain this character. */
export const ROUTE_KEY_SEPARATOR: string = '|';

/** The serving preset of the replay endpoint. A replay receipt admits no other preset. */
export const REPLAY_PRESET_ID: string = 'modelfit-replay';

const LOOPBACK_HOST_PATTERN = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/**
 * Returns the key that identifies the route of `identity` within its package. An absent field is an empty part.
 * `endpoint` is part of the key only where the operator chooses the URL.
 */
export function buildRouteKey(identity: InferenceIdentityV1, endpoint: string, policy: CatalogPolicy): string {
  const parts = ROUTE_KEY_FIELDS.map(({ getValue }) => getValue(identity, endpoint));
  return [...parts, hasFixedEndpoint(identity, policy) ? undefined : endpoint].join(ROUTE_KEY_SEPARATOR);
}

/** Returns `server` as a profile's `servers` selector lists it. */
export function formatServingIdentity({ id, version, configuration }: ServingIdentity): string {
  return `${id}@${version}/${configuration}`;
}

/** Returns the serving identity that `formatServingIdentity` writes as `text`. */
export function parseServingIdentity(text: string): ServingIdentity {
  const [, id = '', version = '', configuration = ''] = /^(.*?)@(.*?)\/(.*)$/.exec(text) ?? [];
  return { id, version, configuration };
}

/**
 * Returns the form under which a context with the serving identity of `identity` is indexed, or undefined if it has none.
 * The serving identity replaces the model id, and the provider and the URL are empty, so that it matches any of them.
 */
export function toServerContext({ inference, ...identity }: InferenceIdentityV1): InferenceIdentityV1 | undefined {
  const { server, api } = inference;
  const anyRoute = { operatorProviderId: '', inSandbox: { providerKey: '' }, endpoint: { url: '' } };
  return server && { ...identity, inference: { ...anyRoute, model: { id: formatServingIdentity(server) }, api } };
}

/** Returns `identity` with `server` as its serving identity, or without one if `server` is undefined. */
export function setServingIdentity(
  identity: InferenceIdentityV1,
  server: ServingIdentity | undefined,
): InferenceIdentityV1 {
  const { server: _, ...inference } = identity.inference;
  return { ...identity, inference: { ...inference, ...(server && { server }) } };
}

/** Returns the values that evidence binds within a route. A difference in any of them but `platform` is drift. */
export function getContextPins(identity: InferenceIdentityV1, endpoint: string): ContextPins {
  const pins: ContextPins = {};
  for (const { pin, getValue } of IDENTITY_FIELDS) {
    const value = pin && getValue(identity, endpoint);
    if (pin && value) pins[pin] = value;
  }
  return pins;
}

/** Returns the names of the `expected` pins that `actual` lacks or has another value for. */
export function findUnmetPins(expected: ContextPins, actual: ContextPins): string[] {
  return Object.keys(expected).filter((name) => expected[name] !== actual[name]);
}

/** Returns the value of `identity` for each selector field. */
export function getSelectorValues(identity: InferenceIdentityV1, endpoint: string): SelectorValues {
  const values: Partial<SelectorValues> = {};
  for (const { selector, getValue } of IDENTITY_FIELDS) if (selector) values[selector] = getValue(identity, endpoint);
  return values as SelectorValues;
}

/** Returns the fields of `selector` that `values` do not match. A field that the identity lacks does not match. */
export function findUnmetSelectorFields(selector: ProfileSelector, values: SelectorValues): SelectorField[] {
  return (Object.keys(selector) as SelectorField[]).filter((field) => !selector[field]?.includes(values[field] ?? ''));
}

/** Whether `policy` fixes the URL of the identity's operator provider. */
function hasFixedEndpoint({ inference }: InferenceIdentityV1, policy: CatalogPolicy): boolean {
  return Object.hasOwn(policy.fixedEndpoints, inference.operatorProviderId);
}

/** Whether the route passes through a Model Router, which picks a model per request. */
export function isRouterRoute({ inference }: InferenceIdentityV1, { routerProviders }: CatalogPolicy): boolean {
  return (
    routerProviders.includes(inference.operatorProviderId) ||
    (inference.gateway !== undefined && routerProviders.includes(inference.gateway.providerId))
  );
}

/**
 * Returns `url` in the form in which endpoints are compared, or undefined if it is not a URL: WHATWG-normalized,
 * without a trailing slash, and without the port on loopback, where it changes between runs. The schemas reject user
 * info, fragments and every query but `api-version`.
 */
export function normalizeEndpoint(url: string): string | undefined {
  const parsed = URL.parse(url);
  if (!parsed) return undefined;
  const { protocol, host, hostname, pathname, search } = parsed;
  return `${protocol}//${LOOPBACK_HOST_PATTERN.test(hostname) ? hostname : host}${pathname.replace(/(?<!\/)\/+$/, '')}${search}`;
}

/** Whether the host of `url` is a loopback address. */
export function isLoopback(url: string): boolean {
  return LOOPBACK_HOST_PATTERN.test(new URL(url).hostname);
}
