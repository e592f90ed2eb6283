import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { getArtifactPath, getModulePath } from '../../runtime/contract/bundle-paths.ts';
import { findContract } from '../../runtime/contract/contracts.ts';
import type { ModelfitError } from '../../runtime/contract/errors.ts';
import { unapply } from '../../runtime/lifecycle/operations.ts';
import { describeKey, isCoveredBy } from '../../runtime/lifecycle/reconcile/key-paths.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { createSampleIdentity } from '../qualify/identities.ts';
import { type ConformanceFixture, readHomeFiles } from './conformance-fixture.ts';

/** Resolves to the reason why `fixture` fails the check, or to undefined if it passes. */
type ConformanceCheck = (fixture: ConformanceFixture) => Promise<string | undefined>;

/** The checks that a package must pass for each of its profiles and for its route alone, by name. */
export const CONFORMANCE_CHECKS: Readonly<Record<string, ConformanceCheck>> = {
  versions: checkVersions,
  digests: checkDigests,
  'owned-projection': checkOwnedProjection,
  idempotence: checkIdempotence,
  'partial-application': checkPartialApplication,
  reconstruction: checkReconstruction,
  'unrelated-model': checkUnrelatedModel,
  'protected-keys': checkProtectedKeys,
};

/** The helper must use the declared protocol, and the plan must record the contract's version and digests. */
async function checkVersions(fixture: ConformanceFixture): Promise<string | undefined> {
  const recorded = (await fixture.apply(fixture.createHome())).plan?.optimization?.contract;
  const { inputSchema: _, ...declared } = findContract(fixture.record.contracts, fixture.contract) ?? {};
  return isDeepStrictEqual(recorded ?? {}, declared)
    ? undefined
    : 'the plan does not record the contract that the profile names';
}

/** One altered byte in a helper or an artifact must make `apply` fail before it writes. */
async function checkDigests(fixture: ConformanceFixture): Promise<string | undefined> {
  const { temporaryCatalog, record, manifest, contract } = fixture;
  const packageId = record.manifest.metadata.id;
  const helper = getModulePath(packageId, (contract ?? manifest.route).helper);
  const artifacts = (contract?.artifacts ?? []).map(
    (name) => `${getArtifactPath(packageId, name)}/${record.artifacts[name]?.files[0]}`,
  );
  for (const path of [helper, ...artifacts]) {
    const [bundleCopy, home] = [fixture.createHome(), fixture.createHome()];
    cpSync(temporaryCatalog.catalog.directory, bundleCopy, { recursive: true });
    appendFileSync(join(bundleCopy, path), '\n');
    const code = await fixture
      .apply(home, { catalog: openVerifiedCatalog(bundleCopy, temporaryCatalog.signing.trust) })
      .catch((error: ModelfitError) => error.code);
    if (code !== 'bundle-damaged' || readHomeFiles(home).size > 0) return `an altered ${path} was not refused`;
  }
  return undefined;
}

async function checkOwnedProjection(fixture: ConformanceFixture): Promise<string | undefined> {
  const changed = await fixture.findProfileChanges();
  if (fixture.profile && changed.length === 0) return 'the profile changes nothing';
  const unownedChange = changed.find(({ file, path }) => !isCoveredBy(fixture.contract?.owns[file], path));
  return unownedChange && `${describeKey(unownedChange.path)} is outside the contract's projection`;
}

/** A second `apply` must change no file. With `idempotence: stateless`, nor must one after the state is deleted. */
async function checkIdempotence(fixture: ConformanceFixture): Promise<string | undefined> {
  const [home, expectedHome] = await Promise.all([fixture.applyToNewHome(), fixture.applyToNewHome()]);
  await fixture.apply(home);
  const mismatch = compareHomes(home, expectedHome, 'a second application');
  if (mismatch || fixture.contract?.idempotence !== 'stateless') return mismatch;
  rmSync(join(home, '.modelfit'), { recursive: true });
  await fixture.apply(home);
  return compareHomes(home, expectedHome, 'an application without the state');
}

/** If any one file is deleted, `status` must report drift and a second `apply` must restore the file. */
async function checkPartialApplication(fixture: ConformanceFixture): Promise<string | undefined> {
  const [home, expectedHome] = await Promise.all([fixture.applyToNewHome(), fixture.applyToNewHome()]);
  for (const path of readHomeFiles(expectedHome).keys()) {
    rmSync(join(home, path));
    if ((await status({ catalog: fixture.temporaryCatalog.catalog, home, environment: {} })).summary !== 'drifted')
      return `status does not report drift after ${path} is deleted`;
    await fixture.apply(home);
  }
  return compareHomes(home, expectedHome, 'restoring a deleted file');
}

/**
 * The recorded state alone must be enough to rebuild the files, and `unapply` must remove them. A restore or clone that
 * the contract declares must produce the same files from a backup.
 */
async function checkReconstruction(fixture: ConformanceFixture): Promise<string | undefined> {
  const [home, original] = [fixture.createHome(), await fixture.applyToNewHome()];
  cpSync(join(original, '.modelfit'), join(home, '.modelfit'), { recursive: true });
  await fixture.apply(home);
  let mismatch = compareHomes(home, original, 'reconstruction');
  for (const operation of fixture.contract?.reconstruction ?? []) {
    if (operation !== 'rebuild')
      mismatch ??= compareHomes(await fixture.mergeBackup(operation, original), original, operation);
  }
  await unapply({ catalog: fixture.temporaryCatalog.catalog, home, environment: {} });
  return mismatch ?? compareHomes(home, fixture.createHome(), 'unapply');
}

async function checkUnrelatedModel(fixture: ConformanceFixture): Promise<string | undefined> {
  const identity = createSampleIdentity(fixture.identity.agentRuntime, { modelIds: ['example/unrelated'] });
  const [home, direct] = await Promise.all([
    fixture.applyToNewHome(),
    fixture.applyToNewHome({ identity, withProfile: false }),
  ]);
  await fixture.apply(home, { identity, withProfile: false });
  return compareHomes(home, direct, 'a switch to another model');
}

/** A helper cannot access files, processes or the environment, so its edits are its only effect. */
async function checkProtectedKeys(fixture: ConformanceFixture): Promise<string | undefined> {
  const { manifest } = fixture;
  const protectedPatterns = [manifest.protected, manifest.route.endpoint, manifest.route.credentials];
  const protectedChange = (await fixture.findProfileChanges()).find(({ file, path }) =>
    protectedPatterns.some((patterns) => isCoveredBy(patterns[file], path)),
  );
  if (protectedChange) return `the profile changes ${describeKey(protectedChange.path)}`;
  return Object.keys(manifest.route.endpoint).length > 0
    ? undefined
    : 'the manifest names no endpoint key, so no credential is protected';
}

function compareHomes(home: string, expectedHome: string, operation: string): string | undefined {
  const [actualFiles, expectedFiles] = [readHomeFiles(home), readHomeFiles(expectedHome)];
  const path = [...actualFiles.keys(), ...expectedFiles.keys()].find(
    (each) => actualFiles.get(each) !== expectedFiles.get(each),
  );
  return path && `${path} differs from its expected content after ${operation}`;
}
