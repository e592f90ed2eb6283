import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { transformRequest } from '../../agents/_shared/request-transforms.ts';
import { listTransformRemedies } from '../../agents/_shared/transform-remedies.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { REQUEST } from './faults.ts';

const validate = new Ajv2020().compile(
  JSON.parse(readFileSync(getInstalledPath('agents/_shared/request-transforms.schema.json'), 'utf8')),
);
const listRoles = (transforms) =>
  transformRequest(REQUEST, transforms)
    .messages.map(({ role }) => role)
    .join(' ');

test('renames, omits and sets fields, and leaves its argument unchanged', () => {
  const original = structuredClone(REQUEST);
  const body = transformRequest(REQUEST, {
    renameFields: { max_completion_tokens: 'max_tokens' },
    omitFields: ['store', 'messages.*.reasoning_content', 'absent.*.field'],
    setFields: { 'chat_template_kwargs.thinking': false },
  });
  expect(body).toMatchObject({ max_tokens: 4096, chat_template_kwargs: { thinking: false } });
  expect(JSON.stringify(body)).not.toMatch(/max_completion_tokens|store|reasoning_content/);
  expect(REQUEST).toEqual(original);
});

test('removes a schema keyword, but not a parameter of the same name', () => {
  const [tool] = transformRequest(REQUEST, { omitToolSchemaKeywords: ['pattern'] }).tools;
  expect(tool.function.parameters.properties).toEqual({ pattern: { type: 'string', minLength: 1 } });
});

test('reshapes the order of roles', () => {
  expect(listRoles({ mergeConsecutiveMessages: true })).toBe('system user assistant tool user');
  expect(listRoles({ assistantAfterToolResult: true })).toBe('system user assistant tool assistant user user');
  expect(listRoles({ toolResultsAsUserMessages: true, mergeConsecutiveMessages: true })).toBe(
    'system user assistant user',
  );
  expect(transformRequest(REQUEST, { mergeConsecutiveMessages: true }).messages.at(-1).content).toBe(
    'Context.\n\nGo on.',
  );
});

test('sends text as a string, and keeps an image as a part', () => {
  const image = { role: 'user', content: [{ type: 'image_url', image_url: { url: 'data:' } }] };
  const { messages } = transformRequest(
    { messages: [...REQUEST.messages.slice(1, 3), image] },
    { stringContent: true, nonNullContent: true },
  );
  expect(messages.map(({ content }) => content)).toEqual(['Read the file.', '', image.content]);
});

test.each([
  ['chat completions', { messages: REQUEST.messages.slice(2, 4) }],
  [
    'Responses',
    {
      input: [
        { type: 'function_call', call_id: 'call_0123456789' },
        { type: 'function_call_output', call_id: 'call_0123456789' },
      ],
    },
  ],
  [
    'Messages',
    {
      messages: [
        { role: 'assistant', content: [{ type: 'tool_use', id: 'call_0123456789' }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'call_0123456789' }] },
      ],
    },
  ],
])('gives a %s tool call and its result the same new id', (_, request) => {
  const ids = JSON.stringify(transformRequest(request, { toolCallIdFormat: 'alphanumeric-9' })).match(
    /(?<=id":")[^"]+/g,
  );
  expect(ids).toEqual([expect.stringMatching(/^[a-z0-9]{9}$/), ids[0]]);
});

test.each(['openai-completions', 'openai-responses', 'anthropic-messages'])(
  'every remedy for %s fits the schema',
  (api) => {
    const remedies = listTransformRemedies({ api, request: REQUEST });
    expect(remedies.length).toBeGreaterThan(15);
    expect(remedies.filter(({ input }) => !validate(input.request))).toEqual([]);
  },
);

test.each([
  { omitFields: ['tools'] },
  { omitFields: ['messages.*.content'] },
  { setFields: { model: 'other' } },
  { setFields: { tool_choice: 'none' } },
  { renameFields: { tools: 'max_tokens' } },
])('the schema rejects %j', (transforms) => expect(validate(transforms)).toBe(false));
