import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../runtime/config-editor/config.ts';
import { ConfigDraft, removeValue, setValue } from '../../runtime/config-editor/edit.ts';
import { getValue } from '../../runtime/config-editor/edit-path.ts';
import { toPlainValue } from '../../runtime/config-editor/source-value.ts';
import { SAMPLES, SAVED_AS } from './samples.ts';

const RUNS = { seed: 7, numRuns: Number(process.env.MODELFIT_FUZZ_RUNS ?? 25) };

const key = fc.constantFrom(
  'a',
  'b',
  'c',
  'd',
  'new',
  'vendor/model-1.5:free',
  '__proto__',
  'on',
  'null',
  '<<',
  '1',
  '',
);
const string = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 6 }),
  fc.constantFrom('off', '1.0', 'a: b', 'a #b', "it's", 'two\nlines\n', 'http://h:1/v1', '*/ // #', '\\', '~'),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(string, fc.boolean(), fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true })),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 2 }).map(Object.fromEntries),
  ),
}));
const keys = fc.array(key, { minLength: 1, maxLength: 3 });
const id = fc.constantFrom('x', 'y', 'z');
const edit = fc.oneof(
  fc.tuple(keys, value),
  fc.tuple(
    fc.tuple(id, keys).map(([equals, rest]) => ['list', { where: 'id', equals }, ...rest]),
    value,
  ),
  fc.tuple(
    id.map((member) => ['tags', { member }]),
    fc.constant(true),
  ),
);

const listPrefixes = (path) => path.map((_, index) => path.slice(0, index + 1));
const listComments = (text) => text.match(/note \d/g) ?? [];

function isSettable(data, path) {
  return listPrefixes(path.slice(0, -1)).every((prefix) => {
    const parent = getValue(data, prefix);
    const expectsList = typeof path[prefix.length] === 'object';
    return parent === undefined || (typeof parent === 'object' && Array.isArray(parent) === expectsList);
  });
}

describe.each(SAMPLES)('$name', ({ format, text }) => {
  const saved = fc
    .constantFrom(...Object.values(SAVED_AS))
    .map((save) => parseConfig({ file: 'f', format, text: save(text) }));

  test('adding a value and removing it restores the bytes', async () => {
    await fc.assert(
      fc.property(saved, edit, fc.boolean(), (config, [path, newValue], leafFirst) => {
        const created = listPrefixes(path).filter((prefix) => getValue(config.data, prefix) === undefined);
        fc.pre(created.length > 0 && isSettable(config.data, path));
        const edited = setValue(config, path, newValue);
        expect(listComments(edited.text)).toEqual(listComments(text));
        const removals = leafFirst ? created.toReversed() : created.slice(0, 1);
        expect(removals.reduce(removeValue, edited).text).toBe(config.text);
      }),
      RUNS,
    );
  });

  test('any sequence of edits reads back and keeps every comment, and repeating one changes nothing', async () => {
    await fc.assert(
      fc.property(saved, fc.array(fc.tuple(edit, fc.nat(5)), { maxLength: 6 }), (start, steps) => {
        let config = start;
        for (const [[path, newValue], prefixLength] of steps) {
          if (!isSettable(config.data, path)) continue;
          const isRemoval = prefixLength > 0 && prefixLength <= path.length;
          const target = isRemoval ? path.slice(0, prefixLength) : path;
          const applyEdit = (from) => (isRemoval ? removeValue(from, target) : setValue(from, target, newValue));
          config = applyEdit(config);
          const { data } = parseConfig({ file: 'f', format, text: Buffer.from(config.text) });
          expect(getValue(data, target)).toEqual(isRemoval ? undefined : toPlainValue(newValue));
          expect(applyEdit(config)).toBe(config);
          expect(listComments(config.text).sort()).toEqual(listComments(text));
        }
      }),
      RUNS,
    );
  });

  test('a batch gives the data of the same edits one by one, and keeps every comment', async () => {
    await fc.assert(
      fc.property(saved, fc.array(fc.tuple(edit, fc.nat(5)), { maxLength: 12, size: 'max' }), (start, steps) => {
        const draft = new ConfigDraft(start);
        let config = start;
        for (const [[path, newValue], prefixLength] of steps) {
          if (!isSettable(config.data, path)) continue;
          const isRemoval = prefixLength > 0 && prefixLength <= path.length;
          config = isRemoval ? removeValue(config, path.slice(0, prefixLength)) : setValue(config, path, newValue);
          if (isRemoval) draft.remove(path.slice(0, prefixLength));
          else draft.set(path, newValue);
        }
        const edited = draft.commit();
        expect(edited.data).toEqual(config.data);
        expect(listComments(edited.text).sort()).toEqual(listComments(text));
      }),
      RUNS,
    );
  });
});
