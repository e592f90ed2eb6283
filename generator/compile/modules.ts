import { basename, posix, resolve } from 'node:path';
import type { BuildFailure, Message, OnResolveArgs, OnResolveResult, Plugin } from 'esbuild';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import { createPositionFinder, type Diagnostic } from '../../runtime/documents/diagnostics.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import type { SourceContext } from './compilation.ts';
import { type PackageSources, resolvePackagePath } from './layout.ts';
import type { SourceTree } from './source-tree.ts';

/** A source module of a package. */
export interface ModuleRequest {
  readonly sources: PackageSources;
  /** Relative to the package's directory. */
  readonly path: string;
  /** An artifact runs inside the agent, and may import the agent's libraries. A helper may import no library. */
  readonly kind: 'helper' | 'artifact';
}

export interface BundledModule {
  readonly code: string;
  /** The digest of each source file in the bundle, by its path from the package's directory. */
  readonly inputs: Record<string, string>;
}

/** A module in the import graph that the plugin records. */
interface ModuleNode extends ModuleRequest {
  readonly imports: Set<ModuleNode>;
  digest: string;
}

/** The modules by `KIND:PACKAGE/PATH`, which is also the name that esbuild gives them. */
type ModuleGraph = Map<string, ModuleNode>;

const LIBRARY_PATTERN = /^[@a-z][^:]*$/;

/**
 * Bundles each of `requests` from the files of its package and the shared files, in one esbuild call. Returns the
 * modules in the same order, with undefined for each one whose errors were reported.
 */
export async function bundleModules(
  requests: readonly ModuleRequest[],
  context: SourceContext,
): Promise<(BundledModule | undefined)[]> {
  if (requests.length === 0) return [];
  const { tree, report } = context;
  const graph: ModuleGraph = new Map();
  try {
    return await runEsbuild(requests, tree, graph);
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    // A failed call has no output. Separate calls keep an error from affecting the digests of other modules.
    if (requests.length > 1) return (await Promise.all(requests.map((each) => bundleModules([each], context)))).flat();
    for (const message of errors) {
      const module = graph.get(message.location?.file ?? '') ?? (requests[0] as ModuleRequest);
      report.tryStep(() => report.add([convertEsbuildMessage(message, module, tree)]));
    }
    return [undefined];
  }
}

async function runEsbuild(
  requests: readonly ModuleRequest[],
  tree: SourceTree,
  graph: ModuleGraph,
): Promise<BundledModule[]> {
  const { build } = await import('esbuild');
  const entries = requests.map((request) => addModule(graph, request));
  const { outputFiles } = await build({
    entryPoints: entries.map((entry, index) => ({ in: getModuleKey(entry), out: String(index) })),
    absWorkingDir: resolve(tree.root),
    outdir: '.',
    plugins: [createSourcePlugin(tree, graph)],
    tsconfigRaw: {},
    bundle: true,
    write: false,
    platform: 'node',
    target: 'node26',
    format: 'esm',
    logLevel: 'silent',
  });
  const codeByName = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  return entries.map((entry, index) => ({
    code: codeByName.get(`${index}.js`) as string,
    inputs: collectInputs(entry),
  }));
}

/** The plugin resolves and loads every module, so that esbuild reads nothing outside `tree`. It fills in `graph`. */
function createSourcePlugin(tree: SourceTree, graph: ModuleGraph): Plugin {
  return {
    name: 'package-sources',
    setup(build): void {
      build.onResolve({ filter: /.*/ }, (args) => resolveImport(args, graph));
      build.onLoad({ filter: /.*/ }, ({ namespace, path }) => {
        const module = graph.get(`${namespace}:${path}`) as ModuleNode;
        const { text } = tree.readSource(resolvePackagePath(module.sources, module.path));
        module.digest = computeDigest(text);
        return { contents: text, loader: path.endsWith('.json') ? 'json' : 'ts' };
      });
    },
  };
}

function resolveImport(
  { path: specifier, importer, namespace, kind }: OnResolveArgs,
  graph: ModuleGraph,
): OnResolveResult {
  if (kind === 'entry-point') return toEsbuildPath(graph.get(specifier) as ModuleNode);
  const parent = graph.get(`${namespace}:${importer}`) as ModuleNode;
  if (specifier.startsWith('node:') || (parent.kind === 'artifact' && LIBRARY_PATTERN.test(specifier))) {
    return { external: true };
  }
  const { sources } = parent;
  const target = posix.join(posix.dirname(parent.path), specifier);
  const path = [target, target.replace(/(\.js)?$/, '.ts')].find(
    (file) => sources.files.includes(file) || sources.sharedFiles.includes(file),
  );
  if (!specifier.startsWith('.') || path === undefined) {
    const text = `expected a file of this package, a file in agents/_shared or a node: module, got ${quote(specifier)}`;
    return { errors: [{ text }] };
  }
  const module = addModule(graph, { sources, path, kind: parent.kind });
  parent.imports.add(module);
  return toEsbuildPath(module);
}

function addModule(graph: ModuleGraph, request: ModuleRequest): ModuleNode {
  return graph.getOrInsert(getModuleKey(request), { ...request, imports: new Set(), digest: '' });
}

function getModuleKey(request: ModuleRequest): string {
  const { namespace, path } = toEsbuildPath(request);
  return `${namespace}:${path}`;
}

function toEsbuildPath({ sources, path, kind }: ModuleRequest): { namespace: string; path: string } {
  return { namespace: kind, path: `${sources.id}/${path}` };
}

/** Returns the digests of `entry` and of every module that it imports, directly or not. */
function collectInputs(entry: ModuleNode): Record<string, string> {
  const reachable = new Set([entry]);
  for (const { imports } of reachable) for (const imported of imports) reachable.add(imported);
  return Object.fromEntries([...reachable].map(({ path, digest }) => [path, digest]));
}

function convertEsbuildMessage(
  { text, location, detail }: Message,
  module: ModuleRequest,
  tree: SourceTree,
): Diagnostic {
  if (detail instanceof Error) throw detail;
  const file = resolvePackagePath(module.sources, module.path);
  const { source } = createPositionFinder(file, location?.lineText ?? tree.readSource(file).text)(0);
  const position = { file, line: location?.line ?? 1, column: (location?.column ?? 0) + 1 };
  return { ...position, code: 'module-error', message: text, ...(source && { source }) };
}
