// What a task check is, and the two things that it can use: the workspace, and programs that run in it.
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import {
  MAX_CHECK_OUTPUT_BYTES,
  MAX_WORKSPACE_ENTRIES,
  MAX_WORKSPACE_FILE_BYTES,
} from '../../../../runtime/contract/limits.ts';

/** In execution order. A defect in one stage skips the later stages, which would only report it again. */
export const STAGES = ['scaffold', 'invariant', 'dependency', 'build', 'probe'] as const;
export type Stage = (typeof STAGES)[number];

export interface CheckProcessRequest {
  readonly program: 'python3' | 'node' | 'npm';
  readonly args: readonly string[];
  readonly cwd: string;
  /** Added to the runner's own minimal environment. */
  readonly env: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  readonly maxOutputBytes: number;
  /** True only for dependency setup that the user authorized. */
  readonly network: boolean;
}

export interface CheckProcessExit {
  readonly kind: 'exited';
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

export type CheckProcessResult =
  CheckProcessExit | { readonly kind: 'timed-out' } | { readonly kind: 'unavailable'; readonly reason: string };
export type RunCheckProcess = (request: CheckProcessRequest) => Promise<CheckProcessResult>;

export interface CheckContext {
  readonly goal: string;
  readonly workspace: Workspace;
  readonly runProcess: RunCheckProcess;
}

export interface CompileError {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

/** A defect in the agent's work. A check that cannot reach a verdict throws an `OracleError` instead. */
export interface Defect {
  readonly kind: string;
  readonly message: string;
  readonly paths: readonly string[];
  readonly compileErrors?: readonly CompileError[];
  /** Fixes the defect without an agent turn. */
  readonly repair?: () => void;
  /** Fixes the defect by installing from a registry. The runner calls it only with `allowDependencySetup`. */
  readonly setUp?: () => Promise<Defect | 'installed' | 'offline'>;
}

export interface CheckDefinition<Params> {
  readonly stage: Stage;
  /** For a check that takes its expectations from the goal: returns whether `goal` states any. */
  readonly appliesToGoal?: (goal: string, params: Params) => boolean;
  readonly run: (params: Params, context: CheckContext) => Defect | undefined | Promise<Defect | undefined>;
}

/** A failure of the check itself, which says nothing about the agent's work. `remedy` is advice for the user. */
export class OracleError extends Error {
  readonly remedy: string;

  constructor(message: string, remedy: string) {
    super(message);
    this.remedy = remedy;
  }
}

export const PYTHON_DEPENDENCIES = '.python-deps';

const EXCERPT_LENGTH = 1500;
const ENVIRONMENT = { NO_COLOR: '1', PYTHONDONTWRITEBYTECODE: '1', PYTHONUTF8: '1' };

interface Invocation extends Pick<CheckProcessRequest, 'program' | 'args'> {
  readonly timeoutSeconds: number;
  readonly network?: boolean;
}

/** Runs a program in the workspace and returns its exit. Throws an `OracleError` if it times out or cannot start. */
export async function runProgram(
  { workspace, runProcess }: CheckContext,
  { program, args, timeoutSeconds, network = false }: Invocation,
): Promise<CheckProcessExit> {
  const result = await runProcess({
    program,
    args,
    cwd: workspace.root,
    env: { ...ENVIRONMENT, PYTHONPATH: PYTHON_DEPENDENCIES },
    timeoutMs: timeoutSeconds * 1000,
    maxOutputBytes: MAX_CHECK_OUTPUT_BYTES,
    network,
  });
  if (result.kind === 'timed-out') {
    throw new OracleError(
      `${program} did not finish in ${timeoutSeconds} s`,
      "Run again on a quieter machine, or raise the check's timeout_seconds.",
    );
  }
  if (result.kind === 'unavailable') {
    throw new OracleError(`${program} could not run: ${result.reason}`, `Make ${program} available, then run again.`);
  }
  return result;
}

/** Returns the end of `output`, where programs report errors. Use it for display only, not for parsing. */
export function truncateOutput(output: string): string {
  const text = output.trim();
  return text.length > EXCERPT_LENGTH ? `…${text.slice(-EXCERPT_LENGTH)}` : text;
}

/** Describes the exit code and the last output of a program. */
export function describeExit({ exitCode, stdout, stderr }: CheckProcessExit): string {
  return `exited with ${exitCode}: ${truncateOutput(`${stdout}\n${stderr}`) || '(no output)'}`;
}

const IGNORED_NAME_PATTERN = /^(?:\..*|node_modules|__pycache__|venv)$/;

/**
 * The agent's directory, as checks access it. The runner is not confined and the agent is not trusted, so a link to a
 * path outside the directory counts as absent: it can neither leak a host file into a prompt nor redirect a repair.
 */
export class Workspace {
  readonly root: string;

  constructor(directory: string) {
    this.root = realpathSync(directory);
  }

  hasFile(path: string): boolean {
    const file = this.#resolveInside(path);
    return file !== undefined && statSync(file).isFile();
  }

  readFile(path: string): string | undefined {
    if (!this.hasFile(path)) return undefined;
    const file = join(this.root, path);
    if (statSync(file).size > MAX_WORKSPACE_FILE_BYTES) {
      throw new OracleError(`${path} is over ${MAX_WORKSPACE_FILE_BYTES} bytes`, 'Choose a task with smaller files.');
    }
    return new TextDecoder().decode(readFileSync(file));
  }

  /** Writes `text` to `path`. A symbolic link at `path` is replaced, not followed. */
  writeFile(path: string, text: string, mode = 0o644): void {
    const directory = this.#resolveInside(dirname(path));
    if (directory === undefined) throw new Error(`${dirname(path)} is not a directory in the workspace`);
    const file = join(directory, basename(path));
    rmSync(file, { force: true });
    writeFileSync(file, text, { flag: 'wx', mode });
  }

  listDirectory(directory: string): string[] {
    const path = this.#resolveInside(directory);
    return path !== undefined && statSync(path).isDirectory() ? readdirSync(path) : [];
  }

  /** Returns the sorted paths that match `pattern`, without links, hidden entries or installed dependencies. */
  listSourceFiles(pattern: RegExp): string[] {
    const files: string[] = [];
    const directories = [''];
    for (const directory of directories) {
      for (const entry of readdirSync(join(this.root, directory), { withFileTypes: true })) {
        if (IGNORED_NAME_PATTERN.test(entry.name)) continue;
        if (entry.isDirectory()) directories.push(`${directory}${entry.name}/`);
        else if (entry.isFile()) files.push(`${directory}${entry.name}`);
      }
      if (files.length + directories.length > MAX_WORKSPACE_ENTRIES) {
        throw new OracleError(`the workspace holds over ${MAX_WORKSPACE_ENTRIES} entries`, 'Choose a smaller task.');
      }
    }
    return files.filter((file) => pattern.test(file)).sort();
  }

  #resolveInside(path: string): string | undefined {
    if (!existsSync(join(this.root, path))) return undefined;
    const real = realpathSync(join(this.root, path));
    return real === this.root || real.startsWith(this.root + sep) ? real : undefined;
  }
}
