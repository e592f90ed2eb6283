import type { ContractInput } from 'modelfit/catalog';
import type { AgentRuntimeOperationResultV1, ConfigEdit, OptimizeRequest } from 'modelfit/package';

type Input = ContractInput<'hermes', 'hermes.model-compat', 1>;

const PLUGIN_NAME = 'modelfit';

/** Hermes loads plugins only from its own directory. The manifest's name for each file that is copied there. */
const ARTIFACT_PATH_BY_FILE: Readonly<Record<string, string>> = {
  'plugin-manifest': 'plugin.yaml',
  'plugin-entry': '__init__.py',
  'plugin-transforms': 'transforms.py',
};

/** Proposes the edits that put the profile in `request.input` into effect for the route's model. */
export default function applyModelCompat(request: OptimizeRequest<Input>): AgentRuntimeOperationResultV1 {
  const { contextWindow, ...pluginInput } = request.input;
  const usesPlugin = Object.keys(pluginInput).length > 0;
  const refusal = (contextWindow && validateModelBlock(request)) || (usesPlugin && validatePlugin(request));
  if (refusal) return { protocol: 1, edits: [], refusal };
  return {
    protocol: 1,
    edits: [
      ...(contextWindow ? [{ file: 'config', path: ['model', 'context_length'], value: contextWindow }] : []),
      ...(usesPlugin ? createPluginEdits(request, pluginInput) : []),
    ],
  };
}

function getRoles({ routes, identity }: OptimizeRequest<Input>): readonly string[] {
  const { inSandbox, model } = identity.inference;
  const route = routes?.find(
    ({ providerKey, modelId }) => providerKey === inSandbox.providerKey && modelId === model.id,
  );
  return route?.roles ?? ['default'];
}

/** Returns why `model.context_length` cannot hold the route's context window, or undefined. */
function validateModelBlock(request: OptimizeRequest<Input>): string | undefined {
  const { model } = Object(request.documents.config);
  if (model && typeof model === 'string') return `contextWindow needs "model: { default: ${model} }" in config.yaml`;
  const roles = getRoles(request);
  if (roles.includes('default')) return undefined;
  return `contextWindow applies to Hermes' default model only, got the roles ${roles.join(', ')}`;
}

/** Returns why Hermes would not run the plugin for the route, or undefined. */
function validatePlugin(request: OptimizeRequest<Input>): string | undefined {
  const { documents, environment } = request;
  const disabledPlugins = [documents.config, documents['managed-config']].flatMap(
    (root) => Object(root).plugins?.disabled,
  );
  if (disabledPlugins.includes(PLUGIN_NAME)) return `plugins.disabled lists ${PLUGIN_NAME}, which the profile needs`;
  if (Object(documents['managed-config']).plugins?.enabled?.includes(PLUGIN_NAME) === false) {
    return `plugins.enabled in the administrator's managed config lacks ${PLUGIN_NAME}, which the profile needs`;
  }
  const { HERMES_SAFE_MODE = '' } = { ...environment, ...Object(documents.dotenv) };
  if (/^(1|true|yes|on)$/i.test(HERMES_SAFE_MODE)) return 'HERMES_SAFE_MODE disables the plugin that the profile needs';
  const roles = getRoles(request);
  if (roles.length === 0 || roles.some((role) => !role.startsWith('auxiliary:'))) return undefined;
  return `Hermes runs no plugin on auxiliary requests, and the model's only roles are ${roles.join(', ')}`;
}

function createPluginEdits({ identity, artifacts }: OptimizeRequest<Input>, input: Input): ConfigEdit[] {
  const { inSandbox, model, endpoint } = identity.inference;
  const { providerKey, baseUrl = endpoint.url } = inSandbox;
  const sources = artifacts.plugin?.files ?? {};
  return [
    ...Object.entries(ARTIFACT_PATH_BY_FILE).map(([file, path]) => ({ file, path: [], value: sources[path] })),
    { file: 'plugin-settings', path: [providerKey, model.id], value: { baseUrl, input } },
    { file: 'config', path: ['plugins', 'enabled', { member: PLUGIN_NAME }], value: true },
  ];
}
