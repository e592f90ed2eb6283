import { ModelfitError } from '../contract/errors.ts';
import isIdentity from '../contract/generated/guards/identity.js';
import type {
  BundleModelIndexV1,
  BundlePackageV1,
  ContextPins,
  IndexedContext,
  IndexedProfile,
  InferenceIdentityV1,
} from '../contract/generated/types.ts';
import {
  buildRouteKey,
  findUnmetPins,
  findUnmetSelectorFields,
  getContextPins,
  getSelectorValues,
  isRouterRoute,
  normalizeEndpoint,
  type SelectorField,
  type SelectorValues,
  toServerContext,
} from '../contract/identity.ts';
import { describeSchemaViolation } from '../contract/validator.ts';
import type { CatalogRecords } from './records.ts';

/** A valid identity, with the keys by which the model index is searched. */
export interface NormalizedIdentity {
  readonly identity: InferenceIdentityV1;
  readonly packageId: string;
  /** The identity's URL after `normalizeEndpoint`. */
  readonly endpoint: string;
  readonly routeKey: string;
  readonly pins: ContextPins;
}

/** The package and the qualified contexts that the catalog has for one identity. */
export interface Match extends NormalizedIdentity {
  readonly records: CatalogRecords;
  readonly package: BundlePackageV1;
  /** The contexts that have the identity's route key. */
  readonly routeContexts: readonly IndexedContext[];
  /** The route's contexts whose pins the identity meets. */
  readonly coveringContexts: readonly IndexedContext[];
}

/** A model index, and the form of an identity that its route keys are compared with. */
export interface Lookup extends Pick<NormalizedIdentity, 'identity' | 'endpoint'> {
  readonly modelIndex: BundleModelIndexV1 | undefined;
}

/** Profiles under "FIELD VALUE" for each value that they select, and under "FIELD *" if they have no such selector. */
type SelectorIndex = Map<string, IndexedProfile[]>;

const selectorIndexCache = new WeakMap<readonly IndexedProfile[], SelectorIndex>();

/** Validates `identity` and its package, and finds the contexts that cover it: steps 1 to 5 of the RFC's selection. */
export function matchIdentity(records: CatalogRecords, identity: unknown): Match {
  const normalized = normalizeIdentity(records, identity);
  const pinnedPackage = getPinnedPackage(records, normalized);
  if (isRouterRoute(normalized.identity, records.policy)) {
    throw new ModelfitError('model-router', 'expected a route to one model, got a Model Router');
  }
  const [ownContexts = [], serverContexts = []] = listLookups(records, normalized).map(
    // A route key contains "|", so it cannot be the name of an inherited property.
    ({ modelIndex, identity, endpoint }) => modelIndex?.routes[buildRouteKey(identity, endpoint, records.policy)],
  );
  // An entry for this very route takes precedence over one for its server.
  const ignoresServer =
    serverContexts.length === 0 || ownContexts.some(({ productStatus }) => productStatus === 'supported');
  const routeContexts = ignoresServer ? ownContexts : [...ownContexts, ...serverContexts];
  const coveringContexts = routeContexts.filter(({ pins }) => findUnmetPins(pins, normalized.pins).length === 0);
  return { ...normalized, records, package: pinnedPackage, routeContexts, coveringContexts };
}

/** Validates `identity` and derives its keys. Throws `invalid-identity`. */
export function normalizeIdentity({ policy }: CatalogRecords, identity: unknown): NormalizedIdentity {
  if (!isIdentity(identity))
    throw new ModelfitError('invalid-identity', describeSchemaViolation('identity', isIdentity));
  const endpoint = normalizeEndpoint(identity.inference.endpoint.url);
  if (!endpoint) throw new ModelfitError('invalid-identity', 'identity.inference.endpoint.url is not a URL');
  return {
    identity,
    packageId: identity.agentRuntime.packageId,
    endpoint,
    routeKey: buildRouteKey(identity, endpoint, policy),
    pins: getContextPins(identity, endpoint),
  };
}

/** Returns the lookup by the identity's model id in any letter case, then that by its serving identity if it has one. */
export function listLookups(records: CatalogRecords, { packageId, identity, endpoint }: NormalizedIdentity): Lookup[] {
  const createLookup = (identity: InferenceIdentityV1, endpoint: string): Lookup => ({
    identity,
    endpoint,
    modelIndex: records.findModelIndex(packageId, identity.inference.model.id),
  });
  const serverContext = toServerContext(identity);
  return [createLookup(identity, endpoint), ...(serverContext ? [createLookup(serverContext, '')] : [])];
}

/** Returns the profiles, drafts included, whose selectors match the identity and that list one of `versions`. */
export function findApplicableProfiles(
  records: CatalogRecords,
  normalized: NormalizedIdentity,
  versions: readonly string[] = [normalized.identity.agentRuntime.runtimeVersion],
): IndexedProfile[] {
  const values = getSelectorValues(normalized.identity, normalized.endpoint);
  return listLookups(records, normalized).flatMap(({ modelIndex }) =>
    listCandidateProfiles(modelIndex?.profiles ?? [], values).filter(
      ({ runtimeVersions, selection }) =>
        runtimeVersions.some((version) => versions.includes(version)) &&
        findUnmetSelectorFields(selection, values).length === 0,
    ),
  );
}

/** Thousands of `profiles` may share a model, so this returns only those that match the most selective of `values`. */
function listCandidateProfiles(profiles: readonly IndexedProfile[], values: SelectorValues): IndexedProfile[] {
  const fields = Object.keys(values) as SelectorField[];
  const index = selectorIndexCache.getOrInsertComputed(profiles, () => buildSelectorIndex(profiles, fields));
  const lookUp = (field: SelectorField, value: string = ''): IndexedProfile[] => index.get(`${field} ${value}`) ?? [];
  const countCandidates = (field: SelectorField): number =>
    lookUp(field, values[field]).length + lookUp(field, '*').length;
  const bestField = fields.reduce((best, field) => (countCandidates(field) < countCandidates(best) ? field : best));
  return [...lookUp(bestField, values[bestField]), ...lookUp(bestField, '*')];
}

function buildSelectorIndex(profiles: readonly IndexedProfile[], fields: readonly SelectorField[]): SelectorIndex {
  const index: SelectorIndex = new Map();
  for (const profile of profiles) {
    for (const field of fields) {
      for (const value of profile.selection[field] ?? ['*']) index.getOrInsert(`${field} ${value}`, []).push(profile);
    }
  }
  return index;
}

function getPinnedPackage(records: CatalogRecords, { packageId, identity }: NormalizedIdentity): BundlePackageV1 {
  const record = records.findPackage(packageId);
  if (!record) throw new ModelfitError('unknown-package', `the bundle has no package ${packageId}`);
  const { versions } = record.manifest.spec.runtime;
  const { runtimeVersion } = identity.agentRuntime;
  if (versions.includes(runtimeVersion)) return record;
  throw new ModelfitError('unpinned-runtime', `expected ${packageId} ${versions.join(' or ')}, got ${runtimeVersion}`);
}
