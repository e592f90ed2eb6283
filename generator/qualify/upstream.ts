import { once } from 'node:events';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { setTimeout as delay } from 'node:timers/promises';
import { isLoopback } from '../../runtime/contract/identity.ts';
import { MAX_RETRY_AFTER_SECONDS } from '../../runtime/contract/limits.ts';
import type { RequestBody } from '../../runtime/contract/remedies.ts';
import { type ClassifiedResponse, classifyResponse, type ReceivedResponse } from './failures/classify.ts';
import { type EndpointFailure, isRetryable } from './failures/failure.ts';
import { redactKey } from './failures/redact.ts';
import { readBody } from './loopback.ts';
import { getOperationUrl } from './protocols/registry.ts';
import type { WireProtocol } from './protocols/wire-protocol.ts';

const MAX_ATTEMPTS = 4;
const FIRST_BACKOFF_SECONDS = 0.5;

/** The endpoint of a route. This module is the only one that sends its key. */
export interface Upstream {
  /** The base URL of the API. */
  readonly url: string;
  readonly apiKey?: string;
  /** The idle timeout, before or during a response. */
  readonly stallSeconds: number;
}

/** How an agent addressed a request, so that it can be sent again in the same way. */
export interface RequestEnvelope {
  /** The path and query on the route's origin. Default: the API's path under the base URL. */
  readonly path?: string;
  /** The agent's headers, without its key. */
  readonly headers?: OutgoingHttpHeaders;
  /** The headers that carry the key, each with the text before the key. Default: those of the API's official client. */
  readonly keyPrefixes?: Readonly<Record<string, string>>;
}

interface SendOptions extends RequestEnvelope {
  /** Stops reading at the first output, which shows that the request was accepted. */
  readonly stopAtFirstOutput?: boolean;
  readonly signal?: AbortSignal;
  onRetry?(failure: EndpointFailure, delaySeconds: number): void;
  /** Receives the body in whole lines, from the first output on. After that the request is not retried. */
  onLines?(text: string, response: IncomingMessage): void;
}

interface DiscoveryOptions extends RequestEnvelope, Pick<SendOptions, 'signal'> {
  /** With a body the method is POST, otherwise GET. */
  readonly body?: string;
}

export interface UpstreamResult extends ClassifiedResponse {
  readonly attemptCount: number;
  /** The response of the last attempt, and the part of its body that `onLines` has not received. */
  readonly response?: IncomingMessage;
  readonly unrelayedText: string;
}

type Attempt = Omit<UpstreamResult, 'attemptCount'> & { readonly hasRelayed?: boolean };

/** Sends `request` to `upstream` and classifies the response. It retries a transient failure, and follows no redirect. */
export async function sendRequest(
  upstream: Upstream,
  protocol: WireProtocol,
  request: RequestBody,
  options: SendOptions = {},
): Promise<UpstreamResult> {
  for (let attemptCount = 1; ; attemptCount++) {
    const { hasRelayed, ...attempt } = await sendOnce(upstream, protocol, request, options);
    const { failure, response } = attempt;
    const delaySeconds = parseRetryAfter(response) ?? FIRST_BACKOFF_SECONDS * 2 ** (attemptCount - 1);
    if (!failure || !isRetryable(failure) || hasRelayed || attemptCount === MAX_ATTEMPTS)
      return { ...attempt, attemptCount };
    if (delaySeconds > MAX_RETRY_AFTER_SECONDS) {
      const message = `${failure.message} (try again in ${Math.ceil(delaySeconds)} s)`.trim();
      return { ...attempt, attemptCount, failure: { ...failure, message } };
    }
    options.onRetry?.(failure, delaySeconds);
    await delay(delaySeconds * 1000, undefined, { signal: options.signal });
  }
}

/** Sends a read-only request, by default for the model list. Returns undefined if no complete response arrives. */
export async function sendDiscoveryRequest(
  upstream: Upstream,
  protocol: WireProtocol,
  { body, ...envelope }: DiscoveryOptions = {},
): Promise<{ readonly status: number; readonly body: string } | undefined> {
  const defaultUrl = getOperationUrl(
    { ...protocol, path: protocol.path.replace(/(\/chat)?\/\w+$/, '/models') },
    upstream.url,
  );
  const request = openRequest(body === undefined ? 'GET' : 'POST', defaultUrl, upstream, protocol, envelope);
  request.on('timeout', () => request.destroy());
  try {
    const [response] = (await once(request.end(body), 'response')) as [IncomingMessage];
    return { status: response.statusCode ?? 0, body: redactKey(await readBody(response), upstream.apiKey) };
  } catch {
    return undefined;
  }
}

