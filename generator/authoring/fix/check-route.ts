import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type {
  QualificationReceiptV1,
  ServingIdentity,
  TrialCounts,
} from '../../../runtime/contract/generated/types.ts';
import { setServingIdentity } from '../../../runtime/contract/identity.ts';
import type { InputFragment, RemedyTable } from '../../../runtime/contract/remedies.ts';
import type { VerifiedCatalog } from '../../../runtime/resolver/catalog.ts';
import { isSelectable } from '../../../runtime/resolver/select.ts';
import { admitReceipt } from '../../admission/admit.ts';
import type { EntryChange } from '../../admission/entries.ts';
import { SourceCatalog } from '../../catalog/source-catalog.ts';
import type { TemporaryCatalog } from '../../catalog/temporary-catalog.ts';
import { readRecordDocument } from '../../compile/records.ts';
import {
  type AgentFailure,
  type Diagnosis,
  diagnoseRoute,
  getInput,
  type Replies,
  type UnfixedFailure,
} from '../../diagnose/diagnose.ts';
import { describeInput } from '../../diagnose/remedies.ts';
import { getRequestShape } from '../../diagnose/request-shape.ts';
import {
  type InstalledRoute,
  openRouteTarget,
  type RouteTarget,
  type RouteTargetOptions,
} from '../../diagnose/route-target.ts';
import { type EndpointFailure, explainFailure } from '../../qualify/failures/failure.ts';
import type { QualifyOptions } from '../../qualify/options.ts';
import type { Qualification } from '../../qualify/qualify.ts';
import { probeRoute } from '../../qualify/servers/probe.ts';
import { sumUsage, type Usage } from '../../qualify/usage.ts';
import { pinRuntimeVersion } from '../pin-version.ts';
import { getPackage } from '../scaffold-profile.ts';
import {
  type FixQualifyOptions,
  listFailureReasons,
  qualifyFixProfile,
  qualifyOnRoute,
  supportFixProfile,
  writeFixProfile,
} from './fix-profile.ts';

/** What one route's check needs. */
export interface CheckContext extends RouteTargetOptions {
  /** The catalog's bundle, and the same sources without evidence, which the trials run on. */
  readonly catalog: VerifiedCatalog;
  readonly temporaryCatalog: TemporaryCatalog;
  /** `script` if no confinement is available for a model's commands. */
  readonly replies: Replies;
  readonly qualifyProgress: QualifyOptions['progress'];
  /** Runs `work` on a copy of the catalog with the fixes so far. Its edits are kept only if it returns a fix. */
  stageFix(work: (root: string) => Promise<CheckResult>): Promise<CheckResult>;
}

export interface ReportedFailure {
  readonly reason: string;
  readonly cause?: EndpointFailure;
}

/** The result of checking one route. */
export interface RouteCheck {
  /** `fixable`: a fix is proven and staged. `unfixed`: the route fails, and nothing fixes it. */
  readonly outcome: 'works' | 'fixable' | 'unfixed';
  readonly failures: readonly ReportedFailure[];
  readonly fix?: {
    readonly profileId: string;
    /** Empty if the fix is to remove the profile. */
    readonly settings: readonly string[];
    /** Absent for a profile that the catalog already supported. */
    readonly evidence?: { readonly before: TrialCounts; readonly after: TrialCounts };
    /** The serving identity for which the catalog supports the profile, if it selects on one. */
    readonly server?: ServingIdentity;
    readonly entryChanges: readonly EntryChange[];
    /** Set if the profile was the route's already, and only its expired receipt is renewed. */
    readonly renewal?: true;
  };
  /** Set if only scripted replies were used: why, and so what is unproven. */
  readonly scriptedBecause?: string;
  /** For a bug report: the smallest failing request without its text, and the settings that were tried. */
  readonly report?: { readonly request: unknown; readonly triedSettings: readonly string[] };
  readonly usage: { readonly diagnosis: Usage; readonly qualification?: Usage };
}

