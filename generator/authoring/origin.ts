import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CatalogOriginV1 } from '../../runtime/contract/generated/types.ts';
import validateOrigin from '../../runtime/contract/generated/validators/catalog-origin.js';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import { readDocument } from '../../runtime/documents/read-document.ts';
import { getInstalledPath, readToolVersion } from '../util/installation.ts';
import { readInstalledFiles, readTemplate } from './templates.ts';

export const ORIGIN_FILE: string = 'agents/_catalog/origin.json';

/** The documents that users and commands edit: settings, bindings, pinned versions and support decisions. */
const MERGED_FILE_PATTERN = /\/(?:catalog|bindings|manifest)\.yaml$|^agents\/_catalog\/support\//;

/** Returns the text of each first-party file of the installed release, by its path from a catalog's root. */
export function readShippedFiles(): Map<string, string> {
  return new Map([
    ...readInstalledFiles('agents').map(([path, text]): [string, string] => [`agents/${path}`, text]),
    ['agents/tsconfig.json', readTemplate('tsconfig.template.json')],
  ]);
}

/** Returns the id of the package that `file` belongs to, or undefined for a file of the whole catalog. */
function getOwningPackageId(file: string): string | undefined {
  return /^agents\/(?:_catalog\/support\/)?([^_/][^/]*)\//.exec(file)?.[1];
}

/** Returns the ids of the packages that have a file among `files`. */
export function listPackageIds(files: Iterable<string>): string[] {
  return [...new Set([...files].flatMap((file) => getOwningPackageId(file) ?? []))].sort();
}

/** Returns those of `files` that belong to one of `packageIds` or to the whole catalog. */
export function selectPackageFiles(
  files: ReadonlyMap<string, string>,
  packageIds: readonly string[],
): Map<string, string> {
  const owners = new Set([undefined, ...packageIds]);
  return new Map(files.entries().filter(([file]) => owners.has(getOwningPackageId(file))));
}

/** Whether the catalog at `root` has the package `packageId`. */
export function hasPackage(root: string, packageId: string): boolean {
  return existsSync(join(root, 'agents', packageId, 'manifest.yaml'));
}

/** Returns the origin of a catalog that has received `files` from the installed release. */
export function createOrigin(files: ReadonlyMap<string, string>, allPackages: boolean): CatalogOriginV1 {
  return {
    formatVersion: 1,
    release: readToolVersion(),
    allPackages,
    digests: Object.fromEntries(files.entries().map(([file, text]) => [file, computeDigest(text)])),
    texts: Object.fromEntries(files.entries().filter(([file]) => MERGED_FILE_PATTERN.test(file))),
  };
}

/**
 * Returns the origin of the catalog at `root`, or undefined if `init` did not make it. The first release recorded no
 * origin, so a catalog that has one of that release's packages and no origin file gets that release's.
 */
export function readOrigin(root: string): CatalogOriginV1 | undefined {
  if (existsSync(join(root, ORIGIN_FILE))) return readDocument(join(root, ORIGIN_FILE), validateOrigin, ORIGIN_FILE);
  const origin = readDocument(getInstalledPath('templates/version-1-origin.json'), validateOrigin);
  return listPackageIds(Object.keys(origin.digests)).some((id) => hasPackage(root, id)) ? origin : undefined;
}
