import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { getChild, isMapping, type Mapping } from '../../../runtime/util/data.ts';
import type { ModelReply, ToolCall, Transcript } from './transcript.ts';
import { MINIMAL_MESSAGE, type ReplyStyle, type StreamEvent, type WireProtocol } from './wire-protocol.ts';
import { readMapping, readMappings, readRole, readString, readText, readUsage } from './wire-values.ts';

/** OpenAI's Chat Completions API, and the many servers that imitate it. */
export const CHAT_COMPLETIONS: WireProtocol = {
  api: 'openai-completions',
  path: '/chat/completions',
  outputLimitFields: ['max_completion_tokens', 'max_tokens'],
  idPrefixes: { reply: 'chatcmpl-', call: 'call_' },
  createAuthHeaders: (apiKey) => ({ authorization: `Bearer ${apiKey}` }),
  readTranscript,
  listParts: ({ messages, tools }) => ({
    messages: readMappings(messages),
    toolCalls: readMappings(messages).flatMap((message) => readMappings(message.tool_calls)),
    toolSchemas: readMappings(tools).map((tool) => getChild(tool.function, 'parameters')),
  }),
  createMinimalRequest: ({ model }) => ({ model, messages: [MINIMAL_MESSAGE] }),
  readReply,
  readStream,
  createReplyBody,
  createStreamEvents,
  createErrorBody: (status, message) => ({
    error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error' },
  }),
};

function readTranscript({ model, messages, tools }: RequestBody): Transcript | undefined {
  if (!Array.isArray(messages) || !messages.every((message) => readString(getChild(message, 'role')))) return undefined;
  return {
    model: readString(model),
    offeredTools: readMappings(tools).flatMap((tool) => readString(getChild(tool.function, 'name')) || []),
    messages: readMappings(messages).map((message) => ({
      role: readRole(message.role),
      text: readText(message.content),
      ...(message.role === 'assistant' && { calls: readMappings(message.tool_calls).map(readToolCall) }),
      ...(message.role === 'tool' && { callId: readString(message.tool_call_id) }),
    })),
  };
}

function readToolCall(call: Mapping): ToolCall {
  const { name, arguments: text } = readMapping(call.function);
  return { id: readString(call.id), name: readString(name), arguments: readString(text) };
}

function readReply({ id, choices, usage }: Mapping): ModelReply | undefined {
  const { message, finish_reason } = readMappings(choices)[0] ?? {};
  if (!isMapping(message)) return undefined;
  return {
    id: readString(id),
    text: readText(message.content),
    reasoning: readReasoning(message),
    calls: readMappings(message.tool_calls).map(readToolCall),
    stopReason: readStopReason(finish_reason),
    usage: readUsage(usage, 'prompt_tokens', 'completion_tokens'),
  };
}

function readStream(events: readonly Mapping[]): ModelReply | undefined {
  const choices = events.flatMap((event) => readMappings(event.choices).slice(0, 1));
  const deltas = choices.flatMap(({ delta }) => (isMapping(delta) ? [delta] : []));
  const finishReason = choices.findLast((choice) => choice.finish_reason)?.finish_reason;
  if (finishReason && deltas.length === 0) return undefined;
  return {
    id: readString(events.find(({ id }) => id)?.id),
    text: deltas.map(({ content }) => readText(content)).join(''),
    reasoning: deltas.map(readReasoning).join(''),
    calls: joinToolCallDeltas(deltas.flatMap((delta) => readMappings(delta.tool_calls))),
    stopReason: finishReason ? readStopReason(finishReason) : undefined,
    usage: readUsage(events.findLast(({ usage }) => usage)?.usage, 'prompt_tokens', 'completion_tokens'),
  };
}

/** Servers differ in the name of this field. */
function readReasoning(message: Mapping): string {
  return readString(message.reasoning_content) || readString(message.reasoning);
}

function readStopReason(finishReason: unknown): ModelReply['stopReason'] {
  return finishReason === 'length' ? 'length' : 'complete';
}

/** Some servers omit `index`, and start each call with a new id. */
function joinToolCallDeltas(deltas: readonly Mapping[]): ToolCall[] {
  const callsByKey = new Map<unknown, ToolCall>();
  let key: unknown;
  for (const delta of deltas) {
    key = delta.index ?? (delta.id || key);
    const part = readToolCall(delta);
    const { id, name, arguments: text } = callsByKey.get(key) ?? { ...part, arguments: '' };
    callsByKey.set(key, { id: id || part.id, name: name || part.name, arguments: text + part.arguments });
  }
  return [...callsByKey.values()];
}

function createReplyBody(request: RequestBody, reply: ModelReply, style: ReplyStyle): Mapping {
  const hasCalls = reply.calls.length > 0;
  const message = {
    ...createInitialFields(reply, style),
    content: reply.text || (hasCalls ? null : ''),
    ...(hasCalls && { tool_calls: reply.calls.map((call) => createToolCall(call, style)) }),
  };
  const choices = [{ index: 0, message, finish_reason: getFinishReason(reply, style) }];
  return { ...createEnvelope(request, reply, 'chat.completion'), choices, usage: createUsage(reply) };
}

function createStreamEvents(request: RequestBody, reply: ModelReply, style: ReplyStyle): StreamEvent[] {
  const deltas = [
    createInitialFields(reply, style),
    ...(reply.text ? [{ content: reply.text }] : []),
    // Providers stream the name first, then the arguments.
    ...reply.calls.flatMap((call, index) => [
      { tool_calls: [{ index, ...createToolCall({ ...call, arguments: '' }, style) }] },
      { tool_calls: [{ index, function: { arguments: call.arguments } }] },
    ]),
  ];
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: getFinishReason(reply, style) }] },
    ...(getChild(request.stream_options, 'include_usage') ? [{ choices: [], usage: createUsage(reply) }] : []),
  ];
  const envelope = createEnvelope(request, reply, 'chat.completion.chunk');
  return [...chunks.map((chunk) => ({ data: { ...envelope, ...chunk } })), { data: '[DONE]' }];
}

function createEnvelope({ model }: RequestBody, { id }: ModelReply, object: string): Mapping {
  return { id, created: Math.floor(Date.now() / 1000), model, object };
}

function createInitialFields({ reasoning }: ModelReply, { messageFields }: ReplyStyle): Mapping {
  return { role: 'assistant', ...messageFields, ...(reasoning && { reasoning_content: reasoning }) };
}

function createToolCall({ id, ...call }: ToolCall, { toolCallFields }: ReplyStyle): Mapping {
  return { id, type: 'function', function: call, ...toolCallFields };
}

function getFinishReason({ calls, stopReason }: ModelReply, style: ReplyStyle): string {
  if (stopReason === 'length') return 'length';
  return calls.length > 0 ? (style.toolCallFinishReason ?? 'tool_calls') : 'stop';
}

function createUsage({ usage }: ModelReply): Mapping {
  const { inputTokens = 0, outputTokens = 0 } = usage ?? {};
  return { prompt_tokens: inputTokens, completion_tokens: outputTokens, total_tokens: inputTokens + outputTokens };
}
