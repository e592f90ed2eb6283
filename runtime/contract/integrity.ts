import { hash } from 'node:crypto';

/** Returns the SHA-256 of `content` in lowercase hex. */
export function computeSha256Hex(content: string | Uint8Array): string {
  return hash('sha256', content, 'hex');
}

/** Returns the digest of `content` in the form that documents store: `sha256:HEX`. */
export function computeDigest(content: string | Uint8Array): string {
  return `sha256:${computeSha256Hex(content)}`;
}

/** DSSE payload types. The type is signed, so a seal cannot be accepted as an authorization, or the reverse. */
export const SEAL_TYPE: string = 'application/vnd.modelfit.seal+json';
export const AUTHORIZATION_TYPE: string = 'application/vnd.modelfit.authorization+json';

/** Returns the bytes that a DSSE signature covers: the pre-authentication encoding of `payloadType` and `payload`. */
export function encodeSignedBytes(payloadType: string, payload: Uint8Array): Buffer {
  const header = `DSSEv1 ${Buffer.byteLength(payloadType)} ${payloadType} ${payload.length} `;
  return Buffer.concat([Buffer.from(header), payload]);
}
