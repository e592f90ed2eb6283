import type { ServerResponse } from 'node:http';
import type { ReplayRule } from '../../../runtime/contract/generated/types.ts';
import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { isMapping } from '../../../runtime/util/data.ts';
import { getOutputLimit } from '../protocols/registry.ts';
import type { ModelReply } from '../protocols/transcript.ts';
import type { ReplyStyle, StreamEvent, WireProtocol } from '../protocols/wire-protocol.ts';
import { sendReply, writeEvents } from '../scripted-model.ts';
import { describeRule } from './rules.ts';

/** A request that violated `rule`, and the `reply` that it would have received otherwise. */
export interface Violation {
  readonly rule: ReplayRule;
  readonly protocol: WireProtocol;
  readonly request: RequestBody;
  readonly reply: ModelReply;
  readonly style: ReplyStyle;
}

export type FaultName = NonNullable<ReplayRule['otherwise']>;
type FaultWriter = (response: ServerResponse, violation: Violation) => void;

const EXCESS_TOKEN_COUNT = 100;
const STOP_REASON_FIELDS: readonly string[] = ['finish_reason', 'stop_reason'];

/** For each value of `otherwise`, the function that writes the faulty response. */
const FAULT_WRITERS: Record<FaultName, FaultWriter> = {
  reject: (response, violation) => sendErrorBody(response, violation.rule.status ?? 400, violation),
  'stream-error'(response, violation) {
    if (!violation.request.stream) return sendErrorBody(response, 200, violation);
    const data = getErrorBody(violation);
    const [first] = createEvents(violation);
    const errorEvent = { event: first?.event && 'error', data: typeof data === 'string' ? data : JSON.stringify(data) };
    writeEvents(response, [first as StreamEvent, errorEvent]).end();
  },
  // The connection stays open until the client or the server closes it.
  stall() {},
  'stall-in-stream': (response, violation) => writeFirstPart(response, violation),
  disconnect(response, violation) {
    writeFirstPart(response, violation);
    response.socket?.end();
  },
  'truncated-stream'(response, violation) {
    writeFirstPart(response, violation);
    response.end();
  },
  'malformed-stream'(response, violation) {
    writeFirstPart(response, violation);
    response.end('data: {"unterminated\n\n');
  },
  'missing-finish-reason'(response, violation) {
    if (!violation.request.stream) return sendChangedReply(response, violation, {});
    const events = createEvents(violation).filter(({ event }) => event !== 'response.completed');
    writeEvents(response, events.map(omitStopReason)).end();
  },
  'empty-reply': (response, violation) => sendChangedReply(response, violation, { text: '', reasoning: '', calls: [] }),
  'reasoning-only': (response, violation) =>
    sendChangedReply(response, violation, { text: '', reasoning: formatAsText(violation.reply), calls: [] }),
  'tool-call-as-text': (response, violation) =>
    sendChangedReply(response, violation, { text: formatAsText(violation.reply), calls: [] }),
  'ignore-limit'(response, violation) {
    const outputTokens = (getOutputLimit(violation.protocol, violation.request) ?? 0) + EXCESS_TOKEN_COUNT;
    sendChangedReply(response, violation, { usage: { inputTokens: 1, outputTokens } });
  },
};

/** Writes the response that `violation.rule` prescribes. */
export function sendFault(response: ServerResponse, violation: Violation): void {
  FAULT_WRITERS[violation.rule.otherwise ?? 'reject'](response, violation);
}

/** An error inside an HTTP 200 response states the rule's `status` as its code, as gateways do. */
function getErrorBody({ rule, protocol }: Violation): unknown {
  if (rule.body !== undefined) return rule.body;
  const { status = 400, message = describeRule(rule), otherwise } = rule;
  const body = protocol.createErrorBody(status, message);
  return otherwise === 'stream-error' && isMapping(body.error)
    ? { ...body, error: { ...body.error, code: status } }
    : body;
}

function sendErrorBody(response: ServerResponse, status: number, violation: Violation): void {
  const body = getErrorBody(violation);
  const isText = typeof body === 'string';
  const { retryAfter } = violation.rule;
  response.writeHead(status, {
    'content-type': isText ? 'text/plain; charset=utf-8' : 'application/json',
    ...(retryAfter !== undefined && { 'retry-after': String(retryAfter) }),
  });
  response.end(isText ? body : JSON.stringify(body));
}

function createEvents({ protocol, request, reply, style }: Violation): StreamEvent[] {
  return protocol.createStreamEvents(request, reply, style);
}

/** Writes the first event of the stream, or the first half of a non-streaming body, and leaves `response` open. */
function writeFirstPart(response: ServerResponse, violation: Violation): void {
  const { protocol, request, reply, style } = violation;
  if (request.stream) {
    writeEvents(response, createEvents(violation).slice(0, 1));
    return;
  }
  const text = JSON.stringify(protocol.createReplyBody(request, reply, style));
  response.writeHead(200, { 'content-type': 'application/json' }).write(text.slice(0, text.length / 2));
}

function omitStopReason({ event, data }: StreamEvent): StreamEvent {
  if (typeof data === 'string') return { event, data };
  return { event, data: JSON.stringify(data, (key, value) => (STOP_REASON_FIELDS.includes(key) ? undefined : value)) };
}

function sendChangedReply(response: ServerResponse, violation: Violation, changes: Partial<ModelReply>): void {
  const { protocol, request, reply, style } = violation;
  sendReply(response, protocol, request, { ...reply, ...changes }, style);
}

/** Returns the output of `reply` as a model writes it before the server parses its tool calls. */
function formatAsText({ text, calls }: ModelReply): string {
  const callTexts = calls.map(
    (call) => `<tool_call>\n{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments}}\n</tool_call>`,
  );
  return text + callTexts.join('\n');
}
