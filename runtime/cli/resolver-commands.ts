import type { Command } from '@commander-js/extra-typings';
import { addAgentProfileOptions, addCatalogCommand } from './catalog-options.ts';
import { createJsonOption, createNowOption } from './program.ts';

export function registerResolverCommands(program: Command): void {
  addCatalogCommand(program, 'verify')
    .description('check the seal and every file of a bundle')
    .addOption(createNowOption())
    .addOption(createJsonOption())
    .action(async (options) => (await import('./resolver-actions.ts')).runVerify(options));

  addAgentProfileOptions(addCatalogCommand(program, 'resolve'))
    .description('say which profile, if any, an identity gets')
    .requiredOption('--identity <file>', 'the agent runtime and its route, as YAML or JSON')
    .option('--explain', 'compare the identity, field by field, with each profile and entry of its model')
    .option('--authorization <file>', 'a qualification authorization, for an evidence-only answer')
    .addOption(createNowOption())
    .addOption(createJsonOption())
    .action(async (options) => (await import('./resolver-actions.ts')).runResolve(options));
}
