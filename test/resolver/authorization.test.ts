import { expect, test } from 'vitest';
import { issueAuthorization } from '../../generator/bundle/authorization.ts';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { createSignedEnvelope } from '../../generator/bundle/seal.ts';
import validateAuthorization from '../../runtime/contract/generated/validators/qualification-authorization.js';
import { AUTHORIZATION_TYPE } from '../../runtime/contract/integrity.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { CatalogBuilder, createIdentity, createProfileDocument } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { admitModel, createTimeOptions, getThrownCode, summarizeResolution } from './support.ts';

const ISSUED = createTimeOptions('2028-01-01T12:00:00Z');
const FRESH = createIdentity('fresh');

const builder = new CatalogBuilder(createTempDirectory());
builder.addPackage('other');
builder.addProfile({ id: 'fresh', models: ['fresh', 'sibling'], runtimeVersions: ['1.0.0', '2.0.0'] });
admitModel(builder, 'revoked', { eligibility: 'revoked', reason: 'it leaks' });
admitModel(builder, 'superseded', { eligibility: 'superseded', reason: 'improved' });
admitModel(builder, 'lapsed', { receipt: { validUntil: '2027-06-01T00:00:00Z' } });
const built = await builder.build();
const { catalog } = built;

const getReference = (id) => ({ id, digest: catalog.getProfile('demo', id).digest });
const signAuthorization = (request = {}, key = built.signing.key) =>
  issueAuthorization({ identity: FRESH, profile: getReference('fresh'), ...ISSUED, ...request }, key);
const resolveAuthorized = (authorization, identity = FRESH, time = ISSUED) =>
  catalog.resolve(identity, { ...time, authorization });

test('an authorization gives an evidence-only plan, and leaves the normal answer as it was', () => {
  expect(summarizeResolution(catalog.resolve(FRESH))).toBe('unqualified');
  expect(resolveAuthorized(signAuthorization())).toMatchObject({
    outcome: 'profile',
    profileId: 'fresh',
    evidenceOnly: true,
    selection: {
      evidenceOnly: true,
      supportEntryId: null,
      receipt: null,
      safeguards: ['tools'],
      authorizedUntil: '2028-01-01T13:00:00Z',
    },
  });
  expect(summarizeResolution(catalog.resolve(FRESH))).toBe('unqualified');
});

test('it can leave the profile out, for the baseline of a comparison', () => {
  expect(resolveAuthorized(signAuthorization({ profile: null }))).toMatchObject({
    outcome: 'no-profile',
    evidenceOnly: true,
  });
});

test('its payload fits the schema, and carries its limits', () => {
  const payload = catalog.verifyAuthorization(signAuthorization({ limits: { trials: 3 } }));
  expect(validateAuthorization(payload)).toBe(true);
  expect(payload.limits).toEqual({ trials: 3 });
});

test.each([
  createIdentity('sibling'),
  createIdentity('fresh', { runtimeVersion: '2.0.0' }),
  createIdentity('fresh', { operatorProviderId: 'local' }),
  createIdentity('fresh', { endpoint: { url: 'https://elsewhere.example/v1' } }),
  createIdentity('fresh', { model: { id: 'fresh', revision: 'r2' } }),
  createIdentity('fresh', { packageId: 'other' }),
])('it covers no other context: %j', (identity) => {
  expect(resolveAuthorized(signAuthorization(), identity)).toMatchObject({
    code: 'unauthorized',
    message: expect.stringContaining('another context'),
  });
});

test('it does not bind the address of a recording proxy', () => {
  const proxied = createIdentity('fresh', {
    inSandbox: { providerKey: 'inference', baseUrl: 'http://127.0.0.1:1234/v1' },
  });
  expect(summarizeResolution(resolveAuthorized(signAuthorization(), proxied))).toBe('profile');
});

test.each(['2028-01-01T11:59:59Z', '2028-01-01T13:00:00Z', 'no date'])('it is rejected at %s', (time) => {
  expect(summarizeResolution(resolveAuthorized(signAuthorization(), FRESH, createTimeOptions(time)))).toBe(
    'unauthorized',
  );
});

test('it lasts at most a day, even when a trusted key signed more', () => {
  expect(getThrownCode(() => signAuthorization({ lifetimeMs: 86_400_001 }))).toBe('usage');
  const long = { ...catalog.verifyAuthorization(signAuthorization()), expiresAt: '2028-01-02T12:00:01Z' };
  expect(
    summarizeResolution(resolveAuthorized(createSignedEnvelope(AUTHORIZATION_TYPE, long, built.signing.key))),
  ).toBe('unauthorized');
});

test('it binds the digest of a profile that applies', () => {
  expect(
    summarizeResolution(
      resolveAuthorized(signAuthorization({ profile: { id: 'fresh', digest: getReference('lapsed').digest } })),
    ),
  ).toBe('unauthorized');
  expect(summarizeResolution(resolveAuthorized(signAuthorization({ profile: getReference('lapsed') })))).toBe(
    'unauthorized',
  );
});

test.each([
  ['revoked', 'revoked'],
  ['superseded', 'superseded'],
  ['lapsed', 'profile'],
])('for the %s entry it gives %s', (id, expected) => {
  expect(
    summarizeResolution(
      resolveAuthorized(
        signAuthorization({ identity: createIdentity(id), profile: getReference(id) }),
        createIdentity(id),
      ),
    ),
  ).toBe(expected);
});

test('only a trusted key with the qualification role can issue one', () => {
  expect(summarizeResolution(resolveAuthorized(signAuthorization({}, createEphemeralSigning().key)))).toBe(
    'unauthorized',
  );
  const keys = built.trust.keys.map((key) => ({ ...key, roles: ['development', 'release'] }));
  const withoutRole = openVerifiedCatalog(built.directory, { ...built.trust, keys });
  expect(summarizeResolution(withoutRole.resolve(FRESH, { ...ISSUED, authorization: signAuthorization() }))).toBe(
    'unauthorized',
  );
});

test('no other envelope is accepted as one, and an invalid one is refused', () => {
  const relabelled = { ...catalog.envelope, payloadType: AUTHORIZATION_TYPE };
  const stretched = { ...signAuthorization(), payload: signAuthorization({ lifetimeMs: 7_200_000 }).payload };
  for (const forged of [
    catalog.envelope,
    relabelled,
    stretched,
    { ...signAuthorization(), signatures: [] },
    null,
    '',
  ]) {
    expect(summarizeResolution(resolveAuthorized(forged))).toBe('unauthorized');
  }
});

test('a draft is invisible to a normal workflow, but can be explained and tried', async () => {
  const draft = JSON.stringify(createProfileDocument({ id: 'draft', models: ['new'] }));
  const extensionRoot = createTempDirectory({ 'agents/demo/optimizations/profiles/draft.yaml': draft });
  const { catalog: drafts, signing } = await builder.build({ extensionRoot });
  const identity = createIdentity('new');
  expect(drafts.holdsDrafts).toBe(true);
  expect(drafts.explain(identity)).toMatchObject({
    resolution: { outcome: 'unqualified', applicable: [] },
    profiles: [{ id: 'draft', applies: true, draft: true }],
  });
  const authorization = issueAuthorization(
    { identity, profile: { id: 'draft', digest: drafts.getProfile('demo', 'draft').digest } },
    signing.key,
  );
  expect(drafts.resolve(identity, { authorization })).toMatchObject({ profileId: 'draft', evidenceOnly: true });
});
