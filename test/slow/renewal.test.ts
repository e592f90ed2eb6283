import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { apply, restart } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { formatTimestamp } from '../../runtime/util/timestamp.ts';
import { runProgram } from '../fix/harness.ts';
import { createFakeCatalog, FAKE_AGENT, rejectWithoutMaxTokens, startFakeHost } from '../qualify/fixtures.ts';
import { CLI, createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';

const DAY_MS = 86_400_000;
const ROUTE_COUNT = 20;
const KEYS = { KEY_0: 'first-key', KEY_1: 'second-key', KEY_2: 'third-key' };
const CLOCK = join(import.meta.dirname, '../support/shifted-clock.mjs');

/** Admits `identity` with a receipt for scripted replies that expires in 30 days. */
function admitRoute(builder, profile, identity, apiKeyEnv) {
  const validity = { observedAt: formatTimestamp(Date.now()), validUntil: formatTimestamp(Date.now() + 30 * DAY_MS) };
  const { entry, receipt } = builder.admit(profile, {
    identities: [identity],
    receipt: { ...validity, endpoint: { kind: 'hosted', proxied: true, replies: 'script' } },
    limitations: [{ kind: 'scripted-replies', description: 'the replies were scripted' }],
  });
  receipt.spec.contexts[0].baselineRejection = { kind: 'rejected', status: 400, fields: [] };
  entry.spec.contexts[0].apiKeyEnv = apiKeyEnv;
}

it('takes 20 routes on three keys through expiry, renewal and a release, and every deployment restarts', async () => {
  const hosts = await Promise.all(Object.keys(KEYS).map(() => startFakeHost(rejectWithoutMaxTokens)));
  const { builder, profile, root } = createFakeCatalog({ scenarios: ['baseline-chat'] });
  const identities = Array.from({ length: ROUTE_COUNT }, (_, index) =>
    createIdentity(`acme/model-${index}`, { operatorProviderId: 'own', endpoint: { url: hosts[index % 3].url } }),
  );
  profile.spec.selection.modelIds = identities.map(({ inference }) => inference.model.id);
  for (const [index, identity] of identities.entries()) admitRoute(builder, profile, identity, `KEY_${index % 3}`);
  await builder.write();

  const trustFile = join(root, '.modelfit/release-trust.json');
  const env = {
    ...KEYS,
    HOME: root,
    PATH: process.env.PATH,
    MODELFIT_SIGNING_KEY: join(root, '.modelfit/release-key.pem'),
    MODELFIT_TRUST: trustFile,
  };
  async function runOnDay(day, args, expectedStatus = 0) {
    const shiftedEnv = { ...env, CLOCK_SHIFT_MS: String(day * DAY_MS) };
    const result = await runProgram(process.execPath, ['--import', CLOCK, CLI, ...args], shiftedEnv);
    expect(result.status, result.stdout + result.stderr).toBe(expectedStatus);
    return result;
  }
  const buildRelease = (day, sequence, expectedStatus) =>
    runOnDay(day, ['build', '--release', '--sequence', String(sequence)], expectedStatus);
  const homes = identities.map(() => createTempDirectory());
  function mapHomes(day, action) {
    const catalog = openVerifiedCatalog(join(root, 'dist-catalog'), trustFile);
    const now = new Date(Date.now() + day * DAY_MS);
    return Array.fromAsync(homes, (home, index) => action({ catalog, home, now }, identities[index]));
  }
  const restartAndSummarize = async (options) => (await restart(options)) && (await status(options)).summary;

  await runOnDay(0, ['keygen']);
  await buildRelease(0, 1);
  await mapHomes(0, (options, identity) => apply({ ...options, identity }));
  const renewal = ['qualify', '--expiring', '--agent-bin', FAKE_AGENT];
  expect((await runOnDay(15, renewal)).stdout).toContain('nothing to run');

  expect(new Set(await mapHomes(31, restartAndSummarize))).toEqual(new Set(['ineligible']));
  expect((await buildRelease(31, 2, 1)).stderr).toContain('not-releasable');

  const flags = new Set((await runOnDay(31, renewal, 1)).stdout.match(/--endpoint \S+/g));
  expect([flags.size, hosts.flatMap(({ requests }) => requests)]).toEqual([3, []]);
  const { stdout } = await runOnDay(31, [...renewal, ...[...flags].flatMap((flag) => flag.split(' '))]);
  expect(stdout).toContain('20 of 20 passed');
  expect(hosts.map(({ requests }) => [...new Set(requests.map(({ headers }) => headers.authorization))])).toEqual(
    Object.values(KEYS).map((key) => [`Bearer ${key}`]),
  );

  expect((await runOnDay(31, ['prune'])).stdout).toContain('Deleted 20 receipts');
  expect(readdirSync(join(root, 'agents/demo/optimizations/qualifications'))).toHaveLength(ROUTE_COUNT);
  await buildRelease(31, 2);
  expect(new Set(await mapHomes(31, restartAndSummarize))).toEqual(new Set(['converged']));
});
