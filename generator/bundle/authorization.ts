import type { KeyObject } from 'node:crypto';
import { type ErrorCode, ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  AuthorizationLimits,
  InferenceIdentityV1,
  QualificationAuthorizationV1,
  RecordReference,
  SignedEnvelope,
} from '../../runtime/contract/generated/types.ts';
import { AUTHORIZATION_TYPE } from '../../runtime/contract/integrity.ts';
import { MAX_AUTHORIZATION_MS } from '../../runtime/contract/limits.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { formatTimestamp } from '../../runtime/util/timestamp.ts';
import { loadSigning, readKey } from './keys.ts';
import { createSignedEnvelope } from './seal.ts';

const MINUTE_MS = 60_000;
const DEFAULT_LIFETIME_MS = 60 * MINUTE_MS;

interface AuthorizationRequest {
  readonly identity: InferenceIdentityV1;
  /** null authorizes a run without model-specific behaviour. */
  readonly profile: RecordReference | null;
  readonly now?: Date;
  /** Default: an hour. At most a day. */
  readonly lifetimeMs?: number;
  readonly limits?: AuthorizationLimits;
}

interface AuthorizeOptions extends Omit<AuthorizationRequest, 'profile'> {
  readonly catalog: VerifiedCatalog;
  readonly root: string;
  /** Default: the only profile that applies, or null if none does. null authorizes a run without a profile. */
  readonly profileId?: string | null;
  /** Default: the root's development key. */
  readonly keyFile?: string;
}

/** Returns a signed authorization for `identity`. Throws the resolver's error if `catalog` would refuse it. */
export function authorizeQualification({ catalog, root, keyFile, ...request }: AuthorizeOptions): SignedEnvelope {
  if (!keyFile && !catalog.development) {
    throw new ModelfitError('usage', 'a release bundle needs --key, a key with the qualification role');
  }
  const { identity, now = new Date(), profileId = findApplicableProfileId(catalog, request) } = request;
  const profile =
    profileId === null
      ? null
      : { id: profileId, digest: catalog.getProfile(identity.agentRuntime.packageId, profileId).digest };
  const authorization = issueAuthorization(
    { ...request, now, profile },
    keyFile ? readKey(keyFile) : loadSigning({ root }).key,
  );
  const resolution = catalog.resolve(identity, { authorization, now });
  if (resolution.outcome === 'refused') throw new ModelfitError(resolution.code as ErrorCode, resolution.message);
  return authorization;
}

function findApplicableProfileId(
  catalog: VerifiedCatalog,
  { identity }: Pick<AuthorizationRequest, 'identity'>,
): string | null {
  const ids = catalog.explain(identity).profiles.flatMap(({ id, applies }) => (applies ? id : []));
  if (ids.length > 1) throw new ModelfitError('usage', `name one of the profiles that apply: ${ids.join(', ')}`);
  return ids[0] ?? null;
}

/** Signs `request` with `key`. The resolver accepts it only if its trust file gives `key` the qualification role. */
export function issueAuthorization(request: AuthorizationRequest, key: KeyObject): SignedEnvelope {
  const { identity, profile, now = new Date(), lifetimeMs = DEFAULT_LIFETIME_MS, limits = {} } = request;
  if (!(lifetimeMs > 0 && lifetimeMs <= MAX_AUTHORIZATION_MS)) {
    throw new ModelfitError(
      'usage',
      `--minutes must be between 1 and ${MAX_AUTHORIZATION_MS / MINUTE_MS}, got ${lifetimeMs / MINUTE_MS}`,
    );
  }
  const authorization: QualificationAuthorizationV1 = {
    formatVersion: 1,
    workflow: 'qualification',
    identity,
    profile: profile && { id: profile.id, digest: profile.digest },
    limits,
    issuedAt: formatTimestamp(now.getTime()),
    expiresAt: formatTimestamp(now.getTime() + lifetimeMs),
  };
  return createSignedEnvelope(AUTHORIZATION_TYPE, authorization, key);
}
