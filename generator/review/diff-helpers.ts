// The only part of `diff` that runs code from the catalogs. It runs helpers alone, with the isolation that `apply` uses.
import { getPackagePath, getRecordPath } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  BundlePackageV1,
  BundleProfileV1,
  BundleReceiptV1,
  BundleSupportEntryV1,
  InferenceIdentityV1,
} from '../../runtime/contract/generated/types.ts';
import { describeKey } from '../../runtime/lifecycle/reconcile/key-paths.ts';
import { pluralize } from '../../runtime/util/text.ts';
import { type HelperOutcome, proposeEdits, type QualifiedContexts } from '../compile/helper-edits.ts';
import { toCanonicalJson } from '../util/json.ts';
import { type CatalogChange, describeValueChanges } from './change.ts';
import { describeContext, listRecords, parsePackagePath } from './inventory.ts';
import type { CatalogSnapshot, SnapshotComparison } from './snapshot.ts';

/** One admitted context, with the inputs that its helpers receive. */
interface AdmittedRoute extends QualifiedContexts {
  readonly identities: readonly [InferenceIdentityV1];
}

/** For each package whose route or contract helpers changed, lists the admitted routes whose native settings change. */
export async function diffHelpers(comparison: SnapshotComparison): Promise<CatalogChange[]> {
  const changes: CatalogChange[] = [];
  for (const packageId of [...comparison.changed].flatMap((path) => parsePackagePath(path) ?? [])) {
    if (!hasChangedHelpers(comparison, packageId)) continue;
    try {
      changes.push(...(await diffNativeSettings(comparison, packageId)));
    } catch (error) {
      if (!(error instanceof ModelfitError)) throw error;
      const summary = 'changed helpers could not be compared';
      changes.push({ risk: 'risky', kind: 'code', summary, subject: packageId, details: [error.message] });
    }
  }
  return changes;
}

function hasChangedHelpers({ before, after }: SnapshotComparison, packageId: string): boolean {
  const [oldDigests, newDigests] = [before, after].map((snapshot) => {
    const record = snapshot.readJson<BundlePackageV1>(getPackagePath(packageId));
    const { route, contracts = [] } = record?.manifest.spec ?? {};
    return route && [route, ...contracts].map(({ helper }) => record?.modules[helper]).join();
  });
  return oldDigests !== undefined && newDigests !== undefined && oldDigests !== newDigests;
}

/** Both sides receive the same inputs, so that each difference is due to the helpers. */
async function diffNativeSettings({ before, after }: SnapshotComparison, packageId: string): Promise<CatalogChange[]> {
  const oldRoutes = listAdmittedRoutes(before, packageId);
  const routes = [...listAdmittedRoutes(after, packageId)].flatMap(([key, route]) => (oldRoutes.has(key) ? route : []));
  const oldOutcomes = await proposeEdits(await before.loadCode(packageId), routes);
  const newOutcomes = await proposeEdits(await after.loadCode(packageId), routes);
  const changes = routes.flatMap(({ identities: [identity] }, index): CatalogChange[] => {
    const details = describeValueChanges(toSettings(oldOutcomes[index]), toSettings(newOutcomes[index]));
    const summary = "changed helpers alter a route's native settings";
    return details.length > 0
      ? [{ risk: 'risky', kind: 'route', summary, subject: describeContext(identity), details }]
      : [];
  });
  if (changes.length > 0) return changes;
  const summary = 'changed helpers propose the same native settings';
  const details = [`compared ${pluralize(routes.length, 'admitted route')}`];
  return [{ risk: 'other', kind: 'code', summary, subject: packageId, details }];
}

/** Returns the contexts of the unrevoked entries of `packageId`, keyed by their identity and profile. */
function listAdmittedRoutes(snapshot: CatalogSnapshot, packageId: string): Map<string, AdmittedRoute> {
  const routes = new Map<string, AdmittedRoute>();
  for (const { id } of listRecords(snapshot.files.keys(), 'support').filter((each) => each.packageId === packageId)) {
    const entry = snapshot.readJson<BundleSupportEntryV1>(getRecordPath(packageId, 'support', id))?.document.spec;
    if (!entry || entry.eligibility === 'revoked') continue;
    const profile =
      entry.profile && snapshot.readJson<BundleProfileV1>(getRecordPath(packageId, 'profiles', entry.profile.id));
    for (const { identity, receipt } of entry.contexts) {
      const receiptRecord = snapshot.readJson<BundleReceiptV1>(getRecordPath(packageId, 'receipts', receipt.id));
      routes.set(toCanonicalJson([identity, entry.profile]), {
        identities: [identity],
        application: profile?.document.spec.application,
        modelSettings: receiptRecord?.document.spec.modelSettings,
      });
    }
  }
  return routes;
}

/** Returns the value that `outcomes` propose for each key, as `FILE KEY`. A flag of an edit gets a key of its own. */
function toSettings(outcomes: readonly HelperOutcome[] = []): Record<string, unknown> {
  if (outcomes.includes('refused')) return { refused: true };
  const edits = outcomes.flatMap((outcome) => (outcome === 'refused' ? [] : outcome));
  return Object.fromEntries(
    edits.flatMap(({ file, path, value, ...flags }) => {
      const key = `${file} ${describeKey(path)}`;
      const flagEntries = Object.entries(flags).map(([flag, isSet]) => [`${key} (${flag})`, isSet]);
      return [value === undefined ? [`${key} (removed)`, true] : [key, value], ...flagEntries];
    }),
  );
}
