import type { ContractInput } from 'modelfit/catalog';
import type { AgentRuntimeOperationResultV1, ConfigEdit, OptimizeRequest } from 'modelfit/package';
import { listLeaves, type Mapping } from '../../_shared/config-values.ts';
import { describeIneffectiveEdit, isFlagSet, readSetup, type Setup } from './config.ts';
import { hasOAuthLogin } from './keys.ts';
import { createLimitEdits } from './model-settings.ts';
import { findModel, type Model } from './models.ts';

type Input = ContractInput<'opencode', 'opencode.model-compat', 1>;

const PLUGIN = 'model-compat';

/** Returns the edits that put `request.input` into effect for one model. */
export default function applyModelCompat(request: OptimizeRequest<Input>): AgentRuntimeOperationResultV1 {
  const { input, identity } = request;
  const { inSandbox, api } = identity.inference;
  const setup = readSetup(request);
  const model = findModel(setup, inSandbox.providerKey, identity.inference.model.id);
  const providerPath = ['provider', model.providerKey];

  const limit = selectLowerLimits(input, model);
  // Core ranks a user's 0 as the lowest limit, so the plugin sets a limit that replaces one.
  const replacesZero = (['context', 'output'] as const).some((key) => limit[key] && model.entry?.limit?.[key] === 0);
  const limitEdits = replacesZero ? undefined : createLimitEdits(model, limit);
  const edits = [...(limitEdits ?? [])];
  if (input.reasoningField) {
    const path = [...providerPath, 'models', model.modelKey, 'interleaved'];
    edits.push({ file: 'config', path, value: { field: input.reasoningField } });
  }
  const needsPlugin = input.request !== undefined || !limitEdits;
  if (needsPlugin) {
    const value = { ...(input.request && { request: input.request }), ...(!limitEdits && { limit }) };
    edits.push(
      { file: 'config', path: [...providerPath, 'options', 'modelfit', model.modelId], value },
      ...[...listHiddenPlugins(setup), `${request.artifacts[PLUGIN]?.directory}/index.js`].map(
        (member): ConfigEdit => ({ file: 'config', path: ['plugin', { member: String(member) }], value: true }),
      ),
    );
  }
  const refusal =
    (input.reasoningField && api !== 'openai-completions'
      ? `opencode reads reasoningField for openai-completions only, got ${api}`
      : undefined) ??
    (needsPlugin ? describePluginConflict(setup, model) : undefined) ??
    describeIneffectiveEdit(setup, edits);
  if (refusal) return { protocol: 1, edits: [], refusal };
  const claim = `opencode shapes requests for ${model.modelId} with ${Object.keys(input).join(', ')}`;
  return { protocol: 1, edits, claims: [claim] };
}

/** Returns the limits of `input` that are lower than the user's, under opencode's names. */
function selectLowerLimits({ contextWindow, maxOutputTokens }: Input, { entry }: Model): Mapping {
  const userLimits: Mapping = entry?.limit ?? {};
  return Object.fromEntries(
    listLeaves({ context: contextWindow, output: maxOutputTokens })
      .map(({ path, value }) => [String(path[0]), Number(value)] as const)
      .filter(([key, tokenCount]) => tokenCount < Number(userLimits[key] || Infinity)),
  );
}

/** Returns the plugins that a new `plugin` list would hide. Of the files in the global directory, only one list counts. */
function listHiddenPlugins({ layers }: Setup): readonly unknown[] {
  const layer = layers.findLast(({ name, data }) => /^(?:sibling-|config$)/.test(name) && Array.isArray(data.plugin));
  return layer?.name === 'config' ? [] : (layer?.data.plugin ?? []);
}

function describePluginConflict(setup: Setup, { providerKey }: Model): string | undefined {
  const prefix = "the profile needs modelfit's plugin";
  if (isFlagSet(setup.environment.OPENCODE_PURE)) return `${prefix}, which OPENCODE_PURE disables. Unset it`;
  if (hasOAuthLogin(setup, providerKey)) {
    return `${prefix}, which would replace the plugin of the OAuth login for "${providerKey}"`;
  }
  if (listHiddenPlugins(setup).some((plugin) => typeof plugin !== 'string')) {
    return `${prefix}, whose entry would hide the plugin list of another global config file. Merge those files`;
  }
  return undefined;
}
