import * as fc from 'fast-check';

const [CHAT, RESPONSES, MESSAGES] = ['openai-completions', 'openai-responses', 'anthropic-messages'];
const REASONING = { model: { reasoning: true }, settings: { defaultThinkingLevel: 'minimal' } };
const rejectField = (field) => ({ must: 'lack', field });

/**
 * Faults that a setting of Pi fixes, for each API. `kind` is the way in which agents fail in the field, `rule` states
 * the fault, and `user` is what a user's config must have to trigger it.
 */
const PI_FAULTS = {
  [CHAT]: [
    { kind: 'rejected field', rule: rejectField('store') },
    { kind: 'rejected field', rule: rejectField('stream_options') },
    { kind: 'rejected field', rule: rejectField('max_completion_tokens') },
    {
      kind: 'reasoning control',
      rule: { must: 'satisfy', field: 'reasoning_effort', oneOf: ['low', 'high'] },
      user: REASONING,
    },
    {
      kind: 'reasoning control',
      rule: { must: 'have', field: 'chat_template_kwargs.force_nonempty_content', otherwise: 'empty-reply' },
    },
    {
      kind: 'reasoning replay',
      rule: rejectField('messages.*.reasoning_content'),
      user: REASONING,
      script: { reasoning: 'Hmm.' },
    },
    { kind: 'message order', rule: { each: 'message', must: 'lack', field: 'role', equals: 'tool' } },
    { kind: 'output limit', rule: { each: 'tokenCount', must: 'satisfy', field: 'total', maximum: 12_000 } },
    { kind: 'message format', rule: { each: 'message', must: 'lack', field: 'content', type: 'array' } },
    { kind: 'message format', rule: { each: 'message', must: 'lack', field: 'content', type: 'null' } },
    { kind: 'message format', rule: { each: 'message', where: { role: 'tool' }, must: 'have', field: 'name' } },
    { kind: 'malformed stream', rule: { when: { streaming: true }, otherwise: 'missing-finish-reason' } },
    { kind: 'tool-call id', rule: { each: 'toolCall', must: 'have', field: 'id', pattern: '^[a-zA-Z0-9]{9}$' } },
  ],
  [RESPONSES]: [
    { kind: 'rejected field', rule: rejectField('prompt_cache_key') },
    { kind: 'rejected field', rule: rejectField('store') },
    {
      kind: 'reasoning control',
      rule: { must: 'satisfy', field: 'reasoning.effort', oneOf: ['low', 'high'] },
      user: REASONING,
    },
    { kind: 'reasoning replay', rule: rejectField('input.*.id') },
    { kind: 'output limit', rule: { must: 'satisfy', field: 'max_output_tokens', maximum: 4096 } },
  ],
  [MESSAGES]: [
    { kind: 'rejected field', rule: rejectField('tools.*.eager_input_streaming') },
    { kind: 'rejected field', rule: rejectField('tools.*.cache_control') },
    { kind: 'reasoning control', rule: rejectField('thinking'), user: REASONING },
    { kind: 'output limit', rule: { must: 'satisfy', field: 'max_tokens', maximum: 8192 } },
    { kind: 'tool-call id', rule: { each: 'toolCall', must: 'have', field: 'id', pattern: '^[a-zA-Z0-9]{9}$' } },
  ],
};

/** How the endpoint words a rejection. Without an override, the replay endpoint names the rule. */
const ERROR_STYLES = {
  truthful: {},
  empty: { body: '' },
  misleading: { status: 422, message: "unsupported parameters: ['temperature', 'store']" },
};

const CONSECUTIVE_USER_RULE = { each: 'message', after: { role: 'user' }, must: 'lack', field: 'role', equals: 'user' };
const NULL_CONTENT_RULE = { each: 'message', must: 'lack', field: 'content', type: 'null' };

/** The cases of the other agents: the package, the API, the error style and the rules. */
const OTHER_CASES = [
  ['openclaw', CHAT, 'truthful', rejectField('max_completion_tokens')],
  ['openclaw', CHAT, 'empty', CONSECUTIVE_USER_RULE],
  ['openclaw', CHAT, 'misleading', rejectField('stream_options'), NULL_CONTENT_RULE],
  ['openclaw', RESPONSES, 'empty', rejectField('store')],
  ['openclaw', MESSAGES, 'truthful', { must: 'satisfy', field: 'max_tokens', maximum: 2048 }],
  ['hermes', CHAT, 'truthful', rejectField('stream_options')],
  ['hermes', CHAT, 'empty', { each: 'toolCall', must: 'have', field: 'id', pattern: '^[a-zA-Z0-9]{9}$' }],
  ['deepseek-harness', CHAT, 'misleading', rejectField('max_completion_tokens'), rejectField('stream_options')],
  ['deepseek-harness', CHAT, 'empty', { each: 'message', where: { role: 'tool' }, must: 'have', field: 'name' }],
  ['opencode', CHAT, 'truthful', rejectField('max_tokens')],
  ['opencode', CHAT, 'empty', { must: 'satisfy', field: 'max_tokens', maximum: 2048 }],
  ['langchain-deepagents-code', CHAT, 'misleading', rejectField('prompt_cache_key')],
  [
    'langchain-deepagents-code',
    CHAT,
    'truthful',
    { when: { streaming: true, toolsOffered: true }, otherwise: 'tool-call-as-text' },
  ],
];

function createCase(packageId, api, faults, errorStyle) {
  const rules = faults.map(({ rule }) => (rule.otherwise ? rule : { ...rule, ...ERROR_STYLES[errorStyle] }));
  const names = faults.map(({ rule }) => rule.field ?? rule.otherwise);
  return {
    name: `${packageId}, ${api}, ${errorStyle} errors: ${names.join(' + ')}`,
    packageId,
    api,
    faultCount: faults.length,
    script: Object.assign({ rules }, ...faults.map(({ script }) => script)),
    user: Object.assign({}, ...faults.map(({ user }) => user)),
  };
}

const STYLE_NAMES = Object.keys(ERROR_STYLES);
const singleFaultCases = Object.entries(PI_FAULTS)
  .flatMap(([api, faults]) => faults.map((fault) => [api, fault]))
  .map(([api, fault], index) => createCase('pi', api, [fault], STYLE_NAMES[index % STYLE_NAMES.length]));
const multipleFaults = fc
  .constantFrom(CHAT, CHAT, RESPONSES, MESSAGES)
  .chain((api) =>
    fc.tuple(
      fc.constant(api),
      fc.subarray(PI_FAULTS[api], { minLength: 2, maxLength: 4 }),
      fc.constantFrom(...STYLE_NAMES),
    ),
  );

/** Each fault of Pi alone, seeded combinations of two to four, and a few cases for each other agent. */
export const FIX_CASES = [
  ...singleFaultCases,
  ...(await fc.sample(multipleFaults, { seed: 15, numRuns: 17, unbiased: true })).map((sample) =>
    createCase('pi', ...sample),
  ),
  ...OTHER_CASES.map(([packageId, api, style, ...rules]) =>
    createCase(
      packageId,
      api,
      rules.map((rule) => ({ rule })),
      style,
    ),
  ),
];
