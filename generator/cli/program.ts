import { registerAdoptionCommands, registerSandboxCommands } from '../../runtime/cli/lifecycle-commands.ts';
import { printNotice } from '../../runtime/cli/output.ts';
import { createProgram, runProgram } from '../../runtime/cli/program.ts';
import { registerResolverCommands } from '../../runtime/cli/resolver-commands.ts';
import { getInstalledPath, readToolVersion } from '../util/installation.ts';
import { registerAdmissionCommands } from './admission.ts';
import { registerAuthoringCommands } from './authoring.ts';
import { registerBuildCommands } from './build.ts';
import { registerFixCommand } from './fix.ts';
import { registerMaintenanceCommands } from './maintenance.ts';
import { registerMatrixCommands } from './matrix.ts';
import { registerQualifyCommands } from './qualify.ts';
import { registerReleaseCommands } from './release.ts';
import { registerReviewCommands } from './review.ts';
import { registerUpgradeCommand } from './upgrade.ts';

const program = createProgram(
  'modelfit',
  'Finds, proves and applies the settings that an agent needs for a model.\n' +
    'If your agent fails, run `modelfit fix`. `status` checks the result, and `unapply` undoes it.',
);
program.version(readToolVersion());

program.commandsGroup('Start here:');
registerFixCommand(program);

program.commandsGroup('Release:');
registerBuildCommands(program);
registerReleaseCommands(program);

program.commandsGroup('Authors:');
registerAuthoringCommands(program);
registerAdoptionCommands(program, async (catalog, route) => {
  const { probeRoute } = await import('../qualify/servers/probe.ts');
  return probeRoute(catalog, route, (cause) =>
    printNotice(`No serving identity for ${route.modelId} at ${route.url}: ${cause}.`),
  );
});
registerQualifyCommands(program);
registerMatrixCommands(program);
registerAdmissionCommands(program);
registerMaintenanceCommands(program);
registerUpgradeCommand(program);

program.commandsGroup('Reviewers:');
registerReviewCommands(program);

program.commandsGroup('Sandbox:');
registerResolverCommands(program);
registerSandboxCommands(program, async (packageId) => {
  const { readManifests } = await import('../qualify/isolation/agent-installation.ts');
  return readManifests(getInstalledPath(), []).find(({ metadata }) => metadata.id === packageId);
});

await runProgram(program);
