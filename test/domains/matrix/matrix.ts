import { beforeAll, describe, expect, it } from 'vitest';
import type { RunCheckProcess } from '../../../generator/qualify/tasks/checks/definition.ts';
import { CONTRACTS } from './contracts.ts';
import { PROFILE_FIXTURES, type ProfileFixture } from './fixtures.ts';
import { EXPECTED_RESULTS, runScenarios, type Traces } from './scenarios.ts';

export { PROFILE_FIXTURES, type ProfileFixture };

/** Tests every fixture against every contract. `createProcessRunner` supplies real or fake interpreters. */
export function describeMatrix(createProcessRunner: (fixture: ProfileFixture) => RunCheckProcess) {
  describe.each(PROFILE_FIXTURES)('$id', (fixture) => {
    let traces: Traces;
    beforeAll(async () => {
      traces = await runScenarios(fixture, createProcessRunner(fixture));
    });

    it('ends each scenario with the expected status and assurance', () => {
      const results = Object.entries(traces).map(([name, { record }]) => [
        name,
        `${record.status} ${record.assurance}`,
      ]);
      expect(Object.fromEntries(results)).toEqual(EXPECTED_RESULTS);
    });

    it('tells the agent the line of a compile error', () => {
      expect(traces.repairedBuild.turns[1]?.prompt).toContain(`${fixture.entry}:2:`);
    });

    it('rolls back only the repair that breaks the build', () => {
      const rolledBack = Object.entries(traces).filter(([, { record }]) => record.rollbacks);
      expect(rolledBack.map(([name]) => name)).toEqual(['repairRolledBack']);
    });

    it('follows its own plan only when asked, and repairs a phase before the next', () => {
      expect(traces.correct.turns.map(({ step }) => step)).toEqual(['work']);
      const [first, ...later] = traces.ownPlan.task.profile.plan.phases.map(({ id }) => id);
      expect(traces.ownPlan.turns.map(({ step }) => step)).toEqual([first, 'repair-1', ...later]);
    });

    it.each(Object.entries(CONTRACTS))('satisfies the contract: %s', (_name, { assertHolds, createViolation }) => {
      for (const run of Object.values(traces)) assertHolds(run, traces);
      expect(() => assertHolds(createViolation(traces), traces)).toThrow();
    });
  });
}
