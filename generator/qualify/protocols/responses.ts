import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { getChild, isMapping, type Mapping } from '../../../runtime/util/data.ts';
import { CHAT_COMPLETIONS } from './chat-completions.ts';
import type { ModelReply, ToolCall, Transcript, TranscriptMessage } from './transcript.ts';
import {
  createNamedEvent,
  MINIMAL_MESSAGE,
  type ReplyStyle,
  type StreamEvent,
  type WireProtocol,
} from './wire-protocol.ts';
import { readMapping, readMappings, readRole, readString, readText, readUsage } from './wire-values.ts';

/** OpenAI's Responses API. */
export const RESPONSES: WireProtocol = {
  api: 'openai-responses',
  path: '/responses',
  outputLimitFields: ['max_output_tokens'],
  idPrefixes: { reply: 'resp_', call: 'call_' },
  createAuthHeaders: CHAT_COMPLETIONS.createAuthHeaders,
  readTranscript,
  listParts: ({ input, tools }) => ({
    messages: listInputItems(input),
    toolCalls: listInputItems(input).filter(isToolCall),
    toolSchemas: readMappings(tools).map(({ parameters }) => parameters),
  }),
  createMinimalRequest: ({ model }) => ({ model, input: [MINIMAL_MESSAGE] }),
  readReply,
  readStream,
  createReplyBody,
  createStreamEvents,
  createErrorBody: CHAT_COMPLETIONS.createErrorBody,
};

const TERMINAL_EVENTS: readonly unknown[] = ['response.completed', 'response.incomplete'];

function readTranscript({
  model,
  input,
  instructions,
  tools,
  previous_response_id,
}: RequestBody): Transcript | undefined {
  if (typeof input !== 'string' && !Array.isArray(input)) return undefined;
  const messages: TranscriptMessage[] = instructions ? [{ role: 'system', text: readText(instructions) }] : [];
  for (const item of listInputItems(input)) {
    if (isToolCall(item)) {
      // The calls of one reply are separate items, which follow its message if it has one.
      const previous = messages.at(-1)?.role === 'assistant' ? messages.pop() : undefined;
      messages.push({
        role: 'assistant',
        text: previous?.text ?? '',
        calls: [...(previous?.calls ?? []), readToolCall(item)],
      });
    } else if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output') {
      messages.push({ role: 'tool', text: readText(item.output), callId: readString(item.call_id) });
    } else if (item.role) {
      messages.push({ role: readRole(item.role), text: readText(item.content) });
    }
  }
  return {
    model: readString(model),
    offeredTools: readMappings(tools).flatMap(({ name }) => readString(name) || []),
    messages,
    ...(typeof previous_response_id === 'string' && { previousReplyId: previous_response_id }),
  };
}

function listInputItems(input: unknown): Mapping[] {
  return typeof input === 'string' ? [{ role: 'user', content: input }] : readMappings(input);
}

function isToolCall({ type }: Mapping): boolean {
  return type === 'function_call' || type === 'custom_tool_call';
}

function readToolCall(item: Mapping): ToolCall {
  return {
    id: readString(item.call_id),
    name: readString(item.name),
    arguments: readString(item.arguments ?? item.input),
  };
}

function readReply({ id, output, status, usage }: Mapping): ModelReply | undefined {
  if (!Array.isArray(output)) return undefined;
  const items = readMappings(output);
  const joinText = (itemType: string): string =>
    items
      .filter(({ type }) => type === itemType)
      .map(({ summary, content }) => readText(summary) + readText(content))
      .join('');
  return {
    id: readString(id),
    text: joinText('message'),
    reasoning: joinText('reasoning'),
    calls: items.filter(isToolCall).map(readToolCall),
    stopReason: status === 'incomplete' ? 'length' : 'complete',
    usage: readUsage(usage, 'input_tokens', 'output_tokens'),
  };
}

