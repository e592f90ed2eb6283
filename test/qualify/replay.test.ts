import { describe, expect, it, onTestFinished } from 'vitest';
import { startReplay } from '../../generator/qualify/replay/server.ts';

const tools = [{ type: 'function', function: { name: 'run' } }];
const user = { role: 'user', content: [{ type: 'text', text: 'please WORK' }] };
const called = { role: 'assistant', content: null, tool_calls: [{ id: 'a', function: { name: 'run' } }] };
const result = { role: 'tool', tool_call_id: 'a', content: 'ok' };
const conversations = [
  {
    promptMarker: 'WORK',
    steps: [(offeredTools) => [{ name: offeredTools[0], arguments: { command: 'ls' } }]],
    answer: 'done',
  },
  { promptMarker: 'CHAT', steps: [], answer: 'hello' },
];

async function sendRequest(script, body) {
  const replay = await startReplay(script, conversations);
  onTestFinished(replay.close);
  const response = await fetch(`${replay.url}/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({ model: 'm', tools, messages: [user], ...body }),
  });
  return { status: response.status, text: await response.text(), requests: replay.requests };
}

const getFirstChoice = ({ text }) => JSON.parse(text).choices[0];

describe('the replay endpoint', () => {
  it('selects the next step from the message history of each request', async () => {
    expect(getFirstChoice(await sendRequest({}, {}))).toMatchObject({
      finish_reason: 'tool_calls',
      message: { tool_calls: [{ function: { name: 'run', arguments: '{"command":"ls"}' } }] },
    });
    const history = [user, called, result, { role: 'user', content: 'runtime context' }];
    expect(getFirstChoice(await sendRequest({}, { messages: history })).message.content).toBe('done');
    const next = [...history, { role: 'user', content: 'CHAT' }];
    expect(getFirstChoice(await sendRequest({}, { messages: next })).message.content).toBe('hello');
  });

  it("streams a reply with the script's extra fields", async () => {
    const script = { toolCallFields: { signature: 's' }, messageFields: { notes: 'n' }, toolCallFinishReason: 'stop' };
    const { text } = await sendRequest(script, { stream: true, stream_options: { include_usage: true } });
    const events = text.trim().split('\n\n');
    expect(events.pop()).toBe('data: [DONE]');
    expect(events.map((event) => JSON.parse(event.slice('data: '.length)))).toMatchObject([
      { choices: [{ delta: { role: 'assistant', notes: 'n' } }] },
      { choices: [{ delta: { tool_calls: [{ index: 0, signature: 's', function: { name: 'run' } }] } }] },
      { choices: [{ delta: { tool_calls: [{ index: 0, function: { arguments: '{"command":"ls"}' } }] } }] },
      { choices: [{ finish_reason: 'stop' }] },
      { usage: { total_tokens: 2 } },
    ]);
  });

  it.each([
    [{ must: 'lack', field: 'store' }, { store: false }, {}],
    [{ must: 'have', field: 'a.b', equals: true }, { a: { b: false } }, { a: { b: true } }],
    [{ each: 'message', must: 'lack', field: 'role', equals: 'developer' }, { messages: [{ role: 'developer' }] }, {}],
    [{ each: 'message', must: 'lack', field: 'content', type: 'array' }, {}, { messages: [called] }],
    [
      { each: 'message', where: { role: 'tool' }, must: 'have', field: 'name' },
      { messages: [user, called, result] },
      { messages: [user, called, { ...result, name: 'run' }] },
    ],
    [{ must: 'have', field: 'messages.0.content', includes: 'WORK' }, { messages: [result] }, {}],
    [{ each: 'tool', must: 'lack', field: 'function.name', equals: 'run' }, {}, { tools: [] }],
    [{ each: 'toolCall', must: 'have', field: 'signature' }, { messages: [user, called] }, {}],
  ])('enforces the rule %j', async (rule, violatingBody, validBody) => {
    const rejected = await sendRequest({ rules: [rule] }, violatingBody);
    expect(rejected.status).toBe(400);
    expect(rejected.requests[0].violatedRule).toContain(rule.field);
    expect((await sendRequest({ rules: [rule] }, validBody)).status).toBe(200);
  });

  it('can answer a violated rule with an empty reply', async () => {
    const reply = await sendRequest({ rules: [{ must: 'have', field: 'x', otherwise: 'empty-reply' }] }, {});
    expect(getFirstChoice(reply)).toMatchObject({ message: { content: '' }, finish_reason: 'stop' });
  });

  it('refuses a body that is not a chat request', async () => {
    expect((await sendRequest({}, { messages: 'hi' })).status).toBe(400);
  });
});
