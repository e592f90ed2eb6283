import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { getChild, type Mapping } from '../../../runtime/util/data.ts';
import type { ModelReply, ToolCall, Transcript, TranscriptMessage } from './transcript.ts';
import {
  createNamedEvent,
  MINIMAL_MESSAGE,
  type ReplyStyle,
  type StreamEvent,
  type WireProtocol,
} from './wire-protocol.ts';
import { parseJson, readMapping, readMappings, readRole, readString, readText, readUsage } from './wire-values.ts';

/** Anthropic's Messages API. */
export const MESSAGES: WireProtocol = {
  api: 'anthropic-messages',
  path: '/v1/messages',
  outputLimitFields: ['max_tokens'],
  idPrefixes: { reply: 'msg_', call: 'toolu_' },
  // The official client sends a bearer token. Its earlier releases send `x-api-key`, which many servers require.
  createAuthHeaders: (apiKey) => ({ authorization: `Bearer ${apiKey}`, 'x-api-key': apiKey }),
  readTranscript,
  listParts: ({ messages, tools }) => ({
    messages: readMappings(messages),
    toolCalls: readMappings(messages).flatMap(({ content }) => listBlocks(content, 'tool_use')),
    toolSchemas: readMappings(tools).map(({ input_schema }) => input_schema),
  }),
  // The API requires `max_tokens`.
  createMinimalRequest: ({ model }) => ({ model, max_tokens: 16, messages: [MINIMAL_MESSAGE] }),
  readReply,
  readStream,
  createReplyBody,
  createStreamEvents,
  createErrorBody: (status, message) => ({
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error'), message },
  }),
};

const ERROR_TYPES: Readonly<Record<number, string>> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};
const THINKING_SIGNATURE = Buffer.from('scripted signature').toString('base64');

/** A content block in its complete form, and as a stream sends it. */
interface ContentBlock {
  readonly complete: Mapping;
  readonly emptyFields: Mapping;
  readonly deltas: readonly Mapping[];
}

function readTranscript({ model, system, messages, tools }: RequestBody): Transcript | undefined {
  if (!Array.isArray(messages) || !messages.every((message) => readString(getChild(message, 'role')))) return undefined;
  return {
    model: readString(model),
    offeredTools: readMappings(tools).flatMap(({ name }) => readString(name) || []),
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...readMappings(messages)].flatMap(
      readMessage,
    ),
  };
}

function readMessage({ role, content }: Mapping): TranscriptMessage[] {
  const text = readText(content);
  if (role === 'assistant') return [{ role, text, calls: listBlocks(content, 'tool_use').map(readToolCall) }];
  const results = listBlocks(content, 'tool_result').map(
    (block): TranscriptMessage => ({
      role: 'tool',
      text: readText(block.content),
      callId: readString(block.tool_use_id),
    }),
  );
  return results.length > 0 && !text ? results : [...results, { role: readRole(role), text }];
}

function listBlocks(content: unknown, blockType: string): Mapping[] {
  return readMappings(content).filter(({ type }) => type === blockType);
}

function readToolCall({ id, name, input = {} }: Mapping): ToolCall {
  return { id: readString(id), name: readString(name), arguments: JSON.stringify(input) };
}

function readReply({ id, content, stop_reason, usage }: Mapping): ModelReply | undefined {
  if (!Array.isArray(content)) return undefined;
  return {
    id: readString(id),
    text: joinStrings(readMappings(content), 'text'),
    reasoning: joinStrings(readMappings(content), 'thinking'),
    calls: listBlocks(content, 'tool_use').map(readToolCall),
    stopReason: readStopReason(stop_reason),
    usage: readUsage(usage, 'input_tokens', 'output_tokens'),
  };
}

