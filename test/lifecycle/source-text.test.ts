import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../runtime/config-editor/config.ts';
import { mergeBackup } from '../../runtime/lifecycle/reconcile/backup-merge.ts';
import { applyEdits, revertEdits } from '../../runtime/lifecycle/reconcile/edits.ts';

const RUNS = { seed: 11, numRuns: Number(process.env.MODELFIT_FUZZ_RUNS ?? 40) };
const DIALECTS = { json: 'strict-json', yaml: 'yaml-1.1', toml: 'toml-1.0' };

const parseText = (format, text) => parseConfig({ file: 'config', format, dialect: DIALECTS[format], text });
const createSnapshot = (user) => ({ name: 'config', path: 'config', user, credentials: ['key'], intact: [] });

/** Applies `edits` to `text`. The undo log and the held values pass through JSON, as they do on disk. */
function applyToText(format, text, edits) {
  const layeredEdits = edits.map(([path, value]) => ({ layer: 'route', file: 'config', path, value }));
  const { target, ...records } = applyEdits(createSnapshot(parseText(format, text)), layeredEdits);
  const { owned, held } = JSON.parse(JSON.stringify(records));
  const revert = (current = target.text) => revertEdits(parseText(format, current), owned, held).user.text;
  return { text: target.text, owned, held, revert };
}

function restoreText(format, homeText, backupText) {
  const [home, backup] = [homeText, backupText].map((text) => [createSnapshot(parseText(format, text))]);
  return mergeBackup({ userOwned: { config: ['**'] } }, home, backup)[0].user.text;
}

describe('reverting restores the original bytes', () => {
  test.each([
    ['an object with comments', 'json5', '{\n  model: { // why\n    a: 1, /* b */\n  },\n  z: 1,\n}\n', ['model'], 'm'],
    ['a mapping with comments', 'yaml', 'model:\n    # why\n    a: 1  # b\nz: 1\n', ['model'], 'm'],
    ['a table with comments', 'toml', '[model] # why\na = 1 # b\n\n[z]\nb = 1\n', ['model'], 'm'],
    ['a merge key', 'yaml', 'base: &b\n  a: 1\nmodel:\n  <<: *b\n', ['model', 'a'], 2],
    ['an alias', 'yaml', 'base: &b\n  a: 1\nmodel: *b\n', ['model', 'a'], 2],
    ['an empty string', 'yaml', "model: ''\nz: 1\n", ['model'], { default: 'm' }],
    ['an empty section', 'yaml', 'model:\nz: 1\n', ['model', 'default'], 'm'],
    ['a block scalar', 'yaml', 'model: >\n      two\n      lines\nz: 1\n', ['model'], 'm'],
    ['a trailing zero', 'yaml', 'model: 4.10\n', ['model'], 'm'],
    ['infinity', 'toml', 'model = inf\n', ['model'], 1],
    ['a removed key', 'json', '{\r\n\t"model": 1,\r\n\t"z": 2\r\n}', ['model'], undefined],
    ['a removed repeated key', 'json', '{"model": 1, "z": 2, "model": 3}', ['model'], undefined],
    ['an empty file', 'json', '', ['model'], 'm'],
    ['a blank file', 'json5', '\n\n', ['model'], 'm'],
    ['a file of comments', 'json5', '// why', ['model'], 'm'],
    ['a null document', 'yaml', '---\nnull\n', ['model'], 'm'],
    ['an empty flow mapping', 'yaml', '{}\n', ['model', 'default'], 'm'],
  ])('%s in %s', (_name, format, text, path, value) => {
    const applied = applyToText(format, text, [[path, value]]);
    expect(applied.text).not.toBe(text);
    expect(applied.revert()).toBe(text);
  });
});

test('a replaced mapping gets its text back after the user has edited other lines', () => {
  const text = 'a: 1\nb: 2\nmodel:\n    # why\n    name: "m"  # b\ny: 1\nz: 1\n';
  const editOtherLines = (original) => `# top\n${original.replace('a: 1', 'a: 5').replace('z: 1', 'z: [2]\nnew: 3')}`;
  const applied = applyToText('yaml', text, [[['model'], 'other']]);
  expect(applied.revert(editOtherLines(applied.text))).toBe(editOtherLines(text));
});

