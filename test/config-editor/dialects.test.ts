import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../runtime/config-editor/config.ts';
import { ConfigDraft, removeValue, setValue } from '../../runtime/config-editor/edit.ts';

const parseText = (format, dialect, text) => parseConfig({ file: 'config', format, dialect, text });

describe('text that the agent cannot load is refused', () => {
  test.each([
    ['json', 'strict-json', '{\n// note\n"a": 1}', 'a comment', 2],
    ['json', 'strict-json', '{"a": [1,\n2,]}', 'a trailing comma', 2],
    ['json', 'line-comment-json', '{\n/* note */ "a": 1}', 'a block comment', 2],
    ['toml', 'toml-1.0', '\na = { b = 1, }\n', 'not valid TOML 1.0', 2],
    ['toml', 'toml-1.0', '\uFEFFa = 1\n', 'byte order mark', 1],
  ])('%s as %s: %j', (format, dialect, text, cause, line) => {
    expect(() => parseText(format, dialect, text)).toThrow(new RegExp(`config:${line}:.*${cause}`));
    expect(parseText(format, undefined, text).data).toHaveProperty('a');
  });
});

test('line comments, trailing commas and a BOM are accepted where the agent accepts them', () => {
  expect(parseText('json', 'line-comment-json', '{"a": ["//",], // note\n}').data).toEqual({ a: ['//'] });
  expect(parseText('json', 'strict-json', '\uFEFF{"a": "/* */"}\r\n').data).toEqual({ a: '/* */' });
});

test.each([
  ['010', 8],
  ['09', '09'],
  ['0o10', '0o10'],
  ['0b11', 3],
  ['-0x1F', -31],
  ['128_000', 128_000],
  ['1:30', 90],
  ['1e3', '1e3'],
  ['1.0e+3', 1000],
  ['1.0e3', '1.0e3'],
  ['.5', 0.5],
  ['-.inf', Number.NEGATIVE_INFINITY],
  ['Off', false],
  ['y', 'y'],
  ['~', null],
  ['"010"', '010'],
  ['!!str 010', '010'],
])('YAML 1.1 reads %s as PyYAML does', (text, expected) => {
  expect(parseText('yaml', 'yaml-1.1', `a: ${text}\n`).data).toEqual({ a: expected });
});

test.each([
  ['[\nx, y\n]', ['x', 'y']],
  ['"one\ntwo"', 'one two'],
  ['"x"# note', 'x'],
])('YAML 1.1 accepts %j, as PyYAML does, and edits around it', (text, expected) => {
  const edited = setValue(parseText('yaml', 'yaml-1.1', `a:\n  b: ${text}\nz: 1\n`), ['a', 'c'], 2);
  expect(edited.data).toEqual({ a: { b: expected, c: 2 }, z: 1 });
  expect(edited.text).toBe(`a:\n  b: ${text}\n  c: 2\nz: 1\n`);
});

test('YAML merges and aliases resolve as in PyYAML, however many there are', () => {
  const aliases = Array.from({ length: 500 }, () => '*x').join(', ');
  const text = `x: &x {a: 1, b: 1}\nz: &z {a: 2, c: 2}\nm: {b: 3, <<: [*x, *z]}\nk: &k key\n*k : 4\nlist: [${aliases}]\n`;
  const { data } = parseText('yaml', 'yaml-1.1', text);
  expect([data.m, data.key, data.list.length]).toEqual([{ a: 1, b: 3, c: 2 }, 4, 500]);
});

test('aliases that expand exponentially are refused', () => {
  const levels = Array.from({ length: 25 }, (_, level) => `k${level + 1}: &a${level + 1} [*a${level}, *a${level}]\n`);
  expect(() => parseText('yaml', 'yaml-1.1', `k0: &a0 [1]\n${levels.join('')}`)).toThrow('aliases expand');
});

test('an edit through a YAML alias expands the alias, and leaves its anchor unchanged', () => {
  const edited = setValue(parseText('yaml', 'yaml-1.1', 'a: &x\n  b: 1\n  d: 4.10\nc: *x\n'), ['c', 'b'], 2);
  expect(edited.text).toBe('a: &x\n  b: 1\n  d: 4.10\nc:\n  b: 2\n  d: 4.10\n');
});

test.each([
  ['json', 'strict-json', '{"a": 1, "b": 0, "a": 2}', '{"a": 1, "b": 0, "a": 3}', '{"b": 0}'],
  ['json5', undefined, "{a: 1, b: 0, 'a': 2}", "{a: 1, b: 0, 'a': 3}", '{b: 0}'],
  ['yaml', 'yaml-1.1', 'a: 1\nb: 0\na: 2\n', 'a: 1\nb: 0\na: 3\n', 'b: 0\n'],
])('the last of two equal keys is read and edited, and both are removed: %s', (format, dialect, text, set, removed) => {
  const config = parseText(format, dialect, text);
  expect(config.data).toEqual({ a: 2, b: 0 });
  expect([setValue(config, ['a'], 3).text, removeValue(config, ['a']).text]).toEqual([set, removed]);
});

test.each(['json5', 'yaml', 'toml'])('one batch replaces, adds and removes across 300 list items: %s', (format) => {
  const ids = Array.from({ length: 300 }, (_, index) => `item-${index}`);
  const items = ids.map((id) => ({ id, old: 1, kept: 1 }));
  const draft = new ConfigDraft(setValue(parseText(format, undefined, ''), ['list'], items));
  for (const [index, equals] of ids.entries()) {
    const path = ['list', { where: 'id', equals }];
    if (index % 3 === 0) draft.remove(path);
    else
      draft
        .set([...path, 'kept'], 2)
        .set([...path, 'added', 'key'], 3)
        .remove([...path, 'old']);
  }
  const expected = ids.filter((_, index) => index % 3 > 0).map((id) => ({ id, kept: 2, added: { key: 3 } }));
  expect(draft.commit().data).toEqual({ list: expected });
});
