import table from '../../agents/pi/qualification/remedies.ts';
import { defineRemedyTableTests } from '../support/remedy-table.ts';

const REASONING = 'The shell can compute this.';
const isOwnSetting = ({ input }) => !input.request;

defineRemedyTableTests({
  packageId: 'pi',
  table,
  cases: [
    { name: 'chat completions with default settings' },
    {
      name: 'chat completions with reasoning',
      script: { reasoning: REASONING },
      modelSettings: {
        reasoning: true,
        thinkingLevel: 'minimal',
        compat: { supportsDeveloperRole: true, promptCacheKeyMode: 'enabled', zaiToolStream: true },
      },
      filter: isOwnSetting,
    },
    {
      name: 'Responses with reasoning',
      script: { api: 'openai-responses', reasoning: REASONING },
      modelSettings: { reasoning: true },
    },
    {
      name: 'Messages with reasoning',
      script: { api: 'anthropic-messages', reasoning: REASONING },
      modelSettings: { reasoning: true, thinkingLevel: 'high' },
    },
  ],
});
