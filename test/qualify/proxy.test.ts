import { describe, expect, it, onTestFinished } from 'vitest';
import { sendJson } from '../../generator/qualify/loopback.ts';
import { Recording, startProxy } from '../../generator/qualify/proxy.ts';
import { sendReply, startFakeHost } from './fixtures.ts';

const KEY = 'the-users-own-key';
const request = {
  model: 'm',
  messages: [{ role: 'user', content: 'a private prompt' }],
  tools: [{ function: { name: 't' } }],
  store: false,
};

async function sendThroughProxy(intercept, { bodies = [request], key, failureMarker, url, ...options } = {}) {
  const host = await startFakeHost(intercept);
  const progress = [];
  const upstream = { url: url ?? host.url, apiKey: KEY, stallSeconds: 0.2 };
  const settings = { upstream, modelIds: ['m'], requestsPerTurn: 2, progress: (line) => progress.push(line) };
  const proxy = await startProxy({ ...settings, ...options });
  onTestFinished(proxy.close);
  const recording = new Recording(failureMarker);
  const responses = await proxy.record(recording, async () => {
    const results = [];
    for (const body of bodies) {
      const headers = {
        authorization: `Bearer ${key ?? proxy.canary}`,
        'x-api-key': key ?? proxy.canary,
        'x-title': 'agent',
      };
      const sent = fetch(`${proxy.url}/chat/completions`, { method: 'POST', headers, body: JSON.stringify(body) });
      results.push(
        await sent
          .then(async (response) => ({ status: response.status, text: await response.text() }))
          .catch(() => ({})),
      );
    }
    return results;
  });
  return { host, proxy, recording, answers: responses, progress };
}

const respondWithStatus =
  (code, headers = {}) =>
  ({ response }) =>
    response.writeHead(code, headers).end('{}');

