import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  createEndpointError,
  describeFailure,
  type EndpointFailure,
  givesVerdict,
  isOutputFailure,
} from './failures/failure.ts';
import { redactKey } from './failures/redact.ts';
import { type ForwardProxy, startForwardProxy } from './forward-proxy.ts';
import { sendError } from './loopback.ts';
import { CHAT_COMPLETIONS } from './protocols/chat-completions.ts';
import { KEY_HEADERS, listSentKeys, matchProtocol, type ParsedRequest, parseRequest } from './protocols/registry.ts';
import { ConversationStore, findPromptIndex, type ModelReply, type Transcript } from './protocols/transcript.ts';
import type { WireProtocol } from './protocols/wire-protocol.ts';
import { getUpstreamPath, isDiscoveryRequest, isUnderRoute } from './route-paths.ts';
import { getNextReply, type ScriptedConversation, sendReply } from './scripted-model.ts';
import { type RequestEnvelope, sendDiscoveryRequest, sendRequest, type Upstream } from './upstream.ts';

const CONNECTION_HEADER_PATTERN =
  /^(host|connection|content-length|transfer-encoding|accept-encoding|expect|proxy-.*)$/;
/** An agent probes for each kind of server that it knows, in several of its components. */
const MAX_DISCOVERY_REQUESTS_PER_TURN = 100;

/**
 * The cause of a failed turn. `reason` goes into the receipt, so it quotes no message of the server or the agent.
 * `unavailable` means that neither the agent nor the profile caused it.
 */
export interface TurnFailure {
  readonly status: 'failed' | 'unavailable';
  readonly reason: string;
  /** Set if a request to the endpoint failed. */
  readonly cause?: EndpointFailure;
}

/** One request of the agent, and its outcome. */
export interface Exchange extends ParsedRequest {
  readonly envelope: RequestEnvelope;
  /** The text of the reply that the agent received, if it received a complete one. */
  reply?: string;
  /** Also set for a faulty response that the agent may tolerate, which does not fail the turn by itself. */
  failure?: EndpointFailure;
  /** The tokens that the endpoint reported. */
  usage?: ModelReply['usage'];
}

/** The traffic and the failure of one turn. It is never written to disk. */
export class Recording {
  readonly exchanges: Exchange[] = [];
  /** Terminates the agent and the pending upstream requests. */
  readonly abortController: AbortController = new AbortController();
  /** When set, the proxy answers HTTP 503 to the first request that contains this text and offers tools. */
  readonly failureMarker?: string;
  /** The exchange that received that HTTP 503. */
  injectedFailure?: Exchange;
  retryCount: number = 0;
  discoveryCount: number = 0;
  /** A description of each request or connection that the proxy did not serve. */
  readonly refusals: Set<string> = new Set();
  failure?: TurnFailure;
  /** An error that ends the whole qualification without a receipt. */
  fatalError?: Error;

  constructor(failureMarker?: string) {
    this.failureMarker = failureMarker;
  }

  /** Sets `failure` unless it is set: later failures are usually consequences of the first. */
  recordFailure(status: TurnFailure['status'], reason: string, cause?: EndpointFailure): void {
    this.failure ??= { status, reason, cause };
  }

  /** Records a failure from which the agent cannot recover, and terminates the turn. */
  abortTurn(status: TurnFailure['status'], reason: string): void {
    this.recordFailure(status, reason);
    this.abortController.abort();
  }
}

interface ProxyOptions {
  readonly upstream: Upstream;
  /** The base URL in the agent's config. Default: that of `upstream`. */
  readonly routeUrl?: string;
  /** Requests for other models are rejected, so that the user's key pays for no other model. */
  readonly modelIds: readonly string[];
  readonly requestsPerTurn: number;
  /** When set, the endpoint's replies are discarded, and the agent is answered from this array, read on each request. */
  readonly scriptedConversations?: readonly ScriptedConversation[];
  readonly progress: (text: string) => void;
}

