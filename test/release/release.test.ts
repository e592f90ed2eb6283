import { execFile } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { assertEvidenceOutlastsRelease } from '../../generator/bundle/build.ts';
import { cosignBundle } from '../../generator/bundle/cosign.ts';
import { embedBundle } from '../../generator/bundle/embed.ts';
import { generateSigningKey } from '../../generator/bundle/keygen.ts';
import { createEphemeralSigning, getPublicKeyHex, loadSigning, readKey } from '../../generator/bundle/keys.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { admitModel, copyOf, editJson, getThrownCode, readJson } from '../resolver/support.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { CLI, createTempDirectory, runNode } from '../support/cli.ts';

const builder = new CatalogBuilder(createTempDirectory());
const EXPIRY = { receipt: { validUntil: '2030-01-10T00:00:00Z' } };
admitModel(builder, 'dated', EXPIRY);
admitModel(builder, 'trial', { ...EXPIRY, productStatus: 'candidate', selectionMode: 'qualification-only' });
const development = await builder.build();

const keys = createTempDirectory();
const [first, second] = ['first', 'second'].map((name) =>
  generateSigningKey({ root: keys, role: 'release', keyFile: join(keys, `${name}.pem`) }),
);
const trust = readJson(first.trustFile);
const signing = { key: readKey(first.keyFile), trust, sequence: 7, development: false };
const release = await builder.build({ signing, outDir: createTempDirectory() });

const readModesAndBytes = (directory) =>
  Object.fromEntries(
    readdirSync(directory, { recursive: true }).map((path) => {
      const stats = statSync(join(directory, path));
      return [path, [stats.mode, stats.isFile() && readFileSync(join(directory, path), 'latin1')]];
    }),
  );

function embedInTempDirectory(built, options = {}) {
  return embedBundle({ ...built, directory: join(createTempDirectory(), 'image'), ...options }).directory;
}

afterEach(() => vi.unstubAllEnvs());

describe('keys', () => {
  test('keygen writes a private key and adds to the trust file', () => {
    expect(statSync(first.keyFile).mode & 0o777).toBe(0o600);
    expect(trust.keys).toEqual(
      [first, second].map(({ keyFile }) => ({ publicKey: getPublicKeyHex(readKey(keyFile)), roles: ['release'] })),
    );
  });

  test("keygen keeps a trust file's comments, and never overwrites a key or lists one that it did not write", () => {
    const root = createTempDirectory({ 'trust.json': `// rotated yearly\n${JSON.stringify(trust, null, 2)}` });
    const request = { root, role: 'qualification', trustFile: join(root, 'trust.json') };
    const { keyFile, publicKey } = generateSigningKey(request);
    expect(readFileSync(request.trustFile, 'utf8')).toMatch(new RegExp(`^// rotated yearly.*${publicKey}`, 's'));
    const before = readModesAndBytes(root);
    expect(getThrownCode(() => generateSigningKey(request))).toBe('target-exists');
    expect(readModesAndBytes(root)).toEqual(before);
    expect(readFileSync(join(keyFile, '../.gitignore'), 'utf8')).toBe('*\n');
  });

  test('builds that race for the first development key agree on one', async () => {
    const root = await new CatalogBuilder(createTempDirectory()).write();
    await Promise.all([1, 2].map(() => promisify(execFile)(process.execPath, [CLI, 'build', '--root', root])));
    expect(openVerifiedCatalog(join(root, 'dist-catalog'), join(root, '.modelfit/trust.json')).development).toBe(true);
    expect(readJson(join(root, '.modelfit/trust.json'))).toEqual(loadSigning({ root }).trust);
  });

  test.each([
    ['no key', 'usage', '', first.trustFile, 1],
    ['no trust file', 'usage', first.keyFile, '', 1],
    ['sequence 0', 'rollback', first.keyFile, first.trustFile, 0],
    ['a file that is no key', 'invalid-key', first.trustFile, first.trustFile, 1],
    [
      'the development key',
      'invalid-key',
      ...['development-key.pem', 'trust.json'].map((name) => join(builder.root, '.modelfit', name)),
      1,
    ],
    ['a key, a trust file and a sequence', 'none', first.keyFile, first.trustFile, 1],
  ])('a release with %s gives %s, and makes no development key', (_, code, keyFile, trustFile, sequence) => {
    vi.stubEnv('MODELFIT_SIGNING_KEY', keyFile).stubEnv('MODELFIT_TRUST', trustFile);
    const root = createTempDirectory();
    expect(getThrownCode(() => loadSigning({ root, release: { sequence } }))).toBe(code);
    expect(readdirSync(root)).toEqual([]);
  });

  test('a key given in place of its path is not echoed', () => {
    const pem = readFileSync(first.keyFile, 'utf8');
    for (const pasted of [pem, pem.split('\n')[1], btoa(pem)]) {
      expect(() => readKey(pasted)).toThrow(/^expected the path of a key file, got the key itself$/);
    }
  });
});

