/** The settings of opencode.model-compat that can cure a failure, each with its effect on opencode's request. */
import type { Remedy, RemedyTable } from 'modelfit/package';
import { listEffortRemedies } from '../../_shared/effort-remedies.ts';
import { createRemedy, listMessages, lowerOutputLimit } from '../../_shared/request-edits.ts';
import { listTransformRemedies } from '../../_shared/transform-remedies.ts';

const table: RemedyTable = {
  contract: { id: 'opencode.model-compat', version: 1 },

  listRemedies: (context) => [
    ...(context.api === 'openai-completions' ? ['reasoning_content', 'reasoning'].map(createReasoningRemedy) : []),
    ...listEffortRemedies(context.request),
    ...listTransformRemedies(context),
  ],

  limitOutput: (tokenCount) => limitRequest({ maxOutputTokens: tokenCount }),

  // opencode does not lower its output limit to fit the window.
  limitContext: (tokenCount) =>
    limitRequest({ contextWindow: tokenCount, maxOutputTokens: Math.floor(tokenCount / 4) }),
};

export default table;

/** The Messages client adds the thinking budget to the output limit. */
function limitRequest(input: { contextWindow?: number; maxOutputTokens: number }): Remedy {
  return createRemedy(1, input, (body) => {
    const tokenCount = input.maxOutputTokens + (Object(body.thinking).budget_tokens ?? 0);
    lowerOutputLimit(body, tokenCount);
  });
}

function createReasoningRemedy(reasoningField: string): Remedy {
  return createRemedy(1, { reasoningField }, (body) => {
    for (const message of listMessages(body, 'assistant')) {
      const reasoning = message.reasoning_content ?? '';
      delete message.reasoning_content;
      message[reasoningField] = reasoning;
    }
  });
}
