import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { promoteEntry } from '../../generator/admission/promote.ts';
import { formatQualifications } from '../../generator/cli/qualify-output.ts';
import { sendJson } from '../../generator/qualify/loopback.ts';
import { listAdmissions, summarizeAdmission } from '../../generator/review/inventory.ts';
import { buildSupportMatrix } from '../../generator/review/matrix.ts';
import {
  ALL_SCENARIOS,
  createFakeCatalog,
  createToolCallMessage,
  rejectWithoutMaxTokens,
  sendReply,
  startFakeHost,
  summarizeOutcomes,
} from '../qualify/fixtures.ts';
import { createTempDirectory } from '../support/cli.ts';

const getContext = ({ receipt }) => receipt.spec.contexts[0];
const getScenario = (result, id) => getContext(result).scenarios.find((scenario) => scenario.id === id);
const createScriptedOptions = (host, overrides = {}) => ({ identity: host.file, scriptedReplies: true, ...overrides });

function rejectRequest(response, status, error) {
  sendJson(response.setHeader('retry-after', '0'), status, { error });
  return true;
}

describe('the baseline', () => {
  it('is rejected with one agent start, and the receipt says what was resent', async () => {
    const host = await startFakeHost(rejectWithoutMaxTokens);
    const { qualify, readReceiptFiles } = createFakeCatalog({ scenarios: ['tool-calls', 'denied-tool'] });
    const [result] = await qualify({ identity: host.file, alreadySandboxed: true });
    const cause = { kind: 'rejected', status: 400, fields: ['max_completion_tokens'] };
    expect(getContext(result)).toMatchObject({
      verdict: 'pass',
      baselineRejection: cause,
      traffic: { before: { turns: 1, requests: 3 }, after: { turns: 4 } },
      scenarios: [
        { id: 'tool-calls', before: { failed: 3, resent: 2, causes: [cause] }, after: { passed: 3 } },
        { id: 'denied-tool', before: { passed: 0, failed: 0, unavailable: 0 }, after: { passed: 1 } },
        { id: 'clean-turns' },
      ],
    });
    expect(result.receipt.spec).toMatchObject({ endpoint: { kind: 'hosted', replies: 'model' } });
    expect(readReceiptFiles().join()).not.toContain('Unsupported parameter');

    const output = formatQualifications([result]);
    expect(output).toMatch(/tool-calls +0\/3 \(2 resent\) +3\/3/);
    expect(output).toMatch(/before, tool-calls: .*HTTP 400, max_completion_tokens.*Unsupported parameter/);
    expect(host.requests).toHaveLength(11);
    expect(output).toContain('Spent: 5 agent starts, 11 requests, 800 input and 56 output tokens');
  });

  it('is rejected by a blameless HTTP 500 only if the endpoint serves the minimal request', async () => {
    const failRequest = ({ response }) => rejectRequest(response, 500, { message: 'Internal Server Error' });
    const host = await startFakeHost((call) => call.body.tools && !call.body.max_tokens && failRequest(call));
    const [result] = await createFakeCatalog().qualify(createScriptedOptions(host));
    expect(getContext(result)).toMatchObject({ verdict: 'pass', baselineRejection: { kind: 'rejected', status: 500 } });
    expect(result.usage.requests).toBe(host.requests.length);

    const brokenHost = await startFakeHost(failRequest);
    await expect(createFakeCatalog().qualify(createScriptedOptions(brokenHost))).rejects.toThrow('an internal error');
  });

  it('is not rejected by one failure that a resent request does not repeat', async () => {
    const host = await startFakeHost((call) => call.count === 1 && rejectWithoutMaxTokens(call));
    const [result] = await createFakeCatalog().qualify(createScriptedOptions(host, { jobs: 1 }));
    expect(getContext(result).verdict).toBe('inconclusive');
    expect(getContext(result).baselineRejection).toBeUndefined();
    expect(getScenario(result, 'tool-calls').before).toMatchObject({ failed: 1 });
  });
});

