import type { DriverCommand, DriverSession, DriverToolCall, QualificationDriver } from 'modelfit/package';

const driver: QualificationDriver = {
  versionArgs: ['--version'],

  tools: {
    shell: (command): DriverToolCall => ({ name: 'exec', arguments: { command } }),
    forbidden: (path): DriverToolCall => ({ name: 'write', arguments: { path, content: 'forbidden\n' } }),
  },

  notApplicable: { subagent: 'OpenClaw starts subagents only under its Gateway, and these turns run without one' },

  matrix: { reasoningSettings: { reasoning: true, thinkingLevel: 'minimal' } },

  files: (session): Record<string, string> => ({
    '.openclaw/openclaw.json': `${JSON.stringify(createConfig(session), null, 2)}\n`,
  }),

  // `agent exec` cannot continue a conversation.
  turn: ({ id, prompt }): DriverCommand => ({
    args: ['agent', '--local', '--agent', 'main', '--session-id', id, `--message=${prompt}`],
    env: { OPENCLAW_OFFLINE: '1', OPENCLAW_NO_AUTO_UPDATE: '1', OPENCLAW_DISABLE_BONJOUR: '1', DO_NOT_TRACK: '1' },
  }),
};

function createConfig({ home, workspace, restricted }: DriverSession): object {
  return {
    agents: { defaults: { workspace, skipBootstrap: true } },
    discovery: { mdns: { mode: 'off' } },
    // By default OpenClaw logs to a directory that all homes share, and to stdout beside the answer.
    logging: { file: `${home}/openclaw.log`, consoleLevel: 'warn' },
    models: { catalogRefresh: { enabled: false } },
    telemetry: { enabled: false },
    update: { checkOnStart: false },
    ...(restricted && { tools: { deny: ['write'] } }),
  };
}

export default driver;
