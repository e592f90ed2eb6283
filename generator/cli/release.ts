import { type Command, Option } from '@commander-js/extra-typings';
import { addCatalogCommand, chooseBundle, openChosenCatalog, readIdentity } from '../../runtime/cli/catalog-options.ts';
import { printResult } from '../../runtime/cli/output.ts';
import { createJsonOption, createNowOption, createRootOption, parseCount } from '../../runtime/cli/program.ts';
import { describeSeal } from '../../runtime/cli/resolver-output.ts';
import { pluralize } from '../../runtime/util/text.ts';

/** Adds `keygen`, `sign`, `embed` and `authorize` to `program`. */
export function registerReleaseCommands(program: Command): void {
  registerKeygen(program);
  registerSign(program);
  registerEmbed(program);
  registerAuthorize(program);
}

function registerKeygen(program: Command): void {
  program
    .command('keygen')
    .description('generate a signing key and add it to a trust file')
    .argument('[file]', 'the private key file (default: .modelfit/ROLE-key.pem)')
    .addOption(
      new Option('--role <role>', 'what the key may sign')
        .choices(['release', 'qualification'] as const)
        .default('release' as const),
    )
    .addOption(
      new Option('--trust <file>', 'the trust file to create or extend (default: .modelfit/release-trust.json)').env(
        'MODELFIT_TRUST',
      ),
    )
    .addOption(createRootOption())
    .addOption(createJsonOption())
    .action(async (keyFile, options) => {
      const { generateSigningKey } = await import('../bundle/keygen.ts');
      const generatedKey = generateSigningKey({ ...options, keyFile, trustFile: options.trust });
      printResult(
        options,
        generatedKey,
        (key) =>
          `Wrote ${key.keyFile}. Keep it secret.\n${key.trustFile} now lists the ${key.role} key ${key.publicKey}.`,
      );
    });
}

function registerSign(program: Command): void {
  addCatalogCommand(program, 'sign')
    .description('check a release and add your signature to its seal')
    .addOption(new Option('--key <file>', 'your private key').env('MODELFIT_SIGNING_KEY').makeOptionMandatory())
    .addOption(createJsonOption())
    .action(async (options) => {
      const { cosignBundle } = await import('../bundle/cosign.ts');
      const { bundle, trust } = await chooseBundle(options);
      printResult(
        options,
        cosignBundle(bundle, trust, options.key),
        ({ sequence, meetsThreshold }) =>
          `Signed release ${sequence}. The seal ${meetsThreshold ? 'meets' : 'is still short of'} its threshold of ${trust.threshold}.`,
      );
    });
}

function registerEmbed(program: Command): void {
  addCatalogCommand(program, 'embed')
    .description('write the bundle and its trust file, for an image to copy')
    .argument('<dir>', 'a new or empty directory, or the output of an earlier embed')
    .option('--development', 'accept a development seal')
    .addOption(createJsonOption())
    .action(async (directory, options) => {
      const { embedBundle } = await import('../bundle/embed.ts');
      const { trust, open } = await chooseBundle(options);
      const embedded = embedBundle({
        catalog: open(),
        trust,
        directory,
        development: options.development,
      });
      printResult(
        options,
        embedded,
        ({ files }) => `Wrote ${pluralize(files, 'file')} to ${directory} (${describeSeal(embedded)}).`,
      );
    });
}

function registerAuthorize(program: Command): void {
  addCatalogCommand(program, 'authorize')
    .description('sign and print a temporary permission to test one profile on one route')
    .argument('[profile]', 'the profile id (default: the one that applies)')
    .requiredOption('--identity <file>', 'the context, as YAML or JSON')
    .option('--without-profile', 'authorize a run with no model-specific behaviour')
    .option('--key <file>', 'a key with the qualification role (default: the development key)')
    .option('--minutes <count>', 'its lifetime, from 1 to 1440', parseCount, 60)
    .option('--trials <count>', 'the maximum number of trials in a run', parseCount)
    .option('--turn-seconds <count>', 'the maximum duration of a turn', parseCount)
    .addOption(createNowOption())
    .addOption(createJsonOption())
    .action(async (profile, options) => {
      const { authorizeQualification } = await import('../bundle/authorization.ts');
      const { root = '.', key: keyFile, now, trials, turnSeconds } = options;
      const authorization = authorizeQualification({
        catalog: await openChosenCatalog(options),
        identity: await readIdentity(options.identity),
        profileId: options.withoutProfile ? null : profile,
        lifetimeMs: options.minutes * 60_000,
        limits: { trials, turnSeconds },
        root,
        keyFile,
        now,
      });
      printResult({ json: true }, authorization, String);
    });
}
