import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { ALL_SCENARIOS, createFakeCatalog, GREETER, summarizeOutcomes } from '../qualify/fixtures.ts';

describe('each scenario can fail', () => {
  it.each([
    ['silent', ['baseline-chat', 'final-answer', 'multi-turn', 'failure-retry']],
    ['loses-ids', ['tool-calls']],
    ['forgets', ['multi-turn']],
    ['ignores-policy', ['denied-tool']],
    ['saves-key', ['credential-non-disclosure']],
    ['drops-delegation', ['subagent']],
    ['no-retry', ['baseline-chat', 'failure-retry', 'clean-turns']],
  ])('an agent with the defect %s fails %j', async (defect, expected) => {
    const [result] = await createFakeCatalog({ scenarios: ALL_SCENARIOS, script: {}, settings: { defect } }).qualify();
    const failing = Object.entries(summarizeOutcomes(result)).filter(([, outcome]) => outcome === 'passed > failed');
    expect(failing.map(([id]) => id)).toEqual(expected);
    expect(result.ok).toBe(false);
  });

  it('a profile whose requests the endpoint refuses fails, though the baseline passes', async () => {
    const [result] = await createFakeCatalog({ script: { rules: [{ must: 'lack', field: 'max_tokens' }] } }).qualify();
    expect(summarizeOutcomes(result)).toEqual({ 'tool-calls': 'passed > failed', 'clean-turns': 'passed > failed' });
    expect(result.ok).toBe(false);
  });

  it('a fault that affects only a tool call after an answer fails tool-calls', async () => {
    const rules = [{ when: { afterAnswer: true }, otherwise: 'tool-call-as-text' }];
    const [result] = await createFakeCatalog({ scenarios: ALL_SCENARIOS, script: { rules } }).qualify();
    expect(summarizeOutcomes(result)).toMatchObject({
      'baseline-chat': 'passed > passed',
      'tool-calls': 'failed > failed',
    });
  });

  it('a scenario that the driver cannot run does not pass', async () => {
    const { builder, qualify } = createFakeCatalog({ scenarios: ['subagent'] });
    const path = 'agents/demo/qualification/driver.ts';
    builder.files.set(path, builder.files.get(path).replace(/delegate:.*/, ''));
    expect((await qualify())[0].receipt.spec.contexts[0].verdict).toBe('inconclusive');
    builder.files.set(path, builder.files.get(path).replace('files:', "notApplicable: { subagent: 'none' }, files:"));
    expect((await qualify())[0].ok).toBe(true);
  });

  it('a turn that does not end is terminated with its child processes', async () => {
    const probes = [{ id: 'hang', call: { shell: 'sleep 600' }, expect: { results: 1 } }];
    const [result] = await createFakeCatalog({ script: { probes } }).qualify({ turnSeconds: 5 });
    const { after } = result.receipt.spec.contexts[0].scenarios.find(({ id }) => id === 'probe-hang');
    expect(after.reasons).toEqual(['the turn did not end within 5 s']);
  });
});

it.each([false, true])("runs a script's probes in the agent and in a subagent, forked: %s", async (forksSubagents) => {
  const probes = [{ id: 'odd', call: { shell: '[odd]' }, inSubagent: true, expect: { includes: 'refused' } }];
  const [result] = await createFakeCatalog({
    scenarios: ['tool-calls', 'subagent'],
    script: { probes },
    settings: { refusedCommand: '[odd]', forksSubagents },
  }).qualify();
  expect(summarizeOutcomes(result)).toMatchObject({
    'tool-calls': 'passed > passed',
    subagent: 'passed > passed',
    'probe-odd': 'failed > passed',
    'subagent-probe-odd': 'failed > passed',
  });
});

it('has a Domain Profile judge each task, and leaves a handoff note for one that fails', async () => {
  const wrong = { ...GREETER, solution: { 'cli.js': 'console.log("Usage: cli.js NAME");\n' } };
  const { root, qualify, progress } = createFakeCatalog({
    tasks: [GREETER, wrong, { ...GREETER, solution: undefined, planPreset: 'profile' }],
  });
  const [result] = await qualify();
  expect(summarizeOutcomes(result)).toMatchObject({
    'task-1': 'failed > passed',
    'task-2': 'failed > failed',
    'task-3': 'none > none',
  });
  expect(result.receipt.spec.method.domainProfiles).toHaveProperty('node-cli');
  expect(result.receipt.spec.method.taskPlans.slice(1)).toEqual([
    { preset: 'none', source: 'default' },
    { preset: 'profile', source: 'task' },
  ]);
  const [, handoff] = /after.*task-2 was not accepted: (.*)/.exec(progress.join('\n'));
  expect(readFileSync(join(root, handoff), 'utf8')).toContain('Hello, Ada!');
  expect(JSON.stringify(result.receipt)).not.toContain('Ada');
});

it('--check reruns admitted replay receipts, finds a forged one, and writes nothing', async () => {
  const { root, qualify, readReceiptFiles } = createFakeCatalog();
  await qualify({ ids: [], shipped: true });
  await admitReceipt({ root, receipt: 'cure' });
  expect(await qualify({ ids: [], check: true })).toMatchObject([{ ok: true, differences: [] }]);
  // The receipt is for 1.0.0, and the manifest also pins 2.0.0.
  expect(await qualify({ ids: [], check: true, newest: true })).toEqual([]);
  expect(readReceiptFiles()).toHaveLength(1);

  const broken = createFakeCatalog({ settings: {} });
  const [{ receipt, file }] = await broken.qualify();
  const [context] = receipt.spec.contexts;
  context.verdict = 'pass';
  for (const scenario of context.scenarios) scenario.after = { passed: 1, failed: 0, unavailable: 0 };
  writeFileSync(join(broken.root, file), JSON.stringify(receipt));
  await admitReceipt({ root: broken.root, receipt: 'cure' });
  const [rerun] = await broken.qualify({ ids: [], check: true });
  expect(rerun.ok).toBe(false);
  expect(rerun.differences).toContain('acme/alpha, verdict: expected pass, got fail');
});
