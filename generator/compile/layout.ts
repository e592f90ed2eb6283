import { resolve } from 'node:path';
import type { RecordDirectory } from '../../runtime/contract/bundle-paths.ts';
import type { CatalogPolicy } from '../../runtime/contract/generated/types.ts';
import validateSettings from '../../runtime/contract/generated/validators/catalog-settings.js';
import { createFileError, suggestName } from '../../runtime/documents/diagnostics.ts';
import { parseValidDocument } from '../../runtime/documents/read-document.ts';
import type { SourceContext } from './compilation.ts';
import type { DiagnosticReport } from './diagnostic-report.ts';
import { SourceTree } from './source-tree.ts';

export const SETTINGS_FILE: string = 'agents/_catalog/catalog.yaml';
export const SUPPORT_DIRECTORY: string = 'agents/_catalog/support';
export const SHARED_DIRECTORY: string = 'agents/_shared';

/**
 * Every package, including an external one, refers to the shared directory by this path, so that its digests do not
 * depend on its location.
 */
export const SHARED_PREFIX: string = '../_shared/';

/** A source file that compiles to one record. */
export interface RecordSource {
  /** Relative to the root. */
  readonly file: string;
  readonly packageId: string;
  /** The record's kind, named by its directory in the bundle. */
  readonly kind: RecordDirectory;
  /** The file's path in the form that `acceptanceCriteriaRef` uses. */
  readonly ref: string;
  /** Set if the file is in an extension root. */
  readonly draft?: true;
}

/** The source files of one package. */
export interface PackageSources {
  readonly id: string;
  /** Relative to the root. */
  readonly directory: string;
  readonly external: boolean;
  /** The files that are not records, relative to `directory`. */
  readonly files: string[];
  readonly records: RecordSource[];
  /** The shared files that the package may use, each starting with `SHARED_PREFIX`. */
  readonly sharedFiles: readonly string[];
}

const KIND_BY_DIRECTORY = new Map<string, RecordDirectory>([
  ['profiles', 'profiles'],
  ['acceptance', 'acceptance'],
  ['qualifications', 'receipts'],
]);
const OPTIMIZATION_DIRECTORIES = [...KIND_BY_DIRECTORY.keys(), 'schemas', 'artifacts'];

const PACKAGE_PATH_PATTERN = /^((_external\/)?([^_/][^/]*))\/(.+)$/;
const OPTIMIZATIONS_PATH_PATTERN = /^optimizations\/(([^/]+)\/.+)$/;
const SUPPORT_PATH_PATTERN = /^_catalog\/support\/(?:([^/]+)\/)?(.+)$/;

/** Used while the settings file is invalid, so that the other files can still be checked. */
export const EMPTY_POLICY: CatalogPolicy = { remediationOwner: '', routerProviders: [], fixedEndpoints: {} };

/** Throws a `DiagnosticsError` unless `root`, a directory or a source tree, contains agents/. */
export function assertCatalogExists(root: string | SourceTree): void {
  if ((typeof root === 'string' ? new SourceTree(root) : root).exists('agents')) return;
  const hint = 'run `modelfit init`, or name a catalog with --root';
  throw createFileError('agents', 'layout', 'the directory does not exist', hint);
}

/** Returns the policy in the settings file, or `EMPTY_POLICY` after reporting that the file is invalid. */
export function readSettings({ tree, report }: SourceContext): CatalogPolicy {
  return (
    report.tryStep(() => parseValidDocument(tree.readSource(SETTINGS_FILE), validateSettings).spec) ?? EMPTY_POLICY
  );
}

