import { locateBundle, readAuthorizationFile } from '../../runtime/cli/inputs.ts';
import { type ErrorCode, ModelfitError } from '../../runtime/contract/errors.ts';
import { createResolver } from '../../runtime/resolver/resolve.ts';
import { verifyAuthorization } from '../../runtime/resolver/trust.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { isReplayIdentity } from './identities.ts';
import { getTrialSettings, type QualifyOptions } from './options.ts';
import { createIdentityTarget } from './targets.ts';

const FLAGS_BY_LIMIT = { trials: '--trials', turnSeconds: '--turn-seconds', requestsPerTurn: '--requests-per-turn' };

/**
 * Returns `options` with the route, the profile and the limits of the authorization file that they name, if any. A
 * default above a limit is lowered. Throws `unauthorized` for an explicit option above one, or an invalid authorization.
 */
export function applyAuthorization(temporaryCatalog: TemporaryCatalog, options: QualifyOptions): QualifyOptions {
  if (options.authorization === undefined) return options;
  const envelope = readAuthorizationFile(options.authorization);
  const { trust } = locateBundle({ root: options.root });
  const { identity, profile, limits } = verifyAuthorization(envelope, trust);
  const resolution = createResolver(temporaryCatalog.catalog, trust)(identity, { authorization: envelope });
  if (resolution.outcome === 'refused') throw new ModelfitError(resolution.code as ErrorCode, resolution.message);

  const ids = options.ids.length > 0 || !profile ? options.ids : [profile.id];
  const profileId = createIdentityTarget(temporaryCatalog, identity, ids[0]).profile?.id;
  if (profileId !== profile?.id) {
    const message = `the authorization is for ${profile?.id ?? 'no profile'}, got ${profileId ?? 'no profile'}`;
    throw new ModelfitError('unauthorized', message);
  }

  const settings = getTrialSettings(options, options.scriptedReplies || isReplayIdentity(identity));
  const limitedSettings = (Object.keys(FLAGS_BY_LIMIT) as (keyof typeof FLAGS_BY_LIMIT)[]).map((name) => {
    const limit = limits[name] ?? Infinity;
    if ((options[name] ?? 0) <= limit) return [name, Math.min(settings[name], limit)] as const;
    const message = `the authorization limits ${FLAGS_BY_LIMIT[name]} to ${limit}, got ${options[name]}`;
    throw new ModelfitError('unauthorized', message);
  });
  return { ...options, ...Object.fromEntries(limitedSettings), ids, route: { identity } };
}
