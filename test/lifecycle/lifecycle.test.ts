import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { issueAuthorization } from '../../generator/bundle/authorization.ts';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { apply, clone, rebuild, restart, restore } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { readFilesRecursively } from '../support/cli.ts';
import { createIdentity, FIXED_ENDPOINT } from '../support/documents.ts';
import {
  ALPHA,
  BETA,
  buildTestCatalog,
  CONFIG,
  copyDirectory,
  createDemoBuilder,
  createDemoHome,
  editConfig,
  matchError,
  PLAIN,
  readAgentFiles,
  readConfigData,
} from '../support/sandbox.ts';

const catalog = await buildTestCatalog(createDemoBuilder().builder);

async function createAppliedHome(identity, config?: object) {
  const home = createDemoHome(config);
  await apply({ catalog, home, identity });
  return home;
}

describe('switching', () => {
  const RESPONSES = createIdentity('acme/unknown', { api: 'openai-responses' });
  const routes = [ALPHA, BETA, PLAIN, RESPONSES];

  it('leaves, for every pair of routes, the same files as the second alone', async () => {
    const alone = await Promise.all(routes.map((identity) => createAppliedHome(identity, { theme: 'dark' })));
    for (const first of alone) {
      await Promise.all(
        routes.map(async (identity, index) => {
          const home = copyDirectory(first);
          await apply({ catalog, home, identity });
          expect(readAgentFiles(home)).toEqual(readAgentFiles(alone[index]));
        }),
      );
    }
  });

  it('takes the route from the new identity, never from the old file', async () => {
    const home = await createAppliedHome(ALPHA, { provider: { api: 'openai-responses', model: 'old' } });
    expect(readConfigData(home).provider).toMatchObject({ api: 'openai-completions', model: 'acme/alpha' });
  });

  it('names the operation by what differs, and needs a receipt for an upgrade', async () => {
    const home = createDemoHome();
    const createUpgradedIdentity = (model) => createIdentity(model, { runtimeVersion: '2.0.0' });
    const getOperation = async (identity) =>
      (await apply({ catalog, home, identity }).catch(({ code }) => ({ operation: code }))).operation;
    const steps = [
      ALPHA,
      createUpgradedIdentity('acme/alpha'),
      PLAIN,
      createUpgradedIdentity('acme/plain'),
      createIdentity('acme/unknown'),
      createUpgradedIdentity('acme/unknown'),
    ];
    const operations = [];
    for (const identity of steps) operations.push(await getOperation(identity));
    expect(operations).toEqual(['onboard', 'drifted', 'switch', 'upgrade-unqualified', 'switch', 'upgrade']);
  });

  it('serializes concurrent commands', async () => {
    const home = createDemoHome();
    await Promise.all([ALPHA, BETA, PLAIN].map((identity) => apply({ catalog, home, identity })));
    const { summary, plan, transition } = await status({ catalog, home });
    expect([summary, transition.id]).toEqual(['converged', 3]);
    expect(readAgentFiles(home)).toEqual(readAgentFiles(await createAppliedHome(plan.identity)));
  });
});

