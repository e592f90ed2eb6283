import type {
  AcceptanceCriteriaV1,
  AgentRuntimeOptimizationProfileV1,
} from '../../runtime/contract/generated/types.ts';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import { prependSchemaComment, renderTemplate } from './templates.ts';

type ProfileSpec = AgentRuntimeOptimizationProfileV1['spec'];

/** The content of a new profile. An objective field that is omitted keeps the template's TODO placeholder. */
export interface ProfileDraft
  extends Pick<ProfileSpec, 'selection' | 'application'>,
    Partial<ProfileSpec['objective']> {
  readonly name: string;
  readonly metadata?: Partial<Omit<AgentRuntimeOptimizationProfileV1['metadata'], 'id'>>;
  /** Default: every version that the package pins. */
  readonly runtimeVersions?: readonly string[];
  /** Default: every scenario, and an empty replay script. */
  readonly criteria?: AcceptanceCriteriaV1['spec'];
}

/** Renders `draft` as a profile of the package and its acceptance criteria. Returns each root-relative path with its text. */
export function renderProfileFiles(
  { id: packageId, directory, record }: Pick<CatalogPackage, 'id' | 'directory' | 'record'>,
  draft: ProfileDraft,
): [string, string][] {
  const { name, selection, application, criteria, observedInvalidState, removalCondition } = draft;
  const stem = toFileStem(name.startsWith(`${packageId}.`) ? name.slice(packageId.length + 1) : name);
  const versionedStem = /\.v\d+$/.test(stem) ? stem : `${stem}.v1`;
  const id = `${packageId}.${versionedStem}`;
  const acceptanceCriteriaRef = `acceptance/${versionedStem}.yaml`;
  const profile = renderTemplate('profile.yaml', {
    'metadata.id': id,
    'metadata.displayName': name,
    ...prefixKeys('metadata', draft.metadata ?? {}),
    'spec.agentRuntime.packageId': packageId,
    'spec.agentRuntime.runtimeVersions': draft.runtimeVersions ?? record.manifest.spec.runtime.versions,
    'spec.selection': selection,
    ...prefixKeys('spec.application', application),
    ...prefixKeys('spec.objective', { observedInvalidState, acceptanceCriteriaRef, removalCondition }),
  });
  const acceptance = renderTemplate('acceptance.yaml', {
    'metadata.id': `${id}.acceptance`,
    ...(criteria && { spec: criteria }),
  });
  return [
    prependSchemaComment(`${directory}/optimizations/profiles/${versionedStem}.yaml`, 'optimization-profile', profile),
    prependSchemaComment(`${directory}/optimizations/${acceptanceCriteriaRef}`, 'acceptance-criteria', acceptance),
  ];
}

/** Converts `name` for use in an id and a file name. A truncated name gets a digest suffix, to prevent collisions. */
function toFileStem(name: string): string {
  const stem = name
    .toLowerCase()
    .replace(/[^a-z0-9.]+/g, '-')
    .replace(/[.-]{2,}/g, '-')
    .replace(/^[.-]|[.-]$/g, '');
  return stem.length > 0 && stem.length <= 70
    ? stem
    : `${stem.slice(0, 60).replace(/[.-]$/, '') || 'profile'}-${computeSha256Hex(name).slice(0, 8)}`;
}

function prefixKeys(path: string, values: object): Record<string, unknown> {
  const definedEntries = Object.entries(values).filter(([, value]) => value !== undefined);
  return Object.fromEntries(definedEntries.map(([key, value]) => [`${path}.${key}`, value]));
}
