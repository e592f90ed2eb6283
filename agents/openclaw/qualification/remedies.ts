/** The remedy table of the contract `openclaw.model-compat`. */
import type { Remedy, RemedyContext, RemedyLoss, RemedyTable, RequestBody } from 'modelfit/package';
import {
  listObjects,
  listToolSchemas,
  type RequestTransforms,
  transformRequest,
} from '../../_shared/request-transforms.ts';
import { listTransformRemedies } from '../../_shared/transform-remedies.ts';
import { isReservedProviderKey } from '../helper/built-in-providers.ts';

type Fields = Record<string, unknown>;
type Transform = (request: RequestBody) => RequestBody;

const CHAT_API = 'openai-completions';
const RESPONSES_API = 'openai-responses';
const OUTPUT_LIMIT_FIELDS = ['max_completion_tokens', 'max_tokens', 'max_output_tokens'];
const THINKING_LEVELS = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
const DEFAULT_THINKING_LEVEL = 'medium';

const remedyTable: RemedyTable = {
  contract: { id: 'openclaw.model-compat', version: 1 },

  listRemedies(context) {
    const transformRemedies = listTransformRemedies(context);
    const nativeRemedies = [
      ...(context.api === CHAT_API ? listChatRemedies(context) : []),
      ...(context.api === RESPONSES_API ? listResponsesRemedies(context) : []),
      ...listReasoningRemedies(context),
      ...listSchemaRemedies(transformRemedies),
      createFlagRemedy({ toolSchemaProfile: 'llamacpp' }, 2, applyLlamaCppProfile),
      // The full tool list cannot be derived from a request that has Tool Search.
      { input: { toolSearch: false }, loss: 1 } as const,
      { input: { compat: { toolCallArgumentsEncoding: 'html-entities' } }, loss: 1 } as const,
    ];
    if (isReservedProviderKey(context.providerKey ?? '')) return nativeRemedies;
    return [...nativeRemedies, ...listPluginRemedies(context), ...transformRemedies];
  },

  limitOutput(tokenCount, { api, input }) {
    const chatField = (input.compat as Fields | undefined)?.maxTokensField ?? 'max_completion_tokens';
    const defaultField = { [CHAT_API]: String(chatField), [RESPONSES_API]: 'max_output_tokens' }[api] ?? 'max_tokens';
    return {
      input: { maxTokens: tokenCount },
      loss: 1,
      transformRequest: (request) => ({
        ...request,
        [OUTPUT_LIMIT_FIELDS.find((field) => field in request) ?? defaultField]: tokenCount,
      }),
    };
  },

  // OpenClaw also lowers the output limit to what its estimate of the prompt leaves, which cannot be predicted.
  limitContext: (tokenCount) => ({ input: { contextWindow: tokenCount }, loss: 1 }),
};

export default remedyTable;

function listChatRemedies({ request, modelSettings }: RemedyContext): Remedy[] {
  const [limitField, otherLimitField] =
    'max_tokens' in request ? ['max_tokens', 'max_completion_tokens'] : ['max_completion_tokens', 'max_tokens'];
  const hasReasoningContent = listObjects(request.messages).some((message) => message.reasoning_content);
  const addReasoningContent = mapMessages((message) =>
    message.role === 'assistant' ? { reasoning_content: '', ...message } : message,
  );
  const reasoningContentRemedy: Remedy = {
    input: { reasoning: true, compat: { requiresReasoningContentOnAssistantMessages: true } },
    loss: 1,
    transformRequest: addReasoningContent,
  };
  return [
    createFlagRemedy({ supportsDeveloperRole: false }, 0, useSystemRole),
    ...(modelSettings.reasoning === false ? [] : [reasoningContentRemedy]),
    createFlagRemedy({ requiresAssistantAfterToolResult: true }, 1, insertAssistantMessages),
    createFlagRemedy({ requiresToolResultName: true }, 1, { toolResultNames: true }),
    ...(hasReasoningContent ? [createFlagRemedy({ requiresThinkingAsText: true }, 2)] : []),
    createFlagRemedy({ requiresStringContent: true }, 1, mapMessages(flattenContent)),
    createFlagRemedy({ maxTokensField: otherLimitField }, 0, { renameFields: { [limitField]: otherLimitField } }),
    createFlagRemedy({ supportsStore: false }, 0, { omitFields: ['store'] }),
    createFlagRemedy({ supportsUsageInStreaming: false }, 2, { omitFields: ['stream_options'] }),
    createFlagRemedy({ supportsStrictMode: false }, 0, { omitFields: ['tools.*.function.strict'] }),
    ...listCacheRemedies(),
    createFlagRemedy({ visibleReasoningDetailTypes: ['response.output_text', 'response.text'] }, 1),
  ];
}

function listResponsesRemedies({ request }: RemedyContext): Remedy[] {
  return [
    createFlagRemedy({ supportsDeveloperRole: false }, 0, useSystemRole),
    ...('instructions' in request ? [] : [createFlagRemedy({ supportsInstructions: true }, 1, moveToInstructions)]),
    createFlagRemedy({ supportsStore: false }, 0, { omitFields: ['store'] }),
    createFlagRemedy({ supportsStrictMode: false }, 0, { omitFields: ['tools.*.strict'] }),
    createFlagRemedy({ supportsTemperature: false }, 2, { omitFields: ['temperature'] }),
    ...listCacheRemedies(),
  ];
}

function listCacheRemedies(): Remedy[] {
  return [
    createFlagRemedy({ supportsLongCacheRetention: false }, 2, { omitFields: ['prompt_cache_retention'] }),
    createFlagRemedy({ supportsPromptCacheKey: false }, 2, {
      omitFields: ['prompt_cache_key', 'prompt_cache_retention'],
    }),
  ];
}

