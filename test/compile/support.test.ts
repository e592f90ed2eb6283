import { beforeAll, describe, expect, test } from 'vitest';
import { createIdentity } from '../support/catalog-builder.ts';
import { collectProblems, getCodes } from '../support/problems.ts';

const DIGEST = `sha256:${'0'.repeat(64)}`;
const REPLAY = { endpoint: { kind: 'replay', proxied: false, scriptDigest: DIGEST }, validUntil: undefined };
const POLICY = { operations: ['rebuild'], until: '2030-01-01' };

/**
 * Each case gets a model of its own, so that one build checks them all. `admit` takes the builder's options, with `on`
 * for fields of the identity. A case may return an edit to make once digests are pinned.
 */
const CASES = {
  'a plain admission': [[], ({ admit }) => void admit()],
  'an edited profile': [
    ['stale-receipt'],
    ({ admit, profile }) => admit() && (() => Object.assign(profile.spec.application.input.settings, { more: 1 })),
  ],
  'an edited profile under a retired entry': [
    [],
    ({ admit, profile }) =>
      admit({ eligibility: 'revoked' }) && (() => Object.assign(profile.metadata, { publisher: 'x' })),
  ],
  'an edited receipt': [
    ['receipt-mismatch'],
    ({ admit }) => {
      const { receipt } = admit();
      return () => Object.assign(receipt.spec, { validUntil: '2098-01-01' });
    },
  ],
  'a receipt whose date is in another format': [
    [],
    ({ admit }) => {
      const { receipt } = admit();
      return () => Object.assign(receipt.spec, { validUntil: '2099-01-01 01:00 +01:00' });
    },
  ],
  'a context that the receipt does not name': [
    ['receipt-mismatch'],
    ({ admit }) => {
      admit().entry.spec.contexts[0].identity.inference.operatorProviderId = 'another';
    },
  ],
  'a context wider than the one that was run': [
    ['receipt-mismatch'],
    ({ admit }) => {
      admit().receipt.spec.contexts[0].identity.inference.model.revision = 'r1';
    },
  ],
  'an inconclusive run': [
    ['receipt-mismatch'],
    ({ admit }) => {
      admit().receipt.spec.contexts[0].verdict = 'inconclusive';
    },
  ],
  'a pass with no passed trial': [
    ['invalid-receipt'],
    ({ admit }) => {
      admit().receipt.spec.contexts[0].scenarios[0].after = { passed: 0, failed: 0, unavailable: 1 };
    },
  ],
  "another profile's receipt": [
    ['receipt-mismatch'],
    ({ admit }) => {
      const { entry } = admit();
      return () => Object.assign(entry.spec, { profile: null });
    },
  ],
  'a missing receipt': [
    ['dangling-reference'],
    ({ admit }) => {
      const { entry } = admit();
      return () => Object.assign(entry.spec.contexts[0].receipt, { id: 'gone' });
    },
  ],
  'a broken receipt, which is not reported on its entry too': [
    ['schema'],
    ({ admit }) => void admit({ receipt: { extra: 1 } }),
  ],
  'an opaque revision without validUntil': [
    ['invalid-receipt'],
    ({ admit }) => void admit({ receipt: { validUntil: undefined } }),
  ],
  'a pinned revision without validUntil': [
    [],
    ({ admit, id }) => void admit({ receipt: { validUntil: undefined }, on: { model: { id, revision: 'r1' } } }),
  ],
  'a day that does not exist': [
    ['invalid-timestamp'],
    ({ admit }) => void admit({ receipt: { validUntil: '2099-02-30' } }),
  ],
  'a replay receipt on its preset': [
    [],
    ({ admit }) =>
      void admit({ receipt: REPLAY, on: { serving: { presetId: 'modelfit-replay', catalogDigest: DIGEST } } }),
  ],
  'a replay receipt on a hosted route': [['invalid-receipt'], ({ admit }) => void admit({ receipt: REPLAY })],
  'a router route': [
    ['router-route', 'router-route'],
    ({ admit }) => void admit({ on: { operatorProviderId: 'router' } }),
  ],
  'a context that the profile does not select': [
    ['context-mismatch'],
    ({ admit }) => void admit({ on: { runtimeVersion: '2.0.0' } }),
  ],
  'an undeclared safeguard': [['dangling-reference'], ({ admit }) => void admit({ safeguards: ['tools', 'tool'] })],
  'an active replacement': [
    [],
    ({ admit }) => void admit({ eligibility: 'superseded', rematerializationPolicy: POLICY, replacement: admit().id }),
  ],
  'a retired replacement': [
    ['invalid-retirement'],
    ({ admit }) => void admit({ eligibility: 'revoked', replacement: admit({ eligibility: 'superseded' }).id }),
  ],
  'a replacement on another provider': [
    ['invalid-retirement'],
    ({ admit }) =>
      void admit({ eligibility: 'revoked', replacement: admit({ on: { operatorProviderId: 'another' } }).id }),
  ],
  'a revoked entry that may be rematerialized': [
    ['invalid-retirement'],
    ({ admit }) => void admit({ eligibility: 'revoked', rematerializationPolicy: POLICY }),
  ],
  'two entries for one context': [['overlap'], ({ admit }) => void [admit(), admit()]],
  'a candidate beside a supported entry': [[], ({ admit }) => void [admit(), admit({ productStatus: 'candidate' })]],
  'two revisions': [
    [],
    ({ admit, id }) => void ['r1', 'r2'].map((revision) => admit({ on: { model: { id, revision } } })),
  ],
  'two ports on loopback': [
    ['overlap'],
    ({ admit }) =>
      void [1, 2].map((port) =>
        admit({ on: { operatorProviderId: 'own', endpoint: { url: `http://127.0.0.1:${port}/v1/` } } }),
      ),
  ],
  'pins on different fields': [
    ['overlap'],
    ({ admit, id }) =>
      void [{ revision: 'r1' }, { artifactDigest: DIGEST }].map((pin) => admit({ on: { model: { id, ...pin } } })),
  ],
};