export interface RecordingProxy extends ForwardProxy {
  /** The key that the agent receives. Only this proxy accepts it. */
  readonly canary: string;
  /** Records into `recording` while `runTurn` runs, and returns its result. No request is forwarded at other times. */
  record<Result>(recording: Recording, runTurn: () => Promise<Result>): Promise<Result>;
}

/** Starts a loopback proxy that records the agent's requests and forwards them to `options.upstream` with its key. */
export async function startProxy(options: ProxyOptions): Promise<RecordingProxy> {
  const { upstream, routeUrl = upstream.url } = options;
  const canary = `canary-${randomBytes(16).toString('hex')}`;
  const pendingRequests: Promise<void>[] = [];
  const store = new ConversationStore();
  let activeRecording: Recording | undefined;

  async function handleRequest(
    url: URL,
    message: IncomingMessage,
    body: string,
    response: ServerResponse,
  ): Promise<void> {
    const recording = activeRecording;
    if (!recording) return sendError(response, 404, 'requests are served only during a turn');
    const path = getUpstreamPath(url, { routeUrl, upstreamUrl: upstream.url });
    const envelope = { ...getEnvelope(message, canary), path };
    if (isDiscoveryRequest(message.method, url)) {
      return forwardDiscoveryRequest(
        upstream,
        recording,
        { ...envelope, ...(message.method === 'POST' && { body }) },
        response,
      );
    }
    const protocol = isUnderRoute(url, routeUrl) ? matchProtocol(message) : undefined;
    const parsed = protocol && parseRequest(protocol, body);
    if (!parsed) {
      recording.refusals.add(`${message.method} ${url.pathname}`);
      return sendError(response, 404, 'only inference and discovery requests are served');
    }
    if (!listSentKeys(message.headers).includes(canary)) {
      recording.abortTurn('failed', 'the agent did not send the key that its route names');
      return sendError(response, 401, 'wrong key');
    }
    const { request } = parsed;
    const transcript = store.expand(parsed.transcript);
    const exchange: Exchange = { request, transcript, envelope };
    recording.exchanges.push(exchange);
    const rejectionReason = getRejectionReason(transcript, recording, options);
    if (rejectionReason) {
      recording.abortTurn('failed', rejectionReason);
      return sendError(response, 400, rejectionReason);
    }
    if (shouldInjectFailure(transcript, recording)) {
      recording.injectedFailure = exchange;
      return sendError(response.setHeader('retry-after', '1'), 503, 'Service unavailable, please retry');
    }
    const reply = await forwardRequest(options, recording, protocol, exchange, response);
    if (reply) store.add(transcript, reply);
    exchange.reply = reply?.text;
  }

  const server = await startForwardProxy(routeUrl, {
    onRequest(...args) {
      const pendingRequest = handleRequest(...args);
      pendingRequests.push(pendingRequest);
      return pendingRequest;
    },
    onRefusal: (description) => activeRecording?.refusals.add(description),
  });
  return {
    ...server,
    canary,
    async record<Result>(recording: Recording, runTurn: () => Promise<Result>): Promise<Result> {
      activeRecording = recording;
      try {
        return await runTurn();
      } finally {
        activeRecording = undefined;
        recording.abortController.abort();
        await Promise.allSettled(pendingRequests.splice(0));
      }
    },
  };
}

function getRejectionReason(
  { model }: Transcript,
  { exchanges }: Recording,
  options: ProxyOptions,
): string | undefined {
  if (!options.modelIds.includes(model)) return "the agent asked for another model than the identity's";
  if (exchanges.length <= options.requestsPerTurn) return undefined;
  return `the agent was still sending requests after ${options.requestsPerTurn} in one turn`;
}

function shouldInjectFailure(transcript: Transcript, { failureMarker, injectedFailure }: Recording): boolean {
  if (!failureMarker || injectedFailure) return false;
  return findPromptIndex(transcript, failureMarker) >= 0 && transcript.offeredTools.length > 0;
}

