import type { ReplayScript } from '../../../runtime/contract/generated/types.ts';
import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import type { Mapping } from '../../../runtime/util/data.ts';
import type { ModelReply, Transcript } from './transcript.ts';

/** One server-sent event. A string `data` is sent unchanged, and a mapping as JSON. */
export interface StreamEvent {
  readonly event?: string;
  readonly data: Mapping | string;
}

/** The parts of a request in their wire form, for replay rules. */
export interface RequestParts {
  readonly messages: readonly Mapping[];
  readonly toolCalls: readonly Mapping[];
  readonly toolSchemas: readonly unknown[];
}

/** The provider-specific additions to a scripted reply. */
export type ReplyStyle = Pick<ReplayScript, 'messageFields' | 'toolCallFields' | 'toolCallFinishReason'>;

/** One inference API. Its readers accept any JSON, since both the agent and the server may be faulty. */
export interface WireProtocol {
  /** The value of `inference.api`. */
  readonly api: string;
  /** The path that the API's official client appends to a base URL. */
  readonly path: string;
  /** The request fields that limit the output, the current spelling first. */
  readonly outputLimitFields: readonly string[];
  readonly idPrefixes: { readonly reply: string; readonly call: string };
  /** Returns the headers that carry `apiKey`. */
  createAuthHeaders(apiKey: string): Record<string, string>;
  /** Returns undefined if `request` is not a request of this API. */
  readTranscript(request: RequestBody): Transcript | undefined;
  listParts(request: RequestBody): RequestParts;
  /** Returns the smallest valid request for the model of `request`. It does not stream. */
  createMinimalRequest(request: RequestBody): RequestBody;
  /** Reads a non-streaming response. Returns undefined if it is malformed. */
  readReply(body: Mapping): ModelReply | undefined;
  /** Reads the JSON events of a stream, which may be incomplete. Returns undefined if they are malformed. */
  readStream(events: readonly Mapping[]): ModelReply | undefined;
  createReplyBody(request: RequestBody, reply: ModelReply, style: ReplyStyle): Mapping;
  createStreamEvents(request: RequestBody, reply: ModelReply, style: ReplyStyle): StreamEvent[];
  createErrorBody(status: number, message: string): Mapping;
}

/** The user message of a minimal request. */
export const MINIMAL_MESSAGE: Mapping = { role: 'user', content: 'Reply with the word OK.' };

/** Returns the event that carries `data` and is named after its `type`. */
export function createNamedEvent(data: Mapping): StreamEvent {
  return { event: String(data.type), data };
}
