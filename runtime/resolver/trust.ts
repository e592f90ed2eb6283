import { createPublicKey, verify } from 'node:crypto';
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ModelfitError } from '../contract/errors.ts';
import isEnvelope from '../contract/generated/guards/envelope.js';
import isTrust from '../contract/generated/guards/trust.js';
import type {
  KeyRole,
  QualificationAuthorizationV1,
  SealV1,
  SignedEnvelope,
  TrustedKey,
  TrustV1,
} from '../contract/generated/types.ts';
import { AUTHORIZATION_TYPE, encodeSignedBytes, SEAL_TYPE } from '../contract/integrity.ts';
import { describeSchemaViolation } from '../contract/validator.ts';
import { freezeDeep, parseVerified } from './sealed-files.ts';

/** Validates `trust` and returns a copy, so that later changes to the caller's object have no effect. */
export function parseTrust(trust: unknown): TrustV1 {
  if (isTrust(trust)) return JSON.parse(JSON.stringify(trust)) as TrustV1;
  throw new ModelfitError('invalid-trust', describeSchemaViolation('trust', isTrust));
}

/** Validates the parsed content of seal.json, and returns only its DSSE fields. Other fields are unsigned. */
export function parseSealEnvelope(value: unknown): SignedEnvelope {
  if (!isEnvelope(value) || value.payloadType !== SEAL_TYPE) {
    throw new ModelfitError('invalid-seal', 'seal.json is not a modelfit seal');
  }
  const signatures = value.signatures.map(({ keyid, sig }) => ({ keyid, sig }));
  return freezeDeep({ payloadType: SEAL_TYPE, payload: value.payload, signatures });
}

/** Returns the seal in `envelope` if enough keys of `trust` signed it in the required role, and it is recent enough. */
export function verifySeal(envelope: SignedEnvelope, trust: TrustV1): SealV1 {
  const { payload, signers } = verifySignatures(envelope, trust);
  // Only bytes that a trusted key signed are parsed.
  const seal = signers.length > 0 ? parseVerified<SealV1>(payload, 'seal.json') : undefined;
  // Roles prevent a development or qualification key from making a release.
  const role = seal?.development ? 'development' : 'release';
  const count = countSignersInRole(signers, role);
  if (!seal || count < trust.threshold) {
    const expected = `${trust.threshold} trusted ${seal ? `${role} ` : ''}key(s)`;
    throw new ModelfitError('untrusted', `expected a seal signed by ${expected}, got ${count}`);
  }
  // Prevents a rollback attack: the minimum sequence is stored outside the bundle.
  if (!(seal.sequence >= trust.minimumSequence)) {
    throw new ModelfitError('rollback', `expected release ${trust.minimumSequence} or later, got ${seal.sequence}`);
  }
  return seal;
}

/** Returns the authorization in `envelope` if a qualification key of `trust` signed it. Throws `unauthorized`. */
export function verifyAuthorization(envelope: unknown, trust: Pick<TrustV1, 'keys'>): QualificationAuthorizationV1 {
  if (isEnvelope(envelope) && envelope.payloadType === AUTHORIZATION_TYPE) {
    const { payload, signers } = verifySignatures(envelope, trust);
    if (countSignersInRole(signers, 'qualification') > 0)
      return freezeDeep(parseVerified(payload, 'the authorization'));
  }
  throw new ModelfitError('unauthorized', 'expected an authorization signed by a trusted qualification key');
}

/** Returns the payload and the trusted keys that signed it. `keyid` is unsigned, so every key is tried on every signature. */
function verifySignatures(
  envelope: SignedEnvelope,
  trust: Pick<TrustV1, 'keys'>,
): { payload: Buffer; signers: TrustedKey[] } {
  const payload = Buffer.from(envelope.payload, 'base64');
  const signed = encodeSignedBytes(envelope.payloadType, payload);
  const signers = trust.keys.filter(({ publicKey }) => {
    const key = createPublicKey({
      key: Buffer.from(publicKey, 'hex'),
      format: 'raw-public',
      asymmetricKeyType: 'ed25519',
    });
    return envelope.signatures.some(({ sig }) => verify(null, signed, key, Buffer.from(sig, 'base64')));
  });
  return { payload, signers };
}

/** A key counts once, however often it signs or is listed. */
function countSignersInRole(signers: readonly TrustedKey[], role: KeyRole): number {
  return new Set(signers.filter(({ roles }) => roles.includes(role)).map(({ publicKey }) => publicKey)).size;
}

const WRITABLE_BY_OTHERS = 0o022;
const STICKY = 0o1000;

/**
 * Throws if anyone but the owner can replace `trustFile`, or this verifier when it runs from the bundle in `directory`.
 * No signature covers either, so only file permissions protect them.
 */
export function assertTrustAnchorsNotWritable(directory: string, trustFile: string | undefined): void {
  // Windows has no such mode bits.
  if (process.platform === 'win32') return;
  const verifier = dirname(fileURLToPath(import.meta.url));
  const isInBundle = dirname(verifier) === realpathSync(directory);
  const anchors = isInBundle ? readdirSync(verifier).map((name) => join(verifier, name)) : [];
  if (trustFile) anchors.push(realpathSync(trustFile), realpathSync(dirname(trustFile)));

  const checked = new Set(anchors);
  for (const path of checked) {
    const stats = statSync(path);
    // In a sticky directory, such as /tmp, only its owner can replace a file.
    if (stats.mode & WRITABLE_BY_OTHERS && !(stats.isDirectory() && stats.mode & STICKY)) {
      throw new ModelfitError('writable-by-others', `${path} is writable by group or others; run chmod go-w on it`);
    }
    checked.add(dirname(path));
  }
}