export type CheckResult = Omit<RouteCheck, 'usage'> & { readonly qualificationUsage?: Usage };

type StagedContext = CheckContext & { readonly root: string };

/** The route under check. */
interface Subject {
  readonly route: InstalledRoute;
  readonly target: RouteTarget;
  readonly appliedProfileId: string | undefined;
}

/** A profile of the catalog with which the endpoint accepts every request. */
interface KnownProfile {
  readonly result: CheckResult;
  readonly input: InputFragment;
  /** The model's output was faulty with the profile, which another setting may correct. */
  readonly hasOutputFault: boolean;
}

const NO_CONFINEMENT = "no confinement is available for a model's commands";

/**
 * Runs the agent on `route` as it is deployed, with the profile `appliedProfileId` if there is one. If that fails, finds
 * a fix, proves it and stages it. Throws for a failure that no profile can fix, such as a bad key.
 */
export async function checkRoute(
  context: CheckContext,
  configuredRoute: InstalledRoute,
  appliedProfileId: string | undefined,
): Promise<RouteCheck> {
  // A search proves a fix for this route alone, not for every route to such a server.
  const route = { ...configuredRoute, identity: setServingIdentity(configuredRoute.identity, undefined) };
  const target = await openRouteTarget(context.temporaryCatalog, route, context);
  const { qualificationUsage, ...result } = await findResult(context, { route, target, appliedProfileId });
  return { ...result, usage: { diagnosis: target.getUsage(), qualification: qualificationUsage } };
}

async function findResult(context: CheckContext, subject: Subject): Promise<CheckResult> {
  const renewal = await renewExpiredProfile(context, subject);
  if (renewal?.fix) return renewal;
  const known = await tryKnownProfile(context, subject);
  if (known && !known.hasOutputFault) return known.result;

  const diagnosis = await diagnoseRoute(subject.target, context.replies);
  const { fixed, unfixed, modelFailure } = diagnosis;
  if (unfixed) return reportUnfixed(subject, diagnosis, unfixed);
  if (known && (modelFailure || isDeepStrictEqual(getInput(fixed), known.input))) return known.result;
  if (fixed.length > 0) return context.stageFix((root) => proveFix({ ...context, root }, subject, diagnosis));
  return checkAppliedProfile(context, subject, diagnosis);
}

/** Qualifies the route's profile again if its receipt has expired. The result has no `fix` if that run does not pass. */
async function renewExpiredProfile(context: CheckContext, { route }: Subject): Promise<CheckResult | undefined> {
  const { catalog, replies } = context;
  const { resolution, contexts } = catalog.explain(route.identity);
  if (resolution.outcome !== 'refused' || resolution.code !== 'expired') return undefined;
  const { packageId } = route.identity.agentRuntime;
  const entryId = contexts.find((each) => each.covers && isSelectable(each))?.entryId;
  const profileId = entryId && catalog.getSupportEntry(packageId, entryId).document.spec.profile?.id;
  if (!profileId) return undefined;

  const failures = [{ reason: resolution.message }];
  const settings = describeInput(catalog.getProfile(packageId, profileId).document.spec.application.input);
  return context.stageFix(async (root) => {
    const runs = await qualifyFixProfile(getQualifyOptions({ ...context, root }), profileId, route, replies);
    const { ok, receipt } = runs.at(-1) ?? {};
    if (!ok || !receipt) return { outcome: 'unfixed', failures };
    const entryChanges = await admitReceipt({ root, receipt: receipt.metadata.id });
    return {
      outcome: 'fixable',
      failures,
      fix: { profileId, settings, evidence: countTrials(receipt), entryChanges, renewal: true },
      scriptedBecause: describeFailedModelRun(runs) ?? describeScriptedReason(replies, undefined),
      qualificationUsage: sumUsage(runs.flatMap(({ usage }) => usage ?? [])),
    };
  });
}

