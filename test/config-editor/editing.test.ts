import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../runtime/config-editor/config.ts';
import { removeValue, setValue } from '../../runtime/config-editor/edit.ts';
import { getValue } from '../../runtime/config-editor/edit-path.ts';
import { MAX_SOURCE_BYTES, MAX_TOML_CONFIG_BYTES } from '../../runtime/contract/limits.ts';
import { SAMPLES, SAVED_AS } from './samples.ts';

const parseText = (format, text) => parseConfig({ file: 'config', format, text });
const item = { where: 'id', equals: 'm' };

function getDiagnostic(action) {
  try {
    action();
  } catch (error) {
    return { ...error.problems[0], errorMessage: error.message };
  }
}

describe('new text follows the style of the file', () => {
  test.each([
    ['json', undefined, ['a', item, 'n'], 1, '{\n  "a": [\n    {\n      "id": "m",\n      "n": 1\n    }\n  ]\n}\n'],
    ['json', '{\n\t"a": 1 // why\n}', ['b', 'c'], 2, '{\n\t"a": 1, // why\n\t"b": {\n\t\t"c": 2\n\t}\n}'],
    ['json5', "{\n  a: 'x',\n}\n", ['b'], ['y'], '{\n  a: \'x\',\n  b: ["y"],\n}\n'],
    [
      'yaml',
      'a: {} # why\nb: 1\n',
      ['a', 'c', item, 'n'],
      'off',
      'a: # why\n  c:\n    - id: m\n      "n": "off"\nb: 1\n',
    ],
    ['yaml', 'a:\nb: 1\n', ['a', 'c'], 1e-7, 'a:\n  c: 1.0e-7\nb: 1\n'],
    ['yaml', 'a: x # why\n', ['a'], { b: 'http://h/v1' }, 'a: # why\n  b: http://h/v1\n'],
    ['toml', '[a]\nb = 1\n\n[z]\n', ['a', 'v/m', 'c'], true, '[a]\nb = 1\n\n[a."v/m"]\nc = true\n\n[z]\n'],
    ['toml', '# about a\n[a]\n', ['top'], 1, 'top = 1\n# about a\n[a]\n'],
    ['toml', 'a.b = 1\n', ['a', 'c'], { d: [1] }, 'a.b = 1\na.c = { d = [1] }\n'],
  ])('%s %j', (format, text, path, value, expected) => {
    expect(setValue(parseText(format, text), path, value).text).toBe(expected);
  });
});

test.each([
  ['json5', "{ a: 'old' /* why */ }"],
  ['yaml', "a:   'old' # why\n"],
  ['yaml', 'a: "old"\n'],
  ['yaml', 'a: "needs: quotes"\n'],
  ['yaml', 'a: no\n'],
  ['yaml', 'a:\n- old\n- older\n'],
  ['toml', "a = 'old' # why\n"],
  ['toml', 'a = [\n  "old",\n  "older",\n]\n'],
])('restoring a replaced value restores the bytes: %s %j', (format, text) => {
  const config = parseText(format, text);
  const old = config.data.a;
  const changed = setValue(config, ['a'], { string: 'new', boolean: true, object: ['older'] }[typeof old]);
  expect(changed.text).not.toBe(text);
  expect(setValue(changed, ['a'], old).text).toBe(text);
});

test.each(SAMPLES)('$name reads the same however it is saved', ({ format, text }) => {
  for (const save of Object.values(SAVED_AS)) {
    expect(parseText(format, Buffer.from(save(text))).data).toEqual(parseText(format, text).data);
  }
});

test('a member is true or absent, and removing it takes every copy', () => {
  const config = parseText('json', '{"a": ["x", "y", "x"]}');
  expect([{ member: 'x' }, { member: 'z' }].map((last) => getValue(config.data, ['a', last]))).toEqual([
    true,
    undefined,
  ]);
  expect(removeValue(config, ['a', { member: 'x' }]).text).toBe('{"a": ["y"]}');
});

test('a text file is one value', () => {
  const written = setValue(parseText('text', undefined), [], '\uFEFFone\r\n');
  expect([written.text, getValue(written.data, [])]).toEqual(['\uFEFFone\r\n', '\uFEFFone\r\n']);
  expect(removeValue(written, []).text).toBeUndefined();
  expect(getDiagnostic(() => setValue(written, ['a'], 1)).code).toBe('config-shape');
});

