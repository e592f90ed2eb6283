import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { SEAL_PATH } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { TrustV1 } from '../../runtime/contract/generated/types.ts';
import validateTrust from '../../runtime/contract/generated/validators/trust.js';
import { readDocument } from '../../runtime/documents/read-document.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { assertBundleIntact } from '../../runtime/resolver/sealed-files.ts';
import { wrapWriteErrors } from '../../runtime/util/atomic-write.ts';
import { formatJsonFile } from '../util/json.ts';

const BUNDLE_DIRECTORY = 'bundle';
const TRUST_FILE = 'trust.json';
const STAGING_DIRECTORY = '.embedding';

interface EmbedRequest {
  readonly catalog: VerifiedCatalog;
  readonly trust: TrustV1;
  readonly directory: string;
  /** Accept a development seal. */
  readonly development?: boolean;
}

export interface EmbedResult {
  readonly directory: string;
  readonly files: number;
  readonly sequence: number;
  readonly development: boolean;
}

/**
 * Writes the files that an image needs to `directory`: bundle/, and a trust.json whose `minimumSequence` is the
 * sequence of `catalog`.
 */
export function embedBundle({ catalog, trust, development = false, ...target }: EmbedRequest): EmbedResult {
  const directory = resolve(target.directory);
  assertReleasable(catalog, development);
  assertBundleIntact(catalog);
  const paths = [...catalog.shards, ...catalog.listPaths()];
  wrapWriteErrors(directory, () => {
    assertTargetIsReplaceable(directory, catalog);
    assertNoRollback(join(directory, TRUST_FILE), catalog);
    writeStaged(directory, (writeFile) => {
      for (const path of paths) writeFile(join(BUNDLE_DIRECTORY, path), catalog.readBytes(path));
      writeFile(join(BUNDLE_DIRECTORY, SEAL_PATH), formatJsonFile(catalog.envelope));
      writeFile(TRUST_FILE, formatJsonFile({ ...trust, minimumSequence: catalog.sequence }));
    });
  });
  return { directory, files: paths.length + 2, sequence: catalog.sequence, development: catalog.development };
}

function assertReleasable(catalog: VerifiedCatalog, development: boolean): void {
  if (catalog.holdsDrafts) {
    throw new ModelfitError('not-releasable', 'the bundle contains drafts; build it without --extension-root');
  }
  if (catalog.development && !development) {
    throw new ModelfitError(
      'not-releasable',
      'the bundle has a development seal; make a release, or pass --development',
    );
  }
}

/** Throws `target-exists` unless `directory` is missing, empty or the result of an earlier embed. */
function assertTargetIsReplaceable(directory: string, catalog: VerifiedCatalog): void {
  if ((directory + sep).startsWith(catalog.directory + sep)) {
    throw new ModelfitError('target-exists', `${directory} is inside the bundle`);
  }
  const names = existsSync(directory) ? readdirSync(directory) : [];
  const isEarlierEmbed = existsSync(join(directory, BUNDLE_DIRECTORY, SEAL_PATH)) || names.includes(STAGING_DIRECTORY);
  const unrelatedName = names.find(
    (name) => !(isEarlierEmbed && [BUNDLE_DIRECTORY, TRUST_FILE, STAGING_DIRECTORY].includes(name)),
  );
  if (unrelatedName)
    throw new ModelfitError(
      'target-exists',
      `expected an empty directory or an earlier embed, but ${directory} contains ${unrelatedName}`,
    );
}

function assertNoRollback(trustFile: string, { sequence }: VerifiedCatalog): void {
  const minimumSequence = existsSync(trustFile) ? readDocument(trustFile, validateTrust).minimumSequence : 0;
  if (sequence >= minimumSequence) return;
  throw new ModelfitError(
    'rollback',
    `expected release ${minimumSequence} or later, as ${trustFile} says, got ${sequence}; to go back, release the old sources under a new sequence`,
  );
}

/** Stages every file first, so that a full disk leaves an earlier embed unchanged. File modes ignore the umask. */
function writeStaged(
  directory: string,
  writeFiles: (writeFile: (path: string, content: string | Buffer) => void) => void,
): void {
  const stagingDirectory = join(directory, STAGING_DIRECTORY);
  const createdDirectories = new Set([directory]);
  const makeDirectory = (path: string): void => {
    if (createdDirectories.has(path)) return;
    makeDirectory(dirname(path));
    mkdirSync(path);
    chmodSync(path, 0o755);
    createdDirectories.add(path);
  };
  if (mkdirSync(directory, { recursive: true, mode: 0o755 })) chmodSync(directory, 0o755);
  rmSync(stagingDirectory, { recursive: true, force: true });
  try {
    writeFiles((path, content) => {
      makeDirectory(dirname(join(stagingDirectory, path)));
      writeFileSync(join(stagingDirectory, path), content);
      chmodSync(join(stagingDirectory, path), 0o644);
    });
    if (existsSync(join(directory, BUNDLE_DIRECTORY)))
      renameSync(join(directory, BUNDLE_DIRECTORY), join(stagingDirectory, 'replaced'));
    for (const name of [BUNDLE_DIRECTORY, TRUST_FILE]) renameSync(join(stagingDirectory, name), join(directory, name));
  } finally {
    rmSync(stagingDirectory, { recursive: true, force: true });
  }
}
