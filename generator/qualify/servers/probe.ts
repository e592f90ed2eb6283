import isServingIdentity from '../../../runtime/contract/generated/guards/serving-identity.js';
import type { ProbeReader, ServerDefinitionV1, ServingIdentity } from '../../../runtime/contract/generated/types.ts';
import { normalizeEndpoint } from '../../../runtime/contract/identity.ts';
import type { ProbedRoute } from '../../../runtime/lifecycle/identify.ts';
import type { VerifiedCatalog } from '../../../runtime/resolver/catalog.ts';
import { getChild } from '../../../runtime/util/data.ts';
import { computeRecordDigest } from '../../util/json.ts';
import { CHAT_COMPLETIONS } from '../protocols/chat-completions.ts';
import { parseJson } from '../protocols/wire-values.ts';
import { sendDiscoveryRequest } from '../upstream.ts';
import { listServerDefinitions } from './definitions.ts';

const PROBE_TIMEOUT_SECONDS = 10;
const DIGEST_LENGTH = 12;

/** The HTTP status of each request, or undefined for one that got no response. */
type ResponseStatuses = (number | undefined)[];

/**
 * Returns the serving identity of the server at `route.url`, if `catalog` has a definition that recognizes it. Otherwise
 * it calls `onFailure` with the cause. It sends only the read-only requests of the definitions, to that origin, and none
 * to a provider with a fixed endpoint.
 */
export async function probeRoute(
  catalog: VerifiedCatalog,
  route: ProbedRoute,
  onFailure?: (cause: string) => void,
): Promise<ServingIdentity | undefined> {
  if (Object.values(catalog.policy.fixedEndpoints).includes(normalizeEndpoint(route.url) ?? '')) {
    onFailure?.('the provider has a fixed endpoint, so no request was sent');
    return undefined;
  }
  const definitions = listServerDefinitions(catalog);
  const statuses: ResponseStatuses = [];
  const results = await Promise.all(definitions.map((definition) => probeServer(definition, route, statuses)));
  const server = results.find((result) => result !== undefined);
  if (!server) onFailure?.(describeProbeFailure(statuses, route));
  return server;
}

function describeProbeFailure(statuses: ResponseStatuses, { apiKey }: ProbedRoute): string {
  if (statuses.length > 0 && statuses.every((status) => status === undefined)) return 'the server did not respond';
  const refusal = statuses.find((status) => status === 401 || status === 403);
  if (refusal)
    return `the server answered HTTP ${refusal} ${apiKey ? "to the route's key" : 'and the route has no key'}`;
  const error = statuses.find((status) => status && status !== 200 && status !== 404 && status !== 405);
  return `no server definition of the catalog recognizes it${error ? `; one request got HTTP ${error}` : ''}`;
}

/**
 * Returns the serving identity at `route`, or undefined if the server does not answer as `definition` describes. Appends
 * the status of each response to `statuses`.
 */
export async function probeServer(
  { metadata, spec }: ServerDefinitionV1,
  route: ProbedRoute,
  statuses: ResponseStatuses = [],
): Promise<ServingIdentity | undefined> {
  const responses = new Map<string, Promise<unknown>>();
  const readValue = async (reader: ProbeReader): Promise<string | undefined> => {
    const response = responses.getOrInsertComputed(reader.path, () => requestJson(reader, route, statuses));
    return extractValue(reader, await response, route.modelId);
  };
  const version = await readValue(spec.probe.version);
  if (!version) return undefined;
  const values = await Promise.all(spec.probe.configuration.map(readValue));
  const server = { id: metadata.id, version, configuration: values.join('/') };
  return values.every(Boolean) && isServingIdentity(server) ? server : undefined;
}

async function requestJson(
  { path, modelField }: ProbeReader,
  { url, modelId, apiKey }: ProbedRoute,
  statuses: ResponseStatuses,
): Promise<unknown> {
  // A reverse proxy may serve the server under a path.
  const prefix = new URL(url).pathname.replace(/(\/v1)?\/?$/, '');
  const response = await sendDiscoveryRequest({ url, apiKey, stallSeconds: PROBE_TIMEOUT_SECONDS }, CHAT_COMPLETIONS, {
    path: prefix + path,
    body: modelField && JSON.stringify({ [modelField]: modelId }),
    signal: AbortSignal.timeout(PROBE_TIMEOUT_SECONDS * 1000),
  });
  statuses.push(response?.status);
  return response?.status === 200 ? parseJson(response.body) : undefined;
}

function extractValue(reader: ProbeReader, response: unknown, modelId: string): string | undefined {
  const { item, fields, pattern, digest } = reader;
  const items = item && getChild(response, item.list);
  const source = item
    ? Array.isArray(items) && items.find((candidate) => getChild(candidate, item.modelField) === modelId)
    : response;
  const values = fields.map((field) => normalizeValue(getChild(source, field)));
  if (!values[0]) return undefined;
  if (digest) return computeRecordDigest(values).slice(-DIGEST_LENGTH);
  const text = values.join('+');
  return pattern ? new RegExp(pattern).exec(text)?.[1] : text;
}

/** A list is a set, and copies of a text may differ in the whitespace around it. Any other value counts as absent. */
function normalizeValue(value: unknown): string {
  if (Array.isArray(value)) return [...new Set(value.map(normalizeValue))].sort().join('+');
  return typeof value === 'string' ? value.trim() : '';
}
