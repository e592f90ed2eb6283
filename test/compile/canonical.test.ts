import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import canonicalize from 'canonicalize';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeRecordDigest, serializeRecord, toCanonicalJson } from '../../generator/util/json.ts';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import { findReferenceData } from '../support/reference-data.ts';

test('the canonical form matches the vectors of RFC 8785', ({ skip }) => {
  const vectors = findReferenceData('jcs') ?? skip('MODELFIT_REFERENCE_DATA holds no jcs/');
  const names = readdirSync(join(vectors, 'input'));
  expect(names).not.toEqual([]);
  for (const name of names) {
    const [input, output] = ['input', 'output'].map((side) => readFileSync(join(vectors, side, name), 'utf8'));
    expect(toCanonicalJson(JSON.parse(input))).toBe(output);
  }
});

test("digests agree with the RFC authors' library, and the indented text holds the same data", async () => {
  const agrees = fc.property(fc.json({ stringUnit: 'binary' }), (json) => {
    const value = JSON.parse(json);
    expect(computeRecordDigest(value)).toBe(computeDigest(canonicalize(value)));
    expect(toCanonicalJson(JSON.parse(serializeRecord(value)))).toBe(canonicalize(value));
  });
  await fc.assert(agrees, { seed: 8785, numRuns: 300 });
});

test('integer-like keys sort as text', () => {
  expect(toCanonicalJson({ 10: 0, 9: 0, a: 0 })).toBe('{"10":0,"9":0,"a":0}');
});

test.each([Number.NaN, Number.POSITIVE_INFINITY, '\ud800', { '\udc00': 1 }])('%o has no canonical form', (value) => {
  expect(() => toCanonicalJson([value])).toThrow();
});

test('text that only spells an escape is kept', () => {
  expect(toCanonicalJson('\\ud800')).toBe('"\\\\ud800"');
});
