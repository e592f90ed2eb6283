import type { TransformFailure } from 'esbuild';
import {
  type CheckDefinition,
  type CompileError,
  type Defect,
  describeExit,
  OracleError,
  runProgram,
} from './definition.ts';

const BUILD_TIMEOUT_SECONDS = 60;

// compileall formats errors in several ways and writes caches. This script prints one JSON line per error instead.
const COMPILE_PYTHON = `
import json, sys
for path in sys.argv[1:]:
    try:
        with open(path, "rb") as source:
            compile(source.read(), path, "exec")
    except (SyntaxError, ValueError) as error:
        line, column = getattr(error, "lineno", None) or 1, getattr(error, "offset", None) or 1
        print(json.dumps({"file": path, "line": line, "column": column, "message": getattr(error, "msg", str(error))}))
`;

export const pythonBuildVerify: CheckDefinition<unknown> = {
  stage: 'build',
  async run(_params, context) {
    // -I prevents a json.py in the workspace from shadowing the standard module.
    const args = ['-I', '-c', COMPILE_PYTHON, ...context.workspace.listSourceFiles(/\.py$/)];
    const exit = await runProgram(context, { program: 'python3', args, timeoutSeconds: BUILD_TIMEOUT_SECONDS });
    if (exit.exitCode !== 0) throw new OracleError(`the compiler ${describeExit(exit)}`, 'Check that python3 works.');
    const lines = exit.stdout.split('\n').filter((line) => line.trim() !== '');
    return createCompileDefect(lines.map((line) => JSON.parse(line) as CompileError));
  },
};

/** Parses the sources with esbuild. `node --check` accepts any ES module whose package.json has no `type`. */
export const nodeBuildVerify: CheckDefinition<unknown> = {
  stage: 'build',
  async run(_params, { workspace }) {
    const files = workspace.listSourceFiles(/\.[mc]?js$/);
    const errors = await Promise.all(files.map((file) => findJavaScriptErrors(file, workspace.readFile(file) ?? '')));
    return createCompileDefect(errors.flat());
  },
};

async function findJavaScriptErrors(file: string, source: string): Promise<CompileError[]> {
  const { transform } = await import('esbuild');
  return transform(source, { sourcefile: file, logLevel: 'silent' }).then(
    () => [],
    (failure: TransformFailure) =>
      failure.errors.map(({ location, text }) => ({
        file,
        line: location?.line ?? 1,
        column: (location?.column ?? 0) + 1,
        message: text,
      })),
  );
}

function createCompileDefect(compileErrors: readonly CompileError[]): Defect | undefined {
  if (compileErrors.length === 0) return undefined;
  return {
    kind: 'build.compile_error',
    message: compileErrors.map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`).join('\n'),
    paths: [...new Set(compileErrors.map(({ file }) => file))],
    compileErrors,
  };
}
