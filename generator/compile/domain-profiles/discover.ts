import { join, resolve } from 'node:path';
import { DOMAINS_DIRECTORY } from '../../../runtime/contract/bundle-paths.ts';
import type { DomainProfile } from '../../../runtime/contract/generated/types.ts';
import { MAX_DOMAIN_PROFILES } from '../../../runtime/contract/limits.ts';
import { compareText } from '../../../runtime/util/text.ts';
import type { SourceContext } from '../compilation.ts';
import type { SourceTree } from '../source-tree.ts';

const MANIFEST_FILE = 'manifest.toml';
export const OVERLAY_FILE = 'overlay.toml';

/** A Domain Profile's manifest or overlay file. */
export interface DomainFile {
  readonly source: DomainProfile['source'];
  readonly directoryName: string;
  readonly name: string;
  /** Relative to the catalog root or the extension root, so that a bundle contains no absolute path. */
  readonly path: string;
  /** The path in the source tree and in diagnostics. */
  readonly treePath: string;
}

/** A directory that has one subdirectory for each profile. */
interface SearchDirectory {
  readonly source: DomainProfile['source'];
  /** The extension root, or empty for the catalog root. */
  readonly base: string;
  /** Relative to `base`. */
  readonly path: string;
  readonly fileNames: readonly string[];
}

const NOT_A_DIRECTORY = { code: 'domain-layout', message: 'expected a directory that is not a symbolic link' } as const;

/** Returns the catalog's Domain Profile files, followed by those of `extensionRoot`. Reports layout errors. */
export function findDomainFiles(extensionRoot: string | undefined, context: SourceContext): DomainFile[] {
  const files = listSearchDirectory(
    { source: 'embedded', base: '', path: DOMAINS_DIRECTORY, fileNames: [MANIFEST_FILE] },
    context,
  );
  if (extensionRoot === undefined) return files;
  const base = resolve(extensionRoot);
  if (context.tree.getType(base) !== 'directory') {
    context.report.addForFile(base, NOT_A_DIRECTORY);
    return files;
  }
  const fileNames = [MANIFEST_FILE, OVERLAY_FILE];
  return [...files, ...listSearchDirectory({ source: 'local', base, path: 'profiles', fileNames }, context)];
}

function listSearchDirectory(search: SearchDirectory, context: SourceContext): DomainFile[] {
  const { tree, report } = context;
  const directory = join(search.base, search.path);
  const type = tree.getType(directory);
  if (type !== 'directory') {
    if (type !== undefined) report.addForFile(directory, NOT_A_DIRECTORY);
    return [];
  }
  // A symbolic link does not count as a directory, so nothing outside the root is read.
  const names = listVisibleNames(tree, directory).filter((name) => tree.getType(join(directory, name)) === 'directory');
  if (names.length > MAX_DOMAIN_PROFILES) {
    const message = `the directory contains ${names.length} profiles, over the limit of ${MAX_DOMAIN_PROFILES}`;
    report.addForFile(directory, { code: 'limit-exceeded', message });
    return [];
  }
  // Manifests sort before overlays, so an overlay's base is loaded first whatever the directories are named.
  return names
    .flatMap((name) => listProfileDirectory(search, name, context))
    .sort((a, b) => compareText(a.name, b.name));
}

function listProfileDirectory(
  { source, base, path: searchPath, fileNames }: SearchDirectory,
  directoryName: string,
  { tree, report }: SourceContext,
): DomainFile[] {
  const files: DomainFile[] = [];
  for (const name of listVisibleNames(tree, join(base, searchPath, directoryName))) {
    const path = `${searchPath}/${directoryName}/${name}`;
    const treePath = join(base, path);
    if (fileNames.includes(name)) files.push({ source, directoryName, name, path, treePath });
    // Other files are allowed, but a misnamed profile must not be skipped silently.
    else if (/\.toml(?:\.txt)?$/i.test(name)) {
      report.addForFile(treePath, {
        code: 'domain-layout',
        message: `expected a file named ${fileNames.join(' or ')}`,
        ...(source === 'embedded' && { hint: 'an overlay belongs in an extension root' }),
      });
    }
  }
  return files;
}

function listVisibleNames(tree: SourceTree, directory: string): string[] {
  return [...tree.listDirectory(directory).keys()].filter((name) => !name.startsWith('.')).sort(compareText);
}
