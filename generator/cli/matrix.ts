import type { Command } from '@commander-js/extra-typings';
import { printResult, setFailureExitCode } from '../../runtime/cli/output.ts';
import { createJsonOption, createRootOption } from '../../runtime/cli/program.ts';
import type { MatrixCell } from '../../runtime/contract/generated/types.ts';
import { formatTable } from '../../runtime/util/text.ts';
import type { PairingReport } from '../authoring/matrix/matrix.ts';
import { exitOnSignals } from './qualify.ts';

/** Adds `install-servers` and `matrix` to `program`. */
export function registerMatrixCommands(program: Command): void {
  program
    .command('install-servers')
    .description('install the defined servers into .cache/servers/')
    .argument('[server...]', 'only these servers')
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (serverIds, options) => {
      const { installServers } = await import('../qualify/servers/installation.ts');
      printResult(options, await installServers(options.root, serverIds), (servers) =>
        formatTable(
          servers.map(({ serverId, version, alreadyInstalled }) => [
            serverId,
            version,
            alreadyInstalled ? 'already installed' : 'installed',
          ]),
        ),
      );
    });

  program
    .command('matrix')
    .description('run each agent on each defined server, and support the profiles that fix its failures')
    .option('--package <id...>', 'only these agents')
    .option('--server <name...>', 'only these, each as SERVER or SERVER/CONFIGURATION')
    .option('--rerun', 'also run the cells that have a result for the pinned versions')
    .option('--search-only', 'record the results, and write no profile or receipt')
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async ({ package: packageIds, server: serverNames, ...options }) => {
      const { runMatrix } = await import('../authoring/matrix/matrix.ts');
      const { openProgressDisplay } = await import('./progress.ts');
      exitOnSignals();
      const display = openProgressDisplay();
      const reports = await runMatrix({ ...options, packageIds, serverNames, progress: display.report }).finally(
        display[Symbol.dispose],
      );
      printResult(options, reports, (pairings) => formatTable(pairings.map(formatPairing)));
      if (reports.some(({ error }) => error)) setFailureExitCode();
    });
}

function formatPairing({ name, cells, error }: PairingReport): string[] {
  const formatResult = (variant: MatrixCell['variant']): string =>
    `${variant}: ${cells.find((result) => result.variant === variant)?.outcome ?? 'not run'}`;
  const profileId = cells.find((result) => result.profileId)?.profileId;
  return [name, formatResult('defaults'), formatResult('reasoning'), error ?? profileId ?? ''];
}
