import { isDeepStrictEqual } from 'node:util';
import type { ContractInput } from 'modelfit/catalog';
import type { AgentRuntimeOperationResultV1, ConfigEdit, OptimizeRequest } from 'modelfit/package';
import { getValue } from '../../_shared/config-values.ts';
import { findModelEntry, type ModelEntry, type PiDocuments } from './documents.ts';

type Input = ContractInput<'pi', 'pi.model-compat', 1>;
type Definition = Partial<ModelEntry> | undefined;

interface Setting {
  /** Relative to a model's entry or override. */
  readonly path: readonly string[];
  readonly value: unknown;
}

const CHAT = 'openai-completions';
const RESPONSES = 'openai-responses';
const MESSAGES = 'anthropic-messages';
const ALL_APIS = [CHAT, RESPONSES, MESSAGES];

/** The APIs for which Pi reads each setting. A flag that is not listed applies to chat completions only. */
const APIS_BY_SETTING: Readonly<Record<string, readonly string[]>> = {
  allowEmptySignature: [MESSAGES],
  contextWindow: ALL_APIS,
  forceAdaptiveThinking: [MESSAGES],
  maxTokens: ALL_APIS,
  modelfitRequest: ALL_APIS,
  promptCacheKeyMode: [CHAT, RESPONSES],
  reasoning: ALL_APIS,
  samplingParams: [CHAT, RESPONSES],
  sendSessionAffinityHeaders: [CHAT, MESSAGES],
  supportsCacheControlOnTools: [MESSAGES],
  supportsDeveloperRole: [CHAT, RESPONSES],
  supportsEagerToolInputStreaming: [MESSAGES],
  supportsExplicitPromptCacheMode: [RESPONSES],
  supportsLongCacheRetention: ALL_APIS,
  supportsMaxOutputTokens: [RESPONSES],
  supportsMessageThreads: [MESSAGES],
  supportsMidConvoEffort: [RESPONSES, MESSAGES],
  supportsMidConvoSystemMessages: ALL_APIS,
  supportsOpenAIGrammarTools: [CHAT, RESPONSES],
  supportsStrictMode: [CHAT, RESPONSES],
  supportsStrictTools: [MESSAGES],
  supportsTemperature: [MESSAGES],
  supportsToolSearch: [RESPONSES],
  thinkingLevelMap: ALL_APIS,
};

/** The values to which the manifest's safeguards can change a user's own, by path. */
const SAFEGUARD_VALUES: Readonly<Record<string, unknown>> = {
  reasoning: false,
  'compat.supportsReasoningEffort': false,
  'compat.supportsDeveloperRole': false,
  'compat.supportsStore': false,
  'samplingParams.temperature': 1,
};
const LIMITS = ['maxTokens', 'contextWindow'];
const EXTENSION = 'request-transforms';

/**
 * Returns the edits that put `request.input` into effect for one model. A setting goes to `modelOverrides`, the layer
 * that Pi applies last. If the user has it in the model's entry, it goes there, so that core sees the conflict.
 */
export default function applyModelCompat(request: OptimizeRequest<Input>): AgentRuntimeOperationResultV1 {
  const { input, identity } = request;
  const { inSandbox, model, api } = identity.inference;
  const documents: PiDocuments = request.documents;
  const provider = documents.models?.providers?.[inSandbox.providerKey];
  const entry = findModelEntry(provider, model.id);
  const override = provider?.modelOverrides?.[model.id];

  const getUserValue = (path: readonly string[]): unknown => getValue(override, path) ?? getValue(entry, path);
  const settings = listSettings(input).filter(({ path, value }) => {
    const isWithinLimit = LIMITS.includes(path.join('.')) && Number(getUserValue(path)) <= Number(value);
    return !isWithinLimit;
  });
  const refusal =
    describeUnusedSetting(settings, api) ??
    describeUserConflict(settings, getUserValue) ??
    describeTemplateConflict(input, [entry, override]) ??
    describeDisabledExtension(input, documents);
  if (refusal) return { protocol: 1, edits: [], refusal };

  const edits = settings.map(({ path, value }): ConfigEdit => {
    const isInEntry = getValue(override, path) === undefined && getValue(entry, path) !== undefined;
    const owner = isInEntry ? ['models', { where: 'id', equals: model.id }] : ['modelOverrides', model.id];
    return { file: 'models', path: ['providers', inSandbox.providerKey, ...owner, ...path], value };
  });
  if (input.request) {
    const member = `${request.artifacts[EXTENSION]?.directory}/index.js`;
    edits.push({ file: 'settings', path: ['extensions', { member }], value: true });
  }
  const names = settings.map(({ path }) => path.at(-1)).join(', ');
  return { protocol: 1, edits, claims: names ? [`Pi shapes requests for ${model.id} with ${names}`] : [] };
}

