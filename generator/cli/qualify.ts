import { type Command, InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { printNotice, printResult, setFailureExitCode } from '../../runtime/cli/output.ts';
import { createJsonOption, createRootOption, parseCount } from '../../runtime/cli/program.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { SuppliedProvenanceField } from '../../runtime/contract/generated/types.ts';
import { EXPIRY_NOTICE_DAYS } from '../../runtime/contract/limits.ts';
import { formatTable } from '../../runtime/util/text.ts';
import type { EndpointAccess } from '../qualify/endpoint-access.ts';
import type { SuppliedProvenance } from '../qualify/options.ts';

const BATCH_MODES = ['shipped', 'stale', 'expiring', 'check', 'servers'];
const PROVENANCE_FIELDS: readonly SuppliedProvenanceField[] = ['image', 'sandboxRelease', 'computeDriver'];

/** Adds `install-agents` and `qualify` to `program`. */
export function registerQualifyCommands(program: Command): void {
  registerInstallAgents(program);
  registerQualify(program);
}

function registerQualify(program: Command): void {
  program
    .command('qualify')
    .description('run the real agent without and with a profile, and write a receipt')
    .argument('[id...]', 'profiles, or acceptance criteria for a no-profile context; a filter for the five modes below')
    .addOption(
      new Option('--shipped', 'run everything that has a replay script').conflicts(['stale', 'check', 'identity']),
    )
    .addOption(
      new Option('--stale', 'renew the stale and expired receipts of active entries').conflicts(['check', 'identity']),
    )
    .addOption(
      new Option('--expiring', `as --stale, and also those that expire within ${EXPIRY_NOTICE_DAYS} days`).conflicts([
        'shipped',
        'check',
        'servers',
        'identity',
      ]),
    )
    .addOption(
      new Option('--check', 'rerun admitted replay receipts and compare; writes nothing').conflicts('identity'),
    )
    .addOption(new Option('--newest', "with --check, only each package's newest pinned version").conflicts('servers'))
    .addOption(
      new Option('--servers <scope>', "rerun the defined servers' receipts: all, or the quickest of each server")
        .choices(['all', 'sample'] as const)
        .conflicts(['shipped', 'stale', 'identity']),
    )
    .option('--identity <file>', 'the real route to qualify (default: the replay endpoint)')
    .addOption(
      new Option(
        '--home <directory>',
        "take the model settings, and by default the route and its key, from this home's agent config",
      ).conflicts(BATCH_MODES),
    )
    .addOption(new Option('--package <id>', 'the agent, if --home has several').conflicts('identity'))
    .addOption(
      new Option(
        '--model <id>',
        'the route of --home, as MODEL or PROVIDER/MODEL (default: its default route)',
      ).conflicts('identity'),
    )
    .addOption(
      new Option(
        '--scripted-replies',
        'send each request to the real endpoint, but answer the agent from a script',
      ).conflicts(BATCH_MODES),
    )
    .option(
      '--provenance <name=value>',
      `record one of ${PROVENANCE_FIELDS.join(', ')} as supplied; repeatable`,
      parseProvenance,
    )
    .option('--api-key-env <name>', "the environment variable that holds the endpoint's key")
    .addOption(createEndpointOption().conflicts('apiKeyEnv'))
    .addOption(
      new Option(
        '--authorization <file>',
        'run the route and the profile that this authorizes, within its limits',
      ).conflicts([...BATCH_MODES, 'identity', 'home']),
    )
    .option('--model-file <file>', 'the file that a local endpoint serves; the receipt pins its digest')
    .option('--agent-bin <file>', "the agent's executable (default: the installed one)")
    .option('--already-sandboxed', 'let a real model run commands unconfined: this machine is a disposable sandbox')
    .option(
      '--trials <n>',
      'trials with and without the profile (default: 3, or 1 with scripted replies)',
      createCountParser(100),
    )
    .option('--valid-days <n>', "how long a hosted route's receipt is valid (default: 30)", createCountParser(365))
    .option('--turn-seconds <n>', 'the timeout of one turn (default: 600)', createCountParser(86_400))
    .option('--stall-seconds <n>', 'the idle timeout of a response (default: 120)', createCountParser(86_400))
    .option(
      '--requests-per-turn <n>',
      'the maximum number of requests in one turn (default: 40)',
      createCountParser(1000),
    )
    .option(
      '--jobs <n>',
      'concurrent agents (default: up to 2, or up to 4 on the replay endpoint)',
      createCountParser(8),
    )
    .addOption(
      new Option('--plan-preset <preset>', "override the tasks' plan preset").choices(['none', 'profile'] as const),
    )
    .option('--allow-dependency-setup', "let a task's checks install its dependencies, over the network")
    .option('--offline', 'declare that no dependency can be fetched')
    .option('--keep', 'keep the temporary home directories, with the agent output')
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (ids, options) => {
      const { qualifyAndRenew } = await import('../admission/renew.ts');
      const { formatQualifications } = await import('./qualify-output.ts');
      const { openProgressDisplay } = await import('./progress.ts');
      exitOnSignals();
      const display = openProgressDisplay();
      const results = await qualifyAndRenew({ ...options, ids, progress: display.report }).finally(
        display[Symbol.dispose],
      );
      printResult(options, results, formatQualifications);
      if (!results.every(({ ok }) => ok)) setFailureExitCode();
    });
}

