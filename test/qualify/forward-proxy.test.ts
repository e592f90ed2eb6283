import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startForwardProxy } from '../../generator/qualify/forward-proxy.ts';
import { sendJson, serveOnLoopback } from '../../generator/qualify/loopback.ts';
import { CHAT_COMPLETIONS } from '../../generator/qualify/protocols/chat-completions.ts';
import { Recording, startProxy } from '../../generator/qualify/proxy.ts';
import { getUpstreamPath } from '../../generator/qualify/route-paths.ts';
import { sendRequest } from '../../generator/qualify/upstream.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createFakeCatalog, sendReply, startFakeHost } from './fixtures.ts';

const KEY = 'the-users-own-key';
const ROUTE_URL = 'https://api.example.test/v1';
const REQUEST = { model: 'm', messages: [{ role: 'user', content: 'Hello' }], input: 'Hello' };

/** Starts a server that records each request and answers with a chat completion. */
async function startServer() {
  const requests = [];
  const server = await serveOnLoopback(({ method, url, headers }, body, response) => {
    requests.push({ method, url, headers, body });
    if (method === 'GET') sendJson(response, 200, { echo: headers.authorization });
    else sendReply(response, { content: 'hi' });
  });
  onTestFinished(server.close);
  return { ...server, requests, origin: new URL(server.url).origin };
}

/** Starts the recording proxy, and returns a client that has the agent's environment and sends one request per turn. */
async function connectAgent(upstreamUrl, routeUrl) {
  const upstream = { url: upstreamUrl, apiKey: KEY, stallSeconds: 5 };
  const proxy = await startProxy({ upstream, routeUrl, modelIds: ['m'], requestsPerTurn: 9, progress() {} });
  onTestFinished(proxy.close);
  const environment = proxy.createEnvironment(join(createTempDirectory(), 'authority.pem'));
  const ca = environment.SSL_CERT_FILE && readFileSync(environment.SSL_CERT_FILE, 'utf8');

  async function send(url, { method = 'POST', headers = { authorization: `Bearer ${proxy.canary}` }, ...tls } = {}) {
    const client = url.startsWith('https:') ? https : http;
    const agent = new client.Agent({ proxyEnv: environment, ca, ...tls });
    const recording = new Recording();
    const result = await proxy.record(recording, async () => {
      const request = client
        .request(url, { method, headers, agent })
        .end(method === 'POST' ? JSON.stringify(REQUEST) : '');
      try {
        const [response] = await once(request, 'response');
        return { status: response.statusCode, body: await text(response) };
      } catch (error) {
        await vi.waitUntil(() => recording.refusals.size > 0);
        return { error };
      }
    });
    return { ...result, recording, refusals: [...recording.refusals] };
  }
  return { send, ca, environment, canary: proxy.canary };
}

describe("an agent that addresses the route's own URL", () => {
  it.each([
    ['/v1/chat/completions', 'authorization', 'Bearer '],
    ['/v1/responses', 'authorization', 'Bearer '],
    ['/v1/messages?beta=true', 'x-api-key', ''],
  ])('reaches %s over HTTPS, with the key in %s', async (path, header, prefix) => {
    const server = await startServer();
    const { send, canary } = await connectAgent(server.url, ROUTE_URL);
    const { recording } = await send(`https://api.example.test${path}`, { headers: { [header]: prefix + canary } });
    expect(recording.exchanges).toMatchObject([{ request: REQUEST }]);
    expect(server.requests).toMatchObject([{ url: path, headers: { [header]: prefix + KEY } }]);
    expect(JSON.stringify(server.requests)).not.toContain(canary);
  });

  it("keeps Azure's query and header, and reaches no other deployment", async () => {
    const server = await startServer();
    const { send, canary } = await connectAgent(`${server.origin}/openai/deployments/a?api-version=2025-01-01`);
    const getPath = (name) => `/openai/deployments/${name}/chat/completions?api-version=2025-01-01`;
    const headers = { 'api-key': canary };
    expect(await send(server.origin + getPath('a'), { headers })).toMatchObject({ status: 200 });
    expect(await send(server.origin + getPath('b'), { headers })).toMatchObject({ status: 404 });
    expect(server.requests).toMatchObject([{ url: getPath('a'), headers: { 'api-key': KEY } }]);
    expect(Object.keys(server.requests[0].headers).join()).not.toMatch(/authorization|proxy/);
  });

  it('is recorded under another loopback name, and refused on another port', async () => {
    const [server, otherServer] = [await startServer(), await startServer()];
    const { send } = await connectAgent(server.url);
    const { recording } = await send(`http://localhost:${server.port}/v1/chat/completions`);
    expect(recording.exchanges).toMatchObject([{ reply: 'hi' }]);
    expect(await send(`${otherServer.url}/chat/completions`)).toMatchObject({
      status: 403,
      refusals: [`a request for ${otherServer.origin}`],
    });
    expect(otherServer.requests).toEqual([]);
  });

  it.each([
    ['https://other.example.test', {}, 'a connection to other.example.test'],
    ['https://api.example.test:8443', {}, 'a connection to api.example.test:8443'],
    ['http://api.example.test', {}, 'a request for http://api.example.test'],
    ['https://api.example.test', { ca: undefined }, 'a connection to api.example.test that ended in the TLS handshake'],
  ])('gets nothing forwarded for %s with %j', async (origin, options, refusal) => {
    const server = await startServer();
    const { send } = await connectAgent(server.url, ROUTE_URL);
    expect((await send(`${origin}/v1/chat/completions`, options)).refusals).toEqual([refusal]);
    expect(server.requests).toEqual([]);
  });

  it('receives one certificate, and no private key', async () => {
    const { ca } = await connectAgent((await startServer()).url, ROUTE_URL);
    expect(ca.match(/BEGIN [A-Z ]+/g)).toEqual(['BEGIN CERTIFICATE']);
  });
});

