// One entry for each way in which real endpoints fail an agent: the replay `rule` that states it, the `failing` and
// `fixed` request fields, and the `failureKind` that the classifier must report.
const [CHAT, RESPONSES, MESSAGES] = ['openai-completions', 'openai-responses', 'anthropic-messages'];

const schema = { type: 'object', properties: { command: { type: 'string' }, maxLength: { type: 'number' } } };
const user = { role: 'user', content: 'Please do the WORK on my private files' };
const call = { id: 'call_0123456789abcdef', type: 'function', function: { name: 'run', arguments: '{}' } };
const assistant = { role: 'assistant', content: null, tool_calls: [call] };
const result = { role: 'tool', tool_call_id: call.id, content: 'ok' };
const answer = { role: 'assistant', content: 'Done.' };
const toolUse = { type: 'tool_use', id: 'toolu_1', name: 'run', input: {} };
const toolResult = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'toolu_1', content: 'ok' }] };
const thinking = { type: 'thinking', thinking: 'Hmm.', signature: 'c2ln' };
const callItem = { type: 'function_call', call_id: 'call_1', name: 'run', arguments: '{}' };
const outputItem = { type: 'function_call_output', call_id: 'call_1', output: 'ok' };

const createChatTools = (parameters) => [{ type: 'function', function: { name: 'run', parameters } }];
const withCommand = (keywords) => ({
  tools: createChatTools({
    ...schema,
    properties: { ...schema.properties, command: { anyOf: [{ type: 'string', ...keywords }] } },
  }),
});
const withMessages = (...messages) => ({ messages });

/** A valid request of each API, which offers the tool `run`. */
export const BASE_REQUESTS = {
  [CHAT]: { model: 'm', stream: true, messages: [user], tools: createChatTools(schema) },
  [RESPONSES]: {
    model: 'm',
    stream: true,
    input: [user],
    tools: [{ type: 'function', name: 'run', parameters: schema }],
  },
  [MESSAGES]: {
    model: 'm',
    stream: true,
    max_tokens: 1000,
    messages: [user],
    tools: [{ name: 'run', input_schema: schema }],
  },
};

export const CONVERSATIONS = [
  { promptMarker: 'WORK', steps: [([name]) => [{ name, arguments: { command: 'ls' } }]], answer: 'done' },
];

const enableThinking = { must: 'have', field: 'chat_template_kwargs.enable_thinking', equals: true };
const fixedThinking = { chat_template_kwargs: { enable_thinking: true } };

