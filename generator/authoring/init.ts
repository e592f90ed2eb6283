import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { suggestName } from '../../runtime/documents/diagnostics.ts';
import { readText } from '../../runtime/documents/read-document.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import { wrapWriteErrors } from '../../runtime/util/atomic-write.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import { writeAllOrNone } from '../catalog/write-edits.ts';
import { serializeRecord } from '../util/json.ts';
import {
  createOrigin,
  hasPackage,
  listPackageIds,
  ORIGIN_FILE,
  readOrigin,
  readShippedFiles,
  selectPackageFiles,
} from './origin.ts';
import { readTemplate, writeEditorSchemas } from './templates.ts';
import { isUpdateDue } from './update/plan.ts';

const GITIGNORE_PATTERNS = [
  '/.modelfit/',
  '/.cache/agents/',
  '/.cache/servers/',
  '/dist-catalog/*',
  '!/dist-catalog/catalog/',
  '/dist-catalog/catalog/*/receipts/',
  '/node_modules/',
  '*-key.pem',
];

/** The template of each file that builds and reviews a catalog in a repository. */
const REPOSITORY_TEMPLATES = {
  Makefile: 'repository/Makefile',
  '.github/workflows/catalog.yml': 'repository/catalog.yml',
};

/**
 * Creates a catalog in `root` from the first-party packages `packageIds` (all of them if it is empty), with their
 * receipts and support entries. Returns the paths of the files written, relative to `root`.
 */
export async function initCatalog(root: string, packageIds: readonly string[]): Promise<string[]> {
  const shippedFiles = readShippedFiles();
  const knownIds = listPackageIds(shippedFiles.keys());
  const unknownId = packageIds.find((id) => !knownIds.includes(id));
  if (unknownId !== undefined)
    throw new ModelfitError(
      'unknown-package',
      `there is no package ${quote(unknownId)}: ${suggestName(unknownId, knownIds)}`,
    );

  // A package of an earlier release must not get single files of this one. `update` replaces it as a whole.
  const isOutdated = isUpdateDue(root);
  const selectedIds = (packageIds.length > 0 ? packageIds : knownIds).filter(
    (id) => !(isOutdated && hasPackage(root, id)),
  );
  // The user may have edited an existing file, so a later run only adds the files that are missing.
  const files = selectMissingFiles(root, selectPackageFiles(shippedFiles, selectedIds));
  if (files.size > 0) files.set(ORIGIN_FILE, extendOrigin(root, files, packageIds.length === 0));

  const catalog = await SourceCatalog.open({ root, evidenceOnly: true, allowMissing: true });
  await catalog.writeEdits(files, { blockOn: 'edited' });
  writeEditorSchemas(root);
  return [...files.keys()];
}

/** Adds the Makefile, the pull-request workflow and the git settings that `root` lacks. Returns the paths written. */
export async function initRepository(root: string): Promise<string[]> {
  const templates = Object.entries(REPOSITORY_TEMPLATES).map(([file, name]) => [file, readTemplate(name)] as const);
  const files = selectMissingFiles(root, new Map(templates));
  await writeAllOrNone(root, files);
  return [
    ...files.keys(),
    ...appendMissingLines(root, '.gitignore', GITIGNORE_PATTERNS),
    ...appendMissingLines(root, '.gitattributes', ['/dist-catalog/** -text', '/dist-catalog/** linguist-generated']),
  ];
}

function selectMissingFiles(root: string, files: ReadonlyMap<string, string>): Map<string, string> {
  return new Map(files.entries().filter(([file]) => !existsSync(join(root, file))));
}

/** Returns the text of the origin file of `root` once the catalog has received `files`. */
function extendOrigin(root: string, files: ReadonlyMap<string, string>, allPackages: boolean): string {
  const added = createOrigin(files, allPackages);
  const prior = readOrigin(root) ?? added;
  return serializeRecord({
    ...prior,
    allPackages: prior.allPackages || allPackages,
    digests: { ...prior.digests, ...added.digests },
    texts: { ...prior.texts, ...added.texts },
  });
}

function appendMissingLines(root: string, name: string, lines: readonly string[]): string[] {
  const file = join(root, name);
  const text = existsSync(file) ? readText(file, name) : '';
  const missing = lines.filter((line) => !text.split('\n').includes(line));
  if (missing.length === 0) return [];
  wrapWriteErrors(name, () =>
    appendFileSync(file, `${text === '' || text.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`),
  );
  return [name];
}
