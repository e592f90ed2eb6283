import { ModelfitError } from '../contract/errors.ts';
import type { AgentLayout, BackupReference, DeploymentPlan } from '../contract/generated/types.ts';
import { computeDigest } from '../contract/integrity.ts';
import { type AgentConfig, createAgentContext, getRecordedFiles, readInputs } from './agent-config.ts';
import { isInsideHome, openHome } from './home.ts';
import { type AgentContext, createLayout, locateFiles } from './locate.ts';
import { readSnapshots } from './reconcile/snapshot.ts';
import type { Sandbox, SandboxOptions } from './sandbox.ts';
import { getAgentState, isPending, listActivePackages, readState } from './state.ts';

/** A copy of a home. It supplies user-owned values and a plan to revalidate, and never a profile or code. */
export interface Backup {
  readonly reference: BackupReference;
  readonly deployment: DeploymentPlan | null;
  readonly highestSequence: number;
  readonly config: AgentConfig;
}

/**
 * Returns the agents that merging the backup `options.from` covers: `options.packageId`, else those of the backup's
 * state, else those of the home's.
 */
export function selectBackupPackages(options: Pick<SandboxOptions, 'home' | 'packageId'> & { from: string }): string[] {
  const { from, packageId } = options;
  if (packageId) return [packageId];
  const homePackages = listActivePackages(readState(openHome(options.home)));
  const backupPackages = listActivePackages(readState(openHome(from, 'backup-invalid')));
  if (backupPackages.length === 0) {
    if (homePackages.length > 0) return homePackages;
    throw new ModelfitError(
      'backup-invalid',
      `${from} has no recorded plan, and neither has the home; run apply first`,
    );
  }
  if (homePackages.length === 0 || backupPackages.some((id) => homePackages.includes(id))) return backupPackages;
  const message = `${from} is a home of ${backupPackages.join(' and ')}, not of ${homePackages.join(' and ')}; to add that agent, pass --package`;
  throw new ModelfitError('backup-invalid', message);
}

/** Reads the files of the sandbox's agent in the backup `directory`. */
export async function openBackup(sandbox: Sandbox, directory: string): Promise<Backup> {
  const { packageId } = sandbox;
  const home = openHome(directory, 'backup-invalid');
  const backupState = readState(home);
  const state = getAgentState(backupState, packageId);
  const createBackupError = (cause: string): ModelfitError =>
    new ModelfitError('backup-invalid', `${directory} ${cause}`);
  if (home.directory === sandbox.home.directory) throw createBackupError('is the home itself; expected a copy of it');
  if (isPending(state)) throw createBackupError('holds an unfinished transition; run recover on it');

  const agent = { ...createAgentContext(sandbox), home };
  const recorded = getRecordedFiles(agent, state);
  const location = await locateFiles(agent, (state.layout ?? sandbox.state.layout)?.variables);
  const layout = confineLayout(agent, recorded.owned.length > 0 ? recorded.layout : location.layout);
  const files = readSnapshots({ home, layout, owned: recorded.owned, displayPrefix: `${directory}/` });
  if (files.every(({ bytes }) => !bytes)) throw createBackupError(`holds no file of ${packageId}`);
  const digest = computeDigest(JSON.stringify(files.map(({ user }) => user.text)));
  const config = { ...agent, files, inputs: readInputs(home, location) };
  return {
    reference: { directory: home.directory, digest },
    deployment: state.deployment,
    highestSequence: backupState.highestSequence,
    config,
  };
}

/**
 * Takes only the paths from `layout`, since a backup is not trusted for key patterns. A path outside the backup names a
 * live file and not a copy, so the default path replaces it.
 */
function confineLayout({ manifest, home }: AgentContext, layout: AgentLayout): AgentLayout {
  const copiedFiles = Object.entries(layout.files).filter(([, { path }]) => isInsideHome(home, path));
  return createLayout(manifest, Object.fromEntries(copiedFiles));
}
