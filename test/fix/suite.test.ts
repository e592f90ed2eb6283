import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { SourceCatalog } from '../../generator/catalog/source-catalog.ts';
import { openTemporaryCatalog } from '../../generator/catalog/temporary-catalog.ts';
import { runDiagnosticTrial } from '../../generator/qualify/diagnostic-trial.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { listAgents } from '../../runtime/lifecycle/discovery.ts';
import { isMapping } from '../../runtime/util/data.ts';
import { formatTable } from '../../runtime/util/text.ts';
import { createTempDirectory } from '../support/cli.ts';
import { FIX_CASES } from './faults.ts';
import {
  AGENTS,
  API_KEY,
  askDeployedAgent,
  createUserEnvironment,
  runModelfit,
  startFaultyEndpoint,
} from './harness.ts';

const measurements = [];

/** Returns each copy of the contract `input` that lacks one setting: a value, or one item of a list. */
function listReductions(input) {
  if (Array.isArray(input))
    return input.map((item) => (input.length > 1 ? input.filter((other) => other !== item) : undefined));
  if (!isMapping(input)) return [undefined];
  return Object.entries(input).flatMap(([key, value]) =>
    listReductions(value).map((reduced) => {
      const entries = Object.entries({ ...input, [key]: reduced }).filter(([, each]) => each !== undefined);
      return entries.length > 0 ? Object.fromEntries(entries) : undefined;
    }),
  );
}

async function expectEverySettingToBeNeeded(root, profileId, env) {
  const catalog = await SourceCatalog.open({ root });
  const profile = catalog.packages.flatMap(({ profiles }) => profiles.get(profileId) ?? [])[0];
  const { application } = catalog.getDocument(profile).spec;
  // The receipt has already shown that the agent fails with no setting at all.
  const reductions = listReductions(application.input).filter(Boolean);
  if (reductions.length === 0) return;
  using temporaryCatalog = await openTemporaryCatalog(root);
  const [{ installed, routes }] = await listAgents({
    catalog: temporaryCatalog.catalog,
    home: env.HOME,
    environment: env,
  });
  const trial = {
    ...routes[0],
    temporaryCatalog,
    executable: installed.executable,
    apiKey: API_KEY,
    replies: 'model',
    secondTurn: true,
  };
  for (const input of reductions) {
    const { failure } = await runDiagnosticTrial({ ...trial, application: { ...application, input } });
    expect(failure, `the agent works with only ${JSON.stringify(input)}`).toBeDefined();
  }
}

it.each(FIX_CASES.map((each, index) => [index + 1, each.name, each]))(
  'case %i: %s',
  async (_, name, { packageId, api, script, user, faultCount }) => {
    const { driver, createFiles } = AGENTS[packageId];
    const endpoint = await startFaultyEndpoint(script, driver);
    onTestFinished(endpoint.close);
    const env = createUserEnvironment(createTempDirectory(createFiles(endpoint.url, { api, ...user })), packageId);

    const startTime = performance.now();
    const { stdout, stderr } = await runModelfit(['fix', '--yes', '--json'], env);
    const seconds = (performance.now() - startTime) / 1000;
    const { ok, root, routes: [{ fix, usage, scriptedBecause }] = [{}] } = JSON.parse(stdout);
    expect({ ok, scriptedBecause }, stdout + stderr.slice(-500)).toEqual({ ok: true, scriptedBecause: undefined });
    expect(fix.evidence.before.passed).toBe(0);
    const { diagnosis, qualification } = usage;
    measurements.push({ name, faultCount, settings: fix.settings, seconds, diagnosis, qualification });

    expect(await askDeployedAgent(packageId, env)).toContain('walnut42');
    await expectEverySettingToBeNeeded(root, fix.profileId, env);
  },
);

afterAll(() => {
  const directory = getInstalledPath('test/bench/out');
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'fix.json'), `${JSON.stringify(measurements, null, 2)}\n`);
  const rows = measurements.map(({ name, settings, seconds, diagnosis, qualification }) => [
    name,
    ...[diagnosis, qualification].flatMap(({ requests, agentStarts }) => [`${requests}`, `${agentStarts}`]),
    seconds.toFixed(1),
    settings.join(', '),
  ]);
  console.log(
    formatTable([
      ['CASE', 'DIAGNOSIS REQUESTS', 'STARTS', 'QUALIFICATION REQUESTS', 'STARTS', 'SECONDS', 'FIX'],
      ...rows,
    ]),
  );
});
