import table from '../../agents/hermes/qualification/remedies.ts';
import { defineRemedyTableTests } from '../support/remedy-table.ts';

// Messages needs Hermes' optional anthropic extra, which the pinned installation does not have.
defineRemedyTableTests({
  packageId: 'hermes',
  table,
  // The cache key is a hash of the system prompt, which names the temporary directory.
  normalize: (json) => json.replaceAll(/pck_[\da-f]+/g, 'CACHE_KEY'),
  cases: [
    { name: 'chat completions', modelSettings: { extraBody: { reasoning_effort: 'minimal' } } },
    { name: 'Responses', script: { api: 'openai-responses' } },
  ],
});
