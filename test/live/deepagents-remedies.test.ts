import table from '../../agents/langchain-deepagents-code/qualification/remedies.ts';
import { defineRemedyTableTests } from '../support/remedy-table.ts';

defineRemedyTableTests({
  packageId: 'langchain-deepagents-code',
  table,
  // LangChain keeps a function call's status from a whole reply, but not from a stream.
  normalize: (json) => json.replaceAll(',"status":"completed"', ''),
  cases: [
    { name: 'chat completions', modelSettings: { params: { stream_usage: true } }, maxStarts: 2 },
    { name: 'Responses', script: { api: 'openai-responses' }, maxStarts: 1 },
    { name: 'Messages', script: { api: 'anthropic-messages' }, maxStarts: 1 },
  ],
});
