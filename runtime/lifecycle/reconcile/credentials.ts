import type { NativeConfig } from '../../config-editor/config.ts';
import { getValue } from '../../config-editor/edit-path.ts';
import type { ConfigEdit, EditPath, OwnedKey } from '../../contract/generated/types.ts';
import { type ConfigFileSnapshot, getPriorValue } from './config-file.ts';
import {
  anonymizeItems,
  findMatches,
  isCoveredBy,
  listLeaves,
  serializePath,
  splitPattern,
  startsWith,
} from './key-paths.ts';

/** A credential and one origin to which the agent sends it. */
export interface CredentialPair {
  /** Identifies the credential. It may contain the secret, so it is never stored or printed. */
  readonly credential: string;
  readonly origin: string;
  /** Whether the pair is allowed for a credential that reached no origin before. */
  readonly isAllowedIfUnused?: boolean;
}

/** A pair found through the manifest's key patterns: a credential in the same block as an endpoint key. */
interface BlockPair extends CredentialPair {
  readonly path: EditPath;
  readonly value: unknown;
}

/** The pairs of one home or backup, with modelfit's edits (`current`) and without them (`user`). */
export interface ExistingPairs {
  readonly current: readonly CredentialPair[];
  readonly user: readonly CredentialPair[];
}

/** Returns the pairs of `proposed` that send a credential to an origin that it reached in none of `existing`. */
export function findNewPairs<Pair extends CredentialPair>(
  existing: readonly ExistingPairs[],
  proposed: readonly Pair[],
): Pair[] {
  const allowedOrigins = groupOrigins(existing.flatMap(getIntendedPairs));
  return proposed.filter(({ credential, origin, isAllowedIfUnused }) => {
    const origins = allowedOrigins.get(credential);
    return origins ? !origins.has(origin) : !isAllowedIfUnused;
  });
}

/**
 * Returns the user's credentials that `target` would send to a new origin, judging by the key patterns of `file` alone.
 * The values of `ownedEdits` are references and placeholders, never secrets.
 */
export function findExposedCredentials(
  file: ConfigFileSnapshot,
  target: NativeConfig,
  ownedEdits: readonly ConfigEdit[],
): BlockPair[] {
  const sources = file.mergedFrom ?? [file];
  const existing = sources.map((source) => ({
    current: listBlockPairs(source, source.current, source.intact),
    user: listBlockPairs(source, source.user, []),
  }));
  const implicitEndpoints = sources.flatMap(({ intact }) => intact.filter((key) => key.keepsOrigin));
  const hasImplicitOrigin = ({ path }: BlockPair): boolean =>
    implicitEndpoints.some((key) => isEndpointOfCredential(file, key.path, path));
  return findNewPairs(existing, listBlockPairs(file, target, ownedEdits)).filter((pair) => !hasImplicitOrigin(pair));
}

/** Whether the key at `endpoint` holds the URL to which the credential at `credential` is sent. */
export function isEndpointOfCredential(
  { endpoints }: Pick<ConfigFileSnapshot, 'endpoints'>,
  endpoint: EditPath,
  credential: EditPath,
): boolean {
  return (
    isCoveredBy(endpoints, endpoint) && startsWith(anonymizeItems(credential), anonymizeItems(endpoint.slice(0, -1)))
  );
}

/**
 * Returns the keys that overwrote a credential whose endpoint the user has changed since. Reverting one would send the
 * old credential to the user's new endpoint.
 */
export function findUnrevertibleKeys(
  file: Pick<ConfigFileSnapshot, 'endpoints' | 'credentials' | 'held' | 'recorded' | 'intact' | 'user'>,
): OwnedKey[] {
  const { intact, recorded, held, user } = file;
  const intactPaths = new Set(intact.map(({ path }) => serializePath(path)));
  const movedKeys = recorded
    .filter(({ path }) => !intactPaths.has(serializePath(path)))
    .filter((key) => getOrigin(getPriorValue(key, held)) !== getOrigin(getValue(user.data, key.path)));
  return intact.filter(
    (key) =>
      isCoveredBy(file.credentials, key.path) &&
      getPriorValue(key, held) !== undefined &&
      movedKeys.some(({ path }) => isEndpointOfCredential(file, path, key.path)),
  );
}

/** Returns the origin of `url`. A value that is not a URL is its own origin. */
export function getOrigin(url: unknown): string {
  const origin = typeof url === 'string' ? URL.parse(url)?.origin : undefined;
  return origin && origin !== 'null' ? origin : JSON.stringify(url ?? null);
}

/**
 * A credential belongs to the origins that it reaches now, and to those that it reached before modelfit's edits. The
 * exception is one that the user entered for modelfit's endpoint: reverting the edits pairs it with an origin that it
 * never reached.
 */
function getIntendedPairs({ current, user }: ExistingPairs): CredentialPair[] {
  const userOrigins = groupOrigins(user);
  const redirected = current.filter(({ credential, origin }) => !userOrigins.get(credential)?.has(origin));
  const redirectedCredentials = new Set(redirected.map(({ credential }) => credential));
  return [...current, ...user.filter(({ credential }) => !redirectedCredentials.has(credential))];
}

function groupOrigins(pairs: readonly CredentialPair[]): Map<string, Set<string>> {
  const origins = new Map<string, Set<string>>();
  for (const { credential, origin } of pairs) origins.getOrInsert(credential, new Set()).add(origin);
  return origins;
}

/** A block is the parent of an endpoint key. */
function listBlockPairs(
  file: ConfigFileSnapshot,
  config: NativeConfig,
  ownedEdits: readonly ConfigEdit[],
): BlockPair[] {
  const written = new Set(
    ownedEdits.flatMap(({ path, value }) => listLeaves(value, anonymizeItems(path))).map(getCredentialId),
  );
  return file.endpoints.map(splitPattern).flatMap((parts) =>
    findMatches(config.data, parts.slice(0, -1)).flatMap((block) => {
      const origin = getOrigin(getValue(block.value, parts.slice(-1)));
      return listLeaves(block.value, block.path)
        .filter(({ path, leaf }) => leaf && isCoveredBy(file.credentials, path))
        .map((entry) => ({ path: entry.path, value: entry.leaf, credential: getCredentialId(entry), origin }))
        .filter(({ credential }) => !written.has(credential));
    }),
  );
}

function getCredentialId({ path, leaf }: { path: EditPath; leaf: unknown }): string {
  return `${serializePath(path)}=${String(leaf)}`;
}
