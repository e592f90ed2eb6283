/** The settings of pi.model-compat that can cure a failure, each with its effect on Pi's request. */
import type { Remedy, RemedyContext, RemedyLoss, RemedyTable, RequestBody } from 'modelfit/package';
import {
  createRemedy,
  listMessages,
  lowerOutputLimit,
  type RequestEditor,
  renameRole,
} from '../../_shared/request-edits.ts';
import { listObjects, transformRequest } from '../../_shared/request-transforms.ts';
import { listTransformRemedies } from '../../_shared/transform-remedies.ts';
import { clampThinkingBudget, isReasoningModel, listReasoningRemedies } from './reasoning-remedies.ts';

/** Pi subtracts this and the size of the prompt from the context window to get the output limit. */
const CONTEXT_MARGIN = 4096;
/** In a smaller window, that margin leaves Pi no room for a reply. */
const MIN_DECLARED_CONTEXT = 2 * CONTEXT_MARGIN;
const CHARACTERS_PER_TOKEN = 4;

const table: RemedyTable = {
  contract: { id: 'pi.model-compat', version: 1 },
  listRemedies: (context) => [
    ...listReasoningRemedies(context),
    ...listFlagRemedies(context),
    ...listTransformRemedies(context),
  ],
  limitOutput,
  limitContext,
};

export default table;

function limitOutput(tokenCount: number): Remedy {
  return createRemedy(1, { maxTokens: tokenCount }, (body) => setOutputLimit(body, tokenCount));
}

/** The predicted output limit is approximate, because Pi estimates the prompt from more than the request shows. */
function limitContext(tokenCount: number): Remedy {
  if (tokenCount < MIN_DECLARED_CONTEXT) return limitOutput(Math.floor(tokenCount / 4));
  return createRemedy(1, { contextWindow: tokenCount }, (body) => {
    const promptTokens = Math.ceil(JSON.stringify(body).length / CHARACTERS_PER_TOKEN);
    setOutputLimit(body, Math.max(1, tokenCount - promptTokens - CONTEXT_MARGIN));
  });
}

function setOutputLimit(body: Record<string, unknown>, tokenCount: number): void {
  lowerOutputLimit(body, tokenCount);
  clampThinkingBudget(body);
}

function listFlagRemedies(context: RemedyContext): Remedy[] {
  const { api, request } = context;
  const hasStrictTools = listObjects(request.tools).some((tool) => Object(tool.function ?? tool).strict !== undefined);
  // Strict mode also rewrites the tools' schemas, which cannot be undone from the request.
  const listStrictRemedies = (flag: string): Remedy[] => (hasStrictTools ? [setFlag(2, flag, false)] : []);
  const openAiRemedies = [
    setFlag(0, 'supportsDeveloperRole', false, (body) => renameRole(body, 'developer', 'system')),
    setFlag(2, 'promptCacheKeyMode', 'disabled', omitFields('prompt_cache_key')),
    ...listStrictRemedies('supportsStrictMode'),
    createRemedy(2, { samplingParams: { temperature: 1 } }, (body) => Object.assign(body, { temperature: 1 })),
  ];
  switch (api) {
    case 'openai-completions':
      return [...openAiRemedies, ...listChatRemedies(context)];
    case 'openai-responses':
      return [...openAiRemedies, setFlag(3, 'supportsMaxOutputTokens', false, omitFields('max_output_tokens'))];
    case 'anthropic-messages':
      return [
        setFlag(0, 'supportsEagerToolInputStreaming', false, omitFields('tools.*.eager_input_streaming')),
        setFlag(2, 'supportsCacheControlOnTools', false, omitFields('tools.*.cache_control')),
        // An unsigned thinking block that Pi sent as text cannot be told from other text.
        setFlag(1, 'allowEmptySignature', true),
        ...listStrictRemedies('supportsStrictTools'),
      ];
    default:
      return [];
  }
}

function listChatRemedies(context: RemedyContext): Remedy[] {
  const [from, to] =
    'max_tokens' in context.request ? ['max_tokens', 'max_completion_tokens'] : ['max_completion_tokens', 'max_tokens'];
  const developerRole = setFlag(1, 'supportsDeveloperRole', true, (body) => renameRole(body, 'system', 'developer'));
  return [
    setFlag(0, 'maxTokensField', to, (body) => transformRequest(body, { renameFields: { [from]: to } })),
    setFlag(0, 'supportsStore', false, omitFields('store')),
    setFlag(2, 'supportsUsageInStreaming', false, omitFields('stream_options')),
    setFlag(2, 'zaiToolStream', false, omitFields('tool_stream')),
    ...(isReasoningModel(context) ? [developerRole] : []),
    setFlag(0, 'requiresToolResultName', true, (body) => transformRequest(body, { toolResultNames: true })),
    setFlag(0, 'requiresNonNullAssistantContent', true, replaceNullContent),
    setFlag(1, 'requiresAssistantAfterToolResult', true, insertAssistantMessages),
    setFlag(0, 'requiresToolsWithToolHistory', true, (body) => {
      if (listMessages(body, 'tool').length > 0) body.tools ??= [];
    }),
    setFlag(1, 'supportsFinishReason', false),
  ];
}

function setFlag(loss: RemedyLoss, flag: string, value: unknown, editRequest?: RequestEditor): Remedy {
  return createRemedy(loss, { compat: { [flag]: value } }, editRequest);
}

function omitFields(path: string): RequestEditor {
  return (body): RequestBody => transformRequest(body, { omitFields: [path] });
}

function replaceNullContent(body: Record<string, unknown>): void {
  for (const message of listMessages(body, 'assistant')) message.content ??= '';
}

function insertAssistantMessages(body: Record<string, unknown>): void {
  replaceNullContent(body);
  const messages = listMessages(body);
  body.messages = messages.flatMap((message, index) =>
    message.role === 'user' && messages[index - 1]?.role === 'tool'
      ? [{ role: 'assistant', content: 'I have processed the tool results.' }, message]
      : [message],
  );
}
