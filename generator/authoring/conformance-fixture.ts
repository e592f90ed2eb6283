import { cpSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { parseConfig } from '../../runtime/config-editor/config.ts';
import { findContract } from '../../runtime/contract/contracts.ts';
import type {
  ApplicationContract,
  BundlePackageV1,
  DeploymentPlan,
  EditPath,
  InferenceIdentityV1,
  ProfileSelector,
} from '../../runtime/contract/generated/types.ts';
import { parseServingIdentity, setServingIdentity } from '../../runtime/contract/identity.ts';
import { openBackup } from '../../runtime/lifecycle/backup.ts';
import { apply } from '../../runtime/lifecycle/operations.ts';
import { projectDeployment, readProjectionSource } from '../../runtime/lifecycle/projection.ts';
import type { Manifest } from '../../runtime/lifecycle/reconcile/config-file.ts';
import { withSandboxes } from '../../runtime/lifecycle/sandbox.ts';
import { runTransition, type TransitionResult } from '../../runtime/lifecycle/transition.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { diffValues } from '../../runtime/util/data.ts';
import { issueAuthorization } from '../bundle/authorization.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import type { ProfileSummary } from '../compile/summaries.ts';
import { createSampleIdentity } from '../qualify/identities.ts';

/** One profile of the package, or its route alone, with temporary home directories to apply it in. */
export class ConformanceFixture {
  readonly temporaryCatalog: TemporaryCatalog;
  readonly record: BundlePackageV1;
  readonly profile: ProfileSummary | undefined;
  readonly identity: InferenceIdentityV1;

  constructor(temporaryCatalog: TemporaryCatalog, record: BundlePackageV1, profile: ProfileSummary | undefined) {
    this.temporaryCatalog = temporaryCatalog;
    this.record = record;
    this.profile = profile;
    const { metadata, spec } = record.manifest;
    const runtimeVersion =
      spec.runtime.versions.find((version) => profile?.runtimeVersions.includes(version) ?? true) ?? '';
    const selection: Partial<ProfileSelector> = { modelIds: ['example/first'], ...profile?.selection };
    const identity = createSampleIdentity({ packageId: metadata.id, runtimeVersion }, selection);
    const [server] = selection.servers ?? [];
    this.identity = setServingIdentity(identity, server === undefined ? undefined : parseServingIdentity(server));
  }

  get manifest(): Manifest {
    return this.record.manifest.spec;
  }

  get contract(): ApplicationContract | undefined {
    const { profile } = this;
    return findContract(
      this.manifest.contracts,
      profile && { id: profile.contractId, version: profile.contractVersion },
    );
  }

  createHome(): string {
    return mkdtempSync(join(this.temporaryCatalog.directory, 'home-'));
  }

  apply(
    home: string,
    { catalog = this.temporaryCatalog.catalog, identity = this.identity, withProfile = true }: ApplyOverrides = {},
  ): Promise<TransitionResult> {
    const profile = (withProfile && this.profile) || null;
    const authorization = issueAuthorization({ identity, profile }, this.temporaryCatalog.signing.key);
    return apply({ catalog, home, identity, authorization, environment: {}, apiKeyEnv: 'CONFORMANCE_KEY' });
  }

  /** Creates a home directory, applies the fixture to it once, and returns its path. */
  async applyToNewHome(overrides?: ApplyOverrides): Promise<string> {
    const home = this.createHome();
    await this.apply(home, overrides);
    return home;
  }

  /**
   * Restores or clones the home `source` into a new home directory, and returns its path. It does not resolve the plan
   * again as those commands do, because they refuse a plan that is for evidence only.
   */
  async mergeBackup(operation: 'restore' | 'clone', source: string): Promise<string> {
    const home = this.createHome();
    if (operation === 'restore') cpSync(join(source, '.modelfit'), join(home, '.modelfit'), { recursive: true });
    const options = { catalog: this.temporaryCatalog.catalog, home, environment: {} };
    await withSandboxes(
      options,
      () => [this.identity.agentRuntime.packageId],
      async (sandbox) => {
        const backup = await openBackup(sandbox, source);
        const projection = await projectDeployment(
          await readProjectionSource(sandbox, backup),
          backup.deployment as DeploymentPlan,
        );
        return runTransition(sandbox, { operation, projection, backup: backup.reference });
      },
    );
    return home;
  }

  /** Returns the config file and key path of each value that differs with and without the profile. */
  async findProfileChanges(): Promise<{ file: string; path: EditPath }[]> {
    const homes = await Promise.all([this.applyToNewHome({ withProfile: false }), this.applyToNewHome()]);
    return Object.entries(this.manifest.files).flatMap(([file, { path, format }]) => {
      const [before, after] = homes.map(
        (home) => parseConfig({ file: path, format, text: readHomeFiles(home).get(path) }).data,
      );
      return findChangedPaths(before, after).map((changed) => ({ file, path: changed }));
    });
  }
}

interface ApplyOverrides {
  readonly catalog?: VerifiedCatalog;
  readonly identity?: InferenceIdentityV1;
  readonly withProfile?: boolean;
}

/**
 * Reads every file under `home`, except those in .modelfit/. Returns the text by relative path. A config refers to
 * installed artifacts by absolute path, so `home` is replaced by "~" to make two homes comparable.
 */
export function readHomeFiles(home: string): Map<string, string> {
  const entries = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map(({ parentPath, name }) => relative(home, join(parentPath, name)).replaceAll(sep, '/'));
  return new Map(
    paths
      .filter((path) => !path.startsWith('.modelfit/'))
      .map((path) => [path, readFileSync(join(home, path), 'utf8').replaceAll(home, '~')]),
  );
}

/** Returns the path of each leaf value that differs. List items are compared by index, and appear as "*" in a path. */
function findChangedPaths(before: unknown, after: unknown): string[][] {
  const differences = diffValues(before, after, (left, right) => hasChildren(left) || hasChildren(right));
  return differences.map(({ path }) => path.map((key) => (typeof key === 'number' ? '*' : key)));
}

function hasChildren(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}
