import { type Command, Option } from '@commander-js/extra-typings';
import { addCatalogCommand, openChosenCatalog } from '../../runtime/cli/catalog-options.ts';
import { printResult, setFailureExitCode } from '../../runtime/cli/output.ts';
import { createJsonOption, createNowOption, createRootOption } from '../../runtime/cli/program.ts';
import { formatServingIdentity } from '../../runtime/contract/identity.ts';
import { formatTable, pluralize } from '../../runtime/util/text.ts';
import type { Admission } from '../review/inventory.ts';

/** Adds `diff`, `list` and `report` to `program`. */
export function registerReviewCommands(program: Command): void {
  registerDiff(program);
  registerList(program);
  registerReport(program);
}

function registerDiff(program: Command): void {
  program
    .command('diff')
    .description('show which routes, records and code differ between two catalogs')
    .argument('<old>', 'a bundle directory or a git revision')
    .argument('<new>', 'a bundle directory or a git revision')
    .addOption(
      new Option('--format <format>', 'markdown is for a pull-request comment')
        .choices(['text', 'markdown'] as const)
        .default('text' as const),
    )
    .addOption(createNowOption())
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (oldName, newName, options) => {
      const { diffCatalogs } = await import('../review/diff.ts');
      const { formatChangesAsMarkdown, formatChangesAsText } = await import('./diff-output.ts');
      const changes = await diffCatalogs(options.root, oldName, newName, options.now);
      const formatChanges = options.format === 'markdown' ? formatChangesAsMarkdown : formatChangesAsText;
      printResult(options, { changes }, () => formatChanges(changes));
      if (changes.some(({ risk }) => risk === 'finding')) setFailureExitCode();
    });
}

function registerList(program: Command): void {
  addCatalogCommand(program, 'list')
    .description('list every admitted context, with its profile and status')
    .addOption(createNowOption())
    .addOption(createJsonOption())
    .action(async ({ now = new Date(), ...options }) => {
      const { getSupportStatus, hasScriptedReplies, listAdmissions, summarizeAdmission } = await import(
        '../review/inventory.ts'
      );
      const catalog = await openChosenCatalog(options);
      const admissions = listAdmissions(catalog);
      printResult(options, admissions.map(summarizeAdmission), () =>
        formatAdmissions(admissions, (admission) => {
          const status = getSupportStatus(catalog, admission, now);
          return hasScriptedReplies(admission.entry) ? `${status} (scripted replies)` : status;
        }),
      );
    });
}

function registerReport(program: Command): void {
  addCatalogCommand(program, 'report')
    .description('write the known failures and their fixes as one searchable HTML page')
    .option('--out <file>', 'the output file (default: .modelfit/report.html in the catalog)')
    .addOption(createNowOption())
    .addOption(createJsonOption())
    .action(async (options) => {
      const { getChosenRoot } = await import('../../runtime/cli/inputs.ts');
      const { writeReport } = await import('../review/report.ts');
      const result = writeReport(await openChosenCatalog(options), { ...options, root: getChosenRoot(options) });
      printResult(options, result, ({ file, models }) => `Wrote ${file}: ${pluralize(models, 'model')}`);
    });
}

function formatAdmissions(admissions: readonly Admission[], getStatus: (admission: Admission) => string): string {
  if (admissions.length === 0)
    return 'No context is admitted yet. To see what each profile lacks, run `modelfit doctor`.';
  const rows = admissions.map((admission) => {
    const { agentRuntime, inference } = admission.identity;
    return [
      `${agentRuntime.packageId} ${agentRuntime.runtimeVersion}`,
      inference.model.id,
      inference.operatorProviderId,
      inference.server
        ? formatServingIdentity(inference.server)
        : (inference.serving?.presetId ?? inference.endpoint.url),
      getStatus(admission),
      admission.entry.spec.profile?.id ?? '(none needed)',
    ];
  });
  return formatTable([['RUNTIME', 'MODEL', 'PROVIDER', 'SERVED BY', 'STATUS', 'PROFILE'], ...rows]);
}
