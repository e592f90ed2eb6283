import { describe, expect, it, onTestFinished } from 'vitest';
import { classifyResponse } from '../../generator/qualify/failures/classify.ts';
import { getOperationUrl, getProtocol, WIRE_PROTOCOLS } from '../../generator/qualify/protocols/registry.ts';
import { deriveReplayScript } from '../../generator/qualify/replay/derive.ts';
import { startReplay } from '../../generator/qualify/replay/server.ts';
import validateScript from '../../runtime/contract/generated/validators/replay-script.js';
import { createAcceptanceDocument } from '../support/catalog-builder.ts';
import { collectProblems } from '../support/problems.ts';
import { BASE_REQUESTS, CONVERSATIONS, FIELD_FAULTS } from './field-faults.ts';

const CHAT = 'openai-completions';
const STALL_MILLISECONDS = 200;

/** Starts a replay endpoint for `script`. Its `send` returns the classified response to one request. */
async function startEndpoint(script) {
  expect(validateScript(script) || validateScript.errors).toBe(true);
  const replay = await startReplay(script, CONVERSATIONS);
  onTestFinished(replay.close);

  async function send(api, request) {
    const protocol = getProtocol(api);
    // The timeout starts on arrival and only for a scripted stall, so that a slow machine cannot cause one.
    const abortController = new AbortController();
    const received = { protocol, request, body: '' };
    const requestCount = replay.requests.length;
    const canStall = script.rules?.some(({ otherwise }) => otherwise?.startsWith('stall'));
    const timer = setInterval(() => {
      const arrived = replay.requests[requestCount];
      if (canStall && arrived?.violatedRule) setTimeout(() => abortController.abort(), STALL_MILLISECONDS);
    }, 10);
    try {
      const { signal } = abortController;
      const response = await fetch(getOperationUrl(protocol, replay.url), {
        method: 'POST',
        body: JSON.stringify(request),
        signal,
      });
      received.status = response.status;
      for await (const text of response.body.pipeThrough(new TextDecoderStream())) received.body += text;
    } catch {
      received.ending = abortController.signal.aborted ? 'stalled' : 'disconnected';
    } finally {
      clearInterval(timer);
    }
    return classifyResponse(received);
  }
  return { ...replay, send };
}

describe.each(FIELD_FAULTS)('an endpoint where $name', ({ api, rule, failureKind, failingRequest, fixedRequest }) => {
  async function expectFault(script) {
    const { send } = await startEndpoint(script);
    const { failure } = await send(api, failingRequest);
    expect(failure?.kind).toBe(failureKind);
    expect(await send(api, fixedRequest)).toEqual({ reply: expect.anything() });
    return { failure, send };
  }

  it('is reproduced by a script, and by the script derived from its failure', async () => {
    const { failure } = await expectFault({ rules: [rule] });
    const script = deriveReplayScript({ protocol: getProtocol(api), failingRequest, fixedRequest, failure });
    const derived = await expectFault(script);
    expect(derived.failure.status).toBe(failure.status);
    expect(JSON.stringify(script)).not.toMatch(/private|Hmm/);
  });
});

describe('a derived script', () => {
  const protocol = getProtocol(CHAT);
  const base = BASE_REQUESTS[CHAT];
  const failure = { kind: 'rejected', status: 400, fields: [], message: 'text of the server' };
  const deriveRule = (options) => deriveReplayScript({ protocol, failure, fixedRequest: base, ...options })?.rules[0];

  it.each(
    FIELD_FAULTS.filter(({ name }) =>
      /follow|alternate|string|null|a name|keyword|unanchored|thinking block/.test(name),
    ),
  )(
    'states the requirement of an endpoint where $name, although the failure names no field',
    ({ api, rule: { status, message, body, where, ...requirement }, failingRequest, fixedRequest }) => {
      expect(deriveRule({ protocol: getProtocol(api), failingRequest, fixedRequest })).toMatchObject(requirement);
    },
  );

  it('prefers the field that the failure names', () => {
    const failingRequest = { ...base, store: false, seed: 1 };
    expect(deriveRule({ failingRequest, failure: { ...failure, fields: ['seed'] } }).field).toBe('seed');
  });

  it('ignores a string that differs between runs', () => {
    const rule = deriveRule({
      failingRequest: { ...base, prompt_cache_key: 'run-1', messages: [{ role: 'developer' }] },
      fixedRequest: { ...base, prompt_cache_key: 'run-2', messages: [{ role: 'system' }] },
    });
    expect(rule).toMatchObject({ must: 'lack', field: 'role', equals: 'developer' });
  });

  it('accepts every request of acceptedRequests', () => {
    const failingRequest = { ...base, store: false, seed: 1 };
    expect(deriveRule({ failingRequest, acceptedRequests: [{ ...base, store: false }] }).field).toBe('seed');
  });

  it('leaves room for a limit that varies between accepted requests', () => {
    const [failingRequest, fixedRequest, otherRequest] = [9000, 4000, 4100].map((max_tokens) => ({
      ...base,
      max_tokens,
    }));
    expect(deriveRule({ failingRequest, fixedRequest }).maximum).toBe(4000);
    expect(deriveRule({ failingRequest, fixedRequest, acceptedRequests: [otherRequest] }).maximum).toBe(8999);
  });

  it('does not exist for requests that differ only in their text', () => {
    expect(deriveRule({ failingRequest: { ...base, messages: [{ role: 'user', content: 'other' }] } })).toBeUndefined();
  });
});

