/** `modelfit/sandbox`, and lib/lifecycle.mjs in a bundle. */
export { ModelfitError } from '../contract/errors.ts';
export { type Catalog, openCatalog } from '../resolver/catalog.ts';
export {
  type DiscoveredAgent,
  type DiscoveredRoute,
  type IdentityDraft,
  type ListAgentsOptions,
  listAgents,
} from './discovery.ts';
export { type DeploymentDraft, type IdentifyOptions, identify, identifyAll } from './identify.ts';
export { type MigrateOptions, type Migration, migrate } from './migrate.ts';
export type { Observation } from './observation.ts';
export {
  type ApplyOptions,
  apply,
  type CloneOptions,
  clone,
  type RestoreOptions,
  rebuild,
  recover,
  restart,
  restore,
  type UnapplyOptions,
  unapply,
} from './operations.ts';
export type { SandboxOptions } from './sandbox.ts';
export { type Status, status } from './status.ts';
export type { TransitionResult } from './transition.ts';
