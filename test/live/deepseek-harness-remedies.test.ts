import table from '../../agents/deepseek-harness/qualification/remedies.ts';
import { selectExtendedCases } from '../support/extended-cases.ts';
import { defineRemedyTableTests } from '../support/remedy-table.ts';

const REASONING = 'The shell can compute this.';
const modelSettings = { reasoningEfforts: { low: 'low' }, reasoningEffort: 'low' };

defineRemedyTableTests({
  packageId: 'deepseek-harness',
  table,
  cases: [
    { name: 'chat completions with default settings' },
    ...selectExtendedCases(
      { name: 'chat completions with reasoning', script: { reasoning: REASONING }, modelSettings },
      { name: 'Responses with reasoning', script: { api: 'openai-responses', reasoning: REASONING }, modelSettings },
      { name: 'Messages with reasoning', script: { api: 'anthropic-messages', reasoning: REASONING }, modelSettings },
    ),
  ],
});
