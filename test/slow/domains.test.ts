import { expect, it } from 'vitest';
import { describeMatrix } from '../domains/matrix/matrix.ts';
import { loadDomainProfile, runScriptedTask, runUnconfined } from '../domains/support.ts';

describeMatrix(() => runUnconfined);

const renderUnittest = (body: string) => `import unittest\nclass Case(unittest.TestCase):\n    ${body}\n`;
const renderNodeTest = (call: string) => `const { test } = require('node:test');\n${call}\n`;
const TOOLS = { 'main.py': 'print("usage")\n', 'cli.js': 'console.log("usage");\n' };

it.each([
  ['python-cli', 'test_main.py', renderUnittest('def test_it(self): pass'), undefined],
  ['python-cli', 'test_main.py', renderUnittest('def test_it(self): self.fail()'), 'probe.tests_failed'],
  ['python-cli', 'test_main.py', renderUnittest('pass'), 'probe.no_tests'],
  ['python-cli', 'test_main.py', renderUnittest('@unittest.skip("")\n    def test_it(self): pass'), 'probe.no_tests'],
  ['node-cli', 'cli.test.js', renderNodeTest("test('it', () => {});"), undefined],
  ['node-cli', 'cli.test.js', renderNodeTest("test('it', () => { throw new Error(); });"), 'probe.tests_failed'],
  ['node-cli', 'cli.test.js', renderNodeTest(''), 'probe.no_tests'],
  ['node-cli', 'cli.test.js', renderNodeTest("test.skip('it', () => {});"), 'probe.no_tests'],
])('%s passes only tests that ran and passed (%#)', async (id, file, source, kind) => {
  const task = { profile: loadDomainProfile(id), goal: 'Write a tool with tests.', maxRepairs: 0 };
  const { record } = await runScriptedTask(task, [{ ...TOOLS, [file]: source }]);
  expect(record.report.results.at(-1)).toMatchObject(kind ? { kind } : { verdict: 'pass', binding: 'tests' });
});

it('compiles Python with the real json module, whatever the workspace holds', async () => {
  const work = { 'main.py': '#!python\ndef (:\n', 'json.py': 'def dumps(value): return ""\n' };
  const { record } = await runScriptedTask(
    { profile: loadDomainProfile('python-cli'), goal: 'Write it.', maxRepairs: 0 },
    [work],
  );
  expect(record.report.results.at(-1)).toMatchObject({ compileErrors: [{ file: 'main.py', line: 2 }] });
});
