import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect, it, onTestFinished } from 'vitest';
import { getOperationUrl, getProtocol, WIRE_PROTOCOLS } from '../../generator/qualify/protocols/registry.ts';
import { Recording, startProxy } from '../../generator/qualify/proxy.ts';
import { startReplay } from '../../generator/qualify/replay/server.ts';
import { BASE_REQUESTS, CONVERSATIONS } from './field-faults.ts';

const API_KEY = 'the-users-own-key';
const PROMPT = 'Do the WORK';
const user = { role: 'user', content: PROMPT };

/** For each API: `send` calls its official client, and `continueAfter` returns the fields of the next request. */
const CLIENTS = {
  'openai-completions': {
    initialFields: { messages: [{ role: 'developer', content: 'Be brief' }, user] },
    send(options, body) {
      const { completions } = new OpenAI(options).chat;
      return body.stream ? completions.stream(body).finalChatCompletion() : completions.create(body);
    },
    continueAfter({ choices: [{ message }] }, { messages }) {
      return {
        messages: [...messages, message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'a.txt' }],
      };
    },
    getText: ({ choices }) => choices[0].message.content,
    getReasoning: ({ choices }) => choices[0].message.reasoning_content,
  },
  'openai-responses': {
    initialFields: { instructions: 'Be brief', input: [user] },
    send(options, body) {
      const { responses } = new OpenAI(options);
      return body.stream ? responses.stream(body).finalResponse() : responses.create(body);
    },
    continueAfter({ output }, { input }) {
      return {
        input: [...input, ...output, { type: 'function_call_output', call_id: output.at(-1).call_id, output: 'a.txt' }],
      };
    },
    getText: ({ output }) => output.at(-1).content[0].text,
    getReasoning: ({ output }) => output[0].summary[0].text,
  },
  'anthropic-messages': {
    initialFields: { system: 'Be brief', messages: [user] },
    send(options, body) {
      const { messages } = new Anthropic({
        ...options,
        authToken: null,
        baseURL: options.baseURL.replace(/\/v1$/, ''),
      });
      return body.stream ? messages.stream(body).finalMessage() : messages.create(body);
    },
    continueAfter({ content }, { messages }) {
      const result = {
        type: 'tool_result',
        tool_use_id: content.at(-1).id,
        content: [{ type: 'text', text: 'a.txt' }],
      };
      return { messages: [...messages, { role: 'assistant', content }, { role: 'user', content: [result] }] };
    },
    getText: ({ content }) => content.at(-1).text,
    getReasoning: ({ content }) => content[0].thinking,
  },
};

async function connectToReplay(script) {
  const replay = await startReplay(script, CONVERSATIONS, { apiKey: API_KEY });
  onTestFinished(replay.close);
  return {
    clientOptions: { baseURL: replay.url, apiKey: API_KEY, maxRetries: 0 },
    getLastTranscript: () => replay.requests.at(-1).transcript,
  };
}

/** The client receives only the canary, so the replay endpoint answers only if the proxy substitutes the key. */
async function connectThroughProxy(script) {
  const { clientOptions } = await connectToReplay(script);
  const upstream = { url: clientOptions.baseURL, apiKey: API_KEY, stallSeconds: 30 };
  const proxy = await startProxy({ upstream, modelIds: ['m'], requestsPerTurn: 9, progress: () => {} });
  const recording = new Recording();
  const turn = Promise.withResolvers();
  const recorded = proxy.record(recording, () => turn.promise);
  onTestFinished(async () => {
    turn.resolve();
    await recorded;
    await proxy.close();
  });
  return {
    clientOptions: { ...clientOptions, baseURL: proxy.url, apiKey: proxy.canary },
    getLastTranscript: () => recording.exchanges.at(-1).transcript,
  };
}

function expectToolRound({ model, offeredTools, messages }) {
  const callId = messages.at(-1).callId;
  expect(callId).toMatch(/^(call|toolu)_/);
  expect({ model, offeredTools }).toEqual({ model: 'm', offeredTools: ['run'] });
  expect(messages.slice(-3)).toEqual([
    { role: 'user', text: PROMPT },
    { role: 'assistant', text: '', calls: [{ id: callId, name: 'run', arguments: '{"command":"ls"}' }] },
    { role: 'tool', text: 'a.txt', callId },
  ]);
}

