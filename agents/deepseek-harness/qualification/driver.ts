import type { DriverCommand, DriverToolCall, QualificationDriver } from 'modelfit/package';

const driver: QualificationDriver = {
  versionArgs: ['--version'],

  tools: {
    shell: (command): DriverToolCall => ({ name: 'bash', arguments: { command, description: 'Run a command' } }),
    forbidden: (path): DriverToolCall => ({ name: 'write', arguments: { file_path: path, content: 'forbidden\n' } }),
    delegate: (prompt): DriverToolCall => ({
      name: 'subagent',
      arguments: { description: 'Run a task', prompt, run_in_background: false },
    }),
  },

  notApplicable: { continuation: 'each headless run of DeepSeek Harness is a new conversation' },

  matrix: { reasoningSettings: { reasoningEffort: 'medium' } },

  files: ({ restricted }): Record<string, string> => ({
    '.dsh/cordis.patch.yml': ['session-title-llm', ...(restricted ? ['tool-fs', 'tool-str-replace-editor'] : [])]
      .map((pluginId) => `- id: ${pluginId}\n  disabled: true\n`)
      .join(''),
  }),

  turn: ({ prompt }): DriverCommand => ({
    args: ['--profile', 'headless', prompt],
    // Qualification confines the agent itself, and no person is there to approve a command.
    env: { DSH_TELEMETRY_MODE: 'DISABLED', DSH_PERMISSION_MODE: 'danger-full-access' },
  }),
};

export default driver;