/** Returns the headers of `message` without the canary, and the headers in which the real key takes its place. */
function getEnvelope({ headers }: IncomingMessage, canary: string): RequestEnvelope {
  const entries = Object.entries(headers).filter(([name]) => !CONNECTION_HEADER_PATTERN.test(name));
  const keyEntries = entries.filter(([name, value]) => KEY_HEADERS.includes(name) && String(value).endsWith(canary));
  return {
    headers: Object.fromEntries(entries.filter(([, value]) => !value?.includes(canary))),
    keyPrefixes: Object.fromEntries(keyEntries.map(([name, value]) => [name, String(value).slice(0, -canary.length)])),
  };
}

/** Relays a read-only request. It carries the key only if the agent sent the canary, and its result is not judged. */
async function forwardDiscoveryRequest(
  upstream: Upstream,
  recording: Recording,
  request: RequestEnvelope & { readonly body?: string },
  response: ServerResponse,
): Promise<void> {
  if (++recording.discoveryCount > MAX_DISCOVERY_REQUESTS_PER_TURN) {
    return sendError(response, 429, `more than ${MAX_DISCOVERY_REQUESTS_PER_TURN} discovery requests in one turn`);
  }
  const { signal } = recording.abortController;
  // The protocol supplies only the defaults of an envelope, and this one is complete.
  const result = await sendDiscoveryRequest(upstream, CHAT_COMPLETIONS, { ...request, signal });
  if (!result) return sendError(response, 502, 'the endpoint did not answer');
  response.writeHead(result.status, { 'content-type': 'application/json' }).end(result.body);
}

/**
 * Sends the request of `exchange` to the endpoint, answers `response` and records the outcome. Returns the reply that
 * the agent received.
 */
async function forwardRequest(
  options: ProxyOptions,
  recording: Recording,
  protocol: WireProtocol,
  exchange: Exchange,
  response: ServerResponse,
): Promise<ModelReply | undefined> {
  const { upstream, scriptedConversations, progress } = options;
  // Whole lines are relayed, so that an echoed key is never split across two writes.
  const relay = (text: string, source: IncomingMessage): void => {
    const contentType = redactKey(source.headers['content-type'] ?? 'application/json', upstream.apiKey);
    if (!response.headersSent) response.writeHead(source.statusCode ?? 502, { 'content-type': contentType });
    response.write(redactKey(text, upstream.apiKey));
  };
  const result = await sendRequest(upstream, protocol, exchange.request, {
    ...exchange.envelope,
    ...(scriptedConversations ? { stopAtFirstOutput: true } : { onLines: relay }),
    signal: recording.abortController.signal,
    onRetry(failure, delaySeconds) {
      recording.retryCount++;
      progress(`${describeFailure(failure)}; trying again in ${delaySeconds} s`);
    },
  });
  const { reply, failure } = result;
  exchange.usage = reply?.usage;

  const isAccepted = !failure || (givesVerdict(failure) && (reply !== undefined || isOutputFailure(failure)));
  if (isAccepted && scriptedConversations) {
    const scriptedReply = getNextReply(protocol, scriptedConversations, exchange.transcript);
    // The endpoint's id is kept, because the agent may refer to it in its next request.
    const identifiedReply = { ...scriptedReply, id: reply?.id || scriptedReply.id };
    sendReply(response, protocol, exchange.request, identifiedReply);
    return identifiedReply;
  }
  exchange.failure = failure;
  if (failure && !isAccepted) recordEndpointFailure(recording, failure, upstream.url);
  if (result.response) relay(result.unrelayedText, result.response);
  response.end();
  return isAccepted ? reply : undefined;
}

/** The agent receives a client error, which it may handle. After any other failure it would only wait or retry. */
function recordEndpointFailure(recording: Recording, failure: EndpointFailure, url: string): void {
  // Whether an internal error is a rejection depends on other requests, so it does not end the qualification.
  if (!givesVerdict(failure) && failure.kind !== 'server-error')
    recording.fatalError ??= createEndpointError(failure, url);
  recording.recordFailure(givesVerdict(failure) ? 'failed' : 'unavailable', describeFailure(failure), failure);
  const { kind, status = 0 } = failure;
  if (kind !== 'rejected' || status < 400 || status >= 500) recording.abortController.abort();
}
