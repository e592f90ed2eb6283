import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { MatrixCell, MatrixVariant } from '../../../runtime/contract/generated/types.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import { SourceCatalog } from '../../catalog/source-catalog.ts';
import { openTemporaryCatalog, type TemporaryCatalog } from '../../catalog/temporary-catalog.ts';
import { mergeInputs } from '../../diagnose/remedies.ts';
import type { ProgressListener } from '../../qualify/progress.ts';
import { listServerDefinitions } from '../../qualify/servers/definitions.ts';
import { ServerPool } from '../../qualify/servers/server-pool.ts';
import { getPackage } from '../scaffold-profile.ts';
import { assertInputWorks, getPairingName, type MatrixContext, type Pairing, runVariant } from './pairings.ts';
import { ResultsFile } from './results.ts';
import { addSupportEntry, type FixedPairing, findSupportedProfileId, writeProfiles } from './support.ts';

const VARIANTS: readonly MatrixVariant[] = ['defaults', 'reasoning'];

export interface MatrixOptions {
  readonly root: string;
  /** Default: every package that has a remedy table. */
  readonly packageIds?: readonly string[];
  /** Each is SERVER or SERVER/CONFIGURATION. Default: every configuration of every server. */
  readonly serverNames?: readonly string[];
  /** Runs a variant again although it has a result for the pinned versions. */
  readonly rerun?: boolean;
  /** Records the results, and writes no profile or receipt. */
  readonly searchOnly?: boolean;
  readonly progress: ProgressListener;
}

/** The state of one agent on one server configuration after a run. */
export interface PairingReport {
  readonly name: string;
  readonly cells: readonly MatrixCell[];
  /** Why a variant was not run, or why a fix was not admitted. */
  readonly error?: string;
}

/**
 * Runs each selected agent on each selected server configuration, records the results, and supports a profile for what
 * can be fixed. It skips what an earlier run has completed. An error in one pairing does not end the others.
 */
export async function runMatrix(options: MatrixOptions): Promise<PairingReport[]> {
  const { root, progress } = options;
  using temporaryCatalog = await openTemporaryCatalog(root);
  await using serverPool = new ServerPool(root, progress);
  const context = { temporaryCatalog, serverPool, progress };
  const pairings = selectPairings(temporaryCatalog, options);

  const errors = new Map<string, string>();
  const attempt: StepRunner = async (pairing, runStep) => {
    try {
      await runStep();
      return true;
    } catch (error) {
      if (!(error instanceof ModelfitError)) throw error;
      errors.set(getPairingName(pairing), error.message);
      progress(`${getPairingName(pairing)}: ${error.message}`);
      return false;
    }
  };
  for (const packagePairings of Map.groupBy(pairings, ({ catalogPackage }) => catalogPackage).values()) {
    const searched: Pairing[] = [];
    for (const pairing of packagePairings) {
      if (await attempt(pairing, () => runVariants(context, pairing, options))) searched.push(pairing);
    }
    if (!options.searchOnly) await addSupportEntries(context, searched.flatMap(toFixedPairing), attempt);
  }
  return pairings.map((pairing) => {
    const name = getPairingName(pairing);
    return { name, cells: listCurrentResults(pairing), error: errors.get(name) };
  });
}

/** Runs one step for `pairing`. Returns false, and records the error, if the step throws a `ModelfitError`. */
type StepRunner = (pairing: Pairing, runStep: () => Promise<void>) => Promise<boolean>;

