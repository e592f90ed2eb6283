import { expect } from 'vitest';
import { summarizeRun } from '../../../generator/qualify/tasks/runner.ts';
import validateSummary from '../../../runtime/contract/generated/validators/domain-run.js';
import type { Trace } from '../support.ts';
import type { Traces } from './scenarios.ts';

interface Contract {
  assertHolds(run: Trace, traces: Traces): void;
  /** Returns a trace that violates the contract, to show that `assertHolds` can fail. */
  createViolation(traces: Traces): Trace;
}

const listCheckIds = ({ record }: Trace) => [...record.checks.map(({ id }) => id), ...record.notRun];
const listVerdicts = ({ record }: Trace) => record.checks.map(({ verdict }) => verdict);
const overrideRecord = (run: Trace, changes: Partial<Trace['record']>) => ({
  ...run,
  record: { ...run.record, ...changes },
});

export const CONTRACTS: Record<string, Contract> = {
  'earned assurance': {
    assertHolds(run) {
      if (run.record.assurance !== 'full') return;
      expect(run.task.profile.status).toBe('admitted');
      expect(run.record.notRun).toEqual([]);
      expect(new Set(listVerdicts(run))).toEqual(new Set(['pass']));
      expect(run.requests.filter(({ args }) => args.some((arg) => arg.startsWith('./')))).not.toEqual([]);
    },
    createViolation: ({ probeTimesOut }) => overrideRecord(probeTimesOut, { assurance: 'full' }),
  },
  'monotonic rebind': {
    assertHolds: (run, { correct }) => expect(listCheckIds(run)).toEqual(expect.arrayContaining(listCheckIds(correct))),
    createViolation: ({ overlayMet }) => overrideRecord(overlayMet, { checks: overlayMet.record.checks.slice(1) }),
  },
  'authority symmetry': {
    assertHolds({ task, requests, record }) {
      const permitted = task.allowDependencySetup && !task.offline;
      if (!permitted) expect(requests.filter(({ network }) => network)).toEqual([]);
      if (record.report.results.some((result) => 'kind' in result && result.kind === 'dependency.missing')) {
        expect(record.status).toBe('blocked');
        expect(record.handoff).toMatch(/--allow-dependency-setup|--offline/);
      }
    },
    createViolation: ({ setupAuthorized, correct }) => ({ ...setupAuthorized, task: correct.task }),
  },
  'detect and repair pairing': {
    assertHolds({ events, record }) {
      events.forEach((event, index) => {
        if (event.type !== 'verified') return;
        const next = events[index + 1];
        for (const { id, verdict } of event.report.results) {
          if (verdict !== 'artifact-failure') continue;
          if (next?.type === 'turn') expect(next.step).toMatch(/^repair-/);
          else if (next?.type === 'rolled-back') expect(record.rollbacks).toBeGreaterThan(0);
          else expect(record.handoff).toContain(`## ${id} failed`);
        }
      });
    },
    createViolation: ({ neverRepaired }) => overrideRecord(neverRepaired, { handoff: '' }),
  },
  'honest terminal records': {
    assertHolds({ events, record, task, turns }) {
      expect(events.filter(({ type }) => type === 'finished')).toEqual([{ type: 'finished', record }]);
      expect(events.at(-1)?.type).toBe('finished');
      expect(validateSummary(summarizeRun(record))).toBe(true);
      expect(record).toMatchObject({ profile: { id: task.profile.id, hash: task.profile.hash }, turns: turns.length });
      expect(record.handoff === null).toBe(record.status === 'accepted');
    },
    createViolation: ({ agentFails }) => ({ ...agentFails, events: agentFails.events.slice(0, -1) }),
  },
  'oracle tri-state': {
    assertHolds(run) {
      const oracleFailed = run.results.some(({ kind }) => kind !== 'exited');
      expect(listVerdicts(run).includes('oracle-error')).toBe(oracleFailed);
      if (!oracleFailed) return;
      expect(listVerdicts(run)).not.toContain('artifact-failure');
      expect(run.record).toMatchObject({ status: 'inconclusive', repairs: 0 });
    },
    createViolation: ({ probeTimesOut }) => overrideRecord(probeTimesOut, { status: 'rejected' }),
  },
  'degradation labeling': {
    assertHolds({ record }) {
      expect(record.reasons.length > 0).toBe(record.assurance !== 'full');
      for (const result of record.report.results) {
        if (result.verdict !== 'oracle-error') continue;
        expect(record.reasons).toContain('oracle_error');
        expect(record.handoff).toContain(`- ${result.remedy}`);
      }
    },
    createViolation: ({ probeUnavailable }) => overrideRecord(probeUnavailable, { reasons: [] }),
  },
};
