/** The entry point of `modelfit/resolver` and of a bundle's lib/resolver.mjs. Every export verifies what it reads. */
export { type ErrorCode, ModelfitError } from '../contract/errors.ts';
export type * from '../contract/generated/types.ts';
export { parseParameterSize } from './agent-profile.ts';
export { type Catalog, openCatalog } from './catalog.ts';
export type { ResolveOptions } from './resolve.ts';
