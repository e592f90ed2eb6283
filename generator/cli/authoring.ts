import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { readIdentity } from '../../runtime/cli/catalog-options.ts';
import { printResult, setFailureExitCode } from '../../runtime/cli/output.ts';
import { createJsonOption, createNowOption, createRootOption } from '../../runtime/cli/program.ts';
import { formatTable, pluralize } from '../../runtime/util/text.ts';
import type { ConformanceReport } from '../authoring/conformance.ts';
import type { HealthReport } from '../authoring/doctor.ts';
import type { LegacyImportResult } from '../authoring/legacy-import.ts';

/** Adds `init`, `new`, `import`, `doctor` and `conformance` to `program`. */
export function registerAuthoringCommands(program: Command): void {
  registerInit(program);
  registerNew(program);
  registerImport(program);
  registerDoctor(program);
  registerConformance(program);
}

function registerInit(program: Command): void {
  program
    .command('init')
    .description('start a catalog with first-party packages')
    .addOption(createRootOption(process.cwd(), 'the current directory'))
    .addOption(createJsonOption())
    .argument('[package...]', 'the packages to copy (default: all)')
    .action(async (packageIds, options) => {
      const { initCatalog, initRepository } = await import('../authoring/init.ts');
      const files = [...(await initCatalog(options.root, packageIds)), ...(await initRepository(options.root))];
      printResult(options, { files }, () => `Wrote ${pluralize(files.length, 'file')}. Next: modelfit build`);
    });
}

function registerNew(program: Command): void {
  const parent = program
    .command('new')
    .description('scaffold a profile, an Agent Profile, a Domain Profile or a package');

  addSourceCommand(parent, 'profile', 'an optimization profile, with its acceptance criteria', { isDefault: true })
    .argument('[name]', 'its id, after the package (default: from the model)')
    .option('--package <id>', 'the agent runtime')
    .option('--model <id...>', 'the models that it selects')
    .option('--identity <file>', 'select this route, instead of --package and --model')
    .option('--from <profile>', "start from this profile's input, objective and criteria")
    .option('--contract <id>', "the application contract (default: the package's first)")
    .action(async (name, options) => {
      const { scaffoldProfile } = await import('../authoring/scaffold-profile.ts');
      const identity = options.identity === undefined ? undefined : await readIdentity(options.identity);
      printAddedFiles(options, await scaffoldProfile({ ...options, name, identity }));
    });

  addSourceCommand(parent, 'agent-profile', 'an Agent Profile pack')
    .argument('<name>', 'its name within the package', parseName)
    .option('--package <id>', 'the package that contains it')
    .option('--extends <id>', 'its parent')
    .option('--model <id...>', 'bind it to these models')
    .action(async (name, options) => {
      const { scaffoldAgentProfile } = await import('../authoring/scaffold.ts');
      printAddedFiles(options, await scaffoldAgentProfile({ ...options, name }));
    });

  addSourceCommand(parent, 'domain', 'a draft Domain Profile')
    .argument('<name>', 'its id', parseName)
    .addOption(createExtensionRootOption('write it to this directory, outside the catalog'))
    .action(async (name, options) => {
      const { scaffoldDomainProfile } = await import('../authoring/scaffold.ts');
      printAddedFiles(options, await scaffoldDomainProfile({ ...options, name }));
    });

  addSourceCommand(parent, 'package', 'a package for another agent runtime')
    .argument('<name>', 'its id', parseName)
    .action(async (name, options) => {
      const { scaffoldPackage } = await import('../authoring/scaffold.ts');
      printAddedFiles(options, await scaffoldPackage({ ...options, name }));
    });
}

function registerImport(program: Command): void {
  const parent = program.command('import').description('convert records of another format to profiles');
  addSourceCommand(parent, 'legacy', "NemoClaw's model-specific setup registry")
    .argument('<dir>', "the registry's directory")
    .option('--models <file>', 'the model ids, one per line, that prefixes expand against')
    .action(async (directory, options) => {
      const { importLegacyRegistry } = await import('../authoring/legacy-import.ts');
      const result = await importLegacyRegistry({ ...options, directory });
      printResult(options, result, formatImportResult);
      if (result.refused.length > 0) setFailureExitCode();
    });
}

function registerDoctor(program: Command): void {
  addSourceCommand(program, 'doctor', 'list expiring receipts, profiles with no evidence, and drafts')
    .addOption(createExtensionRootOption('also check the drafts in this directory'))
    .addOption(createNowOption())
    .action(async (options) => {
      const { checkCatalogHealth } = await import('../authoring/doctor.ts');
      const report = await checkCatalogHealth(options);
      printResult(options, report, formatHealthReport);
      if (report.status === 'fail') setFailureExitCode();
    });
}

function registerConformance(program: Command): void {
  program
    .command('conformance')
    .description('run the checks that every package must pass')
    .argument('<dir>', "the package's directory")
    .addOption(createJsonOption())
    .action(async (directory, options) => {
      const { checkConformance } = await import('../authoring/conformance.ts');
      const report = await checkConformance(directory);
      printResult(options, report, formatConformanceReport);
      if (!report.passed) setFailureExitCode();
    });
}

/** Adds a subcommand that works on the catalog's sources, with `--root` and `--json`. */
function addSourceCommand(
  parent: Command,
  name: string,
  description: string,
  settings?: { isDefault: true },
): Command<[], { root: string; json?: true }> {
  return parent
    .command(name, settings)
    .description(description)
    .addOption(createRootOption())
    .addOption(createJsonOption());
}

function createExtensionRootOption(
  description: string,
): Option<'--extension-root <dir>', undefined, undefined, string> {
  return new Option('--extension-root <dir>', description).argParser((path) => resolve(path));
}

/** The name becomes a directory name, so it is validated before it reaches the compiler. */
function parseName(text: string): string {
  if (/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(text) && text.length <= 64) return text;
  throw new InvalidArgumentError('Expected lower-case letters and digits joined by "-", starting with a letter.');
}

function printAddedFiles(options: { json?: boolean }, files: readonly string[]): void {
  printResult(options, { files }, () => formatAddedFiles(files));
}

function formatAddedFiles(files: readonly string[]): string {
  return files.map((file) => `Wrote ${file}`).join('\n') || 'Nothing new to write.';
}

function formatImportResult({ files, notCarried }: LegacyImportResult): string {
  const omissions = notCarried.length > 0 ? ['', 'Not carried over:', ...notCarried.map((line) => `  ${line}`)] : [];
  return [formatAddedFiles(files), ...omissions].join('\n');
}

function formatHealthReport({ advice }: HealthReport): string {
  const lines = advice.map(({ status, subject, message, remedy, hash }) =>
    [`${status}: ${subject}: ${message}`, ...(hash ? [`hash: ${hash}`] : []), `remedy: ${remedy}`].join('\n  '),
  );
  return lines.join('\n') || 'Nothing needs attention.';
}

function formatConformanceReport({ packageId, releaseDigest, passed, results }: ConformanceReport): string {
  const rows = results.map(({ subject, check, fault }) => [fault ? 'FAIL' : 'ok', subject, check, fault ?? '']);
  const verdict = passed ? `conforms. Its release digest is ${releaseDigest}` : 'does not conform.';
  return `${formatTable(rows)}\n\n${packageId} ${verdict}`;
}
