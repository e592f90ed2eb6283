import { type Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { printNotice, printResult } from '../../runtime/cli/output.ts';
import { createJsonOption, createRootOption, parseTime } from '../../runtime/cli/program.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';

import type { EntryChange } from '../admission/entries.ts';

const OPERATIONS = ['restart', 'rebuild', 'restore', 'clone'] as const;

/** Adds `admit`, `promote` and `retire` to `program`. */
export function registerAdmissionCommands(program: Command): void {
  registerAdmit(program);
  registerPromote(program);
  registerRetire(program);
}

function registerAdmit(program: Command): void {
  program
    .command('admit')
    .description('write a candidate support entry for a passing receipt, or repoint the entry that it renews')
    .argument('<receipt>', "a receipt's id or path, or a profile's id for its newest receipt")
    .option('--id <id>', "the new entry's id", parseEntryId)
    .option('--safeguard <id...>', "the contract's safeguards that may narrow a user's value")
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (receipt, options) => {
      const { admitReceipt } = await import('../admission/admit.ts');
      printResult(
        options,
        await admitReceipt({ ...options, receipt, safeguards: options.safeguard }),
        formatEntryChanges,
      );
    });
}

function registerPromote(program: Command): void {
  program
    .command('promote')
    .description('make a candidate entry supported and automatic')
    .argument('<entry>', "an entry's id, or a profile's for its one candidate entry")
    .option('--unobserved <text>', "record which of the profile's state no observer reads")
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (entry, options) => {
      const { promoteEntry } = await import('../admission/promote.ts');
      printResult(options, [await promoteEntry({ ...options, entry })], formatEntryChanges);
    });
}

function registerRetire(program: Command): void {
  program
    .command('retire')
    .description('supersede or revoke a support entry')
    .argument('<entry>', "an entry's id, or a profile's for its one active entry")
    .option('--supersede', 'no new selection; recorded deployments may continue as --allow and --until permit')
    .addOption(new Option('--revoke', 'no selection of any kind').conflicts(['supersede', 'allow', 'until']))
    .addOption(new Option('--allow <operation...>', 'default: restart, rebuild and restore').choices(OPERATIONS))
    .option('--until <time>', 'when those operations stop being allowed', parseTime)
    .option('--replacement <entry>', 'an active entry for the same inference identities')
    .option('--reason <text>', 'what a refusal tells the operator')
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (entry, { supersede, until, allow = ['restart', 'rebuild', 'restore'], ...options }) => {
      if (!options.revoke && !(supersede && until)) {
        throw new ModelfitError('usage', 'pass either --revoke, or --supersede with --until');
      }
      const { retireEntry } = await import('../admission/retire.ts');
      const change = await retireEntry({ ...options, entry, supersede: until && { operations: allow, until } });
      if (until && until.getTime() <= Date.now()) {
        printNotice(`warning: --until ${until.toISOString()} has passed, so no deployment may reuse this selection`);
      }
      printResult(options, [change], formatEntryChanges);
    });
}

function formatEntryChanges(changes: readonly EntryChange[]): string {
  const lines = changes.map(
    ({ action, entryId, productStatus, selectionMode, eligibility, file }) =>
      `${action} ${entryId}: ${productStatus}, ${selectionMode}, ${eligibility}\n  ${file}`,
  );
  const candidate = changes.find((change) => change.productStatus === 'candidate' && change.eligibility === 'active');
  return [...lines, `Next: modelfit ${candidate ? `promote ${candidate.entryId}` : 'build'}`].join('\n');
}

/** The id becomes a file name, so it is validated before it reaches the compiler. */
function parseEntryId(text: string): string {
  if (/^[a-z0-9]+([._-][a-z0-9]+)*$/.test(text) && text.length <= 120) return text;
  throw new InvalidArgumentError('Expected lower-case letters and digits joined by ".", "-" or "_".');
}
