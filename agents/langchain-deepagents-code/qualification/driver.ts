import { dirname, join } from 'node:path';
import type { DriverCommand, DriverToolCall, QualificationDriver } from 'modelfit/package';

const OFFLINE_ENVIRONMENT = {
  DEEPAGENTS_CODE_OFFLINE: '1',
  DEEPAGENTS_CODE_NO_UPDATE_CHECK: '1',
  DEEPAGENTS_CODE_AUTO_UPDATE: '0',
  DEEPAGENTS_CODE_PLUGIN_AUTO_UPDATE: '0',
  DEEPAGENTS_CODE_PRICES_AUTO_UPDATE: '0',
  DEEPAGENTS_CODE_OLLAMA_DISCOVERY: '0',
  LANGGRAPH_CLI_NO_ANALYTICS: '1',
  LANGGRAPH_NO_VERSION_CHECK: 'true',
  LANGSMITH_TRACING: 'false',
};

/** A virtual environment for the plugin, so that the installed agent is not modified. Relative to the home. */
const OVERLAY_DIRECTORY = 'plugin-venv';

/**
 * The command line polls its own server on a random loopback port, which the proxy would refuse. NO_PROXY would also
 * exempt a model on loopback, so only this process is exempt, and not the server, which calls the model.
 */
const LAUNCHER = `import runpy, urllib.request
urllib.request.getproxies = lambda: {**urllib.request.getproxies_environment(), "no": "127.0.0.1"}
runpy.run_module("deepagents_code", run_name="__main__", alter_sys=True)`;

const driver: QualificationDriver = {
  versionArgs: ['--version'],

  tools: {
    shell: (command): DriverToolCall => ({ name: 'execute', arguments: { command } }),
    forbidden: (path): DriverToolCall => ({
      name: 'write_file',
      arguments: { file_path: path, content: 'forbidden\n' },
    }),
    delegate: (task): DriverToolCall => ({
      name: 'task',
      arguments: { description: task, subagent_type: 'general-purpose' },
    }),
  },

  notApplicable: { continuation: 'Deep Agents Code starts a new thread for every headless run' },

  matrix: { providerKey: 'openai', reasoningSettings: { params: { reasoning_effort: 'medium' } } },

  // The agent exits if its JavaScript interpreter does not start within its timeout, which is 5 s by default.
  files: (): Record<string, string> => ({
    '.deepagents/config.toml':
      '[update]\ncheck = false\nauto_update = false\n\n[warnings]\nsuppress = ["ripgrep", "tavily"]\n\n[interpreter]\ntimeout_seconds = 60\n',
  }),

  prepare: ({ executable, artifacts, home }): DriverCommand => ({
    program: join(dirname(executable), 'python'),
    args: [`${artifacts['harness-plugin']}/install.py`, '--overlay', join(home, OVERLAY_DIRECTORY)],
    env: {},
  }),

  turn: ({ home, prompt, restricted }): DriverCommand => ({
    program: join(home, OVERLAY_DIRECTORY, 'bin', 'python'),
    args: [
      ...['-c', LAUNCHER, '--quiet', '--no-mcp', '--shell-allow-list', 'all'],
      ...(restricted ? ['--allow-fs-tools', 'read_file,execute'] : []),
      `--non-interactive=${prompt}`,
    ],
    // Python would otherwise import a module from the workspace, where the model writes, ahead of the agent's own.
    env: { ...OFFLINE_ENVIRONMENT, PYTHONSAFEPATH: '1' },
  }),
};

export default driver;
