// Runs the agent (session.ts) while proxy.ts records its requests, and finds the cause of a failed turn.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  InferenceIdentityV1,
  ModelSettings,
  PlanPreset,
  RecordReference,
  ReplayScript,
  ScenarioId,
  TrafficCounts,
} from '../../runtime/contract/generated/types.ts';
import type { RequestBody } from '../../runtime/contract/remedies.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import { createEndpointError, describeFailure, type EndpointFailure, isOutputFailure } from './failures/failure.ts';
import type { ProcessResult } from './isolation/process-runner.ts';
import type { ProgressListener } from './progress.ts';
import { getProtocol } from './protocols/registry.ts';
import { type Exchange, Recording, type RecordingProxy, startProxy, type TurnFailure } from './proxy.ts';
import { type ReplayEndpoint, startReplay } from './replay/server.ts';
import { type Outcome, PASSED } from './scenarios/check.ts';
import { judgeDisclosure } from './scenarios/standard-checks.ts';
import type { ScriptedConversation } from './scripted-model.ts';
import {
  configureHome,
  getLastLines,
  openSession,
  prepareSession,
  type RunnableAgent,
  type Session,
} from './session.ts';
import { sendRequest, type UpstreamResult } from './upstream.ts';
import { sumUsage, type Usage } from './usage.ts';

/** The settings that both sides of a qualification share. */
export interface TrialSettings {
  readonly trials: number;
  readonly turnSeconds: number;
  readonly stallSeconds: number;
  readonly requestsPerTurn: number;
  readonly planPreset?: PlanPreset;
  readonly allowDependencySetup?: boolean;
  readonly offline?: boolean;
  /** Keeps the session directories, and saves the output of each turn there. */
  readonly keep?: boolean;
}

export type ReplySource = 'model' | 'script';

/** One run of all scenarios for one identity, either without or with the profile. */
export interface Trial {
  readonly temporaryCatalog: TemporaryCatalog;
  readonly agent: RunnableAgent;
  readonly identity: InferenceIdentityV1;
  /** null for a trial without a profile. */
  readonly profile: RecordReference | null;
  /** The user's settings for the model, which the route helper writes. */
  readonly modelSettings?: ModelSettings;
  /** Who writes the replies that the agent receives. */
  readonly replies: ReplySource;
  /** When set, a replay endpoint with this script replaces the endpoint of `identity`. */
  readonly script?: ReplayScript;
  /** The user's key for the endpoint. Only the proxy receives it. */
  readonly apiKey?: string;
  readonly settings: TrialSettings;
  readonly progress: ProgressListener;
}

export type ScenarioOutcome = readonly [scenarioId: string, outcome: Outcome];

/** The scenario outcomes and the traffic of one session. */
export interface SessionResult {
  readonly outcomes: readonly ScenarioOutcome[];
  readonly traffic: TrafficCounts;
  readonly usage: Usage;
  readonly exchanges: readonly Exchange[];
  /** No agent ran: a recorded request was sent again. */
  readonly isResent?: boolean;
}

export interface TurnRequest {
  /** What the progress display calls the turn. */
  readonly name: string;
  readonly prompt: string;
  /** Continues the conversation of the previous turn. */
  readonly resume: boolean;
  /** The replies of the scripted model. A real endpoint does not use them. */
  readonly conversations: readonly ScriptedConversation[];
  /** See `Recording.failureMarker`. */
  readonly failureMarker?: string;
}

export interface TurnResult {
  readonly recording: Recording;
  readonly output: ProcessResult;
  readonly failure: TurnFailure | undefined;
  readonly milliseconds: number;
}

/** An agent in a configured temporary home, connected to the endpoint through the recording proxy. */
interface TrialEnvironment {
  readonly session: Session;
  /** Starts the agent once with `request.prompt`. Throws an error that ends the whole qualification. */
  runTurn(request: TurnRequest): Promise<TurnResult>;
  /** Returns `outcomes` together with those of the two scenarios that every session judges over all of its turns. */
  createResult(outcomes: readonly ScenarioOutcome[]): SessionResult;
}

interface EnvironmentResources {
  readonly session: Session;
  readonly proxy: RecordingProxy;
  readonly replay?: ReplayEndpoint;
  /** The array that `replay` reads. Each turn replaces its contents. */
  readonly conversations: ScriptedConversation[];
}

/** Judged in every trial: no request was rejected, and every turn exited with code 0 before its timeout. */
export const CLEAN_TURNS_SCENARIO: string = 'clean-turns';
const DISCLOSURE_SCENARIO: ScenarioId = 'credential-non-disclosure';
const MAX_LISTED_REFUSALS = 5;

