import { describe, expect, test } from 'vitest';
import { getModelIndexPath, getRecordPath } from '../../runtime/contract/bundle-paths.ts';
import validateExplanation from '../../runtime/contract/generated/validators/explanation.js';
import validateResolution from '../../runtime/contract/generated/validators/selection.js';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { admitModel, createTimeOptions, getThrownCode, resealWithEdit, summarizeResolution } from './support.ts';

const DIGEST = `sha256:${'a'.repeat(64)}`;
const OTHER_DIGEST = `sha256:${'b'.repeat(64)}`;
const SERVING = { presetId: 'big', catalogDigest: DIGEST, recipeId: 'fp8', modelRevision: 'r1', imageDigest: DIGEST };
const MODEL = { id: 'pinned', revision: 'r1', artifactDigest: DIGEST };
const createPinnedIdentity = (changes = {}) => createIdentity('pinned', { model: MODEL, serving: SERVING, ...changes });
const createLocalIdentity = (model, url) => createIdentity(model, { operatorProviderId: 'local', endpoint: { url } });

const builder = new CatalogBuilder(createTempDirectory());
admitModel(builder, 'plain', { safeguards: ['tools'], limitations: [{ kind: 'other', description: 'slow' }] });
builder.admit(null, { id: 'bare', identities: [createIdentity('bare')] });
admitModel(builder, 'pinned', { identities: [createPinnedIdentity()] }, { runtimeVersions: ['1.0.0', '2.0.0'] });
admitModel(builder, 'dated', { receipt: { validUntil: '2030-01-01T00:00:00Z' } });
builder.admit(null, {
  id: 'dated-bare',
  identities: [createIdentity('dated-bare')],
  receipt: { validUntil: '2030-01-01T00:00:00Z' },
});
admitModel(builder, 'candidate', { productStatus: 'candidate', selectionMode: 'qualification-only' });
admitModel(builder, 'manual', { selectionMode: 'qualification-only' });
admitModel(builder, 'revoked', { eligibility: 'revoked', reason: 'it leaks' });
admitModel(builder, 'linux', { identities: [{ ...createIdentity('linux'), platform: 'linux-x64' }] });
admitModel(builder, 'own', {
  identities: [
    createLocalIdentity('own', 'https://gpu.example/v1'),
    createLocalIdentity('own', 'http://localhost:8000/v1'),
  ],
});
admitModel(builder, 'twice', {}, { selection: { operatorProviderIds: ['hosted', 'local'] } });
builder.addProfile({ id: 'gated', models: ['gated'], selection: { gatewayProviderIds: ['edge'] } });
builder.addProfile({ id: 'odd', models: ['Org/team/name:8b'] });
const built = await builder.build();
const { catalog } = built;

describe('the four outcomes', () => {
  test('a supported entry selects its profile, with everything that a plan records', () => {
    const { digest, document } = catalog.getProfile('demo', 'plain');
    const { inputSchema: _, ...contract } = catalog.findPackage('demo').contracts[0];
    expect(catalog.resolve(createIdentity('plain'))).toEqual({
      outcome: 'profile',
      profileId: 'plain',
      evidenceOnly: false,
      selection: {
        packageId: 'demo',
        profile: { id: 'plain', digest },
        objective: document.spec.objective,
        contract,
        supportEntryId: 'plain',
        receipt: expect.objectContaining({
          id: 'plain.receipt',
          digest: catalog.getReceipt('demo', 'plain.receipt').digest,
        }),
        safeguards: ['tools'],
        limitations: [{ kind: 'other', description: 'slow' }],
        reason: expect.stringContaining('plain supports'),
        evidenceOnly: false,
      },
    });
  });

  test('a context qualified without a profile says so', () => {
    expect(catalog.resolve(createIdentity('bare'))).toMatchObject({
      outcome: 'no-profile',
      selection: { profile: null, contract: null, reason: expect.stringContaining('without model-specific behaviour') },
    });
  });

  test('an unqualified context lists the profiles that apply, and the command that would qualify one', () => {
    expect(catalog.resolve(createIdentity('Org/team/name:8b'))).toMatchObject({
      outcome: 'unqualified',
      applicable: ['odd'],
      qualifyCommand: expect.stringMatching(/^modelfit qualify odd --identity /),
    });
  });

  test('a refusal names who can fix it', () => {
    expect(catalog.resolve(createIdentity('revoked'))).toEqual({
      outcome: 'refused',
      code: 'revoked',
      message: 'revoked is revoked: it leaks',
      remediationOwner: 'the platform team',
    });
  });

  test.each(['plain', 'bare', 'gated', 'revoked'])(
    'the answer for %s fits its schema and is deeply frozen',
    (model) => {
      const explanation = catalog.explain(createIdentity(model));
      expect(validateResolution(explanation.resolution)).toBe(true);
      expect(validateExplanation(explanation)).toBe(true);
      const isFrozen = (value) =>
        Object.isFrozen(value) && (typeof value !== 'object' || Object.values(value ?? {}).every(isFrozen));
      expect([explanation, catalog.findPackage('demo'), catalog.policy, catalog.envelope].every(isFrozen)).toBe(true);
    },
  );
});

