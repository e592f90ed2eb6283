import { createHash } from 'node:crypto';
import type { ContractInput } from 'modelfit/catalog';
import type { AgentRuntimeOperationResultV1, ConfigEdit, OperationArtifact, OptimizeRequest } from 'modelfit/package';

type Input = ContractInput<'langchain-deepagents-code', 'deepagents.harness-profile', 1>;

const PLUGIN_SOURCE_DIRECTORY = 'site/modelfit_deepagents/';

/** Proposes the edits that configure the plugin for the route's model and make the agent depend on it. */
export default function applyHarnessProfile(request: OptimizeRequest<Input>): AgentRuntimeOperationResultV1 {
  const { input } = request;
  const plugin = request.artifacts['harness-plugin'];
  const { inSandbox, model, api } = request.identity.inference;
  if (!plugin || api !== 'openai-completions') {
    return { protocol: 1, edits: [], refusal: `the harness plugin serves openai-completions only, got ${api}` };
  }

  // Deep Agents derives a profile's key from the model's class, not from the provider key, and ignores a miss.
  const lookupKey = `openai:${model.id}`;
  if (!input.managedAliasKeys.includes(lookupKey)) {
    return { protocol: 1, edits: [], refusal: `managedAliasKeys lacks ${lookupKey}, so the profile would not attach` };
  }

  const providerPath = ['models', 'providers', inSandbox.providerKey];
  const nonemptyContentPath = ['params', model.id, 'extra_body', 'chat_template_kwargs', 'force_nonempty_content'];
  return {
    protocol: 1,
    edits: [
      ...createSettingsEdits(request, plugin, ['modelfit', 'harness_profiles', inSandbox.providerKey, model.id]),
      // Deep Agents ignores a missing or failed plugin, but exits if it cannot construct the model class.
      { file: 'config', path: [...providerPath, 'class_path'], value: 'modelfit_deepagents.model:ManagedChatOpenAI' },
      ...(input.forceNonemptyContent
        ? [{ file: 'config', path: [...providerPath, ...nonemptyContentPath], value: true }]
        : []),
    ],
    claims: [
      `${lookupKey} gets the native profile ${input.nativeProfileKey}`,
      `the agent starts only with the plugin: run ${plugin.directory}/install.py once with the agent's Python`,
    ],
  };
}

function createSettingsEdits(
  { identity, input }: OptimizeRequest<Input>,
  plugin: OperationArtifact,
  tablePath: readonly string[],
): ConfigEdit[] {
  return Object.entries({
    runtime_version: identity.agentRuntime.runtimeVersion,
    plugin_digest: computePluginDigest(plugin),
    native_profile_key: input.nativeProfileKey,
    alias_keys: input.managedAliasKeys,
    rejected_execute_placeholder: input.rejectedExecutePlaceholder,
  }).map(([name, value]) => ({ file: 'config', path: [...tablePath, name], value }));
}

/** Hashes the plugin's modules. The installed plugin compares this with its own digest, so a stale copy fails. */
function computePluginDigest({ files }: OperationArtifact): string {
  const hash = createHash('sha256');
  for (const path of Object.keys(files).sort()) {
    if (path.startsWith(PLUGIN_SOURCE_DIRECTORY))
      hash.update(`${path.slice(PLUGIN_SOURCE_DIRECTORY.length)}\0${files[path]}\0`);
  }
  return `sha256:${hash.digest('hex')}`;
}