function readStream(events: readonly Mapping[]): ModelReply | undefined {
  const eventsByType = Map.groupBy(events, ({ type }) => type);
  const [start] = eventsByType.get('message_start') ?? [];
  if (!start && events.some(({ type }) => type !== 'ping')) return undefined;
  const message = readMapping(start?.message);
  const end = eventsByType.get('message_delta')?.at(-1);
  const stopReason = getChild(end?.delta, 'stop_reason');
  if (eventsByType.has('message_stop') && !stopReason) return undefined;

  const deltasByIndex = Map.groupBy(eventsByType.get('content_block_delta') ?? [], ({ index }) => index);
  const blocks = (eventsByType.get('content_block_start') ?? []).map(({ index, content_block }) => ({
    block: readMapping(content_block),
    deltas: (deltasByIndex.get(index) ?? []).map(({ delta }) => readMapping(delta)),
  }));
  const parts = blocks.flatMap(({ block, deltas }) => [block, ...deltas]);
  return {
    id: readString(message.id),
    text: joinStrings(parts, 'text'),
    reasoning: joinStrings(parts, 'thinking'),
    calls: blocks
      .filter(({ block }) => block.type === 'tool_use')
      .map(({ block, deltas }) => {
        const call = readToolCall(block);
        return { ...call, arguments: joinStrings(deltas, 'partial_json') || call.arguments };
      }),
    stopReason: stopReason ? readStopReason(stopReason) : undefined,
    usage: readUsage({ ...readMapping(message.usage), ...readMapping(end?.usage) }, 'input_tokens', 'output_tokens'),
  };
}

function joinStrings(parts: readonly Mapping[], field: string): string {
  return parts.map((part) => readString(part[field])).join('');
}

function readStopReason(stopReason: unknown): ModelReply['stopReason'] {
  return stopReason === 'max_tokens' ? 'length' : 'complete';
}

function createReplyBody({ model }: RequestBody, reply: ModelReply, style: ReplyStyle): Mapping {
  return {
    id: reply.id,
    type: 'message',
    role: 'assistant',
    model,
    content: createContentBlocks(reply, style).map(({ complete }) => complete),
    stop_reason: getStopReason(reply, style),
    stop_sequence: null,
    usage: { input_tokens: reply.usage?.inputTokens ?? 0, output_tokens: reply.usage?.outputTokens ?? 0 },
    ...style.messageFields,
  };
}

function createStreamEvents(request: RequestBody, reply: ModelReply, style: ReplyStyle): StreamEvent[] {
  const message = createReplyBody(request, reply, style);
  const initialUsage = { ...readMapping(message.usage), output_tokens: 0 };
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null, usage: initialUsage } },
    ...createContentBlocks(reply, style).flatMap(({ complete, emptyFields, deltas }, index) => [
      { type: 'content_block_start', index, content_block: { ...complete, ...emptyFields } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: message.stop_reason, stop_sequence: null }, usage: message.usage },
    { type: 'message_stop' },
  ].map(createNamedEvent);
}

function createContentBlocks({ text, reasoning, calls }: ModelReply, { toolCallFields }: ReplyStyle): ContentBlock[] {
  const thinkingBlock = {
    complete: { type: 'thinking', thinking: reasoning, signature: THINKING_SIGNATURE },
    emptyFields: { thinking: '', signature: '' },
    deltas: [
      { type: 'thinking_delta', thinking: reasoning },
      { type: 'signature_delta', signature: THINKING_SIGNATURE },
    ],
  };
  const textBlock = {
    complete: { type: 'text', text },
    emptyFields: { text: '' },
    deltas: [{ type: 'text_delta', text }],
  };
  return [
    ...(reasoning ? [thinkingBlock] : []),
    ...(text ? [textBlock] : []),
    // Only a stream can carry malformed arguments: `input` must be an object.
    ...calls.map(({ id, name, arguments: json }) => ({
      complete: { type: 'tool_use', id, name, input: readMapping(parseJson(json)), ...toolCallFields },
      emptyFields: { input: {} },
      deltas: [{ type: 'input_json_delta', partial_json: json }],
    })),
  ];
}

function getStopReason({ calls, stopReason }: ModelReply, { toolCallFinishReason }: ReplyStyle): string {
  if (stopReason === 'length') return 'max_tokens';
  return calls.length > 0 && toolCallFinishReason !== 'stop' ? 'tool_use' : 'end_turn';
}