describe('status', () => {
  it.each([
    ['a route changed from outside', (home) => editConfig(home, ['provider', 'model'], 'other')],
    ['a file that the agent rolled back', (home) => writeFileSync(join(home, CONFIG), '{}')],
  ])('reports %s as drift, writes nothing, and blocks a restart until a rebuild', async (_, changeHome) => {
    const home = await createAppliedHome(ALPHA);
    changeHome(home);
    const before = readFilesRecursively(home);
    expect(await status({ catalog, home })).toMatchObject({ summary: 'drifted' });
    expect(readFilesRecursively(home)).toEqual(before);
    await expect(restart({ catalog, home })).rejects.toMatchObject(matchError('not-converged', 'the platform team'));
    await rebuild({ catalog, home });
    expect((await restart({ catalog, home })).optimization.profile.id).toBe('alpha');
  });

  it.runIf(process.platform === 'linux')('asks for a restart for as long as the old process runs', async () => {
    const home = await createAppliedHome(ALPHA);
    const startAgent = async () => {
      const child = spawn('sleep', ['60'], { argv0: 'demo-agent', env: { ...process.env, HOME: home } });
      onTestFinished(() => void child.kill());
      await once(child, 'spawn');
      return child;
    };
    const old = await startAgent();
    expect(await apply({ catalog, home, identity: BETA })).toMatchObject({ restartNeeded: true });
    expect(await status({ catalog, home })).toMatchObject({ summary: 'restart-needed' });
    old.kill();
    await Promise.all([once(old, 'exit'), startAgent()]);
    expect(await status({ catalog, home })).toMatchObject({ summary: 'converged' });
  });

  it('reports an expired deployment as ineligible, and leaves it running', async () => {
    const [home, now] = [await createAppliedHome(ALPHA), new Date('2100-01-01')];
    expect(await status({ catalog, home, now })).toMatchObject({
      summary: 'ineligible',
      eligibility: { refusal: { code: 'expired' } },
    });
    await expect(rebuild({ catalog, home, now })).rejects.toMatchObject({ code: 'expired' });
    expect(readConfigData(home).settings.tokenField).toBe('max_tokens');
    expect(await restart({ catalog, home, now })).toMatchObject({ optimization: { supportEntryId: 'alpha' } });
  });

  it('does not restart an expired deployment whose entry is revoked', async () => {
    const [home, now] = [await createAppliedHome(ALPHA), new Date('2100-01-01')];
    const { builder, alpha } = createDemoBuilder();
    Object.assign(alpha.entry.spec, { eligibility: 'revoked', reason: 'it leaks' });
    await expect(restart({ catalog: await buildTestCatalog(builder), home, now })).rejects.toMatchObject({
      code: 'revoked',
    });
  });

  it('lets allowUnqualified pass an expired no-profile entry, but not an expired profile', async () => {
    const options = { catalog, home: createDemoHome(), now: new Date('2100-01-01') };
    await expect(apply({ ...options, identity: PLAIN })).rejects.toMatchObject({ code: 'expired' });
    await expect(apply({ ...options, identity: ALPHA, allowUnqualified: true })).rejects.toMatchObject({
      code: 'expired',
    });
    await apply({ ...options, identity: PLAIN, allowUnqualified: true });
    await rebuild(options);
    expect(await restart(options)).toMatchObject({ optimization: null });
    expect(await status(options)).toMatchObject({ summary: 'converged', eligibility: { verdict: 'unqualified' } });
  });
});

describe('rebuild, restore and clone', () => {
  it("keeps the user's tuning through a rebuild", async () => {
    const home = await createAppliedHome(ALPHA);
    editConfig(home, ['settings', 'temperature'], 0.2);
    editConfig(home, ['settings', 'tokenField'], undefined);
    await rebuild({ catalog, home });
    expect(readConfigData(home).settings).toEqual({ temperature: 0.2, tokenField: 'max_tokens', tools: 'some' });
  });

  it("restores A's backup under B: B's keys win, the user's survive, and the replaced file is kept", async () => {
    const from = await createAppliedHome(ALPHA, { theme: 'dark', settings: { temperature: 0.2 } });
    const home = await createAppliedHome(BETA, { font: 'mono' });
    const replaced = readAgentFiles(home)[CONFIG];
    await restore({ catalog, home, from });
    expect(readConfigData(home)).toEqual({
      font: 'mono',
      theme: 'dark',
      provider: { model: 'acme/beta', url: FIXED_ENDPOINT, api: 'openai-completions' },
      settings: { temperature: 0.2, plugin: 'signatures', tools: 'some' },
    });
    expect(readAgentFiles(home)[`${CONFIG}.before-restore-2`]).toBe(replaced);
  });

  it('restores over a config that no longer parses', async () => {
    const home = await createAppliedHome(ALPHA, { theme: 'dark' });
    const from = copyDirectory(home);
    writeFileSync(join(home, CONFIG), '{ half');
    await restore({ catalog, home, from });
    expect(readConfigData(home)).toEqual(readConfigData(from));
  });

  it('merges only the fields that the package declares as user-owned', async () => {
    const { builder } = createDemoBuilder();
    builder.files.get('agents/demo/manifest.yaml').spec.userOwned.config = ['theme'];
    const home = createDemoHome();
    await restore({
      catalog: await buildTestCatalog(builder),
      home,
      from: await createAppliedHome(PLAIN, { theme: 'dark', hooks: ['run-me'] }),
    });
    expect(Object.keys(readConfigData(home))).toEqual(['theme', 'provider']);
  });

  it('clones a selection only onto the same package, platform and inference identity', async () => {
    const [from, home] = [await createAppliedHome(ALPHA, { theme: 'dark' }), createDemoHome()];
    for (const identity of [
      BETA,
      { ...ALPHA, platform: 'linux-arm64' },
      createIdentity('acme/alpha', { runtimeVersion: '2.0.0' }),
    ]) {
      await expect(clone({ catalog, home, from, identity })).rejects.toMatchObject({ code: 'clone-incompatible' });
    }
    await clone({ catalog, home, from });
    expect(readAgentFiles(home)).toEqual(readAgentFiles(from));
  });

  it('never reuses a plan that was made for evidence only', async () => {
    const signing = createEphemeralSigning();
    const options = {
      catalog: await buildTestCatalog(createDemoBuilder().builder, { signing }),
      home: createDemoHome(),
    };
    await apply({
      ...options,
      identity: PLAIN,
      authorization: issueAuthorization({ identity: PLAIN, profile: null }, signing.key),
    });
    await expect(rebuild(options)).rejects.toMatchObject({ code: 'evidence-only' });
    await expect(clone({ ...options, from: options.home, home: createDemoHome() })).rejects.toMatchObject({
      code: 'evidence-only',
    });
  });
});

