import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { classifyResponse } from '../../generator/qualify/failures/classify.ts';
import {
  describeFailure,
  explainFailure,
  givesVerdict,
  isRetryable,
} from '../../generator/qualify/failures/failure.ts';
import { getProtocol, WIRE_PROTOCOLS } from '../../generator/qualify/protocols/registry.ts';

const API_KEY = 'own-key-0123456789';
const PROMPT = 'Summarize the merger plan\nof Example Ltd before the board meets';
const request = {
  model: 'acme/alpha',
  stream: true,
  store: false,
  temperature: 0.5,
  reasoning_effort: 'minimal',
  max_tokens: 1000,
  messages: [
    { role: 'user', content: PROMPT },
    { role: 'tool', content: 'walnut123456' },
    { role: 'user', content: '请总结这份合并计划的要点' },
  ],
  tools: [{ function: { name: 'run', parameters: { properties: { command: { maxLength: 9 } } } } }],
};

const toText = (body) => (typeof body === 'string' ? body : JSON.stringify(body));
const toStream = (...events) => events.map((event) => `data: ${toText(event)}\n\n`).join('');
const toError = (message, fields = {}) => ({ error: { message, ...fields } });
const toChunk = (delta, finish_reason = null) => ({ choices: [{ delta, finish_reason }] });

function classify(status, body, options = {}) {
  const protocol = getProtocol(options.api ?? 'openai-completions');
  return classifyResponse({ protocol, request, apiKey: API_KEY, status, body: toText(body), ...options });
}

describe('a rejection', () => {
  const extraField = { type: 'extra_forbidden', loc: ['body', 'store'], msg: 'Not permitted', input: PROMPT };

  it.each([
    ['an error object', 400, toError('Unknown parameter.', { param: 'store' }), ['store'], 'Unknown parameter.'],
    ['an error string', 400, { error: 'temperature must be 1' }, ['temperature'], 'temperature must be 1'],
    ['a top-level message', 422, { object: 'error', message: "no 'store'" }, ['store'], "no 'store'"],
    ['an array', 400, [toError('Unknown name "store"')], ['store'], 'Unknown name "store"'],
    ['plain text', 400, 'store is\r\nnot allowed\n', ['store'], 'store is not allowed'],
    ['an HTML page', 413, '<html><title>Too Large</title><body>x</body></html>', [], 'Too Large'],
    ['no body', 400, '', [], ''],
    [
      'a list of validation errors',
      422,
      { detail: [extraField, { loc: ['body', 'messages', 2, 'content'], msg: 'Not a string' }] },
      ['store', 'messages.2.content'],
      'store: Not permitted; messages.2.content: Not a string',
    ],
    [
      'validation errors as Python prints them',
      400,
      { message: "[{'type': 'x', 'loc': ('body', 'store'), 'msg': 'Not permitted', 'input': {'role': 'user'}}]" },
      ['store'],
      'store: Not permitted',
    ],
    [
      'JSON nested in a string',
      400,
      toError('Provider error', { metadata: { raw: `upstream: ${JSON.stringify({ detail: [extraField] })}` } }),
      ['store'],
      'Provider error; upstream:; store: Not permitted',
    ],
  ])('is read from %s', (_, status, body, fields, message) => {
    expect(classify(status, body)).toEqual({ failure: { kind: 'rejected', status, fields, message } });
  });

  it.each([
    ["acme does not support parameters: ['reasoning_effort', 'store'], for model=alpha", ['reasoning_effort', 'store']],
    ['reasoningEffort is not supported', ['reasoning_effort']],
    ['reasoning.effort is not supported', ['reasoning_effort']],
    ['invalid reasoning value: "minimal"', ['reasoning_effort']],
    ["'max_tokens' is not supported with this model. Use 'max_completion_tokens'.", ['max_tokens']],
    ['reasoning_content is missing in the assistant message', ['reasoning_content']],
    ['tools[0].function.parameters has the keyword maxLength', ['tools.0.function.parameters', 'maxLength']],
    ["the user's messages are too long for this model", []],
    ["unknown field 'server_chosen_text'", []],
  ])('with the message %j names %j', (message, fields) => {
    expect(classify(400, toError(message)).failure.fields).toEqual(fields);
  });

  it.each([
    [500, toError("1 validation error: 'content' is None")],
    [500, toError('Jinja Exception: System message must be at the beginning')],
    [502, toError('Provider returned an error', { code: 400 })],
    [404, toError('No endpoints found that can handle the requested parameters')],
    [404, toError('No endpoints found that support tool use')],
    [200, toStream(toError('no', { type: 'invalid_request_error' }))],
    [400, toError('This model does not support temperature')],
    [400, toError('Invalid model parameter: store')],
    [400, toError('max_tokens must be greater than thinking.budget_tokens')],
  ])('is recognized in HTTP %i with %j', (status, body) => {
    expect(classify(status, body).failure.kind).toBe('rejected');
  });
});

