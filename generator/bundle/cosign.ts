import { join } from 'node:path';
import { SEAL_PATH } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { TrustV1 } from '../../runtime/contract/generated/types.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { assertBundleIntact } from '../../runtime/resolver/sealed-files.ts';
import { replaceFile } from '../../runtime/util/atomic-write.ts';
import { formatJsonFile } from '../util/json.ts';
import { assertKeyHasRole, getPublicKeyHex, readKey } from './keys.ts';
import { addSignature } from './seal.ts';

export interface Cosignature {
  readonly sequence: number;
  readonly publicKey: string;
  readonly meetsThreshold: boolean;
}

/**
 * Adds a signature with the key in `keyFile` to the release seal in `bundleDirectory`. Throws unless a key of `trust`
 * has already signed it and every file matches it.
 */
export function cosignBundle(bundleDirectory: string, trust: TrustV1, keyFile: string): Cosignature {
  const key = readKey(keyFile);
  assertKeyHasRole(key, 'release', trust);
  const catalog = openVerifiedCatalog(bundleDirectory, { ...trust, threshold: 1 });
  if (catalog.development) throw new ModelfitError('not-releasable', 'expected a release seal, got a development seal');
  assertBundleIntact(catalog);

  replaceFile(join(bundleDirectory, SEAL_PATH), formatJsonFile(addSignature(catalog.envelope, key)));
  return {
    sequence: catalog.sequence,
    publicKey: getPublicKeyHex(key),
    meetsThreshold: hasEnoughSignatures(bundleDirectory, trust),
  };
}

function hasEnoughSignatures(bundleDirectory: string, trust: TrustV1): boolean {
  try {
    openVerifiedCatalog(bundleDirectory, trust);
    return true;
  } catch (error) {
    if (error instanceof ModelfitError && error.code === 'untrusted') return false;
    throw error;
  }
}
