import table from '../../agents/opencode/qualification/remedies.ts';
import { selectExtendedCases } from '../support/extended-cases.ts';
import { defineRemedyTableTests } from '../support/remedy-table.ts';

const REASONING = 'The shell can compute this.';

defineRemedyTableTests({
  packageId: 'opencode',
  table,
  normalize: (json) => json.replaceAll(/ses_\w+/g, 'SESSION'),
  cases: [
    { name: 'chat completions with default settings', maxStarts: 1 },
    ...selectExtendedCases(
      {
        name: 'chat completions with reasoning',
        script: { reasoning: REASONING },
        modelSettings: { reasoning: true, options: { reasoningEffort: 'high' } },
        maxStarts: 3,
      },
      { name: 'Responses', script: { api: 'openai-responses' }, maxStarts: 1 },
      {
        name: 'Messages with reasoning',
        script: { api: 'anthropic-messages', reasoning: REASONING },
        modelSettings: { reasoning: true, options: { thinking: { type: 'enabled', budgetTokens: 2000 } } },
        maxStarts: 1,
      },
    ),
  ],
});
