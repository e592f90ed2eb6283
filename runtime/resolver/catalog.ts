import { join, resolve } from 'node:path';
import { SEAL_PATH } from '../contract/bundle-paths.ts';
import { type ErrorCode, ModelfitError } from '../contract/errors.ts';
import type {
  ExplanationV1,
  QualificationAuthorizationV1,
  ResolutionV1,
  SignedEnvelope,
  TrustV1,
} from '../contract/generated/types.ts';
import { MAX_SEAL_BYTES } from '../contract/limits.ts';
import { tryReadLimitedFile } from '../util/read-file.ts';
import { explain } from './explain.ts';
import { type CatalogRecords, createCatalogRecords } from './records.ts';
import { createResolver, type ResolveOptions } from './resolve.ts';
import { openSealedFiles, type SealedFiles } from './sealed-files.ts';
import {
  assertTrustAnchorsNotWritable,
  parseSealEnvelope,
  parseTrust,
  verifyAuthorization,
  verifySeal,
} from './trust.ts';

/** Registered, because resolver.mjs and lifecycle.mjs each contain a copy of this module. */
const VERIFIED_CATALOG: unique symbol = Symbol.for('modelfit.verifiedCatalog');

/** An open bundle, as the published libraries expose it. */
export interface Catalog {
  /** Selects the profile for `identity`. An invalid identity or a damaged bundle gives a refusal, not an exception. */
  resolve(identity: unknown, options?: ResolveOptions): ResolutionV1;
  /** As `resolve`, and compares `identity` field by field with each profile and support entry of its model. */
  explain(identity: unknown, options?: ResolveOptions): ExplanationV1;
  /** @internal Use `getVerifiedCatalog`. */
  readonly [VERIFIED_CATALOG]: () => unknown;
}

/** An open bundle with its files and records, for modelfit's own use. */
export interface VerifiedCatalog extends Catalog, SealedFiles, CatalogRecords {
  /** The verified content of seal.json. */
  readonly envelope: SignedEnvelope;
  /** Reads every shard, so its cost grows with the catalog. */
  listPackageIds(): string[];
  /** Returns the payload of an envelope that a trusted qualification key signed. `resolve` checks its scope. */
  verifyAuthorization(envelope: unknown): QualificationAuthorizationV1;
}

interface OpenOptions {
  /** The file that a trust object was read from, so that its permissions are checked. */
  readonly trustFile?: string;
}

/**
 * Opens the bundle in `directory` and verifies its seal against `trust`, an object or the path of a JSON file. Throws a
 * `ModelfitError` if the seal does not verify. Every other file is verified when it is read.
 */
export function openCatalog(directory: string, trust: TrustV1 | string): Catalog {
  const catalog = openVerifiedCatalog(directory, trust);
  return Object.freeze({ resolve: catalog.resolve, explain: catalog.explain, [VERIFIED_CATALOG]: () => catalog });
}

/** Returns the files and records behind `catalog`. */
export function getVerifiedCatalog(catalog: Catalog): VerifiedCatalog {
  return catalog[VERIFIED_CATALOG]() as VerifiedCatalog;
}

/** As `openCatalog`, with access to the bundle's files and records. */
export function openVerifiedCatalog(
  bundleDirectory: string,
  trustSource: TrustV1 | string,
  options: OpenOptions = {},
): VerifiedCatalog {
  const directory = resolve(bundleDirectory);
  const isTrustPath = typeof trustSource === 'string';
  const trust = parseTrust(isTrustPath ? readUnsignedJson(trustSource, 'invalid-trust') : trustSource);
  const envelope = readSealEnvelope(directory);
  const seal = verifySeal(envelope, trust);
  if (!seal.development) assertTrustAnchorsNotWritable(directory, isTrustPath ? trustSource : options.trustFile);

  const files = openSealedFiles(directory, seal, () => hasAnotherTrustedSeal(directory, envelope, trust));
  return createVerifiedCatalog({ ...files, envelope }, createCatalogRecords(files), trust);
}

/** Returns the catalog that resolves over `records`. The caller must have verified `files` and `records`. */
export function createVerifiedCatalog(
  files: SealedFiles & Pick<VerifiedCatalog, 'envelope'>,
  records: CatalogRecords,
  trust: TrustV1,
): VerifiedCatalog {
  const resolveIdentity = createResolver(records, trust);
  const catalog: VerifiedCatalog = Object.freeze<VerifiedCatalog>({
    ...files,
    ...records,
    listPackageIds: () =>
      files.listPaths().flatMap((path) => /^catalog\/([^/]+)\/manifest\.json$/.exec(path)?.[1] ?? []),
    resolve: resolveIdentity,
    explain: (identity, resolveOptions) => explain(records, identity, resolveIdentity(identity, resolveOptions)),
    verifyAuthorization: (signed) => verifyAuthorization(signed, trust),
    [VERIFIED_CATALOG]: () => catalog,
  });
  return catalog;
}

/** Whether a trusted build has replaced the bundle in `directory` since `envelope` was read. */
function hasAnotherTrustedSeal(directory: string, envelope: SignedEnvelope, trust: TrustV1): boolean {
  try {
    const current = readSealEnvelope(directory);
    verifySeal(current, trust);
    return current.payload !== envelope.payload;
  } catch {
    return false;
  }
}

function readSealEnvelope(directory: string): SignedEnvelope {
  return parseSealEnvelope(readUnsignedJson(join(directory, SEAL_PATH), 'invalid-seal'));
}

/** Parses a JSON file that has no digest. The parser's message is dropped: it quotes the file, which may be a key. */
function readUnsignedJson(file: string, errorCode: ErrorCode): unknown {
  const bytes = tryReadLimitedFile(file, { maxBytes: MAX_SEAL_BYTES });
  if (!bytes) throw new ModelfitError(errorCode, `${file} is missing, unreadable or over ${MAX_SEAL_BYTES} bytes`);
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw new ModelfitError(errorCode, `${file} is not JSON`);
  }
}