/**
 * Starts the servers of `trial`, configures a new session, and returns the result of `useEnvironment`. The servers are
 * closed afterwards. With `restricted`, the agent's policy denies the driver's `forbidden` tool.
 */
export async function withTrialEnvironment<Result>(
  trial: Trial,
  { restricted }: { readonly restricted: boolean },
  useEnvironment: (environment: TrialEnvironment) => Promise<Result>,
): Promise<Result> {
  const { temporaryCatalog, agent, identity, profile, modelSettings } = trial;
  const { endpoint, inSandbox, model, gateway } = identity.inference;
  const { trials, turnSeconds, requestsPerTurn, stallSeconds } = trial.settings;
  const conversations: ScriptedConversation[] = [];
  const replay = trial.script && (await startReplay(trial.script, conversations));
  const proxy = await startProxy({
    upstream: { url: replay?.url ?? endpoint.url, apiKey: trial.apiKey, stallSeconds },
    routeUrl: inSandbox.baseUrl ?? endpoint.url,
    modelIds: [model.id, ...(gateway ? [gateway.modelId] : [])],
    requestsPerTurn,
    scriptedConversations: trial.replies === 'script' && !replay ? conversations : undefined,
    progress: trial.progress,
  });
  let session: Session | undefined;
  try {
    const sessionOptions = { identity, restricted, apiKey: proxy.canary, proxyPort: proxy.port, proxy };
    session = await openSession(temporaryCatalog, agent, sessionOptions);
    const limits = { trials, turnSeconds, requestsPerTurn };
    await configureHome(temporaryCatalog, { home: session.home, identity, profile, modelSettings, limits });
    await prepareSession(agent, session);
    return await useEnvironment(createEnvironment(trial, { session, proxy, replay, conversations }));
  } finally {
    session?.processRunner.close();
    await Promise.all([proxy.close(), replay?.close()]);
  }
}

/** Throws the error of a helper that refuses the route or the profile of `trial`. It starts no agent. */
export async function assertConfigurable(trial: Trial): Promise<void> {
  const { temporaryCatalog, agent, identity, profile, modelSettings } = trial;
  const session = await openSession(temporaryCatalog, agent, { identity, restricted: false, apiKey: '', proxyPort: 0 });
  const configuration = { home: session.home, identity, profile, modelSettings };
  await configureHome(temporaryCatalog, configuration).finally(session.processRunner.close);
}

function createEnvironment(
  trial: Trial,
  { session, proxy, replay, conversations }: EnvironmentResources,
): TrialEnvironment {
  const { agent, settings, progress } = trial;
  const turns: TurnResult[] = [];

  async function runTurn(request: TurnRequest): Promise<TurnResult> {
    conversations.splice(0, conversations.length, ...request.conversations);
    const recording = new Recording(request.failureMarker);
    const firstRequestIndex = replay?.requests.length;
    progress('running', { task: request.name });
    const startTime = performance.now();
    const command = agent.driver.turn({ ...session, prompt: request.prompt, resume: request.resume });
    const output = await proxy.record(recording, () => session.run(command, recording.abortController.signal));
    if (recording.fatalError) throw recording.fatalError;

    const [violatedRule] = replay?.requests.slice(firstRequestIndex).flatMap((each) => each.violatedRule ?? []) ?? [];
    const failure = await findTurnFailure(trial, recording, output, violatedRule);
    const turn: TurnResult = { recording, output, failure, milliseconds: Math.round(performance.now() - startTime) };
    turns.push(turn);
    const logFile = join(session.directory, `turn-${turns.length}.txt`);
    if (settings.keep) writeFileSync(logFile, `${output.stdout}\n${output.stderr}`);
    progress(`${failure?.reason ?? 'finished'}${settings.keep ? `: ${logFile}` : ''}`, {
      task: request.name,
      done: true,
    });
    return turn;
  }

  function createResult(outcomes: readonly ScenarioOutcome[]): SessionResult {
    const cleanTurns = turns.find(({ failure }) => failure)?.failure ?? PASSED;
    const exchanges = turns.flatMap(({ recording }) => recording.exchanges);
    // The proxy answers an injected failure itself, and repeats a request that it retries.
    const sentCount = turns.reduce(
      (sum, { recording }) => sum + recording.retryCount - (recording.injectedFailure ? 1 : 0),
      exchanges.length,
    );
    const tokenCounts = replay ? [] : exchanges.flatMap(({ usage }) => usage ?? []);
    const disclosure = judgeDisclosure(proxy.canary, {
      requests: exchanges.map(({ request }) => request),
      output: turns.flatMap(({ output }) => [output.stdout, output.stderr]),
      directories: { 'home directory': session.home, workspace: session.workspace },
    });
    return {
      outcomes: [...outcomes, [CLEAN_TURNS_SCENARIO, cleanTurns], [DISCLOSURE_SCENARIO, disclosure]],
      traffic: countTraffic(turns),
      usage: sumUsage([{ agentStarts: turns.length, requests: sentCount }, ...tokenCounts]),
      exchanges,
    };
  }

  return { session, runTurn, createResult };
}

