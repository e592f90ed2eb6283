import type { InferenceIdentityV1, ResolutionV1 } from '../contract/generated/types.ts';
import { DiagnosticsError } from '../documents/diagnostics.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import { findNearMisses } from '../resolver/near-miss.ts';
import { createRefusal } from '../resolver/resolutions.ts';
import { assertTrustNotExpired } from '../resolver/resolve.ts';
import { describeBundleDifferences, verifyBundle } from '../resolver/sealed-files.ts';
import { EvaluationTime } from '../resolver/select.ts';
import { pluralize, quoteShellArgument } from '../util/text.ts';
import { type AgentProfileFlags, readAgentProfileOptions } from './catalog-options.ts';
import { type CatalogOptions, locateBundle, readAuthorizationFile, readIdentityFile } from './inputs.ts';
import { printNotice, printResult, setFailureExitCode } from './output.ts';
import { describeExplanation, describeResolution, describeSeal } from './resolver-output.ts';

interface ResolveCommandOptions extends CatalogOptions, AgentProfileFlags {
  readonly identity: string;
  readonly authorization?: string;
  readonly explain?: boolean;
  readonly now?: Date;
  readonly json?: boolean;
}

type ResolveOutput = ResolutionV1 & { nearMisses?: string[]; explanation?: Parameters<typeof describeExplanation>[0] };

export async function runResolve(options: ResolveCommandOptions): Promise<void> {
  const output = await resolveIdentityFile(locateBundle(options).open(), options);
  printResult(options, output, ({ explanation, nearMisses }) =>
    [describeResolution(output, nearMisses), ...(explanation ? [describeExplanation(explanation)] : [])].join('\n\n'),
  );
  if (output.outcome === 'refused') setFailureExitCode();
}

async function resolveIdentityFile(catalog: VerifiedCatalog, options: ResolveCommandOptions): Promise<ResolveOutput> {
  const identity = tryReadIdentity(options.identity);
  if (identity instanceof DiagnosticsError) {
    printNotice(identity.message);
    return createRefusal(catalog, 'invalid-identity', `${options.identity} is not a valid identity`);
  }
  const settings = {
    ...(await readAgentProfileOptions(options, catalog)),
    now: options.now,
    authorization: options.authorization && readAuthorizationFile(options.authorization),
  };
  if (!options.explain) {
    const resolved = insertIdentityPath(options.identity, catalog.resolve(identity, settings));
    const hasNoProfile = resolved.outcome === 'unqualified' && resolved.applicable.length === 0;
    const nearMisses = hasNoProfile ? findNearMisses(catalog, identity) : [];
    return nearMisses.length > 0 ? { ...resolved, nearMisses } : resolved;
  }
  const { resolution, ...explanation } = catalog.explain(identity, settings);
  return { ...insertIdentityPath(options.identity, resolution), explanation };
}

function tryReadIdentity(file: string): InferenceIdentityV1 | DiagnosticsError {
  try {
    return readIdentityFile(file);
  } catch (error) {
    if (error instanceof DiagnosticsError) return error;
    throw error;
  }
}

/** Puts the identity's real path into the suggested command. The library does not know that path. */
function insertIdentityPath(file: string, resolution: ResolutionV1): ResolutionV1 {
  if (resolution.outcome !== 'unqualified') return resolution;
  const qualifyCommand = resolution.qualifyCommand?.replace(/(?<=--identity )\S+/, () => quoteShellArgument(file));
  return { ...resolution, qualifyCommand };
}

export function runVerify(options: CatalogOptions & { now?: Date; json?: boolean }): void {
  const { trust, open } = locateBundle(options);
  assertTrustNotExpired(trust, new EvaluationTime(options.now?.getTime() ?? Date.now()));
  const catalog = open();
  const differences = verifyBundle(catalog);
  const lines = describeBundleDifferences(differences);
  const { sequence, development } = catalog;
  const verified = lines.length === 0;
  const files = verified ? catalog.listPaths().length + catalog.shards.length : undefined;
  printResult(options, { verified, sequence, development, files, ...differences }, () =>
    files ? `Verified ${pluralize(files, 'file')} (${describeSeal(catalog)}).` : lines.join('\n'),
  );
  if (!verified) setFailureExitCode();
}
