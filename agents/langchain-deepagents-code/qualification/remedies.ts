import type { Remedy, RemedyContext, RemedyLoss, RemedyTable } from 'modelfit/package';
import { type RequestTransforms, transformRequest } from '../../_shared/request-transforms.ts';
import { listTransformRemedies } from '../../_shared/transform-remedies.ts';

const EFFORT_LOSSES: Readonly<Record<string, RemedyLoss>> = { high: 1, medium: 1, low: 1, none: 3 };
const OUTPUT_LIMIT_FIELDS: Readonly<Record<string, string>> = {
  'openai-completions': 'max_completion_tokens',
  'openai-responses': 'max_output_tokens',
};

const remedyTable: RemedyTable = {
  contract: { id: 'deepagents.request-settings', version: 1 },

  listRemedies: (context) => [
    createRemedy({ promptCacheKey: false }, 2, { omitFields: ['prompt_cache_key'] }),
    createRemedy({ streamUsage: false }, 2, { omitFields: ['stream_options'] }),
    createRemedy({ temperature: 1 }, 2, { setFields: { temperature: 1 } }),
    ...listEffortRemedies(context),
    ...listExtraBodyRemedies(context),
    createRemedy(
      { streaming: false },
      3,
      context.api === 'anthropic-messages'
        ? { omitFields: ['stream'] }
        : { omitFields: ['stream_options'], setFields: { stream: false } },
    ),
  ],

  limitOutput: (tokenCount, { api }) =>
    createRemedy({ maxOutputTokens: tokenCount }, 1, {
      setFields: { [OUTPUT_LIMIT_FIELDS[api] ?? 'max_tokens']: tokenCount },
    }),

  limitContext: (tokenCount) => ({ input: { contextWindow: tokenCount }, loss: 1 }),
};

export default remedyTable;

/** Creates the remedy `input`, whose effect on a request equals that of `transforms`. */
function createRemedy(input: Remedy['input'], loss: RemedyLoss, transforms: RequestTransforms): Remedy {
  return { input, loss, transformRequest: (request) => transformRequest(request, transforms) };
}

/** LangChain ignores `reasoning_effort` where the user has set the Responses API's own `reasoning` parameter. */
function listEffortRemedies({ api, modelSettings }: RemedyContext): Remedy[] {
  if (api === 'anthropic-messages' || Object(modelSettings.params).reasoning) return [];
  const path = api === 'openai-responses' ? 'reasoning.effort' : 'reasoning_effort';
  return Object.entries(EFFORT_LOSSES).map(([effort, loss]) =>
    createRemedy({ reasoningEffort: effort }, loss, { setFields: { [path]: effort } }),
  );
}

/** `extra_body` can add the fields of the generic remedies, but cannot remove a field or change a message. */
function listExtraBodyRemedies(context: RemedyContext): Remedy[] {
  if (context.api === 'anthropic-messages') return [];
  return listTransformRemedies(context).flatMap((remedy) => {
    const { setFields } = remedy.input.request as RequestTransforms;
    const hasOwnSetting = !setFields || 'temperature' in setFields || 'reasoning_effort' in setFields;
    return hasOwnSetting ? [] : [{ ...remedy, input: { extraBody: setFields } }];
  });
}