/** Some servers leave `output` empty in the terminal event, so the completed items are used in that case. */
function readStream(events: readonly Mapping[]): ModelReply | undefined {
  if (events.length > 0 && !events.some(({ type }) => readString(type).startsWith('response.'))) return undefined;
  const items = events.flatMap(({ type, item }) => (type === 'response.output_item.done' ? [item] : []));
  const response = readMapping(events.findLast((event) => isMapping(event.response))?.response);
  const reply = readReply({ ...response, output: readMappings(response.output).length > 0 ? response.output : items });
  return events.some(({ type }) => TERMINAL_EVENTS.includes(type))
    ? reply
    : reply && { ...reply, stopReason: undefined };
}

function createReplyBody({ model }: RequestBody, reply: ModelReply, style: ReplyStyle): Mapping {
  const { inputTokens = 0, outputTokens = 0 } = reply.usage ?? {};
  const isIncomplete = reply.stopReason === 'length';
  return {
    id: reply.id,
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model,
    status: isIncomplete ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: isIncomplete ? { reason: 'max_output_tokens' } : null,
    output: createOutputItems(reply, style),
    usage: {
      input_tokens: inputTokens,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: outputTokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: inputTokens + outputTokens,
    },
  };
}

function createOutputItems({ id, text, reasoning, calls }: ModelReply, style: ReplyStyle): Mapping[] {
  const idSuffix = id.replace(/^resp_/, '');
  const status = 'completed';
  const content = [{ type: 'output_text', text, annotations: [] }];
  return [
    ...(reasoning
      ? [{ id: `rs_${idSuffix}`, type: 'reasoning', summary: [{ type: 'summary_text', text: reasoning }] }]
      : []),
    ...(text
      ? [{ id: `msg_${idSuffix}`, type: 'message', status, role: 'assistant', content, ...style.messageFields }]
      : []),
    ...calls.map((call, index) => ({
      ...call,
      id: `fc_${idSuffix}${index}`,
      type: 'function_call',
      status,
      call_id: call.id,
      ...style.toolCallFields,
    })),
  ];
}

function createStreamEvents(request: RequestBody, reply: ModelReply, style: ReplyStyle): StreamEvent[] {
  const response = createReplyBody(request, reply, style);
  const initialResponse = { ...response, status: 'in_progress', incomplete_details: null, output: [], usage: null };
  const events = [
    { type: 'response.created', response: initialResponse },
    { type: 'response.in_progress', response: initialResponse },
    ...readMappings(response.output).flatMap((item, output_index) =>
      createItemEvents(item).map((event) => ({ ...event, output_index })),
    ),
    { type: `response.${response.status}`, response },
  ];
  return events.map((event, sequence_number) => createNamedEvent({ ...event, sequence_number }));
}

/** Returns the events that add `item` without its content, stream the content, and complete it. */
function createItemEvents(item: Mapping): Mapping[] {
  const wrapEvents = (emptyFields: Mapping, events: readonly Mapping[]): Mapping[] => [
    { type: 'response.output_item.added', item: { ...item, status: 'in_progress', ...emptyFields } },
    ...events.map((event) => ({ ...event, item_id: item.id })),
    { type: 'response.output_item.done', item },
  ];
  if (isToolCall(item)) {
    return wrapEvents({ arguments: '' }, [
      { type: 'response.function_call_arguments.delta', delta: item.arguments },
      { type: 'response.function_call_arguments.done', name: item.name, arguments: item.arguments },
    ]);
  }
  const [field, partEvent, textEvent] =
    item.type === 'reasoning'
      ? ['summary', 'reasoning_summary_part', 'reasoning_summary_text']
      : ['content', 'content_part', 'output_text'];
  const part = readMapping(getChild(item[field], 0));
  const events = [
    { type: `response.${partEvent}.added`, part: { ...part, text: '' } },
    { type: `response.${textEvent}.delta`, delta: part.text },
    { type: `response.${textEvent}.done`, text: part.text },
    { type: `response.${partEvent}.done`, part },
  ];
  return wrapEvents(
    { [field]: [] },
    events.map((event) => ({ ...event, [`${field}_index`]: 0 })),
  );
}
