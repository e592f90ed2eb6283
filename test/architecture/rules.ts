import { posix } from 'node:path';
import { SyntaxKind } from 'ts-morph';

const RUNTIME_LAYERS = ['contract', 'util', 'documents', 'resolver', 'config-editor', 'lifecycle', 'cli'];
const GENERATOR_LAYERS = [
  'util',
  'compile',
  'bundle',
  'catalog',
  'qualify',
  'admission',
  'diagnose',
  'authoring',
  'review',
  'cli',
];

/** Every layer, lowest first. A file may import from its own layer, from lower ones, schemas and libraries. */
const LAYERS = [
  ...RUNTIME_LAYERS.map((name) => `runtime/${name}/`),
  ...GENERATOR_LAYERS.map((name) => `generator/${name}/`),
];

/** The layers with narrower rules, each with the prefixes that it may import besides its own. */
const RESTRICTED_LAYERS = {
  // These three make up resolver.mjs, which has no dependencies.
  'runtime/contract/': ['node:'],
  'runtime/util/': ['runtime/contract/', 'node:'],
  'runtime/resolver/': ['runtime/contract/', 'runtime/util/', 'node:'],
  // It runs before the generated code exists, and is not part of the tool.
  'generator/toolchain/': ['node:', 'package:'],
};

/** Returns each import that breaks the layering, and each file that is in no layer. */
export function findForbiddenImports(files) {
  return files.flatMap((file) => {
    const layer = [...LAYERS, ...Object.keys(RESTRICTED_LAYERS)].find((prefix) => file.path.startsWith(prefix));
    if (!layer) return `${file.path} is in no layer`;
    const allowed = [
      layer,
      ...(RESTRICTED_LAYERS[layer] ?? [...LAYERS.slice(0, LAYERS.indexOf(layer)), 'schemas/', 'node:', 'package:']),
    ];
    return listImports(file)
      .filter((target) => !allowed.some((prefix) => target.startsWith(prefix)))
      .map((target) => `${file.path} imports ${target}`);
  });
}

/** Returns each import cycle as a chain of paths. Type-only and dynamic imports count. */
export function findImportCycles(files) {
  const graph = new Map(files.map((file) => [file.path, new Set(listImports(file))]));
  const visited = new Set();
  const visit = (path, ancestors) => {
    if (ancestors.includes(path)) return [[...ancestors.slice(ancestors.indexOf(path)), path].join(' > ')];
    if (visited.has(path)) return [];
    visited.add(path);
    return [...(graph.get(path) ?? [])].flatMap((target) => visit(target, [...ancestors, path]));
  };
  return files.flatMap(({ path }) => visit(path, []));
}

function listImports({ path, source }) {
  return source.getImportStringLiterals().map((literal) => resolveImport(path, literal.getLiteralText()));
}

function resolveImport(path, specifier) {
  if (specifier.startsWith('.')) return posix.join(posix.dirname(path), specifier);
  return specifier.startsWith('node:') ? specifier : `package:${specifier}`;
}

/** Searches code and comments. Case and separators are ignored: `OpenClaw`, `open_claw` and `openclaw` are one word. */
export function findAgentWords(files, words) {
  const patterns = words.map(
    (word) => new RegExp(`(?<![a-z])${word.replace(/[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])/g, '[-_ ]?')}(?![a-z])`, 'i'),
  );
  return files.flatMap(({ path, source }) => {
    const names = source
      .getDescendantsOfKind(SyntaxKind.Identifier)
      .map((name) => name.getText().replace(/(?<=[a-z])(?=[A-Z])/g, ' '));
    const text = [source.getFullText(), ...names].join('\n');
    return words.filter((_, index) => patterns[index].test(text)).map((word) => `${path} names ${word}`);
  });
}

/** Compares the functions that use a raw capability with those that the table registers. */
export function auditProtections(files, protections) {
  return protections.flatMap(({ protects, within, raw, wrappers, exemptions }) => {
    const inScope = files.filter(({ path }) => within.some((start) => path.startsWith(start)));
    const found = new Set(inScope.flatMap((file) => findCallSites(file, raw)));
    const registered = Object.keys({ ...wrappers, ...exemptions });
    return [
      ...[...found]
        .filter((site) => !registered.includes(site))
        .map((site) => `${site} ${protects}: go through ${Object.keys(wrappers).join(' or ')}`),
      ...registered
        .filter((site) => !found.has(site))
        .map((site) => `${site} no longer ${protects}: remove it from the table`),
    ];
  });
}

/** Returns sites as FILE#FUNCTION. A namespace, default or dynamic import makes the whole file a site. */
function findCallSites({ path, source }, raw) {
  return source.getImportStringLiterals().flatMap((literal) => {
    const names =
      raw[
        resolveImport(path, literal.getLiteralText())
          .replace(/^package:(?=fs|child_process)/, 'node:')
          .replace('/promises', '')
      ];
    const declaration = literal.getParentIfKind(SyntaxKind.ImportDeclaration);
    if (!names) return [];
    if (!declaration || declaration.getDefaultImport() || declaration.getNamespaceImport()) return [path];
    const locals = declaration
      .getNamedImports()
      .filter((named) => names.test(named.getName()))
      .map((named) => named.getAliasNode()?.getText() ?? named.getName());
    return source
      .getStatements()
      .filter(
        (statement) =>
          statement !== declaration &&
          statement.getDescendantsOfKind(SyntaxKind.Identifier).some((name) => locals.includes(name.getText())),
      )
      .map((statement) => `${path}#${statement.getFirstDescendantByKind(SyntaxKind.Identifier).getText()}`);
  });
}
