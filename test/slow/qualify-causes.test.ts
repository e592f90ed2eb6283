// Qualifies the fake agent on a hosted endpoint that fails, and checks what the user and the receipt are told.
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { sendJson } from '../../generator/qualify/loopback.ts';
import { createFakeCatalog, startFakeHost } from '../qualify/fixtures.ts';

const API_KEY = 'the-users-own-key';
const SERVER_TEXT = 'wording of the server';

beforeEach(() => void vi.stubEnv('HOST_KEY', API_KEY));
afterEach(() => void vi.unstubAllEnvs());

const isBaseline = ({ body }) => !body.max_tokens;

function sendError(response, status, message) {
  sendJson(response.setHeader('retry-after', '0'), status, { error: { message: `${message}; ${SERVER_TEXT}` } });
  return true;
}

function sendRateLimitInStream(response) {
  response.writeHead(200, { 'content-type': 'text/event-stream', 'retry-after': '0' });
  return response.end(`data: ${JSON.stringify({ error: { code: 429, message: SERVER_TEXT } })}\n\n`);
}

async function startQualification(intercept) {
  const host = await startFakeHost(intercept);
  const { qualify, readReceiptFiles } = createFakeCatalog();
  const results = qualify({ ids: [], identity: host.file, apiKeyEnv: 'HOST_KEY', alreadySandboxed: true, jobs: 1 });
  return { results, readReceiptFiles };
}

it("a rejection shows its fields and the server's message, and the receipt has only the fields", async () => {
  const { results, readReceiptFiles } = await startQualification((call) => {
    const message = `max_completion_tokens is not allowed for ${API_KEY} in "${call.body.messages[0].content}"`;
    return isBaseline(call) && sendError(call.response, 422, message);
  });
  const [{ ok, causes }] = await results;
  expect(ok).toBe(true);
  expect(JSON.stringify(causes)).toContain('max_completion_tokens is not allowed for [redacted] in');
  expect(JSON.stringify(causes)).not.toContain('shell command');
  const [receipt] = readReceiptFiles();
  expect(receipt).toContain('(HTTP 422, max_completion_tokens)');
  expect(receipt).not.toMatch(new RegExp(`${SERVER_TEXT}|${API_KEY}|shell command`));
});

it('one HTTP 408 on the baseline is no evidence that the profile is needed', async () => {
  const { results } = await startQualification(
    ({ count, response }) => count === 1 && sendError(response, 408, 'timeout'),
  );
  const [{ receipt }] = await results;
  expect(receipt.spec.contexts[0].removalConditionMet).toBe(true);
});

describe.each([
  ['without', true],
  ['with', false],
])('%s the profile', (_, failsBaseline) => {
  it.each([
    ['a rate limit inside a stream', sendRateLimitInStream, /limiting the rate/],
    ['a bad key as HTTP 400', (response) => sendError(response, 400, 'API key not valid'), /refused the key/],
    ['missing credit', (response) => sendError(response, 402, 'Payment required'), /no credit/],
    ['a denied region', (response) => sendError(response, 403, 'Region not supported'), /denies this account/],
    ['an unknown model', (response) => sendError(response, 404, 'No such model'), /does not serve the model/],
    ['an outage', (response) => sendError(response, 503, 'Maintenance'), /unavailable/],
  ])('%s gives its cause and no receipt', async (name, sendFailure, cause) => {
    const { results, readReceiptFiles } = await startQualification(
      (call) => isBaseline(call) === failsBaseline && sendFailure(call.response),
    );
    const { message } = await results.then(
      () => expect.unreachable(),
      (error) => error,
    );
    expect(message).toMatch(cause);
    expect(message).toContain(SERVER_TEXT);
    expect(message.includes('Check the key')).toBe(name.includes('bad key'));
    expect(readReceiptFiles).toThrow('ENOENT');
  });
});
