import type { DriverCommand, DriverSession, DriverToolCall, QualificationDriver } from 'modelfit/package';
import { BUILT_IN_PROVIDERS, QUALIFICATION_MARKER } from '../helper/built-in-providers.ts';

const CONFIG = `security:
  tirith_enabled: false
  allow_lazy_installs: false
model_catalog:
  enabled: false
auxiliary:
  title_generation:
    enabled: false
`;

/** No setting disables Hermes' requests to PyPI, models.dev and OpenRouter. Unexpired cache files prevent them. */
function createCacheFiles(runtimeVersion: string): Record<string, string> {
  return {
    '.hermes/.update_check': JSON.stringify({ ts: Number.MAX_SAFE_INTEGER, behind: 0, ver: runtimeVersion }),
    '.hermes/models_dev_cache.json': JSON.stringify({ none: {} }),
    '.hermes/cache/openrouter_model_metadata.json': JSON.stringify({ none: {} }),
  };
}

const driver: QualificationDriver = {
  versionArgs: ['--version'],

  tools: {
    shell: (command): DriverToolCall => ({ name: 'terminal', arguments: { command } }),
    forbidden: (path): DriverToolCall => ({ name: 'write_file', arguments: { path, content: 'forbidden\n' } }),
  },

  notApplicable: { subagent: 'a Hermes conversation that can be resumed runs its subagents in the background' },

  matrix: { reasoningSettings: { reasoningEffort: 'medium' } },

  files: (session): Record<string, string> => ({
    '.hermes/config.yaml': CONFIG,
    ...createCacheFiles(session.runtimeVersion),
    ...(findKeyVariable(session.providerKey) && { '.hermes/.env': `${QUALIFICATION_MARKER}=1\n` }),
  }),

  turn: ({ prompt, resume, restricted, ...session }): DriverCommand =>
    withProviderKey(session, {
      args: [
        ...['chat', '--quiet', '--yolo', '--toolsets', restricted ? 'terminal' : 'terminal,file'],
        ...(resume ? ['--continue'] : []),
        `--query=${prompt}`,
      ],
      env: {},
    }),
};

/** Hermes shapes requests by provider, so a built-in one is qualified as such. It reads only its own key variable. */
function findKeyVariable(providerKey: string): string | undefined {
  return providerKey === 'openrouter' ? 'OPENROUTER_API_KEY' : BUILT_IN_PROVIDERS.get(providerKey)?.keyVariables[0];
}

/** Wraps `command` in a shell that copies the qualification's key to the variable of a built-in provider. */
function withProviderKey(
  { providerKey, executable }: Omit<DriverSession, 'restricted'>,
  command: DriverCommand,
): DriverCommand {
  const variable = findKeyVariable(providerKey);
  if (!variable) return command;
  const script = `${variable}="$MODELFIT_API_KEY" exec "$0" "$@"`;
  return { ...command, program: '/bin/sh', args: ['-c', script, executable, ...command.args] };
}

export default driver;
