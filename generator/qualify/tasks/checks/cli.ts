import type { CliCheckParams } from '../../../../runtime/contract/generated/types.ts';
import { MAX_DOCUMENTED_EXAMPLES } from '../../../../runtime/contract/limits.ts';
import type { CheckContext, CheckDefinition, CheckProcessExit, Defect } from './definition.ts';
import { describeExit, runProgram, truncateOutput } from './definition.ts';
import {
  type Example,
  getInterpreter,
  normalizeOutput,
  parseDocumentedExamples,
  parseGoalExamples,
} from './examples.ts';

type Command = Omit<CliCheckParams, 'usage_paths'>;

const HELP_ARGS = ['--help'];
const OPTION_PATTERN = /(?<![\w-])--[a-z][\w-]*/g;

/** Checks that `--help` prints the usage, and that the first documented example exits with 0. */
export const cliProbe: CheckDefinition<CliCheckParams> = {
  stage: 'probe',
  async run(params, context) {
    const help = await runEntry(params, HELP_ARGS, context);
    if (help.exitCode !== 0 || help.stdout.trim() === '') {
      return createCommandDefect(
        'probe.help',
        params,
        HELP_ARGS,
        `must print its usage and exit with 0, but ${describeExit(help)}`,
      );
    }
    const [first] = readDocumentedExamples(params, context);
    if (first === undefined) return undefined;
    const exit = await runEntry(params, first.args, context);
    return exit.exitCode === 0 ? undefined : createCommandDefect('probe.exit', params, first.args, describeExit(exit));
  },
};

/** Checks that `--help` lists every option that a documented example uses. */
export const helpBinding: CheckDefinition<CliCheckParams> = {
  stage: 'probe',
  async run(params, context) {
    const { stdout } = await runEntry(params, HELP_ARGS, context);
    const listed = new Set([...HELP_ARGS, ...(stdout.match(OPTION_PATTERN) ?? [])]);
    const used = readDocumentedExamples(params, context).flatMap(
      ({ args }) => args.join(' ').match(OPTION_PATTERN) ?? [],
    );
    const unlisted = [...new Set(used)].filter((option) => !listed.has(option));
    return unlisted.length === 0
      ? undefined
      : createCommandDefect('probe.help', params, HELP_ARGS, `does not list ${unlisted.join(', ')}.`);
  },
};

/** Checks that there is a documented example with output, and that each prints that output. */
export const cliOutputClaims: CheckDefinition<CliCheckParams> = {
  stage: 'probe',
  async run(params, context) {
    const claims = readDocumentedExamples(params, context).filter(({ output }) => output !== '');
    const paths = params.usage_paths;
    if (claims.length === 0) {
      const message = `${paths.join(' or ')} must show a "$ ${params.entry} …" line, followed by what it prints.`;
      return { kind: 'probe.undocumented', message, paths };
    }
    for (const { args, output } of claims) {
      // An example may document an error, so any exit code is accepted and the output may include stderr.
      const { stdout, stderr } = await runEntry(params, args, context);
      if (normalizeOutput(stdout) === output || normalizeOutput(stdout + stderr) === output) continue;
      return { ...createOutputDefect(params, { args, output }, stdout + stderr), paths: [params.entry, ...paths] };
    }
    return undefined;
  },
};

/** Checks that each example in the goal exits with 0 and prints the stated output. */
export const cliGoalExamples: CheckDefinition<Command> = {
  stage: 'probe',
  appliesToGoal: (goal, { entry }) => parseGoalExamples(goal, entry).length > 0,
  async run(params, context) {
    for (const example of parseGoalExamples(context.goal, params.entry)) {
      const exit = await runEntry(params, example.args, context);
      if (exit.exitCode !== 0) return createCommandDefect('probe.exit', params, example.args, describeExit(exit));
      if (normalizeOutput(exit.stdout) !== example.output) return createOutputDefect(params, example, exit.stdout);
    }
    return undefined;
  },
};

/** Checks that two runs with the same arguments have the same stdout and exit code. */
export const cliRerunConsistency: CheckDefinition<CliCheckParams> = {
  stage: 'probe',
  async run(params, context) {
    const args =
      (parseGoalExamples(context.goal, params.entry)[0] ?? readDocumentedExamples(params, context)[0])?.args ??
      HELP_ARGS;
    const first = await runEntry(params, args, context);
    const second = await runEntry(params, args, context);
    if (first.stdout === second.stdout && first.exitCode === second.exitCode) return undefined;
    return createCommandDefect('probe.inconsistent', params, args, 'gives another result when it is run again.');
  },
};

function readDocumentedExamples({ entry, usage_paths }: CliCheckParams, { workspace }: CheckContext): Example[] {
  return usage_paths
    .flatMap((path) => parseDocumentedExamples(workspace.readFile(path) ?? '', entry))
    .slice(0, MAX_DOCUMENTED_EXAMPLES);
}

function runEntry(
  { entry, timeout_seconds }: Command,
  args: readonly string[],
  context: CheckContext,
): Promise<CheckProcessExit> {
  // "./" prevents the interpreter from parsing the file name as an option.
  return runProgram(context, {
    program: getInterpreter(entry),
    args: [`./${entry}`, ...args],
    timeoutSeconds: timeout_seconds,
  });
}

function createOutputDefect(command: Command, { args, output }: Example, actual: string): Defect {
  const [expected, printed] = [output, actual].map((text) => JSON.stringify(truncateOutput(text)));
  return createCommandDefect('probe.output', command, args, `must print ${expected}, but printed ${printed}.`);
}

function createCommandDefect(kind: string, { entry }: Command, args: readonly string[], problem: string): Defect {
  return { kind, message: `\`${[entry, ...args].join(' ')}\` ${problem}`, paths: [entry] };
}
