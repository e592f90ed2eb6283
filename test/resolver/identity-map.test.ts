import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { IdentityMap } from '../../runtime/resolver/identity-map.ts';

// Few keys and values, so that paths share prefixes, and a value often equals the model id or the empty string.
const modelIds = fc.constantFrom('a', 'b');
const { mapping } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 2 }, fc.constantFrom('a', 'b', '', 0, '0', true), tie('mapping')),
  mapping: fc.dictionary(fc.constantFrom('x', 'y'), tie('value'), { maxKeys: 2, noNullPrototype: true }),
}));
const identities = fc
  .tuple(mapping, modelIds, mapping)
  .map(([before, id, after]) => ({ ...before, inference: { model: { id }, ...after } }));

test('an IdentityMap agrees with a Map that is keyed by JSON', async () => {
  const property = fc.property(fc.array(identities, { minLength: 200, maxLength: 200 }), (keys) => {
    const actual = new IdentityMap();
    const expected = new Map();
    for (const [index, identity] of keys.entries()) {
      expect(actual.get(identity)).toBe(expected.get(JSON.stringify(identity)));
      actual.set(identity, index);
      expected.set(JSON.stringify(identity), index);
    }
    expect(keys.map((each) => actual.get(each))).toEqual(keys.map((each) => expected.get(JSON.stringify(each))));
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

const inference = { model: { id: 'a' } };

test.each([
  ['the depth of a property', { x: { y: 'v' }, z: 'w' }, { x: { y: 'v', z: 'w' } }],
  ['the depth of a mapping', { x: {}, z: {} }, { x: { z: {} } }],
  ['an empty mapping and an empty list', { x: {} }, { x: [] }],
  ['an empty mapping and an empty string', { x: {} }, { x: '' }],
  ['the model id and an empty string', { x: 'a' }, { x: '' }],
  ['an absent property and null', {}, { x: null }],
  ['a last property', { x: 'v', y: 'w' }, { x: 'v' }],
])('it distinguishes %s', (_, stored, other) => {
  const map = new IdentityMap();
  map.set({ inference, ...stored }, 'value');
  expect([stored, other].map((each) => map.get({ inference, ...each }))).toEqual(['value', undefined]);
});