describe('matching', () => {
  test.each([
    'plain-2',
    'plai',
    'PLAIN',
    'vendor/plain',
    'org/team/name:8b',
    'constructor',
    '__proto__',
    '../manifest',
  ])('%s is no listed id, so nothing applies to it', (model) =>
    expect(catalog.resolve(createIdentity(model))).toMatchObject({ outcome: 'unqualified', applicable: [] }),
  );

  test.each([
    { operatorProviderId: 'other' },
    { gateway: { providerId: 'hosted', modelId: 'plain' } },
    { inSandbox: { providerKey: 'other' } },
    { inSandbox: { providerKey: 'inference', routeProfileId: 'local' } },
    { api: 'openai-responses' },
    { serving: { presetId: 'big' } },
  ])('evidence does not carry over to the route with %j', (change) => {
    expect(catalog.resolve(createIdentity('plain', change))).toMatchObject({
      outcome: 'unqualified',
      applicable: ['plain'],
    });
  });

  test('one model under two operator providers resolves separately', () => {
    expect(summarizeResolution(catalog.resolve(createIdentity('twice')))).toBe('twice');
    const elsewhere = catalog.resolve(createIdentity('twice', { operatorProviderId: 'local' }));
    expect(elsewhere).toMatchObject({ outcome: 'unqualified', applicable: ['twice'] });
  });

  test('a selector on a field that the identity lacks does not match, and no field stands in for another', () => {
    expect(catalog.resolve(createIdentity('gated', { operatorProviderId: 'edge' })).applicable).toEqual([]);
    expect(
      catalog.resolve(createIdentity('gated', { gateway: { providerId: 'edge', modelId: 'x' } })).applicable,
    ).toEqual(['gated']);
  });

  test.each([
    ['HTTPS://GPU.example:443/v1/', 'own'],
    ['http://localhost:9999/v1', 'own'],
    ['https://gpu.example:8443/v1', 'unqualified'],
    ['https://gpu.example/V1', 'unqualified'],
  ])("the operator's endpoint %s gives %s", (url, expected) =>
    expect(summarizeResolution(catalog.resolve(createLocalIdentity('own', url)))).toBe(expected),
  );

  test('evidence from one platform covers no other, and that is no drift', () => {
    const on = (platform) => summarizeResolution(catalog.resolve({ ...createIdentity('linux'), platform }));
    expect(['linux-x64', 'darwin-arm64', undefined].map(on)).toEqual(['linux', 'unqualified', 'unqualified']);
  });

  test.each(['candidate', 'manual'])('a normal workflow never selects the %s entry', (model) => {
    expect(catalog.resolve(createIdentity(model))).toMatchObject({ outcome: 'unqualified', applicable: [model] });
  });
});

