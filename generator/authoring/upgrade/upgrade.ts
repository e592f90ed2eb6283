import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { EndpointKind } from '../../../runtime/contract/generated/types.ts';
import { DiagnosticsError } from '../../../runtime/documents/diagnostics.ts';
import { isForNormalUse } from '../../../runtime/resolver/select.ts';
import { admitReceipt } from '../../admission/admit.ts';
import { editEntry, findEntry, writeEntries } from '../../admission/entries.ts';
import { promoteEntry } from '../../admission/promote.ts';
import { buildCatalog } from '../../bundle/build.ts';
import { SourceCatalog } from '../../catalog/source-catalog.ts';
import { type StagedCatalog, stageCatalog } from '../../catalog/staged-catalog.ts';
import { installAgents } from '../../qualify/isolation/agent-installation.ts';
import { getLockfilePath } from '../../qualify/isolation/lockfiles.ts';
import { formatCommand } from '../doctor.ts';
import { pinRuntimeVersion } from '../pin-version.ts';
import { getPackage } from '../scaffold-profile.ts';
import { type RerunOptions, type RerunResult, runReruns } from './rerun.ts';
import { listReruns, planSuccessors, type Successor } from './successors.ts';

export interface UpgradeOptions extends RerunOptions {
  readonly root: string;
  readonly packageId: string;
  readonly runtimeVersion: string;
  /** Receives the results and the files that would be written. They are written if it returns true. */
  confirm(report: UpgradeReport): Promise<boolean>;
}

/** The result on the new version of those contexts of one entry that share a receipt. */
export interface ContextsReport extends Pick<RerunResult, 'outcome' | 'reason' | 'proposal'> {
  readonly entryId: string;
  readonly profileId: string | null;
  readonly endpointKind: EndpointKind;
  /** The defined server on which the contexts run. */
  readonly serverId?: string;
  readonly modelIds: readonly string[];
  /** The profile and the entry that cover the contexts on the new version. */
  readonly successorProfileId?: string;
  readonly successorEntryId?: string;
  /** For contexts that were not rerun, the shell command that reruns them. */
  readonly command?: string;
  /** If the installed agent sent no request, the lockfile in which the user can pin another version of a dependency. */
  readonly lockfile?: string;
}

export interface UpgradeReport {
  /** Whether nothing is left to write, and no rerun was broken or inconclusive. */
  readonly ok: boolean;
  readonly packageId: string;
  readonly runtimeVersion: string;
  readonly contexts: readonly ContextsReport[];
  /** The source files that were written or, unless `applied`, would be. */
  readonly sourceFiles: readonly string[];
  readonly applied: boolean;
}

/**
 * Installs and pins `options.runtimeVersion` beside the package's other versions, and reruns every admitted context on
 * it. All of that happens in a copy of the catalog, whose changes are written once `options.confirm` accepts them. A
 * second run reruns only the contexts that the first did not admit.
 */
export async function upgradePackage(options: UpgradeOptions): Promise<UpgradeReport> {
  const { root, packageId, runtimeVersion } = options;
  const original = await SourceCatalog.open({ root });
  if (original.diagnostics.length > 0) throw new DiagnosticsError(original.diagnostics);
  const reruns = listReruns(original, getPackage(original.packages, packageId), runtimeVersion);

  using staged = stageCatalog(root);
  const pinned = await pinRuntimeVersion(await SourceCatalog.open({ root: staged.root }), {
    packageId,
    runtimeVersion,
  });
  installVersion(pinned, options);
  const successors = planSuccessors(pinned, getPackage(pinned.packages, packageId), reruns, runtimeVersion);
  const catalog = await pinned.writeEdits(
    new Map([...successors.values()].flatMap(({ source }) => (source ? [source] : []))),
  );

  const { manifest } = getPackage(catalog.packages, packageId).record;
  const lockfile = options.agentBin ? undefined : getLockfilePath(root, manifest, runtimeVersion);
  const contexts: ContextsReport[] = [];
  for (const result of await runReruns(catalog, reruns, successors, options)) {
    const admission = await admitRerun(staged.root, result);
    const remedy = result.errorCode === 'agent-failed' && { lockfile };
    contexts.push({ ...createContextsReport(options, result, successors), ...remedy, ...admission });
  }
  await removeUnadmittedSources(staged, packageId);

  const sourceFiles = [...staged.listEdits().keys()];
  const passed = contexts.every(({ outcome }) => outcome !== 'broken' && outcome !== 'inconclusive');
  const report = {
    ok: passed && sourceFiles.length === 0,
    packageId,
    runtimeVersion,
    contexts,
    sourceFiles,
    applied: false,
  };
  if (sourceFiles.length === 0 || !(await options.confirm(report))) return report;
  await staged.commit();
  await buildCatalog({ root });
  return { ...report, ok: passed, applied: true };
}

