import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { InferenceIdentityV1, ProfileSelector } from '../../runtime/contract/generated/types.ts';
import { getSelectorValues, normalizeEndpoint, type SelectorField } from '../../runtime/contract/identity.ts';
import { DiagnosticsError, suggestName } from '../../runtime/documents/diagnostics.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import { addSources } from './add-sources.ts';
import { type ProfileDraft, renderProfileFiles } from './profile-files.ts';

interface ScaffoldProfileOptions {
  readonly root: string;
  /** The id after the package's. Default: derived from the model and the provider. */
  readonly name?: string | undefined;
  readonly package?: string;
  readonly model?: readonly string[];
  readonly contract?: string;
  /** The route that the profile selects. */
  readonly identity?: InferenceIdentityV1;
  /** The id of a profile whose input, objective and criteria are copied. */
  readonly from?: string;
}

type ProfileContent = Omit<ProfileDraft, 'name' | 'selection'> & { readonly selection?: ProfileSelector };

/** Scaffolds a profile with its acceptance criteria, and returns the files written. No evidence is copied. */
export async function scaffoldProfile(options: ScaffoldProfileOptions): Promise<string[]> {
  const { root, from, identity } = options;
  const modelIds = options.model ?? (identity && [identity.inference.model.id]);
  if (!modelIds?.[0])
    throw new ModelfitError('usage', 'name the model with --model, or its whole route with --identity');

  const catalog = await SourceCatalog.open({ root, evidenceOnly: true });
  if (catalog.diagnostics.length > 0) throw new DiagnosticsError(catalog.diagnostics);
  const packageId = options.package ?? identity?.agentRuntime.packageId;
  const catalogPackage = getPackage(catalog.packages, packageId ?? findProfilePackageId(catalog, from));
  const content =
    from === undefined
      ? createDefaultContent(catalogPackage, options.contract)
      : copyProfileContent(catalog, catalogPackage, from);
  const draft: ProfileDraft = {
    ...content,
    name:
      options.name ?? [modelIds[0].split('/').at(-1), identity?.inference.operatorProviderId].filter(Boolean).join('.'),
    selection: {
      ...(identity ? buildSelector(identity, content.selection) : content.selection),
      modelIds: [...modelIds],
    } as ProfileSelector,
    ...(identity && { runtimeVersions: [identity.agentRuntime.runtimeVersion] }),
  };
  return addSources(catalog, new Map(renderProfileFiles(catalogPackage, draft)));
}

/** Returns the package `id` or, if `id` is undefined, the only one of `packages`. */
export function getPackage(packages: readonly CatalogPackage[], id: string | undefined): CatalogPackage {
  const knownIds = packages.map((each) => each.id);
  const match = id === undefined && packages.length === 1 ? packages[0] : packages.find((each) => each.id === id);
  if (match) return match;
  if (id === undefined)
    throw new ModelfitError('usage', `choose a package with --package: ${knownIds.join(', ') || 'there is none yet'}`);
  throw new ModelfitError('unknown-package', `the catalog has no package ${quote(id)}: ${suggestName(id, knownIds)}`);
}

function findProfilePackageId({ packages }: SourceCatalog, profileId: string | undefined): string | undefined {
  if (profileId === undefined) return undefined;
  const match = packages.find(({ profiles }) => profiles.has(profileId));
  if (match) return match.id;
  throw createUnknownProfileError('the catalog', profileId, packages);
}

function createUnknownProfileError(
  scope: string,
  profileId: string,
  packages: readonly CatalogPackage[],
): ModelfitError {
  const knownIds = packages.flatMap(({ profiles }) => [...profiles.keys()]);
  return new ModelfitError(
    'unknown-record',
    `${scope} has no profile ${quote(profileId)}: ${suggestName(profileId, knownIds)}`,
  );
}

function copyProfileContent(catalog: SourceCatalog, catalogPackage: CatalogPackage, profileId: string): ProfileContent {
  const profile = catalogPackage.profiles.get(profileId);
  const acceptance = profile && catalogPackage.acceptance.get(profile.acceptanceRef);
  if (!profile || !acceptance) throw createUnknownProfileError(catalogPackage.id, profileId, [catalogPackage]);
  const { application, objective, selection, agentRuntime } = catalog.getDocument(profile).spec;
  const { spec } = catalog.getDocument(acceptance);
  // Apart from the script, `replay` describes the source profile's route.
  const criteria = { ...spec, ...(spec.replay && { replay: { script: spec.replay.script } }) };
  return { ...objective, application, selection, criteria, runtimeVersions: agentRuntime.runtimeVersions };
}

/** Uses the first example in the input schema of the contract's latest version. */
function createDefaultContent({ id, record }: CatalogPackage, contractId: string | undefined): ProfileContent {
  const contract = record.contracts.findLast((each) => each.id === (contractId ?? record.contracts[0]?.id));
  const [input] = (contract?.inputSchema.examples ?? []) as Record<string, unknown>[];
  if (contract && input) return { application: { contractId: contract.id, contractVersion: contract.version, input } };
  const reason = contract
    ? `the input schema of ${contract.id} has no "examples" to start from`
    : `${id} declares no contract${contractId ? ` ${quote(contractId)}` : ''}`;
  throw new ModelfitError('unknown-contract', `${reason}; see its manifest.yaml, or derive a profile with --from`);
}

/** Selects the values of `identity` for the provider, the API and each field of `sourceSelector`. */
function buildSelector(
  identity: InferenceIdentityV1,
  sourceSelector: Partial<ProfileSelector> = {},
): Partial<ProfileSelector> {
  const values = getSelectorValues(identity, normalizeEndpoint(identity.inference.endpoint.url) ?? '');
  const fields = ['operatorProviderIds', 'inferenceApis', ...Object.keys(sourceSelector)] as SelectorField[];
  return Object.fromEntries(fields.flatMap((field) => (values[field] ? [[field, [values[field]]]] : [])));
}
