import { homedir } from 'node:os';
import type { Command } from '@commander-js/extra-typings';
import { Option } from '@commander-js/extra-typings';
import type { ServerProbe } from '../lifecycle/identify.ts';
import { addAgentProfileOptions, addCatalogCommand } from './catalog-options.ts';
import type { HomeOptions, ManifestFinder } from './lifecycle-actions.ts';
import { createJsonOption, createNowOption } from './program.ts';

const loadActions = (): Promise<typeof import('./lifecycle-actions.ts')> => import('./lifecycle-actions.ts');

/** Registers the lifecycle commands. `findShippedManifest` lets `unapply` revert a version 1 state without a catalog. */
export function registerSandboxCommands(program: Command, findShippedManifest?: ManifestFinder): void {
  const apply = createHomeCommand(program, 'apply', "give each of an agent's models its profile")
    .option('--identity <file>', 'also make this route the default, from YAML or JSON')
    .option('--deployment <file>', 'also write these routes and their roles')
    .option('--runtime-version <version>', "the agent's version, if there is no document and it is not on the PATH")
    .option('--api-key-env <name>', 'the environment variable in which the agent finds its key')
    .option('--allow-unqualified', 'continue without a profile that applies but is not qualified for this route')
    .option('--authorization <file>', 'a qualification authorization, for an evidence-only plan')
    .addOption(
      new Option('--route <adapter>', 'what holds the route (default: the recorded one, else config)').choices([
        'config',
        'openshell',
      ] as const),
    )
    .option('--gateway <name>', 'the OpenShell gateway')
    .option('--dry-run', 'show the edits as a diff, and write nothing');
  addAgentProfileOptions(apply).action(async (options) => (await loadActions()).runApply(options));

  createHomeCommand(program, 'unapply', "revert modelfit's edits").action(async (options) =>
    (await loadActions()).runUnapply(options, findShippedManifest),
  );
  createHomeCommand(program, 'status', 'compare the record with the catalog, the files and the process').action(
    async (options) => (await loadActions()).runStatus(options),
  );
  createHomeCommand(program, 'recover', 'finish an interrupted change').action(async (options) =>
    (await loadActions()).runChange('recover', options),
  );
  createHomeCommand(program, 'restart', 'check that the agent may start on its recorded plan').action(async (options) =>
    (await loadActions()).runRestart(options),
  );
  createHomeCommand(program, 'rebuild', 'write the recorded selection into the files again').action(async (options) =>
    (await loadActions()).runChange('rebuild', options),
  );
  createHomeCommand(program, 'restore', "merge a backup's user-owned values into the home")
    .requiredOption('--from <dir>', 'a copy of a home directory')
    .action(async (options) => (await loadActions()).runMerge('restore', options));
  createHomeCommand(program, 'clone', 'give the home the selection and user-owned values of another')
    .requiredOption('--from <dir>', 'the home to clone')
    .option('--identity <file>', "what the clone is to run, checked against its source's")
    .action(async (options) => (await loadActions()).runMerge('clone', options));
}

/** Registers the commands that read a deployment that modelfit did not set up. `probeServer` enables `--probe`. */
export function registerAdoptionCommands(program: Command, probeServer?: ServerProbe): void {
  addCatalogCommand(program, 'migrate')
    .description("move an agent's legacy keys into a choices file")
    .addOption(createHomeOption())
    .requiredOption('--choices <file>', 'the choices file to make or add to')
    .option('--package <id>', 'the agent runtime, where the home holds several')
    .addOption(createJsonOption())
    .action(async (options) => (await loadActions()).runMigrate(options));

  const identify = addCatalogCommand(program, 'identify')
    .description("draft an identity from an agent's own files")
    .addOption(createHomeOption())
    .option('--package <id>', 'the agent runtime, where the home holds several')
    .option('--all', 'print every route of each agent, as a Deployment')
    .option('--provider <id>', 'the operator provider, where the endpoint does not tell')
    .option('--runtime-version <version>', "the agent's version, where its files do not tell")
    .addOption(createJsonOption())
    .action(async (options) =>
      (await loadActions()).runIdentify(options, 'probe' in options ? probeServer : undefined),
    );
  if (probeServer) identify.option('--probe', "read the server's serving identity, with read-only requests");
}

function createHomeOption(): Option<'--home <dir>', undefined, string> {
  return new Option('--home <dir>', "the agent's home directory").default(homedir(), '$HOME');
}

function createHomeCommand(program: Command, name: string, description: string): Command<[], HomeOptions> {
  return addCatalogCommand(program, name)
    .description(description)
    .addOption(createHomeOption())
    .option('--package <id>', 'the agent runtime, where the home holds several (default: each of them)')
    .option('--openshell <file>', 'the OpenShell executable (default: openshell on the PATH)')
    .addOption(createNowOption())
    .addOption(createJsonOption()) as Command<[], HomeOptions>;
}
