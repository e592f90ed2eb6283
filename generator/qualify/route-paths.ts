// Which paths of the route's origin the proxy forwards, and to which paths of the endpoint.

/**
 * The read-only paths at which servers describe themselves and their models. Other paths are not forwarded, because
 * the user's key may also read an account's files or keys.
 */
const DISCOVERY_PATH_PATTERN = /\/(models(\/[\w.~:@/-]+)?|model\/info|props|version|health|api\/(tags|ps))\/?$/;
/** The one read-only path that takes a POST: its body names the model to describe. */
const DISCOVERY_POST_PATH = '/api/show';

/** The base URL that the agent is configured with, and that of the endpoint. They differ for a gateway or a replay. */
export interface BaseUrls {
  readonly routeUrl: string;
  readonly upstreamUrl: string;
}

/** Whether a request with `method` for `url` only reads a description of the server or its models. */
export function isDiscoveryRequest(method: string | undefined, { pathname }: URL): boolean {
  return method === 'GET'
    ? DISCOVERY_PATH_PATTERN.test(pathname)
    : method === 'POST' && pathname === DISCOVERY_POST_PATH;
}

/** Whether `url` is under `routeUrl`, apart from a final `/v1`. On some servers the path selects the model. */
export function isUnderRoute({ pathname }: URL, routeUrl: string): boolean {
  return pathname.startsWith(`${getBasePath(routeUrl).replace(/\/v1$/, '')}/`);
}

/** Returns the endpoint's path and query for the agent's request for `url`. */
export function getUpstreamPath({ pathname, search }: URL, { routeUrl, upstreamUrl }: BaseUrls): string {
  if (routeUrl === upstreamUrl) return pathname + search;
  const [routePath, upstreamPath] = [getBasePath(routeUrl), getBasePath(upstreamUrl)];
  if (!pathname.startsWith(`${routePath}/`)) return pathname + search;
  const operationPath = pathname.slice(routePath.length);
  // Either the client or the base URL may supply the `/v1`.
  const prefix = operationPath.startsWith('/v1/') ? upstreamPath.replace(/\/v1$/, '') : upstreamPath;
  return prefix + operationPath + (new URL(upstreamUrl).search || search);
}

function getBasePath(baseUrl: string): string {
  return new URL(baseUrl).pathname.replace(/\/+$/, '');
}
