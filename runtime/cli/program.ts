import { resolve } from 'node:path';
import { Command, CommanderError, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { ModelfitError } from '../contract/errors.ts';
import { DiagnosticsError } from '../documents/diagnostics.ts';
import { pluralize } from '../util/text.ts';
import { parseTimestamp } from '../util/timestamp.ts';
import { DEFAULT_ROOT_DESCRIPTION, getDefaultRoot } from './catalog-root.ts';
import { printNotice, printResult } from './output.ts';
import { completeCommands, setRunningCommand } from './printed-commands.ts';

export function createProgram(name: string, description: string): Command {
  return new Command(name).description(description).exitOverride().showHelpAfterError('(--help lists the options)');
}

/** Runs a command line. Exit 0 is success, 1 a refusal or a finding, 2 wrong usage. */
export async function runProgram(program: Command): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may stop listening.
    if (error.code !== 'EPIPE') throw error;
  });
  program.hook('preAction', (_, command) => setRunningCommand(command));
  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
      return;
    }
    reportFailure(error, process.argv.includes('--json'));
    process.exitCode = error instanceof ModelfitError && error.code === 'usage' ? 2 : 1;
  }
}

export function reportFailure(error: unknown, json: boolean): void {
  const { message, stack, agents }: Error & { agents?: readonly unknown[] } =
    error instanceof Error ? error : new Error(String(error));
  const code = error instanceof ModelfitError ? error.code : 'unexpected';
  if (error instanceof DiagnosticsError) {
    const summary = pluralize(error.problems.length, 'problem');
    printNotice(`${message}\n\n${summary}`);
    if (json) printResult({ json }, { error: { code, message: summary, problems: error.problems } }, String);
    return;
  }
  printNotice(`error: ${process.env.MODELFIT_DEBUG ? stack : message} [${code}]`);
  if (json)
    printResult({ json }, { error: { code, message: completeCommands(message) }, ...(agents && { agents }) }, String);
}

export const createJsonOption = (): Option<'--json'> => new Option('--json', 'print the result as JSON');

/** Creates `--root`. A command that starts a catalog passes its own default. */
export const createRootOption = (
  defaultRoot: string = getDefaultRoot(),
  description: string = DEFAULT_ROOT_DESCRIPTION,
): Option<'--root <dir>', undefined, string, string> =>
  new Option('--root <dir>', 'the directory that holds agents/, dist-catalog/ and .modelfit/')
    .argParser((directory) => resolve(directory))
    .default(defaultRoot, description);

export const createNowOption = (): Option<'--now <time>', undefined, undefined, Date> =>
  new Option('--now <time>', 'use this date or time instead of the clock').argParser(parseTime);

export function parseTime(text: string): Date {
  const epochMs = parseTimestamp(text);
  if (Number.isNaN(epochMs))
    throw new InvalidArgumentError('Expected a date, or a time with its zone: 2027-01-31T12:00Z.');
  return new Date(epochMs);
}

export function parseCount(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}
