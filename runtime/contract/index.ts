/** The entry point of `modelfit/package`: the types that a package's helpers, driver and remedy table need. */
export type * from './driver.ts';
export type * from './generated/types.ts';
export type * from './helper-request.ts';
export type * from './remedies.ts';
