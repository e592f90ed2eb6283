import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { promoteEntry } from '../../generator/admission/promote.ts';
import { upgradePackage } from '../../generator/authoring/upgrade/upgrade.ts';
import { formatUpgradeFindings } from '../../generator/cli/upgrade-output.ts';
import { apply } from '../../runtime/lifecycle/operations.ts';
import { quoteShellArgument } from '../../runtime/util/text.ts';
import {
  ALL_SCENARIOS,
  createFakeCatalog,
  FAKE_AGENT,
  rejectWithoutMaxTokens,
  startFakeHost,
} from '../qualify/fixtures.ts';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { CLI, createTempDirectory } from '../support/cli.ts';

/** A later release of the fake agent reads its token field from the setting `limitField`. */
const REMEDIES = `export default {
  contract: { id: 'demo.settings', version: 1 },
  listRemedies: () => [{
    input: { settings: { limitField: 'max_tokens' } },
    loss: 0,
    transformRequest: ({ max_completion_tokens, ...request }) => ({ ...request, max_tokens: max_completion_tokens }),
  }],
};
`;

/** Writes a copy of the fake agent that reports `version`, with `search` replaced, and returns its path. */
function createAgentRelease(version, search = '', replacement = '') {
  const source = readFileSync(FAKE_AGENT, 'utf8').replace('v1.0.0', `v${version}`);
  expect(source).toContain(search);
  const file = join(createTempDirectory(), 'agent.mjs');
  writeFileSync(file, source.replace(search, replacement), { mode: 0o755 });
  return file;
}

/** Returns a catalog that pins 1.0.0 alone and supports the profile `cure` on the route of `qualifyOptions`. */
async function createSupportedCatalog(qualifyOptions = {}) {
  const fake = createFakeCatalog({ scenarios: ALL_SCENARIOS });
  const { builder, root, manifest, profile } = fake;
  manifest.spec.runtime.versions = ['1.0.0'];
  profile.spec.agentRuntime.runtimeVersions = ['1.0.0'];
  manifest.spec.qualification.remedies = 'qualification/remedies.ts';
  builder.files.set('agents/demo/qualification/remedies.ts', REMEDIES);
  const [{ receipt }] = await fake.qualify(qualifyOptions);
  const [{ entryId }] = await admitReceipt({ root, receipt: 'cure', safeguards: ['tools'] });
  await promoteEntry({ root, entry: entryId, unobserved: 'a cache' });
  const upgrade = (runtimeVersion, agentBin, options = {}) =>
    upgradePackage({
      root,
      packageId: 'demo',
      runtimeVersion,
      agentBin,
      maxRequests: 50,
      stallSeconds: 60,
      progress: () => {},
      confirm: async () => true,
      ...options,
    });
  const resolveOn = async (runtimeVersion) =>
    (await builder.build()).catalog.resolve({
      ...receipt.spec.contexts[0].identity,
      agentRuntime: { packageId: 'demo', runtimeVersion },
    });
  return { root, upgrade, resolveOn };
}

function readSourceFiles(root) {
  const paths = readdirSync(join(root, 'agents'), { recursive: true }).map((path) => join(root, 'agents', path));
  return new Map(paths.filter((path) => statSync(path).isFile()).map((path) => [path, readFileSync(path, 'utf8')]));
}

