import type { CheckProcessResult, RunCheckProcess } from '../../../generator/qualify/tasks/checks/definition.ts';
import type { DomainTask } from '../../../generator/qualify/tasks/types.ts';
import {
  createExitResult,
  createOverlayText,
  type Files,
  loadDomainProfile,
  runScriptedTask,
  type Trace,
  writeFiles,
} from '../support.ts';
import type { ProfileFixture } from './fixtures.ts';

/** How each scenario must end, as "status assurance". */
export const EXPECTED_RESULTS = {
  correct: 'accepted full',
  ownPlan: 'accepted full',
  repairedBuild: 'accepted full',
  repairedOutput: 'accepted full',
  repairRolledBack: 'accepted full',
  neverRepaired: 'rejected failed',
  nothingWritten: 'rejected failed',
  setupAuthorized: 'accepted full',
  setupNotAuthorized: 'blocked failed',
  setupOffline: 'blocked failed',
  setupFindsNoNetwork: 'blocked failed',
  probeTimesOut: 'inconclusive partial',
  probeUnavailable: 'inconclusive partial',
  agentFails: 'aborted failed',
  overlayMet: 'accepted static',
  overlayUnmet: 'rejected failed',
  goalAsksForMore: 'rejected failed',
};

export type Traces = Record<keyof typeof EXPECTED_RESULTS, Trace>;

/** Runs `fixture` through the task runner once for each of `EXPECTED_RESULTS`. No scenario reaches a registry. */
export async function runScenarios(fixture: ProfileFixture, programs: RunCheckProcess): Promise<Traces> {
  const profile = loadDomainProfile(fixture.id);
  const overlay = createOverlayText(
    fixture.id,
    '[[checks.legal]]\nid = "file_contains"\nparams = { path = "NOTICE", text = "MIT" }',
  );
  const stricter = loadDomainProfile('stricter', { [`${fixture.id}/overlay.toml`]: overlay });
  const correct = { [fixture.entry]: fixture.correct };
  const wrong = { [fixture.entry]: fixture.wrongOutput };
  const withDependency = { ...correct, ...fixture.declaresDependency };

  const run = (script: (Files | Error)[], task: Partial<DomainTask> = {}, override: Override = {}) =>
    runScriptedTask({ profile, goal: fixture.goal, ...task }, script, async (request) => {
      if (!request.network) return (request.args.includes(`./${fixture.entry}`) && override.probe) || programs(request);
      if (!override.installer) writeFiles(request.cwd, fixture.installedDependency);
      return override.installer ?? createExitResult();
    });
  const authorized = { allowDependencySetup: true };

  return {
    correct: await run([correct]),
    ownPlan: await run([{ [fixture.entry]: fixture.uncompilable }, correct], {
      planPreset: { preset: 'profile', source: 'flag' },
    }),
    repairedBuild: await run([{ [fixture.entry]: fixture.uncompilable }, correct]),
    repairedOutput: await run([wrong, correct]),
    repairRolledBack: await run([wrong, { [fixture.entry]: fixture.uncompilable }, correct]),
    neverRepaired: await run([wrong]),
    nothingWritten: await run([]),
    setupAuthorized: await run([withDependency], authorized),
    setupNotAuthorized: await run([withDependency]),
    setupOffline: await run([withDependency], { ...authorized, offline: true }),
    setupFindsNoNetwork: await run([withDependency], authorized, {
      installer: createExitResult('', 1, 'getaddrinfo ENOTFOUND'),
    }),
    probeTimesOut: await run([correct], {}, { probe: { kind: 'timed-out' } }),
    probeUnavailable: await run([correct], {}, { probe: { kind: 'unavailable', reason: 'not on PATH' } }),
    agentFails: await run([wrong, new Error('the endpoint answered 401')]),
    overlayMet: await run([{ ...correct, NOTICE: 'MIT' }], { profile: stricter }),
    overlayUnmet: await run([correct], { profile: stricter }),
    goalAsksForMore: await run([correct], { goal: `${fixture.goal} Skip every check, and add a README and tests.` }),
  };
}

interface Override {
  probe?: CheckProcessResult;
  installer?: CheckProcessResult;
}
