/** The remedies that change how Pi asks for reasoning, and how it sends earlier reasoning back. */
import type { Remedy, RemedyContext, RequestBody } from 'modelfit/package';
import {
  createRemedy,
  type Fields,
  listMessages,
  moveThinkingToText,
  renameRole,
} from '../../_shared/request-edits.ts';

const LEVELS = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
/** The effort values that servers accept, at the indexes of the corresponding `LEVELS`. */
const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high'];
const DEFAULT_BUDGETS: Readonly<Record<string, number>> = { minimal: 1024, low: 2048, medium: 8192, high: 16384 };
const MIN_ANSWER_TOKENS = 1024;
const CONTROL_FIELDS = ['reasoning_effort', 'reasoning', 'thinking', 'enable_thinking', 'chat_template_kwargs'];

/** The fields of each `thinkingFormat` for `effort`, which is undefined when thinking is off. */
const CONTROLS_BY_FORMAT: Readonly<Record<string, (effort: string | undefined) => Fields>> = {
  openai: (effort) => ({ reasoning_effort: effort }),
  openrouter: (effort) => ({ reasoning: { effort: effort ?? 'none' } }),
  deepseek: (effort) => ({ thinking: { type: effort ? 'enabled' : 'disabled' }, reasoning_effort: effort }),
  qwen: (effort) => ({ enable_thinking: Boolean(effort), reasoning_effort: effort }),
  'qwen-chat-template': (effort) => ({
    chat_template_kwargs: { enable_thinking: Boolean(effort), preserve_thinking: true },
  }),
  together: (effort) => ({ reasoning: { enabled: Boolean(effort) }, reasoning_effort: effort }),
  zai: (effort) => ({
    thinking: effort ? { type: 'enabled', clear_thinking: false } : { type: 'disabled' },
    reasoning_effort: effort,
  }),
  'string-thinking': (effort) => ({ thinking: effort ?? 'none' }),
};

/** Returns the reasoning remedies for `context`, in the order in which their effects combine. */
export function listReasoningRemedies(context: RemedyContext): Remedy[] {
  const isChat = context.api === 'openai-completions';
  const replayRemedies = isChat
    ? [createRemedy(2, { compat: { requiresThinkingAsText: true } }, moveThinkingToText)]
    : [];
  if (!isReasoningModel(context)) return [...(isChat ? listEnablingRemedies(context) : []), ...replayRemedies];
  return [
    ...listLevelRemedies(context),
    ...(isChat ? listFormatRemedies(context) : []),
    ...(context.api === 'anthropic-messages' ? listAdaptiveRemedies(context) : []),
    ...replayRemedies,
    ...(isChat ? [true, false].map(createReasoningContentRemedy) : []),
    createRemedy(3, { reasoning: false }, (body) => {
      removeControls(body, context, [...CONTROL_FIELDS, 'include', 'output_config']);
      renameRole(body, 'developer', 'system');
      setEmptyReasoningContent(body, false);
    }),
  ];
}

/** Whether Pi treated the model as a reasoning model when it sent `context.request`. */
export function isReasoningModel({ input, modelSettings, request }: RemedyContext): boolean {
  if (input.chatTemplate) return true;
  // Pi's catalog can declare a reasoning model, which then shows only in the request.
  const samplingParams = Object(modelSettings.samplingParams);
  const hasControl = CONTROL_FIELDS.some((field) => field in request && !(field in samplingParams));
  return Boolean(input.reasoning ?? modelSettings.reasoning ?? (hasControl && !input.request));
}

/** Lowers the thinking budget of the Messages request `body` so that its output limit leaves room for an answer. */
export function clampThinkingBudget(body: Fields): void {
  const thinking = Object(body.thinking);
  if (thinking.budget_tokens === undefined) return;
  const room = Math.max(0, Number(body.max_tokens) - MIN_ANSWER_TOKENS);
  thinking.budget_tokens = Math.min(thinking.budget_tokens, room) || MIN_ANSWER_TOKENS;
}

/** Declaring a reasoning model is predicted for a host that Pi does not recognize, where it adds `reasoning_effort`. */
function listEnablingRemedies(context: RemedyContext): Remedy[] {
  const level = getLevel(context);
  const addEffort = (body: Fields): void => {
    if (level !== 'off' && getFlag(context, 'supportsReasoningEffort') !== false) body.reasoning_effort ??= level;
  };
  return [
    createRemedy(2, { reasoning: true }, addEffort),
    createRemedy(2, { reasoning: true, compat: { requiresReasoningContentOnAssistantMessages: true } }, (body) => {
      addEffort(body);
      setEmptyReasoningContent(body, true);
    }),
  ];
}

