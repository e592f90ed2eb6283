import { createParser } from 'eventsource-parser';
import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { getChild, isMapping } from '../../../runtime/util/data.ts';
import { getOutputLimit } from '../protocols/registry.ts';
import type { ModelReply } from '../protocols/transcript.ts';
import type { WireProtocol } from '../protocols/wire-protocol.ts';
import { parseJson } from '../protocols/wire-values.ts';
import { classifyError } from './classify-error.ts';
import { isHtml } from './error-body.ts';
import type { EndpointFailure, FailureKind } from './failure.ts';

/** One request, and what was received in response. */
export interface ReceivedResponse {
  readonly protocol: WireProtocol;
  readonly request: RequestBody;
  /** The key that was sent. It is removed from the failure's message. */
  readonly apiKey?: string;
  /** Absent if no response header arrived. */
  readonly status?: number;
  readonly body: string;
  /**
   * Why reading ended: the body was `complete` (the default), the idle timeout expired (`stalled`), the connection was
   * `disconnected`, or the caller `stopped` after the first event.
   */
  readonly ending?: 'complete' | 'stalled' | 'disconnected' | 'stopped';
}

/**
 * A faulty HTTP 200 response has both properties if a reply can still be read from it. An agent may tolerate such a
 * fault. A response whose reading was `stopped` may have neither property.
 */
export interface ClassifiedResponse {
  readonly reply?: ModelReply;
  readonly failure?: EndpointFailure;
}

/** Below this output limit, a reply may legitimately end before its text starts. */
const MIN_USEFUL_OUTPUT_TOKENS = 256;
/** Some servers count a few tokens more than the limit, such as an end-of-turn token. */
const OUTPUT_LIMIT_TOLERANCE = 4;
/** The tool-call syntax of common chat templates, and a bare JSON call. */
const TOOL_CALL_PATTERN =
  /<[|｜]?(\w+:)?tool[_▁]calls?|<function[= ]|<invoke |<\|python_tag\|>|\[TOOL_CALLS\]|^\s*(```\w*\s*)?\[?\s*\{\s*"(name|type)"/i;

/** Returns the reply in `response`, or the cause of its failure. */
export function classifyResponse(response: ReceivedResponse): ClassifiedResponse {
  const { request, apiKey, status, body, ending } = response;
  const createFailure = (kind: FailureKind): EndpointFailure => ({ kind, status, fields: [], message: '' });
  if (status === undefined) return { failure: createFailure(ending === 'stalled' ? 'stall' : 'disconnected') };
  if (status >= 300) return { failure: classifyError(status, body, request, apiKey) };

  const content = readContent(response);
  if (content.error) return { failure: classifyError(status, content.error, request, apiKey) };
  const { reply } = content;
  const kind = getResponseFault(response, content) ?? (reply?.stopReason && getOutputFault(response, reply));
  if (!kind) return { reply };
  const isInterrupted = kind === 'stall' || kind === 'disconnected';
  return { reply: isInterrupted ? undefined : reply, failure: createFailure(kind) };
}

interface ResponseContent {
  readonly reply?: ModelReply;
  readonly error?: unknown;
  readonly isMalformed?: boolean;
}

function readContent({ protocol, request, body, ending = 'complete' }: ReceivedResponse): ResponseContent {
  const json = parseJson(body);
  if (json !== undefined) {
    const reply = isMapping(json) ? protocol.readReply(json) : undefined;
    return { reply, error: findError(json), isMalformed: !reply || Boolean(request.stream) };
  }

  const texts: string[] = [];
  const errors: unknown[] = [];
  const parser = createParser({
    onEvent: ({ event, data }) => (event === 'error' ? errors : texts).push(data),
    // Some servers report an error in a nonstandard `error:` field.
    onError: ({ field, value }) => field === 'error' && errors.push(value),
  });
  // The last event of an interrupted body may be partial.
  parser.feed(ending === 'complete' ? `${body}\n\n` : body);
  const values = texts.filter((text) => text !== '' && text !== '[DONE]').map(parseJson);
  const events = values.filter(isMapping);
  const reply = protocol.readStream(events);
  const lacksStopReason = texts.includes('[DONE]') && !reply?.stopReason;
  const isNotStream = ending === 'complete' && texts.length === 0 && (body.trim() !== '' || !request.stream);
  return {
    reply: events.length > 0 ? reply : undefined,
    error: errors[0] ?? events.map(findError).find(Boolean),
    isMalformed: !reply || events.length < values.length || lacksStopReason || isNotStream,
  };
}

/** Returns `value` or the part of it that reports an error, or undefined. */
function findError(value: unknown): unknown {
  const isError = getChild(value, 'error') || [getChild(value, 'type'), getChild(value, 'object')].includes('error');
  return isError ? value : (getChild(getChild(value, 'response'), 'error') ?? undefined);
}

function getResponseFault({ body, ending }: ReceivedResponse, content: ResponseContent): FailureKind | undefined {
  if (isHtml(body)) return 'wrong-api';
  if (content.isMalformed) return 'malformed-stream';
  if (content.reply?.stopReason || ending === 'stopped') return undefined;
  if (ending === 'stalled') return 'stall';
  return ending === 'disconnected' ? 'disconnected' : 'truncated-stream';
}

function getOutputFault({ protocol, request }: ReceivedResponse, reply: ModelReply): FailureKind | undefined {
  const limit = getOutputLimit(protocol, request) ?? Number.POSITIVE_INFINITY;
  // Without usage figures, the word count is a lower bound of the token count.
  const tokenCount = reply.usage?.outputTokens ?? `${reply.reasoning} ${reply.text}`.match(/\S+/g)?.length ?? 0;
  if (tokenCount > limit + OUTPUT_LIMIT_TOLERANCE) return 'limit-ignored';
  if (reply.calls.length > 0) return undefined;
  if (reply.text.trim() !== '') {
    const offeredTools = protocol.readTranscript(request)?.offeredTools ?? [];
    const isToolCall = TOOL_CALL_PATTERN.test(reply.text) && offeredTools.some((name) => reply.text.includes(name));
    return isToolCall ? 'tool-call-as-text' : undefined;
  }
  // Some servers report a reply that reached the limit as complete.
  if ((reply.stopReason === 'length' || tokenCount >= limit) && limit < MIN_USEFUL_OUTPUT_TOKENS) return undefined;
  return reply.reasoning.trim() === '' ? 'empty-output' : 'reasoning-only';
}
