import { expect, test } from 'vitest';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { admitModel, createTimeOptions, summarizeResolution } from './support.ts';

const OTHER_DIGEST = `sha256:${'b'.repeat(64)}`;
const SUPERSEDED = { eligibility: 'superseded', reason: 'improved' };
const GRACE = { ...SUPERSEDED, rematerializationPolicy: { operations: ['restart', 'rebuild'], until: '2030-01-01' } };
const REVOKED = { eligibility: 'revoked', reason: 'it leaks' };

const builder = new CatalogBuilder(createTempDirectory());
const admitReplaced = (model, retirement, successor = {}) => {
  admitModel(builder, model, { ...retirement, replacement: `${model}.v2` });
  admitModel(builder, `${model}.v2`, { identities: [createIdentity(model)], ...successor }, { models: [model] });
};
admitModel(builder, 'active');
admitModel(builder, 'graced', GRACE);
admitModel(builder, 'lapsed', { ...GRACE, receipt: { validUntil: '2027-06-01T00:00:00Z' } });
admitModel(builder, 'stale', {
  ...GRACE,
  receipt: { contract: { id: 'demo.settings', version: 1, digest: OTHER_DIGEST } },
});
admitReplaced('replaced', GRACE);
admitReplaced('withdrawn', REVOKED);
admitReplaced('trial', SUPERSEDED, { productStatus: 'candidate', selectionMode: 'qualification-only' });
admitReplaced('expiring', SUPERSEDED, { receipt: { validUntil: '2027-06-01T00:00:00Z' } });
admitModel(builder, 'orphan', REVOKED);
admitModel(builder, 'orphan.v2', { identities: [createIdentity('orphan')] }, { models: ['orphan'] });
admitModel(builder, 'demoted', { productStatus: 'candidate', selectionMode: 'qualification-only' });
const { catalog } = await builder.build();

const resolveRecorded = (model, operation, time, more = {}) =>
  catalog.resolve(createIdentity(model), {
    ...createTimeOptions(time),
    rematerialize: { operation, entryId: model, ...more },
  });

test.each([
  ['graced', 'superseded'],
  ['replaced', 'replaced.v2'],
  ['withdrawn', 'withdrawn.v2'],
  ['orphan', 'orphan.v2'],
])('a new selection never takes the retired entry %s', (model, expected) => {
  expect(summarizeResolution(catalog.resolve(createIdentity(model), createTimeOptions('2028-01-01')))).toBe(expected);
});

test.each([
  ['an active entry is kept', 'active', 'clone', '2028-01-01', 'active'],
  ['an active entry still needs its evidence', 'active', 'rebuild', '2100-01-01', 'expired'],
  ['a restart needs no valid evidence', 'active', 'restart', '2100-01-01', 'active'],
  ['the policy permits the operation', 'graced', 'rebuild', '2029-12-31', 'graced'],
  ['the policy does not list the operation', 'graced', 'clone', '2028-01-01', 'superseded'],
  ['the policy has ended', 'graced', 'rebuild', '2030-01-01', 'superseded'],
  ['the policy does not outlast the receipt', 'lapsed', 'rebuild', '2028-01-01', 'expired'],
  [
    'the policy does not cover a contract that changed since',
    'stale',
    'rebuild',
    '2028-01-01',
    'selection-unavailable',
  ],
  ['the policy comes before the replacement', 'replaced', 'restart', '2028-01-01', 'replaced'],
  ['the replacement follows the policy', 'replaced', 'restart', '2031-01-01', 'replaced.v2'],
  ['a revoked entry gives way to its replacement', 'withdrawn', 'restore', '2028-01-01', 'withdrawn.v2'],
  ['an entry that was not named is no replacement', 'orphan', 'restore', '2028-01-01', 'revoked'],
  ['a candidate is no replacement', 'trial', 'rebuild', '2028-01-01', 'superseded'],
  ['a replacement needs valid evidence of its own', 'expiring', 'rebuild', '2028-01-01', 'expired'],
  ['an entry that is supported no more is not kept', 'demoted', 'rebuild', '2028-01-01', 'selection-unavailable'],
  ['an entry that is gone is not made up', 'absent', 'rebuild', '2028-01-01', 'selection-unavailable'],
])('%s', (_, model, operation, time, expected) =>
  expect(summarizeResolution(resolveRecorded(model, operation, time))).toBe(expected),
);

test('without the recorded contract, only the replacement can be selected', () => {
  const recorded = { contractDigest: catalog.findPackage('demo').contracts[0].digest };
  expect(summarizeResolution(resolveRecorded('active', 'rebuild', '2028-01-01', recorded))).toBe('active');
  expect(
    summarizeResolution(resolveRecorded('active', 'rebuild', '2028-01-01', { contractDigest: OTHER_DIGEST })),
  ).toBe('selection-unavailable');
  expect(
    summarizeResolution(resolveRecorded('replaced', 'rebuild', '2028-01-01', { contractDigest: OTHER_DIGEST })),
  ).toBe('replaced.v2');
});

test("an entry is not rematerialized for another entry's context, nor across drift", () => {
  expect(summarizeResolution(resolveRecorded('active', 'rebuild', '2028-01-01', { entryId: 'graced' }))).toBe(
    'selection-unavailable',
  );
  const rematerialize = { operation: 'rebuild', entryId: 'active' };
  expect(
    summarizeResolution(catalog.resolve(createIdentity('active', { runtimeVersion: '2.0.0' }), { rematerialize })),
  ).toBe('drifted');
});

test('a refusal names the replacement and the remediation owner', () => {
  expect(resolveRecorded('trial', 'rebuild', '2028-01-01')).toMatchObject({
    replacement: 'trial.v2',
    remediationOwner: 'the platform team',
  });
});