export const FIELD_FAULTS = [
  {
    name: 'a reasoning effort value is rejected',
    rule: { must: 'satisfy', field: 'reasoning_effort', oneOf: ['low', 'high'], status: 422 },
    failing: { reasoning_effort: 'minimal' },
    fixed: { reasoning_effort: 'low' },
  },
  {
    name: 'thinking cannot be disabled',
    api: MESSAGES,
    rule: { must: 'lack', field: 'thinking.type', equals: 'disabled' },
    failing: { thinking: { type: 'disabled' } },
  },
  {
    name: 'the server stalls without a reasoning control',
    rule: { ...enableThinking, otherwise: 'stall' },
    fixed: fixedThinking,
    failureKind: 'stall',
  },
  {
    name: 'the reply is empty without a reasoning control',
    rule: { ...enableThinking, otherwise: 'empty-reply' },
    fixed: fixedThinking,
    failureKind: 'empty-output',
  },
  {
    name: 'the output is in the reasoning without a control',
    rule: { ...enableThinking, otherwise: 'reasoning-only' },
    fixed: fixedThinking,
    failureKind: 'reasoning-only',
  },
  { name: 'a request field is rejected', rule: { must: 'lack', field: 'store' }, failing: { store: false } },
  {
    name: 'a request field is rejected inside the stream',
    api: RESPONSES,
    rule: { must: 'lack', field: 'include.*', equals: 'reasoning.encrypted_content', otherwise: 'stream-error' },
    failing: { include: ['reasoning.encrypted_content'] },
    fixed: { include: [] },
  },
  {
    name: 'a tool field is rejected',
    api: MESSAGES,
    rule: { each: 'tool', must: 'lack', field: 'eager_input_streaming' },
    failing: { tools: [{ name: 'run', input_schema: schema, eager_input_streaming: true }] },
  },
  {
    name: 'a field is rejected at any depth',
    api: MESSAGES,
    rule: { must: 'lack', field: '**.cache_control' },
    failing: withMessages({
      ...user,
      content: [{ type: 'text', text: user.content, cache_control: { type: 'ephemeral' } }],
    }),
    fixed: withMessages({ ...user, content: [{ type: 'text', text: user.content }] }),
  },
  {
    name: 'a field of the system prompt is rejected',
    api: MESSAGES,
    rule: { must: 'lack', field: 'system.*.cache_control' },
    failing: { system: [{ type: 'text', text: 'Be brief', cache_control: { type: 'ephemeral' } }] },
    fixed: { system: [{ type: 'text', text: 'Be brief' }] },
  },
  {
    name: 'only one temperature is allowed',
    rule: { must: 'satisfy', field: 'temperature', equals: 1 },
    failing: { temperature: 0.7 },
    fixed: { temperature: 1 },
  },
  {
    name: 'reasoning is required on earlier tool calls',
    rule: { each: 'message', where: { 'tool_calls.*.type': 'function' }, must: 'have', field: 'reasoning_content' },
    failing: withMessages(user, answer, user, assistant, result),
    fixed: withMessages(user, answer, user, { ...assistant, reasoning_content: '' }, result),
  },
  {
    name: 'a thinking block is required on earlier tool calls',
    api: MESSAGES,
    rule: {
      each: 'message',
      where: { 'content.*.type': 'tool_use' },
      must: 'have',
      field: 'content.0.type',
      equals: 'thinking',
    },
    failing: withMessages(user, { role: 'assistant', content: [toolUse] }, toolResult),
    fixed: withMessages(user, { role: 'assistant', content: [thinking, toolUse] }, toolResult),
  },
  {
    name: 'reasoning is forbidden on earlier tool calls',
    rule: { must: 'lack', field: 'messages.*.reasoning_content' },
    failing: withMessages(user, { ...assistant, reasoning_content: 'Hmm.' }, result),
    fixed: withMessages(user, assistant, result),
  },
  {
    name: 'item ids require stored responses',
    api: RESPONSES,
    rule: {
      when: { fields: { store: false } },
      must: 'lack',
      field: 'input.*.id',
      status: 404,
      message: 'Items are not persisted when `store` is false',
    },
    failing: { store: false, input: [user, { ...callItem, id: 'fc_1' }, outputItem] },
    fixed: { store: false, input: [user, callItem, outputItem] },
  },
  {
    name: 'a user message may not follow a tool result',
    rule: { each: 'message', after: { role: 'tool' }, must: 'lack', field: 'role', equals: 'user' },
    failing: withMessages(user, assistant, result, user),
    fixed: withMessages(user, assistant, result, answer, user),
  },
  {
    name: 'roles must alternate',
    rule: {
      each: 'message',
      after: { role: 'user' },
      must: 'lack',
      field: 'role',
      equals: 'user',
      status: 500,
      message: 'Conversation roles must alternate',
    },
    failing: withMessages(user, user),
  },
  {
    name: 'the output limit exceeds the maximum',
    api: RESPONSES,
    rule: { must: 'satisfy', field: 'max_output_tokens', maximum: 4096 },
    failing: { max_output_tokens: 4097 },
    fixed: { max_output_tokens: 4096 },
  },
  {
    name: 'the output limit exceeds the context window',
    rule: { each: 'tokenCount', must: 'satisfy', field: 'total', maximum: 8192 },
    failing: { max_tokens: 8192 },
    fixed: { max_tokens: 8000 },
  },
  {
    name: 'a limit field is ignored',
    rule: { must: 'lack', field: 'max_completion_tokens', otherwise: 'ignore-limit' },
    failing: { max_completion_tokens: 10, stream_options: { include_usage: true } },
    fixed: { max_tokens: 10, stream_options: { include_usage: true } },
    failureKind: 'limit-ignored',
  },
  {
    name: 'content must be a string',
    rule: { each: 'message', must: 'lack', field: 'content', type: 'array' },
    failing: withMessages({ ...user, content: [{ type: 'text', text: user.content }] }),
  },
  {
    name: 'content may not be null',
    rule: {
      each: 'message',
      must: 'lack',
      field: 'content',
      type: 'null',
      status: 500,
      body: { detail: '1 validation error' },
    },
    failing: withMessages(user, assistant, result),
    fixed: withMessages(user, { ...assistant, content: '' }, result),
  },
  {
    name: 'a tool result must carry a name',
    rule: { each: 'message', where: { role: 'tool' }, must: 'have', field: 'name', body: '' },
    failing: withMessages(user, assistant, result),
    fixed: withMessages(user, assistant, { ...result, name: 'run' }),
  },
  {
    // The fixed request has a property named `maxLength`, which is not a keyword.
    name: 'a schema keyword is rejected',
    rule: { each: 'toolSchema', must: 'lack', field: 'maxLength' },
    failing: withCommand({ maxLength: 65_536 }),
    fixed: withCommand({}),
  },
  {
    name: 'an unanchored pattern breaks grammar compilation',
    rule: { each: 'toolSchema', must: 'satisfy', field: 'pattern', pattern: '^\\^.*\\$$' },
    failing: withCommand({ pattern: '\\S' }),
    fixed: withCommand({ pattern: '^.*\\S.*$' }),
  },
  {
    name: 'the stream has nonstandard chunks',
    rule: { when: { streaming: true }, otherwise: 'malformed-stream' },
    fixed: { stream: false },
    failureKind: 'malformed-stream',
  },
  {
    name: 'the stream lacks a finish reason',
    rule: { when: { streaming: true }, otherwise: 'missing-finish-reason' },
    fixed: { stream: undefined },
    failureKind: 'malformed-stream',
  },
  {
    name: 'a tool call is emitted as text when streaming',
    rule: { when: { streaming: true }, otherwise: 'tool-call-as-text' },
    fixed: { stream: false },
    failureKind: 'tool-call-as-text',
  },
  {
    name: 'a tool-call id must have nine alphanumeric characters',
    rule: { each: 'toolCall', must: 'have', field: 'id', pattern: '^[a-zA-Z0-9]{9}$' },
    failing: withMessages(user, assistant, result),
    fixed: withMessages(
      user,
      { ...assistant, tool_calls: [{ ...call, id: 'abcdef123' }] },
      { ...result, tool_call_id: 'abcdef123' },
    ),
  },
].map(({ api = CHAT, failureKind = 'rejected', failing, fixed, ...fault }) => ({
  ...fault,
  api,
  failureKind,
  failingRequest: { ...BASE_REQUESTS[api], ...failing },
  fixedRequest: { ...BASE_REQUESTS[api], ...fixed },
}));
