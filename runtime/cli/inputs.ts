import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SEAL_PATH } from '../contract/bundle-paths.ts';
import { ModelfitError } from '../contract/errors.ts';
import type { InferenceIdentityV1, SignedEnvelope, TrustV1 } from '../contract/generated/types.ts';
import validateEnvelope from '../contract/generated/validators/envelope.js';
import validateIdentity from '../contract/generated/validators/identity.js';
import validateTrust from '../contract/generated/validators/trust.js';
import { readDocument } from '../documents/read-document.ts';
import { openVerifiedCatalog, type VerifiedCatalog } from '../resolver/catalog.ts';
import { getDefaultRoot, hasCatalog } from './catalog-root.ts';

/** The flags that locate a bundle. */
export type CatalogOptions = { root?: string; bundle?: string; trust?: string };

export interface BundleLocation {
  readonly bundle: string;
  readonly trust: TrustV1;
  open(): VerifiedCatalog;
}

/** Returns the root that `options` name or imply. A relative one stays relative. */
export function getChosenRoot({ root, bundle }: CatalogOptions): string {
  return root ?? (bundle ? '.' : getDefaultRoot());
}

/** Finds the bundle and reads the trust file that `options`, or their defaults, name. */
export function locateBundle(options: CatalogOptions): BundleLocation {
  const { bundle, trustFile } = getBundlePaths(options);
  if (!existsSync(join(bundle, SEAL_PATH))) {
    const remedy =
      options.bundle || hasCatalog(dirname(bundle))
        ? 'run `modelfit build`, or pass --bundle'
        : 'create a catalog with `modelfit fix` or `modelfit init`, or pass --root or --bundle';
    throw new ModelfitError('invalid-seal', `${bundle} holds no ${SEAL_PATH}; ${remedy}`);
  }
  const trust = readDocument(trustFile, validateTrust);
  return { bundle, trust, open: () => openWithTrustFile(bundle, trust, trustFile) };
}

/** Opens the bundle. An `untrusted` error names the trust file, since it may come from a forgotten MODELFIT_TRUST. */
function openWithTrustFile(bundle: string, trust: TrustV1, trustFile: string): VerifiedCatalog {
  try {
    return openVerifiedCatalog(bundle, trust, { trustFile });
  } catch (cause) {
    if (!(cause instanceof ModelfitError) || cause.code !== 'untrusted') throw cause;
    const origin =
      trustFile === process.env.MODELFIT_TRUST ? ', from MODELFIT_TRUST: unset it for a development build' : '';
    throw new ModelfitError('untrusted', `${cause.message}; the trust file is ${trustFile}${origin}`, { cause });
  }
}

export function readAuthorizationFile(file: string): SignedEnvelope {
  return readDocument(file, validateEnvelope);
}

export function readIdentityFile(file: string): InferenceIdentityV1 {
  return readDocument(file, validateIdentity);
}

function getBundlePaths(options: CatalogOptions): { bundle: string; trustFile: string } {
  const enclosingBundle = dirname(dirname(fileURLToPath(import.meta.url)));
  const isInBundle = options.root === undefined && existsSync(join(enclosingBundle, SEAL_PATH));
  const root = isInBundle ? dirname(enclosingBundle) : resolve(getChosenRoot(options));
  const embedded = join(root, 'trust.json');
  const defaultTrustFile = isInBundle && existsSync(embedded) ? embedded : join(root, '.modelfit', 'trust.json');
  return {
    bundle: options.bundle ?? (isInBundle ? enclosingBundle : join(root, 'dist-catalog')),
    trustFile: options.trust ?? ((!isInBundle && process.env.MODELFIT_TRUST) || defaultTrustFile),
  };
}
