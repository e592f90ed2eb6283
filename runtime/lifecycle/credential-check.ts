import { isDeepStrictEqual } from 'node:util';
import { formatDataPath } from '../config-editor/edit-path.ts';
import { ModelfitError } from '../contract/errors.ts';
import isCredentialBindings from '../contract/generated/guards/credential-bindings.js';
import type { CredentialBinding, DeploymentPlan, OwnedKey } from '../contract/generated/types.ts';
import { isSafeToEcho } from '../documents/secrets.ts';
import { getDataAt } from '../util/data.ts';
import { type AgentConfig, applyOutcomes, listDocuments } from './agent-config.ts';
import { awaitInOrder, queryHelper } from './helpers.ts';
import { getCalledUrl } from './plan.ts';
import {
  type CredentialPair,
  type ExistingPairs,
  findExposedCredentials,
  findNewPairs,
  getOrigin,
  isEndpointOfCredential,
} from './reconcile/credentials.ts';
import { describeKey, listLeaves } from './reconcile/key-paths.ts';
import type { FileOutcome } from './reconcile/reconcile.ts';
import { type AgentDocument, getVariableDefinitions, redactView } from './reconcile/redaction.ts';

export interface ProposedChange {
  readonly deployment: DeploymentPlan;
  /** The home's configuration before the change. */
  readonly config: AgentConfig;
  /** The configuration of the backup that the change merges. */
  readonly backup?: AgentConfig;
  readonly outcomes: readonly FileOutcome[];
}

interface ReportedPair extends CredentialPair {
  /** Names the credential in a message. */
  readonly description: string;
  /** The variable that holds the credential. */
  readonly variable?: string;
}

/** The advice that ends a refusal. `restore` and `clone` have no `--api-key-env`. */
const REMEDIES = {
  unnamedKey:
    'Name the variable that holds the new key with --api-key-env, or give the identity another inSandbox.providerKey',
  namedKey: 'Remove that credential or that URL from the config, or give the identity another inSandbox.providerKey',
  backup: 'Give it the same URL in the home and in the backup, or remove it from its config',
} as const;

/**
 * Throws `credential-exposure` if `change` would send a credential to an origin that it did not reach before, unless a
 * route names that credential for that origin. The pairs come from the package's credentials helper, else from its key
 * patterns. Returns the outcomes to write.
 */
export async function checkCredentials(change: ProposedChange): Promise<readonly FileOutcome[]> {
  const { deployment, config, outcomes } = change;
  const helper = config.manifest.helpers?.credentials;
  if (!helper) {
    assertNoBlockExposure(outcomes);
    return outcomes;
  }
  if (outcomes.some(({ changed }) => changed)) await assertNoReportedExposure(change, helper);
  const namedVariables = new Set(deployment.routes.flatMap(({ plan }) => plan.route.apiKeyEnv ?? []));
  return outcomes.map((outcome) => markImplicitOrigins(outcome, [...namedVariables]));
}

/** The check by key patterns alone, which needs no catalog. */
export function assertNoBlockExposure(outcomes: readonly FileOutcome[]): void {
  for (const { file, target, owned } of outcomes) {
    const [exposed] = findExposedCredentials(file, target, owned);
    if (!exposed) continue;
    const description = `${file.path}: the credential at ${describeKey(exposed.path)}`;
    throw createExposureError(description, exposed.origin, file.mergedFrom ? REMEDIES.backup : REMEDIES.unnamedKey);
  }
}

async function assertNoReportedExposure(
  { deployment, config, backup, outcomes }: ProposedChange,
  helper: string,
): Promise<void> {
  const [proposed, existing] = await Promise.all([
    listReportedPairs(applyOutcomes(config, outcomes), 'current', helper),
    awaitInOrder([config, ...(backup ? [backup] : [])].map((source) => listExistingPairs(source, helper))),
  ]);
  const writtenValues = new Set(outcomes.flatMap(({ owned }) => owned.flatMap(({ value }) => listValueIds(value))));
  const namedKeys = deployment.routes.flatMap(({ plan: { route, identity } }) =>
    route.apiKeyEnv ? [{ variable: route.apiKeyEnv, origin: getOrigin(getCalledUrl(identity)) }] : [],
  );
  const namedPairs = new Set(namedKeys.map(({ variable, origin }) => `${variable} ${origin}`));
  const isNamedByPlan = ({ variable, origin }: ReportedPair): boolean => namedPairs.has(`${variable} ${origin}`);
  const exposed = findNewPairs(existing, proposed).find(
    (pair) => !isNamedByPlan(pair) && !writtenValues.has(pair.credential),
  );
  if (!exposed) return;
  const hasNamedKey = namedKeys.some(
    ({ variable, origin }) => variable === exposed.variable || origin === exposed.origin,
  );
  const routeRemedy = hasNamedKey ? REMEDIES.namedKey : REMEDIES.unnamedKey;
  throw createExposureError(exposed.description, exposed.origin, backup ? REMEDIES.backup : routeRemedy);
}

