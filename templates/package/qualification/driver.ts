import type { DriverCommand, DriverToolCall, QualificationDriver } from 'modelfit/package';

// TODO: give the agent's real flags and tool names. Only `qualify` uses this file.
const driver: QualificationDriver = {
  versionArgs: ['--version'],

  tools: {
    shell: (command): DriverToolCall => ({ name: 'shell', arguments: { command } }),
  },

  notApplicable: {
    subagent: 'TODO add tools.delegate, or state why the agent has no subagents',
    'denied-tool': 'TODO add tools.forbidden, or state why the agent has no tool policy',
  },

  files: (): Record<string, string> => ({}),

  // Turn the agent's update checks and telemetry off in `env`.
  turn: ({ id, prompt }): DriverCommand => ({ args: ['--session', id, '--', prompt], env: {} }),
};

export default driver;
