import { expect, it } from 'vitest';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';

const builder = new CatalogBuilder(createTempDirectory());
const identities = [createIdentity('acme/alpha'), createIdentity('acme/beta')];
builder.admit(builder.addProfile({ id: 'both', models: ['acme/alpha', 'acme/beta'] }), { id: 'a', identities });
builder.admit(null, {
  id: 'b',
  identities: [createIdentity('acme/plain')],
  receipt: { validUntil: '2028-01-01T00:00:00Z' },
});
builder.admit(builder.addProfile({ id: 'bad', models: ['acme/bad'] }), {
  id: 'c',
  eligibility: 'revoked',
  reason: 'leaks',
});
const { root, catalog } = await builder.build();

it('prints one record for each admitted context, whose identity resolves as it is', () => {
  const listed = runModelfit(['list', '--root', root, '--json']).json();
  const support = { productStatus: 'supported', selectionMode: 'automatic' };
  expect(listed).toEqual([
    { ...support, eligibility: 'active', profileId: 'both', identity: identities[0] },
    { ...support, eligibility: 'active', profileId: 'both', identity: identities[1] },
    { ...support, eligibility: 'active', profileId: null, identity: createIdentity('acme/plain') },
    { ...support, eligibility: 'revoked', profileId: 'bad', identity: createIdentity('acme/bad') },
  ]);
  const outcomes = listed.map(({ identity }) => catalog.resolve(identity, { now: new Date('2027-06-01') }).outcome);
  expect(outcomes).toEqual(['profile', 'profile', 'no-profile', 'refused']);
});

it('does not call a context supported once its evidence has expired', () => {
  const { stdout } = runModelfit(['list', '--root', root, '--now', '2028-01-01']);
  expect(stdout).toMatch(
    /acme\/beta .* supported +both\n.*acme\/plain .* expired +\(none needed\)\n.* revoked +bad\n$/,
  );
});
