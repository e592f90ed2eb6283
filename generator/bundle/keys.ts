import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { KeyRole, TrustV1 } from '../../runtime/contract/generated/types.ts';
import validateTrust from '../../runtime/contract/generated/validators/trust.js';
import { readDocument, readText } from '../../runtime/documents/read-document.ts';
import { createFile, replaceFile } from '../../runtime/util/atomic-write.ts';
import { formatJsonFile } from '../util/json.ts';

/** The key and parameters with which a bundle is sealed. */
export interface Signing {
  readonly key: KeyObject;
  /** Verifies a seal signed by `key` alone: its threshold is 1. */
  readonly trust: TrustV1;
  readonly sequence: number;
  readonly development: boolean;
}

/** Matches a PEM key, its body alone, or a base64-encoded PEM key, as CI secrets are often stored. */
const INLINE_KEY_PATTERN = /PRIVATE KEY|\n|^MC4CAQAw|^LS0tLS1C/;

/**
 * Returns the development key of `root`, creating it if necessary. With `release`, returns the key and trust that
 * MODELFIT_SIGNING_KEY and MODELFIT_TRUST name, and never falls back to the development key.
 */
export function loadSigning({ root, release }: { root: string; release?: { sequence: number } }): Signing {
  return release ? loadReleaseSigning(release.sequence) : loadDevelopmentSigning(ensurePrivateDirectory(root));
}

/** Returns a new in-memory key, for a temporary bundle. With `sequence`, it makes release seals. */
export function createEphemeralSigning({ sequence }: { sequence?: number } = {}): Signing {
  const key = generateKey();
  if (sequence === undefined) return createDevelopmentSigning(key);
  return { key, trust: createTrust(key, ['release']), sequence, development: false };
}

/** Returns the path of .modelfit/ in `root`, creating it with a .gitignore that excludes all of its contents. */
export function ensurePrivateDirectory(root: string): string {
  const directory = join(root, '.modelfit');
  const ignoreFile = join(directory, '.gitignore');
  if (!existsSync(ignoreFile)) createFile(ignoreFile, '*\n', 0o644);
  return directory;
}

function loadReleaseSigning(sequence: number): Signing {
  const { MODELFIT_SIGNING_KEY: keyFile, MODELFIT_TRUST: trustFile } = process.env;
  if (!keyFile || !trustFile) {
    throw new ModelfitError(
      'usage',
      'a release needs MODELFIT_SIGNING_KEY (a key file) and MODELFIT_TRUST (a trust file); `modelfit keygen` makes both',
    );
  }
  const key = readKey(keyFile);
  const trust = readDocument(trustFile, validateTrust);
  assertKeyHasRole(key, 'release', trust);
  const minimumSequence = Math.max(1, trust.minimumSequence);
  if (!(sequence >= minimumSequence))
    throw new ModelfitError('rollback', `expected sequence ${minimumSequence} or later, got ${sequence}`);
  return { key, trust: { ...trust, threshold: 1 }, sequence, development: false };
}

function loadDevelopmentSigning(directory: string): Signing {
  const keyFile = join(directory, 'development-key.pem');
  if (!existsSync(keyFile)) createFile(keyFile, exportPrivateKey(generateKey()), 0o600);
  const signing = createDevelopmentSigning(readKey(keyFile));
  const trustFile = join(directory, 'trust.json');
  const text = formatJsonFile(signing.trust);
  if (!existsSync(trustFile) || readText(trustFile) !== text) replaceFile(trustFile, text);
  return signing;
}

function createDevelopmentSigning(key: KeyObject): Signing {
  return { key, trust: createTrust(key, ['development', 'qualification']), sequence: 0, development: true };
}

/** Returns a new Ed25519 private key. */
export function generateKey(): KeyObject {
  return generateKeyPairSync('ed25519').privateKey;
}

/** Returns `key` as PKCS #8 PEM. */
export function exportPrivateKey(key: KeyObject): string {
  return key.export({ type: 'pkcs8', format: 'pem' }).toString();
}

/** Returns the Ed25519 private key in `file`. Throws `invalid-key` for any other content. */
export function readKey(file: string): KeyObject {
  // A key pasted where its path belongs must not reach a log through "cannot read the file".
  if (INLINE_KEY_PATTERN.test(file)) {
    throw new ModelfitError('invalid-key', 'expected the path of a key file, got the key itself');
  }
  const text = readText(file);
  try {
    const key = createPrivateKey({ key: text, passphrase: '' });
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch {
    // The error below is more specific than OpenSSL's.
  }
  throw new ModelfitError('invalid-key', `${file}: expected an unencrypted Ed25519 private key in PEM form`);
}

/** Returns the raw public key of `key` in hex, the form that a trust file uses. */
export function getPublicKeyHex(key: KeyObject): string {
  return createPublicKey(key).export({ type: 'spki', format: 'der' }).subarray(-32).toString('hex');
}

/** Returns a trust document that lists only `key`, with `roles`. */
export function createTrust(key: KeyObject, roles: KeyRole[], minimumSequence: number = 0): TrustV1 {
  const keys = [{ publicKey: getPublicKeyHex(key), roles }];
  return { apiVersion: 'modelfit/v1', kind: 'Trust', keys, threshold: 1, minimumSequence };
}

/** Throws `invalid-key` unless `trust` gives `role` to `key`. */
export function assertKeyHasRole(key: KeyObject, role: KeyRole, trust: TrustV1): void {
  const expectedKey = getPublicKeyHex(key);
  if (!trust.keys.some(({ publicKey, roles }) => publicKey === expectedKey && roles.includes(role))) {
    throw new ModelfitError('invalid-key', `the trust file does not give the ${role} role to the key ${expectedKey}`);
  }
}
