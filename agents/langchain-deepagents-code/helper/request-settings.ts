import type { ContractInput } from 'modelfit/catalog';
import type { AgentRuntimeOperationResultV1, OptimizeRequest } from 'modelfit/package';

type Input = ContractInput<'langchain-deepagents-code', 'deepagents.request-settings', 1>;

/** Proposes the constructor arguments and limits that put the profile in `request.input` into effect for the model. */
export default function applyRequestSettings({
  input,
  identity,
}: OptimizeRequest<Input>): AgentRuntimeOperationResultV1 {
  const { inSandbox, model, api } = identity.inference;
  if (input.reasoningEffort && api === 'anthropic-messages') {
    return { protocol: 1, edits: [], refusal: `reasoningEffort needs one of OpenAI's APIs, got ${api}` };
  }
  const providerPath = ['models', 'providers', inSandbox.providerKey];
  const paramsPath = [...providerPath, 'params', model.id];
  const settings = [
    { path: [...providerPath, 'profile', model.id, 'max_input_tokens'], value: input.contextWindow },
    { path: [...paramsPath, 'max_tokens'], value: input.maxOutputTokens },
    { path: [...paramsPath, 'temperature'], value: input.temperature },
    { path: [...paramsPath, 'reasoning_effort'], value: input.reasoningEffort },
    { path: [...paramsPath, 'disable_streaming'], value: input.streaming === false || undefined },
    { path: [...paramsPath, 'stream_usage'], value: input.streamUsage },
    { path: ['models', 'openai_prompt_cache_key'], value: input.promptCacheKey },
    ...Object.entries(input.extraBody ?? {}).map(([field, value]) => ({
      path: [...paramsPath, 'extra_body', ...field.split('.')],
      value,
    })),
  ];
  const edits = settings.filter(({ value }) => value !== undefined).map((edit) => ({ file: 'config', ...edit }));
  return { protocol: 1, edits };
}
