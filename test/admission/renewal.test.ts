import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { pruneReceipts } from '../../generator/admission/prune.ts';
import { checkRoute } from '../../generator/authoring/fix/check-route.ts';
import { authorizeQualification } from '../../generator/bundle/authorization.ts';
import { openTemporaryCatalog } from '../../generator/catalog/temporary-catalog.ts';
import { selectEndpointAccess } from '../../generator/qualify/endpoint-access.ts';
import { createFakeCatalog, FAKE_AGENT, rejectWithoutMaxTokens, startFakeHost } from '../qualify/fixtures.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';

beforeEach(() => {
  vi.stubEnv('XDG_STATE_HOME', createTempDirectory());
  vi.stubEnv('HOST_KEY', 'the-key');
  vi.stubEnv('OTHER_KEY', 'another-key');
});
afterEach(() => void vi.unstubAllEnvs());

it("renews with the entry's key only at the origin to which the user has sent it before", async () => {
  const [host, otherHost] = [await startFakeHost(rejectWithoutMaxTokens), await startFakeHost()];
  const { root, qualify } = createFakeCatalog({ scenarios: ['baseline-chat'] });
  await qualify({ identity: host.file, apiKeyEnv: 'HOST_KEY', scriptedReplies: true, validDays: 1 });
  const entryFile = join(root, (await admitReceipt({ root, receipt: 'cure' }))[0].file);
  const entryText = readFileSync(entryFile, 'utf8');
  const renew = () => qualify({ ids: [], expiring: true });

  host.requests.length = 0;
  for (const [original, edited] of [
    [host.url, otherHost.url],
    ['HOST_KEY', 'OTHER_KEY'],
  ]) {
    writeFileSync(entryFile, entryText.replace(original, edited));
    await expect(renew()).rejects.toMatchObject({ code: 'needs-endpoint' });
  }
  expect([...host.requests, ...otherHost.requests]).toEqual([]);

  writeFileSync(entryFile, entryText);
  expect(await qualify({ ids: [], stale: true })).toEqual([]);
  expect(await renew()).toMatchObject([{ ok: true }]);
  expect(host.requests[0].headers.authorization).toBe('Bearer the-key');
  expect(readFileSync(entryFile, 'utf8')).toContain('apiKeyEnv: HOST_KEY');
  expect(await renew()).toEqual([]);
});

it('fix renews the expired receipt of a route, and records the variable of its key', async () => {
  const host = await startFakeHost(rejectWithoutMaxTokens);
  const { builder, root, profile } = createFakeCatalog({ scenarios: ['baseline-chat'] });
  const receipt = { observedAt: '2020-01-01T00:00:00Z', validUntil: '2020-02-01T00:00:00Z' };
  const { id } = builder.admit(profile, { identities: [host.identity], receipt });
  const { catalog } = await builder.build();
  using temporaryCatalog = await openTemporaryCatalog(root);
  const callbacks = { progress() {}, qualifyProgress() {}, stageFix: (work) => work(root) };
  const context = { catalog, temporaryCatalog, replies: 'script', maxRequests: 9, stallSeconds: 60, ...callbacks };
  const route = { identity: host.identity, apiKey: 'the-key', apiKeyEnv: 'HOST_KEY', executable: FAKE_AGENT };
  expect(await checkRoute(context, route, 'cure')).toMatchObject({
    outcome: 'fixable',
    fix: { profileId: 'cure', renewal: true, entryChanges: [{ action: 'repointed', entryId: id }] },
  });
  expect(readFileSync(join(root, `agents/_catalog/support/demo/${id}.yaml`), 'utf8')).toContain('apiKeyEnv: HOST_KEY');
  expect((await builder.build()).catalog.resolve(host.identity).profileId).toBe('cure');
});

it('takes the variable for an entry that names none from --endpoint, and for that origin only', () => {
  const requested = [{ origin: 'https://a.example', apiKeyEnv: 'HOST_KEY' }];
  expect(selectEndpointAccess({ origin: 'https://a.example' }, requested)).toEqual(requested[0]);
  expect(() => selectEndpointAccess({ origin: 'https://b.example', apiKeyEnv: 'HOST_KEY' }, requested)).toThrow(
    '--endpoint https://b.example=HOST_KEY',
  );
});

it('does not print a key that was typed into --endpoint', () => {
  const { status, stderr } = runModelfit(['qualify', '--expiring', '--endpoint', 'https://a.example=sk-typed-here']);
  expect([status, stderr]).toEqual([2, expect.not.stringContaining('typed-here')]);
});

describe('prune', () => {
  async function createCatalog() {
    const builder = new CatalogBuilder(createTempDirectory());
    const profile = builder.addProfile();
    const admitAt = (id, day, spec) =>
      builder.admit(profile, { id, receipt: { observedAt: `${day}T00:00:00Z` }, ...spec });
    admitAt('older', '2026-01-01');
    admitAt('retired', '2026-02-01', { eligibility: 'revoked', reason: 'it leaks' });
    const { entry } = admitAt('current', '2026-03-01');
    admitAt('newer', '2026-04-01');
    await builder.write();
    for (const id of ['older', 'newer']) builder.files.delete(`agents/_catalog/support/demo/${id}.yaml`);
    return { builder, entry, root: await builder.write() };
  }

  it('deletes a superseded receipt, but no pinned one and none that awaits admission', async () => {
    const { root } = await createCatalog();
    const expected = ['agents/demo/optimizations/qualifications/older.receipt.yaml'];
    expect(await pruneReceipts({ root, dryRun: true })).toEqual(expected);
    expect(await pruneReceipts({ root })).toEqual(expected);
    expect(await pruneReceipts({ root })).toEqual([]);
  });

  it('refuses while an entry is invalid', async () => {
    const { builder, entry, root } = await createCatalog();
    entry.spec.eligibility = 'unknown';
    await builder.write();
    await expect(pruneReceipts({ root })).rejects.toThrow('eligibility');
  });
});

it('runs an authorization within its limits, and refuses to exceed them', async () => {
  const host = await startFakeHost(rejectWithoutMaxTokens);
  const { builder, root, profile, qualify } = createFakeCatalog({ scenarios: ['baseline-chat'] });
  const { catalog } = await builder.build();
  const limits = { trials: 1, turnSeconds: 50 };
  const envelope = authorizeQualification({ catalog, root, identity: host.identity, limits });
  const authorization = join(createTempDirectory({ 'file.json': JSON.stringify(envelope) }), 'file.json');
  const options = { ids: [], authorization, alreadySandboxed: true };

  await expect(qualify({ ...options, trials: 2 })).rejects.toThrow('limits --trials to 1, got 2');
  await expect(qualify({ ...options, turnSeconds: 51 })).rejects.toThrow('limits --turn-seconds to 50, got 51');
  expect(host.requests).toEqual([]);
  expect(await qualify(options)).toMatchObject([{ receipt: { spec: { method: limits } } }]);
  profile.spec.application.input.settings.more = true;
  await expect(qualify(options)).rejects.toMatchObject({ code: 'unauthorized' });
});
