import { isDeepStrictEqual } from 'node:util';
import type { ContractInput } from 'modelfit/catalog';
import type { AgentRuntimeOperationResultV1, OptimizeRequest } from 'modelfit/package';
import { getValue, type Leaf, listLeaves } from '../../_shared/config-values.ts';
import { readSetup } from './documents.ts';
import { CHAT_API, getEntryPath, getProviderPath, type Model, NATIVE_PROVIDER, resolveModel } from './models.ts';

type Input = ContractInput<'deepseek-harness', 'deepseek-harness.model-compat', 1>;

const RESPONSES_API = 'openai-responses';
const MESSAGES_API = 'anthropic-messages';

/** The APIs that take each flag. A flag that is not listed is for chat completions. The harness rejects any other use. */
const APIS_BY_FLAG: Readonly<Record<string, readonly string[]>> = {
  allowEmptySignature: [MESSAGES_API],
  forceAdaptiveThinking: [MESSAGES_API],
  supportsCacheControlOnTools: [MESSAGES_API],
  supportsDeveloperRole: [CHAT_API, RESPONSES_API],
  supportsEagerToolInputStreaming: [MESSAGES_API],
  supportsLongCacheRetention: [CHAT_API, RESPONSES_API, MESSAGES_API],
  supportsStrictMode: [CHAT_API, RESPONSES_API],
  supportsStrictTools: [MESSAGES_API],
  supportsTemperature: [MESSAGES_API],
};
const LIMITS = ['maxTokens', 'contextWindow'];

/** Returns the edits that put `request.input` into effect for one model. */
export default function applyModelCompat(request: OptimizeRequest<Input>): AgentRuntimeOperationResultV1 {
  const { inference } = request.identity;
  const model = resolveModel(readSetup(request), inference.inSandbox.providerKey, inference.model.id);
  // An item of the native provider's `models` would hide its other models, so its limit is that of the provider.
  const isProviderWide = model.providerKey === NATIVE_PROVIDER && model.entry?.maxTokens === undefined;
  const userValues = isProviderWide ? model.provider : model.entry;
  const settings = listLeaves({ ...request.input }).filter(
    ({ path, value }) => !(LIMITS.includes(path.join('.')) && Number(getValue(userValues, path)) <= Number(value)),
  );
  const refusal = settings.map((setting) => getRefusal(setting, model, inference.api)).find(Boolean);
  if (refusal) return { protocol: 1, edits: [], refusal };

  const parentPath = isProviderWide ? getProviderPath(model.providerKey) : getEntryPath(model, request.routes);
  const edits = settings.map(({ path, value }) => ({ file: 'settings', path: [...parentPath, ...path], value }));
  const names = settings.map(({ path }) => path.join('.')).join(', ');
  const claims = names ? [`DeepSeek Harness shapes requests for ${model.modelId} with ${names}`] : [];
  return { protocol: 1, edits, claims };
}

function getRefusal({ path, value }: Leaf, { providerKey, entry }: Model, api: string): string | undefined {
  const [group, key = ''] = path;
  const name = path.join('.');
  if (providerKey === NATIVE_PROVIDER && group !== 'maxTokens') {
    return `"${providerKey}" takes no ${name}. Use a provider under llm-pi-ai`;
  }
  const userValue = getValue(entry, path);
  // A partial declaration would remove the model's other levels.
  if (group === 'reasoningEfforts' && userValue === undefined) {
    return `the profile changes ${name}, which settings.yaml does not declare for this model. Add it there`;
  }
  if (group !== 'compat') return undefined;
  const apis = APIS_BY_FLAG[key] ?? [CHAT_API];
  if (!apis.includes(api)) return `DeepSeek Harness takes ${name} for ${apis.join(', ')} only, got ${api}`;
  if (userValue === undefined || isDeepStrictEqual(userValue, value)) return undefined;
  return `the profile needs ${name} = ${JSON.stringify(value)}, but settings.yaml sets another value for this model. Remove it there`;
}
