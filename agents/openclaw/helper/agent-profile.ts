/** Translates the selected Agent Profiles into edits of openclaw.json. */
import type {
  AgentProfileRequest,
  AgentRuntimeOperationResultV1,
  ConfigEdit,
  EditPath,
  ScopedAgentProfile,
} from 'modelfit/package';
import { PROMPT_PLUGIN_ID, type PromptSettings } from '../optimizations/artifacts/agent-profile/prompt.ts';
import { isReservedProviderKey } from './built-in-providers.ts';
import {
  createDefaultEdit,
  createEdit,
  createLeafEdits,
  createPluginEdits,
  createRefusal,
  getPluginDisabledReason,
  listAgents,
  normalizeId,
  type OpenClawConfig,
} from './config.ts';
import { getIncludeRefusal, loadConfig } from './loader.ts';

export const PERSONALITY_PATH: EditPath = ['plugins', 'entries', 'openai', 'config', 'personality'];
/** With `responseStyle: off`, a prompt ends before this heading. */
const STYLE_SECTION = /^## Response style$.*/ms;

export default function proposeAgentProfileEdits(request: AgentProfileRequest): AgentRuntimeOperationResultV1 {
  const loaded = loadConfig(request);
  const { defaults, agents } = request.input;
  const pathsById = new Map(listAgents(loaded.effective).map(({ id, path }) => [id, path]));
  if (pathsById.size === 0) pathsById.set('main', ['agents', 'entries', 'main']);
  const unknownId = Object.keys(agents).find((id) => !pathsById.has(id));
  if (unknownId) return createRefusal(`the choices list an agent that openclaw.json does not have: ${unknownId}`);

  const prompt = getPromptEdits(request, loaded.effective);
  const edits = [
    ...getScopeEdits(['agents', 'defaults'], defaults),
    ...Object.entries(agents).flatMap(([id, scope]) => getScopeEdits(pathsById.get(id) as EditPath, scope, defaults)),
    // Lean leaves Tool Search at OpenClaw's default. This empty edit lets core report a layer that overrides it.
    ...([defaults, ...Object.values(agents)].some(isLean)
      ? [createDefaultEdit(['tools', 'toolSearch'], undefined)]
      : []),
    ...(isStyleOff(defaults) ? [createEdit(PERSONALITY_PATH, 'off')] : []),
    ...prompt.edits,
  ];
  const refusal = getIncludeRefusal(loaded, edits);
  return refusal ? createRefusal(refusal) : { protocol: 1, edits, claims: prompt.claims };
}

function getScopeEdits(
  path: EditPath,
  scope: ScopedAgentProfile | undefined,
  inherited?: ScopedAgentProfile,
): ConfigEdit[] {
  if (!scope) return [];
  const localModelLean = isLean(scope) || isLean(inherited) ? isLean(scope) : undefined;
  const settings = { experimental: { localModelLean }, thinkingDefault: scope.profile.thinkingLevel };
  return createLeafEdits(path, settings).map((edit) => ({ ...edit, default: !scope.chosen }));
}

function getPromptEdits(
  { identity, input: { defaults, agents }, artifacts }: AgentProfileRequest,
  config: OpenClawConfig,
): { edits: ConfigEdit[]; claims: string[] } {
  if (![defaults, ...Object.values(agents)].some((scope) => scope?.prompt)) return { edits: [], claims: [] };
  const disabledReason = getPluginDisabledReason(PROMPT_PLUGIN_ID, config);
  if (disabledReason) {
    return { edits: [], claims: [`the prompt is left out: it needs ${PROMPT_PLUGIN_ID}, but ${disabledReason}`] };
  }

  const { inSandbox, model } = identity.inference;
  const viaHook = isReservedProviderKey(inSandbox.providerKey);
  const settings: PromptSettings = {
    provider: normalizeId(inSandbox.providerKey),
    model: model.id,
    viaHook,
    defaults: splitPrompt(defaults),
    agents: Object.fromEntries(Object.entries(agents).map(([id, scope]) => [id, splitPrompt(scope)])),
  };
  const entry = { config: settings, ...(viaHook && { hooks: { allowConversationAccess: true } }) };
  return {
    edits: createPluginEdits(PROMPT_PLUGIN_ID, artifacts['agent-profile'], entry),
    claims: [`OpenClaw adds the Agent Profile's prompt${viaHook ? ', except under `agent exec`' : ''}`],
  };
}

function splitPrompt(scope: ScopedAgentProfile | undefined): string[] {
  const text = scope?.prompt?.text ?? '';
  return (isStyleOff(scope) ? text.replace(STYLE_SECTION, '') : text).trim().split('$');
}

function isLean(scope: ScopedAgentProfile | undefined): boolean {
  return scope?.profile.section.toolProfile === 'lean';
}

function isStyleOff(scope: ScopedAgentProfile | undefined): boolean {
  return scope?.profile.settings.responseStyle === 'off';
}
