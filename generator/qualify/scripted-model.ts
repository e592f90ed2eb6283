import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { RequestBody } from '../../runtime/contract/remedies.ts';
import { sendJson } from './loopback.ts';
import { findPromptIndex, groupToolRounds, type ModelReply, type Transcript } from './protocols/transcript.ts';
import type { ReplyStyle, StreamEvent, WireProtocol } from './protocols/wire-protocol.ts';

/** A tool call of a scripted model. String `arguments` are sent unchanged, so they may be malformed JSON. */
export interface ScriptedCall {
  readonly name: string;
  readonly arguments: Readonly<Record<string, unknown>> | string;
}

/** Returns the tool calls of one reply, given the names of the tools that the request offers. */
export type ScriptedStep = (offeredTools: readonly string[]) => readonly ScriptedCall[];

/** The replies to a user message that contains `promptMarker`: one for each of `steps`, then `answer`. */
export interface ScriptedConversation {
  readonly promptMarker: string;
  readonly steps: readonly ScriptedStep[];
  readonly answer: string;
}

/**
 * Returns the reply that `conversations` prescribe. The step is derived from the messages of `transcript`, so that
 * retries and subagents need no state.
 */
export function getNextReply(
  protocol: WireProtocol,
  conversations: readonly ScriptedConversation[],
  transcript: Transcript,
): ModelReply {
  const { offeredTools, messages } = transcript;
  const markerIndexes = conversations.map(({ promptMarker }) => findPromptIndex(transcript, promptMarker));
  const latestIndex = Math.max(0, ...markerIndexes);
  const conversation = conversations[markerIndexes.indexOf(latestIndex)];
  // A request that offers no tools is an auxiliary one, for a title or a summary.
  if (!conversation || offeredTools.length === 0) return createReply(protocol, 'OK');
  const step = conversation.steps[groupToolRounds(messages.slice(latestIndex)).length];
  return step ? createReply(protocol, '', step(offeredTools)) : createReply(protocol, conversation.answer);
}

/** Returns a complete reply with `text` and `calls`, and with random ids in the form of `protocol`. */
export function createReply(
  { idPrefixes }: WireProtocol,
  text: string,
  calls: readonly ScriptedCall[] = [],
): ModelReply {
  return {
    id: createRandomId(idPrefixes.reply),
    text,
    reasoning: '',
    calls: calls.map((call) => ({
      id: createRandomId(idPrefixes.call),
      name: call.name,
      arguments: typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments),
    })),
    stopReason: 'complete',
    usage: { inputTokens: 1, outputTokens: 1 },
  };
}

/** Ends `response` with `reply`, as a stream if `request` asks for one. */
export function sendReply(
  response: ServerResponse,
  protocol: WireProtocol,
  request: RequestBody,
  reply: ModelReply,
  style: ReplyStyle = {},
): void {
  if (request.stream) writeEvents(response, protocol.createStreamEvents(request, reply, style)).end();
  else sendJson(response, 200, protocol.createReplyBody(request, reply, style));
}

/** Starts an event stream on `response` and writes `events`. Returns `response`, which is still open. */
export function writeEvents(response: ServerResponse, events: readonly StreamEvent[]): ServerResponse {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const { event, data } of events) {
    const text = typeof data === 'string' ? data : JSON.stringify(data);
    response.write(`${event ? `event: ${event}\n` : ''}data: ${text}\n\n`);
  }
  return response;
}

function createRandomId(prefix: string): string {
  return prefix + randomBytes(8).toString('hex');
}