async function listExistingPairs(config: AgentConfig, helper: string): Promise<ExistingPairs> {
  const hasEdits = config.files.some(({ intact }) => intact.length > 0);
  const versions = hasEdits ? (['current', 'user'] as const) : (['current'] as const);
  const [current = [], user = current] = await awaitInOrder(
    versions.map((version) => listReportedPairs(config, version, helper)),
  );
  return { current, user };
}

async function listReportedPairs(
  config: AgentConfig,
  version: 'current' | 'user',
  helper: string,
): Promise<ReportedPair[]> {
  const { catalog, packageId, manifest, environment } = config;
  const documents = listDocuments(config, version);
  const request = { operation: 'credentials', input: {}, ...redactView(manifest, documents, environment) } as const;
  const { bindings } = await queryHelper({ catalog, packageId, helper, request }, isCredentialBindings);
  const definitions = getVariableDefinitions(manifest, documents);
  return bindings.flatMap((binding) => expandBinding(binding, config, documents, definitions));
}

/** The helper sees no secret, so core substitutes the values. A secret is then recognized under any key or name. */
function expandBinding(
  { credential, url, builtIn }: CredentialBinding,
  { files }: AgentConfig,
  documents: readonly AgentDocument[],
  definitions: ReadonlyMap<string, readonly unknown[]>,
): ReportedPair[] {
  const pair = { origin: getOrigin(url), isAllowedIfUnused: builtIn };
  if (credential.id !== undefined) {
    return [{ ...pair, credential: `id ${credential.id}`, description: `the stored credential ${credential.id}` }];
  }
  if (credential.variable !== undefined) {
    const { variable } = credential;
    const variablePair = { ...pair, variable, description: `the credential in the variable ${variable}` };
    // A backup may use the same variable for another key, so a value in a file is checked as well as the name.
    const valueIds = listValueIds(definitions.get(variable));
    return [
      { ...variablePair, credential: `variable ${variable}` },
      ...valueIds.map((id) => ({ ...variablePair, credential: id, isAllowedIfUnused: true })),
    ];
  }
  const displayPath = files.find(({ name }) => name === credential.file)?.path ?? credential.file;
  const description = `${displayPath}: the credential at ${formatDataPath(credential.path)}`;
  const value = getDataAt(documents.find(({ name }) => name === credential.file)?.data, credential.path);
  return listValueIds(value).map((id) => ({ ...pair, credential: id, description }));
}

/** Returns an identifier for each non-empty string and each number in `value`. */
function listValueIds(value: unknown): string[] {
  return listLeaves(value, []).flatMap(({ leaf }) => (leaf && leaf !== true ? [`value ${String(leaf)}`] : []));
}

/**
 * Marks each endpoint key that only spells out the origin that its block had implicitly, as a built-in provider does.
 * The key patterns take that for a change of origin, and `unapply` has no helper to ask.
 */
function markImplicitOrigins(outcome: FileOutcome, namedVariables: readonly string[]): FileOutcome {
  const { file, target, owned } = outcome;
  const unmoved = findExposedCredentials(file, target, owned).filter(
    ({ value }) => !namedVariables.some((name) => String(value).includes(name)),
  );
  const previous = (file.mergedFrom ?? [file]).flatMap(({ intact }) => intact.filter((key) => key.keepsOrigin));
  const isImplicitOrigin = ({ path, value }: OwnedKey): boolean =>
    unmoved.some((pair) => isEndpointOfCredential(file, path, pair.path)) ||
    previous.some((key) => isDeepStrictEqual(key.path, path) && getOrigin(key.value) === getOrigin(value));
  return { ...outcome, owned: owned.map((key) => (isImplicitOrigin(key) ? { ...key, keepsOrigin: true } : key)) };
}

function createExposureError(description: string, origin: string, remedy: string): ModelfitError {
  const destination = URL.canParse(origin) && isSafeToEcho(origin) ? `another origin, ${origin}` : 'another origin';
  return new ModelfitError('credential-exposure', `${description} would be sent to ${destination}. ${remedy}`);
}