/** Groups the files under `agentsDirectory` by package, and reports each misplaced file. */
export function findPackages({ tree, report }: SourceContext, agentsDirectory: string = 'agents'): PackageSources[] {
  const packages = new Map<string, PackageSources>();
  const entries: RecordSource[] = [];
  const { files, diagnostics } = tree.listFiles(agentsDirectory);
  report.add(diagnostics);
  const sharedFiles = files.filter((path) => path.startsWith('_shared/')).map((path) => `../${path}`);
  for (const path of files) {
    const file = `${agentsDirectory}/${path}`;
    const [, packagePath, externalPrefix, id, pathInPackage] = PACKAGE_PATH_PATTERN.exec(path) ?? [];
    if (id === undefined || pathInPackage === undefined) {
      const [, packageId = '', ref] = SUPPORT_PATH_PATTERN.exec(path) ?? [];
      if (ref !== undefined && isRecordFile(file, report)) entries.push({ file, packageId, kind: 'support', ref });
      continue;
    }
    const sources = packages.getOrInsertComputed(`${agentsDirectory}/${packagePath}`, (directory) => ({
      id,
      directory,
      external: externalPrefix !== undefined,
      files: [],
      records: [],
      sharedFiles,
    }));
    addPackageFile(sources, file, pathInPackage, report);
  }
  return assignSupportEntries([...packages.values()], entries, report);
}

/** Returns the records under `extensionRoot`, which has the same layout as the root, marked as drafts. */
export function findDrafts(extensionRoot: string, context: SourceContext): RecordSource[] {
  const agentsDirectory = context.tree.normalizePath(resolve(extensionRoot, 'agents'));
  if (!context.tree.exists(agentsDirectory)) return [];
  return findPackages(context, agentsDirectory).flatMap(({ records }) =>
    records.map((record) => ({ ...record, draft: true as const })),
  );
}

/** Returns the files that compiling the package may read, without its records, relative to the root. */
export function listPackagePaths(sources: PackageSources): string[] {
  return [...sources.files, ...sources.sharedFiles].map((path) => resolvePackagePath(sources, path));
}

/** Converts `path`, which is relative to the package's `directory` or names a shared file, to a path from the root. */
export function resolvePackagePath({ directory }: Pick<PackageSources, 'directory'>, path: string): string {
  return path.startsWith(SHARED_PREFIX)
    ? `${SHARED_DIRECTORY}/${path.slice(SHARED_PREFIX.length)}`
    : `${directory}/${path}`;
}

function addPackageFile(sources: PackageSources, file: string, pathInPackage: string, report: DiagnosticReport): void {
  const [, ref, directoryName] = OPTIMIZATIONS_PATH_PATTERN.exec(pathInPackage) ?? [];
  const kind = KIND_BY_DIRECTORY.get(directoryName ?? '');
  if (ref !== undefined && kind !== undefined) {
    if (isRecordFile(file, report)) sources.records.push({ file, packageId: sources.id, kind, ref });
  } else if (directoryName !== undefined && !OPTIMIZATION_DIRECTORIES.includes(directoryName)) {
    const hint = suggestName(directoryName, OPTIMIZATION_DIRECTORIES);
    report.addForFile(file, { code: 'layout', message: `unknown directory optimizations/${directoryName}`, hint });
  } else sources.files.push(pathInPackage);
}

/** Whether `file` has a record's extension. Reports any other file, except Markdown. */
function isRecordFile(file: string, report: DiagnosticReport): boolean {
  if (/\.(?:ya?ml|json)$/i.test(file)) return true;
  if (!/\.md$/i.test(file)) {
    const hint = 'rename it, or move it out of this directory';
    report.addForFile(file, { code: 'layout', message: 'expected a .yaml, .yml or .json file', hint });
  }
  return false;
}

/** Adds each support entry to its package's records. Returns the packages without those whose id is a duplicate. */
function assignSupportEntries(
  packageSources: readonly PackageSources[],
  entries: readonly RecordSource[],
  report: DiagnosticReport,
): PackageSources[] {
  const packages = new Map<string, PackageSources>();
  for (const sources of packageSources) {
    const first = packages.getOrInsert(sources.id, sources);
    if (first === sources) continue;
    report.addForFile(sources.directory, {
      code: 'duplicate-id',
      message: `the package is also at ${first.directory}`,
    });
  }
  for (const entry of entries) {
    const sources = packages.get(entry.packageId);
    if (sources) sources.records.push(entry);
    else {
      const message = `expected the entry in ${SUPPORT_DIRECTORY}/PACKAGE/, where PACKAGE is the id of a package`;
      const hint = suggestName(entry.packageId, [...packages.keys()]);
      report.addForFile(entry.file, { code: 'layout', message, hint });
    }
  }
  return [...packages.values()];
}
