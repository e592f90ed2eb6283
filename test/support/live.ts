import { afterAll, onTestFinished } from 'vitest';
import { addCandidateProfile } from '../../generator/catalog/candidate-profile.ts';
import { openTemporaryCatalog } from '../../generator/catalog/temporary-catalog.ts';
import { createReplayIdentity } from '../../generator/qualify/identities.ts';
import { requireBubblewrap } from '../../generator/qualify/isolation/process-runner.ts';
import { findPromptIndex, listToolRoundsAfter } from '../../generator/qualify/protocols/transcript.ts';
import { startReplay } from '../../generator/qualify/replay/server.ts';
import { configureHome, loadAgent, openSession, prepareSession, writeFiles } from '../../generator/qualify/session.ts';
import { createNoProfileSubject, findSubject } from '../../generator/qualify/subjects.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';

/** Give it to `tools.delegate`, and the subagent follows the turn's `subagent` steps. */
const SUBAGENT_TASK = 'Carry out the delegated steps.';
const LIVE_KEY = 'live-test-key';

const ANSWER = 'The scripted answer.';
const SHELL_CALL = [(tools, offeredTools) => [tools.shell('echo $((6*7))', offeredTools)]];

const catalogsByRoot = new Map();
afterAll(async () => {
  for (const temporaryCatalog of catalogsByRoot.values()) (await temporaryCatalog).close();
});

/**
 * A pinned agent in a temporary home, on a replay endpoint, until the test ends. The script and the model default to
 * those of the profile's acceptance criteria. `withProfile: false` sets the same route and leaves the profile out.
 * `application` applies a contract input in place of a profile, and `modelSettings` are written with the route.
 */
export async function createLiveAgent(options) {
  const { packageId, root = getInstalledPath(), restricted = false, files = {}, env = {} } = options;
  if (!catalogsByRoot.has(root)) catalogsByRoot.set(root, openTemporaryCatalog(root));
  const temporaryCatalog = await catalogsByRoot.get(root);
  const initialContext = createContext(temporaryCatalog, options);
  const conversations = [];
  const replay = await startReplay(initialContext.script, conversations);
  onTestFinished(replay.close);

  const { identity, subject } = initialContext;
  const settings = { confinement: options.confined ? requireBubblewrap() : { kind: 'none' }, turnSeconds: 600 };
  const agent = await loadAgent(temporaryCatalog, subject.record, identity.agentRuntime.runtimeVersion, settings);
  const session = await openSession(temporaryCatalog, agent, {
    identity,
    restricted,
    apiKey: LIVE_KEY,
    proxyPort: replay.port,
  });
  onTestFinished(session.processRunner.close);
  writeFiles(session.home, typeof files === 'function' ? files(replay.url) : files);

  let driverSession = session;
  let turnCount = 0;
  const configure = async (context) => {
    const candidate =
      context.application && addCandidateProfile(temporaryCatalog, context.identity, context.application);
    const configuration = { ...context, ...candidate, home: session.home, baseUrl: replay.url };
    const result = await configureHome(candidate?.temporaryCatalog ?? temporaryCatalog, configuration);
    const { model, inSandbox } = context.identity.inference;
    driverSession = { ...session, modelId: model.id, providerKey: inSandbox.providerKey };
    return result;
  };
  const run = (command) => session.run({ ...command, env: { ...command.env, ...env } });
  if (options.apply !== false) await configure(initialContext);
  await prepareSession(agent, session);

  return {
    catalog: temporaryCatalog.catalog,
    home: session.home,
    workspace: session.workspace,
    artifacts: session.artifacts,
    identity,
    url: replay.url,
    /** Applies another route on the same endpoint and script. Takes the options of `createLiveAgent`. */
    switchTo: (next) => configure(createContext(temporaryCatalog, { packageId, ...next })),
    /** Runs the agent's executable with other arguments than a turn's. */
    run: (args) => run({ args, env: agent.driver.turn({ ...driverSession, prompt: '', resume: false }).env }),
    /** Each step is `(tools, offeredTools) => calls`. `args` may rewrite the driver's command line. */
    async turn({ steps = SHELL_CALL, subagent = SHELL_CALL, resume = false, args = (same) => same } = {}) {
      const prompt = `Do scripted turn number ${++turnCount}.`;
      const bindTools = (list) => list.map((step) => (offeredTools) => step(agent.driver.tools, offeredTools));
      conversations.push({ promptMarker: prompt, steps: bindTools(steps), answer: ANSWER });
      conversations.unshift({ promptMarker: SUBAGENT_TASK, steps: bindTools(subagent), answer: 'Delegated.' });
      const firstRequestIndex = replay.requests.length;
      const command = agent.driver.turn({ ...driverSession, prompt, resume });
      const output = await run({ ...command, args: args(command.args, prompt) });
      const received = replay.requests.slice(firstRequestIndex);
      const requests = received.map(({ body }) => body);
      return {
        ...output,
        answered: output.exitCode === 0 && output.stdout.includes(ANSWER),
        requests,
        brokenRules: received.flatMap(({ violatedRule }) => violatedRule ?? []),
        toolResults: listToolResults(received, prompt),
        subagentResults: listToolResults(received, SUBAGENT_TASK),
      };
    },
  };
}

function createContext(
  temporaryCatalog,
  { packageId, profileId, withProfile = true, modelId, script, inference, choices, capabilities, ...options },
) {
  const catalogPackage = temporaryCatalog.packages.find(({ id }) => id === packageId);
  const subject = profileId
    ? findSubject(temporaryCatalog, profileId, packageId)
    : createNoProfileSubject(temporaryCatalog, catalogPackage);
  const replay = { script: {}, ...subject.acceptance.spec.replay, ...(script && { script }) };
  const model = modelId ?? replay.modelIds?.[0] ?? subject.profile?.spec.selection.modelIds[0] ?? 'acme/unrelated';
  const scripted = { ...subject, acceptance: { ...subject.acceptance, spec: { replay } } };
  const { runtimeVersions = catalogPackage.record.manifest.spec.runtime.versions } =
    subject.profile?.spec.agentRuntime ?? {};
  const runtimeVersion = runtimeVersions.at(-1);
  const identity = createReplayIdentity(scripted, runtimeVersion, model);
  Object.assign(identity.inference, inference);
  return {
    subject,
    identity,
    choices,
    capabilities,
    application: options.application,
    modelSettings: options.modelSettings,
    script: replay.script,
    profile: withProfile ? subject.profile : null,
  };
}

function listToolResults(replayedRequests, promptMarker) {
  const last = replayedRequests
    .map(({ transcript }) => transcript)
    .findLast((transcript) => transcript.offeredTools.length > 0 && findPromptIndex(transcript, promptMarker) >= 0);
  return listToolRoundsAfter(last, promptMarker).flatMap(({ results }) => results.map(({ text }) => text));
}