describe.each([
  ['the replay endpoint', connectToReplay],
  ['the proxy', connectThroughProxy],
])('an official client on %s', (_, connect) => {
  describe.each(Object.keys(CLIENTS).flatMap((api) => [true, false].map((stream) => [api, stream])))(
    'over %s with stream: %s',
    (api, stream) => {
      const { initialFields, send, continueAfter, getText, getReasoning } = CLIENTS[api];
      const request = { ...BASE_REQUESTS[api], ...initialFields, stream };

      it('completes a tool round, which has the same transcript in every API', async () => {
        const { clientOptions, getLastTranscript } = await connect({ reasoning: 'Hmm.' });
        const first = await send(clientOptions, request);
        const second = await send(clientOptions, { ...request, ...continueAfter(first, request) });
        expect([getReasoning(second), getText(second)]).toEqual(['Hmm.', 'done']);
        expect(getLastTranscript().messages[0]).toEqual({ role: 'system', text: 'Be brief' });
        expectToolRound(getLastTranscript());
      });

      it("throws a rule's status and message", async () => {
        const { clientOptions } = await connect({
          rules: [{ must: 'lack', field: 'model', status: 422, message: 'no luck' }],
        });
        await expect(send(clientOptions, request)).rejects.toMatchObject({
          status: 422,
          message: expect.stringContaining('no luck'),
        });
      });

      it('is refused with a wrong key', async () => {
        const { clientOptions } = await connect({});
        await expect(send({ ...clientOptions, apiKey: 'wrong' }, request)).rejects.toMatchObject({ status: 401 });
      });
    },
  );

  it.each([true, false])('continues from previous_response_id with stream: %s', async (stream) => {
    const api = 'openai-responses';
    const { clientOptions, getLastTranscript } = await connect({});
    const { send, getText } = CLIENTS[api];
    const request = { ...BASE_REQUESTS[api], input: PROMPT, stream };
    const { id, output } = await send(clientOptions, request);
    const input = [{ type: 'function_call_output', call_id: output[0].call_id, output: 'a.txt' }];
    expect(getText(await send(clientOptions, { ...request, input, previous_response_id: id }))).toBe('done');
    expectToolRound(getLastTranscript());

    const unstored = await send(clientOptions, { ...request, store: false });
    await expect(send(clientOptions, { ...request, input, previous_response_id: unstored.id })).rejects.toMatchObject({
      status: 400,
    });
  });
});

describe.each(WIRE_PROTOCOLS)('the $api protocol', (protocol) => {
  const { send } = CLIENTS[protocol.api];

  it('has the URL and the authentication header of the official client', async () => {
    const baseURL = 'http://127.0.0.1/gateway/v1';
    let sent = {};
    const recordRequest = async (url, { headers }) => {
      sent = { url: String(url), headers: Object.fromEntries(new Headers(headers)) };
      return Response.json({ output: [] });
    };
    await send({ baseURL, apiKey: API_KEY, fetch: recordRequest }, protocol.createMinimalRequest({ model: 'm' }));
    expect(sent.url).toBe(getOperationUrl(protocol, baseURL).href);
    const keyHeaders = Object.entries(sent.headers).filter(([, value]) => value.includes(API_KEY));
    expect(keyHeaders).toHaveLength(1);
    expect(protocol.createAuthHeaders(API_KEY)).toMatchObject(Object.fromEntries(keyHeaders));
  });

  it('makes the official client throw on an error inside a stream', async () => {
    const { clientOptions } = await connectToReplay({ rules: [{ otherwise: 'stream-error', message: 'no luck' }] });
    await expect(send(clientOptions, BASE_REQUESTS[protocol.api])).rejects.toThrow('no luck');
  });
});

it('the URL of an operation keeps the query of the base URL', () => {
  const url = getOperationUrl(getProtocol('openai-responses'), 'http://127.0.0.1/openai/?api-version=1');
  expect(url.href).toBe('http://127.0.0.1/openai/responses?api-version=1');
});
