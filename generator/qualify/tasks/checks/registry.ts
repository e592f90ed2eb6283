import type { DomainCheckParams } from '../../../../runtime/contract/generated/types.ts';
import { nodeBuildVerify, pythonBuildVerify } from './build.ts';
import { cliGoalExamples, cliOutputClaims, cliProbe, cliRerunConsistency, helpBinding } from './cli.ts';
import type { CheckDefinition } from './definition.ts';
import { nodeDependenciesReady, pythonDependenciesReady } from './dependencies.ts';
import { fileContains, nodePackageManifest, scaffoldFilesPresent, shebangPresent } from './files.ts';
import { serveProbe } from './serve.ts';
import { nodeTestsPass, pythonTestsPass } from './tests.ts';

type Params = Required<DomainCheckParams>;

/** Every check that a Domain Profile can name. Its type keeps the keys equal to those of the parameter schema. */
const CHECKS: { [Id in keyof Params]: CheckDefinition<Params[Id]> } = {
  scaffold_files_present: scaffoldFilesPresent,
  file_contains: fileContains,
  shebang_present: shebangPresent,
  node_package_manifest: nodePackageManifest,
  python_dependencies_ready: pythonDependenciesReady,
  node_dependencies_ready: nodeDependenciesReady,
  python_build_verify: pythonBuildVerify,
  node_build_verify: nodeBuildVerify,
  cli_probe: cliProbe,
  help_binding: helpBinding,
  cli_output_claims: cliOutputClaims,
  cli_goal_examples: cliGoalExamples,
  cli_rerun_consistency: cliRerunConsistency,
  serve_probe: serveProbe,
  python_tests_pass: pythonTestsPass,
  node_tests_pass: nodeTestsPass,
};

/** Returns the check `id`. The compiler has validated `id` and its parameters. */
export function getCheckDefinition(id: string): CheckDefinition<unknown> {
  return CHECKS[id as keyof Params] as CheckDefinition<unknown>;
}