describe('sign', () => {
  const twoOfTwo = { ...trust, threshold: 2 };

  test('a co-signature meets the threshold, and signing again changes nothing', () => {
    const bundle = copyOf(release.directory);
    expect(cosignBundle(bundle, twoOfTwo, first.keyFile).meetsThreshold).toBe(false);
    expect(readModesAndBytes(bundle)).toEqual(readModesAndBytes(release.directory));
    expect(cosignBundle(bundle, twoOfTwo, second.keyFile).meetsThreshold).toBe(true);
    expect(openVerifiedCatalog(bundle, { ...trust, keys: trust.keys.slice(1) }).sequence).toBe(7);
  });

  test('an altered, development or untrusted bundle is not signed', () => {
    const altered = copyOf(release.directory);
    writeFileSync(join(altered, 'lib/resolver.mjs'), '');
    expect(() => cosignBundle(altered, twoOfTwo, second.keyFile)).toThrow('altered: lib/resolver.mjs');
    const both = { ...trust, keys: [...trust.keys, ...development.trust.keys], minimumSequence: 0 };
    expect(getThrownCode(() => cosignBundle(copyOf(development.directory), both, second.keyFile))).toBe(
      'not-releasable',
    );
    expect(
      getThrownCode(() => cosignBundle(release.directory, { ...trust, keys: trust.keys.slice(1) }, second.keyFile)),
    ).toBe('untrusted');
  });
});

describe('embed', () => {
  test('writes the same bytes and modes for a key and sequence, whatever the build directory and umask', async () => {
    const again = await builder.build({ signing, outDir: createTempDirectory() });
    const usual = process.umask(0o077);
    const strict = embedInTempDirectory(again);
    process.umask(usual);
    expect(readModesAndBytes(strict)).toEqual(readModesAndBytes(embedInTempDirectory(release)));
    expect(readJson(join(strict, 'trust.json'))).toEqual({ ...trust, minimumSequence: 7 });
  });

  test('refuses a development seal unless asked, drafts always, and a bundle with a stray file', async () => {
    const drafts = await builder.build({ extensionRoot: createTempDirectory(), signing: createEphemeralSigning() });
    const stray = copyOf(release.directory);
    writeFileSync(join(stray, 'notes.txt'), '');
    expect(getThrownCode(() => embedInTempDirectory(development))).toBe('not-releasable');
    expect(getThrownCode(() => embedInTempDirectory(drafts, { development: true }))).toBe('not-releasable');
    expect(() => embedInTempDirectory({ catalog: openVerifiedCatalog(stray, trust), trust })).toThrow(
      'extra: notes.txt',
    );
  });

  test('replaces an earlier embed whole, and does not modify an unrelated directory', () => {
    const directory = embedInTempDirectory(development, { development: true });
    writeFileSync(join(directory, 'bundle/old.txt'), '');
    expect(readModesAndBytes(embedInTempDirectory(release, { directory }))).toEqual(
      readModesAndBytes(embedInTempDirectory(release)),
    );
    for (const files of [
      { 'trust.json': 'mine' },
      { 'bundle/a': 'mine' },
      { 'bundle/seal.json': '', 'notes.txt': 'mine' },
    ]) {
      const foreign = createTempDirectory(files);
      const before = readModesAndBytes(foreign);
      expect(getThrownCode(() => embedInTempDirectory(release, { directory: foreign }))).toBe('target-exists');
      expect(readModesAndBytes(foreign)).toEqual(before);
    }
    expect(getThrownCode(() => embedInTempDirectory(release, { directory: join(release.directory, '..image') }))).toBe(
      'target-exists',
    );
    expect(existsSync(join(release.directory, '..image'))).toBe(false);
  });

  test('never lowers the minimum sequence of an earlier embed', () => {
    const directory = embedInTempDirectory(release);
    const before = readModesAndBytes(directory);
    expect(getThrownCode(() => embedInTempDirectory(development, { directory, development: true }))).toBe('rollback');
    expect(readModesAndBytes(directory)).toEqual(before);
  });

  test('the embedded verifier refuses to run where others can write it, and enforces its minimum sequence', () => {
    const image = embedInTempDirectory(release);
    const verify = () => runNode(join(image, 'bundle/lib/sandbox.mjs'), ['verify', '--json']).json();
    expect(verify()).toMatchObject({ verified: true, sequence: 7, development: false });
    chmodSync(join(image, 'bundle/lib/resolver.mjs'), 0o666);
    expect(verify().error.code).toBe('writable-by-others');
    editJson(join(image, 'trust.json'), (embeddedTrust) => ({ ...embeddedTrust, minimumSequence: 8 }));
    expect(verify().error.code).toBe('rollback');
  });
});

test('a release refuses supported evidence that ends within a week, and no other', () => {
  const createReleaseCheck = (time) => () => assertEvidenceOutlastsRelease(release.packages, new Date(time));
  expect(createReleaseCheck('2030-01-02')).not.toThrow();
  for (const time of ['2030-01-03', '2031-01-01']) {
    expect(createReleaseCheck(time)).toThrow(
      /:\n {2}dated: receipt dated.receipt is valid until 2030-01-10T00:00:00Z$/,
    );
  }
});
