import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  InputFragment,
  Remedy,
  RemedyContext,
  RemedyTable,
  RequestBody,
} from '../../runtime/contract/remedies.ts';
import { type EndpointFailure, isOutputFailure } from '../qualify/failures/failure.ts';
import { listCandidates } from './candidates.ts';
import { applyRemedies, includesInput, mergeInputs } from './remedies.ts';
import { type Endpoint, findRequestRemedies, isStillFailing } from './request-remedies.ts';

/** Who writes the replies that the agent receives. The endpoint judges its requests in both cases. */
export type Replies = 'model' | 'script';

/** The first failure of one run of the agent. */
export interface AgentFailure {
  readonly reason: string;
  /** Absent if the endpoint did nothing wrong, as with a model that is too weak. */
  readonly cause?: EndpointFailure;
  /** The request that failed, or else the last one. */
  readonly request?: RequestBody;
}

/** One route of one agent. */
export interface DiagnosisTarget {
  readonly endpoint: Endpoint;
  /** Absent if the package has no remedy table. */
  readonly table?: RemedyTable;
  readonly providerKey: string;
  readonly modelSettings: RemedyContext['modelSettings'];
  readonly knownInputs: readonly InputFragment[];
  /** Runs the real agent with the contract `input` through a tool call and a second turn. */
  runAgent(input: InputFragment, replies: Replies): Promise<AgentFailure | undefined>;
}

/** A failure of the agent, and the remedies that fix it. */
export interface FixedFailure extends AgentFailure {
  readonly remedies: readonly Remedy[];
}

/** A failure that nothing fixes. Its `request` is the smallest one found that fails. */
export interface UnfixedFailure extends AgentFailure {
  readonly triedRemedies: readonly Remedy[];
}

export interface Diagnosis {
  /** In the order in which they appeared. */
  readonly fixed: readonly FixedFailure[];
  readonly unfixed?: UnfixedFailure;
  /** The replies of the last run. */
  readonly replies: Replies;
  /** Why the run with the model's own replies failed, if it was repeated with scripted ones. */
  readonly modelFailure?: AgentFailure;
}

/** No endpoint has this many independent faults, so it ends a search on an endpoint that fails at random. */
const MAX_FIXED_FAILURES = 12;

/**
 * Finds a minimal contract input with which the agent works on `target`. If the model is what fails, the diagnosis goes
 * on with scripted replies, which still show whether the endpoint accepts every request.
 */
export async function diagnoseRoute(target: DiagnosisTarget, replies: Replies): Promise<Diagnosis> {
  const diagnosis = await fixFailures(target, replies, [], []);
  const { fixed, unfixed } = diagnosis;
  if (!unfixed) return { ...diagnosis, fixed: await removeRedundantRemedies(target, diagnosis) };
  if (replies === 'script' || !isModelFailure(unfixed)) return diagnosis;

  // Only a run with the model's replies could show that a remedy for its output helps.
  const scripted = await fixFailures(
    target,
    'script',
    fixed.filter((failure) => !isModelFailure(failure)),
    [],
  );
  if (scripted.unfixed) return scripted;
  if (scripted.fixed.length === 0 && unfixed.cause) return diagnosis;
  return { ...scripted, fixed: await removeRedundantRemedies(target, scripted), modelFailure: unfixed };
}

/** Returns the contract input that has the remedies of all `fixed` failures. */
export function getInput(fixed: readonly FixedFailure[]): InputFragment {
  return mergeInputs(fixed.flatMap(({ remedies }) => remedies.map(({ input }) => input)));
}

/**
 * Runs the agent with the remedies so far, fixes its first failure and repeats, since one failure can hide the next.
 * Where a later failure has no fix, each remedy that may have caused it is excluded in turn.
 */
async function fixFailures(
  target: DiagnosisTarget,
  replies: Replies,
  fixed: readonly FixedFailure[],
  excluded: readonly InputFragment[],
): Promise<Diagnosis> {
  const failure = await runAgent(target, fixed, replies);
  if (!failure) return { fixed, replies };

  const attempt = async (excludedNow: readonly InputFragment[]): Promise<Diagnosis> => {
    const result = await findRemedies(target, replies, failure, fixed, excludedNow);
    if ('triedRemedies' in result) return { fixed, replies, unfixed: result };
    const diagnosis = await fixFailures(target, replies, [...fixed, result], excludedNow);
    const suspect = diagnosis.unfixed && findSuspect(target, result, diagnosis.unfixed, replies);
    if (!suspect) return diagnosis;
    const alternative = await attempt([...excludedNow, suspect.input]);
    return alternative.unfixed ? diagnosis : alternative;
  };
  return attempt(excluded);
}

