import type { Command } from '@commander-js/extra-typings';
import { printResult, setFailureExitCode } from '../../runtime/cli/output.ts';
import { createJsonOption, createRootOption } from '../../runtime/cli/program.ts';
import { pluralize } from '../../runtime/util/text.ts';
import { createEndpointOption, exitOnSignals } from './qualify.ts';

/** Adds `update` and `prune` to `program`. */
export function registerMaintenanceCommands(program: Command): void {
  registerUpdate(program);
  registerPrune(program);
}

function registerUpdate(program: Command): void {
  program
    .command('update')
    .description("bring the catalog's first-party packages up to the installed release")
    .option('--dry-run', 'list the changes, and write nothing')
    .option('--keep <file...>', 'resolve the conflicts of these files with your version')
    .option('--overwrite <file...>', "resolve the conflicts of these files with the release's version")
    .option('--no-renew', 'do not rerun your receipts that the new packages make stale')
    .addOption(createEndpointOption())
    .option('--model-file <file>', 'the file that the endpoint of a local receipt serves')
    .option('--agent-bin <file>', "the agent's executable (default: the installed one)")
    .option('--already-sandboxed', 'let a real model run commands unconfined: this machine is a disposable sandbox')
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (options) => {
      const { updateCatalog } = await import('../authoring/update/update.ts');
      const { formatUpdateReport } = await import('./update-output.ts');
      const { openProgressDisplay } = await import('./progress.ts');
      exitOnSignals();
      const display = openProgressDisplay();
      const report = await updateCatalog({ ...options, progress: display.report }).finally(display[Symbol.dispose]);
      printResult(options, report, formatUpdateReport);
      if (report.outcome === 'conflicted' || report.outcome === 'unrenewed') setFailureExitCode();
    });
}

function registerPrune(program: Command): void {
  program
    .command('prune')
    .description('delete the superseded receipts that no entry pins')
    .option('--dry-run', 'list them, and delete none')
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (options) => {
      const { pruneReceipts } = await import('../admission/prune.ts');
      const files = await pruneReceipts(options);
      const summary = `${options.dryRun ? 'Would delete' : 'Deleted'} ${pluralize(files.length, 'receipt')}.`;
      printResult(options, { files }, () => [...files, summary].join('\n'));
    });
}