describe('the recording proxy', () => {
  it("replaces the canary with the user's key, and records the reply", async () => {
    const { host, proxy, recording } = await sendThroughProxy();
    expect(host.requests[0]).toMatchObject({
      body: request,
      headers: { authorization: `Bearer ${KEY}`, 'x-title': 'agent' },
    });
    expect(JSON.stringify(host.requests)).not.toContain(proxy.canary);
    expect(recording.exchanges).toMatchObject([{ request, reply: 'Paris' }]);
    expect(recording.failure).toBeUndefined();
  });

  it('redacts a key that the endpoint echoes, even across chunks', async () => {
    const { answers: responses, recording } = await sendThroughProxy(({ response }) => {
      response.write(`data: {"choices":[{"delta":{"content":"${KEY.slice(0, 6)}`);
      return setTimeout(() => response.end(`${KEY.slice(6)}!"}}]}\n\ndata: [DONE]\n\n`), 20);
    });
    expect(responses[0].text).toBe('data: {"choices":[{"delta":{"content":"[redacted]!"}}]}\n\ndata: [DONE]\n\n');
    expect(recording.exchanges[0].reply).toBe('[redacted]!');
  });

  it.each([
    ['a wrong key', { key: 'guess' }, 0, /did not send the key/],
    ['another model', { bodies: [{ ...request, model: 'costly' }] }, 0, /another model/],
    ['a request past the limit', { bodies: [request, request, request] }, 2, /after 2 in one turn/],
  ])('does not forward %s', async (_, options, forwardedCount, reason) => {
    const { host, recording } = await sendThroughProxy(undefined, options);
    expect(host.requests).toHaveLength(forwardedCount);
    expect(recording.failure).toEqual({ status: 'failed', reason: expect.stringMatching(reason) });
  });

  it('forwards no request between turns', async () => {
    const { host, proxy } = await sendThroughProxy(undefined, { bodies: [] });
    const init = {
      method: 'POST',
      headers: { authorization: `Bearer ${proxy.canary}` },
      body: JSON.stringify(request),
    };
    expect((await fetch(`${proxy.url}/chat/completions`, init)).status).toBe(404);
    expect(host.requests).toEqual([]);
  });

  it('injects one HTTP 503', async () => {
    const { answers: responses, host } = await sendThroughProxy(undefined, {
      bodies: [request, request],
      failureMarker: 'private',
    });
    expect(responses.map((response) => response.status)).toEqual([503, 200]);
    expect(host.requests).toHaveLength(1);
  });

  it("records a rejection's status and fields, but not its message", async () => {
    const error = { code: 'unsupported_parameter', param: 'store', message: 'in "a private prompt"' };
    const { recording } = await sendThroughProxy(({ response }) => sendJson(response, 400, { error }) ?? true);
    const reason = 'the endpoint refused a request (HTTP 400, store)';
    expect(recording.failure).toMatchObject({ status: 'failed', reason });
  });

  it.each([
    ['seconds', '0.05'],
    ['a date', new Date(0).toUTCString()],
  ])('retries a 429 whose Retry-After contains %s', async (_, value) => {
    const sendRateLimit = respondWithStatus(429, { 'retry-after': value });
    const {
      answers: responses,
      recording,
      progress,
    } = await sendThroughProxy((call) => call.count === 1 && sendRateLimit(call));
    expect(responses[0].status).toBe(200);
    expect(recording).toMatchObject({ retryCount: 1 });
    expect(progress).toEqual([expect.stringMatching(/HTTP 429\); trying again in 0(\.05)? s/)]);
  });

  it.each([
    [401, {}, 'endpoint-unauthorized', 1, /refused the key \(HTTP 401\)/],
    [429, { 'retry-after': '3600' }, 'endpoint-rate-limited', 1, /try again in 3600 s/],
    [429, { 'retry-after': '0' }, 'endpoint-rate-limited', 4, /limiting the rate/],
    [307, { location: '/v2/chat/completions' }, 'endpoint-unreachable', 1, /redirects/],
  ])('ends the run on HTTP %i with %j', async (code, headers, errorCode, attempts, message) => {
    const { recording, host } = await sendThroughProxy(respondWithStatus(code, headers));
    expect(recording.fatalError).toMatchObject({ code: errorCode, message: expect.stringMatching(message) });
    expect(host.requests).toHaveLength(attempts);
  });

  it('ends the run when the connection is refused', async () => {
    const { proxy } = await sendThroughProxy(undefined, { bodies: [] });
    const closedProxy = await startProxy({ upstream: { url: proxy.url }, modelIds: [] });
    await closedProxy.close();
    const { recording } = await sendThroughProxy(undefined, { url: closedProxy.url });
    expect(recording.fatalError.message).toBe(`${closedProxy.url}: the endpoint cannot be reached: ECONNREFUSED`);
  });

  it('retries a 5xx, and marks the turn unavailable if it persists', async () => {
    const sendBadGateway = respondWithStatus(502, { 'retry-after': '0' });
    const recovered = await sendThroughProxy((call) =>
      call.count < 3 ? sendBadGateway(call) : sendReply(call.response, { content: 'hi' }),
    );
    expect(recovered.recording).toMatchObject({ retryCount: 2, exchanges: [{ reply: 'hi' }] });
    const { recording } = await sendThroughProxy(sendBadGateway);
    expect(recording.failure).toMatchObject({
      status: 'unavailable',
      reason: 'the endpoint is unavailable (HTTP 502)',
    });
    expect(recording.fatalError.code).toBe('endpoint-unreachable');
  });

  it.each([
    ['before the first byte', () => true],
    ['in mid-stream', ({ response }) => response.write('data: {}\n\n') || true],
  ])('stops a turn whose response stalls %s', async (_, intercept) => {
    const { recording } = await sendThroughProxy(intercept);
    expect(recording.failure).toMatchObject({ status: 'failed', cause: { kind: 'stall' } });
    expect(recording.exchanges[0].reply).toBeUndefined();
  });

  it('marks the turn unavailable if a response is truncated', async () => {
    const { recording } = await sendThroughProxy(
      ({ response }) => response.write('data: {', () => response.destroy()) || true,
    );
    expect(recording.failure).toMatchObject({ status: 'unavailable', cause: { kind: 'disconnected' } });
  });

  it('retries a rate limit that arrives inside an HTTP 200 stream, before the agent sees it', async () => {
    const { answers, recording } = await sendThroughProxy((call) =>
      call.count === 1
        ? call.response
            .writeHead(200, { 'retry-after': '0' })
            .end('data: {"error":{"code":429,"message":"Rate limit exceeded"}}\n\n')
        : sendReply(call.response, { content: 'hi' }),
    );
    expect(recording).toMatchObject({ retryCount: 1, exchanges: [{ reply: 'hi' }] });
    expect(answers[0].text).not.toContain('429');
  });

  it('with scripted replies, forwards the request, stops at its first output and answers from the script', async () => {
    const scriptedConversations = [{ promptMarker: request.messages[0].content, steps: [], answer: 'Scripted.' }];
    const { host, answers, recording } = await sendThroughProxy(
      ({ response }) => response.write('data: {"choices":[{"delta":{"content":"noise"}}]}\n\n') || true,
      { scriptedConversations, bodies: [{ ...request, stream: true }] },
    );
    expect(host.requests).toHaveLength(1);
    expect(recording.failure).toBeUndefined();
    expect(recording.exchanges[0].reply).toBe('Scripted.');
    expect(answers[0].text).not.toContain('noise');
  });

  it('with scripted replies, still fails a request that the endpoint rejects', async () => {
    const { answers, recording } = await sendThroughProxy(respondWithStatus(400), { scriptedConversations: [] });
    expect([answers[0].status, recording.failure.cause.kind]).toEqual([400, 'rejected']);
  });
});