it.each([
  [404, '404 page not found'],
  [404, 'Cannot POST /v1/messages'],
  [405, { detail: 'Method Not Allowed' }],
  [404, toError('This model is only supported in v1/responses', { param: 'model' })],
])('HTTP %i with %j means a wrong API', (status, body) => {
  expect(classify(status, body).failure.kind).toBe('wrong-api');
});

describe('a failure that neither the agent nor the profile caused', () => {
  it.each([
    ['bad-key', 401, ''],
    ['bad-key', 400, [toError('API key not valid. Please pass a valid API key.', { code: 400 })]],
    ['bad-key', 400, { code: 'Client specified an invalid argument', error: 'Incorrect API key provided' }],
    ['bad-key', 403, toError('Authentication failed')],
    ['forbidden', 403, toError('Region not supported')],
    ['missing-credit', 402, ''],
    ['missing-credit', 403, toError('Insufficient balance')],
    ['missing-credit', 429, toError('See your plan', { code: 'insufficient_quota' })],
    ['missing-credit', 400, toError('Your credit balance is too low', { type: 'invalid_request_error' })],
    ['unknown-model', 404, toError("model 'acme/alpha' not found")],
    ['unknown-model', 404, toError('model: acme/alpha', { type: 'not_found_error' })],
    ['unknown-model', 404, toError('No endpoints found for acme/alpha.')],
    ['unknown-model', 400, toError('Invalid model name passed in model=acme/alpha')],
    ['redirect', 307, ''],
    ['rate-limited', 429, '', true],
    ['rate-limited', 200, toStream(toChunk({ content: 'a' }), toError('Slow down', { code: 429 })), true],
    ['rate-limited', 200, toError('Slow down', { code: '429' }), true],
    [
      'rate-limited',
      200,
      toStream({ type: 'response.failed', response: { error: { code: 'rate_limit_exceeded' } } }),
      true,
    ],
    ['outage', 200, `event: error\ndata: ${toText(toError('Overloaded', { type: 'overloaded_error' }))}\n\n`, true],
    ['outage', 200, `error: ${toText({ code: 503, message: 'no slot' })}\n\n`, true],
    ['outage', 502, '<html><title>Bad Gateway</title></html>', true],
    ['request-timeout', 408, '', true],
    ['server-error', 500, 'Internal Server Error', true],
    ['server-error', 500, toError('Error while reading the stream'), true],
  ])('is %s for HTTP %i with %j, and gives no verdict', (kind, status, body, isTemporary = false) => {
    const { failure } = classify(status, body);
    expect(failure).toMatchObject({ kind, status, fields: [] });
    expect([givesVerdict(failure), isRetryable(failure)]).toEqual([false, isTemporary]);
  });
});

describe("the server's message", () => {
  it.each([
    [`key ${API_KEY} may not do that`, 'key [redacted] may not do that'],
    ['key sk-proj-abc*****wxyz may not do that', 'key [redacted] may not do that'],
    [`upstream got Bearer ${'x'.repeat(20)}`, 'upstream got [redacted]'],
    [`cannot render: ${PROMPT}.`, 'cannot render: [prompt].'],
    [`cannot render ${JSON.stringify(PROMPT.slice(10, 40))}`, 'cannot render "[prompt]"'],
    ["cannot render 'Example Ltd' here", "cannot render '[prompt]' here"],
    ['cannot render walnut123456', 'cannot render [prompt]'],
    ['cannot render 这份合并计划', 'cannot render [prompt]'],
    ["bad [input_value='Summ...ets', input_type=str]", 'bad [input_value=[prompt], input_type=str]'],
    ['red \u001b[31m\u202e', 'red \\u001b[31m\\u202e'],
    ['ab '.repeat(100_000), `${'ab '.repeat(133)}a…`],
  ])('is sanitized (%#)', (message, expected) => {
    expect(classify(400, toError(message)).failure.message).toBe(expected);
  });

  it.each(['gpt-oss-120b', 'qwen3-coder', 'org/kimi-k2.6+(fp8)', 'm'])('keeps the model name %s', (model) => {
    const content = `Your model: ${model}. ${PROMPT}`;
    const options = { request: { ...request, model, messages: [{ role: 'system', content }] } };
    const readMessage = (message) => classify(400, toError(message), options).failure.message;
    const message = `unsupported for model=${model}, in the group '${model}'`;
    expect(readMessage(message)).toBe(message);
    expect(readMessage(`cannot render ${content}`)).toBe('cannot render [prompt]');
  });

  it('is shown on the terminal, and not in a receipt', () => {
    const { failure } = classify(400, toError('store is deprecated', { code: 'server_code', param: 'server_param' }));
    expect(describeFailure(failure)).toBe('the endpoint refused a request (HTTP 400, store)');
    expect(explainFailure(failure)).toBe('the endpoint refused a request (HTTP 400, store): store is deprecated');
  });

  it('does not decide the cause by prompt text that it quotes', () => {
    const content = 'explain why my rate limit is so low';
    const options = { request: { ...request, messages: [{ role: 'user', content }] } };
    expect(classify(400, toError(`cannot render ${content}`), options).failure.kind).toBe('rejected');
  });
});