describe.each(WIRE_PROTOCOLS.flatMap(({ api }) => [true, false].map((stream) => ({ api, stream }))))(
  'over $api with stream: $stream',
  ({ api, stream }) => {
    it.each([
      [{ otherwise: 'stream-error', status: 429 }, 'rate-limited'],
      [{ otherwise: 'stall-in-stream' }, 'stall'],
      [{ otherwise: 'disconnect' }, 'disconnected'],
      [{ otherwise: 'truncated-stream' }, stream ? 'truncated-stream' : 'malformed-stream'],
      [{ otherwise: 'malformed-stream' }, 'malformed-stream'],
      [{ otherwise: 'empty-reply' }, 'empty-output'],
      [{ otherwise: 'reasoning-only' }, 'reasoning-only'],
      [{ otherwise: 'tool-call-as-text' }, 'tool-call-as-text'],
      [{ status: 529 }, 'outage'],
    ])('the fault %j is classified as %s', async (fault, kind) => {
      const { send } = await startEndpoint({ rules: [{ must: 'lack', field: 'model', ...fault }] });
      expect((await send(api, { ...BASE_REQUESTS[api], stream })).failure.kind).toBe(kind);
    });
  },
);

describe('a replay script', () => {
  it('serves only its API', async () => {
    const { send } = await startEndpoint({ api: CHAT });
    expect((await send('openai-responses', BASE_REQUESTS['openai-responses'])).failure.kind).toBe('wrong-api');
    expect((await send(CHAT, BASE_REQUESTS[CHAT])).failure).toBeUndefined();
  });

  it('lists its models, if it has any', async () => {
    const models = [{ id: 'm', max_model_len: 32_768 }];
    const getModels = async (script) => fetch(`${(await startEndpoint(script)).url}/models?limit=1`);
    expect(await (await getModels({ models })).json()).toEqual({ object: 'list', data: models });
    expect((await getModels({})).status).toBe(404);
  });

  it('applies a rule only `times` times, and does not blame the request for it', async () => {
    const { send, requests } = await startEndpoint({ rules: [{ status: 408, times: 1 }] });
    expect((await send(CHAT, BASE_REQUESTS[CHAT])).failure.kind).toBe('request-timeout');
    expect((await send(CHAT, BASE_REQUESTS[CHAT])).failure).toBeUndefined();
    expect(requests.map(({ violatedRule }) => violatedRule)).toEqual([undefined, undefined]);
  });

  it.each([
    [{ afterToolResult: true }, { messages: [{ role: 'tool', content: 'ok' }] }],
    [{ afterAnswer: true }, { messages: [{ role: 'assistant', content: 'Paris' }] }],
    [{ toolsOffered: false }, { tools: [] }],
    [{ api: CHAT, streaming: false }, { stream: false }],
  ])('applies a rule only when %j', async (when, fields) => {
    const { send } = await startEndpoint({ rules: [{ when, status: 400 }] });
    expect((await send(CHAT, BASE_REQUESTS[CHAT])).failure).toBeUndefined();
    expect((await send(CHAT, { ...BASE_REQUESTS[CHAT], ...fields })).failure.kind).toBe('rejected');
  });

  it('fails the build if a pattern is not a regular expression', async () => {
    const acceptance = createAcceptanceDocument('basic');
    acceptance.spec.replay = { script: { rules: [{ must: 'have', field: 'model', pattern: '(' }] } };
    const problems = await collectProblems((builder) =>
      builder.addPackage('other', { 'optimizations/acceptance/basic.yaml': acceptance }),
    );
    expect(problems).toMatchObject([
      { code: 'schema', message: expect.stringContaining('Invalid regular expression') },
    ]);
  });

  it.each([{}, { must: 'have' }, { field: 'store' }, { each: 'message' }, { maximum: 1 }])(
    'may not have the incomplete rule %j',
    (rule) => {
      expect(validateScript({ rules: [rule] })).toBe(false);
    },
  );
});
