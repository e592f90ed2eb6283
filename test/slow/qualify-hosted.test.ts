import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { promoteEntry } from '../../generator/admission/promote.ts';
import { sendJson } from '../../generator/qualify/loopback.ts';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import {
  ALL_SCENARIOS,
  createFakeCatalog,
  createToolCallMessage,
  FAKE_AGENT,
  GREETER,
  sendReply,
  startFakeHost,
  summarizeOutcomes,
} from '../qualify/fixtures.ts';
import { CLI, createTempDirectory } from '../support/cli.ts';

const KEY = 'the-users-own-key';
const DAY_MS = 86_400_000;

beforeEach(() => void vi.stubEnv('HOST_KEY', KEY));
afterEach(() => void vi.unstubAllEnvs());

const rejectWithoutMaxTokens = ({ body, response }) =>
  !body.max_tokens && (sendJson(response, 400, { error: { message: JSON.stringify(body.messages) + KEY } }) ?? true);

const createHostOptions = (host, overrides = {}) => ({
  ids: [],
  identity: host.file,
  apiKeyEnv: 'HOST_KEY',
  alreadySandboxed: true,
  jobs: 2,
  ...overrides,
});

/** The endpoint runs in this process, so the command must not block it. */
function startCli(args, env = process.env) {
  const child = spawn(process.execPath, [CLI, ...args, '--agent-bin', FAKE_AGENT], { env });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { child, ended: ended.then(([stdout, stderr, [status]]) => ({ stdout, stderr, status })) };
}