describe('upgrade', { timeout: 240_000 }, () => {
  it('follows a profile through releases that need it, break it and no longer need it', async () => {
    const { root, upgrade, resolveOn } = await createSupportedCatalog();
    const filesBefore = readSourceFiles(root);
    const confirm = async ({ sourceFiles }) => {
      expect(sourceFiles).toHaveLength(4);
      expect(readSourceFiles(root)).toEqual(filesBefore);
      return true;
    };
    const unchangedAgent = createAgentRelease('1.9.0');
    expect(await upgrade('1.9.0', unchangedAgent, { confirm })).toMatchObject({
      ok: true,
      applied: true,
      contexts: [{ profileId: 'cure', outcome: 'still-needed', successorProfileId: 'cure.v2' }],
    });
    expect(await resolveOn('1.0.0')).toMatchObject({ profileId: 'cure' });
    expect(await resolveOn('1.9.0')).toMatchObject({
      profileId: 'cure.v2',
      selection: { safeguards: ['tools'], limitations: [{ kind: 'other' }, { description: 'a cache' }] },
    });
    expect(await upgrade('1.9.0', unchangedAgent)).toMatchObject({ ok: true, contexts: [], sourceFiles: [] });

    const broken = await upgrade(
      '1.10.0',
      createAgentRelease('1.10.0', 'defect, tokenField', 'defect, limitField: tokenField'),
    );
    expect(broken).toMatchObject({
      ok: false,
      sourceFiles: ['agents/demo/manifest.yaml'],
      contexts: [
        { profileId: 'cure.v2', outcome: 'broken', proposal: { input: { settings: { limitField: 'max_tokens' } } } },
      ],
    });
    expect(formatUpgradeFindings(broken)).toMatch(/cure\.v2: broken\n.*proposal +.*limitField/s);
    expect(await resolveOn('1.10.0')).toMatchObject({ outcome: 'refused' });

    const repaired = await upgrade('2.0.0', createAgentRelease('2.0.0', "= 'max_completion_tokens'", "= 'max_tokens'"));
    expect(repaired).toMatchObject({ ok: true, contexts: [{ outcome: 'no-longer-needed' }] });
    expect(repaired.sourceFiles.filter((file) => file.includes('/profiles/'))).toEqual([]);
    expect(await resolveOn('2.0.0')).toMatchObject({ outcome: 'no-profile', selection: { safeguards: [] } });
  });

  it('calls a real endpoint only as the printed command says, and writes nothing unless it is confirmed', async () => {
    vi.stubEnv('XDG_STATE_HOME', createTempDirectory());
    vi.stubEnv('DEMO_KEY', 'demo-key');
    onTestFinished(() => vi.unstubAllEnvs());
    const host = await startFakeHost(rejectWithoutMaxTokens);
    const { root, upgrade } = await createSupportedCatalog({
      identity: host.file,
      apiKeyEnv: 'DEMO_KEY',
      scriptedReplies: true,
    });
    const [agentBin, filesBefore, requestCount] = [
      createAgentRelease('1.1.0'),
      readSourceFiles(root),
      host.requests.length,
    ];
    const { origin } = new URL(host.url);
    const confirm = async () => false;

    vi.stubEnv('XDG_STATE_HOME', createTempDirectory());
    const [report] = (await upgrade('1.1.0', agentBin, { confirm })).contexts;
    const { outcome, command } = report;
    const findings = formatUpgradeFindings({ contexts: [report, { ...report, profileId: 'other' }], sourceFiles: [] });
    expect(findings.match(/.*not rerun/g)).toEqual([`${report.profileId}, other: not rerun`]);
    expect([outcome, host.requests.length]).toEqual(['not-rerun', requestCount]);
    expect(command).toMatch(new RegExp(`^modelfit upgrade '?demo@1.1.0'? .*--endpoint '?${origin}=DEMO_KEY`));

    expect(await upgrade('1.1.0', agentBin, { confirm, endpoint: [{ origin, apiKeyEnv: 'DEMO_KEY' }] })).toMatchObject({
      ok: false,
      applied: false,
      contexts: [{ outcome: 'still-needed' }],
    });
    expect(readSourceFiles(root)).toEqual(filesBefore);
  });

  it('leaves the catalog as it was when it is stopped during a rerun', async () => {
    const { root } = await createSupportedCatalog();
    const filesBefore = readSourceFiles(root);
    const args = [CLI, 'upgrade', 'demo@1.1.0', '--yes', '--agent-bin', createAgentRelease('1.1.0'), '--root', root];
    for (const signal of ['SIGINT', 'SIGKILL']) {
      const temporaryDirectory = createTempDirectory();
      const child = spawn(process.execPath, args, { env: { ...process.env, TMPDIR: temporaryDirectory } });
      expect(String(await once(child.stderr, 'data'))).toMatch(/^cure\.v2 .*running/);
      child.kill(signal);
      await once(child, 'exit');
      expect(readSourceFiles(root)).toEqual(filesBefore);
      if (signal === 'SIGINT') expect([child.exitCode, readdirSync(temporaryDirectory)]).toEqual([1, []]);
    }
  });
});

describe('the confirmation of an upgrade', () => {
  /** Upgrades a catalog without entries in a terminal, and replies to the prompt with the result of `getAnswer`. */
  async function upgradeInTerminal(getAnswer) {
    const { builder, root } = createFakeCatalog();
    await builder.write();
    const manifestFile = join(root, 'agents/demo/manifest.yaml');
    const args = [process.execPath, CLI, 'upgrade', 'demo@3.0.0', '--agent-bin', FAKE_AGENT, '--root', root];
    const child = spawn('script', ['-qec', args.map(quoteShellArgument).join(' '), '/dev/null']);
    let output = '';
    child.stdout.on('data', (chunk) => {
      const hadPrompt = output.includes('Apply?');
      output += chunk;
      if (!hadPrompt && output.includes('Apply?')) child.stdin.write(getAnswer(manifestFile));
    });
    const [status] = await once(child, 'close');
    return { status, output, manifestText: readFileSync(manifestFile, 'utf8') };
  }

  it.each([
    ['y\r', 0, 'Wrote 1 file'],
    ['n\r', 1, 'Nothing was changed'],
    ['\x03', 1, 'Nothing was changed'],
  ])('lists the files once, and takes the answer %j', async (answer, expectedStatus, expectedText) => {
    const { status, output, manifestText } = await upgradeInTerminal(() => answer);
    expect(output).toContain(expectedText);
    expect(output.match(/agents\/demo\/manifest\.yaml/g)).toHaveLength(1);
    expect([status, manifestText.includes('3.0.0')]).toEqual([expectedStatus, expectedStatus === 0]);
  });

  it('overwrites no edit that was made during the run', async () => {
    const { output, manifestText } = await upgradeInTerminal((manifestFile) => {
      appendFileSync(manifestFile, '# Edited.\n');
      return 'y\r';
    });
    expect(output).toContain('agents/demo/manifest.yaml changed during the run');
    expect(manifestText).toContain('# Edited.');
  });
});

describe('a route whose profile lists only another pinned version', () => {
  it('is applied without the profile only on request, or with a no-profile entry', async () => {
    const builder = new CatalogBuilder(createTempDirectory());
    builder.addProfile({ id: 'old', models: ['acme/alpha', 'acme/beta'], runtimeVersions: ['1.0.0'] });
    const [alpha, beta] = ['acme/alpha', 'acme/beta'].map((model) =>
      createIdentity(model, { runtimeVersion: '2.0.0' }),
    );
    builder.admit(null, { identities: [beta] });
    const { catalog } = await builder.build();
    const applyToNewHome = (identity, options) => apply({ catalog, home: createTempDirectory(), identity, ...options });

    await expect(applyToNewHome(alpha)).rejects.toMatchObject({
      code: 'profile-required',
      message: expect.stringContaining('modelfit upgrade demo@2.0.0'),
    });
    expect((await applyToNewHome(alpha, { allowUnqualified: true })).plan.skippedProfiles).toEqual(['old']);
    expect((await applyToNewHome(beta)).plan).toMatchObject({ optimization: { profile: null }, skippedProfiles: [] });
  });
});
