import { ModelfitError } from '../contract/errors.ts';
import type { AgentProfileOptionsV1, InferenceIdentityV1, ResolutionV1, TrustV1 } from '../contract/generated/types.ts';
import { MAX_CACHED_RESOLUTIONS } from '../contract/limits.ts';
import { assertValidOptions, selectAgentProfile } from './agent-profile.ts';
import { copyPlainData, IdentityMap } from './identity-map.ts';
import { type Match, matchIdentity } from './match.ts';
import type { CatalogRecords } from './records.ts';
import { createRefusal } from './resolutions.ts';
import { freezeDeep } from './sealed-files.ts';
import { EvaluationTime, type Rematerialization, selectAuthorized, selectRecorded, selectSupported } from './select.ts';
import { verifyAuthorization } from './trust.ts';

export interface ResolveOptions extends Readonly<AgentProfileOptionsV1> {
  /** Default: the system clock. */
  readonly now?: Date;
  /** The envelope of a qualification authorization. The resolution is then for evidence only. */
  readonly authorization?: unknown;
  /** Requests a recorded selection instead of a new one. */
  readonly rematerialize?: Rematerialization;
  /** Treats a route whose no-profile entry has expired as unqualified, instead of refusing it. */
  readonly allowUnqualified?: boolean;
}

type Resolver = (identity: unknown, options?: ResolveOptions) => ResolutionV1;
type ResolverTrust = Pick<TrustV1, 'keys' | 'validUntil'>;

/** An invalid identity may have any size, and a damaged file may be intact at the next read. */
const UNCACHED_REFUSAL_CODES = ['invalid-identity', 'trust-expired', 'bundle-damaged', 'bundle-replaced'];

/**
 * Creates a resolver over `records`. The caller must have verified them. Without `trust`, the resolver accepts no
 * authorization.
 */
export function createResolver(records: CatalogRecords, trust: ResolverTrust = { keys: [] }): Resolver {
  const cache = new ResolutionCache();
  return (identity, options) => {
    const now = options?.now?.getTime() ?? Date.now();
    const isCacheable = !options || hasOnlyTime(options);
    const cached = isCacheable && cache.get(identity, now);
    if (cached) return cached;

    // One copy is validated, resolved and stored as the key, so a getter that changes its value cannot poison the cache.
    const snapshot = isCacheable ? copyIdentity(identity) : identity;
    const time = new EvaluationTime(now);
    const resolution = freezeDeep(resolveIdentity(records, trust, snapshot, options ?? {}, time));
    const isTransient = resolution.outcome === 'refused' && UNCACHED_REFUSAL_CODES.includes(resolution.code);
    if (isCacheable && !isTransient) cache.set(snapshot as InferenceIdentityV1, resolution, time);
    return resolution;
  };
}

/** Throws `trust-expired` once `validUntil` has passed. This prevents a freeze attack with an old release. */
export function assertTrustNotExpired({ validUntil }: ResolverTrust, time: EvaluationTime): void {
  if (!time.isBefore(validUntil)) throw new ModelfitError('trust-expired', `the trust file expired at ${validUntil}`);
}

function resolveIdentity(
  records: CatalogRecords,
  trust: ResolverTrust,
  identity: unknown,
  options: ResolveOptions,
  time: EvaluationTime,
): ResolutionV1 {
  try {
    assertTrustNotExpired(trust, time);
    const match = matchIdentity(records, identity);
    assertValidOptions(records, options);
    const resolution = selectOptimization(match, trust, options, time);
    const agentProfile = resolution.outcome !== 'refused' && selectAgentProfile(match, options);
    return agentProfile ? { ...resolution, agentProfile } : resolution;
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    return createRefusal(records, error.code, error.message);
  }
}

function selectOptimization(
  match: Match,
  trust: ResolverTrust,
  { authorization, rematerialize, allowUnqualified }: ResolveOptions,
  time: EvaluationTime,
): ResolutionV1 {
  if (authorization !== undefined) return selectAuthorized(match, verifyAuthorization(authorization, trust), time);
  return rematerialize ? selectRecorded(match, rematerialize, time) : selectSupported(match, time, allowUnqualified);
}

/** Whether no option but `now` is set. Every other option bypasses the cache, and so is always validated. */
function hasOnlyTime(options: ResolveOptions): boolean {
  const { authorization, rematerialize, allowUnqualified, choices, agent, capabilities } = options;
  return (
    !allowUnqualified &&
    authorization === undefined &&
    rematerialize === undefined &&
    choices === undefined &&
    agent === undefined &&
    capabilities === undefined
  );
}

/** Returns a deep copy of `identity`. A cyclic one is returned as it is, and the schema rejects it. */
function copyIdentity(identity: unknown): unknown {
  try {
    return copyPlainData(identity);
  } catch {
    return identity;
  }
}

/** Resolutions by identity. It empties itself when it is full, or when one of them may have changed. */
export class ResolutionCache {
  #byIdentity: IdentityMap<ResolutionV1> = new IdentityMap();
  #entryCount: number = 0;
  /** Equal resolutions without a selection are stored once, because one may list thousands of profiles. */
  readonly #byContent: Map<string, ResolutionV1> = new Map();
  #validFrom: number = -Infinity;
  #validUntil: number = Infinity;

  /** Returns the resolution for `identity` that is valid at `now`, in milliseconds since the epoch. */
  get(identity: unknown, now: number): ResolutionV1 | undefined {
    if (this.#validFrom <= now && now < this.#validUntil) return this.#byIdentity.get(identity);
    this.#clear();
    return undefined;
  }

  /** Stores `resolution` for as long as the deadlines that `time` was compared with allow. */
  set(identity: InferenceIdentityV1, resolution: ResolutionV1, time: EvaluationTime): void {
    if (this.#entryCount >= MAX_CACHED_RESOLUTIONS) this.#clear();
    this.#byIdentity.set(identity, 'selection' in resolution ? resolution : this.#intern(resolution));
    this.#entryCount++;
    this.#validFrom = Math.max(this.#validFrom, time.validFrom);
    this.#validUntil = Math.min(this.#validUntil, time.validUntil);
  }

  /** Returns a resolution equal to `resolution` that shares its content with the equal ones in the cache. */
  #intern(resolution: ResolutionV1): ResolutionV1 {
    // The Agent Profile selection names the model, so it is left out of the shared part.
    const content = JSON.stringify({ ...resolution, agentProfile: undefined });
    const shared = this.#byContent.getOrInsertComputed(content, () => freezeDeep(JSON.parse(content)) as ResolutionV1);
    const agentProfile = 'agentProfile' in resolution && resolution.agentProfile;
    return agentProfile ? Object.freeze({ ...shared, agentProfile }) : shared;
  }

  #clear(): void {
    this.#byIdentity = new IdentityMap();
    this.#entryCount = 0;
    this.#byContent.clear();
    this.#validFrom = -Infinity;
    this.#validUntil = Infinity;
  }
}
