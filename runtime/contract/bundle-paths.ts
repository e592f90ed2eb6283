import type { ContractReference, ContractSchemaKind } from './contracts.ts';
import type { AgentProfileSelector, AgentProfileSource } from './generated/types.ts';

/** Paths in a bundle, relative to its directory. The compiler and the resolver both derive paths here. */

export type RecordDirectory = 'profiles' | 'support' | 'receipts' | 'acceptance';

export const SEAL_PATH: string = 'seal.json';
export const CATALOG_PATH: string = 'catalog/catalog.json';

/** While a build replaces files, this directory holds their sealed bytes under their hex digests. */
export const UNDO_DIRECTORY: string = '.undo';

export function getShardPath(shard: number): string {
  return `lib/shards/${shard}.json`;
}

/** Returns the index of the shard that lists `path`. */
export function getShardIndex(path: string, shardCount: number): number {
  return hashFnv1a(path) % shardCount;
}

export function getPackagePath(packageId: string): string {
  return `catalog/${packageId}/manifest.json`;
}

export function getRecordPath(packageId: string, directory: RecordDirectory, id: string): string {
  return `catalog/${packageId}/${directory}/${id}.json`;
}

/** Receipts are not committed, so every fresh clone writes them. Packs keep that to this many files per package. */
const RECEIPT_PACK_COUNT = 256;

/** Returns the path of the pack that has the receipt `id`. No record id starts with `_`. */
export function getReceiptPackPath(packageId: string, id: string): string {
  return getRecordPath(packageId, 'receipts', `_${hashFnv1a(id) % RECEIPT_PACK_COUNT}`);
}

export function getModelIndexPath(packageId: string, modelId: string): string {
  return `catalog/${packageId}/models/${toFileName(modelId)}.json`;
}

/** The source directory of Domain Profiles, relative to the catalog root. */
export const DOMAINS_DIRECTORY: string = 'agents/_catalog/domains';

export function getDomainPath(id: string): string {
  return `catalog/_domains/${id}.json`;
}

export const SERVER_DEFINITIONS_DIRECTORY: string = 'catalog/_servers';
export const MATRIX_RESULTS_DIRECTORY: string = 'catalog/_matrix';

export const AGENT_PROFILES_DIRECTORY: string = 'catalog/_agent-profiles';

export function getAgentProfilePath(id: string): string {
  return `${AGENT_PROFILES_DIRECTORY}/packs/${id}.json`;
}

/** Returns the path of the Agent Profile bindings at `level` for one artifact, model, family or size class. */
export function getBindingIndexPath(level: string, value: string): string {
  return `${AGENT_PROFILES_DIRECTORY}/${level}/${toFileName(value)}.json`;
}

/** Returns the path of an Agent Profile's prompt as plain text, which the agent reads. */
export function getPromptPath(id: string): string {
  return `lib/prompts/${id}.md`;
}

/** Returns the path of the bundled helper or driver whose source is at `sourcePath` in the package. */
export function getModulePath(packageId: string, sourcePath: string): string {
  return `lib/packages/${packageId}/${sourcePath.replace(/\.ts$/, '.mjs')}`;
}

/** Returns the path of the compiled validator for the schema of `kind` that `contract` declares. */
export function getValidatorPath(
  packageId: string,
  { id, version }: ContractReference,
  kind: ContractSchemaKind,
): string {
  return `lib/packages/${packageId}/validators/${id}.v${version}.${kind}.cjs`;
}

export function getArtifactPath(packageId: string, name: string): string {
  return `lib/packages/${packageId}/artifacts/${name}`;
}

/** Returns a readable, portable file name for `id`. Ids that differ only in case share it; other collisions are rare. */
export function toFileName(id: string): string {
  const folded = id.toLowerCase();
  return `${folded
    .replace(/[^a-z0-9]+/g, '-')
    .slice(-60)
    .replace(/^-/, '')}-${hashFnv1a(folded).toString(16).padStart(8, '0')}`;
}

/** Returns the 32-bit FNV-1a hash of `text`. It distributes names over files, and is not cryptographic. */
function hashFnv1a(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

export type BindingLevel = readonly [source: AgentProfileSource, field: keyof AgentProfileSelector];

/** The Agent Profile binding levels in order of precedence, each with the selector field that defines it. */
export const BINDING_LEVELS: readonly BindingLevel[] = [
  ['artifact', 'artifactDigest'],
  ['model', 'canonicalModelId'],
  ['family', 'canonicalModelFamilyId'],
  ['model-size', 'modelSizeClass'],
];

/** The fallback is indexed as a binding with an empty selector, under this level and value. */
export const FALLBACK_LEVEL = 'fallback';
