import { ModelfitError } from '../contract/errors.ts';
import type { AgentLayout, ApplicationRecord, DeploymentPlan } from '../contract/generated/types.ts';
import { type AgentConfig, assertEditable, readAgentConfig, type TrackedFiles } from './agent-config.ts';
import type { Backup } from './backup.ts';
import { checkPostconditions } from './contract-schemas.ts';
import { assertNoBlockExposure, checkCredentials } from './credential-check.ts';
import { createLayout } from './locate.ts';
import { describeDrift } from './observation.ts';
import { getManifest } from './plan.ts';
import { collectProposal, type Proposal } from './proposal.ts';
import { mergeBackup } from './reconcile/backup-merge.ts';
import { type FileOutcome, reconcileFiles } from './reconcile/reconcile.ts';
import { readSnapshots } from './reconcile/snapshot.ts';
import type { AnySandbox, Sandbox } from './sandbox.ts';
import { EMPTY_AGENT_STATE } from './state.ts';

/** The content that an agent's files are to have. Computing one writes nothing, and raises every refusal. */
export interface Projection {
  readonly packageId: string;
  /** null if the projection removes modelfit's edits. */
  readonly deployment: DeploymentPlan | null;
  /** The record of the files before they are written. */
  readonly tracked: TrackedFiles;
  /** The layout to record once they are written. */
  readonly layout: AgentLayout;
  readonly outcomes: readonly FileOutcome[];
  readonly application: ApplicationRecord;
  readonly notices: readonly string[];
}

/** What a projection starts from. */
export interface ProjectionSource {
  /** The home's configuration. */
  readonly config: AgentConfig & TrackedFiles;
  /** The same, with the backup's values. */
  readonly merged: AgentConfig;
  readonly backup?: AgentConfig;
  /** The deployment that the files hold now. */
  readonly applied: DeploymentPlan | null;
}

const EMPTY_PROPOSAL: Proposal = {
  edits: [],
  isAgentProfileExplicit: false,
  restart: 'required',
  claims: [],
  notices: [],
  artifactFolders: [],
};

/** Reads the agent's configuration, and merges the user-owned values of `backup` into a copy of it. */
export async function readProjectionSource(sandbox: Sandbox, backup?: Backup): Promise<ProjectionSource> {
  const config = await readAgentConfig(sandbox, backup && listReplaceableFiles(backup));
  const files = backup ? mergeBackup(config.manifest, config.files, backup.config.files) : config.files;
  return { config, merged: { ...config, files }, backup: backup?.config, applied: sandbox.state.deployment };
}

/** Computes the files of `source` under `deployment`. */
export async function projectDeployment(source: ProjectionSource, deployment: DeploymentPlan): Promise<Projection> {
  const { config, merged, backup, applied } = source;
  const proposal = await collectProposal({ config: merged, deployment, applied });
  const outcomes = await checkCredentials({
    deployment,
    config,
    backup,
    outcomes: reconcileFiles(proposal, merged.files),
  });
  assertPostconditions(config, deployment, outcomes);

  const keptOutcomes = outcomes.filter(
    ({ file, owned }) => Object.hasOwn(config.manifest.files, file.name) || owned.length > 0,
  );
  const keptFiles = Object.entries(config.layout.files).filter(([name]) =>
    keptOutcomes.some(({ file }) => file.name === name),
  );
  const layout = { ...config.layout, files: Object.fromEntries(keptFiles) };
  return {
    packageId: config.packageId,
    deployment,
    tracked: config,
    layout,
    outcomes,
    ...summarizeProposal(proposal, outcomes),
  };
}

/**
 * Computes the files without modelfit's edits, from the state alone. A version 1 state does not record the files' paths,
 * so it needs the sandbox's catalog or `defaultLayout`.
 */
export function projectRemoval(sandbox: AnySandbox, defaultLayout?: AgentLayout): Projection {
  const { catalog, packageId, home, environment, state } = sandbox;
  const { owned } = state;
  if (state === EMPTY_AGENT_STATE) throw new ModelfitError('not-applied', 'modelfit has changed nothing in this home');
  const layout = state.layout ?? (catalog ? createLayout(getManifest(catalog, packageId)) : defaultLayout);
  if (!layout) {
    const message = `a version 1 state does not record where the files of ${packageId} are; pass a catalog with that package`;
    throw new ModelfitError('unknown-package', message);
  }
  assertEditable(home, environment, layout);
  const uneditedFiles = Object.keys(layout.files).filter((name) => !owned.some(({ file }) => file === name));
  const outcomes = reconcileFiles(EMPTY_PROPOSAL, readSnapshots({ home, layout, owned, replaceable: uneditedFiles }));
  assertNoBlockExposure(outcomes);
  return {
    packageId,
    deployment: null,
    tracked: { layout, owned },
    layout,
    outcomes,
    ...summarizeProposal(EMPTY_PROPOSAL, outcomes),
  };
}

/** Whether a running agent must restart to follow `projection`. Only a contract can declare that its keys need none. */
export function requiresRestart({ outcomes, application }: Projection): boolean {
  const isReloaded = ({ changedLayers, file }: FileOutcome): boolean =>
    application.restart === 'not-required' &&
    !file.mergedFrom &&
    changedLayers.every((layer) => layer === 'optimization');
  return outcomes.some((outcome) => outcome.changed && !isReloaded(outcome));
}

/** Checks the content that the files are to have. The observers check it again once it is written. */
function assertPostconditions(config: AgentConfig, deployment: DeploymentPlan, outcomes: readonly FileOutcome[]): void {
  const getTargetData = (name: string): unknown => outcomes.find(({ file }) => file.name === name)?.target.data;
  const violation = describeDrift(checkPostconditions(config, deployment, getTargetData));
  if (violation) throw new ModelfitError('postcondition-unmet', `contract ${violation}; nothing was written`);
}

function listReplaceableFiles({ config }: Backup): string[] {
  return config.files.flatMap(({ name, user }) => (user.text && config.manifest.userOwned[name] ? [name] : []));
}

function summarizeProposal(
  { restart, claims, artifactFolders, promptFiles, notices }: Proposal,
  outcomes: readonly FileOutcome[],
): Pick<Projection, 'application' | 'notices'> {
  const decisions = outcomes.flatMap((outcome) => outcome.decisions);
  return { application: { restart, claims, decisions, artifactFolders, promptFiles }, notices };
}
