import { homedir } from 'node:os';
import type { Command } from '@commander-js/extra-typings';
import { getUserCatalogRoot, hasCatalog } from '../../runtime/cli/catalog-root.ts';
import { printResult, setFailureExitCode } from '../../runtime/cli/output.ts';
import { createJsonOption, createRootOption } from '../../runtime/cli/program.ts';
import type { FixReport } from '../authoring/fix/fix.ts';
import { createCountParser, exitOnSignals } from './qualify.ts';

/** Adds `fix` to `program`. */
export function registerFixCommand(program: Command): void {
  program
    .command('fix')
    .description('find the settings that a failing agent needs, prove them and apply them')
    .option('--home <dir>', "the agents' home directory (default: $HOME)")
    .option('--package <id>', 'check only this agent')
    .option('--model <id>', 'check only this model, as ID or PROVIDER/ID')
    .option('--yes', 'apply the fixes without asking')
    .option('--dry-run', 'show the fixes, and apply none')
    .option('--max-requests <n>', "the most requests for one route's diagnosis", createCountParser(10_000), 200)
    .option('--stall-seconds <n>', 'the idle timeout of a response', createCountParser(86_400), 120)
    .option('--api-key-env <name>', 'the variable with the key of a route whose own key cannot be read')
    .option('--already-sandboxed', 'let a real model run commands unconfined: this machine is a disposable sandbox')
    .addOption(createRootOption(hasCatalog(process.cwd()) ? process.cwd() : getUserCatalogRoot()))
    .addOption(createJsonOption())
    .action(async ({ home = homedir(), package: packageId, model: modelId, yes, dryRun, json, ...options }) => {
      const { fixHome } = await import('../authoring/fix/fix.ts');
      const { formatFindings, formatOutcome, promptToApply } = await import('./fix-output.ts');
      const { openProgressDisplay } = await import('./progress.ts');
      exitOnSignals();
      using display = openProgressDisplay();
      let hasPrintedFindings = false;

      async function confirm(proposal: FixReport): Promise<boolean> {
        if (dryRun || yes || json || !process.stdin.isTTY || !process.stdout.isTTY) return yes === true && !dryRun;
        printResult({}, proposal, formatFindings);
        hasPrintedFindings = true;
        return promptToApply();
      }

      const report = await fixHome({ ...options, home, packageId, modelId, confirm, progress: display.report });
      printResult({ json }, report, () =>
        [hasPrintedFindings ? '' : formatFindings(report), formatOutcome(report, home)].filter(Boolean).join('\n'),
      );
      if (!report.ok) setFailureExitCode();
    });
}