test('a key that a merge key supplies is overridden by an explicit one', () => {
  const text = 'a: &shared\n  b: 1\nc:\n  <<: *shared\n  d: 2\n';
  expect(setValue(parseText('yaml', text), ['c', 'b'], 3).text).toBe(`${text}  b: 3\n`);
});

test.each([
  ['json', '{"__proto__": {"polluted": 1}}'],
  ['json5', '{__proto__: {polluted: 1}}'],
  ['yaml', '__proto__:\n  polluted: 1\n'],
  ['toml', '[__proto__]\npolluted = 1\n'],
])('__proto__ is a plain key in %s', (format, text) => {
  const { data } = setValue(parseText(format, text), ['constructor', 'prototype', 'polluted'], 2);
  expect(getValue(data, ['__proto__', 'polluted'])).toBe(1);
  expect([data.polluted, {}.polluted, getValue({}, ['toString'])]).toEqual([undefined, undefined, undefined]);
});

describe('a refusal names the line and the cause, and quotes no value', () => {
  const expectRefusal = (action, code, line) => {
    const diagnostic = getDiagnostic(action);
    expect(diagnostic).toMatchObject({ file: 'config', code, line });
    expect(diagnostic.errorMessage).not.toContain('hunter2');
  };

  test.each([
    ['an unquoted string', 'json', '{\r\n"a": hunter2\r\n}', 'syntax', 2],
    ['a missing comma', 'json5', '{\na: 1\nb: "hunter2"}', 'syntax', 3],
    ['a truncated file', 'json', '{\n"a": "hunter2"', 'syntax', 2],
    ['bad indentation', 'yaml', 'a: 1\nb: hunter2: x\n', 'syntax', 2],
    ['two documents', 'yaml', 'a: 1\n---\nb: hunter2\n', 'syntax', 2],
    ['an alias with no anchor', 'yaml', 'a: 1\nb: *hunter2\n', 'syntax', 2],
    ['an unquoted string', 'toml', 'a = 1\nb = hunter2\n', 'syntax', 2],
    ['a repeated key', 'yaml', 'a:\n  b: 1\n  "b": hunter2\n', 'duplicate-key', 3],
    ['a repeated table', 'toml', '[a]\nb = "hunter2"\n[a]\n', 'duplicate-key', 3],
    ['a list at the top', 'yaml', '- hunter2\n', 'config-shape', 1],
    ['UTF-16', 'json', Buffer.from('\uFEFF{}', 'utf16le'), 'encoding', 1],
    ['too many bytes', 'text', Buffer.alloc(MAX_SOURCE_BYTES + 1), 'limit-exceeded', 1],
    ['deep nesting', 'json', `{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}`, 'limit-exceeded', 1],
    ['deep nesting', 'toml', `a = ${'['.repeat(20_000)}${']'.repeat(20_000)}`, 'limit-exceeded', 1],
    ['too many bytes', 'toml', '#'.repeat(MAX_TOML_CONFIG_BYTES + 1), 'limit-exceeded', 1],
    ['a cycle', 'yaml', 'a: &a [*a]\n', 'limit-exceeded', 1],
  ])('reading %s in %s', (_name, format, text, code, line) => expectRefusal(() => parseText(format, text), code, line));

  test.each([
    ['a path through a scalar', 'toml', '\na = "hunter2"\n', ['a', 'b'], 1, 'config-shape', 2],
    ['null in TOML', 'toml', '\na = "hunter2"\n', ['a'], null, 'config-shape', 2],
    ['two items with one id', 'yaml', 'a:\n- id: m\n- id: m\n', ['a', item, 'b'], 1, 'duplicate-key', 3],
    ['a value that an alias shares', 'yaml', 'a: &x\n  b: hunter2\nc: *x\n', ['a', 'b'], 1, 'config-uneditable', 2],
  ])('editing %s', (_name, format, text, path, value, code, line) =>
    expectRefusal(() => setValue(parseText(format, text), path, value), code, line),
  );
});
