import type { Command, OptionValues } from '@commander-js/extra-typings';
import type { AgentProfileOptionsV1, InferenceIdentityV1, SignedEnvelope } from '../contract/generated/types.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import { DEFAULT_ROOT_DESCRIPTION } from './catalog-root.ts';
import type { BundleLocation, CatalogOptions } from './inputs.ts';

/** Adds the command `name` to `program`, with the options that locate a bundle. */
export function addCatalogCommand(program: Command, name: string): Command<[], CatalogOptions> {
  return program
    .command(name)
    .option(
      '--root <dir>',
      `the directory that holds dist-catalog/ and .modelfit/ (default: ${DEFAULT_ROOT_DESCRIPTION})`,
    )
    .option('--bundle <dir>', "the bundle (default: the one that holds this script, else the root's dist-catalog/)")
    .option('--trust <file>', 'the trust file (default: the one that embed or the development build wrote)') as Command<
    [],
    CatalogOptions
  >;
}

export async function openChosenCatalog(options: CatalogOptions): Promise<VerifiedCatalog> {
  return (await chooseBundle(options)).open();
}

export async function chooseBundle(options: CatalogOptions): Promise<BundleLocation> {
  return (await import('./inputs.ts')).locateBundle(options);
}

export async function readAuthorization(file: string): Promise<SignedEnvelope> {
  return (await import('./inputs.ts')).readAuthorizationFile(file);
}

export async function readIdentity(file: string): Promise<InferenceIdentityV1> {
  return (await import('./inputs.ts')).readIdentityFile(file);
}

export type AgentProfileFlags = { choices?: string; agent?: string; capabilities?: string };

export function addAgentProfileOptions<Options extends OptionValues>(
  command: Command<[], Options>,
): Command<[], Options & AgentProfileFlags> {
  command
    .option('--choices <file>', "the operator's choices of Agent Profile")
    .option('--agent <id>', 'the item of agents.list in the choices to answer for')
    .option('--capabilities <file>', "what the model's driver supports");
  return command as Command<[], Options & AgentProfileFlags>;
}

export async function readAgentProfileOptions(
  { choices, agent, capabilities }: AgentProfileFlags,
  catalog: VerifiedCatalog,
): Promise<AgentProfileOptionsV1> {
  if (choices === undefined && capabilities === undefined) return { agent };
  const { readCapabilitiesFile, readChoicesFile } = await import('../lifecycle/agent-profiles.ts');
  return {
    agent,
    choices: choices === undefined ? undefined : readChoicesFile(choices, catalog),
    capabilities: capabilities === undefined ? undefined : readCapabilitiesFile(capabilities),
  };
}
