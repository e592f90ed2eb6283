import { type KeyObject, sign } from 'node:crypto';
import { getShardIndex, getShardPath } from '../../runtime/contract/bundle-paths.ts';
import type { BundleShardV1, SealV1, SignedEnvelope } from '../../runtime/contract/generated/types.ts';
import { computeSha256Hex, encodeSignedBytes, SEAL_TYPE } from '../../runtime/contract/integrity.ts';
import { compareText } from '../../runtime/util/text.ts';
import { formatJsonFile } from '../util/json.ts';
import { getPublicKeyHex, type Signing } from './keys.ts';

interface SealedBundle {
  /** Text by path. */
  readonly shards: Map<string, string>;
  /** The text of seal.json. */
  readonly seal: string;
}

/**
 * Returns the shards and the signed seal for `digests`, the hex SHA-256 of each file by path. The result does not
 * depend on the order of `digests`.
 */
export function sealBundle(
  digests: ReadonlyMap<string, string>,
  { key, sequence, development }: Signing,
): SealedBundle {
  const texts = serializeShards(digests);
  const seal: SealV1 = { formatVersion: 1, development, sequence, shards: texts.map(computeSha256Hex) };
  return {
    shards: new Map(texts.map((text, shard) => [getShardPath(shard), text])),
    seal: formatJsonFile(createSignedEnvelope(SEAL_TYPE, seal, key)),
  };
}

/**
 * The shard count is near the square root of the file count, which keeps both the seal and each shard small. It is a
 * power of two, so that adding a file rarely changes it.
 */
function serializeShards(digests: ReadonlyMap<string, string>): string[] {
  const shardCount = 2 ** Math.ceil(Math.log2(digests.size + 1) / 2);
  const pathsByShard = Array.from({ length: shardCount }, (): string[] => []);
  for (const path of digests.keys()) pathsByShard[getShardIndex(path, shardCount)]?.push(path);
  return pathsByShard.map((paths) => {
    // An object without a prototype is a hash table from the start, so V8 builds no hidden class for each path.
    const files: BundleShardV1['files'] = Object.create(null);
    for (const path of paths.sort()) files[path] = digests.get(path) as string;
    return JSON.stringify({ formatVersion: 1, files } satisfies BundleShardV1);
  });
}

/** Returns a DSSE envelope of `document`, signed with `key`. */
export function createSignedEnvelope(payloadType: string, document: object, key: KeyObject): SignedEnvelope {
  const payload = Buffer.from(JSON.stringify(document)).toString('base64');
  return addSignature({ payloadType, payload, signatures: [] }, key);
}

/**
 * Returns the envelope with a signature by `key`. Ed25519 is deterministic and the signatures are sorted, so the result
 * is the same for any order of signers, and signing twice changes nothing.
 */
export function addSignature({ payloadType, payload, signatures }: SignedEnvelope, key: KeyObject): SignedEnvelope {
  const sig = sign(null, encodeSignedBytes(payloadType, Buffer.from(payload, 'base64')), key).toString('base64');
  const allSignatures = [...signatures.filter((other) => other.sig !== sig), { keyid: getPublicKeyHex(key), sig }];
  return { payloadType, payload, signatures: allSignatures.sort((a, b) => compareText(a.sig, b.sig)) };
}
