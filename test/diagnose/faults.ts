import { listToolSchemas } from '../../agents/_shared/request-transforms.ts';

/** A chat completions request after a tool call and a second prompt. It triggers every fault below. */
export const REQUEST = {
  model: 'acme/model',
  stream: true,
  stream_options: { include_usage: true },
  store: false,
  prompt_cache_key: 'conversation-1',
  max_completion_tokens: 4096,
  reasoning_effort: 'minimal',
  temperature: 0.2,
  messages: [
    { role: 'system', content: 'You are an agent.' },
    { role: 'user', content: [{ type: 'text', text: 'Read the file.' }] },
    {
      role: 'assistant',
      content: null,
      reasoning_content: 'I should read it.',
      tool_calls: [{ id: 'call_0123456789', type: 'function', function: { name: 'read', arguments: '{}' } }],
    },
    { role: 'tool', tool_call_id: 'call_0123456789', content: 'text' },
    { role: 'user', content: 'Context.' },
    { role: 'user', content: 'Go on.' },
  ],
  tools: [
    {
      type: 'function',
      function: {
        name: 'read',
        strict: false,
        parameters: {
          type: 'object',
          additionalProperties: false,
          properties: { pattern: { type: 'string', minLength: 1, pattern: 'a' } },
        },
      },
    },
  ],
};

export const MINIMAL_REQUEST = { model: 'acme/model', stream: true, messages: [{ role: 'user', content: 'Say OK.' }] };

const rejectField = (field) => (request) => field in request;
const rejectMessage = (isRejected) => (request) =>
  request.messages.some((message, index) => isRejected(message, request.messages[index - 1]));
const rejectKeyword = (keyword) => (request) => listToolSchemas(request).some((schema) => keyword in schema);

/** Whether a server rejects a request, by the name that a truthful error would give. */
export const FAULTS = {
  store: rejectField('store'),
  stream_options: rejectField('stream_options'),
  prompt_cache_key: rejectField('prompt_cache_key'),
  max_completion_tokens: rejectField('max_completion_tokens'),
  reasoning_effort: ({ reasoning_effort: effort }) => effort === 'minimal',
  temperature: ({ temperature = 1 }) => temperature !== 1,
  'enable_thinking is required': (request) => request.chat_template_kwargs?.enable_thinking !== false,
  'reasoning_effort with tools': (request) => 'tools' in request && 'reasoning_effort' in request,
  content: rejectMessage(({ content }) => content === null),
  'content must be a string': rejectMessage(({ content }) => Array.isArray(content)),
  reasoning_content: rejectMessage((message) => 'reasoning_content' in message),
  tool_call_id: rejectMessage(({ tool_call_id: id }) => id !== undefined && id.length !== 9),
  name: rejectMessage(({ role, name }) => role === 'tool' && name === undefined),
  'roles must alternate': rejectMessage(({ role }, previous) => role === previous?.role),
  'user after tool': rejectMessage(({ role }, previous) => role === 'user' && previous?.role === 'tool'),
  minLength: rejectKeyword('minLength'),
  pattern: rejectKeyword('pattern'),
  strict: (request) => request.tools?.some((tool) => 'strict' in tool.function),
  // The recorded request does not trigger these two, but some remedies do.
  'unknown field thinking': rejectField('thinking'),
  'unknown field max_tokens': rejectField('max_tokens'),
};

/** How a server words its error, from the names of the faults that a request has. */
export const ERROR_STYLES = {
  'every fault': (names) => `invalid: ${names.join(', ')}`,
  'the first fault': ([name]) => `invalid: ${name}`,
  empty: () => '',
  misleading: () => "unsupported parameters: ['temperature', 'store', 'name']",
};