describe('a retired entry', () => {
  async function buildRetiredCatalog(spec, options = {}) {
    const { builder, alpha } = createDemoBuilder();
    Object.assign(alpha.entry.spec, spec);
    if (spec.replacement)
      builder.admit(builder.addProfile({ id: 'alpha-2', input: { settings: { fresh: true } } }), {
        id: spec.replacement,
      });
    return buildTestCatalog(builder, options);
  }

  it('allows, once superseded, only what its policy names, and only until its end', async () => {
    const rematerializationPolicy = { operations: ['restart'], until: '2090-01-01T00:00:00Z' };
    const options = {
      catalog: await buildRetiredCatalog({ eligibility: 'superseded', rematerializationPolicy }),
      home: await createAppliedHome(ALPHA),
    };
    await restart(options);
    expect(await status(options)).toMatchObject({ summary: 'converged', eligibility: { verdict: 'superseded' } });
    await expect(rebuild(options)).rejects.toMatchObject(matchError('superseded', 'the platform team'));
    await expect(restart({ ...options, now: new Date('2091-01-01') })).rejects.toMatchObject({ code: 'superseded' });
  });

  it('is replaced by its one replacement on a rebuild, never on a restart', async () => {
    const options = {
      catalog: await buildRetiredCatalog({ eligibility: 'revoked', reason: 'leaks', replacement: 'next' }),
      home: await createAppliedHome(ALPHA),
    };
    expect(await status(options)).toMatchObject({ summary: 'ineligible' });
    await expect(restart(options)).rejects.toMatchObject({ code: 'selection-changed' });
    await rebuild(options);
    expect(readConfigData(options.home).settings).toEqual({ fresh: true });
  });

  it('is not restored by an older release or an older backup', async () => {
    const createReleaseOptions = (sequence) => ({ signing: createEphemeralSigning({ sequence }) });
    const [old, newer] = [
      await buildRetiredCatalog({}, createReleaseOptions(1)),
      await buildRetiredCatalog({ eligibility: 'revoked', reason: 'leaks' }, createReleaseOptions(2)),
    ];
    const home = createDemoHome();
    await apply({ catalog: old, home, identity: ALPHA });
    const from = copyDirectory(home);
    await expect(restart({ catalog: newer, home })).rejects.toMatchObject({ code: 'revoked' });
    await expect(restart({ catalog: old, home })).rejects.toMatchObject({ code: 'rollback' });
    await expect(restore({ catalog: newer, home: createDemoHome(), from })).rejects.toMatchObject({ code: 'revoked' });

    await apply({ catalog, home, identity: BETA });
    await restore({ catalog: newer, home, from });
    await expect(apply({ catalog: old, home, identity: ALPHA })).rejects.toMatchObject({ code: 'rollback' });
    await expect(clone({ catalog: old, home: createDemoHome(), from: home })).rejects.toMatchObject({
      code: 'rollback',
    });
  });
});

it('refuses a damaged state, however it is damaged, and throws only a ModelfitError', async () => {
  const home = await createAppliedHome(ALPHA);
  const file = join(home, '.modelfit/state.json');
  const original = readFileSync(file);
  const damage = fc.record({ at: fc.nat(original.length - 1), byte: fc.nat(255), cut: fc.boolean() });
  const property = fc.property(damage, async ({ at, byte, cut }) => {
    writeFileSync(file, cut ? original.subarray(0, at) : original.with(at, byte));
    const outcome = await status({ catalog, home }).catch((error) => error);
    expect(outcome.summary ?? outcome.name).toMatch(/^(converged|drifted|ineligible|ModelfitError)$/);
  });
  await fc.assert(property, { seed: 5, numRuns: 500 });
});
