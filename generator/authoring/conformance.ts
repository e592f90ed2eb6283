import { cpSync, existsSync, mkdtempDisposableSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import pLimit from 'p-limit';
import { DOMAINS_DIRECTORY } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import validateManifest from '../../runtime/contract/generated/validators/package-manifest.js';
import { readDocument } from '../../runtime/documents/read-document.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { openTemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { SETTINGS_FILE, SHARED_DIRECTORY } from '../compile/layout.ts';
import { computeReleaseDigest } from '../compile/release-digest.ts';
import { getInstalledPath } from '../util/installation.ts';
import { CONFORMANCE_CHECKS } from './conformance-checks.ts';
import { ConformanceFixture } from './conformance-fixture.ts';

export interface ConformanceReport {
  readonly packageId: string;
  /** The digest that agents/_catalog/catalog.yaml must pin to accept this release as an external package. */
  readonly releaseDigest: string;
  readonly passed: boolean;
  readonly results: readonly ConformanceResult[];
}

interface ConformanceResult {
  /** A profile's id, or "route". */
  readonly subject: string;
  readonly check: string;
  /** The reason for a failure. Absent if the check passed. */
  readonly fault?: string;
}

/**
 * Builds the package in `directory` as a catalog of its own and runs every conformance check on it, in temporary home
 * directories. No agent is started.
 */
export async function checkConformance(directory: string): Promise<ConformanceReport> {
  const { id: packageId } = readDocument(join(directory, 'manifest.yaml'), validateManifest).metadata;
  using root = mkdtempDisposableSync(join(tmpdir(), 'modelfit-'));
  using temporaryCatalog = await openPackageCatalog(root.path, directory, packageId);
  const releaseDigest = computeReleaseDigest(directory, '.', {
    sharedInputs: temporaryCatalog.packages[0]?.sharedInputs,
  });
  const results = await runChecks(temporaryCatalog);
  return { packageId, releaseDigest, passed: results.every(({ fault }) => !fault), results };
}

/** Agent Profile packs may extend those of another package, so they are omitted here; `build` validates them. */
function openPackageCatalog(root: string, directory: string, packageId: string): Promise<TemporaryCatalog> {
  const isPack = (path: string): boolean => /^agent-profiles[\\/](?!.*\.schema\.json$)/.test(relative(directory, path));
  cpSync(directory, join(root, 'agents', packageId), { recursive: true, filter: (path) => !isPack(path) });
  for (const path of [SETTINGS_FILE, DOMAINS_DIRECTORY])
    cpSync(getInstalledPath(path), join(root, path), { recursive: true });
  cpSync(findSharedDirectory(directory), join(root, SHARED_DIRECTORY), { recursive: true });
  return openTemporaryCatalog(root);
}

/** Returns the shared directory of the catalog that contains the package, or modelfit's own if there is none. */
function findSharedDirectory(packageDirectory: string): string {
  // The package is at agents/ID or at agents/_external/ID.
  const candidates = ['../..', '../../..'].map((root) => join(packageDirectory, root, SHARED_DIRECTORY));
  return candidates.find(existsSync) ?? getInstalledPath(SHARED_DIRECTORY);
}

async function runChecks(temporaryCatalog: TemporaryCatalog): Promise<ConformanceResult[]> {
  const fixtures = temporaryCatalog.packages.flatMap(({ record, profiles }) =>
    [undefined, ...profiles.values()].map((profile) => new ConformanceFixture(temporaryCatalog, record, profile)),
  );
  const runs = fixtures.flatMap((fixture) =>
    Object.entries(CONFORMANCE_CHECKS).map(([check, runCheck]) => ({ fixture, check, runCheck })),
  );
  return pLimit(availableParallelism()).map(runs, async ({ fixture, check, runCheck }) => {
    const fault = await runCheck(fixture).catch((error: unknown) => {
      if (error instanceof ModelfitError) return `${error.message} [${error.code}]`;
      throw error;
    });
    return { subject: fixture.profile?.id ?? 'route', check, ...(fault && { fault }) };
  });
}