test('a removed secret stays out of the undo log, and does not return once the user has set the key', () => {
  const applied = applyToText('json', '{\n"key": "hunter2",\n"z": 1\n}\n', [[['key'], undefined]]);
  expect(JSON.stringify(applied.owned)).not.toContain('hunter2');
  expect(applied.revert('{\n"z": 1,\n"key": "new"\n}\n')).toBe('{\n"z": 1,\n"key": "new"\n}\n');
});

test('nothing is held where the prior values alone restore the text', () => {
  expect(applyToText('yaml', "model: 'm'\n", [[['model'], 'other']]).held).toEqual({});
});

test('a restore copies YAML block scalars, tags and unquoted keys', () => {
  const text = 'a:\n  1234567890123456789: |\n    two\n\n    lines\n  on: !!str 010\n';
  expect(restoreText('yaml', 'z: 1\n', text)).toBe(`z: 1\n${text}`);
});

const largeInteger = fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n - 1n }).map(String);
const float = fc.tuple(fc.nat(99), fc.nat(99), fc.constantFrom('0', '00', '0e+2')).map(([a, b, c]) => `${a}.${b}${c}`);
const word = fc.stringMatching(/^[a-z0-9 .:#]{0,8}$/);
const doubleQuoted = word.map((text) => `"\\u0041${text}"`);
const singleQuoted = word.map((text) => `'${text}'`);
const date = fc
  .tuple(fc.integer({ min: 1970, max: 2100 }), fc.constantFrom('', 'T07:32:00Z', ' 07:32:00.500-08:00'))
  .map(([year, time]) => `${year}-05-27${time}`);

const renderJson = ([a, b, c]) => `{"other": 0, "a": ${a}, "table": {"b": ${b}}, "list": [${c}, {"c": ${c}}]}\n`;

describe.each([
  ['json', [date.map(JSON.stringify)], renderJson, '{}\n'],
  ['json5', [date.map(JSON.stringify), singleQuoted, fc.constantFrom('0xFF', '+.5', 'Infinity')], renderJson, '{}\n'],
  [
    'yaml',
    [date, singleQuoted, fc.constantFrom('1_000', '0x1F', '.inf', 'yes')],
    ([a, b, c]) => `other: 0\na: ${a}\ntable:\n  b: ${b}\nlist:\n  - ${c}\n  - c: ${c}\n`,
    '',
  ],
  [
    'toml',
    [date, singleQuoted, fc.constantFrom('1_000', '0x1F', 'inf', '-0.0')],
    ([a, b, c]) => `other = 0\na = ${a}\nlist = [${c}, { c = ${c} }]\n\n[table]\nb = ${b}\n`,
    '',
  ],
])('source text in %s', (format, formatLiterals, renderFile, emptyText) => {
  const literal = fc.oneof(largeInteger, float, doubleQuoted, ...formatLiterals);
  const literals = fc.tuple(literal, literal, literal);
  const edits = fc
    .tuple(
      ...[['a'], ['table'], ['list']].map((path) => fc.constantFrom([path, undefined], [path, 'x'], [path, { n: 1 }])),
    )
    .map((list) => [...list, [['added', 'key'], true]]);
  const expectLiterals = (text, expectedLiterals) => {
    for (const expected of expectedLiterals)
      expect(text).toMatch(new RegExp(`[ []${RegExp.escape(expected)}[\\s,}\\]]`));
  };

  test('survives a restore, over other values and into an empty file', async () => {
    await fc.assert(
      fc.property(literals, literals, (homeLiterals, backupLiterals) => {
        const backupText = renderFile(backupLiterals);
        expect(restoreText(format, renderFile(homeLiterals), backupText)).toBe(backupText);
        expectLiterals(restoreText(format, emptyText, backupText), backupLiterals);
      }),
      RUNS,
    );
  });

  test('survives unapply, also after a switch and after the user has edited another key', async () => {
    await fc.assert(
      fc.property(literals, edits, edits, (values, firstEdits, secondEdits) => {
        const text = renderFile(values);
        const applied = applyToText(format, applyToText(format, text, firstEdits).revert(), secondEdits);
        expect(applied.revert()).toBe(text);
        const reverted = applied.revert(applied.text.replace(/(other\W+)0/, '$17'));
        expect(parseText(format, reverted).data).toEqual({ ...parseText(format, text).data, other: 7 });
        expectLiterals(reverted, values);
      }),
      RUNS,
    );
  });
});
