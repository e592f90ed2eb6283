import { readFileSync } from 'node:fs';
import type { ServeCheckParams } from '../../../../runtime/contract/generated/types.ts';
import { MAX_DOCUMENTED_EXAMPLES } from '../../../../runtime/contract/limits.ts';
import { getInstalledPath } from '../../../util/installation.ts';
import type { CheckContext, CheckDefinition } from './definition.ts';
import { describeExit, OracleError, runProgram, truncateOutput } from './definition.ts';
import { getInterpreter, type HttpExample, normalizeOutput, parseHttpExamples } from './examples.ts';
import type { ServeProbeRequest, ServeProbeResult } from './serve-probe-main.ts';

/** Added to the probe's own timeout for its start and exit. A probe that exceeds the sum is an oracle error. */
const PROBE_OVERHEAD_SECONDS = 15;

/** Checks that `entry` listens on $PORT, answers `path` with a 2xx status, and answers each example in the goal. */
export const serveProbe: CheckDefinition<ServeCheckParams> = {
  stage: 'probe',
  async run(params, context) {
    const examples = [{ path: params.path }, ...parseHttpExamples(context.goal)];
    if (examples.length - 1 > MAX_DOCUMENTED_EXAMPLES) {
      throw new OracleError(`the goal has over ${MAX_DOCUMENTED_EXAMPLES} example requests`, 'Split the task.');
    }
    const { isListening, responses, error, serverOutput } = await runProbe(params, examples, context);
    const paths = [params.entry];
    const cause = `${error}. Its output: ${truncateOutput(serverOutput) || '(none)'}`;
    if (!isListening) {
      const message = `${params.entry} must listen on 127.0.0.1, at the port in the variable PORT, but did not: ${cause}`;
      return { kind: 'probe.not_listening', message, paths };
    }
    for (const [index, example] of examples.entries()) {
      const response = responses[index];
      const request = `\`GET ${example.path}\``;
      if (!response) return { kind: 'probe.no_response', message: `${request} got no response: ${cause}`, paths };
      const mismatch = describeMismatch(example, response);
      if (mismatch) return { kind: 'probe.response', message: `${request} ${mismatch}`, paths };
    }
    return undefined;
  },
};

async function runProbe(
  { entry, timeout_seconds }: ServeCheckParams,
  examples: readonly HttpExample[],
  context: CheckContext,
): Promise<ServeProbeResult> {
  const request: ServeProbeRequest = {
    program: getInterpreter(entry),
    paths: examples.map(({ path }) => path),
    timeoutMs: timeout_seconds * 1000,
  };
  // The source is an argument, because the confinement does not mount the directory that modelfit is installed in.
  const source = readFileSync(getInstalledPath('dist/cli/serve-probe.mjs'), 'utf8');
  const exit = await runProgram(context, {
    program: 'node',
    args: ['--input-type=module', '--eval', source, `./${entry}`, JSON.stringify(request)],
    timeoutSeconds: timeout_seconds + PROBE_OVERHEAD_SECONDS,
  });
  if (exit.exitCode !== 0) {
    throw new OracleError(`the serve probe ${describeExit(exit)}`, `Check that ${request.program} works.`);
  }
  return JSON.parse(exit.stdout) as ServeProbeResult;
}

function describeMismatch(expected: HttpExample, actual: ServeProbeResult['responses'][number]): string | undefined {
  const actualBody = JSON.stringify(truncateOutput(actual.body));
  const isSuccess = actual.status >= 200 && actual.status < 300;
  if (expected.status === undefined ? !isSuccess : actual.status !== expected.status) {
    return `must return status ${expected.status ?? '2xx'}, but returned ${actual.status} with ${actualBody}.`;
  }
  if (expected.body === undefined || normalizeOutput(actual.body) === expected.body) return undefined;
  return `must return ${JSON.stringify(expected.body)}, but returned ${actualBody}.`;
}
