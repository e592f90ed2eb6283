import { expect, it } from 'vitest';
import { formatCompactJsonFile } from '../../generator/util/json.ts';

it('writes a short object on one line, and a long one as indented JSON with the same value', () => {
  const reason = `two\n  lines ${'x'.repeat(160)}`;
  const document = { counts: { passed: 1, causes: [] }, absent: undefined, reasons: [reason, null] };
  const text = formatCompactJsonFile(document);
  expect(text.split('\n')).toEqual([
    '{',
    '  "counts": { "passed": 1, "causes": [] },',
    '  "reasons": [',
    `    ${JSON.stringify(reason)},`,
    '    null',
    '  ]',
    '}',
    '',
  ]);
  expect(JSON.parse(text)).toEqual(document);
});
