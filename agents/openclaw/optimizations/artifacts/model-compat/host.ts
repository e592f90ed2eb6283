/** The part of OpenClaw's plugin interface that this plugin uses. */

export type Fields = Record<string, unknown>;

export interface ModelRef {
  readonly provider: string;
  readonly id: string;
}

export interface ToolCall {
  readonly type: 'toolCall';
  readonly id: string;
  readonly name: string;
  readonly arguments: unknown;
  readonly thoughtSignature?: string;
  /** The argument text as it has streamed in so far. */
  readonly partialArgs?: string;
}

export type Block = ToolCall | { readonly type: 'text' | 'thinking' };

export interface AssistantMessage {
  readonly role: 'assistant';
  readonly provider: string;
  readonly model: string;
  readonly content: readonly Block[];
  readonly stopReason: string;
}

export interface Conversation {
  readonly messages: readonly (AssistantMessage | { readonly role: 'user' | 'toolResult' })[];
}

export interface ReplyEvent {
  readonly type: string;
  readonly reason?: string;
  readonly contentIndex?: number;
  readonly partial?: AssistantMessage;
  readonly message?: AssistantMessage;
}

export interface Reply extends AsyncIterable<ReplyEvent> {
  result(): Promise<AssistantMessage>;
}

export interface StreamOptions {
  readonly onPayload?: (payload: Fields, model: ModelRef) => Fields | undefined | Promise<Fields | undefined>;
}

export type StreamFn = (model: ModelRef, conversation: Conversation, options?: StreamOptions) => Reply | Promise<Reply>;

export interface Tool {
  readonly name: string;
  prepareArguments?(args: Fields): Fields;
  prepareBeforeToolCallParams?(args: Fields, context: unknown): Promise<Fields>;
}

export interface HookContext {
  readonly provider: string;
  readonly modelId?: string;
  readonly agentId?: string;
  readonly config?: HostConfig;
}

export interface HostConfig {
  readonly plugins?: { readonly entries?: Record<string, PluginEntry | undefined> };
}

interface PluginEntry {
  readonly enabled?: boolean;
  readonly config?: unknown;
}

export interface Provider {
  readonly id: string;
  readonly label: string;
  readonly auth: readonly never[];
  wrapStreamFn(context: HookContext & { readonly streamFn: StreamFn }): StreamFn | undefined;
  wrapSimpleCompletionStreamFn: Provider['wrapStreamFn'];
  normalizeToolSchemas(context: HookContext & { readonly tools: readonly Tool[] }): Tool[] | undefined;
  resolveSystemPromptContribution(context: HookContext): unknown;
}

export interface PluginApi<Config> {
  readonly pluginConfig: Config;
  registerProvider(provider: Provider): void;
}
