import type { IncomingHttpHeaders } from 'node:http';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { isMapping } from '../../../runtime/util/data.ts';
import { CHAT_COMPLETIONS } from './chat-completions.ts';
import { MESSAGES } from './messages.ts';
import { RESPONSES } from './responses.ts';
import type { Transcript } from './transcript.ts';
import type { WireProtocol } from './wire-protocol.ts';
import { parseJson, readString } from './wire-values.ts';

export const WIRE_PROTOCOLS: readonly WireProtocol[] = [CHAT_COMPLETIONS, RESPONSES, MESSAGES];

/** The headers in which clients send a key. An agent may use another one than the API's official client. */
export const KEY_HEADERS: readonly string[] = ['authorization', 'x-api-key', 'api-key'];

/** A request in its wire form and in its neutral form. */
export interface ParsedRequest {
  readonly request: RequestBody;
  readonly transcript: Transcript;
}

/** Returns the protocol whose identity value is `api`. Throws `not-qualifiable` if there is none. */
/** Returns the protocol whose name in an identity is `api`, or undefined. */
export function findProtocol(api: string): WireProtocol | undefined {
  return WIRE_PROTOCOLS.find((each) => each.api === api);
}

/** As `findProtocol`, but throws `not-qualifiable` for an unknown `api`. */
export function getProtocol(api: string): WireProtocol {
  const protocol = findProtocol(api);
  if (protocol) return protocol;
  const expected = WIRE_PROTOCOLS.map((each) => each.api).join(', ');
  throw new ModelfitError('not-qualifiable', `inference.api must be one of ${expected} to qualify, got ${api}`);
}

/** Returns the protocol whose inference operation the HTTP request calls, under any base URL, or undefined. */
export function matchProtocol({ method, url = '' }: { method?: string; url?: string }): WireProtocol | undefined {
  const [pathname = ''] = url.split('?', 1);
  return method === 'POST' ? WIRE_PROTOCOLS.find(({ path }) => pathname.endsWith(path)) : undefined;
}

/** Returns the URL of the operation under `baseUrl`, whose query is kept. A `/v1` that both state appears once. */
export function getOperationUrl({ path }: WireProtocol, baseUrl: string): URL {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(path.startsWith('/v1/') ? /(\/v1)?\/*$/ : /\/*$/, path);
  return url;
}

/** Returns the keys in the `KEY_HEADERS` of `headers`, without the `Bearer` scheme. */
export function listSentKeys(headers: IncomingHttpHeaders): string[] {
  return KEY_HEADERS.flatMap((name) => readString(headers[name]).replace(/^Bearer /i, '') || []);
}

/** Parses `body`. Returns undefined unless it is a request of `protocol`. */
export function parseRequest(protocol: WireProtocol, body: string): ParsedRequest | undefined {
  const request = parseJson(body);
  if (!isMapping(request)) return undefined;
  const transcript = protocol.readTranscript(request);
  return transcript && { request, transcript };
}

/** Returns the lowest output limit that `request` states, in tokens, or undefined. */
export function getOutputLimit({ outputLimitFields }: WireProtocol, request: RequestBody): number | undefined {
  const limits = outputLimitFields.map((field) => request[field]).filter((limit) => typeof limit === 'number');
  return limits.length > 0 ? Math.min(...limits) : undefined;
}
