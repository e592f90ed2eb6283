import { setImmediate } from 'node:timers/promises';
import { getArtifactPath, getModulePath, getValidatorPath } from '../../runtime/contract/bundle-paths.ts';
import { CONTRACT_SCHEMA_KINDS, type ContractSchemaKind } from '../../runtime/contract/contracts.ts';
import type {
  AgentRuntimePackageV1,
  ApplicationContract,
  BundlePackageV1,
  CompiledContract,
} from '../../runtime/contract/generated/types.ts';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import { computeRecordDigest } from '../util/json.ts';
import { combineFingerprints } from './cache.ts';
import type { CatalogPackage } from './catalog-package.ts';
import type { Compilation, SourceContext } from './compilation.ts';
import { DiagnosticReport } from './diagnostic-report.ts';
import { type InputSchema, type RuntimeSchema, readInputSchema, readRuntimeSchema } from './input-schema.ts';
import { listPackagePaths, type PackageSources, SHARED_PREFIX } from './layout.ts';
import { ARTIFACTS_DIRECTORY, listArtifactReferences, listModuleReferences, readManifest } from './manifest.ts';
import { type BundledModule, bundleModules, type ModuleRequest } from './modules.ts';
import type { ContractSchema } from './rules/rule.ts';

/** Everything in a package except its records. */
interface CompiledPackage extends Pick<CatalogPackage, 'record' | 'sharedInputs'> {
  /** Helpers, drivers and artifacts, by bundle path. */
  readonly code: Record<string, string>;
}

interface PendingPackages {
  /** The input schemas by package id. They are all that compiling a record needs from its package. */
  readonly contracts: Record<string, readonly ContractSchema[]>;
  /** Omits each package whose manifest or input schema is invalid. */
  readonly compiled: Promise<Map<PackageSources, CompiledPackage>>;
}

/** A package that has a valid manifest and is not in the cache. */
interface UncachedPackage {
  readonly sources: PackageSources;
  readonly fingerprint: string | undefined;
  readonly manifest: AgentRuntimePackageV1;
}

interface ContractSource extends InputSchema {
  readonly declaration: ApplicationContract;
  /** The result and postcondition schemas that it declares. */
  readonly optionalSchemas: readonly (RuntimeSchema & { readonly kind: ContractSchemaKind })[];
}

type ModuleLookup = (kind: ModuleRequest['kind'], path: string) => BundledModule | undefined;

/**
 * Reads the manifests and input schemas of `packageSources`, and starts bundling their modules. Returns before the
 * bundling ends, so that the caller can compile records in the meantime.
 */
export async function startCompilingPackages(
  packageSources: readonly PackageSources[],
  { tree, cache, report }: Compilation,
): Promise<PendingPackages> {
  // A separate report, so that an invalid record does not prevent caching the packages.
  const context = { tree, report: new DiagnosticReport(tree) };
  const packages = new Map<PackageSources, CompiledPackage>();
  const contracts: PendingPackages['contracts'] = {};
  const uncachedPackages: UncachedPackage[] = [];
  for (const sources of packageSources) {
    const fingerprint = combineFingerprints(cache, tree, listPackagePaths(sources));
    const cached = cache.get<CompiledPackage>(sources.directory, fingerprint);
    if (cached) {
      packages.set(sources, cached);
      contracts[sources.id] = cached.record.contracts.map(({ id, version, inputSchema }) => ({
        id,
        version,
        inputSchema,
      }));
      continue;
    }
    const manifest = readManifest(sources, context);
    if (manifest) uncachedPackages.push({ sources, fingerprint, manifest });
  }

  const requests = uncachedPackages.flatMap(listModuleRequests);
  const bundling = bundleModules(requests, context);
  // Lets esbuild's process start before the synchronous work below blocks the event loop.
  await Promise.race([bundling, setImmediate()]);

  const validPackages = uncachedPackages.flatMap((uncached) => {
    const contractSources = readContractSources(uncached, context);
    if (!contractSources) return [];
    contracts[uncached.sources.id] = contractSources.map(({ declaration: { id, version }, schema }) => ({
      id,
      version,
      inputSchema: schema,
    }));
    return [{ ...uncached, contractSources }];
  });

  const compiled = bundling.then((modules) => {
    for (const { sources, fingerprint, manifest, contractSources } of validPackages) {
      const findModule: ModuleLookup = (kind, path) =>
        modules[
          requests.findIndex((request) => request.sources === sources && request.kind === kind && request.path === path)
        ];
      const assembled = assemblePackage(sources, manifest, contractSources, findModule, context);
      packages.set(sources, assembled);
      if (context.report.count === 0) cache.set(sources.directory, fingerprint, assembled);
    }
    report.add(context.report.getDiagnostics());
    return packages;
  });
  return { contracts, compiled };
}

