/** Every cap on input. docs/authoring.md states them; each is well above what a real catalog needs. */
export const MAX_SOURCE_BYTES: number = 4_194_304;
export const MAX_NESTING: number = 32;
export const MAX_LIST_LENGTH: number = 10_000;
export const MAX_SOURCE_FILES: number = 250_000;
export const MAX_BUNDLE_FILE_BYTES: number = 67_108_864;
export const MAX_SEAL_BYTES: number = 1_048_576;
export const MAX_AUTHORIZATION_MS: number = 86_400_000;
export const MAX_AGENT_OUTPUT_BYTES: number = 4_194_304;
export const MAX_REMEMBERED_IDENTITIES: number = 65_536;
export const RELEASE_EVIDENCE_MARGIN_DAYS: number = 7;
export const MAX_DOMAIN_FILE_BYTES: number = 262_144;
export const MAX_DOMAIN_PROFILES: number = 64;
export const MAX_WORKSPACE_ENTRIES: number = 2000;
export const MAX_WORKSPACE_FILE_BYTES: number = 1_048_576;
export const MAX_CHECK_OUTPUT_BYTES: number = 1_048_576;
export const MAX_DOCUMENTED_EXAMPLES: number = 20;
