/** The settings of deepseek-harness.model-compat that can cure a failure, each with its effect on the request. */
import type { Remedy, RemedyContext, RemedyLoss, RemedyTable } from 'modelfit/package';
import {
  createRemedy,
  type Fields,
  listMessages,
  lowerOutputLimit,
  moveThinkingToText,
  type RequestEditor,
  renameRole,
} from '../../_shared/request-edits.ts';
import { type RequestTransforms, transformRequest } from '../../_shared/request-transforms.ts';

const NATIVE_PROVIDER = 'deepseek-official';
/** From the highest to the lowest. */
const EFFORTS = ['high', 'medium', 'low', 'minimal', 'none'];
const MIN_ANSWER_TOKENS = 1024;

/** The fields that each `thinkingFormat` sends in place of `reasoning_effort`. */
const CONTROLS_BY_FORMAT: Readonly<Record<string, (effort: unknown) => Fields>> = {
  openrouter: (effort) => ({ reasoning: { effort } }),
  deepseek: (effort) => ({ thinking: { type: 'enabled' }, reasoning_effort: effort }),
  qwen: () => ({ enable_thinking: true }),
  'qwen-chat-template': () => ({ chat_template_kwargs: { enable_thinking: true, preserve_thinking: true } }),
};

const table: RemedyTable = {
  contract: { id: 'deepseek-harness.model-compat', version: 1 },

  listRemedies: (context) =>
    context.providerKey === NATIVE_PROVIDER ? [] : [...listEffortRemedies(context), ...listFlagRemedies(context)],

  limitOutput: (maxTokens) => limitRequest({ maxTokens }),

  // The harness's prompt and pi-ai's margin leave no room for a reply in a small declared window.
  limitContext: (tokenCount, { providerKey }) =>
    limitRequest({
      maxTokens: Math.floor(tokenCount / 4),
      ...(providerKey !== NATIVE_PROVIDER && tokenCount >= 32_768 && { contextWindow: tokenCount }),
    }),
};

export default table;

function limitRequest(input: { maxTokens: number; contextWindow?: number }): Remedy {
  return createRemedy(1, input, (body) => {
    lowerOutputLimit(body, input.maxTokens);
    const thinking = Object(body.thinking);
    thinking.budget_tokens &&= Math.min(thinking.budget_tokens, input.maxTokens - MIN_ANSWER_TOKENS);
  });
}

/** Maps the level in use to each lower effort value, nearest first, if the user declares the model's levels. */
function listEffortRemedies({ modelSettings, input }: RemedyContext): Remedy[] {
  const level = String(modelSettings.reasoningEffort ?? Object(modelSettings.provider).reasoning);
  const declared = Object(modelSettings.reasoningEfforts)[level];
  if (!declared || level === 'off') return [];
  const current = Object(input.reasoningEfforts)[level] ?? declared;
  return EFFORTS.slice(EFFORTS.indexOf(current) + 1).map((effort) =>
    createRemedy(effort === 'none' ? 3 : 1, { reasoningEfforts: { [level]: effort } }, (body) => {
      body.reasoning_effort &&= effort;
      Object(body.reasoning).effort &&= effort;
    }),
  );
}

function listFlagRemedies(context: RemedyContext): Remedy[] {
  const systemRole = setFlag(0, 'supportsDeveloperRole', false, (body) => renameRole(body, 'developer', 'system'));
  switch (context.api) {
    case 'openai-completions':
      return [systemRole, ...listChatRemedies(context), ...listChatReasoningRemedies(context)];
    case 'openai-responses':
      return [systemRole];
    case 'anthropic-messages':
      return [
        setFlag(0, 'supportsEagerToolInputStreaming', false, { omitFields: ['tools.*.eager_input_streaming'] }),
        setFlag(2, 'supportsCacheControlOnTools', false, { omitFields: ['tools.*.cache_control'] }),
        setFlag(1, 'allowEmptySignature', true),
      ];
    default:
      return [];
  }
}

function listChatRemedies({ request }: RemedyContext): Remedy[] {
  const [from, to] =
    'max_tokens' in request ? ['max_tokens', 'max_completion_tokens'] : ['max_completion_tokens', 'max_tokens'];
  return [
    setFlag(0, 'maxTokensField', to, { renameFields: { [from]: to } }),
    setFlag(0, 'supportsStore', false, { omitFields: ['store'] }),
    setFlag(0, 'supportsStrictMode', false, { omitFields: ['tools.*.function.strict'] }),
    setFlag(2, 'supportsUsageInStreaming', false, { omitFields: ['stream_options'] }),
    setFlag(0, 'requiresToolResultName', true, { toolResultNames: true }),
    setFlag(1, 'requiresAssistantAfterToolResult', true, { nonNullContent: true, assistantAfterToolResult: true }),
  ];
}

/** A server can ignore the fields of another format, so a format counts as a possible loss of reasoning. */
function listChatReasoningRemedies({ request, modelSettings }: RemedyContext): Remedy[] {
  if (!request.reasoning_effort && !modelSettings.reasoningEfforts) return [];
  const formats = request.reasoning_effort && !request.thinking ? Object.entries(CONTROLS_BY_FORMAT) : [];
  return [
    ...formats.map(([format, createControls]) =>
      setFlag(3, 'thinkingFormat', format, ({ reasoning_effort: effort, ...body }) => ({
        ...body,
        ...createControls(effort ?? request.reasoning_effort),
      })),
    ),
    setFlag(2, 'supportsReasoningEffort', false, { omitFields: ['reasoning_effort'] }),
    setFlag(2, 'requiresThinkingAsText', true, moveThinkingToText),
    setFlag(0, 'requiresReasoningContentOnAssistantMessages', true, (body) => {
      for (const message of listMessages(body, 'assistant')) message.reasoning_content ??= '';
    }),
  ];
}

function setFlag(loss: RemedyLoss, flag: string, value: unknown, effect?: RequestEditor | RequestTransforms): Remedy {
  const editRequest = typeof effect === 'object' ? (body: Fields): Fields => transformRequest(body, effect) : effect;
  return createRemedy(loss, { compat: { [flag]: value } }, editRequest);
}