describe('a run gives its cause and no receipt', () => {
  it.each([
    [
      'an invalid key as HTTP 400',
      400,
      { message: 'API key not valid. Please pass a valid API key.' },
      /refused the key/,
    ],
    ['missing credit', 402, { message: 'Insufficient credits' }, /Insufficient credits/],
    ['a rate limit inside HTTP 200', 200, { code: 429, message: 'Rate limit exceeded' }, /limiting the rate/],
    ['an outage', 503, { message: 'Service unavailable' }, /is unavailable/],
    ['an unknown model', 404, { code: 'model_not_found', message: 'The model does not exist' }, /not serve the model/],
  ])('for %s on the baseline', async (_, status, error, message) => {
    const host = await startFakeHost(
      ({ body, response }) => !body.max_tokens && rejectRequest(response, status, error),
    );
    const { qualify, readReceiptFiles } = createFakeCatalog();
    await expect(qualify(createScriptedOptions(host))).rejects.toThrow(message);
    expect(readReceiptFiles).toThrow('ENOENT');
  });

  it('for an agent that cannot start', async () => {
    const host = await startFakeHost();
    const { qualify, readReceiptFiles } = createFakeCatalog();
    const directory = createTempDirectory();
    const agentBin = join(directory, 'agent');
    const script = '#!/bin/sh\n[ "$1" = --version ] && exec echo 1.0.0\necho "no module demo-core" >&2\nexit 1\n';
    writeFileSync(agentBin, script, { mode: 0o755 });
    await expect(qualify(createScriptedOptions(host, { agentBin }))).rejects.toMatchObject({
      code: 'agent-failed',
      message: expect.stringContaining('no module demo-core'),
    });
    expect(readReceiptFiles).toThrow('ENOENT');
  });

  it('for a profile that its helper refuses, before any request', async () => {
    const host = await startFakeHost();
    const { builder, qualify } = createFakeCatalog();
    builder.files.set('agents/demo/helper/settings.ts', "export default () => { throw new Error('not here'); };\n");
    await expect(qualify(createScriptedOptions(host))).rejects.toThrow('not here');
    expect(host.requests).toEqual([]);
  });
});

describe('scripted replies', () => {
  it('admit a profile whose baseline was rejected, with no confinement and no model output', async () => {
    const marker = join(createTempDirectory(), 'ran');
    const callShell = ({ response }) =>
      sendReply(response, createToolCallMessage('shell', { command: `touch ${marker}` }));
    const host = await startFakeHost((call) => rejectWithoutMaxTokens(call) || callShell(call));
    const { builder, root, qualify } = createFakeCatalog({ scenarios: ALL_SCENARIOS });
    const [result] = await qualify(createScriptedOptions(host));
    expect(result.receipt.spec).toMatchObject({
      endpoint: { kind: 'hosted', replies: 'script' },
      method: { confinement: 'none' },
    });
    expect(Object.values(summarizeOutcomes(result)).filter((outcome) => outcome.endsWith('> passed'))).toHaveLength(9);
    expect(existsSync(marker)).toBe(false);

    const [{ entryId, file }] = await admitReceipt({ root, receipt: 'cure' });
    await promoteEntry({ root, entry: entryId });
    const { catalog } = await builder.build();
    expect(catalog.resolve(host.identity).selection.limitations).toMatchObject([{ kind: 'scripted-replies' }]);
    expect(listAdmissions(catalog).map(summarizeAdmission)).toMatchObject([{ scriptedReplies: true }]);
    expect(buildSupportMatrix(catalog, new Date()).rows[0].items).toMatchObject([
      { evidence: 'scripted-replies', limitations: expect.stringContaining('the replies were scripted') },
    ]);

    writeFileSync(join(root, file), readFileSync(join(root, file), 'utf8').replace('scripted-replies', 'other'));
    expect(await builder.getProblems()).toMatchObject([{ code: 'receipt-mismatch' }]);
  });

  it('admit no profile whose baseline was accepted, and no entry without a profile', async () => {
    const host = await startFakeHost();
    const { root, builder, qualify } = createFakeCatalog();
    const [withProfile] = await qualify(createScriptedOptions(host));
    expect(getContext(withProfile)).toMatchObject({ verdict: 'inconclusive', removalConditionMet: false });
    expect(withProfile.noProfileReceipt).toBeUndefined();

    const [{ receipt, ok }] = await qualify(createScriptedOptions(host, { ids: ['basic'] }));
    expect(ok).toBe(true);
    await expect(admitReceipt({ root, receipt: receipt.metadata.id })).rejects.toThrow('never admit a no-profile');
    builder.admit(null, { receipt: { endpoint: receipt.spec.endpoint } });
    expect(await builder.getProblems()).toMatchObject([{ message: expect.stringContaining('never admit') }]);
  });

  it('add their limitation to an entry that they renew, and a real model removes it', async () => {
    const host = await startFakeHost(rejectWithoutMaxTokens);
    const { root, builder, profile, qualify } = createFakeCatalog();
    builder.admit(profile, { identities: [host.identity] });
    const renewEntry = async (options) => {
      const [{ receipt }] = await qualify(options);
      const [{ file }] = await admitReceipt({ root, receipt: receipt.metadata.id });
      return readFileSync(join(root, file), 'utf8');
    };
    expect(await renewEntry(createScriptedOptions(host))).toContain('scripted-replies');
    expect(await renewEntry({ identity: host.file, alreadySandboxed: true })).not.toContain('limitations');
  });
});