describe('an HTTP 200 response', () => {
  const stop = toChunk({}, 'stop');

  it.each([
    ['wrong-api', '<!DOCTYPE html><html></html>'],
    ['malformed-stream', 'OK'],
    ['malformed-stream', toStream({ text: 'Paris' }, '[DONE]')],
    ['truncated-stream', ''],
    ['empty-output', toStream(toChunk({ content: '\n' }), stop)],
    ['unparsable-output', toStream(toError('Failed to parse input at pos 21: x', { code: 500 }))],
    ['reasoning-only', toStream(toChunk({ reasoning: 'Paris' }), stop)],
    ['tool-call-as-text', toStream(toChunk({ content: '[TOOL_CALLS]run[ARGS]{}' }), stop)],
    ['tool-call-as-text', toStream(toChunk({ content: '```json\n{"name": "run"}' }), stop)],
    [undefined, toStream(toChunk({ content: 'Use the <tool_call> tag' }), stop)],
    ['limit-ignored', toStream(toChunk({ content: 'word '.repeat(1100) }), stop)],
    [undefined, `: keep-alive\r\n\r\n${toStream(toChunk({ content: 'a' }), stop).replaceAll('\n', '\r\n')}`],
    [undefined, toStream({ ...toChunk({ content: 'a' }, 'stop'), error: null }).trim()],
  ])('is classified as %s for %j', (kind, body) => {
    expect(classify(200, body).failure?.kind).toBe(kind);
  });

  it('has no failure if a small output limit ends it early', () => {
    const body = toStream(toChunk({ reasoning_content: 'Hm' }, 'length'));
    expect(classify(200, body, { request: { ...request, max_tokens: 1 } }).failure).toBeUndefined();
    const usageBody = toStream({ ...toChunk({ reasoning_content: 'Hm' }, 'stop'), usage: { completion_tokens: 16 } });
    expect(classify(200, usageBody, { request: { ...request, max_tokens: 16 } }).failure).toBeUndefined();
    expect(classify(200, body).failure.kind).toBe('reasoning-only');
  });

  it('has no failure if the caller stops reading it, unless the first event is an error', () => {
    const options = { ending: 'stopped' };
    expect(classify(200, `${toStream(toChunk({ role: 'assistant' }))}data: {"cho`, options).failure).toBeUndefined();
    expect(classify(200, toStream(toError('no', { code: 400 })), options).failure.kind).toBe('rejected');
  });

  it('keeps its reply if an agent may tolerate the fault', () => {
    expect(classify(200, toStream(toChunk({ content: 'Paris' }), '[DONE]'))).toMatchObject({
      reply: { text: 'Paris' },
      failure: { kind: 'malformed-stream' },
    });
  });

  it('joins the parts of tool calls that have no index', () => {
    const parts = [
      { id: 'a', function: { name: 'run', arguments: '{' } },
      { function: { arguments: '}' } },
      { id: 'b' },
    ];
    const { reply } = classify(200, toStream(...parts.map((part) => toChunk({ tool_calls: [part] })), stop));
    expect(reply.calls).toMatchObject([{ id: 'a', name: 'run', arguments: '{}' }, { id: 'b' }]);
  });
});

it('any response gives a reply or a failure that is safe to print', async () => {
  const keys = fc.constantFrom(
    'error',
    'message',
    'choices',
    'delta',
    'type',
    'response',
    'output',
    'content',
    'loc',
    'msg',
    'toString',
  );
  const values = fc.anything({
    key: keys,
    values: [fc.string({ unit: 'binary' }), fc.integer(), fc.constantFrom(null, API_KEY, 'message_start')],
  });
  const bodies = fc.oneof(
    values.map(toText),
    fc.array(values).map((events) => toStream(...events)),
  );
  const property = fc.property(
    fc.constantFrom(...WIRE_PROTOCOLS),
    fc.constantFrom(200, 400, 500),
    bodies,
    ({ api }, status, body) => {
      const { reply, failure } = classify(status, body, { api });
      expect(reply ?? failure).toBeDefined();
      expect(failure?.message ?? '').not.toMatch(new RegExp(`\\p{Cc}|${API_KEY}`, 'u'));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