/** Tries the profile that the catalog supports for the route or its server. Returns undefined if it is no fix. */
async function tryKnownProfile(
  { catalog, replies }: CheckContext,
  { route: { identity, apiKey }, target, appliedProfileId }: Subject,
): Promise<KnownProfile | undefined> {
  const { endpoint, model } = identity.inference;
  const server = await probeRoute(catalog, { url: endpoint.url, modelId: model.id, apiKey });
  const resolution = catalog.resolve(setServingIdentity(identity, server));
  if (resolution.outcome !== 'profile') return undefined;
  const { profileId } = resolution;
  const { application, selection } = catalog.getProfile(identity.agentRuntime.packageId, profileId).document.spec;
  const isApplied = appliedProfileId === profileId;
  const baselineFailure = isApplied ? undefined : await target.runApplication(undefined, replies);
  if (!isApplied && !baselineFailure?.cause) return undefined;

  // The profile may have been proven with scripted replies, for a model that cannot pass.
  const modelFailure = replies === 'model' ? await target.runApplication(application, 'model') : undefined;
  const needsScript = replies === 'script' || modelFailure !== undefined;
  if (modelFailure?.cause?.kind === 'rejected' || (needsScript && (await target.runApplication(application, 'script'))))
    return undefined;
  const scriptedBecause = describeScriptedReason(replies, modelFailure);
  const fix = {
    profileId,
    settings: describeInput(application.input),
    server: selection.servers && server,
    entryChanges: [],
  };
  const result: CheckResult = baselineFailure
    ? { outcome: 'fixable', failures: [toReportedFailure(baselineFailure)], fix, scriptedBecause }
    : { outcome: 'works', failures: [], scriptedBecause };
  return { result, input: application.input, hasOutputFault: modelFailure?.cause !== undefined };
}

/** Writes the profile that `diagnosis` found to the catalog at `context.root`, qualifies it and supports it. */
async function proveFix(
  context: StagedContext,
  { route, target }: Subject,
  diagnosis: Diagnosis,
): Promise<CheckResult> {
  const { root } = context;
  const { fixed, modelFailure, replies } = diagnosis;
  const profileId = await writeFixProfile(root, { route, table: target.table as RemedyTable, fixed });
  const runs = await qualifyFixProfile(getQualifyOptions(context), profileId, route, replies);
  const { ok, receipt } = runs.at(-1) ?? {};
  const settings = describeInput(getInput(fixed));
  const qualificationUsage = sumUsage(runs.flatMap(({ usage }) => usage ?? []));
  // The failure was transient: the agent passed every trial without the profile.
  if (receipt?.spec.contexts.every(({ removalConditionMet }) => removalConditionMet)) {
    return { outcome: 'works', failures: [], qualificationUsage };
  }
  if (!ok || !receipt) {
    const reasons = listFailureReasons(receipt).join('; ') || 'the failure did not repeat without it';
    throw new ModelfitError(
      'not-admissible',
      `${settings.join(', ')} fixed one run, but did not pass qualification: ${reasons}`,
    );
  }
  const entryChanges = await supportFixProfile(root, receipt, listCoveringEntries(context.catalog, route));
  return {
    outcome: 'fixable',
    failures: fixed.map(toReportedFailure),
    fix: { profileId, settings, evidence: countTrials(receipt), entryChanges },
    scriptedBecause: describeFailedModelRun(runs) ?? describeScriptedReason(context.replies, modelFailure),
    qualificationUsage,
  };
}