/** The staged `catalog` shares the cache of `root`. An agent that the user names with `agentBin` is not installed. */
function installVersion(
  catalog: SourceCatalog,
  { root, packageId, runtimeVersion, agentBin, progress }: UpgradeOptions,
): void {
  if (agentBin) return;
  const manifest = structuredClone(getPackage(catalog.packages, packageId).record.manifest);
  manifest.spec.runtime.versions = [runtimeVersion];
  mkdirSync(join(root, '.cache'), { recursive: true });
  installAgents({ root: catalog.root, manifests: [manifest], lock: true, progress });
}

/** Admits the receipt of `result` with the support decision of the entry that was rerun. */
async function admitRerun(
  root: string,
  { entry, outcome, newReceiptId }: RerunResult,
): Promise<Partial<ContextsReport>> {
  if (!newReceiptId) return {};
  // Safeguards and limitations describe the profile, so they end with it.
  const { safeguards, limitations = [] } = outcome === 'no-longer-needed' ? {} : entry;
  const entryId = (await admitReceipt({ root, receipt: newReceiptId, safeguards })).at(-1)?.entryId as string;

  const catalog = await SourceCatalog.open({ root });
  const admitted = findEntry(catalog, entryId, () => true);
  const missing = limitations.filter(
    ({ kind, description }) =>
      kind !== 'scripted-replies' && !admitted.limitations?.some((each) => each.description === description),
  );
  if (missing.length > 0) {
    const limitations = [...(admitted.limitations ?? []), ...missing];
    await writeEntries(catalog, [editEntry(catalog, admitted, 'admitted', (spec) => ({ ...spec, limitations }))]);
  }
  try {
    if (isForNormalUse(entry)) await promoteEntry({ root, entry: entryId });
    return { successorEntryId: entryId };
  } catch (error) {
    if (!(error instanceof ModelfitError) || error.code !== 'not-admissible') throw error;
    return { successorEntryId: entryId, outcome: 'inconclusive', reason: `it stays a candidate: ${error.message}` };
  }
}

/** Deletes each new receipt and profile that no entry pins: those of failed reruns, and of profiles that are not needed. */
async function removeUnadmittedSources(staged: StagedCatalog, packageId: string): Promise<void> {
  const { support, profiles, receipts } = getPackage((await SourceCatalog.open(staged)).packages, packageId);
  const entries = [...support.values()];
  const pinnedProfileIds = new Set(entries.map(({ profile }) => profile?.id));
  const pinnedReceiptIds = new Set(entries.flatMap(({ contexts }) => contexts.map(({ receipt }) => receipt.id)));
  const unpinned = [
    ...profiles.values().filter(({ id }) => !pinnedProfileIds.has(id)),
    ...receipts.values().filter(({ id }) => !pinnedReceiptIds.has(id)),
  ];
  const edits = staged.listEdits();
  for (const { file } of unpinned) if (edits.has(file)) rmSync(join(staged.root, file));
}

function createContextsReport(
  options: UpgradeOptions,
  result: RerunResult,
  successors: ReadonlyMap<string, Successor>,
): ContextsReport {
  const { entry, admitted, identities, outcome, reason, proposal, newReceiptId } = result;
  const profileId = entry.profile?.id ?? null;
  const hasSuccessor = profileId && newReceiptId && outcome !== 'no-longer-needed';
  return {
    entryId: entry.id,
    profileId,
    endpointKind: admitted.receipt.endpointKind,
    serverId: admitted.serverId,
    modelIds: [...new Set(identities.map(({ inference }) => inference.model.id))],
    outcome,
    reason,
    proposal,
    successorProfileId: hasSuccessor ? successors.get(profileId)?.id : undefined,
    command: outcome === 'not-rerun' ? formatRerunCommand(options, result) : undefined,
  };
}

function formatRerunCommand(
  { root, packageId, runtimeVersion, agentBin }: UpgradeOptions,
  { admitted: { serverId, apiKeyEnv, receipt }, identities }: RerunResult,
): string {
  const args = ['upgrade', `${packageId}@${runtimeVersion}`, ...(agentBin ? ['--agent-bin', agentBin] : [])];
  if (serverId) return `${formatCommand(root, 'install-servers', serverId)} && ${formatCommand(root, ...args)}`;
  const origins = new Set(identities.map(({ inference }) => new URL(inference.endpoint.url).origin));
  const endpointArgs = [...origins].flatMap((origin) => ['--endpoint', apiKeyEnv ? `${origin}=${apiKeyEnv}` : origin]);
  const modelFileArgs = receipt.endpointKind === 'local' ? ['--model-file', 'FILE'] : [];
  return formatCommand(root, ...args, ...endpointArgs, ...modelFileArgs);
}
