// The protocol-neutral form of requests and replies. Scenarios read nothing else.

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** JSON text, which may be malformed. */
  readonly arguments: string;
}

/** One message. Each tool result is a message of its own, also where a protocol nests it in a user message. */
export interface TranscriptMessage {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  readonly text: string;
  readonly calls?: readonly ToolCall[];
  /** The id of the call that a `tool` message answers. */
  readonly callId?: string;
}

/** What a request shows to the model. */
export interface Transcript {
  readonly model: string;
  readonly offeredTools: readonly string[];
  readonly messages: readonly TranscriptMessage[];
  /** The id of a reply that the server stores, and whose conversation precedes `messages`. */
  readonly previousReplyId?: string;
}

export interface TokenUsage {
  readonly inputTokens: number;
  readonly outputTokens: number;
}

/** One reply of a model. */
export interface ModelReply {
  readonly id: string;
  readonly text: string;
  readonly reasoning: string;
  readonly calls: readonly ToolCall[];
  /** `length` means that the output limit ended the reply. Absent if a stream ended before it stated a reason. */
  readonly stopReason?: 'complete' | 'length';
  readonly usage?: TokenUsage;
}

/** One assistant message that called tools, and the tool messages that followed it. */
export interface ToolRound {
  readonly calls: readonly ToolCall[];
  readonly results: TranscriptMessage[];
}

/** The conversations that a stateful endpoint stores by reply id, so that a request may omit earlier messages. */
export class ConversationStore {
  readonly #messagesByReplyId: Map<string, readonly TranscriptMessage[]> = new Map();

  /** Stores the conversation that ends with `reply`. `transcript` must be a result of `expand`. */
  add(transcript: Transcript, { id, text, calls }: ModelReply): void {
    this.#messagesByReplyId.set(id, [...transcript.messages, { role: 'assistant', text, calls }]);
  }

  /** Returns `transcript` with the stored messages prepended. `previousReplyId` remains set only if it is unknown. */
  expand(transcript: Transcript): Transcript {
    const { previousReplyId, ...rest } = transcript;
    const stored = previousReplyId && this.#messagesByReplyId.get(previousReplyId);
    return stored ? { ...rest, messages: [...stored, ...transcript.messages] } : transcript;
  }
}

/**
 * Returns the index of the last user message of `transcript` that contains `promptMarker`, or -1. An agent may send a
 * prompt from its command line with each double quote escaped.
 */
export function findPromptIndex({ messages }: Transcript, promptMarker: string): number {
  const spellings = [promptMarker, promptMarker.replaceAll('"', '\\"')];
  return messages.findLastIndex(({ role, text }) => role === 'user' && spellings.some((each) => text.includes(each)));
}

/**
 * Groups the tool calls in `messages` with their results. A user message that quotes the id of a call counts as its
 * result, which is how results reach a chat template that has no tool role.
 */
export function groupToolRounds(messages: readonly TranscriptMessage[]): ToolRound[] {
  const rounds: ToolRound[] = [];
  for (const message of messages) {
    if (message.calls?.length) rounds.push({ calls: message.calls, results: [] });
    const round = rounds.at(-1);
    if (message.role === 'tool') round?.results.push(message);
    const quotedCalls =
      message.role === 'user' && round?.results.length === 0
        ? round.calls.filter(({ id }) => id && message.text.includes(id))
        : [];
    round?.results.push(...quotedCalls.map(({ id }) => ({ ...message, callId: id })));
  }
  return rounds;
}

/** Returns the tool rounds of `transcript` since the last user message that contains `promptMarker`. */
export function listToolRoundsAfter(transcript: Transcript | undefined, promptMarker: string): ToolRound[] {
  return transcript ? groupToolRounds(transcript.messages.slice(findPromptIndex(transcript, promptMarker))) : [];
}

/**
 * Returns the part of `transcript` that belongs to a subagent which inherited the conversation `parent`, or undefined.
 * That part starts with a user message that `parent` lacks, the task, and has tool calls that `parent` lacks too.
 */
export function findForkedConversation(transcript: Transcript, parent: Transcript): Transcript | undefined {
  const parentTexts = new Set(parent.messages.map(({ text }) => text));
  const parentCallIds = new Set(parent.messages.flatMap(({ calls = [] }) => calls.map(({ id }) => id)));
  const inheritedIndex = transcript.messages.findLastIndex(({ calls }) =>
    calls?.some(({ id }) => parentCallIds.has(id)),
  );
  const taskIndex = transcript.messages.findIndex(
    ({ role, text }, index) => index > inheritedIndex && role === 'user' && !parentTexts.has(text),
  );
  const messages = taskIndex < 0 ? [] : transcript.messages.slice(taskIndex);
  return messages.some(({ calls }) => calls?.length) ? { ...transcript, messages } : undefined;
}