/** Creates `--endpoint`, for the commands that renew receipts. */
export function createEndpointOption(): Option<'--endpoint <origin[=name]>', undefined, undefined, EndpointAccess[]> {
  return new Option(
    '--endpoint <origin[=name]>',
    'let a renewal call this origin, with the key in this variable; repeatable',
  ).argParser(parseEndpoint);
}

/** Throws a `ModelfitError`, because commander's own error would print `text`, which may contain a key. */
function parseEndpoint(text: string, previous: EndpointAccess[] = []): EndpointAccess[] {
  const [, url = '', apiKeyEnv] = /^(https?:\/\/[^=@]+)(?:=([A-Za-z_]\w{0,127}))?$/.exec(text) ?? [];
  const origin = URL.parse(url)?.origin;
  if (origin) return [...previous, { origin, apiKeyEnv }];
  throw new ModelfitError('usage', '--endpoint takes ORIGIN or ORIGIN=VARIABLE, such as https://api.example=API_KEY');
}

function parseProvenance(text: string, previous: SuppliedProvenance | undefined): SuppliedProvenance {
  const [, name, value = ''] = /^(\w+)=([ -~]{1,256})$/.exec(text) ?? [];
  const field = PROVENANCE_FIELDS.find((candidate) => candidate === name);
  if (field) return { ...previous, [field]: value };
  throw new InvalidArgumentError(
    `Expected NAME=VALUE, with NAME one of ${PROVENANCE_FIELDS.join(', ')} and 1 to 256 ASCII characters as VALUE.`,
  );
}

/** The `exit` listeners stop the agents and remove their home directories. A signal's default action skips them. */
export function exitOnSignals(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));
}

/** Returns a parser of an option's value, a whole number from 1 to `maximum`. */
export function createCountParser(maximum: number): (text: string) => number {
  return (text) => {
    const count = parseCount(text);
    if (count < 1 || count > maximum)
      throw new InvalidArgumentError(`Expected a number between 1 and ${maximum}, got ${count}.`);
    return count;
  };
}

function registerInstallAgents(program: Command): void {
  program
    .command('install-agents')
    .description('install the pinned agents into .cache/agents/')
    .argument('[package...]', 'only these packages')
    .option('--lock', 'reinstall a version that contradicts its lockfile, and write or complete each lockfile')
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (packageIds, options) => {
      const { installAgents, readManifests } = await import('../qualify/isolation/agent-installation.ts');
      const { root, lock } = options;
      printResult(
        options,
        installAgents({ root, lock, manifests: readManifests(root, packageIds), progress: printNotice }),
        (agents) =>
          formatTable(
            agents.map((agent) => [
              agent.packageId,
              agent.version,
              agent.alreadyInstalled ? 'already installed' : 'installed',
            ]),
          ),
      );
    });
}
