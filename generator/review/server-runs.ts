import { MATRIX_RESULTS_DIRECTORY, SERVER_DEFINITIONS_DIRECTORY } from '../../runtime/contract/bundle-paths.ts';
import type { MatrixCell, MatrixResultsV1, ServerDefinitionV1 } from '../../runtime/contract/generated/types.ts';
import { formatServingIdentity } from '../../runtime/contract/identity.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { describeInput, mergeInputs } from '../diagnose/remedies.ts';

/** The variants of one server configuration in which `modelfit matrix` observed the same outcome for one agent. */
export interface ServerRun
  extends Pick<MatrixCell, 'runtimeVersion' | 'server' | 'outcome' | 'observedAt' | 'failures'> {
  readonly packageId: string;
  readonly configurationId: string;
  readonly variants: readonly MatrixCell['variant'][];
  readonly settings: readonly string[];
  readonly triedSettings: readonly string[];
}

/** Returns the server definitions of `catalog` by id. */
export function readServerDefinitions(catalog: VerifiedCatalog): Map<string, ServerDefinitionV1> {
  const definitions = readDocuments<ServerDefinitionV1>(catalog, SERVER_DEFINITIONS_DIRECTORY);
  return new Map(definitions.map((definition) => [definition.metadata.id, definition]));
}

/** Lists the results of `modelfit matrix` that `catalog` stores. */
export function listServerRuns(catalog: VerifiedCatalog): ServerRun[] {
  return readDocuments<MatrixResultsV1>(catalog, MATRIX_RESULTS_DIRECTORY).flatMap(({ spec: { packageId, cells } }) =>
    [...Map.groupBy(cells, getMergeKey).values()].map((group) => mergeCells(packageId, group)),
  );
}

/** Unfixed cells merge only if their failures are equal, because the last failure is the one that nothing fixes. */
function getMergeKey({ server, runtimeVersion, outcome, failures }: MatrixCell): string {
  return JSON.stringify([formatServingIdentity(server), runtimeVersion, outcome, outcome === 'unfixed' && failures]);
}

function mergeCells(packageId: string, cells: readonly MatrixCell[]): ServerRun {
  const { configuration: configurationId, runtimeVersion, server, outcome, observedAt } = cells[0] as MatrixCell;
  const failures = cells.flatMap((cell) => cell.failures);
  return {
    packageId,
    configurationId,
    runtimeVersion,
    server,
    outcome,
    observedAt,
    variants: cells.map(({ variant }) => variant),
    failures: [...new Map(failures.map((failure) => [JSON.stringify(failure), failure])).values()],
    settings: describeInput(mergeInputs(cells.map(({ input = {} }) => input))),
    triedSettings: [...new Set(cells.flatMap(({ triedSettings = [] }) => triedSettings))],
  };
}

function readDocuments<Document>(catalog: VerifiedCatalog, directory: string): Document[] {
  const paths = catalog.listPaths().filter((path) => path.startsWith(`${directory}/`));
  return paths.map((path) => catalog.readJson<Document>(path));
}
