import { cpSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Document, parseDocument } from 'yaml';
import { readText } from '../../runtime/documents/read-document.ts';
import { ensurePrivateDirectory } from '../bundle/keys.ts';
import { SourceTree } from '../compile/source-tree.ts';
import { getInstalledPath } from '../util/installation.ts';

const EDITOR_SCHEMAS_DIRECTORY = '.modelfit/schemas';

/** Returns the text of the file `name` in modelfit's templates directory. */
export function readTemplate(name: string): string {
  return readText(getInstalledPath('templates', name));
}

/**
 * Returns the YAML template `name` with `values` set by dotted path. Comments are preserved, and values are inserted as
 * YAML nodes, so they need no escaping.
 */
export function renderTemplate(name: string, values: Readonly<Record<string, unknown>>): string {
  const document: Document = parseDocument(readTemplate(name));
  for (const [path, value] of Object.entries(values))
    document.setIn(path.split('.'), document.createNode(value, { aliasDuplicateObjects: false }));
  return document.toString({ lineWidth: 120 });
}

/** Returns the manifest.toml of a new draft Domain Profile. `id` must already satisfy the schema's id pattern. */
export function createDraftManifest(id: string): string {
  return readTemplate('domain-profile.toml').replaceAll('example-domain', id);
}

/** Returns `file` with its `text`, preceded by the comment that points an editor's YAML language server at `schema`. */
export function prependSchemaComment(file: string, schema: string, text: string): [file: string, text: string] {
  const path = posix.relative(posix.dirname(file), `${EDITOR_SCHEMAS_DIRECTORY}/${schema}.schema.json`);
  return [file, `# yaml-language-server: $schema=${path}\n${text}`];
}

/** Copies the schemas under `root`, so that schema comments do not depend on where modelfit is installed. */
export function writeEditorSchemas(root: string): void {
  ensurePrivateDirectory(root);
  cpSync(getInstalledPath('schemas'), join(root, EDITOR_SCHEMAS_DIRECTORY), { recursive: true });
}

/** Reads every file in a directory of modelfit's installation. Returns each relative path with its text. */
export function readInstalledFiles(...pathSegments: string[]): [path: string, text: string][] {
  const directory = getInstalledPath(...pathSegments);
  return new SourceTree(directory).listFiles('.').files.map((path) => [path, readText(join(directory, path))]);
}