describe('entries and their receipts', () => {
  const names = Object.keys(CASES);
  let problems = [];
  const getCaseDiagnostics = (name) => problems.filter(({ file }) => file.includes(`/case-${names.indexOf(name)}.`));

  beforeAll(async () => {
    problems = await collectProblems(async (builder) => {
      const edits = Object.values(CASES).map(([, arrange], index) => {
        const id = `case-${index}`;
        const profile = builder.addProfile({ id, models: [id] });
        let count = 0;
        const admit = ({ on, ...options } = {}) =>
          builder.admit(profile, { id: `${id}.${++count}`, identities: [createIdentity(id, on)], ...options });
        return arrange({ id, profile, admit });
      });
      await builder.write();
      for (const edit of edits) edit?.();
    });
  });

  test.each(names)('%s', (name) => {
    expect(getCodes(getCaseDiagnostics(name))).toEqual(CASES[name][0]);
  });

  test('an overlap prints an identity that both entries cover', () => {
    const [{ message }] = getCaseDiagnostics('pins on different fields');
    expect(JSON.parse(message.slice(message.indexOf('{'))).inference.model).toMatchObject({
      revision: 'r1',
      artifactDigest: DIGEST,
    });
  });
});

describe('a receipt is compared with the sources that it exercised, and no others', () => {
  const append = (path) => (builder) => builder.files.set(path, `${builder.files.get(path)}// edited\n`);
  const getManifest = (builder) => builder.files.get('agents/demo/manifest.yaml');
  const editAfterAdmission = (edit, options) =>
    collectProblems(async (builder) => {
      builder.admit(builder.addProfile(), { id: 'alpha' });
      await builder.write();
      edit(builder);
    }, options);

  test.each([
    ['the helper', append('agents/demo/helper/settings.ts')],
    [
      'the input schema',
      ({ files }) =>
        Object.assign(files.get('agents/demo/optimizations/schemas/settings.schema.json'), { required: [] }),
    ],
    [
      'the acceptance criteria',
      ({ files }) => files.get('agents/demo/optimizations/acceptance/basic.yaml').spec.scenarios.push('subagent'),
    ],
  ])('editing %s names the receipt to renew', async (_name, edit) => {
    expect(await editAfterAdmission(edit)).toMatchObject([
      { code: 'stale-receipt', message: expect.stringContaining('alpha.receipt') },
    ]);
  });

  test('route code, the package release and other profiles are free to change', async () => {
    const problems = await editAfterAdmission((builder) => {
      append('agents/demo/helper/route.ts')(builder);
      getManifest(builder).metadata.release = '1.1.0';
      builder.addProfile({ models: ['acme/beta'] });
    });
    expect(problems).toEqual([]);
  });

  test('a stale receipt does not block the build that would renew it', async () => {
    expect(await editAfterAdmission(append('agents/demo/helper/settings.ts'), { evidenceOnly: true })).toEqual([]);
  });

  test('dropping a runtime version fails its active entry and its profile', async () => {
    const problems = await editAfterAdmission((builder) => getManifest(builder).spec.runtime.versions.shift());
    expect(getCodes(problems)).toEqual(['unpinned-version', 'unpinned-version']);
  });
});

test('with no observer, a profile stays a candidate unless its entry records the limit', async () => {
  const problems = await collectProblems((builder) => {
    builder.files.get('agents/demo/manifest.yaml').spec.contracts[0].observers = [{ kind: 'process' }];
    const limitations = [{ kind: 'unobserved-state', description: 'the setting is not read back' }];
    for (const [id, options] of Object.entries({
      bare: {},
      candidate: { productStatus: 'candidate' },
      limited: { limitations },
    })) {
      builder.admit(builder.addProfile({ models: [id] }), { id, ...options });
    }
  });
  expect(problems).toMatchObject([{ code: 'unobserved-claim', file: 'agents/_catalog/support/demo/bare.yaml' }]);
});
