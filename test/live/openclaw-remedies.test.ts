import table from '../../agents/openclaw/qualification/remedies.ts';
import { defineRemedyTableTests } from '../support/remedy-table.ts';

// Each start takes over 10 s, so a case proves only its first batches. Pi's test covers the shared transforms in full.
const isOwnSetting = ({ input }) => !input.request;

defineRemedyTableTests({
  packageId: 'openclaw',
  table,
  cases: [
    {
      name: 'chat completions with reasoning',
      modelSettings: {
        reasoning: true,
        thinkingLevel: 'high',
        compat: { supportsDeveloperRole: true, supportsReasoningEffort: true, supportsStrictMode: true },
      },
      filter: isOwnSetting,
      maxStarts: 2,
    },
    {
      name: 'Responses with reasoning',
      script: { api: 'openai-responses' },
      modelSettings: { reasoning: true, thinkingLevel: 'high' },
      filter: isOwnSetting,
      maxStarts: 1,
    },
    {
      name: 'Messages with reasoning',
      script: { api: 'anthropic-messages' },
      modelSettings: { reasoning: true, thinkingLevel: 'high' },
      filter: isOwnSetting,
      maxStarts: 1,
    },
  ],
});
