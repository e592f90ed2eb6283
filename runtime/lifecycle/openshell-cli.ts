import { execFile } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { ModelfitError } from '../contract/errors.ts';
import type { GatewayRoute, PlannedRoute } from '../contract/generated/types.ts';
import { MAX_GATEWAY_MS } from '../contract/limits.ts';
import { quote } from '../documents/secrets.ts';

/** The caller supplies these on every call: a path in the state would let a backup name a program to run. */
export interface OpenShellOptions {
  /** Default: `openshell` on the PATH. */
  readonly executable?: string;
  readonly timeoutMs?: number;
}

interface OpenShellResult {
  readonly stdout: string;
  /** Absent if the command exited 0. `hasExitCode` is false after a timeout or a signal. */
  readonly failure?: { readonly hasExitCode: boolean; readonly message: string };
}

const ROUTE_HEADING = /^(?:Gateway i|I)nference:$/;
const ID_PATTERN = /^[\x21-\x7e]{1,256}$/;

/** Runs `openshell inference SUBCOMMAND ARGS` on the gateway and in the workspace of `route`. It never rejects. */
export function runOpenShell(
  [subcommand, ...args]: readonly [string, ...string[]],
  { gateway, workspace }: PlannedRoute,
  { executable = 'openshell', timeoutMs = MAX_GATEWAY_MS }: OpenShellOptions,
): Promise<OpenShellResult> {
  const argv = ['inference', subcommand, ...(gateway ? ['-g', gateway] : []), ...args];
  // Releases without workspaces ignore the variable, whereas they would reject `--workspace`.
  const env = { ...process.env, ...(workspace && { OPENSHELL_WORKSPACE: workspace }) };
  return new Promise((resolve) => {
    const options = { env, timeout: timeoutMs, killSignal: 'SIGKILL' } as const;
    const child = execFile(executable, argv, options, (error, stdout, stderr) => {
      if (!error) return resolve({ stdout });
      const hasExitCode = typeof error.code === 'number';
      const cause = error.killed ? `timed out after ${timeoutMs} ms` : `${error.signal ?? error.code}`;
      const message = (hasExitCode && stripVTControlCharacters(stderr).trim()) || cause;
      resolve({ stdout, failure: { hasExitCode, message } });
    });
    child.stdin?.end();
  });
}

/**
 * Returns the route in the `output` of `openshell inference get`, or null if none is configured. The command exits 0
 * when its lookup fails, and a second section, for system inference, has its own provider and model.
 */
export function parseInferenceGet(output: string): GatewayRoute | null {
  const lines = extractRouteSection(output);
  const getFieldValues = (field: string): string[] =>
    lines.filter((line) => line.startsWith(`${field}:`)).map((line) => line.slice(field.length + 1).trim());
  const [failure] = getFieldValues('Error');
  if (failure !== undefined) throw createParseError(`reports ${quote(failure)}`);

  const [providers, models] = [getFieldValues('Provider'), getFieldValues('Model')];
  const isUnset = lines.includes('Not configured');
  if (isUnset && providers.length + models.length === 0) return null;
  const [providerId = '', modelId = ''] = [providers[0], models[0]];
  if (isUnset || providers.length + models.length !== 2 || !ID_PATTERN.test(providerId) || !ID_PATTERN.test(modelId)) {
    throw createParseError('does not name exactly one provider and one model');
  }
  return { providerId, modelId };
}

/** Returns the trimmed lines from the route's heading to the next heading. */
function extractRouteSection(output: string): string[] {
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.trimEnd());
  const [start, repeated] = [...lines.keys()].filter((index) => ROUTE_HEADING.test(lines[index] ?? ''));
  if (start === undefined || repeated !== undefined) {
    throw createParseError('does not have exactly one Inference section');
  }
  const rest = lines.slice(start + 1);
  const end = rest.findIndex((line) => /^\S|^\s+System inference:$/.test(line));
  return rest.slice(0, end < 0 ? undefined : end).map((line) => line.trim());
}

function createParseError(reason: string): ModelfitError {
  return new ModelfitError('route-unknown', `the output of \`openshell inference get\` ${reason}`);
}
