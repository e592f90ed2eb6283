import type { Remedy, RemedyTable, RequestBody } from 'modelfit/package';
import { listEffortRemedies } from '../../_shared/effort-remedies.ts';
import { listObjects } from '../../_shared/request-transforms.ts';
import { listTransformRemedies } from '../../_shared/transform-remedies.ts';

type Message = Readonly<Record<string, unknown>>;

const MINIMUM_CONTEXT_WINDOW = 64_000;

const remedyTable: RemedyTable = {
  contract: { id: 'hermes.model-compat', version: 1 },

  listRemedies: (context) => [
    createMessageRemedy({ supportsDeveloperRole: false }, (message) =>
      message.role === 'developer' ? { ...message, role: 'system' } : message,
    ),
    createMessageRemedy({ requiresReasoningContent: true }, (message) =>
      message.tool_calls ? { reasoning_content: ' ', ...message } : message,
    ),
    ...listEffortRemedies(context.request),
    ...listTransformRemedies(context),
  ],

  limitOutput: (tokenCount, { api }) => ({
    input: { maxOutputTokens: tokenCount },
    loss: 1,
    transformRequest: (request) => ({ ...request, [getOutputLimitField(api, request)]: tokenCount }),
  }),

  // A smaller window is raised to the minimum, with which Hermes still starts.
  limitContext: (tokenCount) => ({
    input: { contextWindow: Math.max(tokenCount, MINIMUM_CONTEXT_WINDOW) },
    loss: 1,
  }),
};

export default remedyTable;

function createMessageRemedy(input: Remedy['input'], transformMessage: (message: Message) => Message): Remedy {
  return {
    input,
    loss: 1,
    transformRequest: (request) => {
      const field = Array.isArray(request.input) ? 'input' : 'messages';
      return { ...request, [field]: listObjects(request[field]).map(transformMessage) };
    },
  };
}

function getOutputLimitField(api: string, request: RequestBody): string {
  if (api === 'openai-responses') return 'max_output_tokens';
  return 'max_completion_tokens' in request ? 'max_completion_tokens' : 'max_tokens';
}