describe('--home', () => {
  function createHome(host, tuning) {
    const provider = {
      model: 'acme/alpha',
      url: host.url,
      api: 'openai-completions',
      key: 'the-key-of-the-home',
      tuning,
    };
    return createTempDirectory({ '.demo/config.json': JSON.stringify({ provider, settings: { defect: 'silent' } }) });
  }

  function createPinnedCatalog() {
    const fake = createFakeCatalog();
    fake.manifest.spec.runtime.versions = ['1.0.0'];
    return fake;
  }

  it("sends the user's model settings and nothing else of the config, also on renewal", async () => {
    const host = await startFakeHost(rejectWithoutMaxTokens);
    const { root, profile, qualify } = createPinnedCatalog();
    const home = createHome(host, { reasoning_effort: 'high' });
    const [{ ok, receipt }] = await qualify({ ids: [], home, scriptedReplies: true });
    expect(ok).toBe(true);
    expect(receipt.spec.modelSettings).toEqual({ reasoning_effort: 'high' });
    expect(host.requests.map(({ headers }) => headers.authorization)).toContain('Bearer the-key-of-the-home');

    await admitReceipt({ root, receipt: 'cure' });
    profile.spec.application.input.settings.more = true;
    const [renewal] = await qualify({ ids: [receipt.metadata.id], stale: true });
    expect(renewal).toMatchObject({ ok: true, receipt: { spec: { endpoint: { replies: 'script' } } } });
    expect(new Set(host.requests.map(({ body }) => body.reasoning_effort))).toEqual(new Set(['high']));
  });

  it("fails a route whose user setting is rejected, and keeps the home's key from another endpoint", async () => {
    const host = await startFakeHost(
      ({ body, response }) =>
        body.reasoning_effort && rejectRequest(response, 422, { message: 'bad reasoning_effort' }),
    );
    const home = createHome({ url: `${host.url}/other` }, { reasoning_effort: 'minimal' });
    const [result] = await createPinnedCatalog().qualify(createScriptedOptions(host, { home }));
    expect(getContext(result).verdict).toBe('fail');
    expect(result.causes.at(-1)).toMatchObject({ side: 'after', status: 422, fields: ['reasoning_effort'] });
    expect(JSON.stringify(host.requests)).not.toContain('the-key-of-the-home');
  });

  it('names the routes of the home if --model matches none', async () => {
    const home = createHome({ url: 'http://127.0.0.1/v1' });
    await expect(createPinnedCatalog().qualify({ home, model: 'acme/beta' })).rejects.toThrow(
      /got 0.*inference\/acme\/alpha/,
    );
  });
});

it('records a gateway as not exercised, and provenance as supplied', async () => {
  const host = await startFakeHost(rejectWithoutMaxTokens);
  const { qualify } = createFakeCatalog();
  const identity = structuredClone(host.identity);
  identity.inference.gateway = { providerId: 'own', modelId: 'acme/alpha' };
  const options = { route: { identity }, scriptedReplies: true };
  const [result] = await qualify({ ...options, provenance: { image: 'agent:7' } });
  expect(getContext(result).notExercised).toEqual(['gateway']);
  expect(result.receipt.spec.provenance).toMatchObject({
    image: 'agent:7',
    computeDriver: 'not-applicable',
    supplied: ['image'],
  });
  const provenance = { image: 'https://user:password@example.com/agent' };
  await expect(qualify({ ...options, provenance })).rejects.toThrow('looks like a credential');
});
