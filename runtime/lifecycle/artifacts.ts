import { basename, dirname, join } from 'node:path';
import { getArtifactPath, getPromptPath } from '../contract/bundle-paths.ts';
import { ModelfitError } from '../contract/errors.ts';
import type { ApplicationRecord, OperationArtifact } from '../contract/generated/types.ts';
import { computeSha256Hex } from '../contract/integrity.ts';
import { MAX_BUNDLE_FILE_BYTES } from '../contract/limits.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import { tryReadLimitedFile } from '../util/read-file.ts';
import {
  createDirectories,
  findMissingDirectories,
  type Home,
  listHomeDirectory,
  removeDirectoryTree,
  removeEmptyDirectories,
  removeStagedHomeFiles,
  STATE_DIRECTORY,
  toHomePath,
  writeHomeFile,
} from './home.ts';

const ARTIFACTS_DIRECTORY = `${STATE_DIRECTORY}/artifacts`;
const DIGEST_PATTERN = /^[0-9a-f]{64}$/;

/** One file of a sealed artifact, such as a plugin. */
export interface ArtifactFile {
  /** Relative to the artifact's directory. */
  readonly path: string;
  readonly bundlePath: string;
  /** The sealed SHA-256, in hex. */
  readonly digest: string | undefined;
}

/** A plugin or a prompt that an agent loads from `directory`. */
interface DeployedArtifact {
  readonly name: string;
  readonly directory: string;
  readonly files: readonly ArtifactFile[];
}

interface ArtifactSource {
  readonly catalog: VerifiedCatalog;
  readonly packageId: string;
  readonly home: Home;
}

/** Returns the files of the package's artifact `name`, or an empty list if it has no such artifact. */
export function listArtifactFiles({ catalog, packageId }: ArtifactSource, name: string): ArtifactFile[] {
  return (catalog.findPackage(packageId)?.artifacts[name]?.files ?? []).map((path) => {
    const bundlePath = `${getArtifactPath(packageId, name)}/${path}`;
    return { path, bundlePath, digest: catalog.getDigest(bundlePath) };
  });
}

/**
 * Returns the artifact `name` as a helper receives it. Its directory is in the bundle under a release seal. A
 * development bundle is rebuilt and deleted freely, so there it is a directory under the home, named by digest. Either
 * way the directory's base name is `name`.
 */
export function readArtifact(source: ArtifactSource, name: string): OperationArtifact {
  const { catalog, packageId, home } = source;
  const files = listArtifactFiles(source, name);
  // `readBytes` accepts an intact copy elsewhere in the bundle, but the agent loads this very path.
  const damaged = !catalog.development && files.find(({ bundlePath }) => !catalog.isIntactOnDisk(bundlePath));
  if (damaged) throw new ModelfitError('bundle-damaged', `${damaged.bundlePath} is not the file that was sealed`);
  const digest = computeSha256Hex(JSON.stringify(files));
  return {
    directory: catalog.development
      ? join(home.directory, ARTIFACTS_DIRECTORY, digest, name)
      : join(catalog.directory, getArtifactPath(packageId, name)),
    files: Object.fromEntries(files.map(({ path, bundlePath }) => [path, catalog.readBytes(bundlePath).toString()])),
  };
}

/** Returns the file from which the agent reads the prompt of the Agent Profile `id`. See `readArtifact`. */
export function getPromptFile({ catalog, home }: ArtifactSource, id: string): string {
  const bundlePath = getPromptPath(id);
  if (!catalog.development) return join(catalog.directory, bundlePath);
  return join(home.directory, ARTIFACTS_DIRECTORY, catalog.getDigest(bundlePath) ?? '', 'prompt.md');
}

/** Returns the plugins and prompts that `application` refers to, with the digests that the catalog has sealed for them. */
export function listDeployedArtifacts(source: ArtifactSource, application: ApplicationRecord): DeployedArtifact[] {
  const plugins = application.artifactFolders.map((directory) => {
    const name = basename(directory);
    return { name: `artifact ${name}`, directory, files: listArtifactFiles(source, name) };
  });
  const prompts = Object.entries(application.promptFiles ?? {}).map(([id, file]) => {
    const bundlePath = getPromptPath(id);
    const files = [{ path: basename(file), bundlePath, digest: source.catalog.getDigest(bundlePath) }];
    return { name: `prompt ${id}`, directory: dirname(file), files };
  });
  return [...plugins, ...prompts];
}

/** Returns those of `files` that are missing from `directory` or differ from their sealed digest. */
export function findAlteredFiles(directory: string, files: readonly ArtifactFile[]): ArtifactFile[] {
  return files.filter(({ path, digest }) => {
    const bytes = tryReadLimitedFile(join(directory, path), { maxBytes: MAX_BUNDLE_FILE_BYTES });
    return !bytes || computeSha256Hex(bytes) !== digest;
  });
}

/** Writes the missing and altered files of the artifacts of `application`. Returns whether it wrote any. */
export function installArtifacts(source: ArtifactSource, application: ApplicationRecord): boolean {
  const { catalog, home } = source;
  if (!catalog.development) return false;
  const writes = listDeployedArtifacts(source, application).flatMap(({ directory, files }) =>
    findAlteredFiles(directory, files).map((file) => ({
      path: toHomePath(home, join(directory, file.path)),
      bytes: catalog.readBytes(file.bundlePath),
    })),
  );
  for (const { path, bytes } of writes) {
    createDirectories(home, findMissingDirectories(home, path));
    removeStagedHomeFiles(home, path);
    writeHomeFile(home, path, bytes, { mode: 0o644 });
  }
  return writes.length > 0;
}

/** Removes every artifact that is installed under `home` but that none of `applications` refers to. */
export function removeUnusedArtifacts(home: Home, applications: readonly ApplicationRecord[]): void {
  const installed = listHomeDirectory(home, ARTIFACTS_DIRECTORY);
  if (!installed) return;
  const usedPaths = applications.flatMap(({ artifactFolders, promptFiles = {} }) => [
    ...artifactFolders,
    ...Object.values(promptFiles),
  ]);
  const isUsed = (digest: string): boolean => usedPaths.some((path) => path.includes(digest));
  for (const digest of installed.filter((name) => DIGEST_PATTERN.test(name) && !isUsed(name))) {
    removeDirectoryTree(home, `${ARTIFACTS_DIRECTORY}/${digest}`);
  }
  removeEmptyDirectories(home, [ARTIFACTS_DIRECTORY]);
}
