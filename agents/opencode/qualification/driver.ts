import type { DriverCommand, DriverToolCall, QualificationDriver } from 'modelfit/package';

const OFFLINE_ENVIRONMENT = {
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_PROJECT_CONFIG: '1',
  OPENCODE_DISABLE_SHARE: '1',
  // opencode installs its plugin library into its config directory at each start.
  npm_config_offline: 'true',
};

const driver: QualificationDriver = {
  versionArgs: ['--version'],

  tools: {
    shell: (command): DriverToolCall => ({ name: 'bash', arguments: { command, description: 'Run a command' } }),
    // GPT models get apply_patch in place of write.
    forbidden: (path, offered): DriverToolCall =>
      offered.includes('apply_patch')
        ? {
            name: 'apply_patch',
            arguments: { patchText: `*** Begin Patch\n*** Add File: ${path}\n+forbidden\n*** End Patch` },
          }
        : { name: 'write', arguments: { filePath: path, content: 'forbidden\n' } },
    delegate: (prompt): DriverToolCall => ({
      name: 'task',
      arguments: { description: 'Run a task', prompt, subagent_type: 'general' },
    }),
  },

  // The provider key `inference` is that of a built-in provider.
  matrix: { providerKey: 'local', reasoningSettings: { options: { reasoningEffort: 'medium' } } },

  files: (): Record<string, string> => ({}),

  turn: ({ prompt, resume, restricted }): DriverCommand => ({
    // With a title, opencode sends no request to generate one.
    args: ['run', '--auto', resume ? '--continue' : '--title=modelfit', '--', prompt],
    env: { ...OFFLINE_ENVIRONMENT, ...(restricted && { OPENCODE_PERMISSION: JSON.stringify({ edit: 'deny' }) }) },
  }),
};

export default driver;