function listSettings({ compat, chatTemplate, request, ...fields }: Input): Setting[] {
  const { reasoning, maxTokens, contextWindow, thinkingLevelMap, samplingParams } = fields;
  const listMembers = (path: readonly string[], values: object = {}): Setting[] =>
    Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : { path: [...path, name], value }));

  const usesArgs = chatTemplate?.field === 'chat_template_args';
  const templateArguments = {
    ...chatTemplate?.kwargs,
    ...(chatTemplate?.thinkingSwitch && { [chatTemplate.thinkingSwitch]: { $var: 'thinking.enabled' } }),
  };
  // Pi sends template arguments only for a reasoning model, in the format that belongs to their field.
  const templateFlags = chatTemplate && { thinkingFormat: usesArgs ? 'baseten' : 'chat-template' };
  return [
    ...listMembers([], { reasoning: chatTemplate ? true : reasoning, maxTokens, contextWindow }),
    ...listMembers(['thinkingLevelMap'], thinkingLevelMap),
    ...listMembers(['samplingParams'], samplingParams),
    ...listMembers(['compat'], { ...compat, ...templateFlags, modelfitRequest: request }),
    ...listMembers(['compat', usesArgs ? 'chatTemplateArgs' : 'chatTemplateKwargs'], templateArguments),
  ];
}

function describeUnusedSetting(settings: readonly Setting[], api: string): string | undefined {
  const unusedName = settings
    .map(({ path }) => String(path[0] === 'compat' ? path[1] : path[0]))
    .find((name) => !(APIS_BY_SETTING[name] ?? [CHAT]).includes(api));
  return (
    unusedName && `Pi reads ${unusedName} for ${(APIS_BY_SETTING[unusedName] ?? [CHAT]).join(', ')} only, got ${api}`
  );
}

/** Core would let the user's value win silently where it is the one that a safeguard lists. */
function describeUserConflict(
  settings: readonly Setting[],
  getUserValue: (path: readonly string[]) => unknown,
): string | undefined {
  const conflict = settings.find(({ path, value }) => {
    const userValue = getUserValue(path);
    const isSafeguard = LIMITS.includes(path.join('.')) || SAFEGUARD_VALUES[path.join('.')] === value;
    return userValue !== undefined && !isDeepStrictEqual(userValue, value) && !isSafeguard;
  });
  if (!conflict) return undefined;
  return `the profile needs ${conflict.path.join('.')} = ${JSON.stringify(conflict.value)}, but models.json sets another value for this model. Remove it there`;
}

/** Pi merges sampling parameters into the request shallowly, so their template arguments replace the generated ones. */
function describeTemplateConflict({ chatTemplate }: Input, definitions: readonly Definition[]): string | undefined {
  const field = chatTemplate?.field ?? 'chat_template_kwargs';
  const hasTemplateArguments = definitions
    .flatMap((layer) => [layer?.samplingParams, ...Object.values(layer?.samplingParamsByThinkingLevel ?? {})])
    .some((params) => params?.[field]);
  if (!chatTemplate || !hasTemplateArguments) return undefined;
  return `${field} under samplingParams or samplingParamsByThinkingLevel in models.json would replace the profile's template arguments. Move it to compat.chatTemplateKwargs`;
}

function describeDisabledExtension({ request }: Input, { settings }: PiDocuments): string | undefined {
  const entries = Array.isArray(settings?.extensions) ? settings.extensions : [];
  const exclusion = entries.find((entry) => /^[-!]/.test(entry) && entry.includes(EXTENSION));
  if (!request || !exclusion) return undefined;
  return `the profile needs modelfit's ${EXTENSION} extension, which an entry of extensions in settings.json disables. Remove that entry`;
}
