import { ModelfitError } from '../contract/errors.ts';
import type { AgentRuntimePackageV1 } from '../contract/generated/types.ts';
import validateDeployment from '../contract/generated/validators/deployment.js';
import { readDocument } from '../documents/read-document.ts';
import { openHome } from '../lifecycle/home.ts';
import { identify, identifyAll, type ServerProbe } from '../lifecycle/identify.ts';
import { migrate } from '../lifecycle/migrate.ts';
import type { ApplyOptions } from '../lifecycle/operations.ts';
import { apply, clone, rebuild, recover, restart, restore, unapply } from '../lifecycle/operations.ts';
import { AgentsError, type SandboxOptions, type WithAgents } from '../lifecycle/sandbox.ts';
import { readState } from '../lifecycle/state.ts';
import { status } from '../lifecycle/status.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import type { AgentProfileFlags } from './catalog-options.ts';
import { openChosenCatalog, readAgentProfileOptions, readAuthorization, readIdentity } from './catalog-options.ts';
import type { CatalogOptions } from './inputs.ts';
import {
  describeDeployments,
  describeDraft,
  describeMigration,
  describePreview,
  describeRestart,
  describeStatus,
  describeTransition,
} from './lifecycle-output.ts';
import { printNotice, printResult, setFailureExitCode } from './output.ts';

export type HomeOptions = CatalogOptions & {
  home: string;
  package?: string;
  openshell?: string;
  now?: Date;
  json?: boolean;
};

/** Returns the manifest of the package `packageId` that is installed with the tool, if there is one. */
export type ManifestFinder = (packageId: string) => Promise<AgentRuntimePackageV1 | undefined>;

type ApplyFlags = HomeOptions &
  AgentProfileFlags &
  Pick<ApplyOptions, 'apiKeyEnv' | 'allowUnqualified' | 'route' | 'gateway' | 'dryRun' | 'runtimeVersion'> & {
    identity?: string;
    deployment?: string;
    authorization?: string;
  };

export async function runApply(flags: ApplyFlags): Promise<void> {
  const { apiKeyEnv, allowUnqualified, route, gateway, dryRun, runtimeVersion } = flags;
  const options = await readSandboxOptions(flags);
  const applying = apply({
    ...options,
    ...(await readAgentProfileOptions(flags, options.catalog)),
    identity: flags.identity === undefined ? undefined : await readIdentity(flags.identity),
    deployment: flags.deployment === undefined ? undefined : readDocument(flags.deployment, validateDeployment),
    identityFile: flags.identity,
    runtimeVersion,
    authorization: flags.authorization && (await readAuthorization(flags.authorization)),
    apiKeyEnv,
    allowUnqualified,
    route,
    gateway,
    dryRun,
  });
  await printAgents(flags, applying, dryRun ? describePreview : describeTransition);
}

/** Only a version 1 state needs its package's manifest: from the catalog if that opens, else from `findShippedManifest`. */
export async function runUnapply(flags: HomeOptions, findShippedManifest?: ManifestFinder): Promise<void> {
  const [packageId] = Object.entries(readState(openHome(flags.home)).agents).find(([, { layout }]) => !layout) ?? [];
  const catalog = packageId ? await tryOpenCatalog(flags) : undefined;
  const manifest = packageId && !catalog ? await findShippedManifest?.(packageId) : undefined;
  await printAgents(
    flags,
    unapply({ home: flags.home, packageId: flags.package, catalog, manifest }),
    describeTransition,
  );
}

const CHANGES = { recover, rebuild };
const MERGES = { restore, clone };

export async function runChange(name: keyof typeof CHANGES, flags: HomeOptions): Promise<void> {
  await printAgents(flags, CHANGES[name](await readSandboxOptions(flags)), describeTransition, 'Nothing to recover.');
}

export async function runMerge(
  name: keyof typeof MERGES,
  flags: HomeOptions & { from: string; identity?: string },
): Promise<void> {
  const identity = flags.identity === undefined ? undefined : await readIdentity(flags.identity);
  const options = { ...(await readSandboxOptions(flags)), from: flags.from, identity };
  await printAgents(flags, MERGES[name](options), describeTransition);
}

export async function runRestart(flags: HomeOptions): Promise<void> {
  await printAgents(flags, restart(await readSandboxOptions(flags)), describeRestart, describeRestart(null));
}

export async function runStatus(flags: HomeOptions): Promise<void> {
  const result = await printAgents(flags, status(await readSandboxOptions(flags)), describeStatus);
  if (result?.summary !== 'converged') setFailureExitCode();
}

export async function runIdentify(
  flags: HomeOptions & { all?: boolean; provider?: string; runtimeVersion?: string },
  probeServer?: ServerProbe,
): Promise<void> {
  const { home, package: packageId, provider: operatorProviderId, runtimeVersion } = flags;
  const catalog = await openChosenCatalog(flags);
  const options = { catalog, home, packageId, operatorProviderId, runtimeVersion, probeServer };
  if (flags.all)
    return printResult(flags, { agents: await identifyAll(options) }, ({ agents }) => describeDeployments(agents));
  const draft = await identify(options);
  printResult(flags, draft, describeDraft);
  for (const { field, hint } of draft.unknown) printNotice(`Fill in ${field}: ${hint}.`);
}

export async function runMigrate(flags: HomeOptions & { choices: string }): Promise<void> {
  const options = { ...(await readSandboxOptions(flags)), choicesFile: flags.choices };
  printResult(flags, await migrate(options), describeMigration);
}

/** Prints and returns the result of `operation`. If it fails for some agents, prints the others' results and throws. */
async function printAgents<Result>(
  flags: HomeOptions,
  operation: Promise<WithAgents<Result> | null | undefined>,
  describeAgent: (result: Result) => string,
  emptyText: string = '',
): Promise<Result | null> {
  const describeAgents = (results: readonly Result[]): string => results.map(describeAgent).join('\n\n');
  try {
    const result = (await operation) ?? null;
    printResult(flags, result, () => (result ? describeAgents(result.agents ?? [result]) : emptyText));
    return result;
  } catch (error) {
    // The JSON form of the error has these results.
    if (error instanceof AgentsError && !flags.json) printResult({}, error.agents as Result[], describeAgents);
    throw error;
  }
}

async function tryOpenCatalog(flags: HomeOptions): Promise<VerifiedCatalog | undefined> {
  try {
    return await openChosenCatalog(flags);
  } catch (error) {
    if (error instanceof ModelfitError) return undefined;
    throw error;
  }
}

async function readSandboxOptions(flags: HomeOptions): Promise<SandboxOptions & { catalog: VerifiedCatalog }> {
  const { home, package: packageId, now, openshell: executable } = flags;
  return { catalog: await openChosenCatalog(flags), home, packageId, now, openshell: { executable } };
}