async function sendOnce(
  upstream: Upstream,
  protocol: WireProtocol,
  request: RequestBody,
  options: SendOptions,
): Promise<Attempt> {
  const outgoing = openRequest('POST', getOperationUrl(protocol, upstream.url), upstream, protocol, options);
  let response: IncomingMessage | undefined;
  let ending: ReceivedResponse['ending'];
  let body = '';
  let relayedLength = 0;
  const classify = (text: string, end: ReceivedResponse['ending']): ClassifiedResponse =>
    classifyResponse({
      protocol,
      request,
      apiKey: upstream.apiKey,
      status: response?.statusCode,
      body: redactKey(text, upstream.apiKey),
      ending: end,
    });
  const stop = (reason: ReceivedResponse['ending']): void => {
    ending ??= reason;
    outgoing.destroy();
  };

  function handleText(text: string): void {
    body += text;
    if (!request.stream || !text.includes('\n')) return;
    const lines = body.slice(relayedLength, body.lastIndexOf('\n') + 1);
    // Until the first output, the stream may still turn out to be an error.
    if (relayedLength === 0 && !hasOutput(classify(lines, 'stopped'))) return;
    if (options.stopAtFirstOutput) {
      body = lines;
      stop('stopped');
    } else if (options.onLines) {
      options.onLines(lines, response as IncomingMessage);
      relayedLength += lines.length;
    }
  }

  outgoing.on('timeout', () => {
    // A stall gives a verdict, so it requires that the endpoint was reached.
    if (outgoing.socket && !outgoing.socket.connecting) stop('stalled');
    else outgoing.destroy(Object.assign(new Error('the connection timed out'), { code: 'ETIMEDOUT' }));
  });
  try {
    [response] = (await once(outgoing.end(JSON.stringify(request)), 'response')) as [IncomingMessage];
    const needsChunks = options.stopAtFirstOutput || options.onLines;
    body = await readBody(
      response,
      needsChunks
        ? handleText
        : (text) => {
            body += text;
          },
    );
  } catch (error) {
    options.signal?.throwIfAborted();
    const { code = 'unknown error' } = error as NodeJS.ErrnoException;
    if (!ending && !response && code !== 'ECONNRESET' && code !== 'EPIPE') {
      return { failure: { kind: 'unreachable', fields: [], message: code }, unrelayedText: '' };
    }
    ending ??= 'disconnected';
  }
  return {
    ...classify(body, ending),
    response,
    unrelayedText: body.slice(relayedLength),
    hasRelayed: relayedLength > 0,
  };
}

/** Opens a request on the origin of `defaultUrl`, whatever `envelope.path` is, so that the key reaches no other. */
function openRequest(
  method: 'GET' | 'POST',
  defaultUrl: URL,
  { apiKey, stallSeconds }: Upstream,
  protocol: WireProtocol,
  { path, headers, keyPrefixes, signal }: RequestEnvelope & Pick<SendOptions, 'signal'>,
): http.ClientRequest {
  const client = defaultUrl.protocol === 'https:' ? https : http;
  const keyHeaders = keyPrefixes && Object.entries(keyPrefixes).map(([name, prefix]) => [name, `${prefix}${apiKey}`]);
  const authentication = apiKey && (keyHeaders ? Object.fromEntries(keyHeaders) : protocol.createAuthHeaders(apiKey));
  const request = client.request(defaultUrl, {
    method,
    ...(path && { path }),
    headers: { ...(method === 'POST' && { 'content-type': 'application/json' }), ...headers, ...authentication },
    timeout: stallSeconds * 1000,
    signal,
    // A new agent for each request: a pooled connection that the server has closed would look like an endpoint failure.
    agent: new client.Agent(isLoopback(defaultUrl.href) ? {} : { proxyEnv: process.env }),
  });
  // An error after the response has started is also raised on the response, where it is handled.
  return request.on('error', () => {});
}

function hasOutput({ reply, failure }: ClassifiedResponse): boolean {
  return !failure && !!reply && (reply.text !== '' || reply.reasoning !== '' || reply.calls.length > 0);
}

/** Returns the delay in seconds that the `Retry-After` header states as a number or a date, or undefined. */
function parseRetryAfter(response: IncomingMessage | undefined): number | undefined {
  const value = response?.headers['retry-after'] ?? '';
  const seconds = /^\d+(\.\d+)?$/.test(value) ? Number(value) : Math.ceil((Date.parse(value) - Date.now()) / 1000);
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}