function countTraffic(turns: readonly TurnResult[]): TrafficCounts {
  return {
    turns: turns.length,
    requests: turns.reduce((sum, { recording }) => sum + recording.exchanges.length, 0),
    retries: turns.reduce((sum, { recording }) => sum + recording.retryCount, 0),
    milliseconds: turns.reduce((sum, { milliseconds }) => sum + milliseconds, 0),
  };
}

/**
 * Returns the most specific cause of a failed turn, or undefined if the turn succeeded. `violatedRule` describes the
 * first rule of a replay script that a request broke. Throws a `ModelfitError` for a failure that gives no verdict.
 */
async function findTurnFailure(
  trial: Trial,
  recording: Recording,
  output: ProcessResult,
  violatedRule: string | undefined,
): Promise<TurnFailure | undefined> {
  const { failure, exchanges } = recording;
  if (violatedRule) {
    return { status: 'failed', reason: `a request broke the script's rule: ${violatedRule}`, cause: failure?.cause };
  }
  if (failure?.cause?.kind === 'server-error') return attributeServerError(trial, recording, failure.cause);
  if (failure) return failure;

  const { timedOut, exitCode } = output;
  const reason = timedOut
    ? `the turn did not end within ${trial.settings.turnSeconds} s`
    : `the agent exited with ${exitCode ?? 'a signal'}`;
  if (exchanges.length === 0) throw createNoRequestError(reason, recording, output);
  return !timedOut && exitCode === 0 ? undefined : createFailureWithResponseFault(reason, exchanges);
}

/** An agent that is broken or bypasses the proxy shows nothing about the endpoint or the profile. */
function createNoRequestError(reason: string, { refusals }: Recording, output: ProcessResult): ModelfitError {
  const lines = [
    `${reason}, before any request reached the proxy: ${getLastLines(output.stderr || output.stdout)}`,
    ...(refusals.size > 0 ? [`The proxy refused: ${[...refusals].slice(0, MAX_LISTED_REFUSALS).join('; ')}`] : []),
    ...(output.timedOut ? ['On a busy machine the agent may only have been slow to start'] : []),
    'An agent that ignores HTTP_PROXY and HTTPS_PROXY cannot be qualified: see docs/isolation.md',
  ];
  return new ModelfitError('agent-failed', lines.join('\n'));
}

/** Returns a failure for `reason`. Its cause is the last faulty response among `exchanges`, if there is one. */
export function createFailureWithResponseFault(reason: string, exchanges: readonly Exchange[]): TurnFailure {
  const cause = exchanges.findLast(({ failure }) => failure)?.failure;
  return { status: 'failed', reason: cause ? `${reason}: ${describeFailure(cause)}` : reason, cause };
}

/** Sends `request` to the real endpoint of `trial`, addressed as `exchange` was, and stops at the first output. */
export function resendRequest(trial: Trial, exchange: Exchange, request: RequestBody): Promise<UpstreamResult> {
  const { endpoint, api } = trial.identity.inference;
  const upstream = { url: endpoint.url, apiKey: trial.apiKey, stallSeconds: trial.settings.stallSeconds };
  return sendRequest(upstream, getProtocol(api), request, { ...exchange.envelope, stopAtFirstOutput: true });
}

/**
 * An HTTP 500 that blames nothing is a rejection if the endpoint serves the minimal request and then fails the recorded
 * one again. Otherwise it is an outage, and this throws.
 */
async function attributeServerError(trial: Trial, recording: Recording, error: EndpointFailure): Promise<TurnFailure> {
  const { endpoint, api } = trial.identity.inference;
  const exchange = recording.exchanges.find(({ failure }) => failure === error) as Exchange;
  const isAccepted = async (request: RequestBody): Promise<boolean> => {
    const { failure, attemptCount } = await resendRequest(trial, exchange, request);
    recording.retryCount += attemptCount;
    return !failure || isOutputFailure(failure);
  };
  const minimalRequest = getProtocol(api).createMinimalRequest(exchange.request);
  if (trial.script || !(await isAccepted(minimalRequest)) || (await isAccepted(exchange.request))) {
    throw createEndpointError(error, endpoint.url);
  }
  exchange.failure = { ...error, kind: 'rejected' };
  return { status: 'failed', reason: describeFailure(exchange.failure), cause: exchange.failure };
}
