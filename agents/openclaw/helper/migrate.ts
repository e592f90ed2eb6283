/** Replaces OpenClaw's lean and GPT-5 personality keys with the equivalent Agent Profile choices. */
import type { AgentProfileChoice, AgentRuntimeOperationResultV1, ConfigEdit, MigrateRequest } from 'modelfit/package';
import { describeModelName } from '../../_shared/model-name.ts';
import { PERSONALITY_PATH } from './agent-profile.ts';
import {
  createEdit,
  createRefusal,
  createRemoval,
  getDefaultsScope,
  listAgents,
  normalizeId,
  type OpenClawConfig,
} from './config.ts';
import { getIncludeRefusal, loadConfig } from './loader.ts';
import { getModelSelection } from './models.ts';

interface MigrationStep {
  readonly edits: ConfigEdit[];
  /** The choice for all agents that replaces the removed keys. */
  readonly defaults?: AgentProfileChoice;
  /** The agent that needs the lean Agent Profile as a choice of its own. */
  readonly leanAgentId?: string;
  readonly claim?: string;
}

const LEAN_CHOICE = { agentProfileId: 'openclaw/small' };

/** Returns the edits that remove the keys, and the choices as `output`. `localModelLean: false` is left as it is. */
export default function migrateConfig(request: MigrateRequest): AgentRuntimeOperationResultV1 {
  const loaded = loadConfig(request);
  const steps = [...getLeanSteps(loaded.effective), getPersonalityStep(loaded.effective)];
  const edits = steps.flatMap((step) => step.edits);
  const [defaults, conflictingDefaults] = steps.flatMap((step) => step.defaults ?? []);
  const refusal = conflictingDefaults
    ? 'localModelLean and the GPT-5 personality each need an Agent Profile for all agents. Remove one of the two'
    : getIncludeRefusal(loaded, edits);
  if (refusal) return createRefusal(refusal);
  const list = steps.flatMap(({ leanAgentId: id }) => (id === undefined ? [] : [{ id, ...LEAN_CHOICE }]));
  const claims = steps.flatMap(({ claim }) => claim ?? []);
  return { protocol: 1, edits, claims, output: { agents: { defaults, list } } };
}

function getLeanSteps(config: OpenClawConfig): MigrationStep[] {
  const isLeanByDefault = config.agents?.defaults?.experimental?.localModelLean === true;
  return [getDefaultsScope(config), ...listAgents(config)].flatMap(({ config: agent, id, path }): MigrationStep[] => {
    if (agent?.experimental?.localModelLean !== true) return [];
    const isOnlyKey = Object.keys(agent.experimental).length === 1;
    const edits = [createRemoval([...path, 'experimental', ...(isOnlyKey ? [] : ['localModelLean'])])];
    if (id === undefined) return [{ edits, defaults: LEAN_CHOICE }];
    return [{ edits, leanAgentId: isOnlyKey && isLeanByDefault ? undefined : id }];
  });
}

function getPersonalityStep(config: OpenClawConfig): MigrationStep {
  const overlays = config.agents?.defaults?.promptOverlays;
  const pluginPersonality = config.plugins?.entries?.openai?.config?.personality;
  const personality = overlays?.gpt5?.personality ?? pluginPersonality;
  const edits = overlays ? [createRemoval(['agents', 'defaults', 'promptOverlays'])] : [];
  if (personality === undefined) return { edits };

  const { model } = getModelSelection(config);
  if (model && describeModelName(model.modelId).familyId !== 'gpt-5') {
    const claim = "the GPT-5 personality stays in the OpenAI plugin's config, because the agent runs another model";
    return { edits: overlays ? [...edits, createEdit(PERSONALITY_PATH, personality)] : [], claim };
  }
  const responseStyle = normalizeId(String(personality)).replace(/^on$/, 'friendly');
  return {
    edits: [...edits, ...(pluginPersonality === undefined ? [] : [createRemoval(PERSONALITY_PATH)])],
    defaults: { agentProfileId: 'openclaw/gpt-5', settings: { responseStyle } },
  };
}