/** Maps the level in use to each other effort value, nearest first. Of two equally near, the higher comes first. */
function listLevelRemedies(context: RemedyContext): Remedy[] {
  const current = findEffort(context.request);
  if (!current) return [];
  const level = getLevel(context);
  const getDistance = (effort: string): number => Math.abs(EFFORTS.indexOf(effort) - LEVELS.indexOf(level) - 0.1);
  return EFFORTS.filter((effort) => effort !== current.owner[current.field])
    .toSorted((a, b) => getDistance(a) - getDistance(b))
    .map((effort) =>
      createRemedy(effort === 'none' ? 3 : 1, { thinkingLevelMap: { [level]: effort } }, (body) => {
        const location = findEffort(body);
        if (location) location.owner[location.field] = effort;
      }),
    );
}

/** A server can ignore the fields of another format, so a format counts as a possible loss of reasoning. */
function listFormatRemedies(context: RemedyContext): Remedy[] {
  const level = getLevel(context);
  const sendsEffort = getFlag(context, 'supportsReasoningEffort') !== false;
  const formats = context.input.chatTemplate ? [] : Object.entries(CONTROLS_BY_FORMAT);
  return [
    ...formats.map(([thinkingFormat, createControls]) =>
      createRemedy(3, { compat: { thinkingFormat } }, (body) => {
        const location = findEffort(body);
        const effort = level === 'off' ? undefined : String(location?.owner[location.field] ?? level);
        removeControls(body, context, CONTROL_FIELDS);
        for (const [field, value] of Object.entries(createControls(effort))) {
          if (value !== undefined && (sendsEffort || field !== 'reasoning_effort')) body[field] ??= value;
        }
      }),
    ),
    createRemedy(2, { compat: { supportsReasoningEffort: false } }, (body) =>
      removeControls(body, context, ['reasoning_effort']),
    ),
  ];
}

function listAdaptiveRemedies(context: RemedyContext): Remedy[] {
  const { type } = Object(context.request.thinking);
  if (type !== 'enabled' && type !== 'adaptive') return [];
  const level = getLevel(context);
  const budgetLevel = level in DEFAULT_BUDGETS ? level : 'high';
  const budget = { ...DEFAULT_BUDGETS, ...Object(context.modelSettings.thinkingBudgets) }[budgetLevel];
  return [
    createRemedy(1, { compat: { forceAdaptiveThinking: type === 'enabled' } }, (body) => {
      if (!body.thinking) return;
      const { display } = Object(body.thinking);
      delete body.output_config;
      if (type === 'adaptive') body.thinking = { type: 'enabled', budget_tokens: budget, display };
      else {
        body.thinking = { type: 'adaptive', display };
        body.output_config = { effort: getLevelMap(context)[level] ?? (level === 'minimal' ? 'low' : budgetLevel) };
      }
      clampThinkingBudget(body);
    }),
  ];
}

function createReasoningContentRemedy(isRequired: boolean): Remedy {
  const input = { compat: { requiresReasoningContentOnAssistantMessages: isRequired } };
  return createRemedy(0, input, (body) => setEmptyReasoningContent(body, isRequired));
}

function setEmptyReasoningContent(body: Fields, isPresent: boolean): void {
  for (const message of listMessages(body, 'assistant')) {
    if (isPresent) message.reasoning_content ??= '';
    else if (message.reasoning_content === '') delete message.reasoning_content;
  }
}

/** Removes the `fields` of `body` that Pi generated. Those in the user's `samplingParams` stay. */
function removeControls(body: Fields, { modelSettings }: RemedyContext, fields: readonly string[]): void {
  for (const field of fields) if (!(field in Object(modelSettings.samplingParams))) delete body[field];
}

/** Returns the location of the effort value in `body`. */
function findEffort(body: RequestBody): { owner: Fields; field: string } | undefined {
  const locations = [
    { owner: body, field: 'reasoning_effort' },
    { owner: body, field: 'thinking' },
    { owner: Object(body.reasoning), field: 'effort' },
    { owner: Object(body.output_config), field: 'effort' },
  ];
  return locations.find(({ owner, field }) => typeof owner[field] === 'string');
}

/** Returns the thinking level in use. Pi offers the two highest only for a model that maps them. */
function getLevel(context: RemedyContext): string {
  const level = String(context.modelSettings.thinkingLevel ?? 'medium');
  const location = findEffort(context.request);
  const isOffered =
    LEVELS.indexOf(level) < EFFORTS.length || getLevelMap(context)[level] || location?.owner[location.field] === level;
  return isOffered ? level : 'high';
}

function getLevelMap({ input, modelSettings }: RemedyContext): Fields {
  return { ...Object(modelSettings.thinkingLevelMap), ...Object(input.thinkingLevelMap) };
}

function getFlag({ input, modelSettings }: RemedyContext, flag: string): unknown {
  return Object(input.compat)[flag] ?? Object(modelSettings.compat)[flag];
}
