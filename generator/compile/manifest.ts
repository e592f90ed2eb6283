import { CONTRACT_SCHEMA_KINDS } from '../../runtime/contract/contracts.ts';
import type { AgentRuntimePackageV1 } from '../../runtime/contract/generated/types.ts';
import validateManifest from '../../runtime/contract/generated/validators/package-manifest.js';
import type { DocumentPath, PathDiagnostic } from '../../runtime/documents/diagnostics.ts';
import { suggestName } from '../../runtime/documents/diagnostics.ts';
import { parseValidDocument } from '../../runtime/documents/read-document.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import type { SourceContext } from './compilation.ts';
import type { PackageSources } from './layout.ts';

type Spec = AgentRuntimePackageV1['spec'];
/** A name that the manifest refers to, and the path of the reference. */
type NameReference = readonly [name: string, path: DocumentPath];

export const ARTIFACTS_DIRECTORY: string = 'optimizations/artifacts';

/** Returns the manifest of the package in `sources`, or undefined after reporting an error or a dangling reference. */
export function readManifest(
  sources: PackageSources,
  { tree, report }: SourceContext,
): AgentRuntimePackageV1 | undefined {
  const file = `${sources.directory}/manifest.yaml`;
  const manifest = report.tryStep(() => parseValidDocument(tree.readSource(file), validateManifest));
  if (!manifest) return undefined;
  const { spec } = manifest;
  const artifacts = sources.files.flatMap((path) =>
    path.startsWith(`${ARTIFACTS_DIRECTORY}/`) ? path.split('/', 3).slice(2) : [],
  );
  const diagnostics = [
    ...checkManifestIds(manifest, sources),
    ...findDanglingReferences(
      'file in the package',
      [...listModuleReferences(spec), ...listSchemaReferences(spec)],
      sources.files,
    ),
    ...findDanglingReferences(`directory in ${ARTIFACTS_DIRECTORY}`, listArtifactReferences(spec), [
      ...new Set(artifacts),
    ]),
    ...findDanglingReferences('name under spec.files', listConfigFileReferences(spec), Object.keys(spec.files)),
    ...findDanglingReferences(
      'name under spec.files or spec.inputs',
      listReadableFileReferences(spec),
      Object.keys({ ...spec.files, ...spec.inputs }),
    ),
  ];
  for (const diagnostic of diagnostics) report.addAtPath(file, diagnostic);
  return diagnostics.length === 0 ? manifest : undefined;
}

/** Returns the source path of each helper and driver that the manifest names, with the location of the reference. */
export function listModuleReferences({
  route,
  contracts,
  agentProfiles,
  helpers = {},
  qualification,
}: Spec): NameReference[] {
  return [
    ...createReference(route.helper, 'route', 'helper'),
    ...contracts.flatMap(({ helper }, index) => createReference(helper, 'contracts', index, 'helper')),
    ...createReference(agentProfiles?.helper, 'agentProfiles', 'helper'),
    ...Object.entries(helpers).flatMap(([name, helper]) => createReference(helper, 'helpers', name)),
    ...(['driver', 'remedies'] as const).flatMap((key) => createReference(qualification?.[key], 'qualification', key)),
  ];
}

/** Returns the name of each artifact that the manifest names, with the location of the reference. */
export function listArtifactReferences({ contracts, agentProfiles }: Spec): NameReference[] {
  return [
    ...contracts.flatMap(({ artifacts = [] }, index) =>
      artifacts.flatMap((name, item) => createReference(name, 'contracts', index, 'artifacts', item)),
    ),
    ...(agentProfiles?.artifacts ?? []).flatMap((name, item) =>
      createReference(name, 'agentProfiles', 'artifacts', item),
    ),
  ];
}

function listSchemaReferences({ contracts, agentProfiles }: Spec): NameReference[] {
  return [
    ...contracts.flatMap(({ inputSchema }, index) => createReference(inputSchema, 'contracts', index, 'inputSchema')),
    ...contracts.flatMap((contract, index) =>
      CONTRACT_SCHEMA_KINDS.flatMap((kind) =>
        createReference(contract[`${kind}Schema`], 'contracts', index, `${kind}Schema`),
      ),
    ),
    ...createReference(agentProfiles?.section?.schema, 'agentProfiles', 'section', 'schema'),
  ];
}

function listPatternReferences(patterns: object | undefined, ...path: DocumentPath): NameReference[] {
  return Object.keys(patterns ?? {}).flatMap((name) => createReference(name, ...path, name));
}

function listReadableFileReferences({ protected: protectedKeys, route, environment }: Spec): NameReference[] {
  return [
    ...listPatternReferences(protectedKeys, 'protected'),
    ...(['endpoint', 'credentials'] as const).flatMap((key) => listPatternReferences(route[key], 'route', key)),
    ...(['referencedBy', 'definedIn'] as const).flatMap((key) =>
      listPatternReferences(environment?.[key], 'environment', key),
    ),
  ];
}

function listConfigFileReferences(spec: Spec): NameReference[] {
  return [
    ...listPatternReferences(spec.userOwned, 'userOwned'),
    ...listPatternReferences(spec.route.owns, 'route', 'owns'),
    ...listPatternReferences(spec.agentProfiles?.owns, 'agentProfiles', 'owns'),
    ...spec.contracts.flatMap((contract, index) => [
      ...listPatternReferences(contract.owns, 'contracts', index, 'owns'),
      ...(['observers', 'safeguards'] as const).flatMap((key) =>
        (contract[key] ?? []).flatMap(({ file }, item) => createReference(file, 'contracts', index, key, item, 'file')),
      ),
    ]),
  ];
}

function createReference(name: string | undefined, ...path: DocumentPath): NameReference[] {
  return name === undefined ? [] : [[name, ['spec', ...path]]];
}

function findDanglingReferences(
  description: string,
  references: readonly NameReference[],
  known: readonly string[],
): PathDiagnostic[] {
  return references
    .filter(([name]) => !known.includes(name))
    .map(([name, path]) => ({
      path,
      code: 'dangling-reference',
      message: `expected a ${description}, got ${quote(name)}`,
      hint: suggestName(name, known),
    }));
}

function* checkManifestIds(
  { metadata, spec }: AgentRuntimePackageV1,
  { id }: PackageSources,
): Generator<PathDiagnostic> {
  if (metadata.id !== id) {
    yield {
      path: ['metadata', 'id'],
      code: 'layout',
      message: `expected the directory's name, ${quote(id)}, got ${quote(metadata.id)}`,
    };
  }
  const seen = new Map<string, number>();
  for (const [index, contract] of spec.contracts.entries()) {
    const name = `${contract.id} version ${contract.version}`;
    const first = seen.get(name);
    if (first === undefined) seen.set(name, index);
    else
      yield {
        path: ['spec', 'contracts', index],
        code: 'duplicate-id',
        message: `${name} is also contract ${first + 1}`,
      };
  }
}