/** The agent works without a profile. If it fails with the applied one, the fix is to remove that. */
async function checkAppliedProfile(
  context: CheckContext,
  { route, target, appliedProfileId: profileId }: Subject,
  { replies, modelFailure }: Diagnosis,
): Promise<CheckResult> {
  const works: CheckResult = {
    outcome: 'works',
    failures: [],
    scriptedBecause: describeScriptedReason(context.replies, modelFailure),
  };
  const { packages, tree } = context.temporaryCatalog;
  const { profiles, acceptance } = getPackage(packages, route.identity.agentRuntime.packageId);
  const profile = profileId && profiles.get(profileId);
  if (!profileId || !profile) return works;
  const failure = await target.runApplication(readRecordDocument(tree, profile).spec.application, replies);
  if (!failure?.cause) return works;

  const error = new ModelfitError(
    'not-admissible',
    `${explainFailure(failure.cause)}\nThe profile ${profileId} is the cause. Remove it with \`modelfit unapply\`.`,
  );
  // Scripted replies never admit an entry without a profile.
  if (replies === 'script') throw error;
  return context.stageFix(async (root) => {
    await pinRuntimeVersion(await SourceCatalog.open({ root }), route.identity.agentRuntime);
    // The id of a profile's criteria names the agent without that profile.
    const criteriaId = acceptance.get(profile.acceptanceRef)?.id as string;
    const run = await qualifyOnRoute(getQualifyOptions({ ...context, root }), criteriaId, route, replies);
    if (!run.ok || !run.receipt) throw error;
    const entryChanges = await supportFixProfile(root, run.receipt, listCoveringEntries(context.catalog, route));
    const fix = { profileId, settings: [], entryChanges };
    return { outcome: 'fixable', failures: [toReportedFailure(failure)], fix, qualificationUsage: run.usage };
  });
}

function getQualifyOptions({
  root,
  stallSeconds,
  alreadySandboxed,
  qualifyProgress,
}: StagedContext): FixQualifyOptions {
  return { root, stallSeconds, alreadySandboxed, progress: qualifyProgress };
}

function reportUnfixed({ route, target }: Subject, { fixed }: Diagnosis, unfixed: UnfixedFailure): CheckResult {
  if (!target.table && unfixed.cause) {
    throw new ModelfitError(
      'not-qualifiable',
      `${explainFailure(unfixed.cause)}\nThe catalog's package ${route.identity.agentRuntime.packageId} has no remedy ` +
        'table, so no setting was tried. If it is from an earlier release, run `modelfit update`.',
    );
  }
  const inputs = [getInput(fixed), ...unfixed.triedRemedies.map(({ input }) => input)];
  return {
    outcome: 'unfixed',
    failures: [...fixed, unfixed].map(toReportedFailure),
    report: {
      request: getRequestShape(unfixed.request),
      triedSettings: [...new Set(inputs.flatMap((input) => describeInput(input)))],
    },
  };
}

/** Returns the active entries that cover `route`. The agent has just failed with what they select. */
function listCoveringEntries(catalog: VerifiedCatalog, { identity }: InstalledRoute): string[] {
  const { contexts } = catalog.explain(identity);
  return [
    ...new Set(
      contexts.filter(({ covers, eligibility }) => covers && eligibility === 'active').map(({ entryId }) => entryId),
    ),
  ];
}

/** Returns the counts of the scenario that the baseline failed most often. */
function countTrials({ spec }: QualificationReceiptV1): NonNullable<RouteCheck['fix']>['evidence'] {
  const scenarios = spec.contexts.flatMap((context) => context.scenarios);
  const [worst] = scenarios.toSorted((a, b) => (b.before?.failed ?? 0) - (a.before?.failed ?? 0));
  return worst?.before && { before: worst.before, after: worst.after };
}

/** `qualifyFixProfile` makes a second run, with scripted replies, only if the model fails the first. */
function describeFailedModelRun([modelRun, scriptedRun]: readonly Qualification[]): string | undefined {
  return scriptedRun && `the model did not pass every trial: ${listFailureReasons(modelRun?.receipt).join('; ')}`;
}

function describeScriptedReason(replies: Replies, modelFailure: AgentFailure | undefined): string | undefined {
  if (replies === 'script') return NO_CONFINEMENT;
  return modelFailure && `the model did not pass: ${modelFailure.reason}`;
}

function toReportedFailure({ reason, cause }: AgentFailure): ReportedFailure {
  return { reason, cause };
}
