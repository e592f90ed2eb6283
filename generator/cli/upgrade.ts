import { type Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { printResult, setFailureExitCode } from '../../runtime/cli/output.ts';
import { createJsonOption, createRootOption } from '../../runtime/cli/program.ts';
import type { InferenceIdentityV1 } from '../../runtime/contract/generated/types.ts';
import type { UpgradeReport } from '../authoring/upgrade/upgrade.ts';
import { createCountParser, createEndpointOption, exitOnSignals } from './qualify.ts';

/** Adds `upgrade` to `program`. */
export function registerUpgradeCommand(program: Command): void {
  program
    .command('upgrade')
    .description('pin another version of an agent, rerun every admitted context on it, and support those that pass')
    .argument('<package@version>', 'the package, and the exact version of its agent', parseRelease)
    .option('--yes', 'write the results without asking')
    .addOption(createEndpointOption())
    .option('--model-file <file>', 'the file that a local endpoint serves')
    .option('--agent-bin <file>', "this version's executable (default: install it)")
    .option('--jobs <n>', 'the most agent sessions to run at once', createCountParser(64))
    .option(
      '--max-requests <n>',
      'the most requests of the search for one broken context',
      createCountParser(10_000),
      200,
    )
    .option('--stall-seconds <n>', 'the idle timeout of a response', createCountParser(86_400), 120)
    .option('--already-sandboxed', 'let a real model run commands unconfined: this machine is a disposable sandbox')
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (release, { yes, json, ...options }) => {
      const { upgradePackage } = await import('../authoring/upgrade/upgrade.ts');
      const { formatUpgradeFindings, formatUpgradeOutcome } = await import('./upgrade-output.ts');
      const { promptToApply } = await import('./fix-output.ts');
      const { openProgressDisplay } = await import('./progress.ts');
      exitOnSignals();
      const display = openProgressDisplay();
      let hasPrintedFindings = false;

      async function confirm(proposal: UpgradeReport): Promise<boolean> {
        if (yes || json || !process.stdin.isTTY || !process.stdout.isTTY) return yes === true;
        display[Symbol.dispose]();
        printResult({}, proposal, formatUpgradeFindings);
        hasPrintedFindings = true;
        return promptToApply();
      }

      const report = await upgradePackage({ ...options, ...release, confirm, progress: display.report }).finally(
        display[Symbol.dispose],
      );
      printResult({ json }, report, () =>
        [...(hasPrintedFindings ? [] : [formatUpgradeFindings(report)]), formatUpgradeOutcome(report)].join('\n'),
      );
      if (!report.ok) setFailureExitCode();
    });
}

function parseRelease(text: string): InferenceIdentityV1['agentRuntime'] {
  const [, packageId, runtimeVersion] = /^([^@]+)@(\d[\w.+-]*)$/.exec(text) ?? [];
  if (packageId && runtimeVersion) return { packageId, runtimeVersion };
  throw new InvalidArgumentError('Expected PACKAGE@VERSION with an exact version, such as my-agent@1.2.0.');
}