describe('discovery', () => {
  it.each([
    ['GET', '/v1/models', 200],
    ['GET', '/v1/models/acme/alpha', 200],
    ['GET', '/props', 200],
    ['POST', '/api/show', 200],
    ['GET', '/v1/files', 404],
    ['DELETE', '/v1/models/m', 404],
    ['POST', '/api/pull', 404],
  ])('%s %s gets HTTP %i', async (method, path, expectedStatus) => {
    const server = await startServer();
    const { status, recording } = await (await connectAgent(server.url)).send(server.origin + path, { method });
    expect(status).toBe(expectedStatus);
    expect(server.requests).toMatchObject(status === 200 ? [{ method, url: path }] : []);
    expect(recording.exchanges).toEqual([]);
  });

  it('carries the key only in place of the canary, and never returns it', async () => {
    const server = await startServer();
    const { send } = await connectAgent(server.url);
    const { body } = await send(`${server.url}/models`, { method: 'GET' });
    await send(`${server.url}/models`, { method: 'GET', headers: {} });
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${KEY}`, undefined]);
    expect(body).toBe('{"echo":"Bearer [redacted]"}');
  });
});

it.each([
  ['https://h/v1', 'https://h/v1', '/v1/v1/messages', '/v1/v1/messages'],
  ['https://gateway/v1', 'https://h/api/v2?api-version=1', '/v1/responses', '/api/v2/responses?api-version=1'],
  ['https://gateway', 'https://h/v1', '/v1/messages?beta=true', '/v1/messages?beta=true'],
  ['https://gateway/v1', 'https://h/api/v1', '/props', '/props'],
])('maps a request of the route %s to the endpoint %s', (routeUrl, upstreamUrl, path, expected) => {
  expect(getUpstreamPath(new URL(path, routeUrl), { routeUrl, upstreamUrl })).toBe(expected);
});

it('gives no verdict for an agent that bypasses the proxy', async () => {
  const host = await startFakeHost();
  const { qualify, readReceiptFiles } = createFakeCatalog({ settings: { defect: 'ignores-proxy' } });
  await expect(qualify({ identity: host.file, scriptedReplies: true })).rejects.toMatchObject({
    code: 'agent-failed',
    message: expect.stringMatching(/exited with 0, before any request reached the proxy.*HTTP_PROXY/s),
  });
  expect(readReceiptFiles).toThrow('ENOENT');
});

describe("the user's proxy variables", () => {
  const send = (url, stallSeconds = 5) => sendRequest({ url, apiKey: KEY, stallSeconds }, CHAT_COMPLETIONS, REQUEST);

  function stubProxyVariables(proxyUrl, exemptHosts = '') {
    for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) vi.stubEnv(name, undefined);
    for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, proxyUrl);
    vi.stubEnv('NO_PROXY', exemptHosts);
    onTestFinished(() => vi.unstubAllEnvs());
  }

  it('HTTPS_PROXY carries a request, if NODE_EXTRA_CA_CERTS trusts the certificate', async () => {
    const onRequest = async (_url, { headers }, _body, response) => sendReply(response, { content: headers.host });
    const proxy = await startForwardProxy(ROUTE_URL, { onRequest, onRefusal() {} });
    onTestFinished(proxy.close);
    const { HTTPS_PROXY, NODE_EXTRA_CA_CERTS } = proxy.createEnvironment(join(createTempDirectory(), 'authority.pem'));
    stubProxyVariables(HTTPS_PROXY);
    expect((await send(ROUTE_URL)).failure).toMatchObject({
      kind: 'unreachable',
      message: expect.stringMatching(/UNABLE_TO/),
    });

    // Node.js reads NODE_EXTRA_CA_CERTS only at start-up.
    const script = `import { sendRequest } from './upstream.ts';
      import { CHAT_COMPLETIONS } from './protocols/chat-completions.ts';
      const { reply } = await sendRequest({ url: '${ROUTE_URL}', stallSeconds: 60 }, CHAT_COMPLETIONS, {});
      process.stdout.write(reply.text);`;
    const cwd = join(import.meta.dirname, '../../generator/qualify');
    const options = { cwd, env: { HTTPS_PROXY, NODE_EXTRA_CA_CERTS } };
    expect((await promisify(execFile)(process.execPath, ['-e', script], options)).stdout).toBe('api.example.test');
  });

  it('HTTP_PROXY carries a request, except for a host in NO_PROXY or on loopback', async () => {
    const [proxy, server] = [await startServer(), await startServer()];
    // This address reaches the local server, but does not count as loopback.
    const url = `http://[::ffff:7f00:1]:${server.port}/v1`;
    stubProxyVariables(proxy.origin);
    await send(url);
    await send(server.url);
    expect(proxy.requests).toMatchObject([{ url: `${url}/chat/completions` }]);
    stubProxyVariables(proxy.origin, '*');
    await send(url);
    expect([proxy.requests.length, server.requests.length]).toEqual([1, 2]);
  });

  it('a proxy that never connects is no stall of the endpoint', async () => {
    const proxy = await serveOnLoopback(
      () => {},
      (_request, socket) => void socket.resume().on('end', () => socket.destroy()),
    );
    onTestFinished(proxy.close);
    stubProxyVariables(new URL(proxy.url).origin);
    expect((await send(ROUTE_URL, 0.1)).failure.kind).toBe('unreachable');
  });
});