async function findRemedies(
  target: DiagnosisTarget,
  replies: Replies,
  failure: AgentFailure,
  fixed: readonly FixedFailure[],
  excluded: readonly InputFragment[],
): Promise<FixedFailure | UnfixedFailure> {
  const { endpoint, table, providerKey, modelSettings, knownInputs } = target;
  const { request, cause } = failure;
  if (!table || !request || cause?.kind === 'wrong-api' || fixed.length >= MAX_FIXED_FAILURES) {
    return { ...failure, triedRemedies: [] };
  }
  const input = getInput(fixed);
  const context = { api: endpoint.protocol.api, providerKey, request, input, modelSettings };
  const isAllowed = (remedy: Remedy): boolean =>
    !includesInput(input, remedy.input) && !excluded.some((fragment) => isDeepStrictEqual(fragment, remedy.input));

  // A remedy whose effect cannot be predicted from the request can be tried only by running the agent.
  const agentRemedies = table.listRemedies(context).filter((remedy) => !remedy.transformRequest && isAllowed(remedy));
  const tryAgentRemedies = async (): Promise<FixedFailure | undefined> => {
    for (const remedy of agentRemedies) {
      const candidate = { ...failure, remedies: [remedy] };
      const next = await runAgent(target, [...fixed, candidate], replies);
      if (!next || (next.cause && next.cause.kind !== cause?.kind)) return candidate;
    }
    return undefined;
  };
  // Most of them change how a response is read, so they come first only where there was a response to read.
  const hasResponse = cause?.kind !== 'rejected' && cause?.kind !== 'stall';
  const fixedByReading = hasResponse && (await tryAgentRemedies());
  if (fixedByReading) return fixedByReading;
  if (!cause) return { ...failure, triedRemedies: agentRemedies };

  const result = await findRequestRemedies(endpoint, { context, failure: cause, table, knownInputs, isAllowed });
  if (result.remedies) return { ...failure, remedies: result.remedies };
  const triedRemedies = [...agentRemedies, ...result.triedRemedies];
  const unfixed = { ...failure, cause: result.failure, request: result.smallestRequest, triedRemedies };
  return (!hasResponse && (await tryAgentRemedies())) || unfixed;
}

/** A remedy that the user's own setting rules out is a failure without a request, so that another one is tried. */
async function runAgent(
  target: DiagnosisTarget,
  fixed: readonly FixedFailure[],
  replies: Replies,
): Promise<AgentFailure | undefined> {
  try {
    return await target.runAgent(getInput(fixed), replies);
  } catch (error) {
    const isConflict = error instanceof ModelfitError && ['user-conflict', 'helper-refused'].includes(error.code);
    if (!isConflict || fixed.length === 0) throw error;
    return { reason: `the fix cannot be applied: ${error.message}` };
  }
}

/** Returns a remedy of `earlier` that may be the reason for `later`: one that changes a field of its request. */
function findSuspect(
  { endpoint }: DiagnosisTarget,
  earlier: FixedFailure,
  later: UnfixedFailure,
  replies: Replies,
): Remedy | undefined {
  const { request } = later;
  if (!request) return earlier.remedies.at(-1);
  // Without a cause, a model's failure is taken to be its own. A script does not fail by itself.
  if (!later.cause) return replies === 'script' ? earlier.remedies.at(-1) : undefined;
  const minimal = endpoint.protocol.createMinimalRequest(request);
  const isInvolved = (field: string): boolean => !isDeepStrictEqual(request[field], minimal[field]);
  return listCandidates(earlier.request ?? {}, earlier.remedies, []).find(({ fields }) => fields.some(isInvolved))
    ?.remedy;
}

/** Each remedy was necessary when it was found, but a later one may fix the same failure. */
async function removeRedundantRemedies(
  target: DiagnosisTarget,
  { fixed, replies }: Diagnosis,
): Promise<readonly FixedFailure[]> {
  let kept = fixed;
  for (const [index, { remedies, request, cause }] of fixed.slice(0, -1).entries()) {
    for (const remedy of remedies) {
      const reduced = kept.map((failure) => ({
        ...failure,
        remedies: failure.remedies.filter((other) => other !== remedy),
      }));
      const others = reduced.slice(index).flatMap((failure) => failure.remedies);
      const canResend = request && cause && remedy.transformRequest;
      if (canResend && (await isStillFailing(target.endpoint, applyRemedies(request, others), cause))) continue;
      if (!(await runAgent(target, reduced, replies))) kept = reduced;
    }
  }
  return kept;
}

/** Whether the endpoint accepted every request, so that the fault may be the model's. */
function isModelFailure({ cause, request }: AgentFailure): boolean {
  return cause ? isOutputFailure(cause) : request !== undefined;
}