describe('refusals', () => {
  test.each([
    ['unknown-package', createIdentity('plain', { packageId: 'other' })],
    ['unknown-package', createIdentity('plain', { packageId: '../catalog/demo' })],
    ['unpinned-runtime', createIdentity('plain', { runtimeVersion: '1.0.1' })],
    ['model-router', createIdentity('plain', { operatorProviderId: 'router' })],
    ['model-router', createIdentity('plain', { gateway: { providerId: 'router', modelId: 'plain' } })],
    ['invalid-identity', null],
    ['invalid-identity', createIdentity('plain*')],
    ['invalid-identity', createIdentity('plain\u202e')],
    ['invalid-identity', createIdentity('plain', { runtimeVersion: '^1.0.0' })],
    ['invalid-identity', createIdentity('plain', { providerId: 'hosted' })],
    ['invalid-identity', createIdentity('plain', { endpoint: { url: 'https://[oops/v1' } })],
  ])('%s: %j', (code, identity) => expect(summarizeResolution(catalog.resolve(identity))).toBe(code));

  test.each(['https://me:hunter2@a.example/v1', 'https://a.example/v1?key=hunter2', 'https://a.example/#hunter2'])(
    'the URL %s is refused and never echoed',
    (url) => {
      const explanation = catalog.explain(createIdentity('plain', { endpoint: { url } }));
      expect(explanation.resolution.message).toContain('/inference/endpoint/url');
      expect(JSON.stringify(explanation)).not.toContain('hunter2');
    },
  );

  test.each([
    ['runtimeVersion 1.0.0, got 2.0.0', { runtimeVersion: '2.0.0' }],
    ['modelRevision r1, got r2', { model: { ...MODEL, revision: 'r2' } }],
    ['modelRevision r1, got none', { model: { id: 'pinned', artifactDigest: DIGEST } }],
    ['artifactDigest', { model: { ...MODEL, artifactDigest: OTHER_DIGEST } }],
    ['servingCatalogDigest', { serving: { ...SERVING, catalogDigest: OTHER_DIGEST } }],
    ['servingRecipeId', { serving: { ...SERVING, recipeId: 'fp4' } }],
    ['servingModelRevision', { serving: { ...SERVING, modelRevision: 'r2' } }],
    ['servingImageDigest', { serving: { ...SERVING, imageDigest: OTHER_DIGEST } }],
    ['endpoint https://api.hosted.example/v1, got https://b.example', { endpoint: { url: 'https://b.example' } }],
  ])('a route that needs a profile does not run on without it: %s', (change, fields) => {
    expect(summarizeResolution(catalog.resolve(createPinnedIdentity()))).toBe('pinned');
    expect(catalog.resolve(createPinnedIdentity(fields))).toMatchObject({
      code: 'drifted',
      message: expect.stringContaining(change),
    });
  });

  test.each(['bare', 'candidate'])('the %s route needs no supported profile, so it cannot drift', (model) => {
    expect(summarizeResolution(catalog.resolve(createIdentity(model, { runtimeVersion: '2.0.0' })))).toBe(
      'unqualified',
    );
  });

  test('a revocation holds for its whole route, and for no other', () => {
    expect(summarizeResolution(catalog.resolve(createIdentity('revoked', { runtimeVersion: '2.0.0' })))).toBe(
      'revoked',
    );
    expect(summarizeResolution(catalog.resolve(createIdentity('revoked', { operatorProviderId: 'other' })))).toBe(
      'unqualified',
    );
  });

  test.each(['dated', 'dated-bare'])(
    'the receipt of %s expires at its instant, whichever way the clock moves',
    (model) => {
      const times = ['2029-12-31T23:59:59.999Z', '2030-01-01T00:00:00Z', '2028-01-01', 'no date', '2028-01-01'];
      const answers = times.map((time) =>
        summarizeResolution(catalog.resolve(createIdentity(model), createTimeOptions(time))),
      );
      expect(answers).toEqual([model, 'expired', model, 'expired', model]);
    },
  );

  test('two selectable entries fail closed, even in a signed bundle', () => {
    const faulty = resealWithEdit(built, getModelIndexPath('demo', 'plain'), ({ routes }) => {
      for (const contexts of Object.values(routes)) contexts.push({ ...contexts[0], entryId: 'rival' });
    });
    expect(faulty.resolve(createIdentity('plain'))).toMatchObject({
      code: 'ambiguous',
      message: expect.stringContaining('rival'),
    });
  });

  test.each([
    ['unsupported-format', (record) => Object.assign(record, { formatVersion: 2 })],
    ['selection-unavailable', (record) => Object.assign(record, { digest: DIGEST })],
    ['selection-unavailable', ({ document }) => void Object.assign(document.spec.application, { contractVersion: 2 })],
  ])('a profile record of an unknown version or another digest is %s', (code, edit) => {
    expect(
      summarizeResolution(
        resealWithEdit(built, getRecordPath('demo', 'profiles', 'plain'), edit).resolve(createIdentity('plain')),
      ),
    ).toBe(code);
  });

  test('a record that the bundle lacks is an error, never a file from the disk', () => {
    expect(getThrownCode(() => catalog.getProfile('demo', 'absent'))).toBe('not-sealed');
    expect(getThrownCode(() => catalog.readBytes('../agents/demo/manifest.yaml'))).toBe('not-sealed');
    expect(catalog.listPackageIds()).toEqual(['demo']);
  });
});

describe('explain', () => {
  const listUnmetFields = ({ fields }) => fields.filter(({ verdict }) => verdict !== 'match');

  test('points out an id that differs only in case', () => {
    expect(catalog.explain(createIdentity('org/team/name:8B')).profiles.map(listUnmetFields)).toEqual([
      [{ field: 'modelIds', expected: ['Org/team/name:8b'], actual: 'org/team/name:8B', verdict: 'case-only' }],
    ]);
  });

  test('names each field that keeps an entry from covering the identity', () => {
    const { profiles, contexts } = catalog.explain(
      createPinnedIdentity({ runtimeVersion: '2.0.0', gateway: { providerId: 'a', modelId: 'b' }, api: 'c' }),
    );
    expect(profiles).toMatchObject([{ id: 'pinned', applies: true }]);
    expect(contexts.map(listUnmetFields)).toMatchObject([
      [
        { field: 'gateway.providerId', expected: [], actual: 'a' },
        { field: 'gateway.modelId', expected: [], actual: 'b' },
        { field: 'api', expected: ['openai-completions'], actual: 'c' },
        { field: 'runtimeVersion', expected: ['1.0.0'], actual: '2.0.0' },
      ],
    ]);
    expect(catalog.explain(createPinnedIdentity()).contexts).toMatchObject([{ entryId: 'pinned', covers: true }]);
  });
});
