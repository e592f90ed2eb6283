import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  AgentRuntimeOptimizationProfileV1,
  LegacyMatch,
  LegacyRecord,
  ProfileSelector,
} from '../../runtime/contract/generated/types.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import type { HelperCall } from '../../runtime/lifecycle/helpers.ts';
import { runHelper } from '../../runtime/lifecycle/helpers.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import { openTemporaryCatalog, type TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { addSources } from './add-sources.ts';
import type { LegacyRecordGroup } from './legacy-registry.ts';
import { groupRecords, matchesModel, readLegacyRegistry, readModelList } from './legacy-registry.ts';
import type { ProfileDraft } from './profile-files.ts';
import { renderProfileFiles } from './profile-files.ts';

interface LegacyImportOptions {
  readonly root: string;
  readonly directory: string;
  /** The path of a file that lists the model ids that prefixes expand against. */
  readonly models?: string | undefined;
}

export interface LegacyImportResult {
  /** The files written, relative to the root. */
  readonly files: readonly string[];
  /** One line for each part of a record that no profile expresses. */
  readonly notCarried: readonly string[];
  /** The groups of records that a helper refused to convert, such as records that contradict each other. */
  readonly refused: readonly string[];
}

type Application = AgentRuntimeOptimizationProfileV1['spec']['application'];
const GATEWAY_URL = /^https:\/\/inference\.local(?:\/v1)?$/;

/** The profile files that some records convert to, and the parts of those records that they omit. */
interface Conversion {
  readonly files: readonly [file: string, text: string][];
  readonly notCarried: readonly string[];
  readonly refused: readonly string[];
}

/**
 * Converts the legacy registry in `directory` to profiles and adds them to the catalog at `root`. Each package's
 * `import-legacy` helper translates the effects of its agent's records.
 */
export async function importLegacyRegistry({
  root,
  directory,
  models,
}: LegacyImportOptions): Promise<LegacyImportResult> {
  const registry = readLegacyRegistry(directory);
  const knownModels = models === undefined ? [] : readModelList(models);
  using temporaryCatalog = await openTemporaryCatalog(root);
  const conversions = await Array.fromAsync(
    Map.groupBy(registry.records, ({ agent }) => agent),
    ([packageId, records]) => convertRecords(temporaryCatalog, packageId, records, knownModels),
  );
  return {
    files: await addSources(
      await SourceCatalog.open({ root, evidenceOnly: true }),
      new Map(conversions.flatMap(({ files }) => files)),
    ),
    notCarried: [...new Set([registry, ...conversions].flatMap(({ notCarried }) => notCarried))],
    refused: conversions.flatMap(({ refused }) => refused),
  };
}

async function convertRecords(
  { catalog, packages }: TemporaryCatalog,
  packageId: string,
  records: readonly LegacyRecord[],
  knownModels: readonly string[],
): Promise<Conversion> {
  const catalogPackage = packages.find(({ id }) => id === packageId);
  const helper = catalogPackage?.record.manifest.spec.helpers?.['import-legacy'];
  if (!catalogPackage || !helper) {
    const reason = `no package imports records for ${quote(packageId)}`;
    return { files: [], refused: [], notCarried: records.map(({ id }) => `${id}: all of it, because ${reason}`) };
  }
  const files: [string, string][] = [];
  const refused: string[] = [];
  const notCarried = records.flatMap((record) => listUnexpandedMatches(record, knownModels));
  for (const group of groupRecords(records, knownModels)) {
    const { application, omissions, isRefused } = await convertEffects({ catalog, packageId, helper }, group);
    notCarried.push(...omissions.map((omission) => `${getGroupName(group)}: ${omission}`));
    if (isRefused) refused.push(getGroupName(group));
    if (application) files.push(...renderProfileFiles(catalogPackage, createProfileDraft(group, application)));
  }
  return { files, notCarried, refused };
}

async function convertEffects(
  call: Omit<HelperCall, 'request'>,
  group: LegacyRecordGroup,
): Promise<{ application?: Application; omissions: string[]; isRefused?: true }> {
  const request = {
    operation: 'import-legacy',
    input: { effects: group.records.map(({ effects }) => effects) },
    documents: {},
  } as const;
  try {
    const { output, claims = [] } = await runHelper({ ...call, request });
    const application = output as unknown as Application;
    const gatewayOmissions = GATEWAY_URL.test(group.route.baseUrl ?? '')
      ? ['the exact baseUrl; the route profile inference-local replaces it']
      : [];
    return {
      omissions: [...claims, ...gatewayOmissions],
      ...(Object.keys(application.input).length > 0 && { application }),
    };
  } catch (error) {
    if (!(error instanceof ModelfitError) || error.code !== 'helper-refused') throw error;
    return { isRefused: true, omissions: [`all of it on ${group.modelIds.join(', ')}: ${error.message}`] };
  }
}

function listUnexpandedMatches({ id, match }: LegacyRecord, knownModels: readonly string[]): string[] {
  if (match.modelIds) return [];
  const parts = match.modelIdPrefixes?.map((prefix) => ({
    description: `the prefix ${quote(prefix)}`,
    part: { modelIdPrefixes: [prefix] },
  }));
  return (parts ?? [{ description: 'its match on every model', part: {} }]).map(({ description, part }) => {
    const isUsed = knownModels.some((modelId) => matchesModel(part as LegacyMatch, modelId));
    return `${id}: ${description}, ${isUsed ? 'beyond the ids in --models' : 'for which --models lists no id'}`;
  });
}

function createProfileDraft(group: LegacyRecordGroup, application: Application): ProfileDraft {
  const { providerKey, inferenceApi, baseUrl } = group.route;
  const endpoint = GATEWAY_URL.test(baseUrl ?? '')
    ? { inSandboxRouteProfileIds: ['inference-local'] }
    : baseUrl && { endpointUrls: [baseUrl] };
  const selection = {
    modelIds: [...group.modelIds],
    ...(providerKey && { inSandboxProviderKeys: [providerKey] }),
    ...(inferenceApi && { inferenceApis: [inferenceApi] }),
    ...endpoint,
  };
  return {
    name: getGroupName(group),
    selection: selection as ProfileSelector,
    application,
    observedInvalidState: group.records.map(({ description }) => description.trim()).join(' '),
    removalCondition: 'the runtime passes the accepted trajectory without this profile',
  };
}

function getGroupName({ records }: LegacyRecordGroup): string {
  return records.map(({ id }) => id).join(' + ');
}
