/** The fixes that change which of a reply's tool calls are run. */
import type { AssistantMessage, Fields, Reply, ReplyEvent, Tool, ToolCall } from './host.ts';

/**
 * Returns `reply` with its tool calls restored. OpenClaw discards the calls of a reply that also has text and ends with
 * `finish_reason: stop`, so the turn would end without running them.
 */
export function keepToolCallsOnStop(reply: Reply): Reply {
  const calls: ToolCall[] = [];
  const events = new TransformStream<ReplyEvent, ReplyEvent>({}, {}, { highWaterMark: Number.POSITIVE_INFINITY });
  const writer = events.writable.getWriter();

  // Reads ahead of the consumer: all events share one message object, whose calls are removed when the reply ends.
  async function forwardEvents(): Promise<AssistantMessage> {
    for await (const event of reply) {
      const block = event.type === 'toolcall_start' ? event.partial?.content[event.contentIndex ?? -1] : undefined;
      if (block?.type === 'toolCall') calls.push(block);
      const message = event.type === 'done' && event.message && restoreToolCalls(event.message, calls);
      void writer.write(message ? { type: 'done', reason: message.stopReason, message } : event);
    }
    return restoreToolCalls(await reply.result(), calls);
  }

  const result = forwardEvents();
  result.then(
    () => writer.close(),
    (error: unknown) => writer.abort(error),
  );
  return { result: () => result, [Symbol.asyncIterator]: () => events.readable.values({ preventCancel: true }) };
}

function restoreToolCalls(message: AssistantMessage, calls: readonly ToolCall[]): AssistantMessage {
  if (message.stopReason !== 'stop' || calls.length === 0) return message;
  try {
    return { ...message, stopReason: 'toolUse', content: [...message.content, ...calls.map(parseArguments)] };
  } catch {
    // Arguments that are not valid JSON may be truncated, and a truncated command must not run.
    return message;
  }
}

function parseArguments({ partialArgs = '', ...call }: ToolCall): ToolCall {
  return { ...call, arguments: JSON.parse(partialArgs) };
}

/**
 * Returns `tool`, changed to fail under the same call id if it is the shell tool and its whole command is
 * `placeholder`. Wrapping `execute` would have no effect, because OpenClaw calls the original.
 */
export function rejectPlaceholder(tool: Tool, placeholder: string): Tool {
  if (tool.name !== 'exec') return tool;

  function validateArguments(args: Fields): Fields {
    if (typeof args?.command !== 'string' || normalizeCommand(args.command) !== normalizeCommand(placeholder))
      return args;
    throw new Error(`Refused: ${placeholder} is a placeholder. Call exec again with the real command.`);
  }

  // A direct call passes through the first hook, and a call made through Tool Search through the second.
  return {
    ...tool,
    prepareArguments: (args) => validateArguments(tool.prepareArguments?.(args) ?? args),
    prepareBeforeToolCallParams: async (args, context) =>
      validateArguments((await tool.prepareBeforeToolCallParams?.(args, context)) ?? args),
  };
}

function normalizeCommand(command: string): string {
  return command.replace(/\s+/g, '').toLowerCase();
}