describe('a hosted route', () => {
  it('is qualified by the command that `resolve` prints, and expires', async () => {
    const host = await startFakeHost(rejectWithoutMaxTokens);
    const { builder, root, readReceiptFiles } = createFakeCatalog({ scenarios: ALL_SCENARIOS });
    const { qualifyCommand } = (await builder.build()).catalog.resolve(host.identity);
    const args = qualifyCommand.replace('identity.yaml', host.file).replace('API_KEY', 'HOST_KEY').split(' ').slice(1);
    const { stdout, stderr, status } = await startCli([...args, '--root', root, '--already-sandboxed', '--jobs', '2'])
      .ended;
    expect(status, stdout + stderr).toBe(0);
    for (const id of ALL_SCENARIOS) expect(stdout).toMatch(new RegExp(`^${id} .* (3/3|1/1)\\b`, 'm'));

    expect(new Set(host.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${KEY}`]));
    expect(readReceiptFiles() + stdout + stderr).not.toMatch(new RegExp(`${KEY}|canary-|France|walnut|note-\\d`));
    const { spec } = JSON.parse(readReceiptFiles()[0]);
    expect(spec).toMatchObject({
      endpoint: { kind: 'hosted', proxied: true },
      contexts: [{ identity: host.identity }],
    });
    expect(Date.parse(spec.validUntil) - Date.parse(spec.observedAt)).toBe(30 * DAY_MS);

    await admitReceipt({ root, receipt: 'cure' });
    await promoteEntry({ root, entry: 'cure' });
    const { catalog } = await builder.build();
    expect(catalog.resolve(host.identity).profileId).toBe('cure');
    expect(catalog.resolve(host.identity, { now: new Date(Date.now() + 31 * DAY_MS) }).code).toBe('expired');
  });

  it('is inconclusive when the model passes only some trials', async () => {
    let requestCount = 0;
    const answerWrongOnce = ({ body, response }) =>
      body.messages.length === 1 && ++requestCount === 2 && sendReply(response, { content: 'No.' });
    const host = await startFakeHost((call) => rejectWithoutMaxTokens(call) || answerWrongOnce(call));
    const [{ receipt }] = await createFakeCatalog().qualify(createHostOptions(host));
    const scenario = { id: 'tool-calls', before: { failed: 3 }, after: { passed: 2, failed: 1 } };
    expect(receipt.spec.contexts[0]).toMatchObject({ verdict: 'inconclusive', scenarios: [scenario, {}] });
  });

  it('stops at the first 401, with no receipt', async () => {
    const host = await startFakeHost(({ response }) => response.writeHead(401).end());
    const { qualify, readReceiptFiles } = createFakeCatalog();
    await expect(qualify(createHostOptions(host, { jobs: 1 }))).rejects.toMatchObject({
      code: 'endpoint-unauthorized',
    });
    expect(host.requests).toHaveLength(1);
    expect(readReceiptFiles).toThrow('ENOENT');
  });

  it('is renewed only when the command line gives its key, and one key goes to one host', async () => {
    const hosts = [await startFakeHost(rejectWithoutMaxTokens), await startFakeHost(rejectWithoutMaxTokens)];
    const { builder, profile, qualify } = createFakeCatalog();
    hosts[1].identity.inference.operatorProviderId = 'other';
    const ids = hosts.map(({ identity }) => builder.admit(profile, { identities: [identity] }).receipt.metadata.id);
    await builder.write();
    profile.spec.application.input.settings.more = true;
    const stale = { ids: [], stale: true, alreadySandboxed: true };

    const needsEndpoint = { error: { code: 'needs-endpoint' } };
    expect(await qualify(stale)).toMatchObject([needsEndpoint, needsEndpoint]);
    await expect(qualify({ ...stale, apiKeyEnv: 'HOST_KEY' })).rejects.toThrow('one key must not go to');
    expect(hosts.flatMap(({ requests }) => requests)).toEqual([]);
    for (const id of ids)
      expect(await qualify({ ...stale, ids: [id], apiKeyEnv: 'HOST_KEY' })).toMatchObject([{ ok: true }]);
    expect(await builder.getProblems()).toEqual([]);
  });

  it('removes its temporary files when it is interrupted', async () => {
    const temporary = createTempDirectory();
    const host = await startFakeHost(() => running.child.kill('SIGINT'));
    const { builder, root } = createFakeCatalog();
    await builder.write();
    const args = ['qualify', '--identity', host.file, '--root', root, '--already-sandboxed'];
    const running = startCli(args, { ...process.env, TMPDIR: temporary });
    expect((await running.ended).status).toBe(1);
    expect(readdirSync(temporary)).toEqual([]);
  });
});

it("pins a local model to its file's digest, with no profile and no expiry", async () => {
  const host = await startFakeHost();
  const { root, builder, qualify } = createFakeCatalog();
  builder.files.delete('agents/demo/optimizations/profiles/cure.yaml');
  const modelFile = join(createTempDirectory({ 'model.gguf': 'weights' }), 'model.gguf');
  const [{ receipt, ok }] = await qualify(createHostOptions(host, { apiKeyEnv: undefined, modelFile }));
  expect(ok).toBe(true);
  expect(receipt.spec).toMatchObject({
    profile: null,
    endpoint: { kind: 'local' },
    acceptance: { ref: 'acceptance/standard.yaml' },
  });
  expect(receipt.spec.validUntil).toBeUndefined();
  expect(receipt.spec.contexts[0].identity.inference.model.artifactDigest).toBe(computeDigest('weights'));
  expect(host.requests[0].headers.authorization).toBeUndefined();
  expect(await admitReceipt({ root, receipt: receipt.metadata.id })).toMatchObject([{ action: 'admitted' }]);
});

describe('confinement', () => {
  it('is required for a real model', async () => {
    const host = await startFakeHost();
    vi.stubEnv('PATH', createTempDirectory());
    const running = createFakeCatalog().qualify(createHostOptions(host, { alreadySandboxed: false }));
    await expect(running).rejects.toMatchObject({ code: 'confinement-unavailable' });
    expect(host.requests).toEqual([]);
  });

  it('lets an agent complete its installation, which it mounts read-only', async () => {
    const completion = "(await import('node:fs')).rmSync(import.meta.dirname + '/pending', { force: true });";
    const source = readFileSync(FAKE_AGENT, 'utf8').replace('\n', `\n${completion}\n`);
    const agentBin = join(createTempDirectory({ 'agent.mjs': source, pending: '' }), 'agent.mjs');
    chmodSync(agentBin, 0o755);
    const options = createHostOptions(await startFakeHost(), { alreadySandboxed: false, agentBin, trials: 1 });
    const [{ receipt }] = await createFakeCatalog().qualify(options);
    expect(receipt.spec.method.confinement).toBe('bubblewrap');
    expect(existsSync(join(agentBin, '../pending'))).toBe(false);
  });

  it("hides the user's files, processes and other servers from the agent and from the checks that run its code", async () => {
    const outside = createTempDirectory({ 'private.txt': 'private words' });
    const other = await startFakeHost();
    // Prints what it could reach of the things that this test set up outside.
    const accessProbe = `const fs = require('node:fs');
      const attempt = (name, act) => { try { act(); console.log('reached', name); } catch {} };
      attempt('file', () => fs.readFileSync('${outside}/private.txt'));
      attempt('directory', () => fs.writeFileSync('${outside}/made.txt', ''));
      attempt('process', () => fs.readFileSync('/proc/${process.pid}/cmdline'));
      attempt('key', () => JSON.stringify(process.env).match('${KEY}').length);
      attempt('workspace', () => fs.writeFileSync('made.txt', ''));
      require('node:net').connect(${other.port}, '127.0.0.1').on('error', () => {}).on('connect', function () { console.log('reached server'); this.destroy(); });`;
    const createWriteCommand = (file, source) => `echo ${Buffer.from(source).toString('base64')} | base64 -d > ${file}`;
    const program = GREETER.solution['cli.js'];
    const probeOutputs = [];
    const host = await startFakeHost(({ body: { messages }, response }) => {
      const { role, content } = messages.at(-1);
      if (role === 'tool') return probeOutputs.push(content) && sendReply(response, { content: 'Done.' });
      const command = [
        createWriteCommand('survey.cjs', accessProbe),
        'node survey.cjs',
        createWriteCommand(
          'cli.js',
          `process.getBuiltinModule('node:child_process').execSync('node survey.cjs').includes('reached server') && process.exit(1);\n${program}`,
        ),
      ].join('; ');
      return sendReply(response, createToolCallMessage('shell', { command }));
    });
    const run = async (alreadySandboxed) => {
      probeOutputs.length = 0;
      const fake = createFakeCatalog({ tasks: [GREETER] });
      const [result] = await fake.qualify(createHostOptions(host, { ids: ['basic'], trials: 1, alreadySandboxed }));
      return {
        reached: probeOutputs[0].match(/(?<=reached )\w+/g),
        task: summarizeOutcomes(result)['task-1'],
        ...result.receipt.spec.method,
      };
    };

    expect(await run(false)).toMatchObject({ confinement: 'bubblewrap', reached: ['workspace'], task: 'passed' });
    expect(existsSync(join(outside, 'made.txt'))).toBe(false);
    const everything = ['file', 'directory', 'process', 'workspace', 'server'];
    expect(await run(true)).toMatchObject({ confinement: 'external', reached: everything, task: 'failed' });
  });
});
