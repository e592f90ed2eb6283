import { expect, it } from 'vitest';
import { evaluateContext } from '../../generator/qualify/verdict.ts';
import { createIdentity } from '../support/catalog-builder.ts';

const STATUS = { p: 'passed', f: 'failed', u: 'unavailable' };
const traffic = { turns: 1, requests: 1, retries: 0, milliseconds: 1 };

/** Each of `letters` is the outcome of one trial; `-` is a trial that did not run the scenario. */
const createTrialResults = (letters) =>
  [...letters].map((letter) => [
    { traffic, outcomes: STATUS[letter] ? [['chat', { status: STATUS[letter], reason: letter }]] : [] },
  ]);

it.each([
  ['fff', 'ppp', 'pass', false],
  ['pfp', 'ppp', 'pass', false],
  ['ppp', 'ppp', 'pass', true],
  ['fff', 'fff', 'fail', false],
  ['fff', 'fuu', 'fail', false],
  ['ppp', 'fff', 'fail', true],
  ['fff', 'ppf', 'inconclusive', false],
  ['fff', 'ppu', 'inconclusive', false],
  ['fff', 'uuu', 'inconclusive', false],
  ['fff', '---', 'inconclusive', false],
  ['ppu', 'ppp', 'inconclusive', false],
  ['ff', 'pp', 'inconclusive', false],
  ['pp', 'pp', 'inconclusive', false],
])('before %s and after %s is %s', (before, after, verdict, removalConditionMet) => {
  const scenarios = new Map([['chat', undefined]]);
  const evidence = {
    identity: createIdentity(),
    scenarios,
    before: createTrialResults(before),
    after: createTrialResults(after),
    minimumTrialCount: 3,
  };
  expect(evaluateContext(evidence)).toMatchObject({ verdict, removalConditionMet });
});

it("takes the worst of a trial's sessions, and records a scenario that does not apply", () => {
  const scenarios = new Map(Object.entries({ chat: undefined, subagent: 'it has none' }));
  const context = evaluateContext({
    identity: createIdentity(),
    scenarios,
    after: [createTrialResults('pfu').flat()],
    minimumTrialCount: 1,
  });
  expect(context.scenarios).toEqual([
    { id: 'chat', after: { passed: 0, failed: 1, unavailable: 0, reasons: ['f'] } },
    { id: 'subagent', after: { passed: 0, failed: 0, unavailable: 0 }, notApplicable: 'it has none' },
  ]);
  expect(context.notApplicable).toEqual(['gateway', 'serving']);
});