function listReasoningRemedies({ api, request, modelSettings }: RemedyContext): Remedy[] {
  const effortPath = api === CHAT_API ? 'reasoning_effort' : 'reasoning.effort';
  const hasEffort = 'reasoning_effort' in request || (api === RESPONSES_API && 'reasoning' in request);
  const effortRemedies = ['medium', 'low', 'high'].map((effort) => {
    const reasoningEffortMap = Object.fromEntries(THINKING_LEVELS.map((level) => [level, effort]));
    return createFlagRemedy({ reasoningEffortMap }, 1, { setFields: { [effortPath]: effort } });
  });
  if (api !== CHAT_API) {
    const omitFields = api === RESPONSES_API ? ['reasoning', 'include'] : ['thinking', 'output_config'];
    const disableReasoning: Transform = (body) => useSystemRole(transformRequest(body, { omitFields }));
    return [
      ...(hasEffort ? effortRemedies : []),
      { input: { reasoning: false }, loss: 3, transformRequest: disableReasoning },
    ];
  }

  const level = String(modelSettings.thinkingLevel ?? DEFAULT_THINKING_LEVEL);
  const isEnabled = level !== 'off';
  const formatRemedies = [
    createFlagRemedy({ thinkingFormat: 'qwen-chat-template' }, 1, {
      omitFields: ['reasoning_effort'],
      setFields: { 'chat_template_kwargs.enable_thinking': isEnabled },
    }),
    createFlagRemedy({ thinkingFormat: 'qwen' }, 1, {
      omitFields: ['reasoning_effort'],
      setFields: { enable_thinking: isEnabled },
    }),
    createFlagRemedy({ thinkingFormat: 'openrouter' }, 1, {
      omitFields: ['reasoning_effort'],
      setFields: { 'reasoning.effort': request.reasoning_effort ?? (isEnabled ? level : 'none') },
    }),
  ];
  const effortToggle = hasEffort
    ? createFlagRemedy({ supportsReasoningEffort: false }, 3, { omitFields: ['reasoning_effort'] })
    : createFlagRemedy({ supportsReasoningEffort: true }, 1, {
        setFields: { reasoning_effort: isEnabled ? level : 'none' },
      });
  if (!hasEffort && modelSettings.reasoning !== true) return [];
  return [...(hasEffort ? effortRemedies : []), effortToggle, ...formatRemedies];
}

/** OpenClaw has a flag for each schema keyword that the plugin could remove. */
function listSchemaRemedies(transformRemedies: readonly Remedy[]): Remedy[] {
  return transformRemedies.flatMap((remedy) => {
    const keywords = (remedy.input.request as RequestTransforms).omitToolSchemaKeywords;
    return keywords ? [{ ...remedy, input: { compat: { unsupportedToolSchemaKeywords: keywords } } }] : [];
  });
}

/** These depend on a reply's content, so only a run of the agent can try them. */
function listPluginRemedies({ api }: RemedyContext): Remedy[] {
  const chatInputs = [{ keepToolCallsOnStop: true }, { replayThoughtSignatures: true }];
  return [...(api === CHAT_API ? chatInputs : []), { rejectedExecPlaceholder: '[content]' }].map((input) => ({
    input,
    loss: 1,
  }));
}

/** Creates the remedy that sets the `compat` flags. `effect` is omitted if no change of the request can be predicted. */
function createFlagRemedy(compat: Fields, loss: RemedyLoss, effect?: RequestTransforms | Transform): Remedy {
  if (!effect) return { input: { compat }, loss };
  const transform: Transform = typeof effect === 'function' ? effect : (request) => transformRequest(request, effect);
  return { input: { compat }, loss, transformRequest: transform };
}

/** Returns the transform that replaces each message, or each input item, by what `replace` returns for it. */
function mapMessages(replace: (message: Fields, previous: Fields | undefined) => Fields | Fields[]): Transform {
  return (request) => {
    const field = 'messages' in request ? 'messages' : 'input';
    if (!Array.isArray(request[field])) return request;
    const messages = listObjects(request[field]);
    return { ...request, [field]: messages.flatMap((message, index) => replace(message, messages[index - 1])) };
  };
}

function useSystemRole(request: RequestBody): RequestBody {
  return mapMessages((message) => (message.role === 'developer' ? { ...message, role: 'system' } : message))(request);
}

function insertAssistantMessages(request: RequestBody): RequestBody {
  return mapMessages((message, previous) => {
    if (message.role === 'assistant') return { ...message, content: message.content ?? '' };
    const followsToolResult = message.role === 'user' && previous?.role === 'tool';
    return followsToolResult
      ? [{ role: 'assistant', content: 'I have processed the tool results.' }, message]
      : message;
  })(request);
}

function flattenContent(message: Fields): Fields {
  const parts = listObjects(message.content);
  const isTextOnly = Array.isArray(message.content) && parts.every(({ type }) => type === 'text');
  return isTextOnly ? { ...message, content: parts.map(({ text }) => text).join('\n') } : message;
}

function moveToInstructions(request: RequestBody): RequestBody {
  const [first, ...input] = listObjects(request.input);
  if (first?.role !== 'system' && first?.role !== 'developer') return request;
  const instructions = typeof first.content === 'string' ? first.content : listObjects(first.content)[0]?.text;
  return { ...request, input, instructions };
}

/** Removes the constraints that llama.cpp cannot compile into a grammar. */
function applyLlamaCppProfile(request: RequestBody): RequestBody {
  const body = transformRequest(request, { omitToolSchemaKeywords: ['pattern'] });
  for (const schema of listToolSchemas(body)) if (Number(schema.maxLength) >= 2000) delete schema.maxLength;
  return body;
}
