// Times the commands that run a real agent, beside the previous release.
import { cpSync, globSync, mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeFiles } from '../../generator/qualify/session.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { FIX_CASES } from '../fix/faults.ts';
import { AGENTS, createPiFiles, createUserEnvironment, startFaultyEndpoint } from '../fix/harness.ts';
import { ALL_SCENARIOS } from '../qualify/fixtures.ts';
import { CLI } from '../support/cli.ts';
import { createAcceptanceDocument, createIdentity, createProfileDocument } from '../support/documents.ts';
import { measureInterleaved, timeProcess } from './measure.ts';
import { buildPreviousRelease } from './previous-release.ts';

const PROFILE_ID = 'pi.no-store';

/** Times `qualify` and `fix` with Pi on an endpoint that rejects a field, and `qualify --check` with four agents. */
export async function timeQualification(directory, rounds) {
  const checkout = buildPreviousRelease();
  const programs = { previous: join(checkout, 'dist/cli/modelfit.mjs'), current: CLI };
  const createDirectory = (files) => {
    const path = mkdtempSync(join(directory, 'qualification-'));
    writeFiles(path, files);
    return path;
  };
  const [oneFault, fourFaults] = [1, 4].map((count) => FIX_CASES.find(({ faultCount }) => faultCount === count));

  const createQualifyRun = (program) => () =>
    withEndpoint(oneFault, async (url) => {
      const root = createDirectory(createQualifyFiles(url));
      const options = { cwd: root, env: createUserEnvironment(root, 'pi') };
      await timeProcess(process.execPath, [program, 'init', 'pi'], options);
      const flags = ['--identity', 'identity.json', '--api-key-env', 'WORK_KEY'];
      return timeProcess(process.execPath, [program, 'qualify', PROFILE_ID, ...flags], options);
    });
  const createFixRun = (fixCase) => () =>
    withEndpoint(fixCase, (url) => {
      const home = createDirectory(createPiFiles(url, { api: fixCase.api, ...fixCase.user }));
      return timeProcess(process.execPath, [CLI, 'fix', '--yes'], {
        cwd: home,
        env: createUserEnvironment(home, 'pi'),
      });
    });
  // Each release reruns its own receipts for the nine subjects that the previous one shipped.
  const createCheckRun = (program, source) => () => {
    const root = createDirectory({});
    cpSync(join(source, 'agents'), join(root, 'agents'), { recursive: true });
    mkdirSync(join(root, '.cache'));
    symlinkSync(getInstalledPath('.cache/agents'), join(root, '.cache/agents'));
    const subjects = listReplayReceiptIds(checkout).map(getSubject);
    const ids = listReplayReceiptIds(source).filter((id) => subjects.includes(getSubject(id)));
    if (ids.length !== subjects.length)
      throw new Error(`expected ${subjects.length} receipts in ${source}, got ${ids}`);
    return timeProcess(process.execPath, [program, 'qualify', '--check', ...ids, '--root', root]);
  };

  return {
    ...(await measureInterleaved(rounds, {
      previousQualify: createQualifyRun(programs.previous),
      qualify: createQualifyRun(programs.current),
      fixOneFault: createFixRun(oneFault),
      fixFourFaults: createFixRun(fourFaults),
    })),
    ...(await measureInterleaved(1, {
      previousCheck: createCheckRun(programs.previous, checkout),
      check: createCheckRun(programs.current, getInstalledPath()),
    })),
  };
}

function listReplayReceiptIds(root) {
  return globSync('agents/*/optimizations/qualifications/*.replay-*.json', { cwd: root }).map((file) =>
    basename(file, '.json'),
  );
}

function getSubject(receiptId) {
  return receiptId.replace(/\.replay-.*/, '');
}

async function withEndpoint({ script }, work) {
  const endpoint = await startFaultyEndpoint(script, AGENTS.pi.driver);
  return work(endpoint.url).finally(endpoint.close);
}

/** Returns an identity for the endpoint at `url`, and a profile that both releases accept. */
function createQualifyFiles(url) {
  const agentRuntime = { packageId: 'pi', runtimeVersion: '1.12.0' };
  const identity = createIdentity('devstral', {
    ...agentRuntime,
    operatorProviderId: 'compatible-endpoint',
    endpoint: { url },
  });
  const profile = createProfileDocument({
    id: PROFILE_ID,
    packageId: 'pi',
    runtimeVersions: [agentRuntime.runtimeVersion],
    models: ['devstral'],
    contractId: 'pi.model-compat',
    input: { compat: { supportsStore: false } },
  });
  const criteria = createAcceptanceDocument('basic');
  criteria.spec.scenarios = ALL_SCENARIOS;
  return {
    'identity.json': JSON.stringify(identity),
    'agents/pi/optimizations/profiles/no-store.json': JSON.stringify(profile),
    'agents/pi/optimizations/acceptance/basic.yaml': JSON.stringify(criteria),
  };
}
