// Messages suggest commands, but the code that writes them does not know how modelfit was started. This completes them.
import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { quoteShellArgument } from '../util/text.ts';

/** A command that ends at a backtick, a closing parenthesis or the end of its line. */
const COMMAND_PATTERN = /(?<![^\s`(])modelfit ([a-z-]+)((?: (?:'[^'\n]*'|\\'|[^\s`')])+)*)(?=[`)]|$)/gm;

const CATALOG_OPTIONS = ['root', 'bundle', 'trust'];
const HOME_OPTIONS = ['home', 'package', 'openshell'];

let runningCommand: CommandUnknownOpts | undefined;

/** Sets the command whose options `completeCommands` repeats. */
export function setRunningCommand(command: CommandUnknownOpts): void {
  runningCommand = command;
}

/** Returns `text` with each modelfit command directed at the catalog and the home that the running command was given. */
export function completeCommands(text: string): string {
  const source = runningCommand;
  if (!source) return text;
  const program = getProgram(source);
  return text.replace(COMMAND_PATTERN, (command, name: string, args: string) => {
    const target = program.commands.find((each) => each.name() === name);
    if (!target) return command;
    const flags = listInheritedOptions(target)
      .filter((option) => source.getOptionValueSource(option) === 'cli' && !args.includes(` --${option} `))
      .map((option) => ` --${option} ${quoteShellArgument(String(source.getOptionValue(option)))}`);
    // An image has the bundle's script, and no modelfit on its PATH.
    const executable = program.name() === 'modelfit' ? 'modelfit' : `node ${quoteShellArgument(process.argv[1] ?? '')}`;
    return `${executable} ${name}${args}${flags.join('')}`;
  });
}

/** Only a command whose `--home` has a default always works on a home. For the others, that option selects a mode. */
function listInheritedOptions({ options }: CommandUnknownOpts): string[] {
  const worksOnHome = options.some((option) => option.name() === 'home' && option.defaultValue !== undefined);
  const names = worksOnHome ? [...CATALOG_OPTIONS, ...HOME_OPTIONS] : CATALOG_OPTIONS;
  return names.filter((name) => options.some((option) => option.name() === name));
}

function getProgram(command: CommandUnknownOpts): CommandUnknownOpts {
  return command.parent ? getProgram(command.parent) : command;
}