function selectPairings(temporaryCatalog: TemporaryCatalog, options: MatrixOptions): Pairing[] {
  const { root, packages, catalog } = temporaryCatalog;
  const configurations = listServerDefinitions(catalog).flatMap((definition) =>
    definition.spec.configurations.map((configuration) => {
      const names = [definition.metadata.id, `${definition.metadata.id}/${configuration.id}`];
      return { definition, configuration, names };
    }),
  );
  const knownNames = [...new Set(configurations.flatMap(({ names }) => names))];
  const { serverNames = knownNames } = options;
  const unknownName = serverNames.find((name) => !knownNames.includes(name));
  if (unknownName !== undefined) {
    throw new ModelfitError(
      'usage',
      `there is no server ${quote(unknownName)}: ${suggestName(unknownName, knownNames)}`,
    );
  }
  const selectedPackages =
    options.packageIds?.map((id) => getPackage(packages, id)) ??
    packages.filter(({ record }) => record.manifest.spec.qualification?.remedies);
  return selectedPackages.flatMap((catalogPackage) =>
    configurations
      .filter(({ names }) => names.some((name) => serverNames.includes(name)))
      .map(({ definition, configuration }) => ({
        catalogPackage,
        runtimeVersion: catalogPackage.record.manifest.spec.runtime.versions.at(-1) as string,
        definition,
        configuration,
        results: new ResultsFile(root, catalogPackage.id, definition.metadata.id),
      })),
  );
}

async function runVariants(context: MatrixContext, pairing: Pairing, { rerun }: MatrixOptions): Promise<void> {
  const completed = rerun ? [] : listCurrentResults(pairing).map(({ variant }) => variant);
  for (const variant of VARIANTS.filter((each) => !completed.includes(each))) {
    pairing.results.saveResult(await runVariant(context, pairing, variant));
  }
}

/** Returns the stored results of `pairing` that were run with the pinned versions of its agent and its server. */
function listCurrentResults({ results, configuration, definition, runtimeVersion }: Pairing): MatrixCell[] {
  return VARIANTS.flatMap((variant) => results.findResult(configuration.id, variant) ?? []).filter(
    (result) => result.runtimeVersion === runtimeVersion && result.server.version === definition.spec.version,
  );
}

/** An identity does not say whether reasoning is on, so one input must serve both variants. */
function toFixedPairing(pairing: Pairing): FixedPairing[] {
  const fixedResults = listCurrentResults(pairing).filter(({ outcome }) => outcome === 'fixed');
  const input = mergeInputs(fixedResults.map((result) => result.input ?? {}));
  return fixedResults[0] ? [{ ...pairing, server: fixedResults[0].server, fixedResults, input }] : [];
}

/** Gives each of `pairings`, which are of one package, a supported entry unless it has one. */
async function addSupportEntries(
  context: MatrixContext,
  pairings: readonly FixedPairing[],
  attempt: StepRunner,
): Promise<void> {
  const { root } = context.temporaryCatalog;
  const { packages } = await SourceCatalog.open({ root });
  const pending: FixedPairing[] = [];
  for (const pairing of pairings) {
    const profileId = findSupportedProfileId(getPackage(packages, pairing.catalogPackage.id), pairing);
    if (profileId) recordProfile(pairing, profileId);
    else if (await attempt(pairing, () => assertOtherVariantsWork(context, pairing))) pending.push(pairing);
  }
  if (pending.length === 0) return;

  await writeProfiles(context.temporaryCatalog, pending);
  using temporaryCatalog = await openTemporaryCatalog(root);
  for (const pairing of pending) {
    await attempt(pairing, async () => {
      recordProfile(pairing, await addSupportEntry({ ...context, temporaryCatalog }, pairing));
    });
  }
}

/** The qualification runs one variant. Another that worked must also work with the input that it has not been run with. */
async function assertOtherVariantsWork(context: MatrixContext, pairing: FixedPairing): Promise<void> {
  const qualifiedVariant = pairing.fixedResults.at(-1)?.variant;
  for (const { variant, outcome, input } of listCurrentResults(pairing)) {
    if (variant === qualifiedVariant || outcome === 'unfixed' || isDeepStrictEqual(input, pairing.input)) continue;
    await assertInputWorks(context, pairing, variant, pairing.input);
  }
}

function recordProfile({ results, fixedResults }: FixedPairing, profileId: string): void {
  for (const result of fixedResults) results.saveResult({ ...result, profileId });
}
