import { execFileSync } from 'node:child_process';
import { sign } from 'node:crypto';
import { chmodSync, cpSync, mkdirSync, renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { addSignature, sealBundle } from '../../generator/bundle/seal.ts';
import { getModelIndexPath, getShardIndex } from '../../runtime/contract/bundle-paths.ts';
import validateShard from '../../runtime/contract/generated/validators/bundle-shard.js';
import validateSeal from '../../runtime/contract/generated/validators/seal.js';
import { encodeSignedBytes } from '../../runtime/contract/integrity.ts';
import { MAX_BUNDLE_FILE_BYTES, MAX_SEAL_BYTES } from '../../runtime/contract/limits.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { verifyBundle } from '../../runtime/resolver/sealed-files.ts';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { admitModel, copyOf, createTimeOptions, editJson, getThrownCode, summarizeResolution } from './support.ts';

const ALPHA = createIdentity('alpha');
const INDEX = getModelIndexPath('demo', 'alpha');
const INTACT = { altered: [], missing: [], extra: [] };
const signing = createEphemeralSigning({ sequence: 2 });
const second = createEphemeralSigning({ sequence: 2 });
const { trust } = signing;

/** Release 1 supports alpha; release 2 revokes it. */
const builder = new CatalogBuilder(createTempDirectory());
admitModel(builder, 'alpha');
admitModel(builder, 'beta');
const older = await builder.build({ signing: { ...signing, sequence: 1 }, outDir: createTempDirectory() });
Object.assign(builder.files.get('agents/_catalog/support/demo/alpha.yaml').spec, {
  eligibility: 'revoked',
  reason: 'it leaks',
});
const current = await builder.build({ signing, outDir: createTempDirectory() });

function tamperWithCopy(change) {
  const directory = copyOf(current.directory);
  change((path) => join(directory, path));
  return directory;
}

const getOpenErrorCode = (directory, withTrust = trust) =>
  getThrownCode(() => openVerifiedCatalog(directory, withTrust));
const withSeal = (edit) => tamperWithCopy((file) => editJson(file('seal.json'), edit));

describe('files', () => {
  test('an untouched bundle verifies, and its seal and shards fit their schemas', () => {
    const { catalog } = current;
    expect(verifyBundle(catalog)).toEqual(INTACT);
    expect([older.catalog, catalog].map((each) => summarizeResolution(each.resolve(ALPHA)))).toEqual([
      'alpha',
      'revoked',
    ]);
    expect(validateSeal(JSON.parse(atob(catalog.envelope.payload)))).toBe(true);
    expect(catalog.shards.every((path) => validateShard(catalog.readJson(path)))).toBe(true);
  });

  const replaceWith = (make) => (file) => {
    rmSync(file(INDEX));
    make(file(INDEX), file);
  };
  test.each([
    ['altered', 'altered', (file) => editJson(file(INDEX), (index) => ({ ...index, routes: {} }))],
    ['deleted, to hide a revocation', 'missing', replaceWith(() => {})],
    [
      'swapped for another signed one',
      'altered',
      replaceWith((to, file) => cpSync(file(getModelIndexPath('demo', 'beta')), to)),
    ],
    ['taken from another release', 'altered', replaceWith((to) => cpSync(join(older.directory, INDEX), to))],
    ['larger than any real one', 'altered', (file) => truncateSync(file(INDEX), MAX_BUNDLE_FILE_BYTES * 64)],
    ['a pipe that never ends', 'altered', replaceWith((to) => execFileSync('mkfifo', [to]))],
  ])('a file that is %s is refused, and verify names it', (_, fault, change) => {
    const catalog = openVerifiedCatalog(tamperWithCopy(change), trust);
    expect(catalog.resolve(ALPHA)).toMatchObject({ code: 'bundle-damaged', message: expect.stringContaining(INDEX) });
    expect(verifyBundle(catalog)).toEqual({ ...INTACT, [fault]: [INDEX] });
  });

  test('a file from another release is refused even with its shard', () => {
    const shard = current.catalog.shards[getShardIndex(INDEX, current.catalog.shards.length)];
    const mixed = tamperWithCopy((file) => {
      for (const path of [INDEX, shard]) cpSync(join(older.directory, path), file(path));
    });
    expect(getThrownCode(() => openVerifiedCatalog(mixed, trust).readJson(INDEX))).toBe('bundle-damaged');
  });

  test('an extra file is never read, and verify names it', () => {
    const planted = getModelIndexPath('demo', 'gamma');
    const catalog = openVerifiedCatalog(
      tamperWithCopy((file) => {
        writeFileSync(file(planted), 'not even JSON');
        writeFileSync(file('.hidden'), '');
        symlinkSync(older.directory, file('lib/link'));
      }),
      trust,
    );
    expect(summarizeResolution(catalog.resolve(createIdentity('gamma')))).toBe('unqualified');
    expect(verifyBundle(catalog)).toEqual({ ...INTACT, extra: ['.hidden', planted, 'lib/link'] });
  });

  test('sealed bytes left in .undo/ serve a reader, but the original path still counts as damaged', () => {
    const kept = `.undo/${current.catalog.getDigest(INDEX)}`;
    const catalog = openVerifiedCatalog(
      tamperWithCopy((file) => {
        mkdirSync(file('.undo'));
        renameSync(file(INDEX), file(kept));
        writeFileSync(file(INDEX), '{}');
      }),
      trust,
    );
    expect(summarizeResolution(catalog.resolve(ALPHA))).toBe('revoked');
    expect(catalog.isIntactOnDisk(INDEX)).toBe(false);
    expect(verifyBundle(catalog)).toEqual({ ...INTACT, altered: [INDEX], extra: [kept] });
  });

  test('an answer reads only what it needs, and a damage refusal is not cached', () => {
    const directory = tamperWithCopy((file) => rmSync(file(INDEX)));
    const catalog = openVerifiedCatalog(directory, trust);
    expect([createIdentity('beta'), ALPHA].map((identity) => summarizeResolution(catalog.resolve(identity)))).toEqual([
      'beta',
      'bundle-damaged',
    ]);
    cpSync(join(current.directory, INDEX), join(directory, INDEX));
    expect(summarizeResolution(catalog.resolve(ALPHA))).toBe('revoked');
  });
});

describe('the seal', () => {
  test('signs the DSSE encoding, with lengths in bytes', () => {
    expect(encodeSignedBytes('t/é', Buffer.from('a ü')).toString()).toBe('DSSEv1 4 t/é 4 a ü');
  });

  test('does not depend on the order of the files', () => {
    const digests = current.catalog.listPaths().map((path) => [path, current.catalog.getDigest(path)]);
    expect(JSON.parse(sealBundle(new Map(digests.reverse()), signing).seal)).toEqual(current.catalog.envelope);
  });

  test.each([
    ['removed', 'invalid-seal', () => tamperWithCopy((file) => rmSync(file('seal.json')))],
    ['endless', 'invalid-seal', () => withSeal((seal) => ({ ...seal, padding: ' '.repeat(MAX_SEAL_BYTES) }))],
    ['of another type', 'invalid-seal', () => withSeal((seal) => ({ ...seal, payloadType: 'text/plain' }))],
    ['stripped of its signatures', 'untrusted', () => withSeal((seal) => ({ ...seal, signatures: [] }))],
    [
      'given a higher sequence',
      'untrusted',
      () => withSeal((seal) => ({ ...seal, payload: btoa(atob(seal.payload).replace(':2,', ':9,')) })),
    ],
    ['given a payload that is no JSON', 'untrusted', () => withSeal((seal) => ({ ...seal, payload: btoa('{') }))],
    [
      'signed by a stranger under a trusted key id',
      'untrusted',
      () =>
        withSeal((seal) => {
          seal.signatures[0].sig = addSignature({ ...seal, signatures: [] }, second.key).signatures[0].sig;
        }),
    ],
    [
      'signed without the DSSE encoding',
      'untrusted',
      () =>
        withSeal((seal) => ({
          ...seal,
          signatures: [{ sig: sign(null, Buffer.from(seal.payload, 'base64'), signing.key).toString('base64') }],
        })),
    ],
  ])('%s is %s', (_, code, make) => expect(getOpenErrorCode(make())).toBe(code));

  test('may have unknown fields, the URL alphabet, a wrong key id and bad signatures before a good one', () => {
    const toUrlSafe = (text) => Buffer.from(text, 'base64').toString('base64url');
    const directory = withSeal(({ payload, payloadType, signatures }) => ({
      payloadType,
      payload: toUrlSafe(payload),
      note: 'ignored',
      signatures: [
        { sig: '' },
        { sig: 'AAAA' },
        { keyid: 'someone', sig: toUrlSafe(signatures[0].sig), extension: {} },
      ],
    }));
    expect(summarizeResolution(openVerifiedCatalog(directory, trust).resolve(ALPHA))).toBe('revoked');
  });
});

describe('trust', () => {
  test('a threshold counts distinct keys', () => {
    const both = { ...trust, threshold: 2, keys: [...trust.keys, ...second.trust.keys] };
    expect(getOpenErrorCode(current.directory, both)).toBe('untrusted');
    const doubled = withSeal((seal) => ({ ...seal, signatures: [...seal.signatures, ...seal.signatures] }));
    expect(getOpenErrorCode(doubled, { ...both, keys: [...trust.keys, ...trust.keys] })).toBe('untrusted');
    expect(
      getOpenErrorCode(
        withSeal((seal) => addSignature(seal, second.key)),
        both,
      ),
    ).toBe('none');
  });

  test('a key cannot make a release in another role', () => {
    const keys = trust.keys.map((key) => ({ ...key, roles: ['development', 'qualification'] }));
    expect(getOpenErrorCode(current.directory, { ...trust, keys })).toBe('untrusted');
  });

  test('release trust takes no development seal, even from its own key', () => {
    const { seal } = sealBundle(new Map(), { ...signing, development: true });
    expect(getOpenErrorCode(withSeal(() => JSON.parse(seal)))).toBe('untrusted');
  });

  test('rollback: a release below the minimum sequence is refused', () => {
    const floor = { ...trust, minimumSequence: 2 };
    expect([older, current].map(({ directory }) => getOpenErrorCode(directory, floor))).toEqual(['rollback', 'none']);
  });

  test('freeze: nothing resolves once the trust file has expired', () => {
    const catalog = openVerifiedCatalog(older.directory, { ...trust, validUntil: '2030-01-01' });
    expect(
      ['2029-01-01', '2030-01-01'].map((time) => summarizeResolution(catalog.resolve(ALPHA, createTimeOptions(time)))),
    ).toEqual(['alpha', 'trust-expired']);
  });

  test.each([
    undefined,
    null,
    {},
    { ...trust, keys: [] },
    { ...trust, threshold: 0 },
    { ...trust, verify: false },
    'absent.json',
  ])('nothing turns verification off: %j', (value) =>
    expect(getThrownCode(() => openVerifiedCatalog(current.directory, value))).toBe('invalid-trust'),
  );

  test("a trust file in the bundle, and the caller's later edits, are ignored", () => {
    const forged = tamperWithCopy((file) => {
      editJson(file('seal.json'), (seal) => addSignature({ ...seal, signatures: [] }, second.key));
      writeFileSync(file('trust.json'), JSON.stringify(second.trust));
    });
    expect(getOpenErrorCode(forged)).toBe('untrusted');
    const mine = structuredClone(trust);
    const catalog = openVerifiedCatalog(older.directory, mine);
    mine.validUntil = '2000-01-01';
    expect(summarizeResolution(catalog.resolve(ALPHA))).toBe('alpha');
  });

  test.each([
    ['etc/trust.json', 0o644, 'none'],
    ['etc/trust.json', 0o664, 'writable-by-others'],
    ['etc', 0o757, 'writable-by-others'],
    ['.', 0o777, 'writable-by-others'],
    ['etc', 0o1777, 'none'],
  ])('under a release seal, %s with mode %i gives %s', (path, mode, code) => {
    const directory = createTempDirectory({ 'etc/trust.json': `\uFEFF${JSON.stringify(trust)}` });
    chmodSync(join(directory, 'etc'), 0o755);
    chmodSync(join(directory, 'etc/trust.json'), 0o644);
    chmodSync(join(directory, path), mode);
    expect(getOpenErrorCode(current.directory, join(directory, 'etc/trust.json'))).toBe(code);
  });
});
