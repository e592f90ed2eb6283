import type { DriverCommand, DriverToolCall, QualificationDriver } from 'modelfit/package';

const driver: QualificationDriver = {
  versionArgs: ['--version'],

  tools: {
    shell: (command): DriverToolCall => ({ name: 'bash', arguments: { command } }),
    forbidden: (path): DriverToolCall => ({ name: 'write', arguments: { path, content: 'forbidden\n' } }),
  },

  notApplicable: { subagent: 'Pi has no subagent tool' },

  matrix: { reasoningSettings: { reasoning: true, thinkingLevel: 'minimal' } },

  files: (): Record<string, string> => ({
    '.pi/agent/settings.json': `${JSON.stringify({ retry: { baseDelayMs: 200 } }, null, 2)}\n`,
  }),

  turn: ({ id, prompt, restricted }): DriverCommand => ({
    args: ['--print', '--session-id', id, ...(restricted ? ['--exclude-tools', 'write'] : []), '--', prompt],
    env: { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1' },
  }),
};

export default driver;