function listModuleRequests({ sources, manifest: { spec } }: UncachedPackage): ModuleRequest[] {
  const artifactEntries = listNames(listArtifactReferences(spec))
    .map((name) => `${ARTIFACTS_DIRECTORY}/${name}/index.ts`)
    .filter((path) => sources.files.includes(path));
  return [
    ...listNames(listModuleReferences(spec)).map((path) => ({ sources, path, kind: 'helper' as const })),
    ...artifactEntries.map((path) => ({ sources, path, kind: 'artifact' as const })),
  ];
}

function listNames(references: readonly (readonly [name: string, path: unknown])[]): string[] {
  return [...new Map(references).keys()];
}

/** Returns undefined if a schema of any contract is invalid. */
function readContractSources(
  { sources, manifest }: UncachedPackage,
  { tree, report }: SourceContext,
): ContractSource[] | undefined {
  const contractSources = manifest.spec.contracts.map((declaration) =>
    report.tryStep(() => ({
      declaration,
      ...readInputSchema(tree, sources, declaration.inputSchema),
      optionalSchemas: CONTRACT_SCHEMA_KINDS.flatMap((kind) => {
        const path = declaration[`${kind}Schema`];
        return path === undefined ? [] : [{ kind, ...readRuntimeSchema(tree, sources, path) }];
      }),
    })),
  );
  return contractSources.every((source) => source !== undefined) ? contractSources : undefined;
}

function assemblePackage(
  sources: PackageSources,
  manifest: AgentRuntimePackageV1,
  contractSources: readonly ContractSource[],
  findModule: ModuleLookup,
  context: SourceContext,
): CompiledPackage {
  const record: BundlePackageV1 = { formatVersion: 1, manifest, contracts: [], modules: {}, artifacts: {} };
  const code: Record<string, string> = {};
  const allInputs: Record<string, string> = {};
  for (const path of listNames(listModuleReferences(manifest.spec))) {
    const module = findModule('helper', path);
    if (!module) continue;
    record.modules[path] = computeRecordDigest(module.inputs);
    code[getModulePath(sources.id, path)] = module.code;
    Object.assign(allInputs, module.inputs);
  }
  for (const name of listNames(listArtifactReferences(manifest.spec))) {
    const { inputs, files } = assembleArtifact(sources, name, findModule, context);
    record.artifacts[name] = { digest: computeRecordDigest(inputs), files: Object.keys(files).sort() };
    for (const [path, text] of Object.entries(files)) code[`${getArtifactPath(sources.id, name)}/${path}`] = text;
    Object.assign(allInputs, inputs);
  }
  for (const { declaration, schema, inputs, optionalSchemas } of contractSources) {
    const contract = compileContract(declaration, schema, record);
    for (const optional of optionalSchemas) {
      contract[`${optional.kind}SchemaDigest`] = computeRecordDigest(optional.schema);
      code[getValidatorPath(sources.id, declaration, optional.kind)] = optional.validatorCode;
      Object.assign(allInputs, optional.inputs);
    }
    record.contracts.push(contract);
    Object.assign(allInputs, inputs);
  }
  const sharedInputs = Object.fromEntries(Object.entries(allInputs).filter(([path]) => path.startsWith(SHARED_PREFIX)));
  return { record, code, sharedInputs };
}

/** `index.ts` and its imports become `index.js`. Files other than TypeScript are copied. */
function assembleArtifact(
  sources: PackageSources,
  name: string,
  findModule: ModuleLookup,
  { tree, report }: SourceContext,
): { inputs: Record<string, string>; files: Record<string, string> } {
  const prefix = `${ARTIFACTS_DIRECTORY}/${name}/`;
  const files: Record<string, string> = {};
  const inputs: Record<string, string> = {};
  for (const path of sources.files.filter((file) => file.startsWith(prefix))) {
    if (path === `${prefix}index.ts`) {
      const module = findModule('artifact', path);
      files['index.js'] = module?.code ?? '';
      Object.assign(inputs, module?.inputs);
    } else if (!path.endsWith('.ts')) {
      const text = report.tryStep(() => tree.readSource(`${sources.directory}/${path}`).text) ?? '';
      files[path.slice(prefix.length)] = text;
      inputs[path] = computeDigest(text);
    }
  }
  return { inputs, files };
}

/**
 * Receipts pin both digests, which therefore omit the declarations that only core checks. `interfaceDigest` also omits
 * the helper and the paths of source files, so that a refactoring does not change it.
 */
function compileContract(
  { resultSchema, postconditionSchema, idempotence, reconstruction, ...declaration }: ApplicationContract,
  inputSchema: CompiledContract['inputSchema'],
  { modules, artifacts }: BundlePackageV1,
): CompiledContract {
  const inputSchemaDigest = computeRecordDigest(inputSchema);
  const { helper, inputSchema: _, ...declaredInterface } = declaration;
  const content = {
    inputSchemaDigest,
    artifacts: (declaration.artifacts ?? []).map((name) => artifacts[name]?.digest),
  };
  const digest = computeRecordDigest({ ...content, declaration, helper: modules[helper] });
  const interfaceDigest = computeRecordDigest({ ...content, declaration: declaredInterface });
  return { id: declaration.id, version: declaration.version, digest, interfaceDigest, inputSchemaDigest, inputSchema };
}
