import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { openTemporaryCatalog } from '../../generator/catalog/temporary-catalog.ts';
import { createSampleIdentity } from '../../generator/qualify/identities.ts';
import { requireBubblewrap } from '../../generator/qualify/isolation/process-runner.ts';
import { getTrialSettings } from '../../generator/qualify/options.ts';
import { startReplay } from '../../generator/qualify/replay/server.ts';
import { assertAgentVersion, loadAgent } from '../../generator/qualify/session.ts';
import { withTrialEnvironment } from '../../generator/qualify/trial-environment.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { selectExtendedCases } from '../support/extended-cases.ts';

const MODEL_ID = 'acme/alpha';
const KEY = 'the-users-own-key';
const PROMPT = 'Give the scripted answer.';
const ANSWER = 'The scripted answer.';

const temporaryCatalog = await openTemporaryCatalog(getInstalledPath());
afterAll(() => temporaryCatalog.close());

/** Runs one turn of `packageId`, whose config has `url`, and returns it. */
async function runTurnOn(packageId, url, { confinement, ...overrides }) {
  const { record } = temporaryCatalog.packages.find(({ id }) => id === packageId);
  const runtimeVersion = record.manifest.spec.runtime.versions.at(-1);
  const identity = createSampleIdentity({ packageId, runtimeVersion }, { endpointUrls: [url], modelIds: [MODEL_ID] });
  const agent = await loadAgent(temporaryCatalog, record, runtimeVersion, { confinement, turnSeconds: 600 });
  await assertAgentVersion(temporaryCatalog, agent, identity);
  const settings = getTrialSettings({}, true);
  const trial = { temporaryCatalog, agent, identity, profile: null, replies: 'script', settings, progress() {} };
  const conversations = [{ promptMarker: PROMPT, steps: [], answer: ANSWER }];
  return withTrialEnvironment({ ...trial, ...overrides }, { restricted: false }, ({ runTurn }) =>
    runTurn({ name: 'answer', prompt: PROMPT, resume: false, conversations }),
  );
}

const PACKAGE_IDS = [
  'pi',
  'hermes',
  'openclaw',
  'langchain-deepagents-code',
  ...selectExtendedCases('deepseek-harness', 'opencode'),
];

describe.each(PACKAGE_IDS)('%s reaches the proxy', (packageId) => {
  it('at an HTTPS URL, under bubblewrap', async () => {
    const options = { confinement: requireBubblewrap(), script: {} };
    const { failure, output } = await runTurnOn(packageId, 'https://api.example.com/v1', options);
    expect(failure, output.stderr).toBeUndefined();
    expect(output.stdout).toContain(ANSWER);
  });

  it('at the loopback port of a running server, without confinement', async () => {
    const server = await startReplay({}, [], { apiKey: KEY });
    onTestFinished(server.close);
    const options = { confinement: { kind: 'none' }, apiKey: KEY };
    const { failure, output, recording } = await runTurnOn(packageId, server.url, options);
    expect(failure, output.stderr).toBeUndefined();
    expect(output.stdout).toContain(ANSWER);
    expect(server.requests.map(({ body }) => body)).toEqual(recording.exchanges.map(({ request }) => request));
  });
});

it("forwards Hermes' request for the model list, whose context length it then refuses", async () => {
  const script = { models: [{ id: MODEL_ID, max_model_len: 32768 }] };
  const turn = runTurnOn('hermes', 'https://api.example.com/v1', { confinement: requireBubblewrap(), script });
  await expect(turn).rejects.toThrow(/32,768/);
});
