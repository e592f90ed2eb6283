import type { CheckDefinition, CheckProcessRequest } from './definition.ts';
import { describeExit, runProgram } from './definition.ts';

interface TestRunner extends Pick<CheckProcessRequest, 'program' | 'args'> {
  readonly files: RegExp;
  readonly example: string;
  /** Matches output in which a test passed. A runner may also exit with 0 if it skips every test or finds none. */
  readonly passedTestPattern: RegExp;
  readonly noTestsExitCode?: number;
}

export const pythonTestsPass: CheckDefinition<{ timeout_seconds: number }> = createTestCheck({
  program: 'python3',
  args: ['-m', 'unittest', '--verbose'],
  files: /^(?:\w+\/)*test\w*\.py$/,
  example: 'test_main.py',
  passedTestPattern: /(?:^|\.\.\. )ok$/m,
  noTestsExitCode: 5,
});

export const nodeTestsPass: CheckDefinition<{ timeout_seconds: number }> = createTestCheck({
  program: 'node',
  args: ['--test', '--test-reporter=tap'],
  files: /^(?!-).*\.test\.[mc]?js$/,
  example: '*.test.js',
  // A file with no test in it is reported as one passing test, named after the file.
  passedTestPattern: /^\s*ok \d+ - (?!.*(?:\.test\.[mc]?js$|# SKIP))/m,
});

function createTestCheck({
  program,
  args,
  files,
  example,
  passedTestPattern,
  noTestsExitCode,
}: TestRunner): CheckDefinition<{ timeout_seconds: number }> {
  return {
    stage: 'probe',
    async run({ timeout_seconds }, context) {
      const paths = context.workspace.listSourceFiles(files);
      const noTestsDefect = {
        kind: 'probe.no_tests',
        message: `No test ran. Write some in ${example}.`,
        paths: [example],
      };
      if (paths.length === 0) return noTestsDefect;
      const exit = await runProgram(context, { program, args: [...args, ...paths], timeoutSeconds: timeout_seconds });
      if (exit.exitCode === noTestsExitCode) return noTestsDefect;
      if (exit.exitCode !== 0) return { kind: 'probe.tests_failed', message: `The tests ${describeExit(exit)}`, paths };
      return passedTestPattern.test(`${exit.stdout}\n${exit.stderr}`) ? undefined : noTestsDefect;
    },
  };
}
