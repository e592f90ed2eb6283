import { isBuiltin } from 'node:module';
import { relative } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';

const NODE_OPTIONS: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node26',
  format: 'esm',
  outExtension: { '.js': '.mjs' },
  mainFields: ['module', 'main'],
  logLevel: 'warning',
};

/**
 * An `import` of a built-in reads every one of its lazy exports, which costs a short command a tenth of its time. This
 * replaces it with a module of which only the used exports remain, and whose default export loads it on first use.
 */
const LAZY_BUILTINS_PLUGIN: Plugin = {
  name: 'lazy-builtins',
  setup(bundler) {
    bundler.onResolve({ filter: /^\w/ }, ({ path, kind, importer }) => {
      if (!isBuiltin(path)) return undefined;
      if (kind === 'dynamic-import') return { path, external: true };
      // Each importer gets its own copy. A shared one would read the exports that only another chunk uses.
      return { path, namespace: kind, suffix: `?${relative('.', importer)}`, sideEffects: false };
    });
    bundler.onLoad({ filter: /./, namespace: 'require-call' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule(${JSON.stringify(path)});`,
    }));
    bundler.onLoad({ filter: /./, namespace: 'import-statement' }, ({ path }) => ({
      contents: [
        `const readExport = (name) => process.getBuiltinModule(${JSON.stringify(path)})[name];`,
        'export default /* @__PURE__ */ new Proxy({}, { get: (_, name) => readExport(name) });',
        ...Object.keys(process.getBuiltinModule(path) as object).map(
          (name) => `export const ${name} = /* @__PURE__ */ readExport('${name}');`,
        ),
      ].join('\n'),
    }));
  },
};

/** Split bundles load a command's code only when it runs. */
const SPLIT_OPTIONS: BuildOptions = {
  ...NODE_OPTIONS,
  splitting: true,
  chunkNames: '[name]-[hash]',
  plugins: [LAZY_BUILTINS_PLUGIN],
};

/** The libraries that stay in node_modules: they are large, or ship a binary. */
const EXTERNAL_PACKAGES = ['ajv', 'esbuild', 'json-schema-to-typescript'];

/** Bundles the resolver, the lifecycle, the report page and the CLI into dist/. */
export async function bundleTool(): Promise<void> {
  await Promise.all([
    build({
      ...NODE_OPTIONS,
      entryPoints: { resolver: 'runtime/resolver/index.ts' },
      outdir: 'dist/runtime',
      plugins: [LAZY_BUILTINS_PLUGIN],
      minify: true,
    }),
    build({
      ...SPLIT_OPTIONS,
      entryPoints: {
        sandbox: 'runtime/cli/main.ts',
        lifecycle: 'runtime/lifecycle/index.ts',
      },
      outdir: 'dist/runtime',
      minify: true,
    }),
    build({
      entryPoints: ['page.ts', 'style.css', 'shell.html'].map((name) => `generator/review/page/${name}`),
      outdir: 'dist/report',
      bundle: true,
      minify: true,
      loader: { '.html': 'copy' },
    }),
    build({
      ...NODE_OPTIONS,
      entryPoints: {
        bridge: 'generator/qualify/isolation/bridge-main.ts',
        'serve-probe': 'generator/qualify/tasks/checks/serve-probe-main.ts',
      },
      outdir: 'dist/cli',
    }),
    build({
      ...SPLIT_OPTIONS,
      entryPoints: {
        modelfit: 'generator/cli/main.ts',
        'records-worker': 'generator/compile/records-worker.ts',
        'digest-worker': 'generator/bundle/digest-worker.ts',
      },
      outdir: 'dist/cli',
      external: EXTERNAL_PACKAGES,
      minifyWhitespace: true,
    }),
  ]);
}
